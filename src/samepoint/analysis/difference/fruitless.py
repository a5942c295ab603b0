"""A difference without the reviews that got nothing right.

However a baseline's reviews were lost, garbled or cut off, they score 0, and that can hide a loss in all the others.
Leaving such reviews out of both rows alike favours neither, so it needs no knowledge of the damage.
"""

from collections.abc import Callable

from samepoint.analysis.difference.doubts import Both
from samepoint.analysis.evidence import Reviews, Scored
from samepoint.doubts import TOLERATED_SHARE
from samepoint.stats.paired import TIE

IsFruitful = Callable[[Scored], bool]


def without_the_fruitless(both: Both, is_fruitful: IsFruitful) -> Both | None:
    """None unless the baseline has clearly more of them, since only then can they hide a loss."""
    ours, theirs = ({task: list(filter(is_fruitful, reps)) for task, reps in side.items()} for side in both)
    tasks = [task for task in ours if ours[task] and theirs[task]]
    excess = _count(theirs) / _count(both[1]) - _count(ours) / _count(both[0])
    if not tasks or excess <= TOLERATED_SHARE + TIE:
        return None
    return {task: ours[task] for task in tasks}, {task: theirs[task] for task in tasks}


def _count(reviews: Reviews) -> int:
    return sum(map(len, reviews.values()))
