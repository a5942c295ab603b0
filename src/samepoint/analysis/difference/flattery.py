"""Whether answers that are too few to correct a difference show, even so, that the judge favours the treatment."""

from collections.abc import Iterable, Sequence

from samepoint.analysis.by_rating.findings import RatedFinding
from samepoint.analysis.evidence import Scored, matched
from samepoint.records import UNSURE, USEFUL
from samepoint.stats.paired import Estimate, mean_of_errors, pooled_shift

_FEWEST_TO_COMPARE = 5


def errors_of_the_judge(reviews: Iterable[Scored]) -> list[float]:
    """For each review with a label: the comments that its labels match, less those that the judge does on them."""
    errors: list[float] = []
    for scored in (scored for scored in reviews if scored.source.labels):
        # A release that is added again under another name must not shed what people said of it.
        labels = {pair.id: scored.source.given.of_its_texts(pair) for pair, _ in scored.judged.pairs}
        verdicts = {pair.id: outcome.label for pair, outcome in scored.judged.pairs}
        if labelled := [pair for pair, _ in scored.judged.pairs if labels[pair.id]]:
            errors.append(matched(labelled, labels) - matched(labelled, verdicts))
    return errors


def errors_of_the_opinions(findings: Sequence[RatedFinding]) -> list[float]:
    rated = {finding.id: finding for finding in findings if finding.votes and finding.opinion}
    return [(finding.audited or 0) - (finding.opinion == USEFUL) for finding in rated.values()]


def errors_of_the_source(findings: Sequence[RatedFinding]) -> list[float]:
    """As the rater sees them."""
    both = {one.id: one for one in findings if one.source_rating and one.rater_rating not in (None, UNSURE)}
    return [(one.rater_rating == USEFUL) - (one.source_rating == USEFUL) for one in both.values()]


def shows_flattery(ours: Sequence[float], theirs: Sequence[float]) -> bool:
    """The baseline's errors and the treatment's. One below 0 is credit that people did not give."""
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
    return any(hi is not None and hi < 0 for _, hi in (shift.interval() for shift in shifts))
