"""People's comments that only the baseline found, or only the treatment. It is the judge's reading, in any rep."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from samepoint.analysis.attributes import gravity, value_of
from samepoint.analysis.evidence import Reviews
from samepoint.batch.gold import by_id
from samepoint.storage.stored import Count


class ThreadKey(NamedTuple):
    task: str
    thread: str  # the repr of its id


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


def count_losses(baseline: Reviews, treatment: Reviews, attributes: Sequence[str]) -> Losses:
    """Both sides hold the same tasks."""
    before, after = _found(baseline), _found(treatment)
    lost, gained = before - after, after - before
    slices = [
        SliceLosses(attribute, value, len(threads), len(threads & lost), len(threads & gained))
        for attribute in attributes
        for value, threads in _threads_by_value(baseline, attribute).items()
    ]
    return Losses(lost, gained, slices)


def _found(reviews: Reviews) -> set[ThreadKey]:
    return {ThreadKey(task, thread) for task, reps in reviews.items() for scored in reps for thread in scored.found}


def _threads_by_value(reviews: Reviews, attribute: str) -> dict[str, set[ThreadKey]]:
    spelling: dict[str, str] = {}
    threads = defaultdict(set)
    for task, (first, *_) in reviews.items():
        for key, thread in by_id(first.cell.threads or ()).items():
            value = value_of(attribute, first.cell, thread)
            threads[spelling.setdefault(value.lower(), value)].add(ThreadKey(task, key))
    order = sorted(threads, key=lambda value: (gravity(value), -len(threads[value]), value))
    return {value: threads[value] for value in order}
