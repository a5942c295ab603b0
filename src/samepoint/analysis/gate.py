"""A threshold on the differences. It passes only if they saw everything, and nothing puts them in doubt."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from samepoint.analysis.difference.record import Difference, Direction
from samepoint.analysis.evidence import Basis
from samepoint.doubts import Doubt, DoubtKind
from samepoint.stats.paired import TIE, UNTIED_TASKS, Estimate, Shift, t_quantile
from samepoint.wording import count, figure

MOST_TASKS = 100_000  # that a pass is said to need
ANSWERS_TO_SPARE = 1.25  # which reviews are drawn is chance, so a few more are asked for than would do on average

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
    answers_needed: int | None = None  # the same, in people's answers for each row


@dataclass(frozen=True)
class Gate:
    margin: float | None  # None is `worse`
    alpha: float
    checks: list[Check]
    doubts: list[Doubt]  # all that touch its rows
    accepted: Sequence[DoubtKind]

    @property
    def closing_doubts(self) -> list[Doubt]:
        return [doubt for doubt in self.doubts if doubt.kind not in self.accepted]

    @property
    def passed(self) -> bool:
        return bool(self.checks) and not any(check.fault for check in self.checks) and not self.closing_doubts

    @property
    def labels_needed(self) -> int | None:
        return self._answers_needed(of_ratings=False)

    @property
    def ratings_needed(self) -> int | None:
        return self._answers_needed(of_ratings=True)

    def _answers_needed(self, of_ratings: bool) -> int | None:
        checks = (check for check in self.checks if check.difference.criterion.rests_on_ratings == of_ratings)
        return max((check.answers_needed for check in checks if check.answers_needed), default=None)

    @property
    def basis(self) -> Basis:
        """The weakest of its differences'."""
        bases = {check.difference.basis for check in self.checks}
        return next((basis for basis in _WEAKEST_FIRST if basis in bases), Basis.JUDGE)


def check_gate(
    differences: Sequence[Difference],
    worst_cases: Sequence[Difference],
    setting: str | float,
    doubts: Sequence[Doubt] = (),
    accepted: Sequence[DoubtKind] = (),
) -> Gate:
    """`worst_cases` are the same differences, had each treatment got nothing right. `doubts` are the run's others."""
    margin, alpha = None if isinstance(setting, str) else setting, 0.05 / (len(differences) or 1)
    every = list(doubts)
    for difference, worst in zip(differences, worst_cases, strict=True):
        every += [*difference.doubts, *_own_doubts(difference, worst, margin, alpha)]
    checks = [_check(difference, margin, alpha) for difference in differences]
    return Gate(margin, alpha, checks, list(dict.fromkeys(every)), accepted)


def _own_doubts(difference: Difference, worst: Difference, margin: float | None, alpha: float) -> Iterator[Doubt]:
    """Those that depend on the gate's threshold."""
    sides, criterion = difference.sides, difference.criterion
    if difference.rests_on_silences(alpha):
        yield sides.doubt(
            DoubtKind.SILENCES,
            f"{sides.treatment} differs from {sides.baseline} in {criterion} where both reviewed, but not if their "
            "silences are reviews that found nothing. If they are, import with --silence-is-a-review, or give each a "
            "row with no message. If not, leave those pull requests out with skip_tasks=.",
        )
    if _hides_a_loss(difference, margin, alpha):
        yield sides.doubt(
            DoubtKind.FRUITLESS,
            f"{sides.treatment} is below {sides.baseline} in {criterion} where both got something right, and passes "
            f"only because more reviews of {sides.baseline} got nothing right. Check that those did not fail, or lose "
            "their findings.",
        )
    if worst.shift is None or worst.direction(alpha) is Direction.UNKNOWN:  # it fails for that already
        return
    loses_enough = margin is None or worst.shift.estimate.value < margin - TIE
    if not (worst.direction(alpha).is_below and loses_enough):
        outcome = "not be shown to be worse" if loses_enough else "lose less than the margin"
        has = f"{figure(max(worst.shift.baseline, 0))} in {criterion} on {count(worst.n_tasks, 'pull request')}"
        yield sides.doubt(
            DoubtKind.NOTHING_TO_LOSE,
            f"The gate could not have failed: {sides.baseline} has {has}, so if {sides.treatment} got nothing right, "
            f"it would {outcome}. Check that the baseline's export is whole. If it is, add pull requests, or change "
            "the gate.",
        )
    elif margin is None and _may_have_lost_everything(difference, alpha):
        yield sides.doubt(
            DoubtKind.NOTHING_TO_LOSE,
            f"On {count(difference.n_tasks, 'pull request')}, the interval of {sides.treatment} in {criterion} runs "
            f"from no loss to the loss of all that {sides.baseline} has, so a pass shows nothing. Add pull requests.",
        )


