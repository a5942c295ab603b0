"""A batch with its labels and its verdicts, read without writing anything."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from samepoint.batch.layout import RESULTS
from samepoint.batch.pairs import pairs_in_scope
from samepoint.batch.scan import Batch, scan_batch
from samepoint.core.state import State
from samepoint.errors import Refusal
from samepoint.judging.history import History, read_histories
from samepoint.judging.identity import JudgeId
from samepoint.judging.panel import Panel
from samepoint.labelling.answer_files import TABLE_SUFFIXES
from samepoint.labelling.draw import Draw, read_draw
from samepoint.labelling.labels import Labels, find_pairs, label_store, read_labels
from samepoint.labelling.ratings import Ratings, read_ratings
from samepoint.records import Cell, JudgedCell, Pair
from samepoint.settings import Settings


@dataclass(frozen=True)
class Inputs:
    batch: Batch
    pairs: dict[str, tuple[Pair, ...]]  # in scope, by cell name
    labels: Labels
    ratings: Ratings
    draw: Draw | None
    histories: dict[str, History]
    panel: Panel
    state: State

    def judged(self, cell: Cell) -> JudgedCell:
        return JudgedCell(cell, tuple((pair, self.panel.outcome(pair)) for pair in self.pairs[cell.name]))

    def ids_in_any_scope(self, ids: Iterable[str]) -> set[str]:
        wanted, in_scope = set(ids), {pair.id for pairs in self.pairs.values() for pair in pairs}
        return (wanted & in_scope) | find_pairs(self.batch, wanted - in_scope).keys()

    def last_judges(self) -> list[JudgeId]:
        """Of the judges that gave a verdict, those that wrote the cells' files, or else the latest to be asked."""
        judged = {digest: one for digest, one in self.histories.items() if one.verdicts and one.journals}
        latest = sorted(judged.values(), key=lambda history: max(history.journals).name)[-1:]
        last = [judged[digest] for digest in (self.state.judge or "").split(",") if digest in judged] or latest
        return [judge for history in last if (judge := history.judge())]


def read_inputs(root: Path, label_files: Sequence[Path], judges: Sequence[JudgeId], scope: str) -> Inputs:
    batch = scan_batch(root)
    labels = read_labels(label_files, batch)
    histories = read_histories(root)
    pairs = {cell.name: pairs_in_scope(cell, scope) for cell in batch.cells}
    draw = read_draw(root) if labels.final or scope != "credited" else None
    panel = Panel.of(judges, root, histories, pairs)
    return Inputs(batch, pairs, labels, read_ratings(batch), draw, histories, panel, State.read(root))


def read_also(settings: Settings, judges: Sequence[JudgeId]) -> list[Inputs]:
    others: list[Inputs] = []
    roots = settings.also or ()
    for root in roots:
        if root == settings.batch or roots.count(root) > 1:
            raise Refusal(f"{root}: is named twice, and its cells would count twice. Name each batch once.")
        other = read_inputs(root, [] if settings.without_labels else label_store(root).files(), judges, settings.scope)
        last, asked = other.last_judges(), {member.judge for member in other.panel.asked}
        if asked and set(last) != asked and (last or any(other.pairs.values())):
            was = " and ".join(f"{judge} with prompt {judge.prompt_version}" for judge in last)
            was = f"was judged by {was}" if last else "has not been judged"
            now = " and ".join(map(str, judges))
            raise Refusal(f"{root}: {was}, and this run's judge is {now}. Run that judge on it first.")
        others.append(other)
    return others


def unread_sheet(inputs: Inputs, settings: Settings) -> Path | None:
    """A sheet in another format, which only `labels=` brings into a run."""
    if inputs.labels.final or "labels" in settings.given:
        return None
    sheets = (inputs.batch.root / RESULTS / f"labels{suffix}" for suffix in (*TABLE_SUFFIXES[1:], ".json"))
    return next((path for path in sheets if path.exists()), None)
