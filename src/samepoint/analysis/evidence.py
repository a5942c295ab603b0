"""The cells that enter the tables, each with its counts and the labels of its own batch."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from samepoint.batch.pairs import scope_problem
from samepoint.batch.scan import Batch
from samepoint.labelling.draw import Draw
from samepoint.labelling.labels import Labels
from samepoint.measures import Measure, Tally, Use, measures
from samepoint.records import SAME, Cell, JudgedCell, Pair, Row
from samepoint.settings import Settings
from samepoint.stats.assignment import largest_matching


@dataclass(frozen=True, eq=False)
class Source:
    """A batch, with what was judged and labelled in it."""

    batch: Batch
    cells: Sequence[JudgedCell]
    given: Labels
    draw: Draw | None
    prefix: str = ""  # tells another batch's cell names from this run's

    @property
    def labels(self) -> dict[str, str]:
        return self.given.final

    @cached_property
    def draw_in_force(self) -> Draw | None:
        """None where the labels are taken as random, which those of whole reviews never are."""
        return self.draw if self.draw and (self.draw.reviews or not self.draw.pairs.isdisjoint(self.labels)) else None

    @cached_property
    def _counting(self) -> Set[str]:
        if (draw := self.draw_in_force) is None:
            return self.labels.keys()
        rows: dict[Row, set[str]] = defaultdict(set)
        for judged in self.cells if draw.reviews else ():
            rows[judged.cell.row] |= {pair.id for pair in judged.cell.credited if not pair.problem}
        return draw.pairs.union(
            *(ids for ids in rows.values() if ids <= self.labels.keys())
        )  # all of a row is no sample

    @property
    def taken_as_random(self) -> bool:
        return bool(self.labels) and not self.draw_in_force

    def counting_label(self, pair_id: str) -> str | None:
        return self.labels.get(pair_id) if pair_id in self._counting else None


@dataclass(frozen=True, slots=True)
class Scored:
    judged: JudgedCell
    source: Source
    tally: Tally
    is_unjudged: bool  # whether its scope holds anything that has no verdict
    awaited: bool  # whether a later run will ask about a pair in its scope

    @property
    def cell(self) -> Cell:
        return self.judged.cell

    @property
    def name(self) -> str:
        return self.source.prefix + self.cell.name

    def exact(self, measure: Measure) -> float | None:
        return measure.of(self.tally)

    def figure(self, measure: Measure) -> float | None:
        """To three places, as dokimi's files hold it."""
        value = self.exact(measure)
        return None if value is None else round(value, 3)


@dataclass(frozen=True)
class Evidence:
    sources: Sequence[Source]
    settings: Settings
    stopped: bool = False  # then a pair whose call failed is still to be asked

    @property
    def wide(self) -> bool:
        return self.settings.wide

    @property
    def has_labels(self) -> bool:
        return any(source.labels for source in self.sources)

    @cached_property
    def cell_measures(self) -> tuple[Measure, ...]:
        return measures(Use.ALWAYS, Use.WIDE) if self.wide else measures(Use.ALWAYS)

    def selects(self, task: str | None, model: str | None) -> bool:
        """What is not known of an unfinished cell does not exclude it."""
        tasks, skipped, models = self.settings.tasks, self.settings.skip_tasks or (), self.settings.models
        wrong_task = task is not None and (task in skipped or (tasks and task not in tasks))
        return not wrong_task and (model is None or not models or model in models)

    @cached_property
    def cells(self) -> list[Scored]:
        return [
            self._scored(judged, source)
            for source in self.sources
            for judged in source.cells
            if self.selects(judged.cell.task, judged.cell.model)
        ]

    def _scored(self, judged: JudgedCell, source: Source) -> Scored:
        tally = tally_of(judged, self.settings.scope)
        unjudged = [(pair, outcome) for pair, outcome in judged.pairs if outcome.label is None]
        awaited = any(outcome.awaits or (self.stopped and not pair.problem) for pair, outcome in unjudged)
        return Scored(judged, source, tally, tally.matched is None if self.wide else bool(unjudged), awaited)

    @cached_property
    def by_row(self) -> dict[Row, list[Scored]]:
        rows = defaultdict(list)
        for scored in self.cells:
            rows[scored.cell.row].append(scored)
        return dict(sorted(rows.items()))


def tally_of(judged: JudgedCell, scope: str) -> Tally:
    cell = judged.cell
    threads = (len(cell.threads or ()) or 1) if cell.parse_error else cell.n_threads or 0
    located = None if cell.recall is None else cell.recall * (threads or 1)
    if located is not None and threads and round(round(located) / threads, 3) == cell.recall:
        located = round(located)  # the count behind the grader's three places
    confirmed = None if judged.recall_judged is None else located if cell.parse_error else judged.counts[SAME]
    found = most = None
    if scope != "credited" and not scope_problem(cell, scope) and all(outcome.label for _, outcome in judged.pairs):
        edges = [(repr(pair.thread), pair.finding) for pair, outcome in judged.pairs if outcome.label == SAME]
        found, most = len({thread for thread, _ in edges}), largest_matching(edges)
    return Tally(threads, cell.n_findings or 0, located, confirmed, found, most)


def matched(pairs: Iterable[Pair], labels: Mapping[str, str | None]) -> int:
    return largest_matching([(repr(pair.thread), pair.finding) for pair in pairs if labels[pair.id] == SAME])


def awaits_credited(cells: Iterable[Scored]) -> bool:
    return any(scored.awaited and scored.judged.counts["unjudged"] for scored in cells)


def by_task(cells: Iterable[Scored], measure: Measure) -> dict[str, list[Scored]]:
    """The cells that report the measure."""
    tasks = defaultdict(list)
    for scored in cells:
        if scored.exact(measure) is not None:
            tasks[scored.cell.task].append(scored)
    return dict(sorted(tasks.items()))


def task_means(cells: Iterable[Scored], measure: Measure) -> dict[str, float]:
    """Rounding would part equal values, and ties and the sign-flip test both rest on equality."""
    return {task: fmean(s.exact(measure) or 0 for s in reps) for task, reps in by_task(cells, measure).items()}


def mean_or_none(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
