"""Keep each finding's id from one import to the next, since people's ratings name findings by their ids.

A finding keeps its id through any mapping of its path. The same words about other code get an id of their own.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from samepoint.batch.finding_ids import NEARBY_LINES, Spot, identify, plain_ids, spot_of, without_ending
from samepoint.batch.findings import normalise_path
from samepoint.importers.imported import ImportedReview
from samepoint.records import Cell, Finding
from samepoint.storage import stored
from samepoint.storage.files import digest

EARLIER_FINDINGS = "_eval/earlier_findings.json"


@dataclass(frozen=True)
class KnownFinding:
    id: str
    cell: str
    words: str  # a digest of its task and its text
    paths: tuple[str, ...]  # as the batch had it, and as its source wrote it if that differs
    spot: Spot
    number: int | None = None  # in its review, which the ids of its pairs hold


@dataclass(frozen=True)
class EarlierFindings:
    """_eval/earlier_findings.json: those that have left the batch or their line. They may come back."""

    findings: list[KnownFinding]
    schema_version: Literal["samepoint_earlier_findings.v1"] = "samepoint_earlier_findings.v1"


def read_departed(out: Path) -> list[KnownFinding]:
    return stored.read(EarlierFindings, out / EARLIER_FINDINGS).findings if (out / EARLIER_FINDINGS).exists() else []


def with_their_ids(
    out: Path, reviews: Mapping[str, ImportedReview], earlier: Sequence[Cell], departed: Sequence[KnownFinding]
) -> dict[str, ImportedReview]:
    """`reviews` and the result are by cell name. It also records the findings of `earlier` that leave."""
    known = [*_findings_of(earlier), *departed]
    if not known:
        return dict(reviews)
    register, result, in_use = _Register(known, reviews), {}, set[tuple[str, str, int | None]]()
    for name, review in reviews.items():
        plain = list(plain_ids(review.task, ((normalise_path(found.file), found.text) for found in review.findings)))
        ids = register.ids_for(name, review, plain)
        in_use.update((name, own, found.line) for own, found in zip(ids, review.findings, strict=True))
        findings = [
            found if (kept := None if own == usual else own) == found.kept_id else replace(found, kept_id=kept)
            for found, own, usual in zip(review.findings, ids, plain, strict=True)
        ]
        result[name] = replace(review, findings=tuple(findings))
    leaving = list(
        {key: found for found in known if (key := (found.cell, found.id, found.spot.line)) not in in_use}.values()
    )
    if leaving and leaving != list(departed):
        # Those that came back stay listed too, in case this import is stopped before it has written them.
        stored.write_lines(out / EARLIER_FINDINGS, [EarlierFindings(list(dict.fromkeys([*departed, *leaving])))])
    return result


def _findings_of(cells: Sequence[Cell]) -> Iterator[KnownFinding]:
    identified = identify(cells)
    for cell in cells:
        for name, found in identified[cell.name]:
            words, paths = digest_of_words(cell.task, found.text), _paths(found.file, found.written_as)
            yield KnownFinding(name, cell.name, words, paths, spot_of(found), found.number)


def digest_of_words(task: str, text: str) -> str:
    return digest(task, text)[:24]


def _paths(file: str, written_as: str | None) -> tuple[str, ...]:
    return tuple(normalise_path(path) for path in (file, written_as) if path is not None)


class _Register:
    def __init__(self, known: Sequence[KnownFinding], reviews: Mapping[str, ImportedReview]) -> None:
        self._taken = {without_ending(found.id) for found in known}
        self._by_line: dict[str, dict[int | None, list[KnownFinding]]] = defaultdict(lambda: defaultdict(list))
        for found in known:
            self._by_line[found.words][found.spot.line].append(found)
        self._in_cell = {name: {normalise_path(one.file) for one in own.findings} for name, own in reviews.items()}
        self._in_task: dict[str, set[str]] = defaultdict(set)
        for name, review in reviews.items():
            self._in_task[review.task] |= self._in_cell[name]

    def ids_for(self, cell: str, review: ImportedReview, plain: Sequence[str]) -> list[str]:
        """The closest matches are settled first, so that no finding takes the id of its neighbour."""
        matches = sorted(
            (closeness, index, name)
            for index, finding in enumerate(review.findings)
            for closeness, name in self._matches(cell, review.task, finding, plain[index])
        )
        ids: dict[int, str] = {}
        given: set[str] = set()
        for _, index, name in matches:
            if index not in ids and name not in given:
                ids[index] = name
                given.add(name)
        for index, finding in enumerate(review.findings):
            if index not in ids:
                ids[index] = self._new_id(plain[index], finding, given)
                given.add(ids[index])
        return [ids[index] for index in range(len(plain))]

    def _matches(self, cell: str, task: str, finding: Finding, plain: str) -> Iterator[tuple[tuple[int, ...], str]]:
        by_line = self._by_line.get(digest_of_words(task, finding.text), {})
        spot, paths = Spot.at(finding.line, finding.details.code), set(_paths(finding.file, finding.written_as))
        lines = by_line if spot.line is None else [*range(spot.line - NEARBY_LINES, spot.line + NEARBY_LINES + 1), None]
        for known in (known for line in lines if line in by_line for known in by_line[line]):
            has_its_path = not paths.isdisjoint(known.paths)
            in_use = self._in_cell[cell] if known.cell == cell else self._in_task[task]
            if spot.is_elsewhere_than(known.spot) or not (has_its_path or self._has_moved(known, in_use, finding)):
                continue
            yield (not has_its_path, _distance(spot, known.spot), known.cell != cell, known.id != plain), known.id

    def _has_moved(self, known: KnownFinding, in_use: Set[str], finding: Finding) -> bool:
        """Whether the source itself now writes that path in another form."""
        if known.paths[0] in in_use:
            return False
        shorter, longer = sorted((known.paths[0], normalise_path(finding.file)), key=len)
        root = longer.removesuffix(f"/{shorter}")
        # tests/cart.py beside cart.py is no evidence.
        return root != longer and ("/" in shorter or "/" in root or root in ("a", "b"))

    def _new_id(self, plain: str, finding: Finding, given: Set[str]) -> str:
        spot = Spot.at(finding.line, finding.details.code)
        others = ("f" + digest([plain, spot, attempt])[:16] for attempt in itertools.count())
        return next(name for name in itertools.chain([plain], others) if name not in self._taken and name not in given)


def _distance(first: Spot, second: Spot) -> int:
    if first.line is None or second.line is None:
        return 0 if first.line == second.line else NEARBY_LINES + 1
    return abs(first.line - second.line)
