"""Each row's figure and rank by one judge's verdicts alone, to see what the choice of judge changes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from samepoint.analysis.by_matching.ranking import rank
from samepoint.analysis.by_matching.sample import take_sample
from samepoint.analysis.evidence import Evidence, task_means
from samepoint.measures import RECALL_JUDGED, Measure
from samepoint.records import Row
from samepoint.stats.paired import TIE
from samepoint.stats.ranking import Ratios
from samepoint.storage.marks import FOUR_PLACES, SPLICED, Bounded, Count, flat


@flat
@dataclass(frozen=True)
class RowUnderAJudge:
    judge: str
    row: Annotated[Row, SPLICED]
    measure: Measure
    n_tasks: Count
    figure: Annotated[Bounded, FOUR_PLACES]
    rank: Count  # by the figure alone; equals share one
    rank_lo: Count
    rank_hi: Count


_Figures = Mapping[Row, tuple[Bounded, int, int]]  # with its best and worst rank


def rows_under(judge: str, evidence: Evidence) -> list[RowUnderAJudge]:
    """Empty for a judge that has left too much of this scope unjudged."""
    measure, n_tasks, figures = _by_matching(evidence) if evidence.wide else _by_location(evidence)
    values = [figure.value or 0 for figure, _, _ in figures.values()]
    return [
        RowUnderAJudge(
            judge=judge,
            row=row,
            measure=measure,
            n_tasks=n_tasks,
            figure=figure,
            rank=1 + sum(value > (figure.value or 0) + TIE for value in values),
            rank_lo=best,
            rank_hi=worst,
        )
        for row, (figure, best, worst) in figures.items()
    ]


def _by_matching(evidence: Evidence) -> tuple[Measure, int, _Figures]:
    ranking = rank(evidence, take_sample(evidence))
    figures = {own.row: (own.figures[ranking.measure], own.rank_lo, own.rank_hi) for own in ranking.rows}
    return ranking.measure, ranking.n_tasks, figures


def _by_location(evidence: Evidence) -> tuple[Measure, int, _Figures]:
    """A mean over the tasks that all the rows have."""
    means = {row: own for row, cells in evidence.by_row.items() if (own := task_means(cells, RECALL_JUDGED))}
    most = max(map(len, means.values()), default=0)
    means = {row: own for row, own in means.items() if 2 * len(own) >= most}  # as in the ranking
    tasks = sorted(set.intersection(*map(set, means.values()))) if means else []
    if not tasks:
        return RECALL_JUDGED, 0, {}
    parts, rows = np.array([[own[task] for task in tasks] for own in means.values()]), list(means)
    ratios = Ratios(parts, np.ones(parts.shape), np.zeros(len(rows)))
    estimates = {index: estimate for index in ratios.order if (estimate := ratios.estimate(index))}
    figures = {rows[index]: (mean.as_share(len(tasks)), *ratios.ranks(index)) for index, mean in estimates.items()}
    return RECALL_JUDGED, len(tasks), figures
