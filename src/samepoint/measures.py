"""Every measure, as one entry of one table: a numerator and a denominator over a review's counts."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple, Protocol

from pydantic_core import core_schema


class Size(Protocol):
    """What is known of a review before any verdict. Labels cannot change it, so it is all that a denominator sees."""

    @property
    def threads(self) -> int: ...
    @property
    def findings(self) -> int: ...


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
    LABELLED = auto()  # the same, where there are labels; it has no figure for one cell
    WIDE = auto()  # a mean over cells, under a wider scope
    RANKING = auto()  # a ratio of sums over tasks, under a wider scope
    SLICE = auto()  # the same, over some of the threads
    AUDIT = auto()  # a ratio of sums over tasks, estimated from the ratings of findings


class CorrectedBy(Enum):
    NOTHING = auto()
    PAIRS = auto()  # single labelled pairs, which is right only if the numerator counts confirmed pairs
    REVIEWS = auto()  # the numerator is taken again with each labelled review's labels as its verdicts
    RATINGS = auto()  # its numerator is the useful findings, of which no single review has a count


@dataclass(frozen=True, eq=False)
class Measure:
    """More is better."""

    name: str
    title: str
    definition: str
    numerator: Callable[[Tally], float | None]
    denominator: Callable[[Size], float]
    use: Use
    corrected_by: CorrectedBy
    needs_judge: bool = True
    counted: Callable[[Size], float] | None = None  # the things that it rests on, where that is not its denominator
    on_request: bool = False  # the screen and the report show it only if it orders the ranking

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
        return core_schema.str_schema(serialization=core_schema.to_string_ser_schema(when_used="always"))  # its name


MEASURES = (
    RECALL := Measure(
        "recall",
        "Location recall",
        "The share of people's comments with a finding on nearby lines, whatever it says.",
        lambda tally: tally.located,
        lambda size: size.threads or 1,  # a grader can give a recall and no count
        Use.ALWAYS,
        CorrectedBy.NOTHING,
        needs_judge=False,
    ),
    RECALL_JUDGED := Measure(
        "recall_judged",
        "Judged recall",
        "The share of people's comments whose nearby finding, says the judge, makes the same point.",
        lambda tally: tally.confirmed,
        lambda size: size.threads,
        Use.ALWAYS,
        CorrectedBy.NOTHING,
    ),
    RECALL_CORRECTED := Measure(
        "recall_corrected",
        "Corrected recall",
        "Judged recall, adjusted by the judge's errors on the labelled pairs.",
        lambda tally: tally.confirmed,
        lambda size: size.threads,
        Use.LABELLED,
        CorrectedBy.PAIRS,
    ),
    RECALL_FOUND := Measure(
        "recall_found",
        "Found, uncorrected",
        "The share of people's comments whose point any finding makes. One finding can serve several.",
        lambda tally: tally.found,
        lambda size: size.threads,
        Use.WIDE,
        CorrectedBy.NOTHING,
    ),
    Measure(
        "recall_matched",
        "Matched, uncorrected",
        "The share of people's comments that are matched, one finding for one comment.",
        lambda tally: tally.matched,
        lambda size: size.threads,
        Use.WIDE,
        CorrectedBy.NOTHING,
    ),
    Measure(
        "precision_matched",
        "Precision, uncorrected",
        "The share of findings that are matched to a person's comment.",
        lambda tally: tally.matched,
        lambda size: size.findings if size.threads else 0,
        Use.WIDE,
        CorrectedBy.NOTHING,
    ),
    Measure(
        "f1",
        "F1",
        "Recall and precision in one figure: twice the matches, over people's comments and findings together.",
        lambda tally: tally.matched,
        lambda size: (size.threads + size.findings) / 2,
        Use.RANKING,
        CorrectedBy.REVIEWS,
        counted=lambda size: size.threads + size.findings,
    ),
    RANKED_RECALL := Measure(
        "recall",
        "Recall",
        "The share of people's comments that a finding matches, one finding for one comment.",
        lambda tally: tally.matched,
        lambda size: size.threads,
        Use.RANKING,
        CorrectedBy.REVIEWS,
    ),
    PRECISION := Measure(
        "precision",
        "Precision",
        "The share of findings that match a person's comment. It is a lower bound, since people miss things too.",
        lambda tally: tally.matched,
        lambda size: size.findings,
        Use.RANKING,
        CorrectedBy.REVIEWS,
    ),
    Measure(
        "f2",
        "F2",
        "As F1, but recall counts four times as much as precision: five times the matches, over four times "
        "people's comments plus the findings.",
        lambda tally: tally.matched,
        lambda size: (4 * size.threads + size.findings) / 5,
        Use.RANKING,
        CorrectedBy.REVIEWS,
        counted=lambda size: size.threads + size.findings,
        on_request=True,
    ),
    SLICE_RECALL := Measure(
        "recall",
        "Recall",
        "The share of a slice's comments whose point any finding makes.",
        lambda tally: tally.found,
        lambda size: size.threads,
        Use.SLICE,
        CorrectedBy.REVIEWS,
    ),
    USEFUL_SHARE := Measure(
        "useful_share",
        "Useful share",
        "The share of a reviewer's findings that are true, and worth changing the code for. It favours quiet ones.",
        lambda tally: None,
        lambda size: size.findings,
        Use.AUDIT,
        CorrectedBy.RATINGS,
        needs_judge=False,
    ),
    USEFUL_PER_REVIEW := Measure(
        "useful_per_review",
        "Useful per review",
        "The number of such findings in a review, on average. It favours wordy ones.",
        lambda tally: None,
        lambda size: 1,
        Use.AUDIT,
        CorrectedBy.RATINGS,
        needs_judge=False,
    ),
)


def measures(*uses: Use) -> tuple[Measure, ...]:
    return tuple(measure for measure in MEASURES if measure.use in uses)


def measure_named(name: str, *uses: Use) -> Measure:
    (measure,) = (measure for measure in measures(*uses) if measure.name == name)
    return measure


def names(*uses: Use) -> tuple[str, ...]:
    return tuple(measure.name for measure in measures(*uses))
