"""What imports have taken out of a batch. An export that was cut, or a file that was forgotten, shows only here."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from samepoint.batch.export_faults import Reviewed
from samepoint.batch.marker import Dropped
from samepoint.doubts import Doubt, DoubtKind, is_common
from samepoint.importers.habits import REMEMBERED, earlier_habits
from samepoint.importers.imported import Imported, ImportedReview
from samepoint.importers.joining import Earlier, Threads
from samepoint.wording import count


def dropped_so_far(imported: Imported, earlier: Earlier, reviews: Sequence[ImportedReview]) -> Dropped:
    """An import that is merely repeated, as by running a CI job again, must not make the loss look meant."""
    if imported.forgets_dropped:
        return Dropped()
    before = earlier.marker.dropped
    named = {review.row.arm for review in reviews} | {key.arm for key in imported.unfinished} | imported.arms
    tasks = (imported.benchmark or earlier.benchmark).changes
    threads = {task: imported.unreviewed.get(task, ()) for task in tasks} | {one.task: one.threads for one in reviews}
    had = before.tasks | {cell.task for cell in (*earlier.cells, *earlier.replayed)}
    # Bots' reviews of a repository come and go with the days that are fetched. A benchmark is meant to stay.
    is_meant_to_stay = earlier.replayed or before.tasks or not imported.is_chosen_by_dates
    gone = had - set(threads) - _renamed_tasks(earlier, reviews)
    return Dropped(
        arms=before.arms.union(cell.arm for cell in earlier.cells) - named - _renamed_arms(earlier, reviews),
        tasks=gone if is_meant_to_stay and is_common(len(gone), len(had)) else frozenset(),
        texts=tuple(_cut_texts(imported, earlier, reviews, threads)),
    )


def _renamed_arms(earlier: Earlier, reviews: Sequence[ImportedReview]) -> set[str]:
    """The reviewers whose findings all stand under names that are new to the batch."""
    old = {cell.arm for cell in earlier.cells}
    moved = {(one.task, found.text) for one in reviews if old and one.row.arm not in old for found in one.findings}
    said = [(cell.arm, (cell.task, found.text)) for cell in earlier.cells if moved for found in cell.findings or ()]
    return {arm for arm, _ in said} - {arm for arm, text in said if text not in moved}


def _renamed_tasks(earlier: Earlier, reviews: Sequence[ImportedReview]) -> set[str]:
    """The pull requests whose texts all stand in reviews that are new to the batch."""

    def texts(review: Reviewed) -> set[str | None]:
        return {found.text for found in review.findings or ()} | {thread.comment for thread in review.threads or ()}

    old = {(cell.task, cell.arm) for cell in earlier.cells}
    moved = {text for one in reviews if old and (one.task, one.row.arm) not in old for text in texts(one)}
    said = [(cell.task, text) for cell in earlier.cells if moved for text in texts(cell)]
    return {task for task, _ in said} - {task for task, text in said if text not in moved}


def _cut_texts(
    imported: Imported, earlier: Earlier, reviews: Sequence[ImportedReview], threads: Threads
) -> Iterator[tuple[str, int, int]]:
    """Of those who have lost texts and gained few. Another run of a reviewer would have texts of its own."""
    before, now = defaultdict[str, set[object]](set), defaultdict[str, set[object]](set)
    for task in threads.keys() & earlier.threads.keys() if earlier.cells or earlier.replayed else ():
        before[""].update((task, thread.comment) for thread in earlier.threads[task])
        now[""].update((task, thread.comment) for thread in threads[task])
    arms = {cell.arm for cell in earlier.cells} & {one.row.arm for one in reviews}
    tasks = {cell.task for cell in earlier.cells} & threads.keys()
    unfinished = {(key.task, key.arm) for key in imported.unfinished}  # which a gate names as such
    sides: list[tuple[dict[str, set[object]], Sequence[Reviewed]]] = [(before, earlier.cells), (now, reviews)]
    for side, reviewed in sides:
        for one in reviewed:
            if one.task in tasks and one.row.arm in arms and (one.task, one.row.arm) not in unfinished:
                side[one.row.arm].update((one.task, finding.text) for finding in one.findings or ())
    known = {whose: had for whose, had, _ in earlier.marker.dropped.texts}
    habits = earlier_habits(earlier.marker, imported.source)
    is_read_alike = all(getattr(habits, name) == getattr(imported.habits, name) for name in REMEMBERED)
    for whose, texts in sorted(now.items()):
        had = known.get(whose, len(before[whose]) if is_read_alike or not texts else 0)
        if had > len(texts) and not is_common(len(texts - before[whose]), len(texts)):
            yield whose, had, len(texts)


def about_dropped(dropped: Dropped) -> Iterator[Doubt]:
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
