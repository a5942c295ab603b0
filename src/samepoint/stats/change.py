"""Whether a ratio of sums differs between two sets of tasks."""

import math
from collections.abc import Collection, Sequence
from datetime import date

import numpy as np

from samepoint.stats.paired import FEW_TASKS

_SHUFFLES_AT_A_TIME = 200
_SHUFFLES_BEYOND = 20  # that are expected to be as extreme, at the level of the test
_UNREMARKABLE = 1.5  # standard errors, within which no level that is used here could be reached

# Over all rows and measures, and again for the points. A gate also fails an equal release now and then.
FALSE_ALARMS = 0.02

Tasks = Sequence[tuple[float, float]]  # each one's part and whole


def latest_periods(days: Collection[date]) -> list[date]:
    """The first day of the latest month. If that has few of these days, also that of the months which have enough."""
    months = sorted({day.replace(day=1) for day in days}, reverse=True)[:-1]
    enough = [month for month in months if sum(day >= month for day in days) >= FEW_TASKS]
    return list(dict.fromkeys([*months[:1], *(enough[:1] or months[-1:])]))


def ratio(tasks: Tasks) -> float:
    return max(sum(part for part, _ in tasks) / sum(whole for _, whole in tasks), 0.0)


def is_shown_to_differ(latest: Tasks, earlier: Tasks, alpha: float) -> bool:
    """By a permutation test, which holds for a month of two tasks too, and for months that have no spread."""
    parts, wholes = np.array([*latest, *earlier], dtype=float).reshape(-1, 2).T
    size, total = len(latest), len(parts)
    if min(wholes[:size].sum(), wholes[size:].sum()) <= 0:
        return False
    residuals = parts - wholes * parts.sum() / wholes.sum()
    seen = abs(residuals[:size].sum()) - 1e-9
    if seen < _UNREMARKABLE * math.sqrt(residuals.var(ddof=1) * size * (total - size) / total):
        return False
    rounds, rng = math.ceil(_SHUFFLES_BEYOND / alpha / _SHUFFLES_AT_A_TIME), np.random.default_rng(0)
    as_extreme = 1  # the order that was seen
    for _ in range(rounds):
        shuffled = rng.permuted(np.tile(residuals, (_SHUFFLES_AT_A_TIME, 1)), axis=1)
        as_extreme += int((abs(shuffled[:, :size].sum(axis=1)) >= seen).sum())
        if as_extreme > alpha * (rounds * _SHUFFLES_AT_A_TIME + 1):
            return False
    return True
