"""The cells that enter the tables, each with its counts and the labels of its own batch."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

from samepoint.batch.cells import OTHER_GRADER
from samepoint.batch.pairs import scope_problem
from samepoint.batch.scan import Batch
from samepoint.judging.requests import Subject
from samepoint.labelling.draw import Draw
from samepoint.labelling.labels import Labels
from samepoint.labelling.ratings import Ratings
from samepoint.measures import Measure, Tally, Use, measures
from samepoint.records import SAME, UNSPECIFIED, Cell, Finding, FindingPlace, JudgedCell, Outcome, Pair, Row, Thread
from samepoint.settings import Settings
from samepoint.stats.assignment import largest_matching

_NOT_RATED = Outcome()


class Basis(StrEnum):
    """What a figure rests on."""

    JUDGE = auto()
    LABELS = auto()
    NONE = auto()  # this and the next two are of findings' ratings
    OPINION = auto()
    AUDIT = auto()


@dataclass(frozen=True, eq=False)
class Source:
    """A batch, with what was judged and labelled in it."""

    batch: Batch
    cells: Sequence[JudgedCell]
    given: Labels
    draw: Draw | None
    prefix: str = ""  # tells another batch's cell names from this run's
    ratings: Ratings = field(default_factory=Ratings)
    rated: Mapping[Subject, Outcome] = field(default_factory=dict)  # by the rater
    grouped: Mapping[Subject, Outcome] = field(default_factory=dict)  # by the grouping model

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
    name: str  # in the tables
    judged: JudgedCell
    source: Source
    tally: Tally
    awaited: bool  # whether a later run will ask about a pair in its scope

    @property
    def cell(self) -> Cell:
        return self.judged.cell

    def exact(self, measure: Measure) -> float | None:
        return measure.of(self.tally)

    def figure(self, measure: Measure) -> float | None:
        """To three places, as dokimi's files hold it."""
        value = self.exact(measure)
        return None if value is None else round(value, 3)

    @property
    def found(self) -> set[str]:
        """The threads whose point, says the judge, some finding in scope makes."""
        return {repr(pair.thread) for pair, outcome in self.judged.pairs if outcome.label == SAME}

    def is_out_of_reach(self, scope: str) -> bool:
        """Whether it has findings, and none with the location that this scope pairs by."""
        findings = self.cell.findings or ()
        placed = (finding.file and (scope == "file" or finding.line is not None) for finding in findings)
        return scope != "all" and bool(findings) and not self.judged.pairs and not any(placed)

    def raters_answer(self, finding: Finding) -> Outcome:
        if not self.source.rated:
            return _NOT_RATED
        return self.source.rated.get(FindingPlace(self.cell.name, finding.number), _NOT_RATED)

    @property
    def was_read_by_a_person(self) -> bool:
        """Whether any of its pairs has a label that is not a model's."""
        decided = self.source.given.decided
        return any(pair.id in decided.values and pair.id not in decided.by_model for pair, _ in self.judged.pairs)

    def tally_by_labels(self, scope: str) -> Tally:
        pairs = tuple((pair, Outcome(self.source.labels.get(pair.id))) for pair, _ in self.judged.pairs)
        return tally_of(JudgedCell(self.cell, pairs), scope)

    def narrowed_to(self, threads: Mapping[str, Thread], scope: str) -> "Scored":
        """As if people had written only these threads, which are keyed as `by_id` keys them."""
        credited = tuple(pair for pair in self.cell.credited if repr(pair.thread) in threads)
        cell = replace(self.cell, threads=tuple(threads.values()), n_threads=len(threads), credited=credited)
        pairs = tuple((pair, outcome) for pair, outcome in self.judged.pairs if repr(pair.thread) in threads)
        judged = JudgedCell(cell, pairs)
        return replace(self, judged=judged, tally=tally_of(judged, scope))


Reviews = dict[str, list[Scored]]  # one row's, by task


class Unread(NamedTuple):
    """A review that was begun or planned, and gave nothing to judge."""

    name: str
    row: Row
    task: str
    is_finished: bool


