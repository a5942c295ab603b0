"""What the page asks about, one item at a time. An item tells neither the arm nor a verdict."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from samepoint.batch.blinding import Mask
from samepoint.labelling.priority import in_order
from samepoint.records import Cell, Line, Pair
from samepoint.storage.files import digest
from samepoint.storage.marks import flat


@flat
class Shown(NamedTuple):
    text: str
    file: str
    line: Line
    code: str | None = None


@flat
class Question(NamedTuple):
    thread: int
    finding: int
    ids: list[str]  # several, where the same two texts stand in several cells


@dataclass(frozen=True)
class Item:
    """A pair or a review. Its `kind` names the view that the page shows it in."""

    kind: Literal["pair", "review"]
    task: str
    threads: list[Shown]
    findings: list[Shown]
    questions: list[Question]
    ids: list[str]
    settles: bool = False  # its answer decides a tie
    covered: bool = False  # by someone else's answers, so that it can be passed


Group = tuple[Cell, Sequence[Pair]]


def _item(task: str, pairs: Sequence[Pair], whole: bool, mask: Mask) -> Item:
    """Within a review, two threads of one wording on other lines are still two."""

    def sides(pair: Pair) -> tuple[Shown, Shown]:
        shown = pair if whole else pairs[0]
        thread = Shown(mask(shown.comment or ""), shown.thread_file, shown.thread_line, shown.code)
        return thread, Shown(mask(shown.finding_text or ""), shown.file, shown.line)

    ids = defaultdict(list)
    for pair in pairs:
        ids[sides(pair)].append(pair.id)
    # By place, since the reviewer's own order could give it away.
    threads, findings = (
        {shown: index for index, shown in enumerate(sorted(set(side), key=_by_place))}
        for side in zip(*ids, strict=True)
    )
    questions = [Question(threads[thread], findings[finding], own) for (thread, finding), own in ids.items()]
    return Item(
        kind="review" if whole else "pair",
        task=task,
        threads=list(threads),
        findings=list(findings),
        questions=questions,
        ids=[pair.id for pair in pairs],
    )


def _by_place(shown: Shown) -> tuple[str, float, str]:
    return shown.file, shown.line or 0, shown.text


def items_of(groups: Iterable[Group], whole: bool, mask: Mask) -> list[Item]:
    """In the order given. Groups with the same texts are asked about once."""
    twins: dict[frozenset[tuple[str | None, str | None]], tuple[str, list[Pair]]] = {}
    for cell, pairs in groups:
        texts = frozenset((pair.comment, pair.finding_text) for pair in pairs)
        twins.setdefault(texts, (cell.task, []))[1].extend(pairs)
    return [_item(task, pairs, whole, mask) for task, pairs in twins.values()]


def shuffled(found: Mapping[str, tuple[Cell, Pair]], seed: int) -> list[Group]:
    order = sorted(found, key=lambda name: digest(["order", seed, name]))
    return [(found[name][0], [found[name][1]]) for name in order]


def in_turns(reviews: Sequence[Group], disputed: Mapping[str, bool], seed: int, per_row: int) -> list[Group]:
    """Each row's first, then each row's second, and so on: a labeller who stops early leaves the rows even."""
    rows = defaultdict(list)
    for cell, _ in reviews:
        rows[cell.row].append(cell.name)
    turn = {
        ticket.cell: (position, digest(["turn", seed, ticket.cell]))
        for names in rows.values()
        for position, ticket in enumerate(in_order(seed, {name: disputed[name] for name in names})[:per_row])
    }
    return sorted((review for review in reviews if review[0].name in turn), key=lambda review: turn[review[0].name])
