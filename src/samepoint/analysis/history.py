"""Each reviewer's releases against its first, since small losses pass a gate one by one and still add up."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Annotated

from samepoint.analysis import figures
from samepoint.analysis.by_matching.ranking import rank
from samepoint.analysis.by_matching.sample import Sample
from samepoint.analysis.by_matching.slices import slice_recall
from samepoint.analysis.by_rating.audit import take_audit
from samepoint.analysis.by_rating.findings import Findings, list_findings
from samepoint.analysis.difference.criterion import Criterion
from samepoint.analysis.difference.measuring import measure_differences
from samepoint.analysis.difference.record import Difference
from samepoint.analysis.evidence import Basis, Evidence
from samepoint.records import Row
from samepoint.storage.marks import FOUR_PLACES, HIDDEN, SPLICED, Bounded, Count, Figure, flat


@flat
@dataclass(frozen=True)
class HistoryLine:
    """A line of history.tsv. `value` is on the release's own pull requests, and `delta` on those of both."""

    reviewer: str
    row: Annotated[Row, SPLICED]
    measure: str
    value: Figure
    lo: Figure
    hi: Figure
    basis: Basis | None
    n_tasks: Count
    delta: Annotated[Bounded, FOUR_PLACES]
    is_latest: Annotated[bool, HIDDEN]
    difference: Annotated[Difference | None, HIDDEN]


def trace_history(evidence: Evidence, sample: Sample, criterion: Criterion) -> list[HistoryLine]:
    """Of every arm that is named NAME@X, whichever arms are selected."""
    releases = defaultdict(list)
    for arm in sorted({arm for source in evidence.sources for arm in source.batch.arms}, key=_naturally):
        if match := re.fullmatch(r"(.+)@([^@]+)", arm):
            releases[match[1]].append(arm)
    replayed = {release.arm for source in evidence.sources for release in source.batch.releases.releases}
    replayed_last = replayed - evidence.settings.superseded
    lines = []
    for reviewer, arms in releases.items():
        latest = next((arm for arm in arms if arm in replayed_last), arms[-1])
        own = evidence.narrowed(arms=tuple(arms), baseline=None)
        findings = list_findings(own) if criterion.rests_on_ratings else Findings({}, 0)
        against_first = {
            one.sides.treatment_row: one for one in measure_differences(own, sample, findings, arms[0], [criterion])
        }
        for row in sorted(own.rows, key=lambda row: arms.index(row.arm)):
            basis, n_tasks, value = _own_figure(own, row, sample, findings, criterion)
            difference = against_first.get(row)
            delta = difference.shift.estimate.bounded() if difference and difference.shift else Bounded()
            lines.append(
                HistoryLine(reviewer, row, str(criterion), *value, basis, n_tasks, delta, row.arm == latest, difference)
            )
    return lines


def _naturally(arm: str) -> list[tuple[int, str]]:
    """2 comes before 10."""
    parts = re.split(r"([0-9]+)", arm)
    return [(len(part.lstrip("0")), part.lstrip("0")) if index % 2 else (0, part) for index, part in enumerate(parts)]


def _own_figure(
    evidence: Evidence, row: Row, sample: Sample, findings: Findings, criterion: Criterion
) -> tuple[Basis | None, int, Bounded]:
    by = (criterion.attribute,) if criterion.attribute else None
    alone = evidence.narrowed(arms=(row.arm,), models=(row.model,), by=by, rank_by="recall")
    if criterion.rests_on_ratings:
        own = figures.by_ratings(take_audit(alone, replace(findings, by_row={row: findings.by_row.get(row, [])})))
    else:
        ranking = rank(alone, sample) if alone.wide else None
        for part in slice_recall(alone, ranking):
            if part.value.lower() == criterion.value.lower():
                return Basis.JUDGE, part.n_tasks, Bounded(part.recall_found, part.lo, part.hi)
        own = figures.by_verdicts(alone, ranking)
    if row not in own or criterion.measure not in own[row].values:
        return None, 0, Bounded()
    return own[row].basis, own[row].n_tasks, own[row].values[criterion.measure]
