"""Whether each treatment may ship. A gate never passes on what it did not see."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from samepoint.analysis.by_location.calibration import shortfall
from samepoint.analysis.by_location.comparison import Matchup
from samepoint.analysis.by_matching.ranking import Basis, Ranking
from samepoint.analysis.evidence import Evidence
from samepoint.measures import RECALL_CORRECTED, RECALL_JUDGED, Measure
from samepoint.records import Row
from samepoint.stats.paired import TIE, Estimate, t_quantile


class Fault(Enum):
    NOT_COMPARED = auto()
    UNJUDGED = auto()
    LACKS_TASKS = auto()
    NO_INTERVAL = auto()
    WORSE = auto()
    MAY_BE_WORSE = auto()


@dataclass(frozen=True)
class Check:
    treatment: Row
    fault: Fault | None
    measure: Measure | None = None
    basis: Basis = Basis.JUDGE
    difference: Estimate | None = None
    names: Sequence[str] = ()  # of the unjudged cells, or of the tasks that it lacks
    would_catch: float | None = None  # the smallest regression that fails four times in five


@dataclass(frozen=True)
class Gate:
    baseline: str
    margin: float | None  # None is `worse`
    alpha: float
    checks: list[Check]

    @property
    def passed(self) -> bool:
        return bool(self.checks) and not any(check.fault for check in self.checks)

    @property
    def basis(self) -> Basis:
        return Basis.LABELS if {check.basis for check in self.checks} == {Basis.LABELS} else Basis.JUDGE


def check_gate(
    evidence: Evidence, baseline: str, rows: Sequence[Row], matchups: Sequence[Matchup], ranking: Ranking | None
) -> Gate:
    setting, treatments = evidence.settings.gate, [row for row in rows if row.arm != baseline]
    margin, alpha = None if isinstance(setting, str) else setting, 0.05 / (len(treatments) or 1)
    checks = {one.treatment: _decided(_measured(one, ranking), one, margin, alpha) for one in matchups}
    return Gate(baseline, margin, alpha, [checks.get(row) or Check(row, Fault.NOT_COMPARED) for row in treatments])


def _measured(matchup: Matchup, ranking: Ranking | None) -> Check:
    if ranking:
        between = ranking.between(matchup.treatment, matchup.baseline)
        return Check(matchup.treatment, None, ranking.measure, ranking.basis, between[0] if between else None)
    paired = matchup.paired[RECALL_CORRECTED]
    if paired and matchup.evidence.has_labels and not any(map(shortfall, matchup.cells)):
        return Check(matchup.treatment, None, RECALL_CORRECTED, Basis.LABELS, paired.difference.estimate())
    paired = matchup.paired[RECALL_JUDGED]
    return Check(matchup.treatment, None, RECALL_JUDGED, Basis.JUDGE, paired.difference.estimate() if paired else None)


def _decided(check: Check, matchup: Matchup, margin: float | None, alpha: float) -> Check:
    if unjudged := [scored.name for side in matchup.cells for scored in side if scored.is_unjudged]:
        return replace(check, fault=Fault.UNJUDGED, difference=None, names=unjudged)
    ours, theirs = ({scored.cell.task for scored in side} for side in matchup.cells)
    if lacking := sorted(ours - theirs):
        return replace(check, fault=Fault.LACKS_TASKS, names=lacking)
    lo, hi = check.difference.interval(alpha) if check.difference else (None, None)
    if check.difference is None or lo is None or hi is None:
        return replace(check, fault=Fault.NO_INTERVAL)
    if margin is None:
        fault = Fault.WORSE if hi < -TIE else None
    else:
        fault = None if lo > margin + TIE else Fault.MAY_BE_WORSE
    return replace(check, fault=fault, would_catch=_would_catch(check.difference, margin, alpha))


def _would_catch(difference: Estimate, margin: float | None, alpha: float) -> float | None:
    error = math.sqrt(difference.variance or 0)
    if error < TIE:
        return None
    reach, power = (error * t_quantile(level, difference.n_tasks) for level in (1 - alpha / 2, 0.8))
    return reach + power if margin is None else max(power - reach - margin, 0.0)
