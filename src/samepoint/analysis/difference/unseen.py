"""All that a difference could not read. Any of it may hide a loss."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from samepoint.analysis.by_rating.survey import is_readable
from samepoint.analysis.evidence import Evidence, Scored, Source
from samepoint.analysis.pairing import Sides, counterpart
from samepoint.measures import Measure
from samepoint.records import Thread, locations_of


class Blank(Enum):
    UNJUDGED_REVIEW = auto()
    UNLOCATED_REVIEW = auto()  # this and the next are beyond the scope
    UNLOCATED_THREAD = auto()
    UNREADABLE_REVIEW = auto()
    UNRATED_REVIEW = auto()  # the rater was to give its findings an opinion
    SKIPPED_REVIEW = auto()
    UNFINISHED_REVIEW = auto()
    TASK = auto()  # this and the next two are what the treatment lacks
    REP = auto()
    MODEL = auto()
    BASELINE_MODEL = auto()  # the baseline has no row to meet the treatment's


_BEYOND = {"credited": ("files", "none"), "file": ("none",), "all": ()}  # the locations that a scope cannot pair


class Unseen(NamedTuple):
    blank: Blank
    name: str


def unseen_by_verdicts(evidence: Evidence, sides: Sides, needed: Measure) -> list[Unseen]:
    """A review was read if it reports the numerator of `needed`. One with nothing to catch cannot be missed."""
    baseline, treatment = _reviews(evidence, sides)
    baseline = [scored for scored in baseline if has_something_to_catch(scored)]
    scope = evidence.settings.scope
    unjudged = [
        Unseen(Blank.UNLOCATED_REVIEW if _is_unlocated(scored, evidence) else Blank.UNJUDGED_REVIEW, scored.name)
        for scored in filter(has_something_to_catch, (*baseline, *treatment))
        if needed.numerator(scored.tally) is None or not scored.tally.threads or scored.is_out_of_reach(scope)
    ]
    return [*unjudged, *_absent(evidence, sides, baseline, treatment)]


def unseen_by_ratings(evidence: Evidence, sides: Sides) -> list[Unseen]:
    baseline, treatment = _reviews(evidence, sides)
    unreadable = [
        Unseen(Blank.UNREADABLE_REVIEW, scored.name) for scored in (*baseline, *treatment) if not is_readable(scored)
    ]
    unrated = [
        Unseen(Blank.UNRATED_REVIEW, scored.name)
        for scored in (*baseline, *treatment)
        if evidence.settings.rater and _lacks_an_opinion(scored)
    ]
    return [*unreadable, *unrated, *_absent(evidence, sides, baseline, treatment)]


def _lacks_an_opinion(scored: Scored) -> bool:
    findings = scored.cell.findings or ()
    return not all(finding.details.rating or scored.raters_answer(finding).label for finding in findings)


def _reviews(evidence: Evidence, sides: Sides) -> tuple[list[Scored], list[Scored]]:
    return evidence.by_row.get(sides.baseline_row, []), evidence.by_row.get(sides.treatment_row, [])


def _absent(evidence: Evidence, sides: Sides, baseline: Sequence[Scored], treatment: Sequence[Scored]) -> list[Unseen]:
    unread = [review for review in evidence.unread if review.row in sides.rows]
    named_already = {review.task for review in unread if review.row == sides.treatment_row}
    tasks = sorted({scored.cell.task for scored in baseline} - named_already)
    return [
        *(Unseen(Blank.SKIPPED_REVIEW, review.name) for review in unread if review.is_finished),
        *(Unseen(Blank.UNFINISHED_REVIEW, review.name) for review in unread if not review.is_finished),
        *_tasks_and_reps(tasks, treatment),
        *_models(evidence, sides),
    ]


def is_beyond(thread: Thread, scope: str) -> bool:
    return locations_of(thread) in _BEYOND[scope]


def has_something_to_catch(scored: Scored) -> bool:
    return scored.cell.n_threads != 0 or bool(scored.cell.threads)


def _is_unlocated(scored: Scored, evidence: Evidence) -> bool:
    scope = evidence.settings.scope
    return scored.cell.locations in _BEYOND[scope] or scored.is_out_of_reach(scope)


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
