"""The terminal. Nothing is printed as markup, and no name or review text can carry an escape sequence."""

from collections.abc import Sequence

from rich.cells import cell_len

from samepoint.analysis.by_matching.ranking import Ranking
from samepoint.analysis.quality import JudgeComparison
from samepoint.analysis.results import Analysis
from samepoint.batch.layout import REPORT, RESULTS
from samepoint.measures import RECALL, RECALL_FOUND, RECALL_JUDGED
from samepoint.records import SAME
from samepoint.report import audit, differences, sentences, standings
from samepoint.report.reasons import Namer, namer
from samepoint.report.summary import CostEstimate, EstimatePart, OtherWay, Summary
from samepoint.report.worded_table import WordedTable
from samepoint.wording import count, figure, printable, some, usd, with_interval

MOST_REASONS = 6


def _table(grid: WordedTable) -> list[str]:
    """Names are set left, and figures right."""
    if not grid.rows:
        return []
    cells = [[printable(value) for value in row] for row in (grid.header, *grid.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(column: int, text: str) -> str:
        gap = " " * (widths[column] - cell_len(text))
        return text + gap if column < grid.names else gap + text

    return ["  ".join(padded(column, text) for column, text in enumerate(row)).rstrip() for row in cells]


def p_value(p: float | None) -> str:
    return "< 0.001" if p is not None and p < 0.001 else figure(p)


def summary_lines(summary: Summary) -> list[str]:
    run, figures, ranking = summary.run, summary.figures, summary.figures.ranking
    name = namer(entry.row for entry in figures.coverage)
    worth = _audit(summary, name)
    catches: list[Sequence[str | None]] = [
        [*_table(main_grid(summary)), sentences.ranges(figures)],
        sentences.about_ranking(summary),
        _calibration(summary, name),
    ]
    blocks: list[Sequence[str | None]] = [
        [
            _opening(summary),
            sentences.selection(run.settings),
        ],
        [summary.gate.sentence] if summary.gate and summary.gate.passed else [],  # a failure is the run's last line
        *([] if run.stop else _differences(summary, name)),
        *([*worth, *catches] if figures.people_saw_bots else [*catches, *worth]),
        [*(standings.left_out(ranking, name) if ranking else ()), *_left_out(summary)],
        [*(standings.labelling(ranking, name) if ranking else [sentences.uncalibrated(summary)]), *run.notes],
        [f"Report: {run.batch / RESULTS / REPORT}", *(f"{step.why}: {step.command}" for step in run.next)],
    ]
    filled = [[line for line in block if line] for block in blocks]
    return [line for block in filled if block for line in ["", *block]]


def _opening(summary: Summary) -> str:
    run, has_threads = summary.run, summary.figures.has_threads
    cells = f"{count(run.written, 'cell')}, {run.stale_cells:,} rebuilt"
    if run.rater:
        models = f"{run.judge} and the rater {run.rater.name}" if has_threads else f"The rater {run.rater.name}"
    elif has_threads:
        models = str(run.judge)
    else:
        return f"{cells}. With no person's comment, nothing is judged."
    total = "" if run.spent_usd_total == run.spend.spent_usd else f" ({usd(run.spent_usd_total)} over all runs)"
    return f"{models}: {cells}; {sentences.spend(run.spend)}{total}."


def _differences(summary: Summary, name: Namer) -> list[list[str]]:
    measured = summary.figures.differences
    return [
        differences.lead(measured),
        _table(differences.table(measured, name)),
        [*differences.slice_lines(measured, name), *sentences.caveats(summary)],
    ]


def _audit(summary: Summary, name: Namer) -> list[list[str]]:
    figures = summary.figures.audit
    if figures is None:
        return [sentences.about_audit(summary)]
    return [
        _table(audit.table(figures, name)),
        sentences.about_audit(summary),
        _table(audit.rest_table(figures, name)),
        audit.remarks(figures, name),
    ]


def main_grid(summary: Summary) -> WordedTable:
    figures, name = summary.figures, namer(entry.row for entry in summary.figures.coverage)
    if not figures.has_threads:
        return WordedTable([], []) if figures.audit else _volume_grid(figures, name)
    if not figures.ranking:
        return credited_grid(figures)
    if figures.ranking.rows:
        return _ranking_grid(figures.ranking, name)
    rows = [
        [name(means.row), f"{means.cells_matched} of {means.cells}", sentences.found_recall(means)]
        for means in figures.rows
    ]
    return WordedTable(["Reviewer", "Reviews read", RECALL_FOUND.title], rows)


def _volume_grid(figures: Analysis, name: Namer) -> WordedTable:
    rows = [
        [name(means.row), f"{means.cells:,}", f"{len(figures.findings.by_row[means.row]):,}"] for means in figures.rows
    ]
    return WordedTable(["Reviewer", "Reviews", "Findings"], rows)


def _ranking_grid(ranking: Ranking, name: Namer) -> WordedTable:
    others = standings.shown_measures(ranking)[1:]
    has_labels = any(standing.reviews_labelled for standing in ranking.rows)
    header = ["Reviewer", "Rank", f"{ranking.measure.title} (95% interval)", *(measure.title for measure in others)]
    rows = [
        [
            name(standing.row),
            standings.ranks(standing),
            with_interval(*standing.figures[ranking.measure]),
            *("-" if (value := standing.figures[measure].value) is None else figure(value) for measure in others),
            f"{standing.findings_per_review:.1f}",
            *([str(standing.reviews_labelled)] if has_labels else []),
        ]
        for standing in ranking.rows
    ]
    return WordedTable([*header, "Findings per review", *(["Labelled"] if has_labels else [])], rows)


def credited_grid(figures: Analysis) -> WordedTable:
    name = namer(entry.row for entry in figures.coverage)
    rows = [
        [
            name(means.row),
            figure(means.means[RECALL]),
            sentences.judged_recall(means),
            *(f"{means.cells_judged} of {means.cells}", str(means.pairs), str(means.counts[SAME])),
        ]
        for means in figures.rows
    ]
    return WordedTable(["Reviewer", RECALL.title, RECALL_JUDGED.title, "Reviews read", "Credited", "Same point"], rows)


def _calibration(summary: Summary, name: Namer) -> list[str]:
    entries = [entry for entry in summary.calibration or () if entry.figures.labelled]
    if summary.ranking:  # nothing else on this screen rests on the credited pairs
        entries = []
    rows = [
        [
            name(row.row),
            str(row.labelled),
            with_interval(*row.agreement),
            figure(row.kappa),
            with_interval(*row.corrected),
        ]
        for row in (entry.figures for entry in entries)
    ]
    return [
        *_table(WordedTable(["Reviewer", "Labels", "Agreement", "Kappa", "Corrected recall"], rows)),
        *(f"{name(entry.figures.row)} {entry.corrected_note}." for entry in entries if entry.corrected_note),
        *sentences.agreement(summary.figures),
    ]


def _left_out(summary: Summary) -> list[str]:
    # A damaged file is the reason that most needs a name, so it is never the one folded away.
    groups = sorted(sentences.left_out(summary).items(), key=lambda group: "grade.json" not in group[0])
    reasons = [f"Left out, {count(len(names), 'cell')} ({reason}): {some(names)}" for reason, names in groups]
    lines = []
    for part in (reasons, sentences.gaps(summary.figures)):
        lines += part[:MOST_REASONS]
        if len(part) > MOST_REASONS:
            lines.append(f"The report has {len(part) - MOST_REASONS} more of these.")
    if removed := summary.run.stale_removed:
        lines.append(
            f"Removed the results of {count(len(removed), 'cell')} that can no longer be judged: {some(removed)}"
        )
    return lines


def estimate_lines(estimate: CostEstimate, stale: dict[str, str]) -> list[str]:
    lines = [f"{estimate.stale_cells:,} of {count(estimate.cells, 'cell')} stale{':' if stale else '.'}"]
    lines += [f"  {name} ({why})" for name, why in list(stale.items())[:10]]
    if len(stale) > 10:
        lines.append(f"  and {len(stale) - 10:,} more")
    parts = [part for part in estimate.parts if part.subjects] or estimate.parts[:1]
    lines += [
        f"{count(part.subjects, part.subject)}; {count(part.calls, 'call')} to {part.model}. {_cost(part)}"
        for part in parts
    ]
    if len(parts) > 1:
        lines.append(f"Together: {count(estimate.calls, 'call')}. {_cost(estimate)}")
    if (other := estimate.other_way) and estimate.to_judge:
        lines.append(f"With ask={other.ask}: {count(other.calls, 'call')}. {_cost(other)}")
        if (other.estimated_usd or 0, other.calls) < (estimate.estimated_usd or 0, estimate.calls):
            lines.append(f"That is cheaper: add ask={other.ask}.")
    return lines + estimate.notes


def _cost(estimate: CostEstimate | EstimatePart | OtherWay) -> str:
    if estimate.estimated_usd is None:
        return "Its price is not known: set price_in and price_out."
    return f"Likely cost {usd(estimate.estimated_usd)}; at worst {usd(estimate.worst_case_usd)} with one call each."


def judges_lines(comparison: JudgeComparison) -> list[str]:
    rows = [
        [
            judge,
            str(quality.labelled),
            *(with_interval(*rate) for rate in (quality.kappa, quality.false_credit, quality.missed_credit)),
            "null" if quality.usd_per_1000 is None else usd(quality.usd_per_1000),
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
        *_table(WordedTable(["Judge", "Labels", "Kappa", "False credit", "Missed credit", "Per 1,000 pairs"], rows)),
        *(
            ["", *_table(WordedTable(["Judge", "Against", "Pairs", "Agreement", "Kappa"], between, 2))]
            if between
            else []
        ),
        "",
        comparison.warning if comparison.labels else "No pair has a label: see `samepoint label`.",
    ]
