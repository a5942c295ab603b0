"""What the audit asks about. An item tells neither the reviewer, the source's rating nor the finding's attributes."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from samepoint.batch.blinding import Mask
from samepoint.batch.finding_ids import place_in_order
from samepoint.batch.pairs import shown_text
from samepoint.batch.scan import Batch
from samepoint.labelling.items import Shown
from samepoint.records import Cell, Finding, Row
from samepoint.storage.files import digest

MOST_EARLIER, MOST_OF_AN_EARLIER = 30, 1000  # findings, and characters


@dataclass(frozen=True)
class FindingItem:
    task: str
    ids: list[str]
    finding: Shown
    replies: tuple[str, ...]
    later_diff: str | None
    earlier: list[Shown]  # the nearest findings before it in its review
    more_earlier: int
    covered: bool = False
    settles: bool = False
    kind: Literal["finding"] = "finding"


FindingOrder = dict[str, tuple[Cell, Finding]]  # one row's findings, by id


def audit_orders(batch: Batch, is_asked: Callable[[Cell], bool] = lambda cell: True) -> list[FindingOrder]:
    """For each row. Reps that say the same are asked about once."""
    rows: dict[Row, FindingOrder] = defaultdict(dict)
    for cell in filter(is_asked, batch.cells):
        for finding_id, finding in batch.identified[cell.name]:
            rows[cell.row].setdefault(finding_id, (cell, finding))
    return [{name: rows[row][name] for name in sorted(rows[row], key=place_in_order)} for row in sorted(rows)]


def finding_items(orders: list[FindingOrder], per_row: int, mask: Mask = str) -> list[FindingItem]:
    """Each row's first, then each row's second, and so on. Within a round, the order tells nothing of the row."""
    heads = [(turn, name, order[name]) for order in orders for turn, name in enumerate(list(order)[:per_row])]
    in_turn: FindingOrder = {}
    for _, name, found in sorted(heads, key=lambda head: (head[0], digest(["turn", head[1]]))):
        in_turn.setdefault(name, found)
    return [_item(name, cell, finding, mask) for name, (cell, finding) in in_turn.items()]


def _item(finding_id: str, cell: Cell, finding: Finding, mask: Mask) -> FindingItem:
    findings = cell.findings or ()
    earlier = findings[: findings.index(finding)]
    return FindingItem(
        task=cell.task,
        ids=[finding_id],
        finding=Shown(mask(shown_text(finding.text)), finding.file, finding.line, finding.details.code),
        replies=tuple(map(mask, finding.details.replies)),
        later_diff=finding.details.later_diff,
        earlier=[Shown(_start(mask(other.text)), other.file, other.line) for other in earlier[-MOST_EARLIER:]],
        more_earlier=len(earlier[:-MOST_EARLIER]),
    )


def _start(text: str) -> str:
    return text if len(text) <= MOST_OF_AN_EARLIER else f"{text[:MOST_OF_AN_EARLIER]} [cut]"
