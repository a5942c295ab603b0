"""Each row's means, and an account of every cell that is not in them."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Annotated, Any

from samepoint.analysis.evidence import Evidence, Scored, awaits_credited, has_no_verdict, mean_or_none
from samepoint.batch.cells import GRADER_FAILURE, OTHER_GRADER, WITHOUT_MATCHES
from samepoint.batch.pairs import TOO_LONG, scope_problem
from samepoint.measures import RECALL, RECALL_FOUND, RECALL_JUDGED, Measure, Use, names
from samepoint.records import LABELS, SAME, Outcome, Pair, Row
from samepoint.storage.marks import FOUR_PLACES, HIDDEN, OPTIONAL, SPLICED, Count, Figure, Spliced, flat

CellFigures = Annotated[dict[Measure, float | None], FOUR_PLACES, Spliced(names(Use.ALWAYS, Use.LABELLED, Use.WIDE))]


class Fate(StrEnum):
    READ = auto()
    UNJUDGED = auto()
    NO_GOLD_THREAD = auto()
    NO_LOCATIONS = auto()
    GRADER_FAILURE = auto()
    UNUSABLE_GRADE = auto()
    UNFINISHED = auto()


@flat
@dataclass(frozen=True)
class RowMeans:
    """By dokimi's rule, each is the mean of the cells' three-place figures."""

    row: Annotated[Row, SPLICED]
    cells: Count
    cells_judged: Count
    cells_matched: Annotated[Count | None, OPTIONAL]
    pairs: Count
    counts: dict[str, Count]
    means: CellFigures
    findings_per_review: Figure
    # While pairs await a call: with every open pair against the row, and then for it.
    recall_judged_min: Figure = None
    recall_judged_max: Figure = None
    recall_found_min: Figure = None
    recall_found_max: Figure = None


@flat
@dataclass(frozen=True)
class Coverage:
    """How many of a row's cells gave a judged recall, and why the others did not."""

    row: Annotated[Row, SPLICED]
    fates: Annotated[dict[Fate, Count], Spliced(tuple(Fate))]
    tasks_lacking: list[str]  # that other rows have
    # `fates` reads only the credited pairs. This reads the whole scope, and leaves out what a later run will finish.
    unjudged_in_scope: Annotated[int, HIDDEN] = 0


@dataclass(frozen=True)
class SkippedCell:
    cell: str
    arm: str
    reason: str


@dataclass(frozen=True)
class NotFound:
    cell: str
    thread: Any
    problem: str


@dataclass(frozen=True)
class LeftOut:
    """The counts and lists that name what is not in the figures."""

    replay_cells: Count
    without_matches: Count
    grader_failures: Count
    pairs: Count
    pairs_in_scope: Count
    missing_cells: list[str]
    unsupported_cells: list[str]
    unjudged_cells: list[str]
    unjudged_reasons: dict[str, str]
    skipped_cells: list[SkippedCell]
    not_found: list[NotFound]


def row_means(evidence: Evidence) -> list[RowMeans]:
    import pandas as pd

    measures, rows = evidence.cell_measures, list(evidence.by_row)
    figures = [
        [scored.figure(measure) for measure in measures] for cells in evidence.by_row.values() for scored in cells
    ]
    whose = [number for number, row in enumerate(rows) for _ in evidence.by_row[row]]
    means = pd.DataFrame(figures, index=whose, dtype=float).groupby(level=0).mean().to_numpy().tolist()
    return [_means(row, dict(zip(measures, own, strict=True)), evidence) for row, own in zip(rows, means, strict=True)]


def _means(row: Row, averages: Mapping[Measure, float], evidence: Evidence) -> RowMeans:
    cells = evidence.by_row[row]
    counts = Counter(outcome.label or "unjudged" for scored in cells for _, outcome in scored.judged.credited)
    lacks_credited = counts.total() and counts.total() == counts["unjudged"]
    awaits, means = any(scored.awaited for scored in cells), {}
    lacks_wide = awaits or has_no_verdict(cells)
    for measure in evidence.cell_measures:
        # Cells with no pair are finished for free, so until the others are, a mean over the finished reads low.
        is_void = lacks_wide if measure.use is Use.WIDE else measure.needs_judge and lacks_credited
        means[measure] = None if is_void or math.isnan(averages[measure]) else averages[measure]
    located = [s for s in cells if s.exact(RECALL) is not None and s.tally.threads] if awaits_credited(cells) else []
    reachable = [s for s in cells if s.tally.threads and not scope_problem(s.cell, evidence.settings.scope)]
    in_scope = reachable if awaits and evidence.wide else []
    return RowMeans(
        row=row,
        cells=len(cells),
        cells_judged=sum(scored.exact(RECALL_JUDGED) is not None for scored in cells),
        cells_matched=sum(scored.exact(RECALL_FOUND) is not None for scored in cells) if evidence.wide else None,
        pairs=counts.total(),
        counts={label: counts[label] for label in (*LABELS, "unjudged")},
        means=means,
        findings_per_review=mean_or_none(scored.cell.n_findings for scored in cells),
        recall_judged_min=mean_or_none(_caught(s, s.judged.credited, (SAME,)) for s in located),
        recall_judged_max=mean_or_none(_caught(s, s.judged.credited, (SAME, None)) for s in located),
        recall_found_min=mean_or_none(_caught(s, s.judged.pairs, (SAME,)) for s in in_scope),
        recall_found_max=mean_or_none(_caught(s, s.judged.pairs, (SAME, None)) for s in in_scope),
    )


