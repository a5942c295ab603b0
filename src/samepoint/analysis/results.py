"""All the figures of a run."""

from dataclasses import dataclass
from typing import Annotated

from samepoint.analysis import chance, listings, rows
from samepoint.analysis.calibration import Calibration, calibrate, differ, unchecked_rows
from samepoint.analysis.chance import ChanceCredit, EqualVolume
from samepoint.analysis.comparison import Comparison, compare, matchups
from samepoint.analysis.conclusion import Conclusion, conclude
from samepoint.analysis.evidence import Evidence
from samepoint.analysis.quality import Quality, Rating, measure_judge
from samepoint.analysis.rows import Coverage, LeftOut, RowMeans
from samepoint.records import Row
from samepoint.stored import HIDDEN, SPLICED


@dataclass(frozen=True)
class Analysis:
    wide: Annotated[bool, HIDDEN]
    left_out: Annotated[LeftOut, SPLICED]
    rows: list[RowMeans]
    coverage: list[Coverage]
    calibration: Annotated[list[Calibration] | None, HIDDEN]
    uncalibrated_rows: list[Row]
    judge_quality: Quality | None
    comparisons: list[Comparison]
    conclusions: Annotated[list[Conclusion], HIDDEN]
    chance: list[ChanceCredit]
    equal_volume: list[EqualVolume]
    cells: Annotated[list[listings.CellLine], HIDDEN]
    pairs: Annotated[list[listings.PairLine], HIDDEN]
    disagreements: Annotated[list[listings.PairLine], HIDDEN]
    threads: Annotated[list[listings.ThreadLine], HIDDEN]
    tasks: Annotated[list[listings.TaskLine], HIDDEN]


def analyse(evidence: Evidence, baseline: str | None, usd_per_1000: float | None) -> Analysis:
    coverage, calibration = rows.coverage(evidence), calibrate(evidence)
    compared = matchups(evidence, baseline, [entry.row for entry in coverage])
    pairs = listings.list_pairs(evidence)
    ratings = [Rating(pair.label, pair.verdict, pair.task) for pair in pairs if pair.label and pair.verdict]
    return Analysis(
        wide=evidence.wide,
        left_out=rows.left_out(evidence),
        rows=rows.row_means(evidence),
        coverage=coverage,
        calibration=list(calibration.values()) if evidence.has_labels else None,
        uncalibrated_rows=unchecked_rows(evidence, calibration),
        judge_quality=measure_judge(ratings, usd_per_1000) if ratings else None,
        comparisons=compare(compared),
        conclusions=[conclude(matchup, 0.05 / len(compared)) for matchup in compared],
        chance=[chance.chance_credit(row, cells, calibration.get(row)) for row, cells in evidence.by_row.items()],
        equal_volume=[chance.equal_volume(matchup, evidence.settings.seed) for matchup in compared],
        cells=listings.list_cells(evidence),
        pairs=pairs,
        disagreements=[pair for pair in pairs if pair.label and differ(pair.label, pair.verdict)],
        threads=[line for matchup in compared for line in listings.list_threads(matchup)],
        tasks=[line for matchup in compared for line in listings.list_tasks(matchup)],
    )
