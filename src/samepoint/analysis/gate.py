"""A threshold on the differences. It never passes on what they did not see."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from samepoint.analysis.difference.record import Difference, Direction
from samepoint.analysis.evidence import Basis
from samepoint.stats.paired import TIE, Estimate, Shift, t_quantile

MOST_TASKS = 100_000  # that a pass is said to need


_WEAKEST_FIRST = (Basis.NONE, Basis.JUDGE, Basis.OPINION, Basis.LABELS, Basis.AUDIT)


class Fault(Enum):
    UNSEEN = auto()
    NO_INTERVAL = auto()
    WORSE = auto()
    MAY_BE_WORSE = auto()


@dataclass(frozen=True)
class Check:
    difference: Difference
    fault: Fault | None
    estimate: Estimate | None = None  # the one whose interval decided
    would_catch: float | None = None  # the smallest regression that fails four times in five
    tasks_needed: int | None = None  # to pass a margin, at this difference and spread


@dataclass(frozen=True)
class Gate:
    margin: float | None  # None is `worse`
    alpha: float
    checks: list[Check]

    @property
    def passed(self) -> bool:
        return bool(self.checks) and not any(check.fault for check in self.checks)

    @property
    def basis(self) -> Basis:
        """The weakest of its differences'."""
        bases = {check.difference.basis for check in self.checks}
        return next((basis for basis in _WEAKEST_FIRST if basis in bases), Basis.JUDGE)


def check_gate(differences: Sequence[Difference], setting: str | float) -> Gate:
    margin, alpha = None if isinstance(setting, str) else setting, 0.05 / (len(differences) or 1)
    return Gate(margin, alpha, [_check(difference, margin, alpha) for difference in differences])


def _check(difference: Difference, margin: float | None, alpha: float) -> Check:
    shift, direction = difference.shift, difference.direction(alpha)
    if difference.unseen:
        return Check(difference, Fault.UNSEEN)
    if shift is None or direction is Direction.UNKNOWN:
        return Check(difference, Fault.NO_INTERVAL)
    if margin is None:
        fault = Fault.WORSE if direction in (Direction.BELOW, Direction.BELOW_UNCORRECTED) else None
        if direction is Direction.BELOW_UNCORRECTED:
            shift = difference.uncorrected or shift
        return Check(difference, fault, shift.estimate, _would_catch(shift.estimate, margin, alpha))
    padded = shift.padded()
    if not padded.has_spread:
        return Check(difference, Fault.NO_INTERVAL)
    fault = None if _stays_above(padded, margin, alpha) else Fault.MAY_BE_WORSE
    return Check(difference, fault, padded, _would_catch(padded, margin, alpha), _tasks_needed(shift, margin, alpha))


def _stays_above(estimate: Estimate, margin: float, alpha: float) -> bool:
    lo, _ = estimate.interval(alpha)
    return lo is not None and lo > margin + TIE


def _tasks_needed(shift: Shift, margin: float, alpha: float) -> int | None:
    sizes = range(2, MOST_TASKS + 1)
    first = bisect_left(sizes, True, key=lambda n_tasks: _stays_above(shift.padded(n_tasks), margin, alpha))
    return sizes[first] if first < len(sizes) else None


def _would_catch(estimate: Estimate, margin: float | None, alpha: float) -> float | None:
    if not estimate.has_spread:
        return None
    error = math.sqrt(estimate.variance or 0)
    reach, power = (error * t_quantile(level, estimate.size) for level in (1 - alpha / 2, 0.8))
    return reach + power if margin is None else max(power - reach - margin, 0.0)
