"""Each treatment's differences: by ratings, or by verdicts: matched under a wider scope, and else by location."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from samepoint.analysis.attributes import NO_VALUE, value_of
from samepoint.analysis.by_location import shift as by_location
from samepoint.analysis.by_matching import ratios as by_matching
from samepoint.analysis.by_matching.sample import Sample
from samepoint.analysis.by_rating import survey as by_rating
from samepoint.analysis.by_rating.findings import Findings
from samepoint.analysis.difference import doubts, worst_case
from samepoint.analysis.difference.criterion import Criterion
from samepoint.analysis.difference.doubts import Both
from samepoint.analysis.difference.flattery import errors_of_the_judge, errors_of_the_opinions
from samepoint.analysis.difference.fruitless import without_the_fruitless
from samepoint.analysis.difference.losses import count_losses
from samepoint.analysis.difference.record import Difference
from samepoint.analysis.difference.unseen import (
    Blank,
    Unseen,
    has_something_to_catch,
    is_beyond,
    unseen_by_ratings,
    unseen_by_verdicts,
)
from samepoint.analysis.evidence import Basis, Evidence, Reviews, Scored, whole_tasks
from samepoint.analysis.pairing import Sides, counterpart
from samepoint.batch.gold import by_id
from samepoint.measures import RANKED_RECALL, RECALL_JUDGED
from samepoint.records import USEFUL, Row, Thread


def measure_differences(
    evidence: Evidence, sample: Sample, findings: Findings, baseline: str, criteria: Sequence[Criterion]
) -> list[Difference]:
    differences = []
    for treatment in (row for row in evidence.rows if row.arm != baseline):
        other = counterpart(treatment, baseline, evidence.rows) or Row(baseline, treatment.model)
        sides = Sides.of(other, treatment)
        differences += [
            _by_ratings(evidence, findings, sides, criterion)
            if criterion.rests_on_ratings
            else _by_verdicts(evidence, sample, sides, criterion)
            for criterion in criteria
        ]
    return differences


def measure_worst_cases(
    evidence: Evidence, sample: Sample, findings: Findings, baseline: str, criteria: Sequence[Criterion]
) -> list[Difference]:
    """The same differences in the same order, had each treatment got nothing right."""
    evidence = worst_case.with_no_match(evidence, baseline)
    return measure_differences(evidence, sample, worst_case.with_nothing_useful(findings, baseline), baseline, criteria)


def _shared(evidence: Evidence, sides: Sides, read: Callable[[list[Scored]], Reviews]) -> tuple[Both, int]:
    """Each row's reviews of the tasks that both can be read in, and the number of tasks that only the treatment has."""
    cells = [evidence.by_row.get(row, []) for row in sides.rows]
    ours, theirs = map(read, cells)
    baseline = {task: reps for task, reps in ours.items() if task in theirs}
    extra_tasks = len(theirs.keys() - {scored.cell.task for scored in cells[0]})
    return (baseline, {task: theirs[task] for task in baseline}), extra_tasks


def _by_ratings(evidence: Evidence, findings: Findings, sides: Sides, criterion: Criterion) -> Difference:
    both, extra_tasks = _shared(evidence, sides, by_rating.readable_reviews)
    begun = Difference(sides, criterion, unseen_by_ratings(evidence, sides), extra_tasks=extra_tasks)
    if not both[0]:
        return begun
    survey = by_rating.Survey(dict(zip(sides.rows, both, strict=True)), findings.by_row)
    uncorrected, corrected = by_rating.shifts(survey, criterion.measure)
    raised = [*doubts.about_coverage(evidence, sides, both), *doubts.about_unlike_reviews(sides, both, judged=False)]
    if not corrected:
        raised += doubts.about_opinions(sides, *survey.findings.values())
    return replace(
        begun,
        doubts=raised,
        n_tasks=len(both[0]),
        uncorrected=uncorrected,
        corrected=corrected,
        with_silences=_with_silences(evidence, findings, begun),
        where_fruitful=_where_useful(both, findings, begun),
        has_idle_labels=not corrected and any(map(errors_of_the_opinions, survey.findings.values())),
        lacks_ratings=survey.basis is Basis.NONE,
        lacks_findings=not all(map(survey.can_be_compared, sides.rows)),
    )


def _where_useful(both: Both, findings: Findings, difference: Difference) -> Difference | None:
    rows = difference.sides.rows
    useful = {one.review.name for row in rows for one in findings.by_row[row] if one.opinion in (USEFUL, None)}
    if not (kept := without_the_fruitless(both, lambda scored: scored.name in useful)):
        return None
    theirs = {row: [one for one in findings.by_row[row] if one.review.name in useful] for row in rows}
    survey = by_rating.Survey(dict(zip(rows, kept, strict=True)), theirs)
    uncorrected, corrected = by_rating.shifts(survey, difference.criterion.measure)
    return replace(difference, n_tasks=len(kept[0]), uncorrected=uncorrected, corrected=corrected)


