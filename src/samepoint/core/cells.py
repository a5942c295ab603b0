"""The steps that touch a cell. Each makes its file from those that it is given."""

import shutil
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from samepoint.batch.cells import Graded, read_cell, read_optional, read_result
from samepoint.batch.findings import cut
from samepoint.batch.hits import Hits
from samepoint.batch.layout import CELL_OUTPUTS
from samepoint.batch.pairs import pair_id, pairs_in_scope
from samepoint.core.run import Run
from samepoint.errors import Refusal
from samepoint.records import Cell, JudgedCell, JudgeName, Outcome, Pair
from samepoint.storage import stored
from samepoint.storage.marks import SPLICED, flat

_NOT_ASKED = Outcome(error="not judged: the judge was not asked about these two texts")


@dataclass(frozen=True)
class Rebuild:
    """run/plan.json: the cells that this run rebuilds, and why."""

    stale: dict[str, str]
    schema_version: Literal["samepoint_plan.v1"] = "samepoint_plan.v1"


@dataclass(frozen=True)
class Verdicts:
    """run/verdicts.json: what the judge says of each pair of those cells, by its id."""

    outcomes: dict[str, Outcome]
    judge: JudgeName
    prompt_version: str
    schema_version: Literal["samepoint_verdicts.v1"] = "samepoint_verdicts.v1"


@flat
@dataclass(frozen=True)
class StoredPair:
    """One line of a cell's pairs.jsonl."""

    pair: Annotated[Pair, SPLICED]
    schema_version: Literal["samepoint_pairs.v1"] = "samepoint_pairs.v1"


@flat
@dataclass(frozen=True)
class JudgedLine:
    """One line of a cell's judged.jsonl. `model` is the name that the reply gave."""

    id: str
    thread: Any
    finding: Any
    credited: bool
    outcome: Annotated[Outcome, SPLICED]
    judge: JudgeName
    prompt_version: str
    schema_version: Literal["samepoint_judged.v1"] = "samepoint_judged.v1"


class CellFiles(NamedTuple):
    pairs: Path
    judged: Path
    hits: Path

    @classmethod
    def of(cls, cell: Cell) -> "CellFiles":
        return cls(*(cell.path / name for name in CELL_OUTPUTS))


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


def extract_pairs(run: Run, folder: Path, graded: Graded, path: Path) -> None:
    cell = read_cell(folder, read_result(folder), read_optional(folder / "meta.json"), run.shelf, graded)
    if not isinstance(cell, Cell):
        raise Refusal(f"{graded.grade}: can no longer be judged ({cell.reason}). Run again.")
    stored.write_lines(path, map(StoredPair, pairs_in_scope(cell, run.settings.scope)))


def list_verdicts(run: Run, cells: Collection[str], path: Path) -> None:
    panel, pairs = run.plan.panel, run.plan.inputs.pairs
    outcomes = {pair.id: panel.outcome(pair) for name in cells for pair in pairs[name]}
    stored.write_lines(path, [Verdicts(outcomes, panel.name, panel.prompt_version)])


def collect_verdicts(cell: str, pairs: Path, verdicts: Verdicts, path: Path) -> None:
    def line(pair: Pair) -> JudgedLine:
        # By its texts and not by the id beside them, so that no verdict passes to a text that was edited.
        asked = pair_id(cell, pair.thread, pair.finding, pair.comment, pair.finding_text)
        outcome = verdicts.outcomes.get(pair.id if pair.problem else asked, _NOT_ASKED)
        return JudgedLine(
            pair.id, pair.thread, pair.finding, pair.credited, outcome, verdicts.judge, verdicts.prompt_version
        )

    stored.write_lines(path, map(line, stored.read_lines(Pair, pairs)))


def score_cell(run: Run, cell: Cell, paths: CellFiles) -> None:
    plan, judged = run.plan, _read_judged(run, cell, paths)
    stored.write(paths.hits, Hits.of(judged, plan.panel.name))
    # What a parent's rule has changed holds for this run only.
    if judged == plan.inputs.judged(cell):
        plan.inputs.state.record(judged, plan.panel.digest)
    else:
        plan.inputs.state.cells.pop(cell.name, None)


