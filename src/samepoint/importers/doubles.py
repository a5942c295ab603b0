"""Files, rows and names that a source holds twice. Unnoticed, each changes every figure."""

import itertools
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from operator import attrgetter
from pathlib import Path
from string import digits
from typing import NamedTuple

from samepoint.batch.repeats import repeats
from samepoint.doubts import Doubt, DoubtKind
from samepoint.errors import Refusal
from samepoint.importers.imported import ImportedReview
from samepoint.records import Thread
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
    """In a second file, a repeat shows that two exports overlap. Within one it can be real, and is counted."""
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
    return [f"The source repeats {count(len(repeated), noun)} word for word, as in {repeated[0]}. Each counts again."]


def lookalike_doubts(reviews: Sequence[ImportedReview], unreviewed: Mapping[str, Sequence[Thread]]) -> Iterator[Doubt]:
    """Names that differ only in letter case and the like."""
    rows = {review.row for review in reviews}
    tasks = {*(review.task for review in reviews), *unreviewed}
    for alike in _lookalikes({row.arm for row in rows}):
        yield _about_lookalikes("reviewers", alike, alike)
    for alike in _lookalikes({row.model for row in rows}):
        yield _about_lookalikes("models", alike, {row.arm for row in rows if row.model in alike})
    yield from task_lookalikes("pull requests", tasks)
    commented = {task for task, threads in unreviewed.items() if threads} | {one.task for one in reviews if one.threads}
    for alike in _in_a_stray_form(tasks, commented & {review.task for review in reviews})[:1]:
        yield _about_lookalikes("pull requests", alike, ())


def _in_a_stray_form(tasks: Set[str], matched: Set[str]) -> list[list[str]]:
    """Such as shop#7 beside pr-7, where no name like shop#7 has both comments and a review."""
    parts = {task: (form := task.rstrip(digits), task[len(form) :]) for task in sorted(tasks) if task[-1:].isdigit()}
    sound = {parts[task][0] for task in matched & parts.keys()}
    by_number = {number: task for task, (form, number) in parts.items() if form in sound}
    strays = {task: number for task, (form, number) in parts.items() if form not in sound}
    pairs = [[task, by_number[number]] for task, number in strays.items() if number in by_number]
    return [pair for pair in pairs if not all(re.fullmatch(r".+/.+#\d+", task) for task in pair)]  # GitHub's own


def task_lookalikes(noun: str, tasks: Set[str]) -> Iterator[Doubt]:
    """Also a name beside a longer one that ends in it, as 7, 7.0 or #7 beside pr-7."""
    words = {task: tuple(re.findall(r"[^\W_]+", task[-200:].removesuffix(".0"))) for task in sorted(tasks)}
    named = {own: task for task, own in words.items() if own and own[-1].isdigit()}
    endings = ((task, own[start:]) for task, own in words.items() for start in range(1, len(own)))
    respelt = [[named[ending], task] for task, ending in endings if ending in named]
    respelt += [[task, named[own]] for task, own in words.items() if named.get(own, task) != task and len(own) == 1]
    for alike in [*_lookalikes(tasks), *respelt][:MOST_TOLD]:
        yield _about_lookalikes(noun, alike, ())


def _lookalikes(names: Iterable[str]) -> list[list[str]]:
    groups = defaultdict(list)
    for name in sorted(names):
        groups[unicodedata.normalize("NFKC", name).casefold().rstrip(".")].append(name)
    return [alike for alike in groups.values() if len(alike) > 1]


def _about_lookalikes(noun: str, alike: Sequence[str], arms: Iterable[str]) -> Doubt:
    sentence = f"The {noun} {' and '.join(alike)} count as different. If they are one, spell them alike."
    return Doubt(DoubtKind.LOOKALIKES, tuple(sorted(arms)), sentence)
