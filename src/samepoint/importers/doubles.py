"""Files, rows and names that a source holds twice. Unnoticed, each changes every figure."""

import itertools
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from samepoint.batch.repeats import repeats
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


class Occurrence(NamedTuple):
    """A comment, finding or pair as the source holds it."""

    words: Hashable  # with whatever they belong to
    source: object
    where: str
    file: str = ""
    line: int | None = None
    id: str = ""


def check_repeats(noun: str, occurrences: Iterable[Occurrence]) -> list[str]:
    """Within one file a repeat can be real, and gets a warning. In a second file, two exports overlap."""
    repeated = []
    for original, copy in repeats(occurrences, attrgetter("words")):
        are_told_apart = original.id and copy.id  # though an id may be only a row's number
        if copy.source is not original.source and not are_told_apart:
            raise Refusal(
                f"{copy.where}: is the same {noun} as in {original.where}, and would count twice. "
                "Give exports that do not overlap. If it was really written twice, put both in one file."
            )
        repeated.append(copy.where)
    if not repeated:
        return []
    return [
        f"Warning: the source repeats {count(len(repeated), noun)} word for word, as in {repeated[0]}. "
        "Each counts again. If overlapping exports were joined, remove the repeats."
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
