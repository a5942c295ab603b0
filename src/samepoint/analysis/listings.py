"""The lines of the long tables: cells, pairs, and the threads that only one arm caught."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from samepoint.analysis.by_location.comparison import Matchup, Sides
from samepoint.analysis.evidence import Evidence, Scored
from samepoint.analysis.rows import CellFigures
from samepoint.batch.pairs import scope_problem
from samepoint.measures import RECALL_FOUND, RECALL_JUDGED, Measure
from samepoint.records import RELATED, SAME, Line, Outcome, Pair, Row, Thread
from samepoint.storage.stored import HIDDEN, SPLICED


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
    other: Annotated[PairLine | None, HIDDEN]  # the nearest that the other arm came


@dataclass(frozen=True)
class TaskLine:
    sides: Annotated[Sides, SPLICED]
    task: str
    deltas: CellFigures


@dataclass(frozen=True)
class Catches:
    """A thread, and who made its point."""

    task: str
    thread: Thread
    pairs: list[str]  # the ids of its `same point` pairs
    in_doubt: set[Row]  # rows that may have caught it, for all that is known


def list_cells(evidence: Evidence) -> list[CellLine]:
    return [
        CellLine(
            cell=scored.name,
            task=scored.cell.task,
            arm=scored.cell.arm,
            model=scored.cell.model,
            rep=scored.cell.rep,
            n_threads=scored.cell.n_threads,
            n_findings=scored.cell.n_findings,
            found=scored.tally.found,
            matched=scored.tally.matched,
            figures={measure: scored.figure(measure) for measure in evidence.cell_measures},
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
    """Threads that one arm caught in some rep and the other in none. A catch is a `same point` verdict in scope."""
    measure = RECALL_FOUND if matchup.evidence.wide else RECALL_JUDGED
    tasks, sides = matchup.shared(measure)
    in_doubt = [_in_doubt(side, measure) for side in matchup.cells]
    lines = []
    for task, both in zip(tasks, zip(*sides, strict=True), strict=True):
        catches = list(map(_catches, both))
        for side, name in ((1, "treatment"), (0, "baseline")):
            for thread, found in catches[side].items():
                if thread in catches[1 - side] or (task, thread) in in_doubt[1 - side]:
                    continue
                reps = len({scored.name for scored, _, _ in found})
                shown = max(found, key=lambda one: one[1].id in one[0].source.labels)  # prefer one that a person read
                caught = (0, reps) if side else (reps, 0)
                counts = caught[1], len(both[1]), caught[0], len(both[0])
                lines.append(
                    ThreadLine(_pair_line(*shown), matchup.sides, name, *counts, _nearest(both[1 - side], thread))
                )
    return lines


def _nearest(reps: Sequence[Scored], thread: str) -> PairLine | None:
    found = [(scored, *judged) for scored in reps for judged in scored.judged.pairs if repr(judged[0].thread) == thread]
    near = [one for one in found if one[1].credited or one[2].label == RELATED]
    return _pair_line(*max(near, key=lambda one: one[2].label == RELATED)) if near else None


def _in_doubt(cells: Sequence[Scored], measure: Measure) -> set[tuple[str, str]]:
    """In a null cell the arm may well have caught the thread, so that is no miss."""
    return {
        (scored.cell.task, repr(pair.thread))
        for scored in cells
        if scored.exact(measure) is None
        for pair, outcome in scored.judged.pairs
        if outcome.label in (SAME, None)
    }


def _catches(reps: Sequence[Scored]) -> dict[str, list[tuple[Scored, Pair, Outcome]]]:
    found = defaultdict(list)
    for scored in reps:
        for pair, outcome in scored.judged.pairs:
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


def list_catches(evidence: Evidence) -> list[Catches]:
    threads: dict[tuple[str, str], Catches] = {}
    for scored in evidence.cells:
        task, row = scored.cell.task, scored.cell.row
        is_unmeasured = (
            scope_problem(scored.cell, evidence.settings.scope) if evidence.wide else scored.cell.locations != "lines"
        )
        for thread in scored.cell.threads or ():
            if (key := (task, repr(thread.id))) not in threads:
                threads[key] = Catches(task, thread, [], set())
            if is_unmeasured:
                threads[key].in_doubt.add(row)
        for pair, outcome in scored.judged.pairs:
            if outcome.label in (SAME, None) and (entry := threads.get((task, repr(pair.thread)))):
                if outcome.label:
                    entry.pairs.append(pair.id)
                else:
                    entry.in_doubt.add(row)
    return list(threads.values())
