"""What the audit asks about. An item tells neither the reviewer, the source's rating nor the finding's attributes."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from samepoint.batch.finding_ids import place_in_order
from samepoint.batch.pairs import shown_text
from samepoint.batch.scan import Batch
from samepoint.labelling.items import Shown, Turn
from samepoint.records import Cell, Finding, Row
from samepoint.storage.files import digest

MOST_EARLIER, MOST_OF_AN_EARLIER = 30, 1000  # findings, and characters


@dataclass(frozen=True)
class FindingItem:
    task: str
    ids: list[str]
    turns: list[Turn]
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
    # Not by name, since the page's data numbers the rows.
    shuffled = sorted(rows, key=lambda row: digest([row, min(rows[row])]))
    return [{name: rows[row][name] for name in sorted(rows[row], key=place_in_order)} for row in shuffled]


def finding_items(orders: list[FindingOrder], per_row: int) -> list[FindingItem]:
    """Each row's first, then each row's second, and so on. Within a round, the order tells nothing of the row."""
    turns: dict[str, list[Turn]] = defaultdict(list)
    for queue, order in enumerate(orders):
        for position, finding_id in enumerate(list(order)[:per_row]):
            turns[finding_id].append(Turn(queue, position))
    in_turn = sorted(turns, key=lambda name: (min(turn.position for turn in turns[name]), digest(["turn", name])))
    return [_item(name, *orders[turns[name][0].queue][name], turns[name]) for name in in_turn]


def _item(finding_id: str, cell: Cell, finding: Finding, turns: list[Turn]) -> FindingItem:
    findings = cell.findings or ()
    earlier = findings[: findings.index(finding)]
    return FindingItem(
        task=cell.task,
        ids=[finding_id],
        turns=turns,
        finding=Shown(shown_text(finding.text), finding.file, finding.line, finding.details.code),
        replies=finding.details.replies,
        later_diff=finding.details.later_diff,
        earlier=[Shown(_start(other.text), other.file, other.line) for other in earlier[-MOST_EARLIER:]],
        more_earlier=len(earlier[:-MOST_EARLIER]),
    )


def _start(text: str) -> str:
    return text if len(text) <= MOST_OF_AN_EARLIER else f"{text[:MOST_OF_AN_EARLIER]} [cut]"
