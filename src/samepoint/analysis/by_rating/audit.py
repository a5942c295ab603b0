"""What each row's findings were worth, and how sure that is."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from statistics import fmean
from typing import Annotated, NamedTuple

import numpy as np

from samepoint.analysis.by_rating.concord import (
    Concord,
    RaterCheck,
    against_people,
    check_rater,
    people_against_each_other,
)
from samepoint.analysis.by_rating.findings import Findings, RatedFinding
from samepoint.analysis.by_rating.survey import Survey, counts_silences
from samepoint.analysis.duels import Duel, as_duel
from samepoint.analysis.evidence import Basis, Evidence
from samepoint.labelling.ratings import ENOUGH_RATINGS
from samepoint.measures import USEFUL_PER_REVIEW, USEFUL_SHARE, Measure, Use, measures
from samepoint.records import RATINGS, USEFUL, Row
from samepoint.stats.audit import as_count, as_share
from samepoint.storage.marks import FOUR_PLACES, HIDDEN, SPLICED, Bounded, Count, Figure, flat


class Placing(NamedTuple):
    """A row's figure in one measure, and the ranks that it could have."""

    figure: Bounded = Bounded()
    best: int | None = None
    worst: int | None = None


@flat
@dataclass(frozen=True)
class Worth:
    row: Annotated[Row, SPLICED]
    n_tasks: Count
    findings: Count
    findings_per_review: Figure
    audited: Count  # those that count
    ratings_needed: Count
    opinions: Count
    opinions_useful: Count
    useful_share: Annotated[Bounded, FOUR_PLACES]
    useful_share_rank_lo: Count | None
    useful_share_rank_hi: Count | None
    useful_per_review: Annotated[Bounded, FOUR_PLACES]
    useful_per_review_rank_lo: Count | None
    useful_per_review_rank_hi: Count | None
    silences: Count  # pull requests on which nothing shows whether it reviewed
    useful_per_review_with_silences: Figure  # with each of those as a review that found nothing
    useful_share_min: Figure
    useful_share_max: Figure
    ratings: dict[str, Annotated[float, FOUR_PLACES]]  # the share of each, among those that the figures rest on
    unmatched: Count | None  # of those, the findings that make no comment's point
    unmatched_useful: Figure
    placings: Annotated[dict[Measure, Placing], HIDDEN]
    past_gap: Annotated[int, HIDDEN]  # rated findings that count for no row yet
    can_be_compared: Annotated[bool, HIDDEN]  # it has enough findings


@flat
@dataclass(frozen=True)
class MeasuredDuel:
    measure: Measure
    duel: Annotated[Duel, SPLICED]


@dataclass(frozen=True)
class AuditOutlook:
    """The width of a useful share's interval, on average."""

    width: Figure
    width_twice_ratings: Figure


@dataclass(frozen=True)
class Audit:
    basis: Basis
    rows: list[Worth]
    contrasts: list[MeasuredDuel]
    same_tasks: bool
    findings_audited: Count  # those that count; one that several reviews share is counted once
    people: list[str]
    rated_by: list[str]  # what the source's column of that name says of its ratings
    from_source: Count  # opinions
    from_rater: Count
    rater: RaterCheck | None
    opinions_against_people: Concord | None
    people_against_each_other: Concord | None
    outlook: AuditOutlook | None
    opinions_against_all_ratings: Annotated[Concord | None, HIDDEN]  # with those past a gap


def take_audit(evidence: Evidence, findings: Findings) -> Audit | None:
    """None while no finding has an opinion or a rating."""
    every = [finding for own in findings.by_row.values() for finding in own]
    if not any(finding.opinion or finding.votes for finding in every):
        return None
    survey = Survey.of(evidence, findings)
    reviews = survey.reviews
    placings: dict[Row, dict[Measure, Placing]] = {
        row: dict.fromkeys(measures(Use.AUDIT), Placing()) for row in reviews
    }
    contrasts, silences = [], {row: evidence.silences(row) for row in reviews}
    for measure in measures(Use.AUDIT) if survey.basis is not Basis.NONE else ():
        rows, ratios = survey.ratios(measure, survey.basis)
        if counts_silences(measure) and any(silences.values()):
            ratios = replace(ratios, other_reading=survey.with_silences(silences).ratios(measure, survey.basis)[1])
        bounded = as_share if measure is USEFUL_SHARE else as_count
        for index, row in enumerate(rows):
            if estimate := ratios.estimate(index):
                placings[row][measure] = Placing(bounded(estimate), *ratios.ranks(index))
        contrasts += [MeasuredDuel(measure, as_duel(contrast, rows)) for contrast in ratios.contrasts]
    worths = [_worth(row, survey, placings[row], len(silences[row])) for row in reviews]
    sampled = [finding for sample in survey.samples.values() for finding in sample]
    return Audit(
        basis=survey.basis,
        rows=sorted(worths, key=_highest_share_first),
        contrasts=contrasts,
        same_tasks=all(len(tasks) == len(survey.tasks) for tasks in reviews.values()),
        findings_audited=len(survey.sampled_ids),
        people=sorted({person for finding in every for person in finding.votes}),
        rated_by=sorted({dict(finding.finding.details.attributes).get("rated_by", "") for finding in every} - {""}),
        from_source=sum(bool(finding.source_rating) for finding in every),
        from_rater=sum(bool(finding.opinion and not finding.source_rating) for finding in every),
        rater=check_rater(evidence.settings.rater, every, sampled) if evidence.settings.rater else None,
        opinions_against_people=against_people(sampled, attrgetter("opinion")),
        people_against_each_other=people_against_each_other(every),
        outlook=_outlook(survey) if survey.basis is Basis.AUDIT else None,
        opinions_against_all_ratings=against_people([one for one in every if one.votes], attrgetter("opinion")),
    )


