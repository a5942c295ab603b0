"""One arm against the baseline, on one model, task by task."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from samepoint.analysis.calibration import corrected, outdated_draw
from samepoint.analysis.evidence import WIDE_MEASURES, Evidence, Scored, by_task, rounded, task_means
from samepoint.records import Json, Row
from samepoint.stats.correction import Corrected
from samepoint.stats.paired import holm, sign_flip_p, signs


@dataclass(frozen=True)
class Paired:
    tasks: list[str]
    baseline: Corrected
    treatment: Corrected

    @cached_property
    def difference(self) -> Corrected:
        return self.treatment - self.baseline


class Contrast:
    def __init__(self, evidence: Evidence, baseline: Row, treatment: Row) -> None:
        self.evidence, self.baseline, self.treatment = evidence, baseline, treatment
        self.sides = [evidence.by_row.get(row, []) for row in (baseline, treatment)]
        self.measures = ["recall", "recall_judged", *["recall_corrected"] * evidence.has_labels]
        self.measures += WIDE_MEASURES if evidence.wide else ()
        self.paired = {measure: self._pair(measure) for measure in {*self.measures, "recall_corrected"}}

    @property
    def names(self) -> Json:
        return {"baseline": self.baseline.arm, "treatment": self.treatment.arm, "model": self.treatment.model}

    def shared(self, measure: str) -> tuple[list[str], list[list[list[Scored]]]]:
        """The tasks in which both arms report the measure, and each arm's cells in them."""
        ours, theirs = (by_task(cells, measure) for cells in self.sides)
        tasks = [task for task in ours if task in theirs]
        return tasks, [[side[task] for task in tasks] for side in (ours, theirs)]

    def _pair(self, measure: str) -> Paired | None:
        if measure == "recall_corrected":
            return self._weighted("recall_judged", with_labels=True)
        ours, theirs = (task_means(cells, measure) for cells in self.sides)
        tasks = [task for task in ours if task in theirs]
        return Paired(tasks, *(Corrected([side[t] for t in tasks], ()) for side in (ours, theirs))) if tasks else None

    def _weighted(self, reporting: str, with_labels: bool, favour_treatment: bool = False) -> Paired | None:
        if with_labels and any(map(outdated_draw, self.sides)):
            return None
        tasks, (ours, theirs) = self.shared(reporting)
        baseline = corrected(ours, not favour_treatment, with_labels)
        treatment = corrected(theirs, favour_treatment, with_labels)
        return Paired(tasks, baseline, treatment) if baseline and treatment else None

    def bound(self, measure: str, favour_treatment: bool) -> Paired | None:
        """The comparison with the null cells back in, and every unjudged pair counted for one arm."""
        if not any(scored.judged.counts["unjudged"] for cells in self.sides for scored in cells):
            return self.paired[measure]
        return self._weighted("recall", measure == "recall_corrected", favour_treatment)

    def unpaired(self, measure: str) -> list[str]:
        models = [cell for source in self.evidence.sources for cell in source.batch.finished]
        ran = {
            c.task for c in models if c.row in (self.baseline, self.treatment) and self.evidence.selects(c.task, None)
        }
        return sorted(ran - set(self.shared("recall_judged" if measure == "recall_corrected" else measure)[0]))


def contrasts(evidence: Evidence, baseline: str | None, rows: Sequence[Row]) -> list[Contrast]:
    return [
        Contrast(evidence, Row(baseline, row.model), row)
        for row in sorted(rows)
        if baseline is not None and row.arm != baseline and Row(baseline, row.model) in rows
    ]


def _compare(contrast: Contrast, measure: str) -> Json:
    paired = contrast.paired[measure]
    deltas = paired.difference.by_task if paired else []
    estimate = paired.difference.estimate() if paired else None
    lo, hi = estimate.interval() if estimate else (None, None)
    bounded = measure in ("recall_judged", "recall_corrected")
    against, favoured = (contrast.bound(measure, side) if bounded else None for side in (False, True))
    p = sign_flip_p(deltas)
    return {
        **contrast.names,
        "measure": measure,
        "corrected": measure == "recall_corrected",
        "n_tasks": len(deltas),
        "baseline_mean": paired and rounded(fmean(paired.baseline.by_task)),
        "treatment_mean": paired and rounded(fmean(paired.treatment.by_task)),
        "delta": estimate and rounded(estimate.value),
        "lo": rounded(lo),
        "hi": rounded(hi),
        "p": p and float(f"{p:.6g}"),
        **dict(zip(("up", "down", "tied"), signs(deltas), strict=True)),
        "delta_unjudged_against": against and rounded(fmean(against.difference.by_task)),
        "delta_unjudged_for": favoured and rounded(fmean(favoured.difference.by_task)),
        "unpaired_tasks": contrast.unpaired(measure),
    }


def compare(all_contrasts: Sequence[Contrast]) -> list[Json]:
    entries = [_compare(contrast, measure) for contrast in all_contrasts for measure in contrast.measures]
    for measure in {entry["measure"] for entry in entries}:
        family = [entry for entry in entries if entry["measure"] == measure]
        for entry, adjusted in zip(family, holm([entry["p"] for entry in family]), strict=True):
            entry["p_holm"] = adjusted and float(f"{adjusted:.6g}")
    return entries
