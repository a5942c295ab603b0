"""A large import's work, shared among processes."""

import multiprocessing
import signal
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_FEWEST_ITEMS = 1000  # for one process, or its start costs more than it saves


def map_in_processes(work: Callable[[Item], Result], items: Sequence[Item], most: int) -> list[Result]:
    processes = min(most, len(items) // _FEWEST_ITEMS)
    if processes < 2:
        return [work(item) for item in items]
    # Ctrl-C is left to the parent, which ends the pool.
    with multiprocessing.Pool(processes, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        return pool.map(work, items, chunksize=100)
