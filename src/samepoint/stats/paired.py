"""Differences between two arms, one for each task."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from samepoint.storage.marks import Bounded

TIE = 1e-9
UNTIED_TASKS = 6  # with fewer, no test on signs could reach 0.05
FEW_TASKS = 10
EXACT_UP_TO = 16
RESAMPLES = 20_000


@dataclass(frozen=True)
class Estimate:
    """A mean over tasks. `variance` is that of the mean, and None where there can be no interval."""

    value: float
    variance: float | None
    n_tasks: int
    sampled: int | None = None  # the things that it rests on, where those are fewer than the tasks

    @property
    def size(self) -> int:
        """One more than t's degrees of freedom."""
        return self.sampled or self.n_tasks

    def interval(self, alpha: float = 0.05) -> tuple[float, float] | tuple[None, None]:
        if self.variance is None:
            return None, None
        half = t_quantile(1 - alpha / 2, self.size) * math.sqrt(self.variance)
        return self.value - half, self.value + half

    @property
    def has_spread(self) -> bool:
        return self.variance is not None and self.variance > 1e-24

    def bounded(self) -> Bounded:
        """With no spread there is no interval, since one of no width would read as certainty."""
        return Bounded(self.value, *self.interval()) if self.has_spread else Bounded(self.value)

    def p(self) -> float | None:
        """Two-sided, by Student's t, which needs a spread."""
        from scipy.special import stdtr

        if self.variance is None or not self.has_spread:
            return None
        return float(2 * stdtr(self.size - 1, -abs(self.value) / math.sqrt(self.variance)))

    def share_interval(self, counted: float = math.inf) -> tuple[float, float] | tuple[None, None]:
        """For a value between 0 and 1: Wilson's interval at the effective sample size (Korn and Graubard, 1998).

        A few tasks can look alike by chance, so they are then worth no more than the things `counted` in them.
        """
        if self.variance is None:
            return None, None
        share, edge = min(max(self.value, 0), 1), 1 / (2 * self.n_tasks)
        inside = min(max(share, edge), 1 - edge)
        size = self.n_tasks if self.variance < 1e-12 else inside * (1 - inside) / self.variance
        if self.n_tasks < FEW_TASKS:
            size = min(size, counted)
        return wilson(share, size, t_quantile(0.975, self.n_tasks))

    def as_share(self, counted: float = math.inf) -> Bounded:
        return Bounded(min(max(self.value, 0.0), 1.0), *self.share_interval(counted))


@dataclass(frozen=True)
class Sampling:
    """The part of a variance that comes from people checking only the head of each row's order."""

    unit: str  # what they check
    depth: int  # how far down they have gone
    deepest: int  # at which nothing is left
    variance: float
    variance_at: Callable[[int], float]  # another depth, if errors stay as common as they are


@dataclass(frozen=True)
class Shift:
    """A treatment less its baseline."""

    estimate: Estimate
    baseline: float  # its own figure
    differing_tasks: int
    at_stake: float  # the mean square of what the baseline has in a task, and so of what a treatment could lose there
    sampling: Sampling | None = None  # where people's answers correct it

    def checked_to(self, depth: int) -> "Shift":
        """What it would be at the same difference, had people gone that far down."""
        if self.sampling is None or self.estimate.variance is None:
            return self
        variance = max(self.estimate.variance - self.sampling.variance, 0) + self.sampling.variance_at(depth)
        sampled = min(max(depth, self.estimate.size), self.estimate.n_tasks)
        return replace(self, estimate=replace(self.estimate, variance=variance, sampled=sampled))

    def padded(self, n_tasks: int | None = None) -> Estimate:
        """As if two more tasks had lost everything: tasks that were tied so far do not show that none will be lost.

        With `n_tasks`, it is what a batch of that many such tasks would give.
        """
        value, variance, own = self.estimate.value, self.estimate.variance, self.estimate.n_tasks
        n_tasks = n_tasks or own
        if variance is None:
            return self.estimate
        sampled = max(round(self.estimate.size * n_tasks / own), 2)
        return Estimate(value, variance * own / n_tasks + 2 * self.at_stake / n_tasks**2, n_tasks, sampled)


@lru_cache(maxsize=256)
def t_quantile(level: float, n_tasks: int) -> float:
    from scipy.special import stdtrit  # slow to load, and not needed before the first call

    return float(stdtrit(n_tasks - 1, level))


def wilson(share: float, size: float, z: float = 1.959963984540054) -> tuple[float, float]:
    centre, scale = share + z**2 / (2 * size), 1 + z**2 / size
    half = z * math.sqrt(share * (1 - share) / size + z**2 / (4 * size**2))
    return max((centre - half) / scale, 0.0), min((centre + half) / scale, 1.0)


def mean_over_tasks(values: Sequence[float]) -> Estimate:
    variance = float(np.var(values, ddof=1)) / len(values) if len(values) > 1 else None
    return Estimate(float(np.mean(values)), variance, len(values))


def signs(deltas: Sequence[float]) -> tuple[int, int, int]:
    """Tasks up, down and tied."""
    up, down = sum(delta > TIE for delta in deltas), sum(delta < -TIE for delta in deltas)
    return up, down, len(deltas) - up - down


def mean_of_errors(errors: Sequence[float]) -> Estimate:
    """Its variance is as if there were two more errors: a sample that shows none does not prove a perfect judge."""
    size = len(errors)
    return Estimate(float(np.mean(errors)), (size * float(np.var(errors)) + 2) / (size + 1) / size, size)


def pooled_shift(before: Sequence[float], after: Sequence[float]) -> Estimate:
    """Student's difference of two samples' means, with the degrees of freedom of the smaller."""
    squares = len(before) * np.var(before) + len(after) * np.var(after)
    variance = squares / (len(before) + len(after) - 2) * (1 / len(before) + 1 / len(after))
    return Estimate(float(np.mean(after) - np.mean(before)), float(variance), min(len(before), len(after)))


def sign_test_p(deltas: Sequence[float]) -> float:
    """Two-sided: how often a fair coin splits the untied tasks as unevenly."""
    from scipy.special import bdtr

    up, down, _ = signs(deltas)
    return min(1.0, 2 * float(bdtr(min(up, down), up + down, 0.5))) if up + down else 1.0


def sign_flip_p(deltas: Sequence[float], seed: int = 0) -> float | None:
    """Two-sided: how often random signs give a sum as far from 0."""
    untied = np.array([delta for delta in deltas if abs(delta) > TIE])
    if not untied.size:
        return None
    observed = abs(untied.sum()) - TIE
    if untied.size <= EXACT_UP_TO:
        sums = np.zeros(1)
        for delta in untied:
            sums = np.concatenate([sums + delta, sums - delta])
        return float(np.mean(np.abs(sums) >= observed))
    # Equal sizes flip as one binomial, which keeps thousands of tasks as quick as a few.
    rng, sums = np.random.default_rng(seed), np.zeros(RESAMPLES)
    for size, repeats in zip(*np.unique(np.abs(untied).round(12), return_counts=True), strict=True):
        sums += size * (2 * rng.binomial(repeats, 0.5, RESAMPLES) - repeats)
    return (int(np.sum(np.abs(sums) >= observed)) + 1) / (RESAMPLES + 1)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down adjustment. A null is a test that could not reject, and still counts as one."""
    adjusted: list[float | None] = [None] * len(p_values)
    floor = 0.0
    for rank, (p, index) in enumerate(sorted((p, index) for index, p in enumerate(p_values) if p is not None)):
        adjusted[index] = floor = max(floor, min(1.0, (len(p_values) - rank) * p))
    return adjusted
