"""Each row's own figures in some part of the evidence: one release, or one month."""

from typing import NamedTuple

from samepoint.analysis.by_location.calibration import calibrate
from samepoint.analysis.by_location.chance import over_tasks
from samepoint.analysis.by_matching.ranking import Ranking
from samepoint.analysis.by_rating.audit import Audit
from samepoint.analysis.evidence import Basis, Evidence, awaits_credited, by_task
from samepoint.measures import RANKED_RECALL, RECALL_JUDGED, Measure
from samepoint.records import Row
from samepoint.storage.marks import Bounded


class OwnFigures(NamedTuple):
    basis: Basis
    n_tasks: int
    values: dict[Measure, Bounded]


def by_verdicts(evidence: Evidence, ranking: Ranking | None) -> dict[Row, OwnFigures]:
    """The ranking's, or with credited pairs alone, recall by location."""
    if evidence.wide or not evidence.has_threads:
        return (
            {one.row: OwnFigures(ranking.basis, ranking.n_tasks, one.figures) for one in ranking.rows}
            if ranking
            else {}
        )
    figures, calibrations = {}, calibrate(evidence)
    for row, cells in evidence.by_row.items():
        if not awaits_credited(cells) and (tasks := list(by_task(cells, RECALL_JUDGED).values())):
            corrected = calibrations[row].corrected if row in calibrations else Bounded()
            is_corrected = corrected.value is not None
            recall = corrected if is_corrected else over_tasks(tasks, RECALL_JUDGED)
            figures[row] = OwnFigures(
                Basis.LABELS if is_corrected else Basis.JUDGE, len(tasks), {RANKED_RECALL: recall}
            )
    return figures


def by_ratings(audit: Audit | None) -> dict[Row, OwnFigures]:
    return {
        worth.row: OwnFigures(
            audit.basis, worth.n_tasks, {measure: own.figure for measure, own in worth.placings.items()}
        )
        for worth in (audit.rows if audit else ())
        if audit
    }