@dataclass(frozen=True)
class Evidence:
    sources: Sequence[Source]
    settings: Settings
    stopped: bool = False  # then a pair whose call failed is still to be asked
    _scores: dict[int, Scored] = field(default_factory=dict)  # shared with its parts, so that each is made once

    def narrowed(self, **selection: Any) -> "Evidence":
        """As if the run had been given these settings."""
        return replace(self, settings=replace(self.settings, **selection))

    @cached_property
    def at_any_time(self) -> "Evidence":
        return self.narrowed(since=None, until=None)

    @property
    def wide(self) -> bool:
        return self.settings.wide

    @property
    def has_labels(self) -> bool:
        return any(source.labels for source in self.sources)

    @cached_property
    def has_threads(self) -> bool:
        """False for a batch of findings alone, which has no recall."""
        return has_threads(cell for source in self.sources for cell in source.batch.cells)

    @cached_property
    def lists_pairs(self) -> bool:
        """A list of pairs measures the judge, and no reviewer."""
        return any(source.batch.lists_pairs for source in self.sources)

    @property
    def people_saw_bots(self) -> bool:
        """They then seldom repeat what a bot has said, so recall reads low."""
        return self.has_threads and any(source.batch.people_saw_bots for source in self.sources)

    @cached_property
    def cell_measures(self) -> tuple[Measure, ...]:
        return measures(Use.ALWAYS, Use.WIDE) if self.wide else measures(Use.ALWAYS)

    def selects(self, task: str | None, row: Row | None) -> bool:
        return self.settings.selects(task, row)

    @cached_property
    def cells(self) -> list[Scored]:
        return [
            self._scored(judged, source)
            for source in self.sources
            for judged in source.cells
            if self.selects(judged.cell.task, judged.cell.row)
        ]

    def _scored(self, judged: JudgedCell, source: Source) -> Scored:
        if id(judged) in self._scores:
            return self._scores[id(judged)]
        tally = tally_of(judged, self.settings.scope)
        awaited = tally.found is None and any(
            outcome.label is None and (outcome.awaits or (self.stopped and not pair.problem))
            for pair, outcome in judged.pairs
        )
        scored = self._scores[id(judged)] = Scored(source.prefix + judged.cell.name, judged, source, tally, awaited)
        return scored

    @cached_property
    def by_row(self) -> dict[Row, list[Scored]]:
        rows = defaultdict(list)
        for scored in self.cells:
            rows[scored.cell.row].append(scored)
        return dict(sorted(rows.items()))

    @cached_property
    def unread(self) -> list[Unread]:
        """A task that only another, named grader graded is no review, and so leaves nothing unread."""
        skipped = [(source, cell) for source in self.sources for cell in source.batch.skipped]
        foreign = {cell.task for _, cell in skipped if cell.kind == OTHER_GRADER and cell.detail}
        foreign.difference_update(cell.task for source in self.sources for cell in source.batch.cells if foreign)
        unread = [Unread(source.prefix + cell.name, cell.row, cell.task, True) for source, cell in skipped]
        unread += [
            Unread(source.prefix + cell.name, cell.row, cell.task, False)
            for source in self.sources
            for cell in source.batch.missing
            if cell.row and cell.task is not None
        ]
        return [review for review in unread if review.task not in foreign and self.selects(review.task, review.row)]

    @cached_property
    def _tasks(self) -> set[str]:
        """All that are selected, whoever reviewed them."""
        batches = [source.batch for source in self.sources]
        tasks = {cell.task for batch in batches for cell in batch.cells}.union(*(batch.unreviewed for batch in batches))
        return {task for task in tasks if self.selects(task, None)}

    def silences(self, row: Row) -> set[str]:
        """The tasks on which nothing shows whether this row reviewed."""
        begun = {review.task for review in self.unread if review.row == row}
        return self._tasks - begun - {scored.cell.task for scored in self.by_row.get(row, ())}

    @cached_property
    def rows(self) -> list[Row]:
        """Every selected row, whether or not it has a review that can be read."""
        rows = {*self.by_row, *(review.row for review in self.unread)}
        # An arm with no review in the selected tasks, or with none at all, stays in view: it lacks every task.
        every = {(cell.arm, cell.model) for source in self.sources for cell in source.batch.cells}
        absent = {row for row in map(Row._make, every) if self.selects(None, row)}
        empty = {arm for source in self.sources for arm in source.batch.empty_arms if self.settings.keeps_arm(arm)}
        absent |= {Row(arm, UNSPECIFIED) for arm in empty - {row.arm for row in absent}}
        present = {row.arm for row in rows}
        return sorted(rows | {row for row in absent if row.arm not in present})


