"""From what a source read to a batch."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from samepoint.batch.layout import SAVED_PULLS
from samepoint.batch.lock import lock_batch
from samepoint.batch.marker import MARKER, Marker, read_marker
from samepoint.doubts import Doubt, DoubtKind
from samepoint.errors import Refusal
from samepoint.importers import account, grading
from samepoint.importers.doubles import lookalike_doubts
from samepoint.importers.habits import choose_habits, earlier_habits, recalled_options
from samepoint.importers.imported import Imported, ImportedReview
from samepoint.importers.joining import Earlier, join, refuse_another_kind, with_its_source_known
from samepoint.importers.paths import map_paths, take_off_roots
from samepoint.importers.texts import edit_texts
from samepoint.importers.writer import write_batch
from samepoint.storage.tabular import Reading
from samepoint.wording import count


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
    if recalled := recalled_options(habits, options.given):
        imported.notes.append(f"As this batch was imported before: {recalled}. --forget OPTION clears one.")
    return imported


def _marker_of(options: Options) -> Marker:
    out = options.out
    begun = (out / "_eval", out / "_eval/lock", out / SAVED_PULLS)  # by an import that was stopped
    is_unused = out.is_dir() and all(path in begun for path in (*out.iterdir(), *out.glob("_eval/*")))
    if out.exists() and not is_unused and not (out / MARKER).exists():
        raise Refusal(f"{out}: exists and was not written by samepoint import. Give a new directory as --out.")
    marker = with_its_source_known(out, read_marker(out), options.source)
    refuse_another_kind(out, marker, options.source, options.adds)
    return marker


def make_batch(imported: Imported, options: Options, program: str) -> list[str]:
    """Returns the lines to show. Every refusal comes before the first write."""
    out = options.out
    edit_texts(imported, options.processes)
    if not imported.reviews:
        raise Refusal(f"There is no review to import. Check the source. {account.left_out(imported)}")
    take_off_roots(imported)
    with contextlib.ExitStack() as held:
        earlier = Earlier()
        if (out / MARKER).exists():
            held.enter_context(lock_batch(out))
            earlier = Earlier.read(out, _marker_of(options))
        staying = _settle_reviews(imported, earlier)
        if not earlier.marker.imports:
            out.mkdir(parents=True, exist_ok=True)
            held.enter_context(lock_batch(out))
        written = write_batch(imported, earlier, staying, options.processes)
    return account.what_was_done(imported, written) + account.advice(imported, written, program)


def _settle_reviews(imported: Imported, earlier: Earlier) -> dict[str, ImportedReview]:
    """Returns the batch's reviews that stay, by cell name."""
    staying = join(imported, earlier)
    threads = imported.threads_by_task()
    kept = [old if old.listed else replace(old, threads=threads.get(old.task, old.threads)) for old in staying.values()]
    # Apart, since the paths of those that stay may have been mapped already.
    imported.reviews, kept = map_paths(imported.reviews, imported.notes), map_paths(kept, imported.notes)
    reviews = [*imported.reviews, *kept]
    for review in reviews:
        grading.check_size(review)
    imported.doubts += [*lookalike_doubts(reviews, imported.unreviewed), *_what_is_lacking(imported, earlier, reviews)]
    return dict(zip(staying, kept, strict=True))


def _what_is_lacking(imported: Imported, earlier: Earlier, reviews: Sequence[ImportedReview]) -> Iterator[Doubt]:
    for arm in sorted(imported.empty_arms):
        yield Doubt(
            DoubtKind.EMPTY_EXPORT,
            (arm,),
            f"The export of {arm} gives no review, so it lacks every pull request. If it found nothing, give each "
            "pull request a row with no message, file or line. If it is no reviewer, leave its file out.",
        )
    named = {review.row.arm for review in reviews} | {key.arm for key in imported.unfinished} | imported.arms
    way_out = "If a file or an option is missing, add it. If that is meant, import once more."
    for arm in sorted({cell.arm for cell in earlier.cells} - named):
        yield Doubt(DoubtKind.DROPPED, (arm,), f"The last import took {arm} out of the batch. {way_out}")
    commented = {review.task for review in reviews if review.threads}
    if any(earlier.threads.values()) and not commented:
        yield Doubt(DoubtKind.DROPPED, (), f"The last import took all of people's comments out of the batch. {way_out}")
    unreviewed = {task for task, threads in imported.unreviewed.items() if threads} - commented
    if len(unreviewed) > len(commented) and not (imported.people_saw_bots or earlier.marker.people_saw_bots):
        yield Doubt(
            DoubtKind.PARTIAL,
            (),
            f"Nobody has a review of {len(unreviewed):,} of the "
            f"{count(len(unreviewed | commented), 'pull request')} with people's comments. If the findings were cut "
            "short, export them again. If not, import only the comments of the pull requests that were reviewed.",
        )
