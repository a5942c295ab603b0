"""Each row's means, and an account of every cell that is not in them."""

from collections import Counter, defaultdict

from samepoint.analysis.evidence import WIDE_MEASURES, Evidence, Scored, mean_or_none
from samepoint.batch.cells import GRADER_FAILURE, OTHER_GRADER, WITHOUT_MATCHES
from samepoint.batch.pairs import TOO_LONG, scope_problem
from samepoint.records import LABELS, Json, Row

FATES = ("read", "unjudged", "no_gold_thread", "no_locations", "grader_failure", "unusable_grade", "unfinished")


def summarise_rows(evidence: Evidence) -> list[Json]:
    measures = ("recall", "recall_judged", *(WIDE_MEASURES if evidence.wide else ()))
    rows = []
    for row, cells in evidence.by_row.items():
        counts = Counter(outcome.label or "unjudged" for scored in cells for _, outcome in scored.judged.credited)
        matched = sum(scored.figures.get("recall_matched") is not None for scored in cells)
        rows.append(
            {
                **row._asdict(),
                "cells": len(cells),
                "cells_judged": sum(scored.figures["recall_judged"] is not None for scored in cells),
                **({"cells_matched": matched} if evidence.wide else {}),
                "pairs": counts.total(),
                "counts": {label: counts[label] for label in (*LABELS, "unjudged")},
                **{measure: mean_or_none(scored.figures[measure] for scored in cells) for measure in measures},
                "findings_per_review": mean_or_none(scored.cell.n_findings for scored in cells),
            }
        )
    return rows


def _fate(scored: Scored) -> str:
    if scored.figures["recall_judged"] is not None:
        return "read"
    if scored.cell.locations != "lines":
        return "no_locations"
    return "unjudged" if scored.cell.n_threads else "no_gold_thread"


def coverage(evidence: Evidence) -> list[Json]:
    """For each row, how many cells gave a judged recall, and why the others did not."""
    fates: dict[Row, Counter[str]] = defaultdict(Counter)
    for scored in evidence.cells:
        fates[scored.cell.row][_fate(scored)] += 1
    for source in evidence.sources:
        for skipped in source.batch.skipped:
            if skipped.kind != OTHER_GRADER and evidence.selects(skipped.task, skipped.model):
                fates[skipped.row]["grader_failure" if skipped.kind == GRADER_FAILURE else "unusable_grade"] += 1
        for missing in source.batch.missing:
            if missing.row and evidence.selects(missing.task, missing.row.model):
                fates[missing.row]["unfinished"] += 1
    return [{**row._asdict(), **{fate: counts[fate] for fate in FATES}} for row, counts in sorted(fates.items())]


def left_out(evidence: Evidence) -> Json:
    """The counts and lists of summary.json that name what is not in the figures."""
    skipped = [
        (source.prefix + cell.name, cell)
        for source in evidence.sources
        for cell in source.batch.skipped
        if evidence.selects(cell.task, cell.model)
    ]
    reasons = {scored.name: why for scored in evidence.cells if (why := _why_unjudged(scored, evidence))}
    return {
        "replay_cells": len(evidence.cells) + sum(cell.replay for _, cell in skipped),
        "without_matches": sum(cell.kind == WITHOUT_MATCHES for _, cell in skipped),
        "grader_failures": sum(cell.kind == GRADER_FAILURE and cell.replay for _, cell in skipped),
        "pairs": sum(len(scored.cell.credited) for scored in evidence.cells),
        "pairs_in_scope": sum(len(scored.judged.pairs) for scored in evidence.cells),
        "missing_cells": [
            source.prefix + cell.name
            for source in evidence.sources
            for cell in source.batch.missing
            if evidence.selects(cell.task, cell.row.model if cell.row else None)
        ],
        "unsupported_cells": [source.prefix + name for source in evidence.sources for name in source.batch.unsupported],
        "unjudged_cells": list(reasons),
        "unjudged_reasons": reasons,
        "skipped_cells": [{"cell": name, "arm": cell.arm, "reason": cell.reason} for name, cell in skipped],
        "not_found": [
            {"cell": scored.name, "thread": pair.thread, "problem": pair.problem}
            for scored in evidence.cells
            for pair, _ in scored.judged.pairs
            if pair.problem and pair.problem != TOO_LONG
        ],
    }


def _why_unjudged(scored: Scored, evidence: Evidence) -> str | None:
    error = next((outcome.error for _, outcome in scored.judged.pairs if outcome.label is None), None)
    problem = scope_problem(scored.cell, evidence.settings.scope) if evidence.wide else None
    return error or (problem and f"not judged: {problem}")
