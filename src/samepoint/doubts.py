"""A doubt is anything that samepoint can see, and that could bias a figure. docs/reference/gate.md lists the kinds.

A warning is a worded doubt, and nothing else prints one. So whatever is worth a warning also closes a gate.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto

from samepoint.wording import count

TOLERATED_SHARE = 0.1  # of a row's findings or reviews: bots and people do odd things now and then
PEOPLE = ""  # in place of an arm


class DoubtKind(StrEnum):
    # Of a difference
    NOTHING_TO_LOSE = auto()
    PARTIAL = auto()
    SILENCES = auto()
    FRUITLESS = auto()
    UNLIKE = auto()
    PEOPLE_SAW_BOTS = auto()
    # Of the months
    CHANGED = auto()
    UNDATED = auto()
    # Of an export
    REPEATS = auto()
    SILENT = auto()
    STOCK_TEXT = auto()
    PATHS = auto()
    UNPLACED = auto()
    UNSPLIT = auto()
    UNREAD_TEXTS = auto()
    EMPTY_EXPORT = auto()
    SUPPRESSED = auto()
    DROPPED = auto()
    JOINED = auto()
    LOOKALIKES = auto()
    POSSIBLE_BOT = auto()
    SHARED_LOGIN = auto()
    # Of opinions and verdicts
    RATING_VALUES = auto()
    MIXED_OPINIONS = auto()
    UNSURE = auto()
    UNJUDGED = auto()
    UNGROUPED = auto()
    MIXED_JUDGES = auto()
    LANGUAGE = auto()
    # Of people's answers
    UNREAD_ANSWERS = auto()
    UNCOUNTED_ANSWERS = auto()
    UNDRAWN_LABELS = auto()
    CONFLICTING_ANSWERS = auto()
    SAME_PERSON = auto()
    MODEL_ANSWERS = auto()
    LOST_RATINGS = auto()
    SHARED_RATINGS = auto()


@dataclass(frozen=True)
class Doubt:
    """`arms` is empty for the whole batch. The sentence gives the way out."""

    kind: DoubtKind
    arms: tuple[str, ...]
    sentence: str

    @property
    def warning(self) -> str:
        return f"Warning: {self.sentence} [{self.kind}]"


def is_common(part: int, whole: int) -> bool:
    return part > TOLERATED_SHARE * whole


@dataclass(frozen=True, eq=False)
class Oddity:
    """What sound data has now and then. It becomes a doubt once it is common."""

    kind: DoubtKind
    among: str  # such as `comment`
    ending: str  # of a sentence that begins "3 of the 20 comments of alder"

    def doubts(self, whose: str, odd: int, total: int) -> Iterator[Doubt]:
        if is_common(odd, total):
            sentence = f"{odd:,} of the {count(total, self.among)} of {whose or 'people'} {self.ending}"
            yield Doubt(self.kind, (whose,) if whose else (), sentence)


class Oddities:
    """Counts them while a source is read."""

    def __init__(self) -> None:
        self._odd, self._total = Counter[tuple[Oddity, str]](), Counter[tuple[Oddity, str]]()

    def observe(self, oddity: Oddity, whose: str, is_odd: bool) -> None:
        self._total[oddity, whose] += 1
        if is_odd:
            self._odd[oddity, whose] += 1

    def doubts(self) -> Iterator[Doubt]:
        for oddity, whose in sorted(self._odd, key=lambda seen: (seen[0].ending, seen[1])):
            yield from oddity.doubts(whose, self._odd[oddity, whose], self._total[oddity, whose])
