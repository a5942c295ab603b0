"""All that a difference could not read. Any of it may hide a loss."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from samepoint.analysis.evidence import Evidence, Scored, Source
from samepoint.analysis.pairing import Sides, counterpart
from samepoint.measures import Measure
from samepoint.records import Thread


class Blank(Enum):
    UNJUDGED_REVIEW = auto()
    UNLOCATED_REVIEW = auto()  # this and the next are beyond the scope
    UNLOCATED_THREAD = auto()
    SKIPPED_REVIEW = auto()
    UNFINISHED_REVIEW = auto()
    TASK = auto()  # this and the next two are what the treatment lacks
    REP = auto()
    MODEL = auto()
    BASELINE_MODEL = auto()  # the baseline has no row to meet the treatment's
    LABELS = auto()  # they do not count, and they show that the judge favours the treatment


_BEYOND = {"credited": ("files", "none"), "file": ("none",), "all": ()}  # the locations that a scope cannot pair


class Unseen(NamedTuple):
    blank: Blank
    name: str


def find_unseen(evidence: Evidence, sides: Sides, needed: Measure) -> list[Unseen]:
    """A review was read if it reports the numerator of `needed`."""
    rows = sides.baseline_row, sides.treatment_row
    baseline, treatment = (evidence.by_row.get(row, []) for row in rows)
    unread = [review for review in evidence.unread if review.row in rows]
    named_already = {review.task for review in unread if review.row == sides.treatment_row}
    tasks = sorted({scored.cell.task for scored in baseline} - named_already)
    return [
        *_unmeasured([*baseline, *treatment], needed, evidence.settings.scope),
        *(Unseen(Blank.SKIPPED_REVIEW, review.name) for review in unread if review.is_finished),
        *(Unseen(Blank.UNFINISHED_REVIEW, review.name) for review in unread if not review.is_finished),
        *_tasks_and_reps(tasks, treatment),
        *_models(evidence, sides),
    ]


def is_beyond(thread: Thread, scope: str) -> bool:
    return ("none" if not thread.file else "files" if thread.line is None else "lines") in _BEYOND[scope]


def _unmeasured(reviews: Sequence[Scored], needed: Measure, scope: str) -> Iterator[Unseen]:
    for scored in reviews:
        has_nothing_to_catch = scored.cell.n_threads == 0 and not scored.cell.threads
        if not has_nothing_to_catch and (needed.numerator(scored.tally) is None or not scored.tally.threads):
            is_unlocated = scored.cell.locations in _BEYOND[scope]
            yield Unseen(Blank.UNLOCATED_REVIEW if is_unlocated else Blank.UNJUDGED_REVIEW, scored.name)


def _tasks_and_reps(tasks: Sequence[str], treatment: Sequence[Scored]) -> Iterator[Unseen]:
    reps = _reps_by_task(treatment)
    every_rep = set[tuple[int, int]]().union(*reps.values())
    for task in tasks:
        if task not in reps:
            yield Unseen(Blank.TASK, task)
            continue
        for batch, rep in sorted(every_rep - reps[task]):
            yield Unseen(Blank.REP, f"{task} rep {rep}" if batch == 1 else f"{task} rep {rep} in a further batch")


def _reps_by_task(reviews: Sequence[Scored]) -> dict[str, set[tuple[int, int]]]:
    """A second batch with the same task gives further reps, so a rep is known by its batch's turn and its number."""
    reps: dict[str, set[tuple[int, int]]] = defaultdict(set)
    batches: dict[str, list[Source]] = defaultdict(list)
    for scored in reviews:
        task = scored.cell.task
        if scored.source not in batches[task]:
            batches[task].append(scored.source)
        reps[task].add((len(batches[task]), scored.cell.rep))
    return reps


def _models(evidence: Evidence, sides: Sides) -> Iterator[Unseen]:
    rows = evidence.rows
    if sides.baseline_row not in rows:
        yield Unseen(Blank.BASELINE_MODEL, sides.model)
    met = {counterpart(row, sides.baseline, rows) for row in rows if row.arm == sides.treatment}
    yield from (Unseen(Blank.MODEL, row.model) for row in rows if row.arm == sides.baseline and row not in met)
