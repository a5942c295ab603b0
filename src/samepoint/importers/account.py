"""What an import tells a person: what it read, what it left out, and what it doubts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from samepoint.batch.export_faults import export_doubts
from samepoint.importers.imported import Imported, ImportedReview
from samepoint.importers.writer import Written
from samepoint.records import Thread
from samepoint.wording import count, some

MOST_NAMED = 40


def left_out(imported: Imported) -> str:
    counted = imported.left_out + imported.reading.left_out
    parts = [f"{what}: {number:,}" for what, number in counted.items()]
    parts += [f"{what}: {some(sorted(names), MOST_NAMED)}" for what, names in imported.unused.items() if names]
    return f"Left out: {'; '.join(parts) or 'nothing'}."


def about_the_source(imported: Imported) -> Iterator[str]:
    yield left_out(imported)
    yield from (f"  One of the {kind}: {example}" for kind, example in imported.examples.items())
    if days := sorted(known["date"] for known in imported.task_attributes.values() if "date" in known):
        yield f"The pull requests are dated {days[0]} to {days[-1]}."
    for path, name in imported.reading.assumed.items():
        yield f"{path} is not Unicode, and was read as {name}. If it is in another encoding, give that with --encoding."


def _about_findings(reviews: Sequence[ImportedReview]) -> Iterator[str]:
    details = [finding.details for review in reviews for finding in review.findings]
    if attributes := {name for known in details for name, _ in known.attributes}:
        yield f"Kept as the findings' attributes, in findings.tsv: {some(sorted(attributes), MOST_NAMED)}."
    if rated := sum(known.rating is not None for known in details):
        yield f"The source rates {rated:,} of {count(len(details), 'finding')}. Those are opinions, and no audit."
    tasks = {review.task for review in reviews}
    without_threads = sorted(tasks - {review.task for review in reviews if review.threads})
    if len(without_threads) == len(tasks):
        yield "With no person's comment there is no recall. The findings can be audited."
    elif without_threads:
        named = some(without_threads, 10)
        have = count(len(without_threads), "pull request")
        yield f"Kept for the audit, with no person's comment and so no recall: {have}: {named}."


def _about_unfinished(imported: Imported) -> Iterator[str]:
    if names := sorted(map(str, imported.unfinished)):
        yield f"Unfinished, and so not measured: {count(len(names), 'review')}: {some(names, 10)}."


def threads_once(reviews: Sequence[ImportedReview]) -> Iterable[tuple[str, tuple[Thread, ...]]]:
    """A task's reviews mostly share one tuple of threads."""
    return {id(review.threads): (review.task, review.threads) for review in reviews}.values()


def about_reviews(imported: Imported, written: Written) -> list[str]:
    reviews = written.own
    amounts = {
        "pull request": len({review.task for review in reviews}),
        "thread": len({(task, one.id) for task, threads in threads_once(reviews) for one in threads}),
        "reviewer": len({review.row.arm for review in reviews}),
        "finding": sum(len(review.findings) for review in reviews),
    }
    lines = what_was_done(
        imported, written, amounts, "review", [*_about_findings(reviews), *_about_unfinished(imported)]
    )
    return [*lines, *(doubt.warning for doubt in export_doubts(list(written.cells.values())))]


def what_was_done(
    imported: Imported, written: Written, amounts: Mapping[str, int], unit: str, notes: Sequence[str]
) -> list[str]:
    out, held, whose = imported.out, count(len(written.cells), unit), {"thread": " of people's comments"}
    doubts = [doubt for made in written.marker.imports for doubt in made.doubts]
    return [
        f"Read {', '.join(count(number, noun) + whose.get(noun, '') for noun, number in amounts.items() if number)}.",
        *about_the_source(imported),
        f"{out} has {held}: {written.changed:,} new or changed, {written.removed:,} removed.",
        *notes,
        *imported.notes,
        *(doubt.warning for doubt in doubts),
    ]
