"""A batch with its labels and its verdicts, read without writing anything."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from pathlib import Path

from samepoint.batch.layout import DRAW_FILE
from samepoint.batch.pairs import pairs_in_scope
from samepoint.batch.scan import Batch, scan_batch
from samepoint.batch.selection import informed
from samepoint.core.last_models import read_choice
from samepoint.core.state import State
from samepoint.errors import Refusal
from samepoint.judging.asked import Asked, Material
from samepoint.judging.duties import JUDGE, Duty
from samepoint.judging.history import History, read_histories
from samepoint.judging.identity import JudgeId, Models
from samepoint.judging.panel import Panel
from samepoint.judging.requests import Subject
from samepoint.labelling.draw import Draw
from samepoint.labelling.labels import Labels, find_pairs, label_store, read_labels
from samepoint.labelling.ratings import Ratings, rating_store, read_ratings
from samepoint.records import Cell, JudgedCell, Outcome, Pair, Row
from samepoint.settings import Settings
from samepoint.storage import stored


@dataclass(frozen=True)
class Checks:
    """What people have answered, and the draw that chose the labels."""

    labels: Labels
    ratings: Ratings
    draw: Draw | None

    @classmethod
    def read(cls, batch: Batch, labels: Sequence[Path], ratings: Sequence[Path], draw: Path, scope: str) -> "Checks":
        given = read_labels(labels, batch)
        has_a_use = given.final or scope != "credited"
        return cls(
            given, read_ratings(ratings, batch), stored.read(Draw, draw) if has_a_use and draw.exists() else None
        )


@dataclass(frozen=True)
class Inputs:
    batch: Batch
    pairs: dict[str, tuple[Pair, ...]]  # in scope, by cell name
    answers: Checks
    histories: dict[str, History]
    panel: Panel
    others: dict[Duty, Asked]  # the rater and the grouping model, where the run has them
    selected: Set[Row]
    state: State

    @property
    def asked(self) -> tuple[Asked, ...]:
        return (*self.panel.asked, *self.others.values())

    @property
    def material(self) -> Material:
        return Material(self.batch.root, self.batch.cells, self.pairs, self.histories, self.selected)

    def said_by(self, duty: Duty) -> dict[Subject, Outcome]:
        """Of each finding, by its place."""
        return self.others[duty].outcomes() if duty in self.others else {}

    def judged(self, cell: Cell) -> JudgedCell:
        return JudgedCell(cell, tuple((pair, self.panel.outcome(pair)) for pair in self.pairs[cell.name]))

    def ids_in_any_scope(self, ids: Iterable[str]) -> set[str]:
        wanted, in_scope = set(ids), {pair.id for pairs in self.pairs.values() for pair in pairs}
        return (wanted & in_scope) | find_pairs(self.batch, wanted - in_scope).keys()

    def last_judges(self) -> list[JudgeId]:
        """Of the judges that were paid, those that wrote the cells' files, or else the latest to be asked."""
        return self._last(JUDGE, (self.state.judge or "").split(","))

    def last_model(self, duty: Duty) -> JudgeId | None:
        """The same for another duty, or None if the latest run had no model for it."""
        recorded = [getattr(choice, duty.setting)] if (choice := read_choice(self.batch.root)) else []
        return None if recorded == [None] else next(iter(self._last(duty, recorded)), None)

    def _last(self, duty: Duty, recorded: Sequence[str]) -> list[JudgeId]:
        answered = {digest: one for digest, one in self.histories.items() if one.journals and one.was_paid}
        models = {digest: model for digest, one in answered.items() if (model := one.judge()) and model.duty == duty}
        latest = sorted(models, key=lambda digest: max(answered[digest].journals).name)[-1:]
        return [models[digest] for digest in [digest for digest in recorded if digest in models] or latest]


def read_inputs(root: Path, label_files: Sequence[Path], models: Models, settings: Settings) -> Inputs:
    batch, scope = scan_batch(root), settings.scope
    answers = Checks.read(batch, label_files, rating_store(root).files(), root / DRAW_FILE, scope)
    histories = read_histories(root)
    pairs = {cell.name: pairs_in_scope(cell, scope) for cell in batch.cells}
    selection = informed(settings, [batch])
    selected = {row for row in {cell.row for cell in batch.cells} if selection.selects(None, row)}
    material = Material(root, batch.cells, pairs, histories, selected)
    panel, others = Panel.of(models.judges, material), {model.duty: Asked(model, material) for model in models.others}
    return Inputs(batch, pairs, answers, histories, panel, others, selected, State.read(root))


def read_also(settings: Settings, models: Models) -> list[Inputs]:
    others: list[Inputs] = []
    roots = settings.also or ()
    for root in roots:
        if root == settings.batch or roots.count(root) > 1:
            raise Refusal(f"{root}: is named twice, and its reviews would count twice. Name each batch once.")
        other = read_inputs(root, [] if settings.without_labels else label_store(root).files(), models, settings)
        _refuse_other_models(root, other.last_judges(), other.panel.asked, any(other.pairs.values()))
        for duty, member in other.others.items():
            last = other.last_model(duty)
            _refuse_other_models(root, [last] if last else [], [member], bool(member.requests))
        others.append(other)
    return others


def _refuse_other_models(root: Path, last: Sequence[JudgeId], asked: Sequence[Asked], has_work: bool) -> None:
    now = [member.judge for member in asked]
    if now and set(last) != set(now) and (last or has_work):
        duty, before = now[0].duty, " and ".join(f"{judge} with prompt {judge.prompt_version}" for judge in last)
        was = f"was {duty.done} by {before}" if last else f"has not been {duty.done}, or not in its latest run"
        raise Refusal(
            f"{root}: {was}, and this run's {duty} is {' and '.join(map(str, now))}. Run that {duty} on it first."
        )
