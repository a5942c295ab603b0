"""The points of each pull request, from what the grouping model said of each finding."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

from samepoint.analysis.by_rating.findings import Findings, RatedFinding
from samepoint.analysis.by_rating.survey import is_readable
from samepoint.analysis.evidence import Evidence, Scored
from samepoint.judging.requests import first_reviews_of_each_task
from samepoint.records import SAME, USEFUL, FindingPlace, Row
from samepoint.storage.files import digest
from samepoint.storage.marks import Count, Figure


@dataclass(frozen=True)
class GroupedPoint:
    task: str
    title: str
    findings: Sequence[RatedFinding]  # each review's in its own order

    @cached_property
    def id(self) -> str:
        said = {repr((one.finding.file, one.finding.line, one.finding.text)) for one in self.findings}
        return f"g{digest(self.task, sorted(said))[:12]}"

    @cached_property
    def leaders(self) -> dict[Row, RatedFinding]:
        """Each review's first. Saying it twice adds nothing."""
        return dict(sorted({one.review.cell.row: one for one in reversed(self.findings)}.items()))

    @property
    def place(self) -> tuple[str, int | None]:
        best = max((one.finding for one in self.findings), key=lambda one: (bool(one.file), one.line is not None))
        return best.file, best.line

    @property
    def same_point(self) -> bool | None:
        verdicts = {one.same_point for one in self.findings}
        if True in verdicts:
            return True
        return None if None in verdicts else False

    @property
    def rated_useful(self) -> float | None:
        """By people if any has rated it, and else by the opinions. The figures do not use this."""
        by_people = [one.audited for one in self.leaders.values() if one.audited is not None]
        ratings = by_people or [float(one.opinion == USEFUL) for one in self.leaders.values() if one.opinion]
        return fmean(ratings) if ratings else None


@dataclass
class Grouping:
    reviews: dict[str, dict[Row, Scored]] = field(default_factory=dict)  # the first rep of each row, by task
    points: dict[str, list[GroupedPoint]] = field(default_factory=dict)  # of each task that is grouped
    too_large: list[str] = field(default_factory=list)  # tasks
    unanswered: list[str] = field(default_factory=list)
    awaits: bool = False  # whether a later run will ask about one of those

    def findings_in(self, tasks: Iterable[str]) -> int:
        return sum(len(scored.cell.findings or ()) for task in tasks for scored in self.reviews[task].values())


def group(evidence: Evidence, findings: Findings) -> Grouping:
    rated = {(one.review.name, one.finding.number): one for own in findings.by_row.values() for one in own}
    grouping = Grouping(_first_reviews(evidence))
    for task, reviews in grouping.reviews.items():
        own = [rated[one.name, finding.number] for one in reviews.values() for finding in one.cell.findings or ()]
        said = [one.review.source.grouped.get(FindingPlace(one.review.cell.name, one.finding.number)) for one in own]
        answers = list(filter(None, said))
        if len(answers) < len(own):
            grouping.too_large.append(task)
        elif not all(answer.label for answer in answers):
            grouping.unanswered.append(task)
            grouping.awaits |= evidence.stopped or answers[0].awaits
        else:
            members = defaultdict(list)
            for finding, answer in zip(own, answers, strict=True):
                members[int(answer.label or 0), answer.reason or ""].append(finding)
            grouping.points[task] = [GroupedPoint(task, key[1], members[key]) for key in sorted(members)]
    return grouping


def _first_reviews(evidence: Evidence) -> dict[str, dict[Row, Scored]]:
    """Each batch is grouped apart. Where several have a task, the one with the most reviewers stands for it."""
    tasks: dict[str, dict[Row, Scored]] = {}
    for source in evidence.sources:
        own = {scored.cell.name: scored for scored in evidence.cells if scored.source is source}
        for cells in first_reviews_of_each_task((scored.cell for scored in own.values()), evidence.by_row.keys()):
            reviews = {cell.row: own[cell.name] for cell in cells if is_readable(own[cell.name])}
            if len(reviews) > len(tasks.get(cells[0].task, ())):
                tasks[cells[0].task] = reviews
    return dict(sorted(tasks.items()))


@dataclass(frozen=True)
class GroupsAgainstVerdicts:
    """Among each two findings of a pull request that both make some person's point, says the judge."""

    grouped: Count  # such twos that stand in one point
    grouped_rightly: Figure  # the share of those that match one comment
    matching: Count  # such twos that match one comment
    matching_grouped: Figure  # the share of those that stand in one point


def compare_with_verdicts(grouping: Grouping) -> GroupsAgainstVerdicts | None:
    twos = [two for task in grouping.points for two in _twos(grouping, task)]
    grouped, matching = (sum(two[side] for two in twos) for side in (0, 1))
    both = sum(map(all, twos))
    if not (grouped or matching):
        return None
    return GroupsAgainstVerdicts(
        grouped, both / grouped if grouped else None, matching, both / matching if matching else None
    )


def _twos(grouping: Grouping, task: str) -> Iterator[tuple[bool, bool]]:
    """Whether they are grouped, and whether they match one comment."""
    comments = defaultdict(set)
    for scored in grouping.reviews[task].values():
        for pair in (pair for pair, outcome in scored.judged.pairs if outcome.label == SAME):
            comments[scored.name, pair.finding].add(repr(pair.thread))
    matched = [
        (number, own)
        for number, point in enumerate(grouping.points[task])
        for one in point.findings
        if (own := comments.get((one.review.name, one.finding.number)))
    ]
    for (point, own), (other_point, others) in itertools.combinations(matched, 2):
        yield point == other_point, not own.isdisjoint(others)
