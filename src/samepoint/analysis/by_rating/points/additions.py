"""Each row's useful points, on the tasks that all of the rows reviewed."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Annotated

from samepoint.analysis.by_rating.findings import Findings
from samepoint.analysis.by_rating.points import doubts
from samepoint.analysis.by_rating.points.dropping import Dropping, choose_what_can_go, clipped
from samepoint.analysis.by_rating.points.grouping import (
    GroupedPoint,
    Grouping,
    GroupsAgainstVerdicts,
    compare_with_verdicts,
    group,
)
from samepoint.analysis.by_rating.survey import FEWEST_FINDINGS, Survey
from samepoint.analysis.evidence import Basis, Evidence, Scored
from samepoint.doubts import Doubt, DoubtKind
from samepoint.labelling.ratings import ENOUGH_RATINGS
from samepoint.records import Row
from samepoint.stats.points import Leaders, PointWorths
from samepoint.storage.marks import FOUR_PLACES, HIDDEN, SPLICED, Bounded, Count, Figure, Usd, flat

_BARS_ADVICE = (DoubtKind.CHANGED, DoubtKind.UNCOUNTED_ANSWERS)


@flat
@dataclass(frozen=True)
class Addition:
    row: Annotated[Row, SPLICED]
    findings_per_review: Figure
    usd_per_review: Usd
    points: Count
    points_only: Count  # that no other row made, useful or not
    can_be_compared: Annotated[bool, HIDDEN]  # it has enough findings
    useful_found: Annotated[Bounded, FOUR_PLACES] = Bounded()  # its share of all the useful points
    useful_only: Annotated[Bounded, FOUR_PLACES] = Bounded()  # useful points a review that no other row made
    useful_lost: Annotated[Bounded, FOUR_PLACES] = Bounded()  # the same, as a share of all the useful points


@flat
@dataclass(frozen=True)
class PointsTeam:
    row: Annotated[Row, SPLICED]
    other_arm: str
    other_model: str
    useful_found: Figure
    lo: Figure
    hi: Figure
    findings_per_review: Figure

    @property
    def other(self) -> Row:
        return Row(self.other_arm, self.other_model)


@dataclass(frozen=True)
class Additions:
    basis: Basis
    n_tasks: Count
    n_points: Count  # on those tasks
    rows: list[Addition]  # the one that finds most comes first
    tasks_not_shared: list[str]
    tasks_too_large: list[str]
    tasks_unanswered: list[str]
    against_verdicts: GroupsAgainstVerdicts | None
    every_point: Annotated[list[GroupedPoint], HIDDEN]  # on any task
    reviewed_by: Annotated[dict[str, list[Row]], HIDDEN]  # by task
    doubts: Annotated[list[Doubt], HIDDEN]
    has_later_reps: bool  # which are left out
    is_unfinished: Annotated[bool, HIDDEN]  # too much is not grouped for any figure
    teams: list[PointsTeam] = field(default_factory=list)
    shown_to_find_less: list[Row] = field(default_factory=list)  # than the first of `rows`
    dropping: Dropping | None = None


def add_up(evidence: Evidence, findings: Findings) -> Additions | None:
    """None without `points`."""
    if evidence.settings.points is None:
        return None
    survey, grouping = Survey.of(evidence, findings), group(evidence, findings)
    rows = list(survey.reviews)
    shared = [task for task, reviews in grouping.reviews.items() if len(reviews) == len(rows)]
    tasks = [task for task in shared if task in grouping.points]
    points = [point for task in tasks for point in grouping.points[task]]
    counted = Additions(
        basis=survey.basis if any(survey.findings.values()) else Basis.NONE,
        n_tasks=len(tasks),
        n_points=len(points),
        rows=[_counted(row, [grouping.reviews[task][row] for task in tasks], points) for row in rows],
        tasks_not_shared=sorted(grouping.reviews.keys() - shared),
        tasks_too_large=grouping.too_large,
        tasks_unanswered=grouping.unanswered,
        against_verdicts=compare_with_verdicts(grouping),
        every_point=[point for own in grouping.points.values() for point in own],
        reviewed_by={task: list(reviews) for task, reviews in grouping.reviews.items()},
        doubts=[*doubts.about_coverage(grouping, rows), *doubts.about_ratings(survey)],
        has_later_reps=any(len(reps) > 1 for own in survey.reviews.values() for reps in own.values()),
        # Tasks with no finding are grouped for free, so a figure on the finished ones would read low.
        is_unfinished=grouping.awaits or 2 * grouping.findings_in(tasks) < grouping.findings_in(shared),
    )
    if counted.basis is Basis.NONE or counted.is_unfinished or not tasks:
        return counted
    # A reviewer that seems to add nothing may be the only one to speak where the others are silent.
    readings = [tasks, list(grouping.points)] if counted.tasks_not_shared else [tasks]
    worths = [_worths(survey, grouping, own) for own in readings]
    changes = doubts.about_changes(rows, worths[-1], readings[-1], evidence.settings.days)
    return _estimated(replace(counted, doubts=[*counted.doubts, *changes]), worths)


def _counted(row: Row, reviews: Sequence[Scored], points: Sequence[GroupedPoint]) -> Addition:
    costs, sizes = [one.cell.cost_usd for one in reviews], [len(one.cell.findings or ()) for one in reviews]
    return Addition(
        row=row,
        findings_per_review=fmean(sizes) if sizes else None,
        usd_per_review=fmean(cost or 0.0 for cost in costs) if costs and None not in costs else None,
        points=sum(row in point.leaders for point in points),
        points_only=sum(point.leaders.keys() == {row} for point in points),
        can_be_compared=sum(sizes) >= FEWEST_FINDINGS,
    )


def _worths(survey: Survey, grouping: Grouping, tasks: Sequence[str]) -> PointWorths:
    points = [(number, point) for number, task in enumerate(tasks) for point in grouping.points[task]]
    rows = []
    for row, fit in survey.fits(survey.basis).items():
        units = survey.unit_numbers(row)
        led = {number: point.leaders[row] for number, (_, point) in enumerate(points) if row in point.leaders}
        rows.append(Leaders(fit, [units[finding.id] for finding in led.values()], list(led)))
    # A row with fewer ratings than that has all of its findings rated.
    size = min([len(tasks), *(row.fit.sampled for row in rows if row.fit.sampled >= ENOUGH_RATINGS)])
    return PointWorths(rows, [task for task, _ in points], len(tasks), size)


def _estimated(counted: Additions, readings: Sequence[PointWorths]) -> Additions:
    worths = readings[0]
    rows = [
        replace(
            own,
            useful_found=clipped(worths.share(worths.made_by([number])), 1.0),
            useful_only=clipped(worths.per_review(worths.made_only_by([number])), math.inf),
            useful_lost=clipped(worths.share(worths.made_only_by([number])), 1.0),
        )
        for number, own in enumerate(counted.rows)
    ]
    if rows[0].useful_found.value is None:  # nothing is useful
        return replace(counted, rows=rows)
    best_first = sorted(range(len(rows)), key=lambda number: _best_first(rows[number].useful_found.value, rows[number]))
    least_first = sorted(range(len(rows)), key=lambda number: _least_needed_first(rows[number]))
    doubted = {arm for doubt in counted.doubts if doubt.kind in _BARS_ADVICE for arm in doubt.arms}
    to_try = [number for number in least_first if rows[number].row.arm not in doubted]
    teams = [_team(rows, two, worths) for two in itertools.combinations(best_first, 2)]
    return replace(
        counted,
        rows=[rows[number] for number in best_first],
        teams=sorted(teams, key=lambda team: _best_first(team.useful_found, team)),
        shown_to_find_less=[
            rows[number].row
            for number in _shown_to_find_less(best_first, readings)
            if rows[number].can_be_compared and rows[best_first[0]].can_be_compared
        ],
        dropping=choose_what_can_go([own.row for own in rows], to_try, readings) if len(rows) > 1 else None,
    )


def _best_first(found: float | None, own: Addition | PointsTeam) -> tuple[float, float]:
    return -round(found or 0, 9), own.findings_per_review or 0


def _least_needed_first(own: Addition) -> tuple[float, ...]:
    """Of those that add alike, the one that finds less; of twins, the dearer and then the wordier."""
    adds, finds = (round(figure.value or 0, 9) for figure in (own.useful_lost, own.useful_found))
    return adds, finds, -(own.usd_per_review or 0), -(own.findings_per_review or 0)


def _team(rows: Sequence[Addition], two: Sequence[int], worths: PointWorths) -> PointsTeam:
    first, second = (rows[number] for number in two)
    found = clipped(worths.share(worths.made_by(two)), 1.0)
    return PointsTeam(first.row, *second.row, *found, sum(own.findings_per_review or 0 for own in (first, second)))


def _shown_to_find_less(best_first: Sequence[int], readings: Sequence[PointWorths]) -> Iterator[int]:
    """The leader was picked by these figures, so the level allows for every two rows."""
    leader, *others = best_first
    alpha = 0.05 / (math.comb(len(best_first), 2) or 1)
    for other in others:
        leads = (one.share(one.made_by([leader]).astype(float) - one.made_by([other])) for one in readings)
        if all(lead and (lead.interval(alpha)[0] or 0) > 0 for lead in leads):
            yield other
