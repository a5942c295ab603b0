"""What a run would make of everyone's answers so far. The numbers come from the code that the run uses."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from samepoint.labelling.items import Item
from samepoint.wording import count

MORE = 5  # of each row, in a further round


@dataclass(frozen=True)
class AnswersStanding:
    sentence: str
    deeper: int | None = None  # of each row, after a further round; None if there is no more to ask
    ties: Sequence[Item] = ()  # the settled ones too, so that they can be changed
    open_ties: Sequence[str] = ()


def in_words(counted: int, noun: str, needed: int) -> str:
    return f"The figures count {count(counted, noun)}" + (f", and need {needed:,} more." if needed else ".")


def further_round(asked: int, rows: Iterable[tuple[int, int]]) -> int | None:
    """`rows` has how many of each row's items count, and how many it has."""
    unfinished = [counted for counted, total in rows if total > max(asked, counted)]
    return max(asked, min(unfinished)) + MORE if unfinished else None
