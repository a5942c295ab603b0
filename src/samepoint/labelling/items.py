"""What the page asks about, one item at a time. An item tells neither the arm nor a verdict."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from samepoint.labelling.priority import in_order
from samepoint.records import Cell, Line, Pair
from samepoint.storage.files import digest


class Shown(NamedTuple):
    text: str
    file: str
    line: Line
    code: str | None = None


class Question(NamedTuple):
    thread: int
    finding: int
    ids: list[str]  # several, where the same two texts stand in several cells


@dataclass(frozen=True)
class Item:
    """A pair, or with `whole` a review."""

    task: str
    whole: bool
    threads: list[Shown]
    findings: list[Shown]
    questions: list[Question]
    tie: bool = False


Group = tuple[Cell, Sequence[Pair]]


def _item(task: str, pairs: Sequence[Pair], whole: bool) -> Item:
    """Within a review, two threads of one wording on other lines are still two."""

    def sides(pair: Pair) -> tuple[Shown, Shown]:
        shown = pair if whole else pairs[0]
        thread = Shown(shown.comment or "", shown.thread_file, shown.thread_line, shown.code)
        return thread, Shown(shown.finding_text or "", shown.file, shown.line)

    ids = defaultdict(list)
    for pair in pairs:
        ids[sides(pair)].append(pair.id)
    # By place, since the reviewer's own order could give it away.
    threads, findings = (
        {one: index for index, one in enumerate(sorted(set(side), key=lambda one: (one.file, one.line or 0, one.text)))}
        for side in zip(*ids, strict=True)
    )
    questions = [Question(threads[thread], findings[finding], own) for (thread, finding), own in ids.items()]
    return Item(task, whole, list(threads), list(findings), questions)


def items_of(groups: Iterable[Group], whole: bool) -> list[Item]:
    """In the order given. Groups with the same texts are asked about once."""
    twins: dict[frozenset[tuple[str | None, str | None]], tuple[str, list[Pair]]] = {}
    for cell, pairs in groups:
        texts = frozenset((pair.comment, pair.finding_text) for pair in pairs)
        twins.setdefault(texts, (cell.task, []))[1].extend(pairs)
    return [_item(task, pairs, whole) for task, pairs in twins.values()]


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
