"""A finding's id, and the order in which a row's findings are audited."""

import hashlib
from collections import Counter
from collections.abc import Iterator

from samepoint.records import Cell, Finding
from samepoint.storage.files import digest

NEARBY_LINES = 5


def identified(cell: Cell) -> Iterator[tuple[str, Finding]]:
    """The id knows neither the arm nor the line, so a rating outlives a release that says the same."""
    earlier: dict[tuple[str, str], int] = {}
    for finding in cell.findings or ():
        said = finding.file, finding.text
        earlier[said] = earlier.get(said, -1) + 1
        yield _id(cell.task, *said, earlier[said]), finding


def ids_of_one_more(cell: Cell) -> Iterator[tuple[tuple[str, str], str]]:
    """Each file and text, with the id that a further copy would have. If one of those is rated, a copy has gone."""
    for said, copies in Counter((finding.file, finding.text) for finding in cell.findings or ()).items():
        yield said, _id(cell.task, *said, copies)


def _id(task: str, file: str, text: str, earlier: int) -> str:
    return "f" + digest([task, file, text, earlier])[:16]


def are_elsewhere(first: Finding, second: Finding) -> bool:
    """Of two findings with one id, as a linter's fixed message can be: whether they are about other code."""
    if first.line is not None and second.line is not None and abs(first.line - second.line) > NEARBY_LINES:
        return True
    return None not in (first.details.code, second.details.code) and first.details.code != second.details.code


def place_in_order(finding_id: str) -> bytes:
    """A hash is as good as a shuffle, and no draw has to be stored."""
    return hashlib.sha256(f"audit {finding_id}".encode()).digest()
