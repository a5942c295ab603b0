"""Ratios of sums over tasks for several rows at once, corrected by a sample of labelled reviews.

The correction is the difference estimator under priority sampling; docs/methods/ranking.md has the formulas.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samepoint.stats.paired import TIE, UNTIED_TASKS, Estimate, Shift, holm, sign_test_p

Array = NDArray[np.float64]  # by row and task, or by row alone


class Drawable(NamedTuple):
    """A review that a person could have been given."""

    row: int
    task: int
    share: float  # 1 / the reps of its row in its task
    inclusion: float
    disputed: bool
    error: float | None  # its count by the labels less that by the judge; None outside the sample


class Correction:
    def __init__(self, reviews: Sequence[Drawable], shape: tuple[int, int]) -> None:
        self._reviews, self._rows = reviews, shape[0]
        self.added, self._plain = np.zeros(shape), np.zeros(shape[0])
        self._squares: dict[bool, list[float]] = {review.disputed: [] for review in reviews}
        for review in reviews:
            if review.error is not None:
                weighted = review.share * review.error / review.inclusion
                self.added[review.row, review.task] += weighted
                self._plain[review.row] += (1 - review.inclusion) * weighted**2
                self._squares[review.disputed].append(review.error**2)

    def _spread(self, times: float = 1) -> dict[bool, float]:
        """As if there were two more errors: a sample that shows none does not prove a perfect judge."""
        more = 2 / (len(self._squares) or 1)
        return {kind: (times * sum(seen) + more) / (times * len(seen) + 1) for kind, seen in self._squares.items()}

    def _variances(self, times: Sequence[float], spread: dict[bool, float]) -> Array:
        variances = [0.0] * self._rows
        for row, _, share, inclusion, disputed, _ in self._reviews:
            if (chance := times[row] * inclusion) < 1:
                variances[row] += share**2 * (1 / chance - 1) * spread[disputed]
        return np.array(variances)

    def floor(self, labels: float = 1) -> Array:
        """The variance that sampling should give each row's sum, with so many times the share labelled."""
        return self._variances([labels] * self._rows, self._spread())

    def projected(self, labelled: Sequence[int]) -> Array:
        """The same with so many of each row's reviews labelled, if errors stay as common as they are."""
        chances: list[list[float]] = [[] for _ in range(self._rows)]
        for review in self._reviews:
            chances[review.row].append(review.inclusion)
        times = [
            max(wanted, 1) / sum(own) if wanted < len(own) else np.inf
            for wanted, own in zip(labelled, chances, strict=True)
        ]
        so_far = sum(map(len, self._squares.values()))
        return self._variances(times, self._spread(sum(labelled) / (so_far or 1)))

    @property
    def variance(self) -> Array:
        """The part of each row's that comes from labelling only some."""
        return np.asarray(self._plain + self.padding)

    @cached_property
    def padding(self) -> Array:
        return np.maximum(self.floor() - self._plain, 0)


class Contrast(NamedTuple):
    better: int
    worse: int
    difference: Estimate
    p: float | None
    p_holm: float | None
    differing_tasks: int
    holds: bool  # in the other reading too, if there is one

    @property
    def separated(self) -> bool:
        return self.holds and self.p_holm is not None and self.p_holm <= 0.05 and self.differing_tasks >= UNTIED_TASKS


@dataclass(frozen=True)
class Ratios:
    parts: Array
    wholes: Array
    padding: Array
    sizes: Sequence[int] | None = None  # what each row rests on, where that is not the number of tasks
    comparable: Sequence[bool] | None = None  # a row that is not has no interval against another
    other_reading: "Ratios | None" = None  # of the same rows; two are separated only if they are there too

    @cached_property
    def _totals(self) -> Array:
        totals: Array = self.wholes.sum(axis=1)
        return np.where(totals > 0, totals, np.nan)

    @cached_property
    def values(self) -> Array:
        return np.asarray(self.parts.sum(axis=1) / self._totals)

    @cached_property
    def _residuals(self) -> Array:
        means = self._totals[:, None] / self.parts.shape[1]
        return np.asarray((self.parts - self.values[:, None] * self.wholes) / means)

    def scaled(self, variances: Array) -> Array:
        """From variances of the rows' sums to those of their ratios."""
        return np.asarray(variances / self._totals**2)

    @cached_property
    def _extra(self) -> Array:
        return self.scaled(self.padding)

    def _estimate(self, value: float, residuals: Array, rows: list[int]) -> Estimate:
        tasks = len(residuals)
        size = min(self.sizes[row] for row in rows) if self.sizes else tasks
        variance = float(residuals.var(ddof=1) / tasks + self._extra[rows].sum()) if size > 1 else None
        return Estimate(float(value), variance, tasks, size)

    def estimate(self, row: int) -> Estimate | None:
        """None for a row with nothing to divide by."""
        value = self.values[row]
        return None if np.isnan(value) else self._estimate(value, self._residuals[row], [row])

    def difference(self, first: int, second: int) -> Estimate:
        residuals = self._residuals[first] - self._residuals[second]
        difference = self._estimate(self.values[first] - self.values[second], residuals, [first, second])
        if self.comparable and not (self.comparable[first] and self.comparable[second]):
            return replace(difference, variance=None)
        return difference

    def shift(self, treatment: int, baseline: int) -> Shift:
        at_stake = np.mean((self.parts[baseline] / self.wholes[baseline].mean()) ** 2)
        return Shift(
            estimate=self.difference(treatment, baseline),
            baseline=float(self.values[baseline]),
            differing_tasks=self._differing_tasks(treatment, baseline),
            at_stake=float(at_stake),
        )

    def _p(self, first: int, second: int, difference: Estimate) -> float | None:
        """Tasks that all differ alike leave t nothing to divide by, so their signs are tested."""
        if difference.variance is None or difference.has_spread:
            return difference.p()
        both = (self.wholes[first] > 0) & (self.wholes[second] > 0)
        ours, theirs = (self.parts[row, both] / self.wholes[row, both] for row in (first, second))
        return sign_test_p(list(ours - theirs))

    def _differing_tasks(self, first: int, second: int) -> int:
        apart = [abs(table[first] - table[second]) > TIE for table in (self.parts, self.wholes)]
        return int((apart[0] | apart[1]).sum())

    @cached_property
    def order(self) -> list[int]:
        return sorted(range(len(self.values)), key=lambda row: -round(float(self.values[row]), 12))

    @cached_property
    def contrasts(self) -> list[Contrast]:
        """Each two rows once, the better first."""
        differences = {two: self.difference(*two) for two in itertools.combinations(self.order, 2)}
        ps = [self._p(*two, difference) for two, difference in differences.items()]
        return [
            Contrast(*two, difference, p, adjusted, self._differing_tasks(*two), self._holds(*two))
            for (two, difference), p, adjusted in zip(differences.items(), ps, holm(ps), strict=True)
        ]

    def _holds(self, better: int, worse: int) -> bool:
        return self.other_reading is None or (better, worse) in self.other_reading._separated

    def ranks(self, row: int) -> tuple[int, int]:
        """Its best and worst. The ranges of all rows hold together."""
        above = sum(worse == row for _, worse in self._separated)
        below = sum(better == row for better, _ in self._separated)
        return 1 + above, len(self.order) - below

    @cached_property
    def _separated(self) -> set[tuple[int, int]]:
        return {(contrast.better, contrast.worse) for contrast in self.contrasts if contrast.separated}
