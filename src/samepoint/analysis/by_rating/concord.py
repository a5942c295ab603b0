"""How well the opinions, the rater and the people agree, on `useful` against the rest."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Annotated, NamedTuple

from samepoint.analysis.by_rating.findings import RatedFinding
from samepoint.records import UNSURE, USEFUL
from samepoint.stats.agreement import agreement, kappa
from samepoint.stats.paired import wilson
from samepoint.storage.marks import HIDDEN, THREE_PLACES, Bounded, Count, flat


@flat
@dataclass(frozen=True)
class Concord:
    """On `useful` against the rest."""

    findings: Count
    agreement: Annotated[Bounded, THREE_PLACES]
    kappa: Annotated[float | None, THREE_PLACES]


@flat
@dataclass(frozen=True)
class RaterCheck:
    """How good the run's rater is. Against people, only the audit's sample counts."""

    model: str
    rated: Count  # findings
    unrated: Count
    unsure: Count
    against_people: Concord | None
    against_source: Concord | None
    disputed: Annotated[list[RatedFinding], HIDDEN]  # by a person first, then by the source alone


class _TwoRatings(NamedTuple):
    finding_id: str
    first: str
    second: str


def _concord(compared: Sequence[_TwoRatings]) -> Concord | None:
    """Those of one finding are not independent, so it is counted once."""
    if not compared:
        return None
    first, second = [two.first == USEFUL for two in compared], [two.second == USEFUL for two in compared]
    findings = len({two.finding_id for two in compared})
    share = agreement(first, second).value or 0.0
    return Concord(findings, Bounded(share, *wilson(share, findings)), kappa(first, second))


def against_people(sampled: Sequence[RatedFinding], rating_of: Callable[[RatedFinding], str | None]) -> Concord | None:
    ratings = dict.fromkeys(
        (finding.id, rating, person, vote)
        for finding in sampled
        if (rating := rating_of(finding))
        for person, vote in finding.votes.items()
    )
    return _concord([_TwoRatings(finding_id, rating, vote) for finding_id, rating, _, vote in ratings])


def people_against_each_other(findings: Sequence[RatedFinding]) -> Concord | None:
    votes = {finding.id: finding.votes for finding in findings if len(finding.votes) > 1}
    return _concord(
        [_TwoRatings(name, *two) for name, cast in votes.items() for two in itertools.combinations(cast.values(), 2)]
    )


def check_rater(model: str, every: Sequence[RatedFinding], sampled: Sequence[RatedFinding]) -> RaterCheck:
    rated = [finding for finding in every if finding.rater_rating]
    by_both = dict.fromkeys(
        _TwoRatings(finding.id, finding.rater_rating, finding.source_rating)
        for finding in rated
        if finding.rater_rating and finding.source_rating
    )
    disputed = [finding for finding in rated if _differs(finding, *finding.votes.values(), finding.source_rating)]
    return RaterCheck(
        model=model,
        rated=len(rated),
        unrated=len(every) - len(rated),
        unsure=sum(finding.rater_rating == UNSURE for finding in rated),
        against_people=against_people(sampled, attrgetter("rater_rating")),
        against_source=_concord(list(by_both)),
        disputed=sorted(disputed, key=lambda finding: not _differs(finding, *finding.votes.values())),
    )


def _differs(finding: RatedFinding, *others: str | None) -> bool:
    return any((other == USEFUL) != (finding.rater_rating == USEFUL) for other in others if other)
