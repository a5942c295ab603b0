"""Useful findings, from a random sample of audited ones and an opinion on all. docs/methods/audit.md has the formulas.

This is the regression estimator of survey sampling, or prediction-powered inference with a tuned weight (PPI++).
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from samepoint.stats.paired import Estimate, t_quantile, wilson
from samepoint.stats.ranking import Array
from samepoint.storage.marks import Bounded

NO_OPINION = 0.5


class Unit(NamedTuple):
    """A finding of one row. Where several reps say the same, they are one unit, since one rating covers them."""

    task: int
    share: float  # 1 / reps, for each rep that has it
    opinion: float
    audited: float | None  # the share of people who say useful; None outside the sample
    has_opinion: bool = True


def trust(rows: Iterable[Sequence[Unit]]) -> float:
    """How far the opinions predict the audit: their slope within rows, pooled, between 0 and 1."""
    together = spread = 0.0
    for units in rows:
        if sample := [(unit.opinion, unit.audited) for unit in units if unit.audited is not None]:
            opinions, audits = (column - column.mean() for column in np.array(sample).T)
            together, spread = together + opinions @ audits, spread + opinions @ opinions
    return min(max(together / spread, 0.0), 1.0) if spread > 1e-9 else 0.0


@dataclass(frozen=True)
class Fit:
    """One row's useful findings in each task."""

    by_task: Array
    values: Sequence[float] = ()  # of its units; their sum counts the useful ones, with no bias
    errors: Sequence[float] = ()  # of its units; 0 outside the sample
    population: int = 0
    sampled: int = 0
    mean_share: float = 0.0
    squares: float = 0.0  # of the sample's errors

    def _factor(self, sampled: int) -> float:
        return self.population**2 * max(1 - sampled / self.population, 0) / sampled * self.mean_share**2

    def padding_of(self, weights: Array) -> float:
        """`padding`, for a sum in which each unit has its own weight."""
        if not self.sampled:
            return 0.0
        factor = self._factor(self.sampled) / self.mean_share**2
        floor = np.mean(weights**2) * (self.squares + 1) / (self.sampled + 1)
        shown = np.sum((weights * np.array(self.errors)) ** 2) / self.sampled
        return factor * max(float(floor - shown), 0.0)

    def from_sampling(self, times: int = 1) -> float:
        """The variance of the row's sum that comes from rating only some, with so many times the ratings.

        As if there were one more error: a sample that shows none does not prove perfect opinions.
        """
        return self._factor(times * self.sampled) * (self.squares + 1) / (self.sampled + 1) if self.sampled else 0.0

    def projected(self, sampled: int) -> float:
        """The same with so many rated, if errors stay as common as they are."""
        if not self.sampled or sampled <= self.sampled:
            return self.from_sampling()
        return self._factor(sampled) * (self.squares * sampled / self.sampled + 1) / (sampled + 1)

    @property
    def padding(self) -> float:
        """The part of that which the spread between tasks does not show."""
        shown = self._factor(self.sampled) * self.squares / self.sampled if self.sampled else 0.0
        return max(self.from_sampling() - shown, 0.0)


def by_opinion(units: Sequence[Unit], n_tasks: int) -> Fit:
    """Where some units have no opinion, the others are taken as a sample of all."""
    if not all(unit.has_opinion for unit in units):
        sample = [unit._replace(audited=unit.opinion if unit.has_opinion else None) for unit in units]
        return by_audit(sample, n_tasks, weight=0)
    by_task = np.zeros(n_tasks)
    for unit in units:
        by_task[unit.task] += unit.share * unit.opinion
    return Fit(by_task, [unit.opinion for unit in units])


def by_audit(units: Sequence[Unit], n_tasks: int, weight: float) -> Fit:
    """`weight` is the opinions'. Unless the row has no finding, some unit is audited."""
    gaps = [unit.audited - weight * unit.opinion for unit in units if unit.audited is not None]
    by_task, values, errors = np.zeros(n_tasks), [], []
    if not gaps:
        return Fit(by_task)
    base = fmean(gaps)
    for unit in units:
        fitted = base + weight * unit.opinion
        errors.append(0.0 if unit.audited is None else unit.audited - fitted)
        values.append(fitted + errors[-1] * len(units) / len(gaps))
        by_task[unit.task] += unit.share * values[-1]
    squares = sum(error**2 for error in errors)
    return Fit(by_task, values, errors, len(units), len(gaps), fmean(unit.share for unit in units), squares)


def as_share(estimate: Estimate) -> Bounded:
    """Wilson's interval, at the sample size that the variance implies."""
    share, size = min(max(estimate.value, 0.0), 1.0), estimate.size
    if estimate.variance is None:
        return Bounded(share)
    inside = min(max(share, 1 / (size + 1)), size / (size + 1))
    worth = inside * (1 - inside) / estimate.variance if estimate.variance > 1e-12 else size
    return Bounded(share, *wilson(share, worth, t_quantile(0.975, size)))


def as_count(estimate: Estimate) -> Bounded:
    value, lo, hi = (None if figure is None else max(figure, 0.0) for figure in estimate.bounded())
    return Bounded(value, lo, hi)