def _hides_a_loss(difference: Difference, margin: float | None, alpha: float) -> bool:
    rest = difference.where_fruitful
    if rest is None or rest.shift is None or rest.shift.differing_tasks < UNTIED_TASKS:
        return False
    is_a_loss = rest.direction(alpha).is_below and rest.shift.estimate.value < (margin or 0)
    return is_a_loss and not _check(difference, margin, alpha).fault


def _may_have_lost_everything(difference: Difference, alpha: float) -> bool:
    shift = difference.uncorrected or difference.shift  # a few answers widen an interval, and take no evidence away
    lo, hi = shift.estimate.interval(alpha) if shift else (None, None)
    if shift is None or lo is None or hi is None or difference.direction(alpha).is_below:
        return False
    return shift.estimate.value < -TIE and lo < -shift.baseline and hi > 0


def _check(difference: Difference, margin: float | None, alpha: float) -> Check:
    shift, direction = difference.shift, difference.direction(alpha)
    if difference.unseen:
        return Check(difference, Fault.UNSEEN)
    if shift is None or direction is Direction.UNKNOWN:
        return Check(difference, Fault.NO_INTERVAL)
    if margin is None:
        fault = Fault.WORSE if direction.is_below else None
        if direction is Direction.BELOW_UNCORRECTED:
            shift = difference.uncorrected or shift
        return Check(difference, fault, shift.estimate, _would_catch(shift.estimate, margin, alpha))
    padded = shift.padded()
    if not padded.has_spread:
        return Check(difference, Fault.NO_INTERVAL)
    if _stays_above(padded, margin, alpha):
        return Check(difference, None, padded, _would_catch(padded, margin, alpha), _tasks_needed(shift, margin, alpha))
    needed = _tasks_needed(shift, margin, alpha), _answers_needed(shift, margin, alpha)
    return Check(difference, Fault.MAY_BE_WORSE, padded, None, *needed)


def _stays_above(estimate: Estimate, margin: float, alpha: float) -> bool:
    lo, _ = estimate.interval(alpha)
    return lo is not None and lo > margin + TIE


def _tasks_needed(shift: Shift, margin: float, alpha: float) -> int | None:
    sizes = range(2, MOST_TASKS + 1)
    first = bisect_left(sizes, True, key=lambda n_tasks: _stays_above(shift.padded(n_tasks), margin, alpha))
    return sizes[first] if first < len(sizes) else None


def _answers_needed(shift: Shift, margin: float, alpha: float) -> int | None:
    if shift.sampling is None:
        return None
    depths = range(shift.sampling.depth + 1, shift.sampling.deepest + 1)
    first = bisect_left(depths, True, key=lambda depth: _stays_above(shift.checked_to(depth).padded(), margin, alpha))
    return min(math.ceil(ANSWERS_TO_SPARE * depths[first]), depths[-1]) if first < len(depths) else None


def _would_catch(estimate: Estimate, margin: float | None, alpha: float) -> float | None:
    if not estimate.has_spread:
        return None
    error = math.sqrt(estimate.variance or 0)
    reach, power = (error * t_quantile(level, estimate.size) for level in (1 - alpha / 2, 0.8))
    return reach + power if margin is None else max(power - reach - margin, 0.0)
