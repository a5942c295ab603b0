"""People's comments that only the baseline found, or only the treatment. It is the judge's reading, in any rep."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from samepoint.analysis.attributes import gravity, value_of
from samepoint.analysis.evidence import Reviews
from samepoint.batch.gold import by_id
from samepoint.storage.marks import Count


class ThreadKey(NamedTuple):
    task: str
    thread: str  # the repr of its id


class Runs(NamedTuple):
    """Of a comment that only one side found."""

    caught: int  # the runs of that side that found it
    of: int
    missed: int  # all the runs of the other side

    @property
    def is_steady(self) -> bool:
        """One run cannot show that."""
        return self.caught == self.of > 1 and self.missed > 1


@dataclass(frozen=True)
class SliceLosses:
    by: str
    value: str
    threads: Count
    lost: Count
    gained: Count


@dataclass(frozen=True)
class Losses:
    lost: set[ThreadKey]
    gained: set[ThreadKey]
    slices: list[SliceLosses]
    runs: dict[ThreadKey, Runs]  # of each that is lost or gained


def count_losses(baseline: Reviews, treatment: Reviews, attributes: Sequence[str]) -> Losses:
    """Both sides hold the same tasks."""
    before, after = _found(baseline), _found(treatment)
    lost, gained = before.keys() - after.keys(), after.keys() - before.keys()
    slices = [
        SliceLosses(attribute, value, len(threads), len(threads & lost), len(threads & gained))
        for attribute in attributes
        for value, threads in _threads_by_value(baseline, attribute).items()
    ]
    runs = {key: Runs(before[key], len(baseline[key.task]), len(treatment[key.task])) for key in lost}
    runs |= {key: Runs(after[key], len(treatment[key.task]), len(baseline[key.task])) for key in gained}
    return Losses(lost, gained, slices, runs)


def _found(reviews: Reviews) -> Counter[ThreadKey]:
    """In how many reps."""
    return Counter(ThreadKey(task, thread) for task, reps in reviews.items() for one in reps for thread in one.found)


def _threads_by_value(reviews: Reviews, attribute: str) -> dict[str, set[ThreadKey]]:
    spelling: dict[str, str] = {}
    threads = defaultdict(set)
    for task, (first, *_) in reviews.items():
        for key, thread in by_id(first.cell.threads or ()).items():
            value = value_of(attribute, first.cell, thread)
            threads[spelling.setdefault(value.lower(), value)].add(ThreadKey(task, key))
    order = sorted(threads, key=lambda value: (gravity(value), -len(threads[value]), value))
    return {value: threads[value] for value in order}
