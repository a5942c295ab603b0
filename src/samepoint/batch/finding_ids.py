"""A finding's id, and the order in which a row's findings are audited."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from samepoint.records import Cell, Finding
from samepoint.storage.files import digest
from samepoint.storage.marks import flat

NEARBY_LINES = 5

Identified = list[tuple[str, Finding]]


@flat
class Spot(NamedTuple):
    """What tells the code under one finding from that under another, within a file."""

    line: int | None
    code: str | None  # the last line of the hunk, which is the one that was commented on

    @classmethod
    def at(cls, line: int | None, hunk: str | None) -> "Spot":
        return cls(line, hunk and hunk.rpartition("\n")[2].lstrip("+- \t").rstrip()[:200])

    def is_elsewhere_than(self, other: "Spot") -> bool:
        if self.line is not None and other.line is not None and abs(self.line - other.line) > NEARBY_LINES:
            return True
        return bool(self.code and other.code and self.code != other.code)


def spot_of(finding: Finding) -> Spot:
    return Spot.at(finding.line, finding.details.code)


def plain_ids(task: str, files_and_texts: Iterable[tuple[str, str]]) -> Iterator[str]:
    """For the findings of one review. They leave out the arm, so a rating outlives a release that says the same."""
    earlier: dict[tuple[str, str], int] = {}
    for said in files_and_texts:
        earlier[said] = earlier.get(said, -1) + 1
        yield "f" + digest([task, *said, earlier[said]])[:16]


def identify(cells: Sequence[Cell]) -> dict[str, Identified]:
    """By cell name. Where reviews use the same words for different code, each such id gets an ending of its own."""
    identified, spots = {}, defaultdict(list)
    for cell in cells:
        findings = cell.findings or ()
        plain = plain_ids(cell.task, ((finding.file, finding.text) for finding in findings))
        identified[cell.name] = [(found.kept_id or name, found) for name, found in zip(plain, findings, strict=True)]
        for name, finding in identified[cell.name]:
            spots[name].append(finding)
    contested = {name for name, findings in spots.items() if len(findings) > 1 and _are_apart(findings)}
    if not contested:
        return identified
    return {
        cell: [(f"{name}-{digest(spot_of(found))[:4]}" if name in contested else name, found) for name, found in own]
        for cell, own in identified.items()
    }


def _are_apart(findings: Sequence[Finding]) -> bool:
    spots = set(map(spot_of, findings))
    return any(first.is_elsewhere_than(second) for first in spots for second in spots)


def without_ending(finding_id: str) -> str:
    return finding_id.partition("-")[0]


def place_in_order(finding_id: str) -> bytes:
    """A hash is as good as a shuffle, and no draw has to be stored. An ending does not move a finding."""
    return hashlib.sha256(f"audit {without_ending(finding_id)}".encode()).digest()
