"""A run's summary on the terminal. Nothing is printed as markup, and no text can carry an escape sequence."""

from collections.abc import Sequence

from samepoint.analysis.by_matching.ranking import Ranking
from samepoint.analysis.results import Analysis
from samepoint.batch.layout import REPORT, RESULTS
from samepoint.measures import RECALL, RECALL_FOUND, RECALL_JUDGED
from samepoint.records import SAME
from samepoint.report import audit, differences, listed_pairs, sentences, side_by_side, standings
from samepoint.report.reasons import Namer, namer
from samepoint.report.summary import Summary
from samepoint.report.worded_table import WordedTable, as_lines
from samepoint.wording import count, figure, some, usd, with_interval

MOST_REASONS = 6

_Paragraph = Sequence[str | None]  # lines, of which None is left out


def p_value(p: float | None) -> str:
    return "< 0.001" if p is not None and p < 0.001 else figure(p)


def summary_lines(summary: Summary) -> list[str]:
    run, figures = summary.run, summary.figures
    if figures.lists_pairs:
        verdicts, about = as_lines(listed_pairs.verdicts(figures)), listed_pairs.about_the_judge(figures)
        body: list[_Paragraph] = [verdicts, about, _left_out(summary), run.notes]
    else:
        body = _about_reviewers(summary)
    blocks: list[_Paragraph] = [
        [_opening(summary), sentences.selection(run.settings)],
        *body,
        [f"Report: {run.batch / RESULTS / REPORT}", *(f"{step.why}: {step.command}" for step in run.next)],
    ]
    filled = [[line for line in block if line] for block in blocks]
    return [line for block in filled if block for line in ["", *block]]


def _about_reviewers(summary: Summary) -> list[_Paragraph]:
    run, figures, ranking = summary.run, summary.figures, summary.figures.ranking
    name = namer(entry.row for entry in figures.coverage)
    worth = _audit(summary, name)
    catches: list[_Paragraph] = [
        [*as_lines(main_grid(summary)), sentences.ranges(figures)],
        [
            *sentences.about_ranking(summary),
            side_by_side.best_two(ranking, name) if ranking and not summary.differences else None,
        ],
        _calibration(summary, name),
    ]
    return [
        [summary.gate.sentence] if summary.gate and summary.gate.passed else [],  # a failure is the run's last line
        *([] if run.stop else _differences(summary, name)),
        *([*worth, *catches] if figures.people_saw_bots else [*catches, *worth]),
        [*(standings.left_out(ranking, name) if ranking else ()), *_left_out(summary)],
        [*(standings.labelling(ranking, name) if ranking else [sentences.uncalibrated(summary)]), *run.notes],
    ]


def _opening(summary: Summary) -> str:
    run, has_threads = summary.run, summary.figures.has_threads
    cells = f"{count(run.written, sentences.unit(summary.figures))}, {run.stale_cells:,} rebuilt"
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
        as_lines(differences.table(measured, name)),
        [*differences.slice_lines(measured, name), *sentences.caveats(summary)],
    ]


def _audit(summary: Summary, name: Namer) -> list[list[str]]:
    figures = summary.figures.audit
    if figures is None:
        return [sentences.about_audit(summary)]
    return [
        as_lines(audit.table(figures, name)),
        sentences.about_audit(summary),
        as_lines(audit.rest_table(figures, name)),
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
        *as_lines(WordedTable(["Reviewer", "Labels", "Agreement", "Kappa", "Corrected recall"], rows)),
        *(f"{name(entry.figures.row)} {entry.corrected_note}." for entry in entries if entry.corrected_note),
        *sentences.agreement(summary.figures),
    ]


def _left_out(summary: Summary) -> list[str]:
    # A damaged file is the reason that most needs a name, so it is never the one folded away.
    groups = sorted(sentences.left_out(summary).items(), key=lambda group: "grade.json" not in group[0])
    unit = sentences.unit(summary.figures)
    reasons = [f"Left out, {count(len(names), unit)} ({reason}): {some(names)}" for reason, names in groups]
    lines = []
    for part in (reasons, sentences.gaps(summary.figures)):
        lines += part[:MOST_REASONS]
        if len(part) > MOST_REASONS:
            lines.append(f"The report has {len(part) - MOST_REASONS} more of these.")
    if removed := summary.run.stale_removed:
        lines.append(
            f"Removed the results of {count(len(removed), 'review')} that can no longer be judged: {some(removed)}"
        )
    return lines
