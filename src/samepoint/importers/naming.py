"""Names and numbers for what was read. Pair ids are made of them, so whatever a batch has already is kept."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import TypeVar

from samepoint.batch.findings import normalise_path
from samepoint.batch.layout import row_slug, task_folder
from samepoint.importers.finding_history import KnownFinding, digest_of_words
from samepoint.importers.imported import ImportedReview
from samepoint.records import Cell, Finding, Thread
from samepoint.storage.files import digest

Name = TypeVar("Name")
Keys = Sequence[Hashable]  # by which a thing is known again, the closest first


def inherited_names(new: Sequence[Keys], old: Sequence[tuple[Keys, Name]]) -> list[Name | None]:
    """For each new thing, the name of an old one with the same key. No name is given twice."""
    names: list[Name | None] = [None] * len(new)
    for level in range(len(new[0]) if new and old else 0):
        known, taken = defaultdict(list), set(names)
        for keys, name in reversed(old):
            known[keys[level]].append(name)
        for index, keys in enumerate(new):
            while names[index] is None and known[keys[level]]:
                if (name := known[keys[level]].pop()) not in taken:
                    names[index] = name
                    taken.add(name)
    return names


def with_free_numbers(inherited: Sequence[int | None], first: int, reserved: Sequence[int] = ()) -> list[int]:
    taken = {*inherited, *reserved}
    free = (number for number in count(first) if number not in taken)
    return [next(free) if number is None else number for number in inherited]


def _place_and_text(file: str, line: object, text: str | None) -> Keys:
    return (normalise_path(file), line, text), text


def name_threads(threads: tuple[Thread, ...], earlier: Sequence[Thread]) -> tuple[Thread, ...]:
    """One that was named here keeps that name, even once its source gives it an id."""
    named_here = {one.comment for one in earlier if re.fullmatch(r"t[\da-f]{6}(-\d+)?", str(one.id))}
    had = {one.id for one in earlier}
    threads = tuple(replace(one, id="") if one.comment in named_here and one.id not in had else one for one in threads)
    taken = {one.id for one in threads}
    old = [(_place_and_text(one.file, one.line, one.comment), one.id) for one in earlier if one.id not in taken]
    unnamed = [one for one in threads if one.id == ""]
    inherited = inherited_names([_place_and_text(one.file, one.line, one.comment) for one in unnamed], old)
    taken.update(name for name in inherited if name is not None)
    names, uses = iter(inherited), Counter[str]()

    def fresh(thread: Thread) -> str:
        stem = "t" + digest([thread.file, thread.line, thread.comment])[:6]
        while True:
            uses[stem] += 1
            if (name := stem if uses[stem] == 1 else f"{stem}-{uses[stem]}") not in taken:
                return name

    return tuple(one if one.id != "" else replace(one, id=next(names) or fresh(one)) for one in threads)


def _number_findings(
    review: ImportedReview, earlier: Cell | None, departed: Sequence[KnownFinding]
) -> tuple[Finding, ...]:
    """A finding is known by its place and words, or else by its words; in each case, first among those that stayed."""
    findings, old = review.findings, list[tuple[Keys, int]]()

    def keys_of(finding: Finding) -> Keys:
        words = digest_of_words(review.task, finding.text) if departed else finding.text
        return _place_and_text(finding.file, finding.line, words)

    for finding in (earlier and earlier.findings) or ():
        place, words = keys_of(finding)
        old.append(((place, None, words, None), finding.number))
    for gone in departed:
        if gone.number is not None:
            place, words = _place_and_text(gone.paths[0], gone.spot.line, gone.words)
            old.append(((None, place, None, words), gone.number))
    if old:
        numbers = inherited_names([(place, place, words, words) for place, words in map(keys_of, findings)], old)
    else:
        numbers = [None] * len(findings)
    reserved = [number for _, number in old]  # one that leaves may come back for its labels
    return tuple(
        Finding(new.file, new.line, new.text, new.spans, number, new.details, new.kept_id, new.written_as)
        for number, new in zip(with_free_numbers(numbers, 0, reserved), findings, strict=True)
    )


def _in_order(findings: tuple[Finding, ...], earlier: Cell | None) -> tuple[Finding, ...]:
    """The source's, which breaks ties and is the rater's. Rows that were only shuffled must cost no call."""
    if not (earlier and earlier.findings):
        return findings
    before = [(old.number, normalise_path(old.file), old.line) for old in earlier.findings]
    now = {(new.number, normalise_path(new.file), new.line): new for new in findings}
    return tuple(now[key] for key in before) if now.keys() == set(before) else findings


def cell_namer(reviews: Sequence[ImportedReview], kept: Sequence[str]) -> Callable[[ImportedReview], str]:
    """dokimi's names, with a hash wherever two would be alike or one too long."""

    def plain(review: ImportedReview) -> str:
        return f"{task_folder(review.task)}__{row_slug(review.row)}__r{review.rep}"

    uses = Counter(name.lower() for name in (*map(plain, reviews), *kept))

    def name(review: ImportedReview) -> str:
        if uses[(wanted := plain(review)).lower()] == 1 and len(wanted) <= 200:
            return wanted
        hashed = f"{wanted[:180]}-{digest([review.task, review.row, review.rep])[:8]}"
        while uses[hashed.lower()]:  # a cell can keep its name in another task
            hashed += "x"
        return hashed

    return name


def name_cells(
    reviews: Sequence[ImportedReview],
    earlier: Sequence[Cell],
    old_threads: Mapping[str, Sequence[Thread]],
    departed: Sequence[KnownFinding],
) -> dict[str, ImportedReview]:
    """`earlier` and `old_threads` are what the batch has so far, and `departed` the findings that it had."""
    same = {(cell.task, cell.row, cell.rep): cell for cell in earlier}
    before = [same.get((review.task, review.row, review.rep)) for review in reviews]
    new_name = cell_namer(
        [review for review, cell in zip(reviews, before, strict=True) if not cell], [one.name for one in before if one]
    )
    threads: dict[int, tuple[Thread, ...]] = {}  # a task's reviews share one tuple
    cells, left = {}, defaultdict(list)
    for finding in departed:
        left[finding.cell].append(finding)
    for review, cell in zip(reviews, before, strict=True):
        if id(review.threads) not in threads:
            threads[id(review.threads)] = name_threads(review.threads, old_threads.get(review.task, ()))
        name = cell.name if cell else new_name(review)
        findings = _in_order(_number_findings(review, cell, left[name]), cell)
        cells[name] = replace(review, threads=threads[id(review.threads)], findings=findings)
    return cells
