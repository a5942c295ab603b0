"""The doubts that arise from how an import fits the batch that it meets."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from samepoint.batch.benchmark import Benchmark
from samepoint.batch.export_faults import Reviewed
from samepoint.batch.marker import Dropped, Habits
from samepoint.doubts import Doubt, DoubtKind, is_common
from samepoint.importers.habits import REMEMBERED, earlier_habits
from samepoint.importers.imported import Imported, ImportedReview
from samepoint.importers.joining import Earlier, Threads
from samepoint.importers.splitting import split
from samepoint.wording import count, some

_OF_A_WHOLE_ROW = (DoubtKind.UNSPLIT, DoubtKind.RATING_VALUES)


def doubts_in_the_batch(imported: Imported, earlier: Earlier, staying: Mapping[str, ImportedReview]) -> list[Doubt]:
    """The import's own, and those of the meeting. `staying` are the batch's reviews that it keeps, by cell name."""
    reviews = [*imported.reviews, *staying.values()]
    added, held = (Counter(review.row.arm for review in part) for part in (imported.reviews, reviews))
    few = {arm for arm in added if not is_common(added[arm], held[arm])}  # too few to tell how their row is written
    own = (
        doubt for doubt in imported.doubts if not (doubt.kind in _OF_A_WHOLE_ROW and few.issuperset(doubt.arms or [""]))
    )
    return [
        *own,
        *_lacking(imported, earlier, reviews),
        *_about_dropped(imported.dropped),
        *_read_unlike(imported, earlier, staying),
    ]


def _benchmark(imported: Imported, earlier: Earlier) -> Benchmark:
    return imported.benchmark or earlier.benchmark


def _lacking(imported: Imported, earlier: Earlier, reviews: Sequence[ImportedReview]) -> Iterator[Doubt]:
    for arm in sorted(imported.empty_arms):
        yield Doubt(
            DoubtKind.EMPTY_EXPORT,
            (arm,),
            f"The export of {arm} gives no review, so it lacks every pull request. If it found nothing, give each "
            "pull request a row with no message, file or line. If it is no reviewer, leave its file out.",
        )
    commented = {review.task for review in reviews if review.threads}
    unreviewed = {task for task, threads in imported.unreviewed.items() if threads} - commented
    may_lack = imported.people_saw_bots or earlier.marker.people_saw_bots or _benchmark(imported, earlier).changes
    if len(unreviewed) > len(commented) and not may_lack:
        yield Doubt(
            DoubtKind.PARTIAL,
            (),
            f"Nobody has a review of {len(unreviewed):,} of the "
            f"{count(len(unreviewed | commented), 'pull request')} with people's comments. If the findings were cut "
            "short, export them again. If not, import only the comments of the pull requests that were reviewed.",
        )


def dropped_so_far(imported: Imported, earlier: Earlier, reviews: Sequence[ImportedReview]) -> Dropped:
    """An import that is merely repeated, as by running a CI job again, must not make the loss look meant."""
    if imported.forgets_dropped:
        return Dropped()
    before = earlier.marker.dropped
    named = {review.row.arm for review in reviews} | {key.arm for key in imported.unfinished} | imported.arms
    tasks = _benchmark(imported, earlier).changes
    threads = {task: imported.unreviewed.get(task, ()) for task in tasks} | {one.task: one.threads for one in reviews}
    had = before.tasks | {cell.task for cell in (*earlier.cells, *earlier.replayed)}
    # Bots' reviews of a repository come and go with the days that are fetched. A benchmark is meant to stay.
    is_meant_to_stay = earlier.replayed or before.tasks or not imported.is_chosen_by_dates
    return Dropped(
        arms=before.arms.union(cell.arm for cell in earlier.cells) - named - _renamed(earlier, reviews),
        tasks=had - set(threads) if is_meant_to_stay and is_common(len(had - set(threads)), len(had)) else frozenset(),
        texts=tuple(_cut_texts(imported, earlier, reviews, threads)),
    )


def _renamed(earlier: Earlier, reviews: Sequence[ImportedReview]) -> set[str]:
    """The reviewers whose findings all stand under names that are new to the batch."""
    old = {cell.arm for cell in earlier.cells}
    moved = {(one.task, found.text) for one in reviews if old and one.row.arm not in old for found in one.findings}
    said = [(cell.arm, (cell.task, found.text)) for cell in earlier.cells if moved for found in cell.findings or ()]
    return {arm for arm, _ in said} - {arm for arm, text in said if text not in moved}


def _cut_texts(
    imported: Imported, earlier: Earlier, reviews: Sequence[ImportedReview], threads: Threads
) -> Iterator[tuple[str, int, int]]:
    """Of those who have lost texts and gained few. Another run of a reviewer would have texts of its own."""
    before, now = defaultdict[str, set[object]](set), defaultdict[str, set[object]](set)
    for task in threads.keys() & earlier.threads.keys() if earlier.cells or earlier.replayed else ():
        before[""].update((task, thread.comment) for thread in earlier.threads[task])
        now[""].update((task, thread.comment) for thread in threads[task])
    in_both = {(cell.task, cell.arm) for cell in earlier.cells} & {(one.task, one.row.arm) for one in reviews}
    sides: list[tuple[dict[str, set[object]], Sequence[Reviewed]]] = [(before, earlier.cells), (now, reviews)]
    for side, reviewed in sides:
        for one in (one for one in reviewed if (one.task, one.row.arm) in in_both):
            side[one.row.arm].update((one.task, finding.text) for finding in one.findings or ())
    known = {whose: had for whose, had, _ in earlier.marker.dropped.texts}
    habits = earlier_habits(earlier.marker, imported.source)
    is_read_alike = all(getattr(habits, name) == getattr(imported.habits, name) for name in REMEMBERED)
    for whose, texts in sorted(now.items()):
        had = known.get(whose, len(before[whose]) if is_read_alike or not texts else 0)
        if had > len(texts) and not is_common(len(texts - before[whose]), len(texts)):
            yield whose, had, len(texts)


def _about_dropped(dropped: Dropped) -> Iterator[Doubt]:
    way_out = "If a file, --add or another option is missing, add it. If that is meant, import with --forget dropped."
    for arm in sorted(dropped.arms):
        yield Doubt(DoubtKind.DROPPED, (arm,), f"An import took {arm} out of the batch. {way_out}")
    for whose, had, has in dropped.texts:
        if is_common(had - has, had):
            cause = f"Imports took {had - has:,} of the {count(had, 'text')} by {whose or 'people'} out of the batch."
            yield Doubt(DoubtKind.DROPPED, (whose,) if whose else (), f"{cause} {way_out}")
    if dropped.tasks:
        gone = f"{count(len(dropped.tasks), 'pull request')} out of the batch, such as {min(dropped.tasks)}"
        yield Doubt(DoubtKind.DROPPED, (), f"An import took {gone}. {way_out}")


def _read_unlike(imported: Imported, earlier: Earlier, staying: Mapping[str, ImportedReview]) -> Iterator[Doubt]:
    """The batch does not keep its sources, so it cannot read them again under other options."""
    for made in earlier.marker.imports:
        kept = [staying[name] for name in made.cells & staying.keys()]
        if kept and (option := _changed_option(made.habits, imported.habits, kept)):
            arms = sorted({review.row.arm for review in kept})
            cause = f"The reviews of {some(arms)} were read with another {option} than those that were added."
            yield Doubt(DoubtKind.UNLIKE, tuple(arms), f"{cause} Import them again with the same.")


def _changed_option(before: Habits, now: Habits, kept: Sequence[ImportedReview]) -> str | None:
    findings = [finding for review in kept for finding in review.findings]
    if before.raw != now.raw:
        return "--raw"
    if before.useful and now.useful and set(before.useful) != set(now.useful):
        return "--useful"
    if before.split and not now.split:
        return "--split"
    if now.split and not before.split and any(len(split(finding.message, str)) > 1 for finding in findings):
        return "--split"
    return None
