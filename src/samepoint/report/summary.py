"""What a run reports, as records: summary.json, the estimate, and the result of drawing a sheet."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

from samepoint.analysis.by_location.calibration import Calibration
from samepoint.analysis.by_matching.ranking import Ranking
from samepoint.analysis.by_rating.audit import Audit
from samepoint.analysis.by_rating.points.additions import Additions
from samepoint.analysis.difference.losses import SliceLosses
from samepoint.analysis.difference.record import Difference
from samepoint.analysis.evidence import Basis
from samepoint.analysis.gate import Gate
from samepoint.analysis.pairing import Sides
from samepoint.analysis.results import Analysis
from samepoint.judging.spend import Spend
from samepoint.records import Json, JudgeName, Row
from samepoint.report import audit as audit_words
from samepoint.report import differences, points, reasons, standings
from samepoint.report.gate import gate_sentence
from samepoint.report.reasons import Namer, namer_for
from samepoint.storage.marks import HIDDEN, OPTIONAL, SPLICED, Bounded, Count, Figure, Usd, flat
from samepoint.storage.stored import plain


@dataclass(frozen=True)
class OtherWay:
    """The same work under the other value of `ask`."""

    ask: str
    calls: Count
    estimated_usd: Usd
    worst_case_usd: Usd


@dataclass(frozen=True)
class EstimatePart:
    """One model's part of the work. `duty` is the setting that chose it."""

    duty: str
    model: str
    subject: str  # pair or finding
    subjects: Count
    to_ask: Count  # of those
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
    parts: list[EstimatePart]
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
    in_other_files: Count  # pairs with a label that is not on this sheet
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
    rating_files: list[Path]
    rank_by: str
    by: tuple[str, ...]
    gate: str | float | None
    gate_on: tuple[str, ...]
    accept: tuple[str, ...]
    baseline: str | None
    seed: int
    also: tuple[Path, ...]
    tasks: tuple[str, ...]
    skip_tasks: tuple[str, ...]
    since: date | None
    until: date | None
    arms: tuple[str, ...]
    models: tuple[str, ...]
    labels_last_named: Annotated[Path | None, OPTIONAL]  # by labels=, in this run or an earlier one
    without_labels: Annotated[bool, HIDDEN] = False


@dataclass(frozen=True)
class NextStep:
    why: str
    command: str


@flat
@dataclass(frozen=True)
class RaterAccount:
    """In summary.json it also has the keys of its part of this run's spend."""

    name: Annotated[JudgeName, SPLICED]
    prompt_version: str


@dataclass(frozen=True)
class Work:
    """run/work.json: what this run rebuilt and spent."""

    stale_cells: Count
    stale_removed: list[str]
    spend: Spend
    raters_spend: Spend | None  # its part of that
    schema_version: Literal["samepoint_work.v1"] = "samepoint_work.v1"


@dataclass(frozen=True)
class Account:
    """How the figures were made, and what to do next."""

    samepoint_version: str
    batch: Path
    judge: JudgeName
    judges: list[str]  # the members of a panel, or the one judge
    prompt_version: str
    screening_judge: bool
    rater: RaterAccount | None
    grouper: JudgeName | None  # the model of `points`
    settings: Shaping
    command: str
    written: Count
    spent_usd_total: Usd
    unpriced_calls_total: Count
    budget_stop: bool
    budget_stopped: list[str]
    stop: str | None
    model_labelled: Count
    warnings: list[str]  # the doubts, as the screen words them
    notes: list[str]
    next: list[NextStep]


@flat
@dataclass(frozen=True)
class WordedCalibration:
    figures: Annotated[Calibration, SPLICED]
    kappa_note: str | None
    corrected_note: str | None


@flat
@dataclass(frozen=True)
class WordedDifference:
    """The treatment less the baseline, with a 95% interval. `lost` and `gained` count people's comments."""

    sides: Annotated[Sides, SPLICED]
    measure: str
    basis: Basis
    sentence: str
    n_tasks: Count
    delta: Figure
    lo: Figure
    hi: Figure
    uncorrected_delta: Figure
    lost: Count | None
    gained: Count | None
    by: list[SliceLosses]
    unseen: list[str]

    @classmethod
    def of(cls, difference: Difference) -> "WordedDifference":
        delta, lo, hi = difference.shift.estimate.bounded() if difference.shift else Bounded()
        losses = difference.losses
        return cls(
            sides=difference.sides,
            measure=str(difference.criterion),
            basis=difference.basis,
            sentence=differences.sentence(difference),
            n_tasks=difference.n_tasks,
            delta=delta,
            lo=lo,
            hi=hi,
            uncorrected_delta=difference.uncorrected.estimate.value if difference.uncorrected else None,
            lost=len(losses.lost) if losses else None,
            gained=len(losses.gained) if losses else None,
            by=losses.slices if losses else [],
            unseen=[unseen.name for unseen in difference.unseen],
        )


