"""Signs that an export is not as its owner meant it. Each can also be the truth, so each is only a warning."""

from collections import Counter
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Protocol

from samepoint.batch.matching import Placed, count_on_one_file
from samepoint.batch.repeats import repeats
from samepoint.records import Cell, Row
from samepoint.wording import count, some

TOLERATED_REPEATS = 0.1  # bots and people do repeat themselves now and then
_WITHOUT_REPEATS = "If overlapping exports were joined, import without the repeats."


class Reviewed(Protocol):
    @property
    def row(self) -> Row: ...
    @property
    def threads(self) -> Sequence[Placed] | None: ...
    @property
    def findings(self) -> Sequence[Placed] | None: ...


def export_warnings(cells: Sequence[Cell]) -> list[str]:
    return [*stranger_warnings(cells), *silence_warnings(cells), *_repeated_findings(cells), *_repeated_comments(cells)]


def stranger_warnings(reviews: Iterable[Reviewed]) -> list[str]:
    """An arm that never names a thread's file scores 0 by location, most likely for the form of its paths."""
    examples: dict[str, tuple[str, str]] = {}
    known = set()
    for review in reviews:
        if review.row.arm not in known:
            theirs, ours = ([one for one in side or () if one.file] for side in (review.findings, review.threads))
            if count_on_one_file(ours, theirs):
                known.add(review.row.arm)
            elif ours and theirs:
                examples.setdefault(review.row.arm, (theirs[0].file, ours[0].file))
    return [
        f"Warning: no finding of {arm} is on a file that a person commented on, so none can be credited by location. "
        f"It writes {theirs[:200]} where people have {ours[:200]}. If that is only a prefix, import with --root."
        for arm, (theirs, ours) in examples.items()
        if arm not in known
    ]


def silence_warnings(reviews: Sequence[Reviewed]) -> list[str]:
    """Any release passes a gate against a baseline whose texts went unread."""
    silent = {review.row.arm for review in reviews} - {one.row.arm for one in reviews if one.findings != ()}
    if not silent:
        return []
    return [
        f"Warning: no review by {some(sorted(silent))} has any finding. "
        "If that is not so, check that the export has its texts under `message`."
    ]


def _repeated_findings(cells: Iterable[Cell]) -> list[str]:
    """An export that was joined to itself halves a reviewer's precision, and doubles its useful findings."""
    written, repeated = Counter[str](), Counter[str]()
    for cell in cells:
        written[cell.arm] += len(cell.findings or ())
        repeated[cell.arm] += len(list(repeats(cell.findings or (), attrgetter("text"))))
    return [
        f"Warning: {repeated[arm]:,} of the {count(total, 'finding')} of {arm} repeat another of the same review word "
        f"for word, and each counts. {_WITHOUT_REPEATS}"
        for arm, total in written.items()
        if repeated[arm] > TOLERATED_REPEATS * total
    ]


def _repeated_comments(cells: Iterable[Cell]) -> list[str]:
    """A finding matches one comment, so each copy reads as a miss."""
    by_task = {cell.task: [thread for thread in cell.threads if thread.comment] for cell in cells if cell.threads}
    total = sum(map(len, by_task.values()))
    repeated = sum(len(list(repeats(threads, attrgetter("comment")))) for threads in by_task.values())
    if repeated <= TOLERATED_REPEATS * total:
        return []
    return [
        f"Warning: {repeated:,} of people's {count(total, 'comment')} repeat another on the same pull request word "
        f"for word, and each counts. {_WITHOUT_REPEATS}"
    ]
