"""What the screen and the report both say about a summary."""

from collections import defaultdict
from collections.abc import Sequence

from samepoint.analysis.quality import Quality
from samepoint.analysis.results import Analysis
from samepoint.analysis.rows import Coverage, Fate, RowMeans
from samepoint.judging.spend import Spend
from samepoint.measures import RECALL, RECALL_FOUND, RECALL_JUDGED
from samepoint.records import SAME
from samepoint.report import audit, history, proven, standings
from samepoint.report.reasons import namer_for, shortfall
from samepoint.report.summary import Shaping, Summary
from samepoint.wording import count, figure, some, usd, with_interval

RECALL_READS_LOW = (
    "People saw these bots' comments, and seldom repeat what a bot has said. So recall reads low, and so do "
    "precision and F1. Choose by the audit."
)

_FATES = {
    Fate.UNJUDGED: "unjudged",
    Fate.NO_GOLD_THREAD: "with no person's comment",
    Fate.NO_LOCATIONS: "with no locations",
    Fate.GRADER_FAILURE: "where the grader failed",
    Fate.UNUSABLE_GRADE: "with an unusable grade",
    Fate.UNFINISHED: "unfinished",
}


def spend(spent: Spend) -> str:
    text = f"{count(spent.calls, 'call')}, {usd(spent.spent_usd)} spent"
    if spent.unpriced_calls:
        text += f", {count(spent.unpriced_calls, 'unpriced call')} (see price_in and price_out)"
    if spent.unknown_calls:
        most = f" (at most {usd(spent.unknown_usd)})" if spent.unknown_usd else ""
        text += f", {count(spent.unknown_calls, 'call')} of unknown outcome{most}"
    return text


def selection(settings: Shaping, most_named: int | None = None) -> str | None:
    chosen = {
        f"only {count(len(settings.tasks), 'pull request')}:": settings.tasks,
        f"without {count(len(settings.skip_tasks), 'pull request')}:": settings.skip_tasks,
        "only the baseline and" if settings.baseline else "only": settings.arms,
        "only the models": settings.models,
        "with the batches": settings.also,
    }
    parts = ["without any labels"] if settings.without_labels else []
    parts += [f"{word} {day}" for word, day in (("since", settings.since), ("until", settings.until)) if day]
    parts += [
        f"{words} {some(list(map(str, names)), most_named or len(names))}" for words, names in chosen.items() if names
    ]
    return f"Selection: {'; '.join(parts)}." if parts else None


def unit(figures: Analysis) -> str:
    """What a cell is called."""
    return "pair" if figures.lists_pairs else "review"


def left_out(summary: Summary) -> dict[str, list[str]]:
    """Cell names by the reason that they are not in the figures."""
    groups, missing, capped = defaultdict(list), summary.figures.left_out, set(summary.run.budget_stopped)
    for name, reason in missing.unjudged_reasons.items():
        groups["stopped by the cap" if name in capped else reason].append(name)
    for entry in missing.skipped_cells:
        groups[entry.reason].append(entry.cell)
    groups["unfinished"] = missing.missing_cells
    groups["the host could not make it"] = missing.unsupported_cells
    return {reason: names for reason, names in groups.items() if names}


def gaps(figures: Analysis) -> list[str]:
    """A line for each row that lacks something."""
    name, lines = namer_for(figures), []
    for entry in figures.coverage:
        if lacking := entry.tasks_lacking:
            lines.append(
                f"{name(entry.row)} has no review of {count(len(lacking), 'pull request')} that others have: "
                f"{some(lacking)}."
            )
        if unread := _unread(entry, figures.wide, figures.has_threads):
            lines.append(f"{name(entry.row)} has reviews that were not read: {unread}.")
    return lines


def _unread(entry: Coverage, wide: bool, has_threads: bool) -> str:
    needs_no_word = wide or not entry.fates[Fate.READ]  # a wider scope reads them, or a note says it once for all
    unsaid = {Fate.NO_LOCATIONS: needs_no_word, Fate.NO_GOLD_THREAD: not has_threads}
    # Under a wider scope, the ranking's sentence has the one count of the reviews that await the judge.
    counts = entry.fates | {Fate.UNJUDGED: entry.unjudged_in_scope} if wide else entry.fates
    fates = [fate for fate in _FATES if counts[fate] and not unsaid.get(fate)]
    return ", ".join(f"{counts[fate]:,} {_FATES[fate]}" for fate in fates)


def judged_recall(row: RowMeans) -> str:
    if row.recall_judged_min is None:
        return figure(row.means[RECALL_JUDGED])
    return f"{figure(row.recall_judged_min)} to {figure(row.recall_judged_max)}"


def found_recall(row: RowMeans) -> str:
    if row.recall_found_min is None:
        return figure(row.means[RECALL_FOUND])
    return f"{figure(row.recall_found_min)} to {figure(row.recall_found_max)}"


def ranges(figures: Analysis) -> str | None:
    if all(row.recall_judged_min is None and row.recall_found_min is None for row in figures.rows):
        return None
    return "A range counts every pair that awaits the judge first against the reviewer, then for it."


