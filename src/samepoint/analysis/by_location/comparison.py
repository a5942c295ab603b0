"""One arm against the baseline, task by task."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Annotated

from samepoint.analysis.by_location.calibration import Shortfall, cannot_correct, corrected, shortfall
from samepoint.analysis.evidence import Evidence, Scored, by_task, task_means
from samepoint.analysis.pairing import Sides, counterpart
from samepoint.measures import RECALL, RECALL_CORRECTED, RECALL_JUDGED, CorrectedBy, Measure, Use, measures
from samepoint.records import Row
from samepoint.stats.correction import Corrected
from samepoint.stats.paired import holm, sign_flip_p, signs
from samepoint.storage.marks import SPLICED, Count, Figure, PValue, flat


@dataclass(frozen=True)
class Paired:
    tasks: list[str]
    baseline: Corrected
    treatment: Corrected

    @cached_property
    def difference(self) -> Corrected:
        return self.treatment - self.baseline


@flat
@dataclass(frozen=True)
class Comparison:
    sides: Annotated[Sides, SPLICED]
    measure: Measure
    corrected: bool
    n_tasks: Count
    baseline_mean: Figure
    treatment_mean: Figure
    delta: Figure
    lo: Figure
    hi: Figure
    p: PValue
    up: Count
    down: Count
    tied: Count
    delta_unjudged_against: Figure
    delta_unjudged_for: Figure
    unpaired_tasks: list[str]
    p_holm: PValue


class Matchup:
    """The cells of a treatment and of its baseline."""

    def __init__(self, evidence: Evidence, baseline: Row, treatment: Row) -> None:
        self.evidence, self.baseline, self.treatment = evidence, baseline, treatment
        self.sides = Sides.of(baseline, treatment)
        self.cells = [evidence.by_row.get(row, []) for row in (baseline, treatment)]
        uses = {Use.ALWAYS: True, Use.LABELLED: evidence.has_labels, Use.WIDE: evidence.wide}
        self.measures = measures(*(use for use, applies in uses.items() if applies))
        self.paired = {measure: self._pair(measure) for measure in {*self.measures, RECALL_CORRECTED}}

    def shared(self, measure: Measure) -> tuple[list[str], list[list[list[Scored]]]]:
        """The tasks in which both arms report the measure, and each arm's cells in them."""
        ours, theirs = (by_task(cells, measure) for cells in self.cells)
        tasks = [task for task in ours if task in theirs]
        return tasks, [[side[task] for task in tasks] for side in (ours, theirs)]

    def _pair(self, measure: Measure) -> Paired | None:
        if measure.corrected_by is CorrectedBy.PAIRS:
            return self._weighted(measure, with_labels=True)
        ours, theirs = (task_means(cells, measure) for cells in self.cells)
        tasks = [task for task in ours if task in theirs]
        return Paired(tasks, *(Corrected([side[t] for t in tasks], ()) for side in (ours, theirs))) if tasks else None

    def _weighted(self, reporting: Measure, with_labels: bool, favour_treatment: bool = False) -> Paired | None:
        if with_labels and any(map(cannot_correct, self.cells)):
            return None
        tasks, (ours, theirs) = self.shared(reporting)
        baseline = corrected(ours, not favour_treatment, with_labels)
        treatment = corrected(theirs, favour_treatment, with_labels)
        return Paired(tasks, baseline, treatment) if baseline and treatment else None

    def bound(self, measure: Measure, favour_treatment: bool) -> Corrected | None:
        """The difference with the null cells back in, and every unjudged pair counted for one arm."""
        paired = self.paired[measure]
        if any(scored.judged.counts["unjudged"] for cells in self.cells for scored in cells):
            paired = self._weighted(RECALL, measure is RECALL_CORRECTED, favour_treatment)
        return paired.difference if paired else None

    @cached_property
    def tasks_run(self) -> list[set[str]]:
        """By the baseline, and by the treatment."""
        finished = [cell for source in self.evidence.sources for cell in source.batch.finished]
        return [
            {cell.task for cell in finished if cell.row == row and self.evidence.selects(cell.task, None)}
            for row in (self.baseline, self.treatment)
        ]


def matchups(evidence: Evidence, baseline: str | None) -> list[Matchup]:
    finished = {
        cell.row for source in evidence.sources for cell in source.batch.finished if evidence.selects(cell.task, None)
    }
    rows = [row for row in evidence.rows if row in finished]
    return [
        Matchup(evidence, other, row)
        for row in rows
        if row.arm != baseline and (other := counterpart(row, baseline, rows))
    ]


def shortfalls(all_matchups: Sequence[Matchup]) -> dict[Row, Shortfall]:
    cells = {
        row: own for one in all_matchups for row, own in zip((one.baseline, one.treatment), one.cells, strict=True)
    }
    return {row: lack for row, own in cells.items() if (lack := shortfall(own))}


def _compare(matchup: Matchup, measure: Measure) -> Comparison:
    paired = matchup.paired[measure]
    deltas = paired.difference.by_task if paired else []
    estimate = paired.difference.estimate() if paired else None
    bounded = measure in (RECALL_JUDGED, RECALL_CORRECTED)
    against, favoured = (matchup.bound(measure, side) if bounded else None for side in (False, True))
    lo, hi = estimate.interval() if estimate else (None, None)
    up, down, tied = signs(deltas)
    return Comparison(
        sides=matchup.sides,
        measure=measure,
        corrected=measure.corrected_by is CorrectedBy.PAIRS,
        n_tasks=len(deltas),
        baseline_mean=fmean(paired.baseline.by_task) if paired else None,
        treatment_mean=fmean(paired.treatment.by_task) if paired else None,
        delta=estimate.value if estimate else None,
        lo=lo,
        hi=hi,
        p=sign_flip_p(deltas),
        up=up,
        down=down,
        tied=tied,
        delta_unjudged_against=fmean(against.by_task) if against else None,
        delta_unjudged_for=fmean(favoured.by_task) if favoured else None,
        unpaired_tasks=sorted(set.union(*matchup.tasks_run) - set(matchup.shared(measure)[0])),
        p_holm=None,
    )


def compare(all_matchups: Sequence[Matchup]) -> list[Comparison]:
    entries = [_compare(matchup, measure) for matchup in all_matchups for measure in matchup.measures]
    families = {entry.measure for entry in entries}
    adjusted = {measure: iter(holm([entry.p for entry in entries if entry.measure is measure])) for measure in families}
    return [replace(entry, p_holm=next(adjusted[entry.measure])) for entry in entries]
