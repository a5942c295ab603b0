"""What a run reports, as records: summary.json, the estimate, and the result of drawing a sheet."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from samepoint.analysis.by_location.calibration import Calibration
from samepoint.analysis.by_location.comparison import Sides
from samepoint.analysis.by_location.conclusion import Decision, Prospect
from samepoint.analysis.by_matching.ranking import Basis, Ranking
from samepoint.analysis.results import Analysis
from samepoint.judging.spend import Spend
from samepoint.records import JudgeName, Row
from samepoint.report import reasons, standings
from samepoint.report.gate import gate_sentence
from samepoint.report.reasons import namer
from samepoint.storage.stored import SPLICED, Count, Usd


@dataclass(frozen=True)
class OtherWay:
    """The same work under the other value of `ask`."""

    ask: str
    calls: Count
    estimated_usd: Usd
    worst_case_usd: Usd


@dataclass(frozen=True)
class CostEstimate:
    """What -n prints under json=true, and what `samepoint.plan` returns."""

    judge: JudgeName
    cells: Count
    stale_cells: Count
    pairs: Count
    to_judge: Count  # pairs
    calls: Count
    submitted: Count
    resting: Count
    shards: Count
    estimated_usd: Usd
    worst_case_usd: Usd
    other_way: OtherWay | None
    notes: list[str]
    schema_version: Literal["samepoint_estimate.v1"] = "samepoint_estimate.v1"


@dataclass(frozen=True)
class SheetResult:
    """What `sheet` and `resheet` print under json=true."""

    sheet: Path
    page: Path
    copy: Path | None
    kept: Count
    dropped: Count
    to_label: Count
    reviews: Count | None  # null for a sheet of pairs
    model_labelled: Count  # rows that moved to a file of their own
    schema_version: Literal["samepoint_sheet_result.v1"] = "samepoint_sheet_result.v1"


@dataclass(frozen=True)
class Shaping:
    """The settings that shaped the figures."""

    base_url: str | None
    effort: str | None
    ask: str
    rubric: str | None  # its text
    context: str
    max_tokens: int
    scope: str
    labels: Path | None
    label_files: list[Path]
    rank_by: str
    by: tuple[str, ...]
    gate: str | float | None
    baseline: str | None
    seed: int
    also: tuple[Path, ...]
    tasks: tuple[str, ...]
    skip_tasks: tuple[str, ...]
    models: tuple[str, ...]


@dataclass(frozen=True)
class NextStep:
    why: str
    command: str


@dataclass(frozen=True)
class Account:
    """What a run did, and what to do next."""

    samepoint_version: str
    batch: Path
    judge: JudgeName
    judges: list[str]  # the members of a panel, or the one judge
    prompt_version: str
    screening_judge: bool
    settings: Shaping
    command: str
    written: Count
    stale_cells: Count
    stale_removed: list[str]
    spend: Annotated[Spend, SPLICED]
    spent_usd_total: Usd
    unpriced_calls_total: Count
    budget_stop: bool
    budget_stopped: list[str]
    stop: str | None
    model_labelled: Count
    warnings: list[str]  # those of the notes that put a figure in doubt
    notes: list[str]
    next: list[NextStep]


@dataclass(frozen=True)
class WordedCalibration:
    figures: Annotated[Calibration, SPLICED]
    kappa_note: str | None
    corrected_note: str | None


@dataclass(frozen=True)
class WordedConclusion:
    sides: Annotated[Sides, SPLICED]
    conclusion: Decision
    sentence: str
    warnings: list[str]
    outlook: Prospect | None


@dataclass(frozen=True)
class WordedUnranked:
    row: Annotated[Row, SPLICED]
    reason: str


@dataclass(frozen=True)
class WordedRanking:
    sentence: str
    figures: Annotated[Ranking, SPLICED]
    unranked: list[WordedUnranked]


@dataclass(frozen=True)
class WordedGate:
    passed: bool
    basis: Basis
    sentence: str


@dataclass(frozen=True)
class Summary:
    """_judged/summary.json. Later releases may add keys."""

    run: Annotated[Account, SPLICED]
    figures: Annotated[Analysis, SPLICED]
    calibration: list[WordedCalibration] | None
    conclusions: list[WordedConclusion]
    ranking: WordedRanking | None
    gate: WordedGate | None
    schema_version: Literal["samepoint_summary.v1"] = "samepoint_summary.v1"

    @classmethod
    def of(cls, run: Account, figures: Analysis) -> "Summary":
        calibration = [
            WordedCalibration(one, reasons.no_kappa(one), reasons.shortfall(one.caveat) if one.caveat else None)
            for one in figures.calibration or ()
        ]
        conclusions = [
            WordedConclusion(one.sides, one.decision, reasons.conclusion(one), reasons.warnings(one), one.prospect)
            for one in figures.conclusions
        ]
        name, ranking, gate = namer(entry.row for entry in figures.coverage), None, None
        if figures.ranking:
            unranked = [WordedUnranked(one.row, standings.why_unranked(one)) for one in figures.ranking.unranked]
            ranking = WordedRanking(standings.headline(figures.ranking, name), figures.ranking, unranked)
        if figures.gate:
            gate = WordedGate(figures.gate.passed, figures.gate.basis, gate_sentence(figures.gate, name))
        return cls(run, figures, None if figures.calibration is None else calibration, conclusions, ranking, gate)
