"""The lines of the long tables: cells, pairs, and the threads that only one arm caught."""

from collections import defaultdict
from collections.abc import Sequence

from samepoint.analysis.calibration import differ
from samepoint.analysis.comparison import Contrast
from samepoint.analysis.evidence import Evidence, Scored, rounded
from samepoint.batch.findings import normalise_path
from samepoint.records import SAME, Json, Outcome, Pair


def _whose(scored: Scored) -> Json:
    cell = scored.cell
    return {"cell": scored.name, "task": cell.task, "arm": cell.arm, "model": cell.model, "rep": cell.rep}


def list_cells(evidence: Evidence) -> list[Json]:
    return [
        {**_whose(scored), "n_threads": scored.cell.n_threads, "n_findings": scored.cell.n_findings, **scored.figures}
        for scored in evidence.cells
    ]


def _pair_line(scored: Scored, pair: Pair, outcome: Outcome) -> Json:
    one_file = pair.thread_file == "*" or (pair.file and pair.file == normalise_path(pair.thread_file))
    distance = None
    if one_file and pair.thread_line is not None and pair.line is not None and abs(pair.line) < 10**12:
        distance = abs(pair.thread_line - pair.line)
    return {
        "id": pair.id,
        **_whose(scored),
        "thread": pair.thread,
        "finding": pair.finding,
        "credited": pair.credited,
        "verdict": outcome.label,
        "reason": outcome.reason,
        "error": outcome.error,
        "label": scored.source.labels.get(pair.id),
        "thread_file": pair.thread_file,
        "thread_line": pair.thread_line,
        "file": pair.file,
        "line": pair.line,
        "distance": distance,
        "comment": pair.comment,
        "finding_text": pair.finding_text,
    }


def list_pairs(evidence: Evidence) -> list[Json]:
    return [_pair_line(scored, pair, outcome) for scored in evidence.cells for pair, outcome in scored.judged.pairs]


def disagreements(pairs: Sequence[Json]) -> list[Json]:
    return [pair for pair in pairs if pair["label"] and differ(pair["label"], pair["verdict"])]


def list_threads(contrast: Contrast) -> list[Json]:
    """Threads that one arm caught in some rep and the other in none.

    A catch is a credited `same point` verdict; where nothing is credited, any `same point` verdict in scope.
    """
    credited = any(scored.cell.credited for side in contrast.sides for scored in side) and contrast.paired["recall"]
    measure = "recall_judged" if credited or not contrast.evidence.wide else "recall_found"
    tasks, sides = contrast.shared(measure)
    # In a null cell the other arm may well have caught the thread, so that is no miss.
    in_doubt = [
        {
            (s.cell.task, repr(pair.thread))
            for s in side
            if s.figures[measure] is None
            for pair, outcome in s.judged.pairs
            if outcome.label in (SAME, None)
        }
        for side in contrast.sides
    ]
    lines = []
    for task, both in zip(tasks, zip(*sides, strict=True), strict=True):
        catches = [_catches(reps, credited_only=measure == "recall_judged") for reps in both]
        for side, name in ((1, "treatment"), (0, "baseline")):
            for thread, found in catches[side].items():
                if thread in catches[1 - side] or (task, thread) in in_doubt[1 - side]:
                    continue
                reps = len({scored.name for scored, _, _ in found})
                shown = max(found, key=lambda one: one[1].id in one[0].source.labels)  # prefer one that a person read
                lines.append(
                    {
                        **_pair_line(*shown),
                        **contrast.names,
                        "caught_by": name,
                        "treatment_caught": reps * side,
                        "treatment_reps": len(both[1]),
                        "baseline_caught": reps * (1 - side),
                        "baseline_reps": len(both[0]),
                    }
                )
    return lines


def _catches(reps: Sequence[Scored], credited_only: bool) -> dict[str, list[tuple[Scored, Pair, Outcome]]]:
    found = defaultdict(list)
    for scored in reps:
        for pair, outcome in scored.judged.credited if credited_only else scored.judged.pairs:
            if outcome.label == SAME:
                found[repr(pair.thread)].append((scored, pair, outcome))
    return found


def list_tasks(contrast: Contrast) -> list[Json]:
    """The difference in each paired task, by each measure."""
    lines: dict[str, Json] = {}
    for measure in contrast.measures:
        if paired := contrast.paired[measure]:
            for task, delta in zip(paired.tasks, paired.difference.by_task, strict=True):
                lines.setdefault(task, {**contrast.names, "task": task})[measure] = rounded(delta)
    return [lines[task] for task in sorted(lines)]
