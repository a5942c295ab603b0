"""Every row against every other, on the tasks that all of them have."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Annotated

import numpy as np

from samepoint.analysis.by_matching.ratios import Lineup
from samepoint.analysis.by_matching.sample import Progress, Sample
from samepoint.analysis.by_matching.side_by_side import SideBySide, Team, Traits
from samepoint.analysis.duels import Duel, as_duel
from samepoint.analysis.evidence import Basis, Evidence, Reviews, is_mostly_unjudged, whole_tasks
from samepoint.measures import RANKED_RECALL, Measure, Use, measure_named, measures, names
from samepoint.records import Row
from samepoint.stats.paired import t_quantile
from samepoint.stats.ranking import Correction, Ratios
from samepoint.storage.marks import FOUR_PLACES, HIDDEN, SPLICED, Bounded, Count, Figure, Spliced, flat

Amount = Annotated[float, FOUR_PLACES]  # a count, unless reps were averaged or labels corrected it


class Bar(Enum):
    """What keeps a row out of the ranking."""

    FEW_TASKS = auto()
    NO_FINDINGS = auto()
    UNJUDGED = auto()


@dataclass(frozen=True)
class Unranked:
    row: Row
    bar: Bar
    tasks: int = 0
    of_tasks: int = 0


@flat
@dataclass(frozen=True)
class Standing:
    row: Annotated[Row, SPLICED]
    rank_lo: Count
    rank_hi: Count
    figures: Annotated[dict[Measure, Bounded], FOUR_PLACES, Spliced(names(Use.RANKING))]
    threads: Amount
    findings: Amount
    matched: Amount
    findings_per_review: Figure
    reviews_labelled: Count
    reviews_needed: Count
    traits: Annotated[Traits, SPLICED]
    progress: Annotated[Progress, HIDDEN]
    is_overcorrected: Annotated[bool, HIDDEN]


@dataclass(frozen=True)
class Widths:
    """Of a row's interval on average: now, with twice the labels, and with twice the tasks."""

    width: Figure
    width_twice_labels: Figure
    width_twice_tasks: Figure


@dataclass(frozen=True)
class Ranking:
    measure: Measure
    basis: Basis = Basis.JUDGE
    n_tasks: Count = 0
    rows: list[Standing] = field(default_factory=list)
    contrasts: list[Duel] = field(default_factory=list)
    tasks_left_out: list[str] = field(default_factory=list)
    outlook: Widths | None = None
    unranked: Annotated[list[Unranked], HIDDEN] = field(default_factory=list)
    teams: Annotated[list[Team], HIDDEN] = field(default_factory=list)
    n_threads: Annotated[int, HIDDEN] = 0
    awaited: Annotated[int, HIDDEN] = 0  # reviews
    labelled: Annotated[int, HIDDEN] = 0  # the reviews that correct it
    model_labelled: Annotated[int, HIDDEN] = 0  # those of them that no person read
    reviews: Annotated[dict[Row, Reviews], HIDDEN] = field(default_factory=dict)

    def between(self, row: Row, other: Row) -> Duel | None:
        return next((duel for duel in self.contrasts if {duel.row, duel.other} == {row, other}), None)


def as_amount(value: float) -> float:
    """A whole number is written without a point."""
    return round(value) if abs(value - round(value)) < 1e-9 else float(value)


def rank(evidence: Evidence, sample: Sample) -> Ranking:
    measure = measure_named(evidence.settings.rank_by, Use.RANKING)
    if evidence.lists_pairs:
        return Ranking(measure)
    if awaited := sum(scored.awaited for scored in evidence.cells):
        return Ranking(measure, awaited=awaited)
    reviews, unranked = _entrants(evidence, measure)
    tasks = sorted(next(iter(reviews.values()), ()))
    left_out = sorted({scored.cell.task for scored in evidence.cells}.difference(tasks))
    if not tasks:
        return Ranking(measure, tasks_left_out=left_out, unranked=unranked)

    lineup = Lineup(reviews, sample, evidence.settings.scope)
    ratios = {ranked: lineup.ratios(ranked, lineup.basis(ranked)) for ranked in measures(Use.RANKING)}
    basis, side_by_side = lineup.basis(measure), SideBySide(reviews)
    return Ranking(
        measure=measure,
        basis=basis,
        n_tasks=len(tasks),
        rows=_standings(lineup, ratios, measure, side_by_side),
        contrasts=[as_duel(contrast, list(reviews)) for contrast in ratios[measure].contrasts],
        tasks_left_out=left_out,
        outlook=_widths(ratios[measure], lineup.correction(measure, basis), basis),
        unranked=unranked,
        teams=side_by_side.teams(),
        n_threads=side_by_side.n_threads,
        labelled=len(lineup.labelled),
        model_labelled=sum(
            scored.name in lineup.labelled and not scored.was_read_by_a_person for scored in evidence.cells
        ),
        reviews=reviews,
    )


