"""The lines of the long tables: cells, pairs, and the threads that only one arm caught."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from samepoint.analysis.by_location.comparison import Matchup
from samepoint.analysis.evidence import Evidence, Scored
from samepoint.analysis.pairing import Sides
from samepoint.analysis.rows import CellFigures
from samepoint.batch.pairs import scope_problem
from samepoint.measures import RECALL_FOUND, RECALL_JUDGED, Measure
from samepoint.records import RELATED, SAME, Line, Outcome, Pair, Row, Thread
from samepoint.storage.stored import HIDDEN, SPLICED

_SIDES = ("baseline", "treatment")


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
                    other=_nearest(reps[other], thread),
                )
                lines.append(line)
    return lines


def _nearest(reps: Sequence[Scored], thread: str) -> PairLine | None:
    near = [
        _pair_line(scored, pair, outcome)
        for scored in reps
        for pair, outcome in scored.judged.pairs
        if (pair.credited or outcome.label == RELATED) and repr(pair.thread) == thread
    ]
    return max(near, key=lambda pair: pair.verdict == RELATED, default=None)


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
