"""The lines of the long tables: cells, pairs, and the threads that only one arm caught."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple

from samepoint.analysis.by_location.comparison import Matchup
from samepoint.analysis.evidence import Evidence, Scored
from samepoint.analysis.pairing import Sides
from samepoint.analysis.rows import CellFigures
from samepoint.batch.gold import by_id
from samepoint.batch.pairs import scope_problem
from samepoint.measures import RECALL_FOUND, RECALL_JUDGED, Measure
from samepoint.records import SAME, Attributes, Line, Outcome, Pair, Row, Thread
from samepoint.storage.marks import SPLICED, flat

_SIDES = ("baseline", "treatment")


@flat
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
    cost_usd: float | None
    seconds: float | None


@flat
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
    is_two_way: bool


@flat
@dataclass(frozen=True)
class ThreadLine:
    pair: Annotated[PairLine, SPLICED]
    sides: Annotated[Sides, SPLICED]
    caught_by: str
    treatment_caught: int
    treatment_reps: int
    baseline_caught: int
    baseline_reps: int


@flat
@dataclass(frozen=True)
class TaskLine:
    sides: Annotated[Sides, SPLICED]
    task: str
    deltas: CellFigures


@dataclass(frozen=True)
class Catches:
    """A thread, with the rows that made its point and those that did not. Any other row was not measured on it."""

    task: str
    thread: Thread
    attributes: Attributes  # its task's too
    caught: set[Row]
    missed: set[Row]
    awaited: set[Row]  # a later run will judge them on it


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
            cost_usd=scored.cell.cost_usd,
            seconds=scored.cell.seconds,
        )
        for scored in evidence.cells
    ]


def _pair_line(scored: Scored, pair: Pair, outcome: Outcome) -> PairLine:
    return PairLine(
        id=pair.id,
        cell=scored.name,
        task=scored.cell.task,
        arm=scored.cell.arm,
        model=scored.cell.model,
        rep=scored.cell.rep,
        thread=pair.thread,
        finding=pair.finding,
        credited=pair.credited,
        verdict=outcome.label,
        reason=outcome.reason,
        error=outcome.error,
        label=scored.source.labels.get(pair.id),
        thread_file=pair.thread_file,
        thread_line=pair.thread_line,
        file=pair.file,
        line=pair.line,
        distance=pair.distance,
        comment=pair.comment,
        finding_text=pair.finding_text,
        votes=outcome.votes,
        is_two_way=outcome.is_two_way,
    )


def list_pairs(evidence: Evidence) -> list[PairLine]:
    return [_pair_line(scored, pair, outcome) for scored in evidence.cells for pair, outcome in scored.judged.pairs]


def list_threads(matchup: Matchup) -> list[ThreadLine]:
    """Threads that one arm caught in some rep and the other in none. A catch is a `same point` verdict in scope."""
    measure = RECALL_FOUND if matchup.evidence.wide else RECALL_JUDGED
    tasks, sides = matchup.shared(measure)
    in_doubt = dict(zip(_SIDES, (_in_doubt(side, measure) for side in matchup.cells), strict=True))
    lines = []
    for task, baseline, treatment in zip(tasks, *sides, strict=True):
        reps = {"baseline": baseline, "treatment": treatment}
        catches = {side: _catches(reps[side]) for side in _SIDES}
        for side, other in (("treatment", "baseline"), ("baseline", "treatment")):
            for thread, found in catches[side].items():
                if thread in catches[other] or (task, thread) in in_doubt[other]:
                    continue
                caught = {side: len({pair.cell for pair in found}), other: 0}
                line = ThreadLine(
                    pair=max(found, key=lambda pair: pair.label is not None),  # prefer one that a person read
                    sides=matchup.sides,
                    caught_by=side,
                    treatment_caught=caught["treatment"],
                    treatment_reps=len(treatment),
                    baseline_caught=caught["baseline"],
                    baseline_reps=len(baseline),
                )
                lines.append(line)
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


def _catches(reps: Sequence[Scored]) -> dict[str, list[PairLine]]:
    found = defaultdict(list)
    for scored in reps:
        for pair, outcome in scored.judged.pairs:
            if outcome.label == SAME:
                found[repr(pair.thread)].append(_pair_line(scored, pair, outcome))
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
    """A row caught a thread if any of its reps did, and missed it only if none may have."""
    threads: dict[tuple[str, str], Catches] = {}
    in_doubt: set[tuple[str, str, Row]] = set()
    for scored in evidence.cells:
        cell, found = scored.cell, scored.found
        is_unread = scope_problem(cell, evidence.settings.scope) if evidence.wide else cell.locations != "lines"
        is_out_of_reach = scored.is_out_of_reach(evidence.settings.scope)
        unjudged = {repr(pair.thread) for pair, outcome in scored.judged.pairs if outcome.label is None}
        for key, thread in by_id(cell.threads or ()).items():
            if (cell.task, key) not in threads:
                attributes = cell.attributes + thread.attributes
                threads[cell.task, key] = Catches(cell.task, thread, attributes, set(), set(), set())
            entry = threads[cell.task, key]
            (entry.caught if key in found else entry.missed).add(cell.row)
            if is_unread or is_out_of_reach or key in unjudged:
                in_doubt.add((cell.task, key, cell.row))
            if scored.awaited and key in unjudged:
                entry.awaited.add(cell.row)
    for task, key, row in in_doubt:
        threads[task, key].missed.discard(row)
    return [replace(one, missed=one.missed - one.caught, awaited=one.awaited - one.caught) for one in threads.values()]
