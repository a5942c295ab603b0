"""A doubt is anything that samepoint can see, and that could bias a figure. docs/reference/gate.md lists the kinds.

A warning is a worded doubt, and nothing else prints one. So whatever is worth a warning also closes a gate.
"""

from dataclasses import dataclass
from enum import StrEnum, auto

TOLERATED_SHARE = 0.1  # of a row's findings or reviews: bots and people do odd things now and then


class DoubtKind(StrEnum):
    # Of a difference
    NOTHING_TO_LOSE = auto()
    PARTIAL = auto()
    SILENCES = auto()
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
