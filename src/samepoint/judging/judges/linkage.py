"""Groups from the scores of each two texts. Single linkage would chain unrelated findings through a vague one."""

import itertools
from collections.abc import Mapping

import numpy as np

_BLOCK = 30  # texts; an encoder remembers two blocks of them


def each_two(size: int) -> list[tuple[int, int]]:
    return sorted(itertools.combinations(range(size), 2), key=lambda two: (two[0] // _BLOCK, two[1] // _BLOCK))


def average_linkage(size: int, scores: Mapping[tuple[int, int], float], threshold: float) -> list[list[int]]:
    """Joins the two groups with the highest mean score, until none reaches the threshold."""
    means = np.full((size, size), -np.inf)
    for (first, second), score in scores.items():
        means[first, second] = means[second, first] = score
    groups = {number: [number] for number in range(size)}
    while means.max() >= threshold:
        kept, joined = divmod(int(means.argmax()), size)
        sizes = len(groups[kept]), len(groups[joined])
        means[kept] = means[:, kept] = np.average(means[[kept, joined]], axis=0, weights=sizes)
        means[joined] = means[:, joined] = -np.inf
        groups[kept] += groups.pop(joined)
    return list(map(sorted, groups.values()))
