"""What the report's lists are made of."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from samepoint.analysis.attributes import gravity
from samepoint.analysis.by_location.calibration import differ
from samepoint.analysis.by_rating.findings import RatedFinding
from samepoint.analysis.by_rating.points.grouping import GroupedPoint
from samepoint.analysis.difference.losses import ThreadKey
from samepoint.analysis.difference.record import Difference
from samepoint.analysis.listings import Catches, PairLine
from samepoint.analysis.results import Analysis
from samepoint.batch.gold import NO_KIND, REVIEW_FAMILY
from samepoint.records import SAME, Attributes, Json, Line, Row
from samepoint.report.payload import Payload, as_payload
from samepoint.report.reasons import namer
from samepoint.report.sentences import splits_panel
from samepoint.report.texts import Texts
from samepoint.wording import shortened


def payload(figures: Analysis, scope: str) -> Payload:
    return as_payload({"scope": scope, **_Packer(figures).packed()})


# The fields of these rows are in the order in which report/data.js names them. A text is its number in `texts`.
class _ThreadRow(NamedTuple):
    task: int
    id: str
    file: int
    line: Line
    text: int
    attributes: int  # the number of a set of them
    caught: Sequence[int] = ()  # by these reviewers
    missed: Sequence[int] = ()
    awaited: Sequence[int] = ()


class _FindingRow(NamedTuple):
    reviewer: int
    task: int
    rep: int | None
    id: str
    file: int
    line: int | None
    text: int
    attributes: int
    reason: int  # the rater's
    same_point: bool | None = None
    source_rating: str | None = None
    rater_rating: str | None = None
    votes: Sequence[tuple[str, str | None, int]] = ()  # a person, the rating and the note


class _PairRow(NamedTuple):
    thread: int
    finding: int
    id: str
    credited: int
    distance: float | None
    verdict: int
    reason: int
    label: str | None
    votes: Sequence[str | None]


class _PointRow(NamedTuple):
    id: str
    title: int
    findings: Sequence[int]
    reviewed_by: Sequence[int]  # its task
    same_point: bool | None
    rated_useful: float | None


class _ChangedRow(NamedTuple):
    thread: int
    caught: int  # in so many runs
    of: int
    missed: int
    is_steady: bool


class _Table:
    """Other rows refer to one of these by its number."""

    def __init__(self) -> None:
        self.rows: list[tuple[object, ...]] = []
        self.numbers: dict[Hashable, int] = {}

    def add(self, key: Hashable, row: tuple[object, ...]) -> int:
        self.numbers[key] = len(self.rows)
        self.rows.append(row)
        return self.numbers[key]


class _Packer:
    def __init__(self, figures: Analysis) -> None:
        self.figures = figures
        ranked = [standing.row for standing in figures.ranking.rows] if figures.ranking else []
        releases = [difference.sides.treatment_row for difference in changes(figures)]
        rows = dict.fromkeys([*releases, *ranked, *(entry.row for entry in figures.coverage)])
        self.reviewers = {row: number for number, row in enumerate(rows)}
        self.texts = Texts()
        self.attributes: dict[tuple[int, int], int] = {}  # a name and a value, as texts
        self.attribute_sets: dict[Attributes, int] = {}
        self.threads, self.findings, self.pairs = _Table(), _Table(), _Table()

    def packed(self) -> Json:
        figures = self.figures
        for entry in sorted(figures.every_thread, key=_gravest_first):
            self._add_thread(entry)
        for rated in sorted((rated for own in figures.findings.by_row.values() for rated in own), key=_as_written):
            self._add_finding(rated)
        listed = len(self.threads.rows), len(self.findings.rows)
        for pair in figures.pairs:
            self._add_pair(pair)
        name = namer(self.reviewers)
        packed = {
            "reviewers": [name(row) for row in self.reviewers],
            "threads": {"rows": self.threads.rows, "listed": listed[0]},
            "findings": {"rows": self.findings.rows, "listed": listed[1]},
            "pairs": self.pairs.rows,
            "changes": [self._change(difference) for difference in changes(figures)],
            "points": list(map(self._point, figures.additions.every_point)) if figures.additions else [],
            "chosen": self._chosen(),
            "attribute_sets": [list(map(self._attribute, dict(own).items())) for own in self.attribute_sets],
            "attributes": list(self.attributes),
        }
        return packed | self.texts.fitted()._asdict()

    def _text(self, text: str | None) -> int:
        return self.texts.number(text)

    def _attribute_set(self, attributes: Attributes) -> int:
        return self.attribute_sets.setdefault(attributes, len(self.attribute_sets))

    def _attribute(self, attribute: tuple[str, str]) -> int:
        name, value = attribute
        return self.attributes.setdefault((self._text(name), self._text(shortened(value, 100))), len(self.attributes))

    def _numbers(self, rows: Iterable[Row]) -> list[int]:
        return sorted(self.reviewers[row] for row in rows)

    def _add_thread(self, entry: Catches) -> None:
        thread = entry.thread
        row = _ThreadRow(
            task=self._text(entry.task),
            id=str(thread.id),
            file=self._text(thread.file),
            line=thread.line,
            text=self._text(thread.comment),
            attributes=self._attribute_set(_telling(entry.attributes)),
            caught=self._numbers(entry.caught),
            missed=self._numbers(entry.missed),
            awaited=self._numbers(entry.awaited),
        )
        self.threads.add((entry.task, repr(thread.id)), row)

    def _add_finding(self, rated: RatedFinding) -> None:
        finding, cell = rated.finding, rated.review.cell
        row = _FindingRow(
            reviewer=self.reviewers[cell.row],
            task=self._text(cell.task),
            rep=None if cell.is_listed else cell.rep,
            id=rated.id,
            file=self._text(finding.file),
            line=finding.line,
            text=self._text(finding.text),
            attributes=self._attribute_set(_telling(cell.attributes) + finding.details.attributes),
            reason=self._text(rated.by_rater.reason),
            same_point=rated.same_point,
            source_rating=rated.source_rating,
            rater_rating=rated.rater_rating,
            votes=[
                (person, rated.votes.get(person), self._text(rated.notes.get(person)))
                for person in sorted({*rated.votes, *rated.notes})
            ],
        )
        self.findings.add((rated.review.name, repr(finding.number)), row)

    def _add_pair(self, pair: PairLine) -> None:
        """A pair that cannot be judged may name a text that is gone. It then brings what is known of it."""
        text, of_thread, of_finding = self._text, (pair.task, repr(pair.thread)), (pair.cell, repr(pair.finding))
        if of_thread not in self.threads.numbers:
            comment = _ThreadRow(
                text(pair.task),
                str(pair.thread),
                text(pair.thread_file),
                pair.thread_line,
                text(pair.comment),
                self._attribute_set(()),
            )
            self.threads.add(of_thread, comment)
        if of_finding not in self.findings.numbers:
            reviewer = self.reviewers[Row(pair.arm, pair.model)]
            finding = _FindingRow(
                reviewer,
                text(pair.task),
                pair.rep,
                pair.id,
                text(pair.file),
                pair.line,
                text(pair.finding_text),
                self._attribute_set(()),
                text(None),
            )
            self.findings.add(of_finding, finding)
        row = _PairRow(
            thread=self.threads.numbers[of_thread],
            finding=self.findings.numbers[of_finding],
            id=pair.id,
            credited=int(pair.credited),
            distance=pair.distance,
            verdict=text("not the recorded match" if pair.is_two_way else pair.verdict or "not judged"),
            reason=self.texts.number(pair.reason or pair.error, pair.verdict == "unrelated" and not pair.label),
            label=pair.label,
            votes=pair.votes,
        )
        self.pairs.add(pair.id, row)

    def _point(self, point: GroupedPoint) -> _PointRow:
        reviewed_by = self.figures.additions.reviewed_by[point.task] if self.figures.additions else []
        return _PointRow(
            id=point.id,
            title=self._text(point.title),
            findings=[self.findings.numbers[one.review.name, repr(one.finding.number)] for one in point.findings],
            reviewed_by=self._numbers(reviewed_by),
            same_point=point.same_point,
            rated_useful=point.rated_useful,
        )

    def _change(self, difference: Difference) -> Json:
        sides, losses, criterion = difference.sides, difference.losses, difference.criterion

        def steadiest_first(keys: Iterable[ThreadKey]) -> list[_ChangedRow]:
            numbers, runs = self.threads.numbers, losses.runs if losses else {}
            rows = [_ChangedRow(numbers[key], *runs[key], runs[key].is_steady) for key in keys if key in numbers]
            return sorted(rows, key=lambda row: (not row.is_steady, -row.caught / row.of, row.thread))

        return {
            "baseline": self.reviewers[sides.baseline_row],
            "treatment": self.reviewers[sides.treatment_row],
            "slice": str(criterion) if criterion.attribute else "",
            "unseen": len(difference.unseen),
            "lost": steadiest_first(losses.lost if losses else ()),
            "gained": steadiest_first(losses.gained if losses else ()),
        }

    def _chosen(self) -> Json:
        """The lists whose members the analysis decides, by number."""
        figures, pairs = self.figures, list(enumerate(self.figures.pairs))
        rater = figures.audit.rater if figures.audit else None
        far = [
            (number, pair) for number, pair in pairs if pair.verdict == SAME and not pair.credited and figures.located
        ]
        far.sort(key=lambda entry: (entry[1].distance is None, entry[1].distance))
        return {
            "disagreements": [number for number, pair in pairs if pair.label and differ(pair.label, pair.verdict)],
            "splits": [number for number, pair in pairs if pair.votes and splits_panel(pair.votes)],
            "uncredited": [number for number, _ in far],
            "disputed": [
                self.findings.numbers[rated.review.name, repr(rated.finding.number)]
                for rated in (rater.disputed if rater else ())
            ],
        }


def changes(figures: Analysis) -> list[Difference]:
    """The differences whose lost and gained comments are not another's too."""
    distinct = {
        (difference.sides, str(difference.criterion) if difference.criterion.attribute else ""): difference
        for difference in figures.differences
        if difference.losses
    }
    return list(distinct.values())


def _telling(attributes: Attributes) -> Attributes:
    """`id` is the task's name, which a card has already."""
    return tuple(pair for pair in attributes if pair[0] != "id" and pair not in (NO_KIND, REVIEW_FAMILY))


def _gravest_first(entry: Catches) -> int:
    return gravity(dict(entry.attributes).get("severity", ""))


def _as_written(rated: RatedFinding) -> tuple[str, int, int]:
    return rated.task, rated.review.cell.rep, rated.finding.number
