"""How well two raters agree."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from samepoint.stats.paired import t_quantile, wilson
from samepoint.storage.marks import Bounded

RESAMPLES = 2000


def agreement(first: Sequence[Hashable], second: Sequence[Hashable]) -> Bounded:
    if not first:
        return Bounded()
    share = sum(a == b for a, b in zip(first, second, strict=True)) / len(first)
    return Bounded(share, *wilson(share, len(first)))


def kappa(first: Sequence[Hashable], second: Sequence[Hashable]) -> float | None:
    """Cohen's, unweighted. None with no pairs, or when both raters gave one and the same label throughout."""
    total, theirs = len(first), Counter(second)
    by_chance = sum(times * theirs[label] for label, times in Counter(first).items())
    if by_chance == total**2:
        return None
    equal = sum(a == b for a, b in zip(first, second, strict=True))
    return (equal * total - by_chance) / (total**2 - by_chance)


def grouped_rate(events: Sequence[bool], groups: Sequence[Hashable]) -> Bounded:
    """A share, with Wilson's interval at the sample size that the groups are worth."""
    if not events:
        return Bounded()
    share = sum(events) / len(events)
    residuals: dict[Hashable, float] = defaultdict(float)
    for event, group in zip(events, groups, strict=True):
        residuals[group] += event - share
    n_groups = len(residuals)
    if n_groups < 2:
        return Bounded(share)
    variance = n_groups / (n_groups - 1) * sum(value**2 for value in residuals.values()) / len(events) ** 2
    # With no spread to see, assume the worst: that a group's pairs all go the same way.
    size = min(len(events), share * (1 - share) / variance) if variance > 1e-12 else n_groups
    return Bounded(share, *wilson(share, size, t_quantile(0.975, n_groups)))


def grouped_kappa(first: Sequence[bool], second: Sequence[bool], groups: Sequence[Hashable], seed: int = 0) -> Bounded:
    """Two-way kappa, with a percentile bootstrap over whole groups. No interval where resampling shows no spread."""
    value = kappa(first, second)
    position = {group: index for index, group in enumerate(dict.fromkeys(groups))}
    if value is None or len(position) < 2:
        return Bounded(value)
    tables = np.zeros((len(position), 4))
    for a, b, group in zip(first, second, groups, strict=True):
        tables[position[group], 2 * a + b] += 1
    rng = np.random.default_rng(seed)
    draws = [tables[rng.integers(len(tables), size=len(tables))].sum(axis=0) for _ in range(RESAMPLES)]
    neither, only_second, only_first, both = np.array(draws).T
    room = (both + only_first) * (only_first + neither) + (both + only_second) * (only_second + neither)
    kappas = 2 * (both * neither - only_first * only_second)[room > 0] / room[room > 0]
    lo, hi = np.quantile(kappas, [0.025, 0.975])
    return Bounded(value, float(lo), float(hi)) if hi - lo > 1e-9 else Bounded(value)
