"""Useful points, from the values that the audit gives to findings. docs/methods/points.md has the formulas."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samepoint.stats.audit import Fit
from samepoint.stats.paired import Estimate
from samepoint.stats.ranking import Array

PointMask = NDArray[np.bool_]  # by point


class Leaders(NamedTuple):
    """One row's findings that lead a point: each one's place among the units of the fit, and its point."""

    fit: Fit
    units: Sequence[int]
    points: Sequence[int]


class PointWorths:
    def __init__(self, rows: Sequence[Leaders], task_of_point: Sequence[int], n_tasks: int, size: int) -> None:
        """`size` is one more than t's degrees of freedom."""
        self._tasks, self._n_tasks, self._size = np.array(task_of_point, dtype=int), n_tasks, size
        self._rows = [(row.fit, np.array(row.units, dtype=int), np.array(row.points, dtype=int)) for row in rows]
        self._made = np.zeros((len(rows), len(task_of_point)), dtype=bool)
        values = np.zeros(len(task_of_point))
        for index, (fit, units, points) in enumerate(self._rows):
            self._made[index, points] = True
            values[points] += np.array(fit.values)[units]
        self._weights = 1 / self._made.sum(axis=0)
        self._worths = values * self._weights

    def made_by(self, rows: Sequence[int]) -> PointMask:
        return np.asarray(self._made[list(rows)].any(axis=0))

    def made_only_by(self, rows: Sequence[int]) -> PointMask:
        return ~self.made_by([row for row in range(len(self._rows)) if row not in rows])

    def share(self, chosen: PointMask | Array) -> Estimate | None:
        """Of all the useful points, or None if there are none. A point that is -1 in `chosen` counts against."""
        wholes = self._by_task(self._worths)
        if wholes.sum() < 1e-9:
            return None
        parts = self._by_task(chosen * self._worths)
        return self._ratio(parts, wholes, (chosen - parts.sum() / wholes.sum()) * self._weights)

    def share_by_task(self, chosen: PointMask) -> list[tuple[float, float]]:
        return list(zip(self._by_task(chosen * self._worths), self._by_task(self._worths), strict=True))

    def per_review(self, chosen: PointMask) -> Estimate:
        return self._ratio(self._by_task(chosen * self._worths), np.ones(self._n_tasks), chosen * self._weights)

    def _by_task(self, amounts: Array) -> Array:
        return np.bincount(self._tasks, amounts, self._n_tasks).astype(float)

    def _ratio(self, parts: Array, wholes: Array, weights: Array) -> Estimate:
        """`weights` say, by point, how far the value of one of its findings moves the ratio."""
        value = float(parts.sum() / wholes.sum())
        if self._size < 2:
            return Estimate(value, None, self._n_tasks)
        residuals = (parts - value * wholes) / wholes.mean()
        # The 1 is one more point: a reviewer with nothing of its own so far is not shown to have none.
        padding = 1 + sum(
            fit.padding_of(np.bincount(units, weights[points], len(fit.values)).astype(float))
            for fit, units, points in self._rows
        )
        variance = residuals.var(ddof=1) / self._n_tasks + padding / wholes.sum() ** 2
        return Estimate(value, float(variance), self._n_tasks, self._size)
