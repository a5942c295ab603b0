"""Recall by an attribute of the threads or the tasks. It is the judge's own, and for looking only."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from samepoint.analysis.attributes import gravity, value_of
from samepoint.analysis.by_matching.ranking import Amount, Ranking, as_amount
from samepoint.analysis.evidence import Evidence, Reviews, by_task
from samepoint.batch.gold import by_id
from samepoint.measures import RECALL_JUDGED
from samepoint.records import Row
from samepoint.stats.ranking import Ratios
from samepoint.storage.marks import SPLICED, Count, Figure, flat


@flat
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


def slice_recall(evidence: Evidence, ranking: Ranking | None) -> list[Slice]:
    """Under a wider scope, on the ranking's rows and tasks."""
    if not evidence.settings.by or any(scored.awaited for scored in evidence.cells):
        return []
    if ranking:
        reviews = {standing.row: ranking.reviews[standing.row] for standing in ranking.rows}
    else:
        reviews = {row: by_task(cells, RECALL_JUDGED) for row, cells in evidence.by_row.items()}
    return [line for attribute in evidence.settings.attributes for line in _slices(attribute, reviews)]


def _slices(name: str, reviews: dict[Row, Reviews]) -> Iterator[Slice]:
    spelling: dict[str, str] = {}  # High and high are one value
    sizes = Counter[str]()
    counts: dict[tuple[str, Row], dict[str, list[float]]] = defaultdict(lambda: defaultdict(lambda: [0.0, 0.0]))
    for row, tasks in reviews.items():
        for task, reps in tasks.items():
            for scored in reps:
                found = scored.found
                for key, thread in by_id(scored.cell.threads or ()).items():
                    value = value_of(name, scored.cell, thread)
                    spelling.setdefault(value.lower(), value)
                    sizes[value.lower()] += 1
                    entry = counts[value.lower(), row][task]
                    entry[0] += (key in found) / len(reps)
                    entry[1] += 1 / len(reps)

    for value in sorted(sizes, key=lambda value: (gravity(value), -sizes[value], value)):
        for row in reviews:
            if (value, row) in counts:
                parts, wholes = np.array(list(counts[value, row].values())).T
                if estimate := Ratios(parts[None], wholes[None], np.zeros(1)).estimate(0):
                    recall = estimate.as_share(counted=float(wholes.sum()))
                    yield Slice(
                        by=name,
                        value=spelling[value],
                        row=row,
                        n_tasks=len(parts),
                        threads=as_amount(wholes.sum()),
                        found=as_amount(parts.sum()),
                        recall_found=recall.value,
                        lo=recall.lo,
                        hi=recall.hi,
                    )
