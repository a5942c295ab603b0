"""A difference, and the one place that says what it shows."""

from dataclasses import dataclass, field
from enum import Enum, auto

from samepoint.analysis.difference.criterion import Criterion
from samepoint.analysis.difference.losses import Losses
from samepoint.analysis.difference.unseen import Blank, Unseen
from samepoint.analysis.evidence import Basis
from samepoint.analysis.pairing import Sides
from samepoint.doubts import Doubt
from samepoint.stats.paired import TIE, Estimate, Shift


class Direction(Enum):
    UNKNOWN = auto()  # there is no interval
    BELOW = auto()
    BELOW_UNCORRECTED = auto()  # and the labels neither confirm nor overturn it
    ABOVE = auto()
    NOT_SHOWN = auto()

    @property
    def is_below(self) -> bool:
        return self in (Direction.BELOW, Direction.BELOW_UNCORRECTED)


@dataclass(frozen=True)
class Difference:
    """A treatment less its baseline, on the tasks that the two share. No other row enters it."""

    sides: Sides
    criterion: Criterion
    unseen: list[Unseen]
    doubts: list[Doubt] = field(default_factory=list)
    n_tasks: int = 0
    uncorrected: Shift | None = None  # by the judge, or by the opinions
    corrected: Shift | None = None  # by people's labels, or by their audit
    losses: Losses | None = None
    with_silences: "Difference | None" = None  # the same, with each silence read as a review that found nothing
    where_fruitful: "Difference | None" = None  # the same, without the reviews that got nothing right
    has_idle_labels: bool = False  # its reviews have labels, and those do not correct it
    awaits: bool = False  # a call, for some pair of the two rows
    lacks_ratings: bool = False
    lacks_findings: bool = False  # one of its rows has too few to be shown to differ
    extra_tasks: int = 0  # that only the treatment has
    tasks_without_threads: int = 0
    threads_without_value: int = 0  # for the attribute of its slice
    by_a_person: bool = False  # some label of its reviews is a person's

    @property
    def shift(self) -> Shift | None:
        return self.corrected or self.uncorrected

    @property
    def is_finished(self) -> bool:
        """Whether the models that it rests on have answered. A stop may have hit only another model."""
        return not self.awaits and all(unseen.blank is not Blank.UNRATED_REVIEW for unseen in self.unseen)

    @property
    def basis(self) -> Basis:
        if not self.criterion.rests_on_ratings:
            return Basis.LABELS if self.corrected else Basis.JUDGE
        if self.corrected:
            return Basis.AUDIT
        return Basis.OPINION if self.uncorrected else Basis.NONE

    def direction(self, alpha: float = 0.05) -> Direction:
        return Direction.NOT_SHOWN if self.rests_on_silences(alpha) else self._direction(alpha)

    def rests_on_silences(self, alpha: float = 0.05) -> bool:
        """Whether it would be shown, but does not hold once each silence is read as a review that found nothing."""
        if self.with_silences is None:
            return False
        own, other = self._direction(alpha), self.with_silences.direction(alpha)
        return (own.is_below and not other.is_below) or (own is Direction.ABOVE and other is not Direction.ABOVE)

    def _direction(self, alpha: float) -> Direction:
        """Labels widen an interval, so that alone must not undo a loss: they have to exclude the judge's figure."""
        if self.shift is None:
            return Direction.UNKNOWN
        lo, hi = self.shift.estimate.interval(alpha)
        if lo is None or hi is None:
            return Direction.UNKNOWN
        if hi < -TIE:
            return Direction.BELOW
        alone = (self.uncorrected or self.shift).estimate
        if _is_below_zero(alone, alpha) and lo - TIE <= alone.value <= hi + TIE:
            return Direction.BELOW_UNCORRECTED
        return Direction.ABOVE if lo > TIE else Direction.NOT_SHOWN


def _is_below_zero(estimate: Estimate, alpha: float) -> bool:
    _, hi = estimate.interval(alpha)
    return hi is not None and hi < -TIE
