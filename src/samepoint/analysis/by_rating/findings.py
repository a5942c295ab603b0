"""Every finding, with what is known of its worth: the lines of findings.tsv."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from statistics import fmean

from samepoint.analysis.evidence import Evidence, Scored
from samepoint.batch.finding_ids import are_elsewhere, identified, ids_of_one_more, place_in_order
from samepoint.batch.gold import by_id
from samepoint.records import SAME, USEFUL, Finding, Outcome, Row


@dataclass(frozen=True, slots=True)
class RatedFinding:
    id: str
    review: Scored
    finding: Finding
    same_point: bool | None
    votes: Mapping[str, str]  # by person
    order: int  # within all of its row, whichever tasks are selected
    by_rater: Outcome

    @property
    def task(self) -> str:
        return self.review.cell.task

    @property
    def source_rating(self) -> str | None:
        return self.finding.details.rating

    @property
    def rater_rating(self) -> str | None:
        return self.by_rater.label

    @property
    def opinion(self) -> str | None:
        return self.source_rating or self.rater_rating

    @property
    def audited(self) -> float | None:
        return fmean(rating == USEFUL for rating in self.votes.values()) if self.votes else None


@dataclass(frozen=True)
class Findings:
    by_row: dict[Row, list[RatedFinding]]  # each in its order
    unknown_ids: int  # that are rated, and name no finding of any batch
    doubtful_ids: list[str]  # that are rated, perhaps for another place with the same text


_Identified = tuple[str, Finding, Scored | None]  # an id, its finding, and its review if that is selected


def list_findings(evidence: Evidence) -> Findings:
    votes: dict[str, dict[str, str]] = defaultdict(dict)
    for source in evidence.sources:
        for finding_id, cast in source.ratings.votes.items():
            votes[finding_id] |= cast
    selected = {scored.cell.path: scored for scored in evidence.cells}
    every: dict[Row, list[_Identified]] = defaultdict(list)
    for cell in (cell for source in evidence.sources for cell in source.batch.cells):
        review = selected.get(cell.path)
        every[cell.row] += [(finding_id, finding, review) for finding_id, finding in identified(cell)]

    points = {scored.name: _points(scored, evidence.has_threads) for scored in evidence.cells}
    nobody: Mapping[str, str] = {}
    by_row = {}
    for row in evidence.by_row:
        in_order = enumerate(sorted(every[row], key=lambda entry: place_in_order(entry[0])), 1)
        by_row[row] = [
            RatedFinding(
                id=name,
                review=scored,
                finding=finding,
                same_point=points[scored.name][finding.number],
                votes=votes.get(name, nobody),
                order=order,
                by_rater=scored.raters_answer(finding),
            )
            for order, (name, finding, scored) in in_order
            if scored
        ]
    known = {entry[0] for own in every.values() for entry in own} if votes else set()
    unknown = votes.keys() - known
    return Findings(by_row, len(unknown), _doubtful(every.values(), votes.keys(), unknown))


def _doubtful(rows: Iterable[Sequence[_Identified]], rated: Set[str], unknown: Set[str]) -> list[str]:
    """An id knows no line. So one rating covers the same words elsewhere, and moves up when a copy above has gone."""
    first: dict[str, Finding] = {}
    doubtful, reviews = set(), {}
    for finding_id, finding, scored in itertools.chain.from_iterable(rows if rated else ()):
        if finding_id in rated and are_elsewhere(first.setdefault(finding_id, finding), finding):
            doubtful.add(finding_id)
        if scored and unknown:
            reviews[scored.name] = scored.cell
    for cell in reviews.values():
        gone = {said for said, finding_id in ids_of_one_more(cell) if finding_id in unknown}
        doubtful |= {name for name, finding in identified(cell) if (finding.file, finding.text) in gone} & rated
    return sorted(doubtful)


def _points(scored: Scored, batch_has_threads: bool) -> dict[int, bool | None]:
    """By number, whether a finding makes any comment's point. No is known only once all its pairs are judged."""
    verdicts = [(pair.finding, outcome.label) for pair, outcome in scored.judged.pairs if outcome.label]
    same, judged = {number for number, label in verdicts if label == SAME}, Counter(number for number, _ in verdicts)
    threads = scored.cell.threads
    needed = len(by_id(threads)) if threads is not None and batch_has_threads else None

    def makes_a_point(number: int) -> bool | None:
        if number in same:
            return True
        return False if judged[number] == needed else None

    return {finding.number: makes_a_point(finding.number) for finding in scored.cell.findings or ()}


def head_of(findings: Sequence[RatedFinding]) -> Sequence[RatedFinding]:
    """The sample: the longest rated run at the head of the order. Past a gap, people may have chosen what to rate."""
    return findings[: next((index for index, finding in enumerate(findings) if not finding.votes), len(findings))]


def within(findings: Iterable[RatedFinding], tasks: Mapping[str, object]) -> list[RatedFinding]:
    return [finding for finding in findings if finding.task in tasks]