def _caught(scored: Scored, pairs: Iterable[tuple[Pair, Outcome]], counting: Container[str | None]) -> float:
    return round(
        len({repr(pair.thread) for pair, outcome in pairs if outcome.label in counting}) / scored.tally.threads, 3
    )


def _fate(scored: Scored) -> Fate:
    if scored.exact(RECALL_JUDGED) is not None:
        return Fate.READ
    if scored.cell.locations != "lines" and scored.cell.n_threads:
        return Fate.NO_LOCATIONS
    return Fate.UNJUDGED if scored.cell.n_threads else Fate.NO_GOLD_THREAD


def _stays_unjudged(scored: Scored) -> bool:
    if scored.awaited or scored.tally.found is not None:
        return False
    return any(outcome.label is None for _, outcome in scored.judged.pairs)


def coverage(evidence: Evidence) -> list[Coverage]:
    fates: dict[Row, Counter[Fate]] = defaultdict(Counter, {row: Counter() for row in evidence.rows})
    for scored in evidence.cells:
        fates[scored.cell.row][_fate(scored)] += 1
    for source in evidence.sources:
        for skipped in source.batch.skipped:
            if skipped.kind != OTHER_GRADER and evidence.selects(skipped.task, skipped.row):
                fates[skipped.row][Fate.GRADER_FAILURE if skipped.kind == GRADER_FAILURE else Fate.UNUSABLE_GRADE] += 1
        for missing in source.batch.missing:
            if missing.row and evidence.selects(missing.task, missing.row):
                fates[missing.row][Fate.UNFINISHED] += 1
    tasks = {row: {scored.cell.task for scored in cells} for row, cells in evidence.by_row.items()}
    every = set[str]().union(*tasks.values())
    return [
        Coverage(
            row,
            {fate: counts[fate] for fate in Fate},
            sorted(every.difference(tasks.get(row, ()))),
            sum(map(_stays_unjudged, evidence.by_row.get(row, ()))),
        )
        for row, counts in sorted(fates.items())
    ]


def left_out(evidence: Evidence) -> LeftOut:
    skipped = [
        (source.prefix + cell.name, cell)
        for source in evidence.sources
        for cell in source.batch.skipped
        if evidence.selects(cell.task, cell.row)
    ]
    reasons = {scored.name: why for scored in evidence.cells if (why := _why_unjudged(scored, evidence))}
    return LeftOut(
        replay_cells=len(evidence.cells) + sum(cell.replay for _, cell in skipped),
        without_matches=sum(cell.kind == WITHOUT_MATCHES for _, cell in skipped),
        grader_failures=sum(cell.kind == GRADER_FAILURE and cell.replay for _, cell in skipped),
        pairs=sum(len(scored.cell.credited) for scored in evidence.cells),
        pairs_in_scope=sum(len(scored.judged.pairs) for scored in evidence.cells),
        missing_cells=[
            source.prefix + cell.name
            for source in evidence.sources
            for cell in source.batch.missing
            if evidence.selects(cell.task, cell.row)
        ],
        unsupported_cells=[source.prefix + name for source in evidence.sources for name in source.batch.unsupported],
        unjudged_cells=list(reasons),
        unjudged_reasons=reasons,
        skipped_cells=[SkippedCell(name, cell.arm, cell.reason) for name, cell in skipped],
        not_found=[
            NotFound(scored.name, pair.thread, pair.problem)
            for scored in evidence.cells
            for pair, _ in scored.judged.pairs
            if pair.problem and pair.problem != TOO_LONG
        ],
    )


def _why_unjudged(scored: Scored, evidence: Evidence) -> str | None:
    error = next((outcome.error for _, outcome in scored.judged.pairs if outcome.label is None), None)
    problem = scope_problem(scored.cell, evidence.settings.scope) if evidence.wide else None
    return error or (problem and f"not judged: {problem}")
