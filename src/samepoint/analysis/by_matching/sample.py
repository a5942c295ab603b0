"""Which reviews are in each row's sample of labelled ones, and with what chance."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cache
from typing import Annotated

from samepoint.analysis.evidence import Evidence, Source, matched
from samepoint.judging.judges.head import Head
from samepoint.judging.judges.lexical import lexical_features
from samepoint.labelling.priority import ENOUGH_REVIEWS, in_order, inclusions
from samepoint.records import JudgedCell, Pair, Row
from samepoint.storage.marks import HIDDEN, SIX_DIGITS, SPLICED, flat


@flat
@dataclass(frozen=True, slots=True)
class ReviewLine:
    """A line of reviews.tsv. With no draw and no label, nothing has been ordered yet."""

    cell: str
    row: Annotated[Row, SPLICED]
    order: int | None = None
    disputed: bool | None = None
    inclusion: Annotated[float | None, SIX_DIGITS] = None
    counts: bool = False
    is_labelled: Annotated[bool, HIDDEN] = False


@dataclass(frozen=True)
class Progress:
    """Of one row's labelling, within the selected tasks."""

    counted: int = 0
    needed: int = 0  # reviews to label before it has enough
    past_gap: int = 0  # labelled reviews that do not count yet
    gap: int = 0  # reviews to label before the next of those does
    depth: int = 0  # how far down its order the labels must reach to be enough

    def __add__(self, other: "Progress") -> "Progress":
        return Progress(
            counted=self.counted + other.counted,
            needed=self.needed + other.needed,
            past_gap=self.past_gap + other.past_gap,
            gap=self.gap + other.gap,
            depth=max(self.depth, other.depth),
        )


@dataclass(frozen=True)
class Sample:
    reviews: dict[str, ReviewLine]  # by the cell's name in the tables
    progress: dict[Row, Progress]

    def is_enough_for(self, rows: Iterable[Row]) -> bool:
        return not any(self.progress[row].needed for row in rows)


def can_be_drawn(pairs: Sequence[Pair]) -> bool:
    return bool(pairs) and not any(pair.problem for pair in pairs)


@cache
def _second_opinion() -> Head:
    return Head.load("words")


def is_disputed(pairs: Sequence[Pair], verdicts: Mapping[str, str | None]) -> bool:
    """Whether local/words matches another number than the judge. A review that is not judged is not disputed."""
    if not all(verdicts.get(pair.id) for pair in pairs):
        return False
    head = _second_opinion()
    opinions = {
        pair.id: head.verdict(pair.comment or "", pair.finding_text or "", lexical_features)[0] for pair in pairs
    }
    return matched(pairs, opinions) != matched(pairs, verdicts)


def take_sample(evidence: Evidence) -> Sample:
    sample = Sample({}, defaultdict(Progress))
    for source in evidence.sources if evidence.wide else ():
        rows: dict[Row, dict[str, JudgedCell]] = defaultdict(dict)
        for judged in source.cells:
            # Any part of an order is one too. So a month's labels still count for it when the next month arrives.
            if evidence.settings.is_in_period(judged.cell.task) and can_be_drawn([pair for pair, _ in judged.pairs]):
                rows[judged.cell.row][judged.cell.name] = judged
        tasks = {task for task in {judged.cell.task for judged in source.cells} if evidence.selects(task, None)}
        for row, cells in sorted(rows.items()):
            selected = {source.prefix + name for name, judged in cells.items() if judged.cell.task in tasks}
            lines = _as_census(_lines(source, row, cells, evidence.settings.seed), selected)
            sample.reviews.update((line.cell, line) for line in lines)
            sample.progress[row] += _progress(lines, selected, was_drawn=bool(source.draw and source.draw.reviews))
    return sample


def _lines(source: Source, row: Row, cells: Mapping[str, JudgedCell], seed: int) -> list[ReviewLine]:
    draw, labels = source.draw and source.draw.reviews, source.labels
    if not draw and not labels:  # the second opinion takes longer than all the rest of the ranking
        return [ReviewLine(source.prefix + name, row) for name in cells]
    known = draw.disputed if draw else {}
    disputed = {name: known[name] if name in known else _is_disputed_now(judged) for name, judged in cells.items()}
    labelled = {name for name, judged in cells.items() if all(pair.id in labels for pair, _ in judged.pairs)}
    tickets = in_order(draw.seed if draw else seed, disputed)
    run = next((index for index, ticket in enumerate(tickets) if ticket.cell not in labelled), len(tickets))
    return [
        ReviewLine(
            cell=source.prefix + ticket.cell,
            row=row,
            order=index + 1,
            disputed=ticket.disputed,
            inclusion=chance,
            counts=index < run,
            is_labelled=ticket.cell in labelled,
        )
        for index, (ticket, chance) in enumerate(zip(tickets, inclusions(tickets, run), strict=True))
    ]


def _is_disputed_now(judged: JudgedCell) -> bool:
    return is_disputed([pair for pair, _ in judged.pairs], {pair.id: outcome.label for pair, outcome in judged.pairs})


def _as_census(lines: list[ReviewLine], selected: Set[str]) -> list[ReviewLine]:
    """If every selected review is labelled, each stands for itself alone."""
    if not all(line.is_labelled for line in lines if line.cell in selected):
        return lines
    return [replace(line, inclusion=1.0, counts=True) if line.cell in selected else line for line in lines]


def _progress(lines: Sequence[ReviewLine], selected: Set[str], was_drawn: bool) -> Progress:
    own = [index for index, line in enumerate(lines) if line.cell in selected]
    counted = sum(lines[index].counts for index in own)
    if counted == len(own):
        return Progress(counted)
    depth = own[:ENOUGH_REVIEWS][-1] + 1
    waiting = [index for index in own if was_drawn and lines[index].is_labelled and not lines[index].counts]

    def unlabelled_before(end: int) -> int:
        return sum(not line.is_labelled for line in lines[:end])

    return Progress(
        counted=counted,
        needed=unlabelled_before(depth),
        past_gap=len(waiting),
        gap=unlabelled_before(waiting[0]) if waiting else 0,
        depth=depth,
    )