def _with_silences(evidence: Evidence, findings: Findings, difference: Difference) -> Difference | None:
    """On all the tasks of either row, with each that the other lacks read as a review that found nothing."""
    rows, measure = difference.sides.rows, difference.criterion.measure
    reviews = {row: by_rating.readable_reviews(evidence.by_row[row]) for row in rows}
    either = set[str]().union(*reviews.values())
    silences = {row: evidence.silences(row) & either for row in rows}
    if not by_rating.counts_silences(measure) or not any(silences.values()):
        return None
    uncorrected, corrected = by_rating.shifts(
        by_rating.Survey(reviews, findings.by_row).with_silences(silences), measure
    )
    return replace(difference, uncorrected=uncorrected, corrected=corrected)


def _by_verdicts(evidence: Evidence, sample: Sample, sides: Sides, criterion: Criterion) -> Difference:
    needed = RANKED_RECALL if evidence.wide else RECALL_JUDGED
    unseen = unseen_by_verdicts(evidence, sides, needed)
    # Reviews with no pair are finished for free, so until the others are, a figure on the finished ones misleads.
    if any(scored.awaited for row in sides.rows for scored in evidence.by_row.get(row, ())):
        return Difference(sides, criterion, unseen, awaits=True)
    both, extra_tasks = _shared(evidence, sides, partial(whole_tasks, measure=needed))
    bare = {one.cell.task for one in evidence.by_row.get(sides.baseline_row, ()) if not has_something_to_catch(one)}
    difference = Difference(sides, criterion, unseen, extra_tasks=extra_tasks, tasks_without_threads=len(bare))
    if not both[0]:
        return difference
    raised = [
        *doubts.about_coverage(evidence, sides, both),
        *doubts.about_unlike_reviews(sides, both, judged=True),
        *doubts.about_people_who_saw_bots(evidence, sides),
    ]
    difference = replace(difference, doubts=raised)

    def on(reviews: Both) -> Difference:
        begun = difference
        if criterion.attribute:
            begun, reviews = _narrowed_to_its_slice(begun, criterion.attribute, reviews, evidence.settings.scope)
        return _measured(begun, reviews, evidence, sample) if reviews[0] else begun

    fruitful = without_the_fruitless(both, lambda scored: bool(scored.exact(needed)))
    return replace(on(both), where_fruitful=fruitful and on(fruitful))


def _narrowed_to_its_slice(difference: Difference, attribute: str, both: Both, scope: str) -> tuple[Difference, Both]:
    criterion = difference.criterion
    threads, beyond = _threads_of_slice(both, attribute, criterion.value, scope)
    without_value = 0 if criterion.value == NO_VALUE else doubts.count_without(attribute, both[0])
    baseline, treatment = (
        {task: [scored.narrowed_to(own, scope) for scored in side[task]] for task, own in threads.items()}
        for side in both
    )
    narrowed = replace(
        difference,
        unseen=[*difference.unseen, *beyond],
        doubts=[
            *difference.doubts,
            *doubts.about_a_slice(difference.sides, criterion, both[0], sum(map(len, threads.values())), without_value),
            *doubts.about_lookalike_values(difference.sides, criterion, both[0]),
        ],
        threads_without_value=without_value,
    )
    return narrowed, (baseline, treatment)


def _measured(difference: Difference, both: Both, evidence: Evidence, sample: Sample) -> Difference:
    sides, criterion, settings = difference.sides, difference.criterion, evidence.settings
    if evidence.wide:
        lineup = by_matching.Lineup(dict(zip(sides.rows, both, strict=True)), sample, settings.scope)
        uncorrected, corrected = by_matching.shifts(lineup, criterion.measure)
    else:
        uncorrected, corrected = by_location.shifts(*both, pooled=criterion.attribute is not None)
    raised = list(difference.doubts)
    if not corrected:
        raised += doubts.about_uncounted_labels(evidence, sides, both, sample if evidence.wide else None)
    elif not evidence.wide:
        raised += [*doubts.about_undrawn_labels(sides, both), *doubts.about_filtered_labels(sides, both)]
    reviews = [scored for side in both for reps in side.values() for scored in reps]
    return replace(
        difference,
        doubts=raised,
        has_idle_labels=not corrected and bool(errors_of_the_judge(reviews)),
        n_tasks=len(both[0]),
        uncorrected=uncorrected,
        corrected=corrected,
        losses=count_losses(*both, settings.attributes),
        by_a_person=bool(corrected) and any(scored.was_read_by_a_person for scored in reviews),
    )


def _threads_of_slice(
    sides: Sequence[Reviews], attribute: str, value: str, scope: str
) -> tuple[dict[str, dict[str, Thread]], list[Unseen]]:
    """By task, the same for both sides; and those that no finding can be paired with in this scope."""
    threads: dict[str, dict[str, Thread]] = defaultdict(dict)
    beyond = {}
    for scored in (scored for side in sides for reps in side.values() for scored in reps):
        task = scored.cell.task
        for key, thread in by_id(scored.cell.threads or ()).items():
            if value_of(attribute, scored.cell, thread).lower() != value.lower():
                continue
            if is_beyond(thread, scope):
                beyond[task, key] = Unseen(Blank.UNLOCATED_THREAD, f"{task} {thread.id}")
            else:
                threads[task][key] = thread
    return threads, list(beyond.values())
