"""Comments or findings that say the same again."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Protocol, TypeVar

from samepoint.records import Line


class Located(Protocol):
    @property
    def file(self) -> str: ...
    @property
    def line(self) -> Line: ...


AnyLocated = TypeVar("AnyLocated", bound=Located)


def repeats(
    everything: Iterable[AnyLocated], words: Callable[[AnyLocated], Hashable]
) -> Iterator[tuple[AnyLocated, AnyLocated]]:
    """Each original with a copy: the same words, in a place that is not known to be another.

    A linter's fixed message on another line is no copy. A comment with no line can be: GitHub drops an outdated one's.
    """
    alike = defaultdict(list)
    for one in everything:
        alike[words(one)].append(one)
    for copies in alike.values():
        if len(copies) > 1:
            yield from _in_one_place(copies)


def _in_one_place(alike: Iterable[AnyLocated]) -> Iterator[tuple[AnyLocated, AnyLocated]]:
    originals: dict[tuple[str, Line], AnyLocated] = {}
    best_placed_first = sorted(alike, key=lambda one: (not one.file, one.line is None))
    for one in best_placed_first:
        if original := originals.get((one.file, one.line)):
            yield original, one
        else:
            for place in ((one.file, one.line), (one.file, None), ("", one.line), ("", None)):
                originals.setdefault(place, one)
