"""How recall of credited pairs moves from a baseline to a treatment."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from samepoint.analysis.by_location.calibration import corrected, shortfall
from samepoint.analysis.evidence import Reviews
from samepoint.stats.correction import Corrected, Stratum
from samepoint.stats.paired import Sampling, Shift, signs


def shifts(baseline: Reviews, treatment: Reviews, pooled: bool) -> tuple[Shift | None, Shift | None]:
    """By the judge, and corrected if these reviews have enough labels. Both sides hold the same tasks.

    Each task counts alike, or if `pooled` each thread does, as in a slice.
    """
    sizes = [reps[0].tally.threads if pooled else 1 for reps in baseline.values()]
    mean_size = fmean(sizes)
    weights = [size / mean_size for size in sizes]
    sides = [list(side.values()) for side in (baseline, treatment)]

    def shift(with_labels: bool) -> Shift | None:
        before, after = (corrected(tasks, with_labels=with_labels, weights=weights) for tasks in sides)
        if before is None or after is None or (with_labels and not before.samples + after.samples):
            return None
        return _shift(before, after, weights)

    is_short = any(shortfall([scored for reps in tasks for scored in reps]) for tasks in sides)
    return shift(with_labels=False), None if is_short else shift(with_labels=True)


def _shift(before: Corrected, after: Corrected, weights: list[float]) -> Shift:
    difference = after - before
    up, down, _ = signs(difference.by_task)
    # A ratio's spread leaves out the part of each task that comes from its weight alone.
    mean = fmean(difference.by_task)
    levelled = [delta - mean * (weight - 1) for delta, weight in zip(difference.by_task, weights, strict=True)]
    at_stake = fmean(recall**2 for recall in before.by_task)
    estimate = replace(difference, by_task=levelled).estimate()
    return Shift(estimate, fmean(before.by_task), up + down, at_stake, _sampling(difference.samples))


def _sampling(strata: Sequence[Stratum]) -> Sampling | None:
    def variance_at(depth: int) -> float:
        return sum(stratum.projected(depth) for stratum in strata)

    if not strata:
        return None
    depth, deepest = min(stratum.size for stratum in strata), max(stratum.population for stratum in strata)
    return Sampling("pair", depth, deepest, variance_at(0), variance_at)
