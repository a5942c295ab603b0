"""What the target `judges` prints."""

from samepoint.analysis.quality import JudgeComparison
from samepoint.report.reasons import namer
from samepoint.report.worded_table import WordedTable, as_lines
from samepoint.wording import count, figure, some, usd, with_interval


def _rows_under_judges(comparison: JudgeComparison) -> list[str]:
    if not (rows := comparison.rows):
        return []
    name, judges = namer(entry.row for entry in rows), list(dict.fromkeys(entry.judge for entry in rows))
    shown = {
        (own.row, own.judge): f"{figure(own.figure.value)}, rank {own.rank} ({own.rank_lo} to {own.rank_hi})"
        for own in rows
    }
    lines = [
        [name(row), *(shown.get((row, judge), "-") for judge in judges)]
        for row in dict.fromkeys(entry.row for entry in rows)
    ]
    opening = f"Each reviewer's {rows[0].measure.in_prose} by each judge alone, with the ranks that it could have:"
    tasks = {own.judge: f"{own.n_tasks:,}" for own in rows}
    table = WordedTable(["Reviewer", *judges], [*lines, ["Pull requests", *(tasks[judge] for judge in judges)]])
    absent = [measured.judge for measured in comparison.judges if measured.judge not in tasks]
    unfinished = [f"Left out, with too many of these pairs unjudged: {some(absent, 10)}."] if absent else []
    return ["", opening, "", *as_lines(table), *unfinished]


def judges_lines(comparison: JudgeComparison) -> list[str]:
    rows = [
        [
            judge,
            str(quality.labelled),
            *(with_interval(*rate) for rate in (quality.kappa, quality.false_credit, quality.missed_credit)),
            "unknown" if quality.usd_per_1000 is None else usd(quality.usd_per_1000),
        ]
        for judge, quality in ((measured.judge, measured.quality) for measured in comparison.judges)
    ]
    between = [
        [two.first, two.second, str(two.pairs), with_interval(*two.agreement), with_interval(*two.kappa)]
        for two in comparison.between_judges
    ]
    return [
        f"`same point` against the rest, on the {comparison.labels_in_common:,} of "
        f"{count(comparison.labels, 'label')} that the judges have in common:",
        "",
        *as_lines(WordedTable(["Judge", "Labels", "Kappa", "False credit", "Missed credit", "Per 1,000 pairs"], rows)),
        *(
            ["", *as_lines(WordedTable(["Judge", "Against", "Pairs", "Agreement", "Kappa"], between, 2))]
            if between
            else []
        ),
        *_rows_under_judges(comparison),
        "",
        comparison.warning if comparison.labels else "No pair has a label: see `samepoint label`.",
    ]
