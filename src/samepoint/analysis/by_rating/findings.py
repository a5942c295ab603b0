"""Every finding, with what is known of its worth: the lines of findings.tsv."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from samepoint.analysis.evidence import Evidence, Scored, Source
from samepoint.batch.finding_ids import place_in_order, spot_of, without_ending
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
    opinion: str | None  # the source's rating, or else the rater's
    shares_its_votes: bool  # with the same words about other code, as ratings from version 0.2 can
    notes: Mapping[str, str] = field(default_factory=dict)  # by person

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
    def audited(self) -> float | None:
        return fmean(rating == USEFUL for rating in self.votes.values()) if self.votes else None


@dataclass(frozen=True)
class Findings:
    by_row: dict[Row, list[RatedFinding]]  # each in its order
    unknown_ids: int  # that are rated, and name no finding of any batch

    def within(self, evidence: Evidence) -> "Findings":
        """`evidence` is a part of that which these were listed from."""
        tasks = {row: {scored.cell.task for scored in cells} for row, cells in evidence.by_row.items()}
        return replace(self, by_row={row: within(self.by_row[row], own) for row, own in tasks.items()})


_InItsRow = tuple[str, Finding, Scored | None]  # an id, its finding, and its review if that is selected


class _Votes:
    """People's ratings. One from another batch counts too, unless that batch has the words on other code."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = [source for source in sources if source.ratings.votes or source.ratings.notes]
        self._rated_spots = {
            (source, name): spot_of(finding)
            for source in self._sources
            for own in source.batch.identified.values()
            for name, finding in own
            if name in source.ratings.votes or name in source.ratings.notes
        }

    def on(self, name: str, finding: Finding, own: Source) -> tuple[dict[str, str], dict[str, str]]:
        """The ratings and the notes, by person."""
        votes: dict[str, str] = {}
        notes: dict[str, str] = {}
        for source in self._sources:
            spot = None if source is own else self._rated_spots.get((source, name))
            if spot is None or not spot.is_elsewhere_than(spot_of(finding)):
                votes |= source.ratings.votes.get(name, {})
                notes |= source.ratings.notes.get(name, {})
        return votes, notes


def list_findings(evidence: Evidence) -> Findings:
    selected = {scored.cell.path: scored for scored in evidence.cells}
    every: dict[Row, list[_InItsRow]] = defaultdict(list)
    for batch in (source.batch for source in evidence.sources):
        for cell in batch.cells:
            every[cell.row] += [(name, found, selected.get(cell.path)) for name, found in batch.identified[cell.name]]
    points = {scored.name: _points(scored, evidence.has_threads) for scored in evidence.cells}
    votes = _Votes(evidence.sources)

    def rated(order: int, name: str, finding: Finding, scored: Scored) -> RatedFinding:
        (own, notes), by_rater = votes.on(name, finding, scored.source), scored.raters_answer(finding)
        cast = own or scored.source.ratings.votes.get(without_ending(name), own)
        return RatedFinding(
            id=name,
            review=scored,
            finding=finding,
            same_point=points[scored.name][finding.number],
            votes=cast,
            order=order,
            by_rater=by_rater,
            opinion=finding.details.rating or by_rater.label,
            shares_its_votes=cast is not own,
            notes=notes if cast is own else scored.source.ratings.notes.get(without_ending(name), notes),
        )

    by_row = {}
    for row in evidence.by_row:
        in_order = enumerate(sorted(every[row], key=lambda entry: place_in_order(entry[0])), 1)
        by_row[row] = [rated(order, name, finding, scored) for order, (name, finding, scored) in in_order if scored]
    unknown = {name for source in evidence.sources for name in source.ratings.votes}
    for source in evidence.sources:
        unknown -= source.batch.known_findings(unknown)
    return Findings(by_row, len(unknown))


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


def within(findings: Iterable[RatedFinding], tasks: Container[str]) -> list[RatedFinding]:
    return [finding for finding in findings if finding.task in tasks]
