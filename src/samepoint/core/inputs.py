"""A batch with its labels and its verdicts, read without writing anything."""

from dataclasses import dataclass
from pathlib import Path

from samepoint.batch.layout import LABELS_FILE, RESULTS
from samepoint.batch.pairs import pairs_in_scope
from samepoint.batch.scan import Batch, scan_batch
from samepoint.core.guards import last_judge
from samepoint.core.state import State
from samepoint.errors import Refusal
from samepoint.judging.history import History, read_histories
from samepoint.judging.identity import JudgeId
from samepoint.judging.journal import judge_folder
from samepoint.labelling.draw import Draw, read_draw
from samepoint.labelling.labels import TABLE_SUFFIXES, join_labels, read_marks
from samepoint.records import Cell, JudgedCell, Pair
from samepoint.settings import Settings


@dataclass(frozen=True)
class Inputs:
    batch: Batch
    pairs: dict[str, tuple[Pair, ...]]  # in scope, by cell name
    labels: dict[str, str]
    labels_file: Path | None
    model_labelled: int  # labels whose note says so
    draw: Draw | None
    histories: dict[str, History]
    history: History  # this run's judge's
    state: State

    def judged(self, cell: Cell) -> JudgedCell:
        return JudgedCell(cell, tuple((pair, self.history.outcome(pair)) for pair in self.pairs[cell.name]))


def read_inputs(root: Path, labels_file: Path | None, judge: JudgeId, scope: str) -> Inputs:
    batch = scan_batch(root)
    marks = read_marks(labels_file) if labels_file else []
    labels = join_labels(marks, batch)
    by_model = len({mark.id for mark in marks if mark.label and "model-labelled" in mark.note.lower()})
    histories = read_histories(root)
    if judge.digest not in histories:
        histories[judge.digest] = History(judge_folder(root, judge))
    pairs = {cell.name: pairs_in_scope(cell, scope) for cell in batch.cells}
    draw = read_draw(root) if labels else None
    return Inputs(
        batch, pairs, labels, labels_file, by_model, draw, histories, histories[judge.digest], State.read(root)
    )


def read_also(settings: Settings, judge: JudgeId) -> list[Inputs]:
    others: list[Inputs] = []
    roots = settings.also or ()
    for root in roots:
        if root == settings.batch or roots.count(root) > 1:
            raise Refusal(f"{root}: is named twice, and its cells would count twice. Name each batch once.")
        labels_file = root / LABELS_FILE if (root / LABELS_FILE).exists() and not settings.without_labels else None
        other = read_inputs(root, labels_file, judge, settings.scope)
        last = last_judge(other.histories, other.state)
        if last != judge and (last or any(other.pairs.values())):
            was = f"was judged by {last} with prompt {last.prompt_version}" if last else "has not been judged"
            raise Refusal(f"{root}: {was}, and this run's judge is {judge}. Run that judge on it first.")
        others.append(other)
    return others


def unread_sheet(inputs: Inputs, settings: Settings) -> Path | None:
    """A sheet in another format, which only `labels=` brings into a run."""
    if inputs.labels or "labels" in settings.given:
        return None
    sheets = (inputs.batch.root / RESULTS / f"labels{suffix}" for suffix in (*TABLE_SUFFIXES[1:], ".json"))
    return next((path for path in sheets if path.exists()), None)