@flat
@dataclass(frozen=True)
class WordedUnranked:
    row: Annotated[Row, SPLICED]
    reason: str


@flat
@dataclass(frozen=True)
class WordedRanking:
    sentence: str
    figures: Annotated[Ranking, SPLICED]
    unranked: list[WordedUnranked]


@flat
@dataclass(frozen=True)
class WordedAudit:
    sentence: str
    figures: Annotated[Audit, SPLICED]


@flat
@dataclass(frozen=True)
class WordedPoints:
    sentence: str
    figures: Annotated[Additions, SPLICED]


@dataclass(frozen=True)
class WordedGate:
    passed: bool
    basis: Basis
    sentence: str
    labels_needed: Count | None  # of each row in all, for a pass at this difference
    ratings_needed: Count | None

    @classmethod
    def of(cls, gate: Gate, name: Namer) -> "WordedGate":
        return cls(gate.passed, gate.basis, gate_sentence(gate, name), gate.labels_needed, gate.ratings_needed)


@flat
@dataclass(frozen=True)
class Summary:
    """All of summary.json that stays the same until a figure changes."""

    run: Annotated[Account, SPLICED]
    figures: Annotated[Analysis, SPLICED]
    calibration: list[WordedCalibration] | None
    differences: list[WordedDifference]
    ranking: WordedRanking | None
    audit: WordedAudit | None
    points: WordedPoints | None
    gate: WordedGate | None
    schema_version: Literal["samepoint_summary.v1"] = "samepoint_summary.v1"

    @property
    def finished(self) -> list[Difference]:
        """The differences to show. A stop hides only those that it left unfinished."""
        return [one for one in self.figures.differences if one.is_finished or not self.run.stop]

    @classmethod
    def of(cls, run: Account, figures: Analysis) -> "Summary":
        calibration = [
            WordedCalibration(entry, reasons.no_kappa(entry), reasons.shortfall(entry.caveat) if entry.caveat else None)
            for entry in figures.calibration or ()
        ]
        name, ranking, gate = namer_for(figures), None, None
        if figures.ranking:
            unranked = [WordedUnranked(entry.row, standings.why_unranked(entry)) for entry in figures.ranking.unranked]
            headline = standings.headline(figures.ranking, name, run.settings.baseline)
            sentence = standings.NO_REVIEWER if figures.lists_pairs else headline
            ranking = WordedRanking(sentence, figures.ranking, unranked)
        audit = None
        if figures.audit:
            is_compared = any(difference.criterion.rests_on_ratings for difference in figures.differences)
            audit = WordedAudit(audit_words.headline(figures.audit, name, not is_compared), figures.audit)
        added = figures.additions
        if figures.gate:
            gate = WordedGate.of(figures.gate, name)
        return cls(
            run=run,
            figures=figures,
            calibration=None if figures.calibration is None else calibration,
            differences=list(map(WordedDifference.of, figures.differences)),
            ranking=ranking,
            audit=audit,
            points=WordedPoints(" ".join(points.headline(added, name)), added) if added else None,
            gate=gate,
        )


@dataclass(frozen=True)
class Tabulation:
    """run/figures.json: the summary's figures and their words, made with the tables."""

    fingerprint: str  # of them, and of all that they were made from
    files: dict[str, str]  # the digest of each table and page
    summary: Json
    subject: str  # who judged what
    screen: list[str]
    brief: str
    closed_gate: str | None  # its sentence
    schema_version: Literal["samepoint_figures.v1"] = "samepoint_figures.v1"


@flat
@dataclass(frozen=True)
class SummaryFile:
    """_judged/summary.json. Later releases may add keys."""

    summary: Annotated[Summary, SPLICED]
    stale_cells: Count
    stale_removed: list[str]
    spend: Annotated[Spend, SPLICED]


def whole_summary(figures: Tabulation, work: Work) -> Json:
    """As SummaryFile describes it."""
    rater = figures.summary["rater"] and figures.summary["rater"] | plain(work.raters_spend)
    own = {"stale_cells": work.stale_cells, "stale_removed": work.stale_removed, "rater": rater}
    whole: Json = figures.summary | own | plain(work.spend)
    return whole
