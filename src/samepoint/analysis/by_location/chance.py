"""How much of location recall is chance: by the judge's account, by window, and at equal volume."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Annotated

from samepoint.analysis.by_location.calibration import Calibration
from samepoint.analysis.by_location.comparison import Matchup
from samepoint.analysis.evidence import Scored, awaits_credited, by_task, mean_or_none
from samepoint.analysis.pairing import Sides
from samepoint.batch.matching import accept, candidates, is_too_large_to_match
from samepoint.batch.pairs import scope_problem
from samepoint.measures import RECALL, RECALL_CORRECTED, RECALL_JUDGED, Measure
from samepoint.records import Cell, Row
from samepoint.stats.paired import mean_over_tasks
from samepoint.storage.marks import FOUR_PLACES, SPLICED, Bounded, Count, Figure, flat

WINDOWS = (0, 2, 5, 10)
THINNINGS = 50


@flat
@dataclass(frozen=True)
class ChanceCredit:
    """Every figure is over the same cells, those with a judged recall, averaged by task."""

    row: Annotated[Row, SPLICED]
    n_tasks: Count
    recall: Annotated[Bounded, FOUR_PLACES]
    recall_judged: Annotated[Bounded, FOUR_PLACES]
    findings_per_review: Figure
    chance_credit: Figure
    chance_credit_basis: Measure
    recall_at_window: dict[int, Figure]


@flat
@dataclass(frozen=True)
class EqualVolume:
    """Location recall after thinning, in each task, the arm with more findings to the other's number."""

    sides: Annotated[Sides, SPLICED]
    n_tasks: Count
    delta_as_graded: Figure
    baseline_mean: Figure
    treatment_mean: Figure
    delta: Figure


def _can_rematch(tasks: Sequence[Sequence[Scored]]) -> bool:
    return not any(
        scope_problem(cell, "all") or is_too_large_to_match(cell.threads or (), cell.findings or ())
        for cell in (scored.cell for reps in tasks for scored in reps)
    )


def _window_recalls(cell: Cell) -> list[float]:
    if cell.parse_error or not cell.threads:
        return [0.0] * len(WINDOWS)
    near = candidates(cell.threads, cell.findings or (), max(WINDOWS))
    credited = (accept(candidate for candidate in near if candidate.distance <= window) for window in WINDOWS)
    return [round(len(matches) / len(cell.threads), 3) for matches in credited]


def over_tasks(tasks: Sequence[Sequence[Scored]], measure: Measure) -> Bounded:
    values = [fmean(scored.figure(measure) or 0 for scored in reps) for reps in tasks]
    return mean_over_tasks(values).as_share() if values else Bounded()


def chance_credit(row: Row, cells: Sequence[Scored], calibration: Calibration | None) -> ChanceCredit:
    tasks = [] if awaits_credited(cells) else list(by_task(cells, RECALL_JUDGED).values())
    located, judged = over_tasks(tasks, RECALL), over_tasks(tasks, RECALL_JUDGED)
    corrected = calibration.recall_corrected if calibration else None
    basis, real = (RECALL_JUDGED, judged.value) if corrected is None else (RECALL_CORRECTED, corrected)
    windows = [[_window_recalls(scored.cell) for scored in reps] for reps in tasks] if _can_rematch(tasks) else []
    return ChanceCredit(
        row=row,
        n_tasks=len(tasks),
        recall=located,
        recall_judged=judged,
        findings_per_review=mean_or_none(fmean(scored.tally.findings for scored in reps) for reps in tasks),
        # Of the stored figures, so that the three of them add up.
        chance_credit=None if real is None or located.value is None else round(located.value, 4) - round(real, 4),
        chance_credit_basis=basis,
        recall_at_window={
            window: mean_or_none(fmean(rep[index] for rep in reps) for reps in windows)
            for index, window in enumerate(WINDOWS)
        },
    )


def _thinned_recall(cell: Cell, keep: float, rng: random.Random) -> float:
    if keep >= 1 or not cell.threads or not cell.findings:
        return cell.recall or 0.0
    near = candidates(cell.threads, cell.findings, cell.window)
    size, nearby = len(cell.findings), frozenset(candidate.finding for candidate in near)
    draws = (
        rng.sample(range(size), min(int(keep * size + rng.random()), size)) for _ in range(THINNINGS if near else 0)
    )
    kept = Counter(map(nearby.intersection, draws))  # few of the draws differ in what can earn credit
    credited = sum(
        times * len(accept(candidate for candidate in near if candidate.finding in findings))
        for findings, times in kept.items()
    )
    return credited / THINNINGS / len(cell.threads)


def equal_volume(matchup: Matchup, seed: int) -> EqualVolume:
    _, sides = matchup.shared(RECALL)
    usable = [both for both in zip(*sides, strict=True) if _can_rematch(both)]
    rng = random.Random(seed)
    full, thinned = [], []
    for both in usable:
        volumes = [fmean(len(scored.cell.findings or ()) for scored in reps) for reps in both]
        shares = [min(volumes) / volume if volume else 1.0 for volume in volumes]
        full.append([fmean(scored.cell.recall or 0 for scored in reps) for reps in both])
        thinned.append(
            [fmean(_thinned_recall(s.cell, keep, rng) for s in reps) for reps, keep in zip(both, shares, strict=True)]
        )
    return EqualVolume(
        sides=matchup.sides,
        n_tasks=len(usable),
        delta_as_graded=mean_or_none(theirs - ours for ours, theirs in full),
        baseline_mean=mean_or_none(ours for ours, _ in thinned),
        treatment_mean=mean_or_none(theirs for _, theirs in thinned),
        delta=mean_or_none(theirs - ours for ours, theirs in thinned),
    )