def uncalibrated(summary: Summary) -> str | None:
    rows = summary.figures.uncalibrated_rows
    if not summary.figures.located:
        return None
    if summary.calibration and not summary.figures.by_a_person:
        return "Every label is model-labelled: this is one judge's opinion and a model's, and no person has checked it."
    if not rows:
        return None
    if len(rows) == len(summary.figures.rows) > 1:
        return (
            "Judged recall is uncalibrated for every reviewer: it is one judge's opinion, and no person has checked it."
        )
    return f"Judged recall is uncalibrated for {some(rows, len(rows))}: no pair there has both a label and a verdict."


def volume(figures: Analysis) -> list[str]:
    """Why location recall disagrees with the judge, where one arm is much the wordier."""
    name = namer_for(figures)
    written = {entry.row: entry.findings_per_review for entry in figures.chance}
    deltas = {(entry.sides, entry.measure): entry.delta for entry in figures.comparisons}
    lines = []
    for sides in figures.compared:
        located, judged = deltas[sides, RECALL], deltas[sides, RECALL_JUDGED]
        rows = [sides.treatment_row, sides.baseline_row]
        if located is None or judged is None:
            continue
        leader, other = rows if located > 0 else rows[::-1]
        more, fewer = written.get(leader), written.get(other)
        if more and fewer and more >= 1.5 * fewer and located and judged / located < 0.5:
            lines.append(
                f"By location alone {name(leader)} would lead {name(other)} by {figure(abs(located))}. It writes "
                f"{more / fewer:.1f} times as many findings, so more of them land near a person's comment by chance."
            )
    return lines[:3]


def about_ranking(summary: Summary) -> list[str]:
    if summary.ranking is None:
        return []
    certainty = None if summary.differences else standings.certainty(summary.ranking.figures)
    return [summary.ranking.sentence, *filter(None, [certainty]), *ranking_basis(summary)]


def ranking_basis(summary: Summary) -> list[str]:
    if (ranking := summary.figures.ranking) is None:
        return []
    overcorrected = standings.overcorrected(ranking, namer_for(summary.figures))
    return [line for line in (standings.basis(ranking), overcorrected) if line]


def about_audit(summary: Summary) -> list[str]:
    if summary.audit:
        return [summary.audit.sentence, audit.basis(summary.audit.figures)]
    return [audit.NOTHING_RATED] if summary.figures.audit_leads else []


def proven_by_ranking(summary: Summary) -> list[str]:
    """Against a baseline, the differences decide."""
    ranking, baseline = summary.figures.ranking, summary.run.settings.baseline
    if not ranking or not ranking.rows:
        return []
    duels = [duel for duel in ranking.contrasts if baseline not in (duel.row.arm, duel.other_arm)]
    name = namer_for(summary.figures)
    return proven.beyond_the_leader(duels, None if baseline else ranking.rows[0].row, ranking.measure, name)


def proven_by_audit(summary: Summary) -> list[str]:
    figures = summary.figures
    if not figures.audit or any(difference.criterion.rests_on_ratings for difference in figures.differences):
        return []
    return audit.beyond_the_leaders(figures.audit, namer_for(figures))


def about_points(summary: Summary) -> list[str]:
    return [summary.points.sentence] if summary.points else []


def caveats(summary: Summary) -> list[str]:
    """What stands under the differences by location: why no label corrects them, and what location alone says."""
    figures = summary.figures
    if figures.wide:
        return []
    name = namer_for(figures)
    lacks = [f"{name(row)} {shortfall(lack)}" for row, lack in figures.shortfalls.items()]
    is_begun = figures.calibration is not None and lacks
    return [*([f"Labels cannot correct this yet: {some(lacks, 4)}."] if is_begun else []), *volume(figures)]


def _quality(quality: Quality, kind: str) -> str:
    kappa, false, missed = (
        with_interval(*rate) for rate in (quality.kappa, quality.false_credit, quality.missed_credit)
    )
    price = "" if quality.usd_per_1000 is None else f"; {usd(quality.usd_per_1000)} per 1,000 pairs"
    return (
        f"The judge against {count(quality.labelled, 'label')}{kind} in {count(quality.groups, 'group')}: "
        f"kappa {kappa}, false credit {false}, missed credit {missed}{price}."
    )


def agreement(figures: Analysis) -> list[str]:
    """The judge's with the labels, and people's with each other."""
    first, second, people = figures.judge_quality, figures.judge_quality_uncredited, figures.labellers
    lines = [_quality(first, " on credited pairs" if second else "")] if first else []
    if second:
        lines.append(_quality(second, " on other pairs"))
    if people and not people.shared_pairs:
        lines.append(
            f"The labellers, {some(people.names, 6)}, have no pair in common, so their agreement is not known."
        )
    elif people:
        lines.append(
            f"The labellers, {some(people.names, 6)}, agree at kappa {figure(people.kappa)} on "
            f"{count(people.shared_pairs, 'shared pair')}; the judge agrees with them at {figure(people.judge_kappa)}. "
            f"People's agreement is the most that can be asked of a judge."
        )
    return lines


def splits_panel(votes: Sequence[str | None]) -> bool:
    return len({vote == SAME for vote in votes if vote}) > 1


def releases(summary: Summary) -> list[str]:
    told = [(one.sides.baseline, one.sides.treatment) for one in summary.figures.differences]
    if summary.run.stop and not 0 < len(summary.finished) == len(told):
        return []
    return history.losses(summary.figures.history, told)
