"""Each treatment's differences: by matching under a wider scope, and by location under `credited`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from samepoint.analysis.attributes import value_of
from samepoint.analysis.by_location import shift as by_location
from samepoint.analysis.by_matching import ratios as by_matching
from samepoint.analysis.by_matching.sample import Sample
from samepoint.analysis.difference.criterion import Criterion
from samepoint.analysis.difference.idle_labels import IdleLabels, weigh_idle_labels
from samepoint.analysis.difference.losses import count_losses
from samepoint.analysis.difference.record import Difference
from samepoint.analysis.difference.unseen import Blank, Unseen, find_unseen, is_beyond
from samepoint.analysis.evidence import Evidence, Reviews, whole_tasks
from samepoint.analysis.pairing import Sides, counterpart
from samepoint.batch.gold import by_id
from samepoint.measures import RANKED_RECALL, RECALL_JUDGED
from samepoint.records import Row, Thread


def measure_differences(
    evidence: Evidence, sample: Sample, baseline: str, criteria: Sequence[Criterion]
) -> list[Difference]:
    differences = []
    for treatment in (row for row in evidence.rows if row.arm != baseline):
        other = counterpart(treatment, baseline, evidence.rows) or Row(baseline, treatment.model)
        differences += _of_two_rows(evidence, sample, Sides.of(other, treatment), criteria)
    return differences


def _of_two_rows(evidence: Evidence, sample: Sample, sides: Sides, criteria: Sequence[Criterion]) -> list[Difference]:
    needed = RANKED_RECALL if evidence.wide else RECALL_JUDGED
    unseen = find_unseen(evidence, sides, needed)
    cells = [evidence.by_row.get(row, []) for row in (sides.baseline_row, sides.treatment_row)]
    # Reviews with no pair are finished for free, so until the others are, a figure on the finished ones misleads.
    if any(scored.awaited for side in cells for scored in side):
        return [Difference(sides, criterion, unseen, awaits=True) for criterion in criteria]
    ours, theirs = (whole_tasks(side, needed) for side in cells)
    baseline = {task: reps for task, reps in ours.items() if task in theirs}
    treatment = {task: theirs[task] for task in baseline}
    extra_tasks = len(theirs.keys() - {scored.cell.task for scored in cells[0]})
    unmeasured = [Difference(sides, criterion, unseen, extra_tasks=extra_tasks) for criterion in criteria]
    return [_measured(difference, baseline, treatment, evidence, sample) for difference in unmeasured]


def _measured(
    difference: Difference, baseline: Reviews, treatment: Reviews, evidence: Evidence, sample: Sample
) -> Difference:
    sides, criterion, settings = difference.sides, difference.criterion, evidence.settings
    if criterion.attribute:
        threads, beyond = _threads_of_slice([baseline, treatment], criterion.attribute, criterion.value, settings.scope)
        baseline, treatment = (
            {task: [scored.narrowed_to(own, settings.scope) for scored in side[task]] for task, own in threads.items()}
            for side in (baseline, treatment)
        )
        difference = replace(difference, unseen=[*difference.unseen, *beyond])
    if not baseline:
        return difference
    if evidence.wide:
        reviews = {sides.baseline_row: baseline, sides.treatment_row: treatment}
        by_judge, by_labels = by_matching.shifts(by_matching.Lineup(reviews, sample, settings.scope), criterion.measure)
    else:
        by_judge, by_labels = by_location.shifts(baseline, treatment, pooled=criterion.attribute is not None)
    idle = IdleLabels.NONE if by_labels else weigh_idle_labels(baseline, treatment)
    if idle is IdleLabels.AGAINST_TREATMENT:
        difference = replace(difference, unseen=[*difference.unseen, Unseen(Blank.LABELS, "labels")])
    labelled = [scored for side in (baseline, treatment) for reps in side.values() for scored in reps if by_labels]
    return replace(
        difference,
        has_idle_labels=idle is not IdleLabels.NONE,
        n_tasks=len(baseline),
        by_judge=by_judge,
        by_labels=by_labels,
        losses=count_losses(baseline, treatment, settings.attributes),
        taken_as_random=not evidence.wide and any(scored.source.taken_as_random for scored in labelled),
        by_a_person=any(scored.was_read_by_a_person for scored in labelled),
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
