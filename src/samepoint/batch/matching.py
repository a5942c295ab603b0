"""The location grader: a thread goes to the nearest finding on its file, greedily."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from samepoint.batch.findings import normalise_path
from samepoint.records import Finding, Thread

MAX_ON_ONE_FILE = 250_000  # pairs of a thread and a finding, in one review


class Placed(Protocol):
    @property
    def file(self) -> str: ...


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


def share_a_file(thread: Thread, finding: Finding) -> bool:
    return thread.file == "*" or (bool(finding.file) and finding.file == normalise_path(thread.file))


def is_too_large_to_match(threads: Sequence[Placed], findings: Sequence[Placed]) -> bool:
    return len(threads) * len(findings) > MAX_ON_ONE_FILE < count_on_one_file(threads, findings)


def count_on_one_file(threads: Iterable[Placed], findings: Sequence[Placed]) -> int:
    on_file = Counter(normalise_path(one.file) for one in findings if one.file)
    return sum(len(findings) if one.file == "*" else on_file[normalise_path(one.file)] for one in threads)


def distance(thread: Thread, finding: Finding) -> float | None:
    """In lines, between their nearest ends. None if they cannot be compared."""
    # An answer can hold an integer too large for a float.
    if thread.line is None or finding.line is None or abs(finding.line) >= 10**12:
        return None
    if not thread.spans and not finding.spans:
        return abs(thread.line - finding.line)
    gaps = [
        max(first - their_last, their_first - last, 0)
        for frame, first, last in thread.spans or [("", thread.line, thread.line)]
        for their_frame, their_first, their_last in finding.spans or [("", finding.line, finding.line)]
        if _are_comparable(frame, their_frame)
    ]
    return min(gaps, default=None)


def _are_comparable(frame: str, other: str) -> bool:
    """A text that names no commit is taken to be on the new side of the one that the other names."""
    return frame == other or ("" in (frame, other) and (frame or other).endswith(":RIGHT"))


def candidates(threads: Sequence[Thread], findings: Sequence[Finding], window: float) -> list[Candidate]:
    near = []
    for position, index in on_one_file(threads, findings):
        thread = threads[position]
        if (gap := distance(thread, findings[index])) is not None and gap <= window:
            order = (False, thread.id) if isinstance(thread.id, int | float) else (True, str(thread.id))
            near.append(Candidate(gap, index, order, position))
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
