"""A large import's work, shared among processes."""

import io
import multiprocessing
import signal
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

Input = TypeVar("Input")
Made = TypeVar("Made")

_FEWEST_ITEMS = 1000  # for one process, or its start costs more than it saves


def map_in_processes(work: Callable[[Input], Made], items: Sequence[Input], most: int) -> list[Made]:
    processes = min(most, len(items) // _FEWEST_ITEMS)
    if processes < 2:
        return [work(item) for item in items]
    with multiprocessing.Pool(processes, _leave_the_terminal_to_the_parent) as pool:
        return pool.map(work, items, chunksize=100)


def _leave_the_terminal_to_the_parent() -> None:
    """It takes Ctrl-C and reports the workers' errors. If it is killed, their broken pipes are not worth a word."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stderr = io.StringIO()
