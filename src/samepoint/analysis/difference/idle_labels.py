"""Labels or ratings that correct nothing, as when too few are left in a grown batch. They can still stop a pass."""

from collections.abc import Sequence
from enum import Enum, auto

from samepoint.analysis.by_rating.findings import RatedFinding
from samepoint.analysis.evidence import Reviews
from samepoint.records import SAME, USEFUL
from samepoint.stats.paired import Estimate, mean_of_errors


class IdleLabels(Enum):
    NONE = auto()
    SOME = auto()
    AGAINST_TREATMENT = auto()  # they show that the judge credits it more than it does the baseline


def weigh_idle_labels(baseline: Reviews, treatment: Reviews) -> IdleLabels:
    return _weigh(_errors(baseline), _errors(treatment))


def weigh_idle_ratings(baseline: Sequence[RatedFinding], treatment: Sequence[RatedFinding]) -> IdleLabels:
    def errors(findings: Sequence[RatedFinding]) -> list[float]:
        rated = {finding.id: finding for finding in findings if finding.votes and finding.opinion}
        return [(finding.audited or 0) - (finding.opinion == USEFUL) for finding in rated.values()]

    return _weigh(errors(baseline), errors(treatment))


def _weigh(ours: Sequence[float], theirs: Sequence[float]) -> IdleLabels:
    if len(ours) < 2 or len(theirs) < 2:
        return IdleLabels.SOME if ours or theirs else IdleLabels.NONE
    before, after = mean_of_errors(ours), mean_of_errors(theirs)
    variance = (before.variance or 0) + (after.variance or 0)
    _, hi = Estimate(after.value - before.value, variance, min(len(ours), len(theirs))).interval()
    return IdleLabels.AGAINST_TREATMENT if hi is not None and hi < 0 else IdleLabels.SOME


def _errors(reviews: Reviews) -> list[int]:
    """For each review with a label: its pairs that the labels credit, less those of them that the judge does."""
    errors = []
    for scored in (scored for reps in reviews.values() for scored in reps if scored.source.labels):
        labels = scored.source.labels
        labelled = [(labels[pair.id], outcome.label) for pair, outcome in scored.judged.pairs if pair.id in labels]
        if labelled:
            errors.append(sum((label == SAME) - (verdict == SAME) for label, verdict in labelled))
    return errors
