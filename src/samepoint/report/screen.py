"""A run's summary on the terminal. Nothing is printed as markup, and no text can carry an escape sequence."""

from collections.abc import Sequence

from samepoint.analysis.by_matching.ranking import Ranking
from samepoint.analysis.evidence import Basis
from samepoint.analysis.results import Analysis
from samepoint.batch.layout import REPORT, RESULTS
from samepoint.measures import RECALL, RECALL_CORRECTED, RECALL_FOUND, RECALL_JUDGED
from samepoint.records import SAME
from samepoint.report import audit, choice, differences, listed_pairs, points, sentences, standings
from samepoint.report.reasons import Namer, namer_for
from samepoint.report.summary import Summary, Tabulation, Work
from samepoint.report.worded_table import WordedTable, as_lines
from samepoint.storage.marks import Bounded
from samepoint.wording import count, figure, some, usd, with_interval

MOST_REASONS = 3

_Paragraph = Sequence[str | None]  # lines, of which None is left out


def p_value(p: float | None) -> str:
    return "< 0.001" if p is not None and p < 0.001 else figure(p)


def summary_lines(figures: Tabulation, work: Work) -> list[str]:
    total, removed = figures.summary["spent_usd_total"], work.stale_removed
    over_all_runs = "" if total == work.spend.spent_usd else f" ({usd(total)} over all runs)"
    lines = ["", f"{figures.subject}, {work.stale_cells:,} rebuilt; {sentences.spend(work.spend)}{over_all_runs}."]
    if removed:
        lines.append(
            f"Removed the results of {count(len(removed), 'review')} that can no longer be judged: {some(removed)}"
        )
    return [*lines, *figures.screen]


def subject(summary: Summary) -> str:
    run, has_threads = summary.run, summary.figures.has_threads
    cells = count(run.written, sentences.unit(summary.figures))
    if run.rater:
        return (
            f"{run.judge} and the rater {run.rater.name}: {cells}"
            if has_threads
            else f"The rater {run.rater.name}: {cells}"
        )
    return f"{run.judge}: {cells}" if has_threads else f"With no person's comment, nothing is judged: {cells}"


def answer_lines(summary: Summary) -> list[str]:
    """One table, the answer and its basis, what is left out or in doubt, and one next step. The report has the rest."""
    run, figures = summary.run, summary.figures
    name = namer_for(figures)
    table, answer = _answer(summary, name)
    unranked = standings.left_out(figures.ranking, name) if figures.ranking else []
    unranked += points.left_out(figures.additions) if figures.additions else []
    blocks: list[_Paragraph] = [
        [*as_lines(table), sentences.ranges(figures)],
        [
            summary.gate.sentence if summary.gate and summary.gate.passed else None,
            *answer,
            *sentences.releases(summary),
        ],  # a failure is the last line
        [sentences.selection(run.settings), *unranked, *_left_out(summary), *run.notes],
        [f"Report: {run.batch / RESULTS / REPORT}", *(f"{step.why}: {step.command}" for step in run.next[:1])],
    ]
    filled = [[line for line in block if line] for block in blocks]
    return [line for block in filled if block for line in ["", *block]]


def _answer(summary: Summary, name: Namer) -> tuple[WordedTable, _Paragraph]:
    figures, ranking = summary.figures, summary.ranking
    if figures.lists_pairs:
        return listed_pairs.verdicts(figures), listed_pairs.about_the_judge(figures)
    has_worth = figures.audit is not None and figures.audit.basis is not Basis.NONE
    by_ratings = figures.audit and (not figures.has_threads or (figures.audit_leads and has_worth))
    table = audit.table(figures.audit, name) if figures.audit and by_ratings else main_grid(summary)
    basis = [None if ranking or by_ratings else sentences.uncalibrated(summary)]
    # Beside a ranking or a difference, only people's own audit is worth a second answer.
    is_audited = figures.audit is not None and figures.audit.basis is Basis.AUDIT
    if measured := summary.finished:
        is_untold = is_audited and not any(one.criterion.rests_on_ratings for one in measured)
        several = differences.table(measured, name)
        lines = [*differences.lead(measured), *differences.slice_lines(measured, name), *sentences.caveats(summary)]
        return several if several.rows else table, [
            *lines,
            *basis,
            *([] if by_ratings else sentences.ranking_basis(summary)),
            *(sentences.about_audit(summary) if is_untold else []),
        ]
    if points.has_figures(figures.additions) and (chosen := choice.choose(summary)):
        return chosen.table, [*chosen.answer, " ".join(chosen.basis)]
    worth = sentences.about_audit(summary) if figures.audit_leads or is_audited else []
    worth += sentences.about_points(summary)
    catches = [ranking.sentence, *sentences.ranking_basis(summary)] if ranking and not by_ratings else []
    return table, [*worth, *catches, *basis] if figures.audit_leads else [*catches, *basis, *worth]


def main_grid(summary: Summary) -> WordedTable:
    figures, name = summary.figures, namer_for(summary.figures)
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
    name = namer_for(figures)
    corrected = {entry.row: entry.corrected for entry in figures.calibration or ()}
    rows = [
        [
            name(means.row),
            figure(means.means[RECALL]),
            sentences.judged_recall(means),
            *([with_interval(*corrected.get(means.row, Bounded()))] if corrected else []),
            f"{means.cells_judged} of {means.cells}",
            str(means.pairs),
            str(means.counts[SAME]),
        ]
        for means in figures.rows
    ]
    recalls = [RECALL.title, RECALL_JUDGED.title, *([RECALL_CORRECTED.title] if corrected else [])]
    return WordedTable(["Reviewer", *recalls, "Reviews read", "Credited", "Same point"], rows)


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
    return lines
