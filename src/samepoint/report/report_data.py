"""What the report's lists are made of. Each text stands once, however many pairs it is in."""

from collections.abc import Hashable, Iterable

from samepoint.analysis.attributes import gravity
from samepoint.analysis.by_location.calibration import differ
from samepoint.analysis.by_rating.findings import RatedFinding
from samepoint.analysis.difference.record import Difference
from samepoint.analysis.listings import Catches, PairLine
from samepoint.analysis.results import Analysis
from samepoint.records import SAME, Attributes, Json, Row
from samepoint.report.payload import Payload, as_payload
from samepoint.report.reasons import namer
from samepoint.report.sentences import splits_panel

LONGEST_TEXT = 6000  # characters; the tables hold the rest


def payload(figures: Analysis) -> Payload:
    return as_payload(_Packer(figures).packed())


def _cut(text: str | None) -> str | None:
    return f"{text[:LONGEST_TEXT]} [cut]" if text and len(text) > LONGEST_TEXT else text


def _described(attributes: Attributes) -> str:
    return " · ".join(f"{name}: {value[:100]}{'…' * (len(value) > 100)}" for name, value in dict(attributes).items())


class _Table:
    """Rows of values, in the order in which report/data.js names them. Others refer to a row by its number."""

    def __init__(self) -> None:
        self.rows: list[tuple[object, ...]] = []
        self.numbers: dict[Hashable, int] = {}

    def add(self, key: Hashable, *values: object) -> int:
        self.numbers[key] = len(self.rows)
        self.rows.append(values)
        return self.numbers[key]


class _Packer:
    def __init__(self, figures: Analysis) -> None:
        self.figures = figures
        ranked = [standing.row for standing in figures.ranking.rows] if figures.ranking else []
        releases = [difference.sides.treatment_row for difference in changes(figures)]
        rows = dict.fromkeys([*releases, *ranked, *(entry.row for entry in figures.coverage)])
        self.reviewers = {row: number for number, row in enumerate(rows)}
        # An attribute that every comment has alike tells nothing, and `id` is the task's.
        every = [set(entry.attributes) for entry in figures.every_thread]
        self.common = set.intersection(*every) if len(every) > 1 else set()
        self.texts: dict[str | None, int] = {}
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
        return {
            "reviewers": [name(row) for row in self.reviewers],
            "threads": {"rows": self.threads.rows, "listed": listed[0]},
            "findings": {"rows": self.findings.rows, "listed": listed[1]},
            "pairs": self.pairs.rows,
            "changes": [self._change(difference) for difference in changes(figures)],
            "chosen": self._chosen(),
            "texts": list(self.texts),
        }

    def _text(self, text: str | None) -> int:
        return self.texts.setdefault(_cut(text), len(self.texts))

    def _numbers(self, rows: Iterable[Row]) -> list[int]:
        return sorted(self.reviewers[row] for row in rows)

    def _add_thread(self, entry: Catches) -> None:
        thread = entry.thread
        telling = tuple(pair for pair in entry.attributes if pair not in self.common and pair[0] != "id")
        said = (
            self._text(thread.file),
            thread.line,
            self._text(thread.comment),
            self._text(_described(telling)),
        )
        key, who = (entry.task, repr(thread.id)), (self._numbers(entry.caught), self._numbers(entry.missed))
        self.threads.add(key, self._text(entry.task), str(thread.id), *said, *who)

    def _add_finding(self, rated: RatedFinding) -> None:
        finding, cell = rated.finding, rated.review.cell
        self.findings.add(
            (rated.review.name, repr(finding.number)),
            *(self.reviewers[cell.row], self._text(cell.task), None if cell.is_listed else cell.rep, rated.id),
            *(self._text(finding.file), finding.line, self._text(finding.text)),
            self._text(_described(finding.details.attributes)),
            *(rated.same_point, rated.source_rating, rated.rater_rating, self._text(rated.by_rater.reason)),
            tuple(rated.votes.items()),
        )

    def _add_pair(self, pair: PairLine) -> None:
        """A pair that cannot be judged may name a text that is gone. It then brings what is known of it."""
        if (thread := self.threads.numbers.get((pair.task, repr(pair.thread)))) is None:
            said = self._text(pair.thread_file), pair.thread_line, self._text(pair.comment), self._text("")
            thread = self.threads.add(
                (pair.task, repr(pair.thread)), self._text(pair.task), str(pair.thread), *said, [], []
            )
        if (finding := self.findings.numbers.get((pair.cell, repr(pair.finding)))) is None:
            whose = self.reviewers[Row(pair.arm, pair.model)], self._text(pair.task), pair.rep, pair.id
            said = self._text(pair.file), pair.line, self._text(pair.finding_text), self._text("")
            finding = self.findings.add(
                (pair.cell, repr(pair.finding)), *whose, *said, None, None, None, self._text(None), []
            )
        verdict = "not the recorded match" if pair.is_two_way else pair.verdict or "not judged"
        reason = self._text(pair.reason or pair.error)
        where = int(pair.credited), pair.distance
        self.pairs.add(pair.id, thread, finding, pair.id, *where, self._text(verdict), reason, pair.label, pair.votes)

    def _change(self, difference: Difference) -> Json:
        sides, losses, criterion = difference.sides, difference.losses, difference.criterion

        def numbers(threads: Iterable[Hashable]) -> list[int]:
            return sorted(self.threads.numbers[key] for key in threads if key in self.threads.numbers)

        return {
            "baseline": self.reviewers[sides.baseline_row],
            "treatment": self.reviewers[sides.treatment_row],
            "slice": str(criterion) if criterion.attribute else "",
            "unseen": len(difference.unseen),
            "lost": numbers(losses.lost if losses else ()),
            "gained": numbers(losses.gained if losses else ()),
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


def _gravest_first(entry: Catches) -> int:
    return gravity(dict(entry.attributes).get("severity", ""))


def _as_written(rated: RatedFinding) -> tuple[str, int, int]:
    return rated.task, rated.review.cell.rep, rated.finding.number