def _highest_share_first(worth: Worth) -> tuple[bool, bool, float]:
    share = worth.useful_share_min if worth.useful_share.value is None else worth.useful_share.value
    return not worth.can_be_compared, share is None, -round(share or 0, 12)


def _worth(row: Row, survey: Survey, placings: dict[Measure, Placing], silences: int) -> Worth:
    findings, sample = survey.findings[row], survey.samples[row]
    share, per_review = placings[USEFUL_SHARE], placings[USEFUL_PER_REVIEW]
    total = sum(survey.share_of(row, finding) for finding in findings)

    def share_with(*opinions: str | None) -> float | None:
        among = sum(survey.share_of(row, finding) for finding in findings if finding.opinion in opinions)
        return among / total if total else None

    read = _ratings_read(findings, sample, survey.basis)
    unmatched = [ratings for finding, ratings in read if finding.same_point is False]
    is_judged = bool(read) and all(finding.same_point is not None for finding, _ in read)
    first, tasks, useful = findings[:ENOUGH_RATINGS], len(survey.reviews[row]), per_review.figure.value
    return Worth(
        row=row,
        n_tasks=tasks,
        findings=len(findings),
        findings_per_review=total / tasks,
        audited=len(sample),
        ratings_needed=len({finding.id for finding in first if not finding.votes}),
        opinions=sum(finding.opinion is not None for finding in findings),
        opinions_useful=sum(finding.opinion == USEFUL for finding in findings),
        useful_share=share.figure,
        useful_share_rank_lo=share.best,
        useful_share_rank_hi=share.worst,
        useful_per_review=per_review.figure,
        useful_per_review_rank_lo=per_review.best,
        useful_per_review_rank_hi=per_review.worst,
        silences=silences,
        useful_per_review_with_silences=None if useful is None else useful * tasks / (tasks + silences),
        useful_share_min=share_with(USEFUL),
        useful_share_max=share_with(USEFUL, None),
        ratings={rating: fmean(ratings.get(rating, 0) for _, ratings in read) for rating in RATINGS if read},
        unmatched=len(unmatched) if is_judged else None,
        unmatched_useful=fmean(ratings.get(USEFUL, 0) for ratings in unmatched) if is_judged and unmatched else None,
        placings=placings,
        past_gap=len({finding.id for finding in findings if finding.votes} - survey.sampled_ids),
        can_be_compared=survey.can_be_compared(row),
    )


def _ratings_read(
    findings: Sequence[RatedFinding], sample: Sequence[RatedFinding], basis: Basis
) -> list[tuple[RatedFinding, Mapping[str, float]]]:
    """The findings that the figures rest on, each with the share of its ratings that are of each kind."""
    if basis is Basis.OPINION:
        return [(finding, {finding.opinion or "": 1.0}) for finding in findings]
    return [
        (finding, {rating: times / len(finding.votes) for rating, times in Counter(finding.votes.values()).items()})
        for finding in (sample if basis is Basis.AUDIT else ())
    ]


def _outlook(survey: Survey) -> AuditOutlook | None:
    rows, ratios = survey.ratios(USEFUL_SHARE, Basis.AUDIT)
    fits = survey.fits(Basis.AUDIT)
    now, doubled = (ratios.scaled(np.array([fits[row].from_sampling(times) for row in rows])) for times in (1, 2))
    widths = []
    for index in range(len(rows)):
        estimate = ratios.estimate(index)
        if estimate and estimate.variance and estimate.has_spread:
            _, lo, hi = as_share(estimate)
            # By noise, the ratings' part can exceed the whole. It is then all of it.
            part = min(now[index] / estimate.variance, 1.0)
            left = doubled[index] / now[index] if now[index] else 0.0
            widths.append([((hi or 0) - (lo or 0)) * math.sqrt(1 - part + part * kept) for kept in (1, left)])
    return AuditOutlook(*map(fmean, zip(*widths, strict=True))) if widths else None
