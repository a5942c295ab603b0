"""Files, rows and names that a source holds twice. Unnoticed, each changes every figure."""

import itertools
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path

from samepoint.errors import Refusal
from samepoint.storage.tabular import Frame, TableSource
from samepoint.wording import count

MOST_TOLD = 3


def refuse_given_twice(tables: Sequence[TableSource]) -> None:
    for path, times in Counter(table.resolve() for table in tables if isinstance(table, Path)).items():
        if times > 1:
            raise Refusal(f"{path}: is given twice, and its rows would count twice. Give each file once.")
    frames = [table for table in tables if isinstance(table, Frame)]
    for first, second in itertools.combinations(frames, 2):
        if len(first.rows) and first.rows.equals(second.rows):
            raise Refusal(f"{second}: is given twice, and its rows would count twice. Give each frame once.")


class Repeats:
    """Within one file a repeat can be real, since bots do repeat themselves. In a second file, two exports overlap."""

    def __init__(self, noun: str) -> None:
        self._noun = noun
        self._first: dict[Hashable, tuple[object, str]] = {}
        self._repeated: list[str] = []

    def check(self, said: Hashable, source: object, where: str) -> None:
        if said not in self._first:
            self._first[said] = source, where
            return
        first_source, first_where = self._first[said]
        if first_source is not source:
            raise Refusal(
                f"{where}: is the same {self._noun} as in {first_where}, and would count twice. "
                "Give exports that do not overlap. If it was really written twice, put both in one file."
            )
        self._repeated.append(where)

    def warnings(self) -> list[str]:
        if not self._repeated:
            return []
        return [
            f"Warning: the source repeats {count(len(self._repeated), self._noun)} word for word, first in "
            f"{self._repeated[0]}. Each counts again. If overlapping exports were joined, remove the repeats."
        ]


def lookalike_warnings(kind: str, names: Iterable[str]) -> list[str]:
    groups = defaultdict(list)
    for name in sorted(names):
        groups[unicodedata.normalize("NFKC", name).casefold().rstrip(".")].append(name)
    return [
        f"Warning: the {kind} {' and '.join(alike)} count as different. If they are one, spell them alike."
        for alike in groups.values()
        if len(alike) > 1
    ][:MOST_TOLD]