def _entrants(evidence: Evidence, measure: Measure) -> tuple[dict[Row, Reviews], list[Unranked]]:
    """The rows that can be ranked, with their reviews in the tasks that they share, and the rows that cannot."""
    total = len({scored.cell.task for scored in evidence.cells if scored.tally.threads})
    judged, unranked = {}, []
    for row in evidence.rows:
        whole = whole_tasks(evidence.by_row.get(row, ()), RANKED_RECALL)
        if is_mostly_unjudged(evidence.by_row.get(row, ())):
            unranked.append(Unranked(row, Bar.UNJUDGED))
        elif not whole or 2 * len(whole) < total:
            unranked.append(Unranked(row, Bar.FEW_TASKS, len(whole), total))
        elif not _has_size(whole, measure):
            unranked.append(Unranked(row, Bar.NO_FINDINGS))
        else:
            judged[row] = whole
    shared = sorted(set.intersection(*map(set, judged.values()))) if judged else []
    reviews = {row: {task: tasks[task] for task in shared} for row, tasks in judged.items()}
    empty = [row for row, tasks in reviews.items() if shared and not _has_size(tasks, measure)]
    unranked += [Unranked(row, Bar.NO_FINDINGS) for row in empty]
    return {row: tasks for row, tasks in reviews.items() if row not in empty}, unranked


def _has_size(tasks: Reviews, measure: Measure) -> bool:
    return any(measure.denominator(scored.tally) for reps in tasks.values() for scored in reps)


def _standings(
    lineup: Lineup, ratios: Mapping[Measure, Ratios], order_by: Measure, side_by_side: SideBySide
) -> list[Standing]:
    rows, n_tasks = list(lineup.reviews), ratios[order_by].parts.shape[1]
    threads = lineup.sums(lambda tally: tally.threads).sum(axis=1)
    findings = lineup.sums(lambda tally: tally.findings).sum(axis=1)
    # A few weighted errors can outweigh the counts that they correct.
    unclipped = ratios[RANKED_RECALL].parts.sum(axis=1)
    matched = np.clip(unclipped, 0, np.minimum(threads, findings))
    counted = {measure: lineup.sums(measure.counted or measure.denominator).sum(axis=1) for measure in ratios}

    def figure(measure: Measure, index: int) -> Bounded:
        estimate = ratios[measure].estimate(index)
        return estimate.as_share(float(counted[measure][index])) if estimate else Bounded()

    def standing(index: int) -> Standing:
        best, worst = ratios[order_by].ranks(index)
        progress = lineup.sample.progress[rows[index]]
        return Standing(
            row=rows[index],
            rank_lo=best,
            rank_hi=worst,
            figures={measure: figure(measure, index) for measure in ratios},
            threads=as_amount(threads[index]),
            findings=as_amount(findings[index]),
            matched=as_amount(matched[index]),
            findings_per_review=float(findings[index]) / n_tasks,
            reviews_labelled=progress.counted,
            reviews_needed=progress.needed,
            is_overcorrected=not np.isclose(matched[index], unclipped[index]),
            traits=side_by_side.traits(rows[index]),
            progress=progress,
        )

    return [standing(index) for index in ratios[order_by].order]


def _widths(ratios: Ratios, correction: Correction, basis: Basis) -> Widths | None:
    tasks = ratios.parts.shape[1]
    variances = [estimate.variance for estimate in map(ratios.estimate, ratios.order) if estimate and estimate.variance]
    if not variances:
        return None
    total = sum(variances) / len(ratios.order)
    now, doubled, halved = (float(ratios.scaled(correction.floor(share)).mean()) for share in (1, 2, 0.5))
    from_tasks = max(total - now, 0)

    def width(variance: float, tasks: int) -> float:
        return 2 * t_quantile(0.975, tasks) * math.sqrt(variance)

    if basis is not Basis.LABELS or not now:  # there are no labels, or nothing is left to label
        return Widths(width(total, tasks), None, width(total / 2, 2 * tasks))
    return Widths(width(total, tasks), width(from_tasks + doubled, tasks), width((from_tasks + halved) / 2, 2 * tasks))
