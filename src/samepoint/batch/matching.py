"""The location grader: a thread goes to the nearest finding on its file, greedily."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from samepoint.batch.findings import normalise_path
from samepoint.records import Finding, Thread


class Candidate(NamedTuple):
    """Fields are in the order in which the grader sorts."""

    distance: float
    finding: int
    thread_order: tuple[bool, float | str]
    thread: int


def on_one_file(threads: Sequence[Thread], findings: Sequence[Finding]) -> Iterator[tuple[int, int]]:
    """Positions of each thread and finding that share a file."""
    on_file = defaultdict(list)
    for index, finding in enumerate(findings):
        if finding.file:
            on_file[finding.file].append(index)
    for position, thread in enumerate(threads):
        for index in range(len(findings)) if thread.file == "*" else on_file[normalise_path(thread.file)]:
            yield position, index


def candidates(threads: Sequence[Thread], findings: Sequence[Finding], window: float) -> list[Candidate]:
    near = []
    for position, index in on_one_file(threads, findings):
        thread, line = threads[position], findings[index].line
        # Compared before subtracting: an answer can hold an integer too large for a float.
        if thread.line is not None and line is not None and thread.line - window <= line <= thread.line + window:
            order = (False, thread.id) if isinstance(thread.id, int | float) else (True, str(thread.id))
            near.append(Candidate(abs(thread.line - line), index, order, position))
    return sorted(near)


def accept(ordered: Iterable[Candidate]) -> list[Candidate]:
    """The credited candidates, in thread id order."""
    accepted: dict[object, Candidate] = {}
    taken = set()
    for candidate in ordered:
        if candidate.thread_order not in accepted and candidate.finding not in taken:
            accepted[candidate.thread_order] = candidate
            taken.add(candidate.finding)
    return sorted(accepted.values(), key=lambda candidate: candidate.thread_order)