def has_threads(cells: Iterable[Cell]) -> bool:
    """A gold file that cannot be read may hold some, and so may a batch that is still empty."""
    known = [cell.threads != () for cell in cells]
    return any(known) or not known


def tally_of(judged: JudgedCell, scope: str) -> Tally:
    cell = judged.cell
    threads = (len(cell.threads or ()) or 1) if cell.parse_error else cell.n_threads or 0
    located = None if cell.recall is None else cell.recall * (threads or 1)
    if located is not None and threads and round(round(located) / threads, 3) == cell.recall:
        located = round(located)  # the count behind the grader's three places
    confirmed = None
    if judged.recall_judged is not None:
        confirmed = located if cell.parse_error else judged.counts[SAME]
    found = most = None
    if scope != "credited" and not scope_problem(cell, scope) and all(outcome.label for _, outcome in judged.pairs):
        edges = [(repr(pair.thread), pair.finding) for pair, outcome in judged.pairs if outcome.label == SAME]
        found, most = len({thread for thread, _ in edges}), largest_matching(edges)
    return Tally(threads, cell.n_findings or 0, located, confirmed, found, most)


def matched(pairs: Iterable[Pair], labels: Mapping[str, str | None]) -> int:
    return largest_matching([(repr(pair.thread), pair.finding) for pair in pairs if labels[pair.id] == SAME])


def awaits_credited(cells: Iterable[Scored]) -> bool:
    return any(scored.awaited and scored.judged.counts["unjudged"] for scored in cells)


def has_no_verdict(cells: Iterable[Scored]) -> bool:
    """Reviews with no pair are finished for free. A figure on those alone would be a 0 that nobody measured."""
    asked = [scored.judged.pairs for scored in cells if scored.judged.pairs]
    return bool(asked) and not any(outcome.label for pairs in asked for _, outcome in pairs)


def is_mostly_unjudged(cells: Iterable[Scored]) -> bool:
    """Whether under half of the reviews that need verdicts have them all."""
    asked = [scored.judged.pairs for scored in cells if scored.judged.pairs]
    return 2 * sum(all(outcome.label for _, outcome in pairs) for pairs in asked) < len(asked)


def by_task(cells: Sequence[Scored], measure: Measure) -> Reviews:
    """The cells that report the measure."""
    if measure.needs_judge and has_no_verdict(cells):
        return {}
    tasks = defaultdict(list)
    for scored in cells:
        if scored.exact(measure) is not None:
            tasks[scored.cell.task].append(scored)
    return dict(sorted(tasks.items()))


def whole_tasks(cells: Sequence[Scored], measure: Measure) -> Reviews:
    """The tasks that have a thread, and in which every rep reports the measure's numerator."""
    if is_mostly_unjudged(cells):
        return {}
    tasks, lacking = defaultdict(list), set()
    for scored in cells:
        tasks[scored.cell.task].append(scored)
        if not scored.tally.threads or measure.numerator(scored.tally) is None:
            lacking.add(scored.cell.task)
    return {task: tasks[task] for task in sorted(tasks.keys() - lacking)}


def task_means(cells: Sequence[Scored], measure: Measure) -> dict[str, float]:
    """Rounding would part equal values, and ties and the sign-flip test both rest on equality."""
    return {task: fmean(s.exact(measure) or 0 for s in reps) for task, reps in by_task(cells, measure).items()}


def mean_or_none(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
