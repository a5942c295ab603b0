"""How much of location recall is chance: by the judge's account, by window, and at equal volume."""

import random
from collections.abc import Callable, Sequence
from statistics import fmean

from samepoint.analysis.comparison import Contrast
from samepoint.analysis.evidence import Evidence, Scored, by_task, mean_or_none, rounded
from samepoint.batch.matching import accept, candidates
from samepoint.batch.pairs import scope_problem
from samepoint.records import Cell, Json, Row
from samepoint.stats.paired import mean_over_tasks

WINDOWS = (0, 2, 5, 10)
THINNINGS = 50


def _over_tasks(tasks: Sequence[Sequence[Scored]], value: Callable[[Scored], float]) -> float | None:
    return mean_or_none(fmean(map(value, reps)) for reps in tasks)


def _can_rematch(tasks: Sequence[Sequence[Scored]]) -> bool:
    return not any(scope_problem(scored.cell, "all") for reps in tasks for scored in reps)


def _window_recalls(cell: Cell) -> list[float]:
    if cell.parse_error or not cell.threads:
        return [0.0] * len(WINDOWS)
    near = candidates(cell.threads, cell.findings or (), max(WINDOWS))
    return [round(len(accept(one for one in near if one.distance <= w)) / len(cell.threads), 3) for w in WINDOWS]


def _with_interval(tasks: Sequence[Sequence[Scored]], measure: str) -> Json:
    values = [fmean(scored.figures[measure] or 0 for scored in reps) for reps in tasks]
    lo, hi = mean_over_tasks(values).share_interval() if values else (None, None)
    return {measure: mean_or_none(values), f"{measure}_lo": rounded(lo), f"{measure}_hi": rounded(hi)}


def chance_credit(evidence: Evidence, calibration: Sequence[Json]) -> list[Json]:
    """Every figure of a row is over the same cells, those with a judged recall, averaged by task."""
    corrections = {Row(entry["arm"], entry["model"]): entry["recall_corrected"] for entry in calibration}
    entries = []
    for row, cells in evidence.by_row.items():
        tasks = list(by_task(cells, "recall_judged").values())
        entry = {
            **row._asdict(),
            "n_tasks": len(tasks),
            **_with_interval(tasks, "recall"),
            **_with_interval(tasks, "recall_judged"),
        }
        basis = "recall_judged" if corrections.get(row) is None else "recall_corrected"
        real = entry["recall_judged"] if basis == "recall_judged" else corrections[row]
        windows = [[_window_recalls(scored.cell) for scored in reps] for reps in tasks if _can_rematch([reps])]
        complete = len(windows) == len(tasks)
        entries.append(
            entry
            | {
                "findings_per_review": _over_tasks(tasks, lambda scored: scored.cell.n_findings or 0),
                "chance_credit": None if real is None else rounded(entry["recall"] - real),
                "chance_credit_basis": basis,
                "recall_at_window": {
                    str(window): mean_or_none(fmean(rep[index] for rep in reps) for reps in windows)
                    if complete
                    else None
                    for index, window in enumerate(WINDOWS)
                },
            }
        )
    return entries


def _thinned_recall(cell: Cell, keep: float, rng: random.Random) -> float:
    if keep >= 1 or not cell.threads or not cell.findings:
        return cell.recall or 0.0
    near = candidates(cell.threads, cell.findings, cell.window)
    size, credited = len(cell.findings), 0
    for _ in range(THINNINGS if near else 0):
        kept = set(rng.sample(range(size), min(int(keep * size + rng.random()), size)))
        credited += len(accept(one for one in near if one.finding in kept))
    return credited / THINNINGS / len(cell.threads)


def equal_volume(contrast: Contrast, seed: int) -> Json:
    """Location recall after thinning, in each task, the arm with more findings to the other's number."""
    _, sides = contrast.shared("recall")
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
    return {
        **contrast.names,
        "n_tasks": len(usable),
        "delta_as_graded": mean_or_none(theirs - ours for ours, theirs in full),
        "baseline_mean": mean_or_none(ours for ours, _ in thinned),
        "treatment_mean": mean_or_none(theirs for _, theirs in thinned),
        "delta": mean_or_none(theirs - ours for ours, theirs in thinned),
    }
