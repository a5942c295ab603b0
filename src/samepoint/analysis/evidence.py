"""The cells that enter the tables, each with its figures and the labels of its own batch."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from samepoint.batch.pairs import scope_problem
from samepoint.batch.scan import Batch
from samepoint.calibration.draw import Draw
from samepoint.records import SAME, Cell, JudgedCell, Row
from samepoint.settings import Settings
from samepoint.stats.assignment import largest_matching

WIDE_MEASURES = ("recall_found", "recall_matched", "precision_matched")


@dataclass(frozen=True, eq=False)
class Source:
    """A batch, with what was judged and labelled in it."""

    batch: Batch
    cells: Sequence[JudgedCell]
    labels: dict[str, str]
    draw: Draw | None
    prefix: str = ""  # tells another batch's cell names from this run's

    @cached_property
    def draw_in_force(self) -> Draw | None:
        """None where the labels are taken as random."""
        return self.draw if self.draw and not self.draw.pairs.isdisjoint(self.labels) else None

    def counting_label(self, pair_id: str) -> str | None:
        draw = self.draw_in_force
        return self.labels.get(pair_id) if draw is None or pair_id in draw.pairs else None


@dataclass(frozen=True, slots=True)
class Scored:
    judged: JudgedCell
    source: Source
    figures: dict[str, float | None]

    @property
    def cell(self) -> Cell:
        return self.judged.cell

    @property
    def name(self) -> str:
        return self.source.prefix + self.cell.name

    def unrounded(self, measure: str) -> float:
        """The fraction behind a three-decimal figure. A grader's figure that is no such fraction is kept."""
        figure = self.figures[measure]
        assert figure is not None
        whole = self.cell.n_findings if measure == "precision_matched" else self.cell.n_threads
        fraction = round(figure * whole) / whole if whole else figure
        return fraction if round(fraction, 3) == figure else figure


@dataclass(frozen=True)
class Evidence:
    sources: Sequence[Source]
    settings: Settings

    @property
    def wide(self) -> bool:
        return self.settings.scope != "credited"

    @property
    def has_labels(self) -> bool:
        return any(source.labels for source in self.sources)

    def selects(self, task: str | None, model: str | None) -> bool:
        """What is not known of an unfinished cell does not exclude it."""
        chosen = self.settings
        wrong_task = task is not None and (task in chosen.skip_tasks or (chosen.tasks and task not in chosen.tasks))
        return not wrong_task and (model is None or not chosen.models or model in chosen.models)

    @cached_property
    def cells(self) -> list[Scored]:
        return [
            Scored(judged, source, _figures(judged, self.settings.scope))
            for source in self.sources
            for judged in source.cells
            if self.selects(judged.cell.task, judged.cell.model)
        ]

    @cached_property
    def by_row(self) -> dict[Row, list[Scored]]:
        rows = defaultdict(list)
        for scored in self.cells:
            rows[scored.cell.row].append(scored)
        return dict(sorted(rows.items()))


def _figures(judged: JudgedCell, scope: str) -> dict[str, float | None]:
    cell = judged.cell
    figures = {"recall": cell.recall, "recall_judged": judged.recall_judged}
    if scope == "credited":
        return figures
    if scope_problem(cell, scope) or any(outcome.label is None for _, outcome in judged.pairs):
        return figures | dict.fromkeys(("found", "matched", *WIDE_MEASURES))
    edges = [(repr(pair.thread), pair.finding) for pair, outcome in judged.pairs if outcome.label == SAME]
    found, matched = len({thread for thread, _ in edges}), largest_matching(edges)
    threads = 1 if cell.parse_error else cell.n_threads
    return figures | {
        "found": found,
        "matched": matched,
        "recall_found": round(found / threads, 3) if threads else None,
        "recall_matched": round(matched / threads, 3) if threads else None,
        "precision_matched": round(matched / cell.n_findings, 3) if cell.n_findings and threads else None,
    }


def by_task(cells: Iterable[Scored], measure: str) -> dict[str, list[Scored]]:
    """The cells that report the measure."""
    tasks = defaultdict(list)
    for scored in cells:
        if scored.figures[measure] is not None:
            tasks[scored.cell.task].append(scored)
    return dict(sorted(tasks.items()))


def task_means(cells: Iterable[Scored], measure: str) -> dict[str, float]:
    """Rounding would part equal values, and ties and the sign-flip test both rest on equality."""
    return {task: fmean(s.unrounded(measure) for s in reps) for task, reps in by_task(cells, measure).items()}


def rounded(value: float | None, places: int = 4) -> float | None:
    return None if value is None else round(value, places) + 0.0


def mean_or_none(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return rounded(fmean(known)) if known else None
