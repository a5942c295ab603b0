"""Labels or ratings that correct nothing, as when too few are left in a grown batch. They can still stop a pass."""

from collections.abc import Sequence
from enum import Enum, auto

from samepoint.analysis.by_rating.findings import RatedFinding
from samepoint.analysis.evidence import Reviews
from samepoint.records import SAME, USEFUL
from samepoint.stats.paired import Estimate, mean_of_errors, pooled_shift

_FEWEST_TO_COMPARE = 5


class IdleLabels(Enum):
    NONE = auto()
    SOME = auto()
    AGAINST_TREATMENT = auto()  # they show that the judge credits it more than it does the baseline


def weigh_idle_labels(baseline: Reviews, treatment: Reviews) -> IdleLabels:
    return weigh_errors(_errors(baseline), _errors(treatment))


def weigh_idle_ratings(baseline: Sequence[RatedFinding], treatment: Sequence[RatedFinding]) -> IdleLabels:
    def errors(findings: Sequence[RatedFinding]) -> list[float]:
        rated = {finding.id: finding for finding in findings if finding.votes and finding.opinion}
        return [(finding.audited or 0) - (finding.opinion == USEFUL) for finding in rated.values()]

    return weigh_errors(errors(baseline), errors(treatment))


def mix_favours_treatment(baseline: Sequence[RatedFinding], treatment: Sequence[RatedFinding]) -> bool:
    """Whether the source's ratings, which stand in for some of the rater's, lift the treatment more."""

    def drops(findings: Sequence[RatedFinding]) -> list[float]:
        return [(finding.rater_rating == USEFUL) - (finding.opinion == USEFUL) for finding in findings]

    every = [*baseline, *treatment]
    is_mixed = all(finding.rater_rating for finding in every) and len({not one.source_rating for one in every}) > 1
    return is_mixed and weigh_errors(drops(baseline), drops(treatment)) is IdleLabels.AGAINST_TREATMENT


def weigh_errors(ours: Sequence[float], theirs: Sequence[float]) -> IdleLabels:
    """The baseline's errors and the treatment's. One below 0 is credit that people did not give."""
    if not ours and not theirs:
        return IdleLabels.NONE
    before, after = (mean_of_errors(errors) if len(errors) > 1 else None for errors in (ours, theirs))
    shifts = []
    if before and after:
        variance = (before.variance or 0) + (after.variance or 0)
        shifts.append(Estimate(after.value - before.value, variance, min(len(ours), len(theirs))))
    # The two errors that `mean_of_errors` adds would excuse a judge that flatters five reviews of six.
    if min(len(ours), len(theirs)) >= _FEWEST_TO_COMPARE:
        shifts.append(pooled_shift(ours, theirs))
    # Where hardly any of one row is checked, the other's errors cannot be excused as common to both.
    if after and len(ours) < _FEWEST_TO_COMPARE <= len(theirs):
        shifts.append(Estimate(after.value, after.variance, len(theirs)))
    if before and len(theirs) < _FEWEST_TO_COMPARE <= len(ours):
        shifts.append(Estimate(-before.value, before.variance, len(ours)))
    is_shown = any(hi is not None and hi < 0 for _, hi in (shift.interval() for shift in shifts))
    return IdleLabels.AGAINST_TREATMENT if is_shown else IdleLabels.SOME


def _errors(reviews: Reviews) -> list[int]:
    """For each review with a label: its pairs that the labels credit, less those of them that the judge does."""
    errors = []
    for scored in (scored for reps in reviews.values() for scored in reps if scored.source.labels):
        labels = scored.source.labels
        labelled = [(labels[pair.id], outcome.label) for pair, outcome in scored.judged.pairs if pair.id in labels]
        if labelled:
            errors.append(sum((label == SAME) - (verdict == SAME) for label, verdict in labelled))
    return errors
