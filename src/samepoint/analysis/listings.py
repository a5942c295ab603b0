"""The lines of the long tables: cells, pairs, and the threads that only one arm caught."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from samepoint.analysis.comparison import Matchup, Sides
from samepoint.analysis.evidence import Evidence, Scored
from samepoint.analysis.rows import CellFigures
from samepoint.measures import RECALL, RECALL_FOUND, RECALL_JUDGED, Measure
from samepoint.records import SAME, Line, Outcome, Pair
from samepoint.stored import SPLICED


@dataclass(frozen=True, slots=True)
class CellLine:
    cell: str
    task: str
    arm: str
    model: str
    rep: int
    n_threads: int | None
    n_findings: int | None
    found: int | None
    matched: int | None
    figures: CellFigures


class PairLine(NamedTuple):
    id: str
    cell: str
    task: str
    arm: str
    model: str
    rep: int
    thread: Any
    finding: Any
    credited: bool
    verdict: str | None
    reason: str | None
    error: str | None
    label: str | None
    thread_file: str
    thread_line: Line
    file: str
    line: int | None
    distance: float | None
    comment: str | None
    finding_text: str | None
    votes: tuple[str | None, ...]


@dataclass(frozen=True)
class ThreadLine:
    pair: Annotated[PairLine, SPLICED]
    sides: Annotated[Sides, SPLICED]
    caught_by: str
    treatment_caught: int
    treatment_reps: int
    baseline_caught: int
    baseline_reps: int


@dataclass(frozen=True)
class TaskLine:
    sides: Annotated[Sides, SPLICED]
    task: str
    deltas: CellFigures


def list_cells(evidence: Evidence) -> list[CellLine]:
    return [
        CellLine(
            *(scored.name, scored.cell.task, scored.cell.arm, scored.cell.model, scored.cell.rep),
            *(scored.cell.n_threads, scored.cell.n_findings, scored.tally.found, scored.tally.matched),
            {measure: scored.figure(measure) for measure in evidence.cell_measures},
        )
        for scored in evidence.cells
    ]


def _pair_line(scored: Scored, pair: Pair, outcome: Outcome) -> PairLine:
    cell = scored.cell
    whose = scored.name, cell.task, cell.arm, cell.model, cell.rep
    said = outcome.label, outcome.reason, outcome.error, scored.source.labels.get(pair.id)
    places = pair.thread_file, pair.thread_line, pair.file, pair.line, pair.distance
    which = pair.thread, pair.finding, pair.credited
    return PairLine._make((pair.id, *whose, *which, *said, *places, pair.comment, pair.finding_text, outcome.votes))


def list_pairs(evidence: Evidence) -> list[PairLine]:
    return [_pair_line(scored, pair, outcome) for scored in evidence.cells for pair, outcome in scored.judged.pairs]


def list_threads(matchup: Matchup) -> list[ThreadLine]:
    """Threads that one arm caught in some rep and the other in none.

    A catch is a credited `same point` verdict; where nothing is credited, any `same point` verdict in scope.
    """
    credited = any(scored.cell.credited for side in matchup.cells for scored in side) and matchup.paired[RECALL]
    measure = RECALL_JUDGED if credited or not matchup.evidence.wide else RECALL_FOUND
    tasks, sides = matchup.shared(measure)
    in_doubt = [_in_doubt(side, measure) for side in matchup.cells]
    lines = []
    for task, both in zip(tasks, zip(*sides, strict=True), strict=True):
        catches = [_catches(reps, credited_only=measure is RECALL_JUDGED) for reps in both]
        for side, name in ((1, "treatment"), (0, "baseline")):
            for thread, found in catches[side].items():
                if thread in catches[1 - side] or (task, thread) in in_doubt[1 - side]:
                    continue
                reps = len({scored.name for scored, _, _ in found})
                shown = max(found, key=lambda one: one[1].id in one[0].source.labels)  # prefer one that a person read
                caught = (0, reps) if side else (reps, 0)
                lines.append(
                    ThreadLine(
                        _pair_line(*shown), matchup.sides, name, caught[1], len(both[1]), caught[0], len(both[0])
                    )
                )
    return lines


def _in_doubt(cells: Sequence[Scored], measure: Measure) -> set[tuple[str, str]]:
    """In a null cell the arm may well have caught the thread, so that is no miss."""
    return {
        (scored.cell.task, repr(pair.thread))
        for scored in cells
        if scored.exact(measure) is None
        for pair, outcome in scored.judged.pairs
        if outcome.label in (SAME, None)
    }


def _catches(reps: Sequence[Scored], credited_only: bool) -> dict[str, list[tuple[Scored, Pair, Outcome]]]:
    found = defaultdict(list)
    for scored in reps:
        for pair, outcome in scored.judged.credited if credited_only else scored.judged.pairs:
            if outcome.label == SAME:
                found[repr(pair.thread)].append((scored, pair, outcome))
    return found


def list_tasks(matchup: Matchup) -> list[TaskLine]:
    """The difference in each paired task, by each measure."""
    deltas: dict[str, dict[Measure, float | None]] = defaultdict(dict)
    for measure in matchup.measures:
        if paired := matchup.paired[measure]:
            for task, delta in zip(paired.tasks, paired.difference.by_task, strict=True):
                deltas[task][measure] = delta
    return [TaskLine(matchup.sides, task, deltas[task]) for task in sorted(deltas)]
