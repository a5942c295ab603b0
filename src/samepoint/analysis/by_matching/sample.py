"""Which reviews are in each row's sample of labelled ones, and with what chance."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated

from samepoint.analysis.evidence import Evidence, Source, matched
from samepoint.judging.judges.head import Head
from samepoint.judging.judges.lexical import lexical_features
from samepoint.labelling.priority import ENOUGH_REVIEWS, in_order, inclusions
from samepoint.records import JudgedCell, Pair, Row
from samepoint.storage.stored import HIDDEN, SPLICED, Stored


@dataclass(frozen=True, slots=True)
class ReviewLine:
    """A line of reviews.tsv. With no draw and no label, nothing has been ordered yet."""

    cell: str
    row: Annotated[Row, SPLICED]
    order: int | None = None
    disputed: bool | None = None
    inclusion: Annotated[float | None, Stored(".6g")] = None
    counts: bool = False
    matched_by_labels: Annotated[int | None, HIDDEN] = None


@dataclass(frozen=True)
class Progress:
    """Of one row's labelling."""

    counted: int = 0
    needed: int = 0  # reviews to label before it has enough
    past_gap: int = 0  # labelled reviews that do not count yet
    gap: int = 0  # reviews to label before the next of those does

    def __add__(self, other: "Progress") -> "Progress":
        return Progress(
            *(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True))
        )


@dataclass(frozen=True)
class Sample:
    reviews: dict[str, ReviewLine]  # by the cell's name in the tables
    progress: dict[Row, Progress]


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
    opinions = {one.id: head.verdict(one.comment or "", one.finding_text or "", lexical_features)[0] for one in pairs}
    return matched(pairs, opinions) != matched(pairs, verdicts)


def take_sample(evidence: Evidence) -> Sample:
    sample = Sample({}, defaultdict(Progress))
    for source in evidence.sources if evidence.wide else ():
        rows = defaultdict(list)
        for judged in source.cells:
            if can_be_drawn([pair for pair, _ in judged.pairs]):
                rows[judged.cell.row].append(judged)
        for row, cells in sorted(rows.items()):
            lines = _lines(source, row, cells, evidence.settings.seed)
            sample.reviews.update((line.cell, line) for line in lines)
            sample.progress[row] += _progress(lines, was_drawn=bool(source.draw and source.draw.reviews))
    return sample


def _lines(source: Source, row: Row, cells: Iterable[JudgedCell], seed: int) -> list[ReviewLine]:
    draw = source.draw and source.draw.reviews
    if not draw and not source.labels:  # the second opinion takes longer than all the rest of the ranking
        return [ReviewLine(source.prefix + judged.cell.name, row) for judged in cells]
    disputed, by_labels = {}, {}
    for judged in cells:
        name, pairs = judged.cell.name, [pair for pair, _ in judged.pairs]
        verdicts = {pair.id: outcome.label for pair, outcome in judged.pairs}
        disputed[name] = draw.disputed[name] if draw and name in draw.disputed else is_disputed(pairs, verdicts)
        if all(pair.id in source.labels for pair in pairs):
            by_labels[name] = matched(pairs, source.labels)
    tickets = in_order(draw.seed if draw else seed, disputed)
    run = next((index for index, one in enumerate(tickets) if one.cell not in by_labels), len(tickets))
    return [
        ReviewLine(source.prefix + one.cell, row, index + 1, one.disputed, chance, index < run, by_labels.get(one.cell))
        for index, (one, chance) in enumerate(zip(tickets, inclusions(tickets, run), strict=True))
    ]


def _progress(lines: Sequence[ReviewLine], was_drawn: bool) -> Progress:
    done = [line.matched_by_labels is not None for line in lines]
    counted = sum(line.counts for line in lines)
    past_gap = sum(done) - counted if was_drawn else 0
    gap = done.index(True, counted) - counted if past_gap else 0
    return Progress(counted, done[:ENOUGH_REVIEWS].count(False), past_gap, gap)