def read_scored(run: Run, cell: Cell, paths: CellFiles) -> JudgedCell:
    """A credited pair's verdict is the one in hits_judged.json, and any other's that in judged.jsonl."""
    judged = _read_judged(run, cell, paths)
    stated = stored.read(Hits, paths.hits)
    hits = {repr((hit.thread, hit.finding)): hit for hit in stated.pairs}
    credited = []
    for pair, outcome in judged.credited:
        hit = hits.get(repr((pair.thread, pair.finding)))
        if hit is None or (hit.label, hit.reason) != (outcome.label, outcome.reason):
            outcome = Outcome(hit.label, hit.reason, hit.error) if hit else _NOT_ASKED
        credited.append((pair, outcome))
    scored = JudgedCell(judged.cell, (*credited, *judged.pairs[len(credited) :]))
    _refuse_changed_totals(paths.hits, stated, judged, scored)
    return scored


def _refuse_changed_totals(path: Path, stated: Hits, before: JudgedCell, after: JudgedCell) -> None:
    """The tables are counted from the labels, so they could follow nothing else in the file."""
    readings = [Hits.of(judged, stated.judge) for judged in ([before] if before == after else [before, after])]
    for name in ("task", "arm", "model", "rep", "n_threads", "recall", "recall_judged", "counts"):
        value = getattr(stated, name)
        rounded = round(value, 3) if isinstance(value, float) else value
        is_excused = name == "counts" and before != after  # a change to the labels' words can reach its keys
        if not is_excused and all(getattr(reading, name) not in (value, rounded) for reading in readings):
            raise Refusal(f"{path}: its {name} is {value}, and its review gives another. Change only labels there.")


def _read_judged(run: Run, cell: Cell, paths: CellFiles) -> JudgedCell:
    # An equal pair that is in memory already takes the place of the one read: a large batch's texts are held once.
    held = {pair.id: pair for pair in run.plan.inputs.pairs[cell.name]}
    pairs = [held[pair.id] if held.get(pair.id) == pair else pair for pair in stored.read_lines(Pair, paths.pairs)]
    pairs.sort(key=lambda pair: not pair.credited)
    if (repeats := _repeats(pairs)) and repeats > _repeats(run.plan.inputs.pairs[cell.name]):
        raise Refusal(f"{paths.pairs}: has a pair twice, or credits a comment twice. Give each once.")
    outcomes = {line.id: line.outcome for line in stored.read_lines(_NamedOutcome, paths.judged)}
    return JudgedCell(_crediting(cell, pairs), tuple((pair, outcomes.get(pair.id, _NOT_ASKED)) for pair in pairs))


def _repeats(pairs: Sequence[Pair]) -> int:
    credited = [repr(pair.thread) for pair in pairs if pair.credited]
    return len(pairs) - len({pair.id for pair in pairs}) + len(credited) - len(set(credited))


@dataclass(frozen=True)
class _NamedOutcome(Outcome):
    id: str = ""

    @property
    def outcome(self) -> Outcome:
        """One reply's reason stands in many pairs, and is held once."""
        reason, model = (text and sys.intern(text) for text in (self.reason, self.model))
        label = self.label and sys.intern(self.label)
        return Outcome(label, reason, self.error, model, self.awaits, self.votes, self.is_two_way)


def _crediting(cell: Cell, pairs: Sequence[Pair]) -> Cell:
    credited = tuple(pair for pair in pairs if pair.credited)
    if credited == cell.credited:
        return cell
    return replace(
        cell, credited=credited, cuts=tuple((cut(pair.comment), cut(pair.finding_text)) for pair in credited)
    )


def save_state(run: Run) -> None:
    inputs, panel = run.plan.inputs, run.plan.panel
    has_verdict = any(panel.outcome(pair).label for pairs in inputs.pairs.values() for pair in pairs)
    inputs.state.save(run.settings.batch, panel.digest, panel.setting if has_verdict else None, inputs.pairs)
