"""All the figures of a run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from samepoint.analysis import listings, rows
from samepoint.analysis.by_location import chance
from samepoint.analysis.by_location.calibration import Calibration, Shortfall, calibrate, differ, unchecked_rows
from samepoint.analysis.by_location.chance import ChanceCredit, EqualVolume
from samepoint.analysis.by_location.comparison import Comparison, compare, matchups, shortfalls
from samepoint.analysis.by_matching.ranking import Ranking, rank
from samepoint.analysis.by_matching.sample import ReviewLine, take_sample
from samepoint.analysis.by_matching.slices import Slice, slice_recall
from samepoint.analysis.by_rating.audit import Audit, take_audit
from samepoint.analysis.by_rating.findings import Findings, list_findings
from samepoint.analysis.by_rating.points.additions import Additions, add_up
from samepoint.analysis.changes import doubts_about_changes, doubts_about_dates
from samepoint.analysis.difference.criterion import Criterion
from samepoint.analysis.difference.measuring import measure_differences, measure_worst_cases
from samepoint.analysis.difference.record import Difference
from samepoint.analysis.doubts import doubts_about_an_idle_audit, doubts_about_ratings, doubts_about_verdicts
from samepoint.analysis.evidence import Evidence
from samepoint.analysis.gate import Gate, check_gate
from samepoint.analysis.history import HistoryLine, trace_history
from samepoint.analysis.labellers import Labellers, compare_labellers
from samepoint.analysis.months import MonthLine, Period, list_months, period_of
from samepoint.analysis.pairing import Sides
from samepoint.analysis.quality import LabelledVerdict, Quality, measure_judge
from samepoint.analysis.rows import Coverage, LeftOut, RowMeans
from samepoint.doubts import Doubt
from samepoint.measures import RANKED_RECALL, RECALL_JUDGED, Measure
from samepoint.records import Row
from samepoint.storage.marks import HIDDEN, SPLICED, flat


@flat
@dataclass(frozen=True)
class Analysis:
    wide: Annotated[bool, HIDDEN]
    located: Annotated[bool, HIDDEN]  # whether any cell has lines
    by_a_person: Annotated[bool, HIDDEN]  # whether any label in the tables is a person's
    doubts: list[Doubt]
    left_out: Annotated[LeftOut, SPLICED]
    rows: list[RowMeans]
    coverage: list[Coverage]
    ranking: Annotated[Ranking | None, HIDDEN]
    has_threads: Annotated[bool, HIDDEN]
    lists_pairs: Annotated[bool, HIDDEN]
    people_saw_bots: Annotated[bool, HIDDEN]
    audit: Annotated[Audit | None, HIDDEN]
    findings: Annotated[Findings, HIDDEN]
    differences: Annotated[list[Difference], HIDDEN]
    gate: Annotated[Gate | None, HIDDEN]
    calibration: Annotated[list[Calibration] | None, HIDDEN]
    uncalibrated_rows: list[Row]
    judge_quality: Quality | None  # on credited pairs, if any is labelled
    judge_quality_uncredited: Quality | None  # then on the others, which are drawn at another rate
    labellers: Labellers | None
    comparisons: list[Comparison]
    shortfalls: Annotated[dict[Row, Shortfall], HIDDEN]  # why labels do not correct a row that is compared
    chance: list[ChanceCredit]
    equal_volume: list[EqualVolume]
    history: list[HistoryLine]
    period: Period | None
    months: list[MonthLine]
    additions: Annotated[Additions | None, HIDDEN]
    slices: Annotated[list[Slice], HIDDEN]
    reviews: Annotated[list[ReviewLine], HIDDEN]
    cells: Annotated[list[listings.CellLine], HIDDEN]
    pairs: Annotated[list[listings.PairLine], HIDDEN]
    disagreements: Annotated[list[listings.PairLine], HIDDEN]
    threads: Annotated[list[listings.ThreadLine], HIDDEN]
    every_thread: Annotated[list[listings.Catches], HIDDEN]
    tasks: Annotated[list[listings.TaskLine], HIDDEN]

    @property
    def compared(self) -> list[Sides]:
        return list(dict.fromkeys(comparison.sides for comparison in self.comparisons))

    @property
    def audit_leads(self) -> bool:
        return self.people_saw_bots or not self.has_threads


def _judge_quality(pairs: list[listings.PairLine], usd_per_1000: float | None) -> Quality | None:
    labelled = [LabelledVerdict(pair.label, pair.verdict, pair.task) for pair in pairs if pair.label and pair.verdict]
    return measure_judge(labelled, usd_per_1000) if labelled else None


def _watched(evidence: Evidence, criteria: Sequence[Criterion]) -> list[Measure]:
    """The measures by the judge that the run leads with. A slice is watched as a part of recall."""
    chosen = [criterion for criterion in criteria if not criterion.rests_on_ratings]
    if not evidence.wide:
        return [RECALL_JUDGED] if chosen else []
    return list(dict.fromkeys(RANKED_RECALL if criterion.attribute else criterion.measure for criterion in chosen))


def analyse(
    evidence: Evidence,
    baseline: str | None,
    criteria: Sequence[Criterion],
    usd_per_1000: float | None,
    raised: Sequence[Doubt],
) -> Analysis:
    """`raised` are the doubts that needed no verdict."""
    coverage, calibration, sample = rows.coverage(evidence), calibrate(evidence), take_sample(evidence)
    findings = list_findings(evidence)
    differences = measure_differences(evidence, sample, findings, baseline, criteria) if baseline else []
    compared = matchups(evidence, baseline) if evidence.has_threads else []
    ranking = rank(evidence, sample) if evidence.wide and evidence.has_threads else None
    pairs = listings.list_pairs(evidence)
    on_credited = _judge_quality([pair for pair in pairs if pair.credited], usd_per_1000)
    on_others = _judge_quality([pair for pair in pairs if not pair.credited], usd_per_1000)
    audit, settings, gate = take_audit(evidence, findings), evidence.settings, None
    doubts = [*raised, *doubts_about_verdicts(evidence), *doubts_about_ratings(findings, audit)]
    additions, ratings_lead = add_up(evidence, findings), criteria[0].rests_on_ratings
    doubts += additions.doubts if additions else []
    doubts += [
        *doubts_about_dates(evidence),
        *doubts_about_changes(evidence, findings.by_row, _watched(evidence, criteria)),
    ]
    doubts += [doubt for difference in differences for doubt in difference.doubts]
    if settings.gate is not None:
        doubts += doubts_about_an_idle_audit(audit, baseline) if not (ratings_lead or settings.gate_on) else []
        worst_cases = measure_worst_cases(evidence, sample, findings, baseline, criteria) if baseline else []
        gate = check_gate(differences, worst_cases, settings.gate, doubts, settings.accept or ())
    return Analysis(
        wide=evidence.wide,
        located=any(scored.cell.locations == "lines" for scored in evidence.cells),
        by_a_person=evidence.has_labels and any(scored.was_read_by_a_person for scored in evidence.cells),
        left_out=rows.left_out(evidence),
        rows=rows.row_means(evidence),
        coverage=coverage,
        ranking=ranking,
        has_threads=evidence.has_threads,
        lists_pairs=evidence.lists_pairs,
        people_saw_bots=evidence.people_saw_bots,
        audit=audit,
        findings=findings,
        differences=differences,
        gate=gate,
        doubts=gate.doubts if gate else list(dict.fromkeys(doubts)),
        calibration=list(calibration.values()) if evidence.has_labels else None,
        uncalibrated_rows=unchecked_rows(evidence, calibration),
        judge_quality=on_credited or on_others,
        judge_quality_uncredited=on_others if on_credited else None,
        labellers=compare_labellers(evidence.sources[0].given, {pair.id: pair.verdict for pair in pairs}),
        comparisons=compare(compared),
        shortfalls=shortfalls(compared),
        chance=[chance.chance_credit(row, cells, calibration.get(row)) for row, cells in evidence.by_row.items()],
        equal_volume=[chance.equal_volume(matchup, evidence.settings.seed) for matchup in compared],
        history=trace_history(evidence, sample, criteria[0]),
        period=period_of(evidence),
        months=list_months(evidence, findings, ratings_lead),
        additions=additions,
        slices=slice_recall(evidence, ranking),
        reviews=list(sample.reviews.values()),
        cells=listings.list_cells(evidence),
        pairs=pairs,
        disagreements=[pair for pair in pairs if pair.label and differ(pair.label, pair.verdict)],
        threads=[line for matchup in compared for line in listings.list_threads(matchup)],
        every_thread=listings.list_catches(evidence),
        tasks=[line for matchup in compared for line in listings.list_tasks(matchup)],
    )
