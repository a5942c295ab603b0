"""The code under a comment, and how it changed between two commits."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from samepoint.importers.details import MAX_CODE, end_of_hunk, start_of

NEAR = 10  # lines
MOST_LINES = 5000  # from a file's first change to its last
_CONTEXT = 3


class Place(NamedTuple):
    """Lines of a file at a commit. With no lines, it is the whole file."""

    commit: str
    file: str
    first: int | None
    last: int | None


def _split(text: str) -> list[str]:
    return [line.removesuffix("\r") for line in text.split("\n")]


def code_under(before: str, after: str, places: Sequence[Place]) -> list[str | None]:
    """As GitHub gives it: some lines of `after` that end at the place, with a + on those that are new."""
    old, new = _split(before), _split(after)
    added = {index for _, now in _changes(old, new) or () for index in now}

    def hunk(first: int, last: int) -> str | None:
        shown = range(max(first - 1 - NEAR, 0), last)
        lines = (("+" if index in added else " ") + new[index] for index in shown)
        return end_of_hunk("\n".join([f"@@ +{shown.start + 1},{len(shown)} @@", *lines]))

    return [
        hunk(place.first, min(place.last, len(new))) if place.first and place.last and place.first <= len(new) else None
        for place in places
    ]


def has_changed(before: str, after: str, place: Place) -> bool | None:
    """Whether its own lines, or those next to them, differ. None if that cannot be told."""
    if place.first is None or place.last is None:
        return before != after
    changes = _changes(_split(before), _split(after))
    return None if changes is None else bool(_near(changes, place.first, place.last, 0))


def later_diffs(before: str, after: str, places: Sequence[Place]) -> list[str | None]:
    """For each place: the changes near it, empty if there is none, or None if that cannot be told."""
    old, new = _split(before), _split(after)
    if (changes := _changes(old, new)) is None:
        return [None] * len(places)

    def near(place: Place) -> str | None:
        if place.first is None or place.last is None:
            return _written(changes, old, new)
        if place.first > len(old):  # then this is not the file that was commented on
            return None
        around, on = (_written(_near(changes, place.first, place.last, reach), old, new) for reach in (NEAR, 0))
        return on if on and len(around) > MAX_CODE else around  # a cut must not take the lines themselves

    return [None if (text := near(place)) is None else start_of(text, MAX_CODE) for place in places]


_Replacement = tuple[range, range]  # the old lines, and those that took their place


def _changes(old: Sequence[str], new: Sequence[str]) -> list[_Replacement] | None:
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    before, after = old[head : len(old) - tail], new[head : len(new) - tail]
    if max(len(before), len(after)) > MOST_LINES:
        return None
    numbers = {line: number for number, line in enumerate({*before, *after})}  # else their hashes are compared
    steps = Indel.opcodes([numbers[line] for line in before], [numbers[line] for line in after])
    return [
        (range(head + step.src_start, head + step.src_end), range(head + step.dest_start, head + step.dest_end))
        for step in steps
        if step.tag != "equal"
    ]


def _near(changes: Sequence[_Replacement], first: int, last: int, reach: int) -> list[_Replacement]:
    return [(was, now) for was, now in changes if was.stop >= first - 1 - reach and was.start <= last + reach]


def _shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    differing = (index for index, (was, now) in enumerate(zip(old, new, strict=False)) if was != now)
    return next(differing, min(len(old), len(new)))


def _written(changes: Sequence[_Replacement], old: Sequence[str], new: Sequence[str]) -> str:
    return "\n".join(line for hunk in _hunks(changes) for line in _lines(hunk, old, new))


def _hunks(changes: Sequence[_Replacement]) -> list[list[_Replacement]]:
    hunks: list[list[_Replacement]] = []
    for change in changes:
        if hunks and change[0].start - hunks[-1][-1][0].stop <= 2 * _CONTEXT:
            hunks[-1].append(change)
        else:
            hunks.append([change])
    return hunks


def _lines(hunk: Sequence[_Replacement], old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    (first_old, first_new), (last_old, last_new) = hunk[0], hunk[-1]
    lead, trail = min(_CONTEXT, first_old.start, first_new.start), min(_CONTEXT, len(old) - last_old.stop)
    at, new_start = first_old.start - lead, first_new.start - lead
    yield f"@@ -{at + 1},{last_old.stop + trail - at} +{new_start + 1},{last_new.stop + trail - new_start} @@"
    for was, now in hunk:
        yield from (f" {line}" for line in old[at : was.start])
        yield from (f"-{old[index]}" for index in was)
        yield from (f"+{new[index]}" for index in now)
        at = was.stop
    yield from (f" {line}" for line in old[at : at + trail])
