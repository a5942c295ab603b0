"""What people answered, and which answer stands, by docs/reference/answers.md. An item is anything with an id."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from samepoint.errors import Refusal
from samepoint.model_marks import joined_notes


class Role(Enum):
    VOTE = auto()
    SETTLEMENT = auto()  # it decides a tie, and is nobody's vote


@dataclass(frozen=True)
class Voice:
    """Who answers, and as what. Names that differ only in letter case are one name."""

    name: str = field(compare=False)
    role: Role = Role.VOTE
    by_model: bool = False
    key: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "key", unicodedata.normalize("NFKC", self.name).casefold())


SETTLER = Voice("", Role.SETTLEMENT)


class Seen(NamedTuple):
    """What the person had written with no time, as in a sheet, when a page last read that."""

    value: str | None
    time: datetime


class Origin(NamedTuple):
    path: Path
    where: str  # the file and the row
    item: str  # as the file names it
    is_sheet: bool = False  # the one that the pages read
    text: str = ""  # the item's, if the row has that too


@dataclass(frozen=True)
class Answer:
    voice: Voice
    item: str
    value: str | None
    note: str
    origin: Origin
    time: datetime | None = None
    seen: Seen | None = None
    takes_back: bool = False  # else, with no value, it is only a blank

    @property
    def is_stated(self) -> bool:
        return self.value is not None or self.takes_back


class Conflict(NamedTuple):
    """Two answers of one person that differ, where nothing shows which is later. The timed one is used."""

    timed: Answer
    untimed: Answer


@dataclass(frozen=True)
class Decided:
    values: dict[str, str] = field(default_factory=dict)  # by item
    by_model: frozenset[str] = frozenset()  # the items of those that no person has answered
    ties: dict[str, list[str]] = field(default_factory=dict)  # who is split, on each item that is not settled
    settled: frozenset[str] = frozenset()


class Answers:
    def __init__(self, rows: Iterable[Answer]) -> None:
        self.rows: dict[Voice, dict[str, list[Answer]]] = defaultdict(lambda: defaultdict(list))
        for row in rows:
            self.rows[row.voice][row.item].append(row)
        self.conflicts: list[Conflict] = []
        self._standing = {
            voice: {item: self._last_said(own) for item, own in items.items()} for voice, items in self.rows.items()
        }

    def of(self, voice: Voice) -> dict[str, Answer]:
        """What this voice said last of each item."""
        return self._standing.get(voice, {})

    @property
    def standing(self) -> list[Answer]:
        """Of every voice, those with a value."""
        return [answer for own in self._standing.values() for answer in own.values() if answer.value]

    @property
    def people(self) -> dict[str, dict[str, str]]:
        """Each person's votes, by name."""
        votes = {
            voice.name: {item: answer.value for item, answer in own.items() if answer.value}
            for voice, own in self._standing.items()
            if voice.role is Role.VOTE and not voice.by_model
        }
        return {name: own for name, own in sorted(votes.items()) if own}

    def decide(self, majority: Callable[[Sequence[str]], str | None]) -> Decided:
        """`majority` gives None for a tie."""
        votes = defaultdict(list)
        for answer in self.standing:
            if answer.voice.role is Role.VOTE:
                votes[answer.item].append(answer)
        values, by_model, ties, settled = {}, set(), {}, set()
        for item, cast in votes.items():
            by_people = [vote for vote in cast if not vote.voice.by_model]
            voting = by_people or cast
            if value := majority([vote.value for vote in voting if vote.value]):
                values[item] = value
                if not by_people:
                    by_model.add(item)
            elif (settlement := self.of(SETTLER).get(item)) and settlement.value:
                values[item] = settlement.value
                settled.add(item)
            else:
                ties[item] = sorted(vote.voice.name for vote in voting)
        return Decided(values, frozenset(by_model), dict(sorted(ties.items())), frozenset(settled))

    def given_now(self, voice: Voice, item: str, value: str | None, note: str, path: Path) -> Answer:
        """An answer that stands over all that this voice has said, once it replaces the item's row in `path`."""
        earlier = self.rows.get(voice, {}).get(item, [])
        # An earlier answer may come from a clock that runs ahead.
        time = max([datetime.now(UTC), *(row.time + timedelta(milliseconds=1) for row in earlier if row.time)])
        untimed = _agreed([row for row in earlier if row.time is None and row.origin.path != path])
        seen = Seen(untimed.value if untimed else None, time)
        return Answer(voice, item, value, note, Origin(path, str(path), item), time, seen, takes_back=value is None)

    def _last_said(self, rows: Sequence[Answer]) -> Answer:
        latest = max((row.time for row in rows if row.time), default=None)
        untimed = _agreed([row for row in rows if row.time is None])
        timed = _agreed([row for row in rows if latest and row.time == latest])
        if timed is None or untimed is None or latest is None:
            return timed or untimed or rows[0]
        seen = timed.seen
        if not (untimed.is_stated or untimed.origin.is_sheet):  # a note alone, from a page that was sent
            return replace(timed, note=joined_notes([timed.note, untimed.note]))
        if untimed.value == timed.value or (seen and seen.value == untimed.value):
            return timed
        was_edited = seen is not None and untimed.origin.is_sheet
        if seen and was_edited and seen.time >= latest:  # after the page had answered
            return replace(untimed, note=untimed.note or timed.note)
        if untimed.is_stated or was_edited:
            self.conflicts.append(Conflict(timed, untimed))
        return timed


def _agreed(rows: Sequence[Answer]) -> Answer | None:
    """One of these rows, which have no order among them. It is refused if they differ."""
    stated = [row for row in rows if row.is_stated]
    for row in stated:
        if row.value != stated[0].value:
            there = stated[0].origin.where.removeprefix(f"{row.origin.path}, ")
            raise Refusal(
                f"{row.origin.where}: {row.origin.item} is {row.value or 'taken back'} here and "
                f"{stated[0].value or 'taken back'} in {there}, and nothing shows which is later. Keep one."
            )
    if len(rows) < 2:
        return rows[0] if rows else None
    best = max(stated or rows, key=lambda row: row.origin.is_sheet)
    return replace(best, note=joined_notes(row.note for row in rows))
