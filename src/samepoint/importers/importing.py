"""From what a source read to a batch."""

import contextlib
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from samepoint.batch.layout import SAVED_PULLS
from samepoint.batch.lock import lock_batch, wait_for_reviewers
from samepoint.batch.marker import MARKER, Marker, read_marker
from samepoint.batch.trees import TREES
from samepoint.errors import Refusal
from samepoint.importers import account, grading, next_step
from samepoint.importers.doubles import lookalike_doubts
from samepoint.importers.dropped import dropped_so_far
from samepoint.importers.habits import DROPPED, choose_habits, earlier_habits, recalled_options, remembered_name
from samepoint.importers.imported import Imported, ImportedReview
from samepoint.importers.joining import Earlier, join, refuse_another_kind, with_its_source_known
from samepoint.importers.mismatches import doubts_in_the_batch
from samepoint.importers.naming import name_cells
from samepoint.importers.paths import map_paths, take_off_roots
from samepoint.importers.source_verdicts import write_verdicts
from samepoint.importers.texts import edit_texts
from samepoint.importers.writer import Written, write_batch
from samepoint.storage.tabular import Reading


@dataclass(frozen=True)
class Options:
    source: str
    out: Path
    given: Mapping[str, Any] = field(default_factory=dict)  # of the options that a batch remembers
    forget: Sequence[str] = ()
    adds: bool = False
    processes: int = 1  # only the command asks for more: forking a caller's program is not safe.


def begin_import(options: Options) -> Imported:
    """What a source then reads into. It writes nothing."""
    marker = _marker_of(options)
    habits = choose_habits(earlier_habits(marker, options.source), options.given, options.forget)
    imported = Imported(options.source, Reading(habits.encoding), options.out, habits, options.given, options.adds)
    imported.forgets_dropped = DROPPED in map(remembered_name, options.forget)
    if recalled := recalled_options(habits, options.given):
        imported.notes.append(f"As this batch was imported before: {recalled}. --forget OPTION clears one.")
    return imported


def _marker_of(options: Options) -> Marker:
    out = options.out
    begun = (out / "_eval", out / "_eval/lock", out / SAVED_PULLS, out / TREES)  # by an import that was stopped
    is_unused = out.is_dir() and all(path in begun for path in (*out.iterdir(), *out.glob("_eval/*")))
    if out.exists() and not is_unused and not (out / MARKER).exists():
        raise Refusal(f"{out}: exists and was not written by samepoint import. Give a new directory as --out.")
    marker = with_its_source_known(out, read_marker(out), options.source)
    refuse_another_kind(out, marker, options.source, options.adds)
    return marker


def make_batch(imported: Imported, options: Options, program: str) -> list[str]:
    """Returns the lines to show. Every refusal comes before the first write."""
    edit_texts(imported, options.processes)
    take_off_roots(imported)
    with opened_batch(imported, options) as earlier:
        written = write_reviews(imported, earlier, options)
    return [*account.about_reviews(imported, written), *next_step.advice(imported, written, program)]


def write_reviews(imported: Imported, earlier: Earlier, options: Options) -> Written:
    staying = _settle_reviews(imported, earlier)
    cells = name_cells([*imported.reviews, *staying.values()], earlier.cells, earlier.threads, earlier.departed)

    def write_answers() -> str | None:
        write_verdicts(imported, {name: review for name, review in cells.items() if name not in staying}, staying)
        return earlier.marker.labels

    return write_batch(imported, earlier, cells, staying.keys(), write_answers, options.processes)


@contextlib.contextmanager
def opened_batch(imported: Imported, options: Options) -> Iterator[Earlier]:
    """Under its lock. A new batch in which nothing was written is removed again."""
    if not imported.reviews and not imported.benchmark:
        raise Refusal(f"There is no review to import. Check the source. {account.left_out(imported)}")
    out, is_new = options.out, not options.out.exists()
    out.mkdir(parents=True, exist_ok=True)
    with lock_batch(out):
        try:
            wait_for_reviewers(out)
            yield Earlier.read(out, _marker_of(options)) if (out / MARKER).exists() else Earlier()
        finally:
            if is_new and not (out / MARKER).exists():
                shutil.rmtree(out)


def _settle_reviews(imported: Imported, earlier: Earlier) -> dict[str, ImportedReview]:
    """Returns the batch's reviews that stay, by cell name."""
    staying = join(imported, earlier)
    threads = imported.threads_by_task()
    kept = [replace(old, threads=threads.get(old.task, old.threads)) for old in staying.values()]
    # Apart, since the paths of those that stay may have been mapped already.
    imported.reviews, kept = map_paths(imported.reviews, imported.notes), map_paths(kept, imported.notes)
    reviews = [*imported.reviews, *kept]
    for review in reviews:
        grading.check_size(review)
    staying = dict(zip(staying, kept, strict=True))
    imported.dropped = dropped_so_far(imported, earlier, reviews)
    imported.doubts = [
        *doubts_in_the_batch(imported, earlier, staying),
        *lookalike_doubts(reviews, imported.unreviewed),
    ]
    return staying
