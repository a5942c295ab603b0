"""The doubts that arise from how an import fits the batch that it meets."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from samepoint.batch.marker import Habits
from samepoint.doubts import Doubt, DoubtKind, is_common
from samepoint.importers.dropped import about_dropped
from samepoint.importers.imported import Imported, ImportedReview
from samepoint.importers.joining import Earlier
from samepoint.importers.splitting import split
from samepoint.wording import count, some

_OF_A_WHOLE_ROW = (DoubtKind.UNSPLIT, DoubtKind.RATING_VALUES)


def doubts_in_the_batch(imported: Imported, earlier: Earlier, staying: Mapping[str, ImportedReview]) -> list[Doubt]:
    """The import's own, and those of the meeting. `staying` are the batch's reviews that it keeps, by cell name."""
    reviews = [*imported.reviews, *staying.values()]
    added, held = (Counter(review.row.arm for review in part) for part in (imported.reviews, reviews))
    few = {arm for arm in added if not is_common(added[arm], held[arm])}  # too few to tell how their row is written
    raised = [*imported.doubts, *imported.oddities.doubts()]
    own = (doubt for doubt in raised if not (doubt.kind in _OF_A_WHOLE_ROW and few.issuperset(doubt.arms or [""])))
    return [
        *own,
        *_lacking(imported, earlier, reviews),
        *about_dropped(imported.dropped),
        *_read_unlike(imported, earlier, staying),
    ]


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
    benchmark = imported.benchmark or earlier.benchmark
    may_lack = imported.people_saw_bots or earlier.marker.people_saw_bots or benchmark.changes
    if len(unreviewed) > len(commented) and not may_lack:
        yield Doubt(
            DoubtKind.PARTIAL,
            (),
            f"Nobody has a review of {len(unreviewed):,} of the "
            f"{count(len(unreviewed | commented), 'pull request')} with people's comments. If the findings were cut "
            "short, export them again. If not, import only the comments of the pull requests that were reviewed.",
        )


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
    if now.split and not before.split and any(len(split(finding.text, str)) > 1 for finding in findings):
        return "--split"
    return None
