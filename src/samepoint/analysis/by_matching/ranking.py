"""Every row against every other, on the tasks that all of them have."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Annotated

import numpy as np

from samepoint.analysis.by_matching.sample import Progress, Sample
from samepoint.analysis.evidence import Evidence, Scored
from samepoint.measures import Measure, Tally, Use, measures, names
from samepoint.records import Row
from samepoint.stats.paired import Estimate, t_quantile
from samepoint.stats.ranking import Array, Contrast, Correction, Drawable, Ratios
from samepoint.storage.stored import FOUR_PLACES, HIDDEN, SPLICED, Bounded, Count, Figure, PValue, Stored

Amount = Annotated[float, FOUR_PLACES]  # a count, unless reps were averaged or labels corrected it
Reviews = dict[Row, dict[str, list[Scored]]]  # by row and task


class Basis(StrEnum):
    JUDGE = auto()
    LABELS = auto()


class Bar(Enum):
    """What keeps a row out of the ranking."""

    FEW_TASKS = auto()
    NO_FINDINGS = auto()


@dataclass(frozen=True)
class Unranked:
    row: Row
    bar: Bar
    tasks: int = 0
    of_tasks: int = 0


@dataclass(frozen=True)
class Standing:
    row: Annotated[Row, SPLICED]
    rank_lo: Count
    rank_hi: Count
    figures: Annotated[dict[Measure, Bounded], Stored(".4f", spliced=True, keys=names(Use.RANKING))]
    threads: Amount
    findings: Amount
    matched: Amount
    findings_per_review: Figure
    reviews_labelled: Count
    reviews_needed: Count
    progress: Annotated[Progress, HIDDEN]


@dataclass(frozen=True)
class Duel:
    row: Annotated[Row, SPLICED]  # the better
    other_arm: str
    other_model: str
    delta: Figure
    lo: Figure
    hi: Figure
    p: PValue
    p_holm: PValue
    separated: bool
    differing_tasks: Count
    difference: Annotated[Estimate, HIDDEN]

    @property
    def other(self) -> Row:
        return Row(self.other_arm, self.other_model)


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
    awaited: Annotated[int, HIDDEN] = 0  # reviews
    reviews: Annotated[Reviews, HIDDEN] = field(default_factory=dict)

    def between(self, row: Row, other: Row) -> tuple[Estimate, Duel] | None:
        """`row` less `other`, if both are ranked."""
        for duel in self.contrasts:
            if {duel.row, duel.other} == {row, other}:
                return duel.difference if duel.row == row else -duel.difference, duel
        return None


def as_amount(value: float) -> float:
    """A whole number is written without a point."""
    return round(value) if abs(value - round(value)) < 1e-9 else float(value)


def rank(evidence: Evidence, sample: Sample, rows: Sequence[Row]) -> Ranking:
    (measure,) = (one for one in measures(Use.RANKING) if one.name == evidence.settings.rank_by)
    if awaited := sum(scored.awaited for scored in evidence.cells):
        return Ranking(measure, awaited=awaited)
    every_task = {scored.cell.task for scored in evidence.cells}
    reviews, unranked = _entrants(evidence, rows, measure)
    tasks = sorted(next(iter(reviews.values()), ()))
    left_out = sorted(every_task.difference(tasks))
    if not tasks:
        return Ranking(measure, tasks_left_out=left_out, unranked=unranked)

    progress = [sample.progress[row] for row in reviews]
    is_labelled = any(one.counted for one in progress) and not any(one.needed for one in progress)
    correction = Correction(_drawable(reviews, sample) if is_labelled else [], (len(reviews), len(tasks)))
    ratios = {
        one: Ratios(
            _table(reviews, one.numerator) + correction.added, _table(reviews, one.denominator), correction.padding
        )
        for one in measures(Use.RANKING)
    }
    ranked, main = list(reviews), ratios[measure]
    threads, findings = (_table(reviews, part).sum(axis=1) for part in (lambda t: t.threads, lambda t: t.findings))
    standings = [
        Standing(
            ranked[index],
            *main.ranks(index),
            figures={
                one: found.as_share() if (found := table.estimate(index)) else Bounded()
                for one, table in ratios.items()
            },
            threads=as_amount(threads[index]),
            findings=as_amount(findings[index]),
            matched=as_amount(main.parts[index].sum()),
            findings_per_review=float(findings[index]) / len(tasks),
            reviews_labelled=progress[index].counted,
            reviews_needed=progress[index].needed,
            progress=progress[index],
        )
        for index in main.order
    ]
    return Ranking(
        measure=measure,
        basis=Basis.LABELS if is_labelled else Basis.JUDGE,
        n_tasks=len(tasks),
        rows=standings,
        contrasts=[_duel(one, ranked) for one in main.contrasts],
        tasks_left_out=left_out,
        outlook=_widths(main, correction, is_labelled),
        unranked=unranked,
        reviews=reviews,
    )


def _entrants(evidence: Evidence, rows: Sequence[Row], measure: Measure) -> tuple[Reviews, list[Unranked]]:
    """The rows that can be ranked, with their reviews in the tasks that they share, and the rows that cannot."""
    total = len({scored.cell.task for scored in evidence.cells if scored.tally.threads})
    judged: Reviews = {}
    unranked = []
    for row in rows:
        tasks = defaultdict(list)
        for scored in evidence.by_row.get(row, ()):
            tasks[scored.cell.task].append(scored)
        whole = {
            task: reps
            for task, reps in tasks.items()
            if all(s.tally.threads and s.tally.matched is not None for s in reps)
        }
        if not whole or 2 * len(whole) < total:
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


def _has_size(tasks: dict[str, list[Scored]], measure: Measure) -> bool:
    return any(measure.denominator(scored.tally) for reps in tasks.values() for scored in reps)


def _table(reviews: Reviews, part: Callable[[Tally], float | None]) -> Array:
    """Reps are averaged within a task."""
    return np.array(
        [[sum(part(one.tally) or 0 for one in reps) / len(reps) for reps in row.values()] for row in reviews.values()]
    )


def _drawable(reviews: Reviews, sample: Sample) -> list[Drawable]:
    found = []
    for row, tasks in enumerate(reviews.values()):
        for task, reps in enumerate(tasks.values()):
            for scored in reps:
                if line := sample.reviews.get(scored.name):
                    error = (line.matched_by_labels or 0) - (scored.tally.matched or 0) if line.counts else None
                    found.append(Drawable(row, task, 1 / len(reps), line.inclusion or 1, bool(line.disputed), error))
    return found


def _duel(contrast: Contrast, rows: Sequence[Row]) -> Duel:
    difference = contrast.difference
    (lo, hi), (arm, model) = difference.interval(), rows[contrast.worse]
    tests = contrast.p, contrast.p_holm, contrast.separated, contrast.differing_tasks
    return Duel(rows[contrast.better], arm, model, difference.value, lo, hi, *tests, difference)


def _widths(ratios: Ratios, correction: Correction, is_labelled: bool) -> Widths | None:
    tasks = ratios.parts.shape[1]
    variances = [one.variance for row in ratios.order if (one := ratios.estimate(row)) and one.variance]
    if not variances:
        return None
    total = sum(variances) / len(ratios.order)
    now, doubled, halved = (float(ratios.scaled(correction.floor(share)).mean()) for share in (1, 2, 0.5))
    from_tasks = max(total - now, 0)

    def width(variance: float, tasks: int) -> float:
        return 2 * t_quantile(0.975, tasks) * math.sqrt(variance)

    with_labels = width(from_tasks + doubled, tasks) if is_labelled else None
    return Widths(width(total, tasks), with_labels, width((from_tasks + halved) / 2, 2 * tasks))
