"""Every measure, as one entry of one table: a numerator and a denominator over a review's counts."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from pydantic_core import core_schema


class Tally(NamedTuple):
    """One review's counts. None was not measured."""

    threads: int
    findings: int
    located: float | None  # threads credited by location
    confirmed: float | None  # of those, judged `same point`
    found: int | None  # threads with any `same point` finding in scope
    matched: int | None  # the same, one finding for one thread


class Use(Enum):
    ALWAYS = auto()  # a mean over cells
    LABELLED = auto()  # the same, corrected by labels; it has no figure for one cell
    WIDE = auto()  # a mean over cells, under a wider scope
    RANKING = auto()  # a ratio of sums over tasks, under a wider scope


@dataclass(frozen=True, eq=False)
class Measure:
    name: str
    title: str
    definition: str
    numerator: Callable[[Tally], float | None]
    denominator: Callable[[Tally], float]
    use: Use
    needs_judge: bool = True

    def of(self, tally: Tally) -> float | None:
        part, whole = self.numerator(tally), self.denominator(tally)
        return None if part is None or not whole else part / whole

    @property
    def in_prose(self) -> str:
        return self.title if self.title.isupper() else self.title.lower()

    def __str__(self) -> str:
        return self.name

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> core_schema.CoreSchema:
        return core_schema.str_schema()  # a measure is stored as its name


MEASURES = (
    RECALL := Measure(
        "recall",
        "Location recall",
        "The share of people's comments with a finding on nearby lines, whatever it says.",
        lambda tally: tally.located,
        lambda tally: tally.threads or 1,  # a grader can give a recall and no count
        Use.ALWAYS,
        needs_judge=False,
    ),
    RECALL_JUDGED := Measure(
        "recall_judged",
        "Judged recall",
        "The share of people's comments whose nearby finding, says the judge, makes the same point.",
        lambda tally: tally.confirmed,
        lambda tally: tally.threads,
        Use.ALWAYS,
    ),
    RECALL_CORRECTED := Measure(
        "recall_corrected",
        "Corrected recall",
        "Judged recall, adjusted by the judge's errors on the labelled pairs.",
        lambda tally: tally.confirmed,
        lambda tally: tally.threads,
        Use.LABELLED,
    ),
    RECALL_FOUND := Measure(
        "recall_found",
        "Found, uncorrected",
        "The share of people's comments whose point any finding makes. One finding can serve several.",
        lambda tally: tally.found,
        lambda tally: tally.threads,
        Use.WIDE,
    ),
    Measure(
        "recall_matched",
        "Matched, uncorrected",
        "The share of people's comments that are matched, one finding for one comment.",
        lambda tally: tally.matched,
        lambda tally: tally.threads,
        Use.WIDE,
    ),
    Measure(
        "precision_matched",
        "Precision, uncorrected",
        "The share of findings that are matched to a person's comment.",
        lambda tally: tally.matched,
        lambda tally: tally.findings if tally.threads else 0,
        Use.WIDE,
    ),
    Measure(
        "f1",
        "F1",
        "Recall and precision in one figure: twice the matches, over people's comments and findings together.",
        lambda tally: tally.matched,
        lambda tally: (tally.threads + tally.findings) / 2,
        Use.RANKING,
    ),
    RANKED_RECALL := Measure(
        "recall",
        "Recall",
        "The share of people's comments that a finding matches, one finding for one comment.",
        lambda tally: tally.matched,
        lambda tally: tally.threads,
        Use.RANKING,
    ),
    PRECISION := Measure(
        "precision",
        "Precision",
        "The share of findings that match a person's comment. It is a lower bound, since people miss things too.",
        lambda tally: tally.matched,
        lambda tally: tally.findings,
        Use.RANKING,
    ),
)


def measures(*uses: Use) -> tuple[Measure, ...]:
    return tuple(measure for measure in MEASURES if measure.use in uses)


def names(*uses: Use) -> tuple[str, ...]:
    return tuple(measure.name for measure in measures(*uses))
