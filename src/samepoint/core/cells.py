"""The steps that touch a cell."""

import shutil
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from samepoint.batch.hits import Hits
from samepoint.core.run import Run
from samepoint.records import Cell, JudgedCell, JudgeName, Outcome, Pair
from samepoint.storage import stored


@dataclass(frozen=True)
class Rebuild:
    """run/plan.json: the cells that this run rebuilds, and why."""

    stale: dict[str, str]
    schema_version: Literal["samepoint_plan.v1"] = "samepoint_plan.v1"


@dataclass(frozen=True)
class StoredPair:
    """One line of a cell's pairs.jsonl."""

    pair: Annotated[Pair, stored.SPLICED]
    schema_version: Literal["samepoint_pairs.v1"] = "samepoint_pairs.v1"


@dataclass(frozen=True)
class JudgedLine:
    """One line of a cell's judged.jsonl. `model` is the name that the reply gave."""

    id: str
    thread: Any
    finding: Any
    credited: bool
    outcome: Annotated[Outcome, stored.SPLICED]
    judge: JudgeName
    prompt_version: str
    schema_version: Literal["samepoint_judged.v1"] = "samepoint_judged.v1"


def begin(run: Run, path: Path, cells: Collection[str]) -> Rebuild:
    """Clear away what earlier runs left, and record which of the stale cells this one is to rebuild."""
    for earlier in run.scratch.glob("*/"):
        if earlier.name != run.id:
            shutil.rmtree(earlier, ignore_errors=True)
    for leftover in run.plan.leftovers:
        leftover.unlink(missing_ok=True)
    work = Rebuild({name: why for name, why in run.plan.stale.items() if name in cells})
    stored.write(path, work)
    return work


def write_pairs(run: Run, cell: Cell, path: Path) -> Sequence[Pair]:
    pairs = run.plan.inputs.pairs[cell.name]
    stored.write_lines(path, map(StoredPair, pairs))
    return pairs


def write_verdicts(run: Run, pairs: Iterable[Pair], path: Path) -> list[Outcome]:
    panel = run.plan.panel
    lines = [
        JudgedLine(
            pair.id, pair.thread, pair.finding, pair.credited, panel.outcome(pair), panel.name, panel.prompt_version
        )
        for pair in pairs
    ]
    stored.write_lines(path, lines)
    return [line.outcome for line in lines]


def write_hits(run: Run, cell: Cell, outcomes: Iterable[Outcome], path: Path) -> None:
    plan = run.plan
    judged = JudgedCell(cell, tuple(zip(plan.inputs.pairs[cell.name], outcomes, strict=True)))
    stored.write(path, Hits.of(judged, plan.panel.name))
    plan.inputs.state.record(judged, plan.panel.digest)


def save_state(run: Run) -> None:
    inputs, panel = run.plan.inputs, run.plan.panel
    has_verdict = any(panel.outcome(pair).label for pairs in inputs.pairs.values() for pair in pairs)
    inputs.state.save(run.settings.batch, panel.digest, panel.setting if has_verdict else None, inputs.pairs)
