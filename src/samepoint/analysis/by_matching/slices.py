"""Recall by an attribute of the threads or the tasks. It is the judge's own, and for looking only."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from samepoint.analysis.by_matching.ranking import Amount, Ranking, Reviews, as_amount
from samepoint.analysis.evidence import Evidence, by_task
from samepoint.batch.gold import by_id
from samepoint.measures import RECALL_JUDGED
from samepoint.records import SAME, Cell, Row
from samepoint.stats.ranking import Ratios
from samepoint.storage.stored import SPLICED, Count, Figure

NO_VALUE = "(none)"
_GRAVEST_FIRST = ("blocker", "critical", "high", "major", "medium", "minor", "low")


@dataclass(frozen=True)
class Slice:
    by: str
    value: str
    row: Annotated[Row, SPLICED]
    n_tasks: Count
    threads: Amount
    found: Amount
    recall_found: Figure
    lo: Figure
    hi: Figure


def attributes_of(cells: Iterable[Cell]) -> set[str]:
    holders = {(cell.task, cell.gold_name): cell for cell in cells}.values()
    of_threads = {name for cell in holders for thread in cell.threads or () for name, _ in thread.attributes}
    return of_threads | {name for cell in holders for name, _ in cell.attributes}


def slice_recall(evidence: Evidence, ranking: Ranking | None) -> list[Slice]:
    """Under a wider scope, on the ranking's rows and tasks."""
    if not evidence.settings.by or any(scored.awaited for scored in evidence.cells):
        return []
    if ranking:
        reviews = {one.row: ranking.reviews[one.row] for one in ranking.rows}
    else:
        reviews = {row: by_task(cells, RECALL_JUDGED) for row, cells in evidence.by_row.items()}
    return [one for name in dict.fromkeys(evidence.settings.by) for one in _slices(name.lower(), reviews)]


def _slices(name: str, reviews: Reviews) -> Iterator[Slice]:
    spelling: dict[str, str] = {}  # High and high are one value
    sizes = Counter[str]()
    counts: dict[tuple[str, Row], dict[str, list[float]]] = defaultdict(lambda: defaultdict(lambda: [0.0, 0.0]))
    for row, tasks in reviews.items():
        for task, reps in tasks.items():
            for scored in reps:
                found = {repr(pair.thread) for pair, outcome in scored.judged.pairs if outcome.label == SAME}
                for key, thread in by_id(scored.cell.threads or ()).items():
                    value = dict(scored.cell.attributes + thread.attributes).get(name, NO_VALUE)
                    spelling.setdefault(value.lower(), value)
                    sizes[value.lower()] += 1
                    entry = counts[value.lower(), row][task]
                    entry[0] += (key in found) / len(reps)
                    entry[1] += 1 / len(reps)

    def place(value: str) -> tuple[int, int, str]:
        gravity = _GRAVEST_FIRST.index(value) if value in _GRAVEST_FIRST else len(_GRAVEST_FIRST) + (value == NO_VALUE)
        return gravity, -sizes[value], value

    for value in sorted(sizes, key=place):
        for row in reviews:
            if (value, row) in counts:
                parts, wholes = np.array(list(counts[value, row].values())).T
                if estimate := Ratios(parts[None], wholes[None], np.zeros(1)).estimate(0):
                    amounts = as_amount(wholes.sum()), as_amount(parts.sum())
                    yield Slice(name, spelling[value], row, len(parts), *amounts, *estimate.as_share())
