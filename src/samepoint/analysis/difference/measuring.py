"""Each treatment's differences: by ratings, or by verdicts: matched under a wider scope, and else by location."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from samepoint.analysis.attributes import NO_VALUE, value_of
from samepoint.analysis.by_location import shift as by_location
from samepoint.analysis.by_matching import ratios as by_matching
from samepoint.analysis.by_matching.sample import Sample
from samepoint.analysis.by_rating import survey as by_rating
from samepoint.analysis.by_rating.findings import Findings, RatedFinding
from samepoint.analysis.difference.criterion import Criterion
from samepoint.analysis.difference.idle_labels import (
    IdleLabels,
    mix_favours_treatment,
    weigh_idle_labels,
    weigh_idle_ratings,
)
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
from samepoint.records import UNSURE, Row, Thread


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


def _shared(evidence: Evidence, sides: Sides, read: Callable[[list[Scored]], Reviews]) -> tuple[Reviews, Reviews, int]:
    """Each row's reviews of the tasks that both can be read in, and the number of tasks that only the treatment has."""
    cells = [evidence.by_row.get(row, []) for row in (sides.baseline_row, sides.treatment_row)]
    ours, theirs = map(read, cells)
    baseline = {task: reps for task, reps in ours.items() if task in theirs}
    extra_tasks = len(theirs.keys() - {scored.cell.task for scored in cells[0]})
    return baseline, {task: theirs[task] for task in baseline}, extra_tasks


def _by_ratings(evidence: Evidence, findings: Findings, sides: Sides, criterion: Criterion) -> Difference:
    baseline, treatment, extra_tasks = _shared(evidence, sides, by_rating.readable_reviews)
    unseen = unseen_by_ratings(evidence, sides)
    if not baseline:
        return Difference(sides, criterion, unseen, extra_tasks=extra_tasks)
    survey = by_rating.Survey({sides.baseline_row: baseline, sides.treatment_row: treatment}, findings.by_row)
    uncorrected, corrected = by_rating.shifts(survey, criterion.measure)
    idle = IdleLabels.NONE if corrected else weigh_idle_ratings(*survey.findings.values())
    if idle is IdleLabels.AGAINST_TREATMENT:
        unseen.append(Unseen(Blank.RATINGS, "ratings"))
    if uncorrected and not corrected:
        unseen += _doubts_about_opinions(*survey.findings.values())
    return Difference(
        sides=sides,
        criterion=criterion,
        unseen=unseen,
        n_tasks=len(baseline),
        uncorrected=uncorrected,
        corrected=corrected,
        has_idle_labels=idle is not IdleLabels.NONE,
        lacks_ratings=survey.basis is Basis.NONE,
        extra_tasks=extra_tasks,
    )


def _doubts_about_opinions(baseline: Sequence[RatedFinding], treatment: Sequence[RatedFinding]) -> Iterator[Unseen]:
    if 2 * sum(finding.opinion == UNSURE for finding in baseline) > len(baseline):
        yield Unseen(Blank.UNSURE, "unsure")
    if mix_favours_treatment(baseline, treatment):
        yield Unseen(Blank.MIX, "opinions")


def _by_verdicts(evidence: Evidence, sample: Sample, sides: Sides, criterion: Criterion) -> Difference:
    needed = RANKED_RECALL if evidence.wide else RECALL_JUDGED
    unseen = unseen_by_verdicts(evidence, sides, needed)
    # Reviews with no pair are finished for free, so until the others are, a figure on the finished ones misleads.
    if any(
        scored.awaited for row in (sides.baseline_row, sides.treatment_row) for scored in evidence.by_row.get(row, ())
    ):
        return Difference(sides, criterion, unseen, awaits=True)
    baseline, treatment, extra_tasks = _shared(evidence, sides, partial(whole_tasks, measure=needed))
    bare = {one.cell.task for one in evidence.by_row.get(sides.baseline_row, ()) if not has_something_to_catch(one)}
    begun = Difference(sides, criterion, unseen, extra_tasks=extra_tasks, tasks_without_threads=len(bare))
    return _measured(begun, baseline, treatment, evidence, sample)


def _measured(
    difference: Difference, baseline: Reviews, treatment: Reviews, evidence: Evidence, sample: Sample
) -> Difference:
    sides, criterion, settings = difference.sides, difference.criterion, evidence.settings
    if criterion.attribute:
        threads, beyond = _threads_of_slice([baseline, treatment], criterion.attribute, criterion.value, settings.scope)
        without_value = 0 if criterion.value == NO_VALUE else _count_without(criterion.attribute, baseline)
        baseline, treatment = (
            {task: [scored.narrowed_to(own, settings.scope) for scored in side[task]] for task, own in threads.items()}
            for side in (baseline, treatment)
        )
        difference = replace(difference, unseen=[*difference.unseen, *beyond], threads_without_value=without_value)
    if not baseline:
        return difference
    if evidence.wide:
        reviews = {sides.baseline_row: baseline, sides.treatment_row: treatment}
        uncorrected, corrected = by_matching.shifts(
            by_matching.Lineup(reviews, sample, settings.scope), criterion.measure
        )
    else:
        uncorrected, corrected = by_location.shifts(baseline, treatment, pooled=criterion.attribute is not None)
    idle = IdleLabels.NONE if corrected else weigh_idle_labels(baseline, treatment)
    if idle is IdleLabels.AGAINST_TREATMENT:
        difference = replace(difference, unseen=[*difference.unseen, Unseen(Blank.LABELS, "labels")])
    labelled = [scored for side in (baseline, treatment) for reps in side.values() for scored in reps if corrected]
    return replace(
        difference,
        has_idle_labels=idle is not IdleLabels.NONE,
        n_tasks=len(baseline),
        uncorrected=uncorrected,
        corrected=corrected,
        losses=count_losses(baseline, treatment, settings.attributes),
        taken_as_random=not evidence.wide and any(scored.source.taken_as_random for scored in labelled),
        by_a_person=any(scored.was_read_by_a_person for scored in labelled),
    )


def _count_without(attribute: str, reviews: Reviews) -> int:
    cells = (reps[0].cell for reps in reviews.values())
    return sum(value_of(attribute, cell, thread) == NO_VALUE for cell in cells for thread in cell.threads or ())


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
