"""What an import tells a person: what it read, what it left out, what it doubts, and what to do next."""

import shlex
from collections.abc import Iterable, Iterator, Sequence

from samepoint.batch.export_faults import export_doubts
from samepoint.importers.imported import Comment, Imported, ImportedReview
from samepoint.importers.writer import Written
from samepoint.records import Thread
from samepoint.wording import beside, count, some

MOST_NAMED = 40


def left_out(imported: Imported) -> str:
    counted = imported.left_out + imported.reading.left_out
    parts = [f"{what}: {number:,}" for what, number in counted.items()]
    parts += [f"{what}: {some(sorted(names), MOST_NAMED)}" for what, names in imported.unused.items() if names]
    return f"Left out: {'; '.join(parts) or 'nothing'}."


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


def _what_was_read(reviews: Sequence[ImportedReview]) -> str:
    tasks = len({review.task for review in reviews})
    if reviews[0].listed:
        amounts = {"pair": len(reviews), "group": tasks, "label": sum(bool(review.label) for review in reviews)}
    else:
        amounts = {
            "pull request": tasks,
            "thread": len({(task, one.id) for task, threads in _threads_once(reviews) for one in threads}),
            "reviewer": len({review.row.arm for review in reviews}),
            "finding": sum(len(review.findings) for review in reviews),
        }
    whose = {"thread": " of people's comments"}
    read = (count(number, noun) + whose.get(noun, "") for noun, number in amounts.items() if number)
    return f"Read {', '.join(read)}."


def _threads_once(reviews: Sequence[ImportedReview]) -> Iterable[tuple[str, tuple[Thread, ...]]]:
    """A task's reviews mostly share one tuple of threads."""
    return {id(review.threads): (review.task, review.threads) for review in reviews}.values()


def what_was_done(imported: Imported, written: Written) -> list[str]:
    reviews, out = written.own, imported.out
    held = count(len(written.cells), "pair" if reviews[0].listed else "review")
    doubts = [doubt for made in written.marker.imports for doubt in made.doubts]
    doubts += export_doubts(list(written.cells.values()))
    return [
        _what_was_read(reviews),
        left_out(imported),
        *(f"  One of the {kind}: {example}" for kind, example in imported.examples.items()),
        f"{out} has {held}: {written.changed:,} new or changed, {written.removed:,} removed.",
        *(
            f"{path} is not Unicode, and was read as {name}. If it is in another encoding, give that with --encoding."
            for path, name in imported.reading.assumed.items()
        ),
        *_about_findings(reviews),
        *_about_unfinished(imported),
        *imported.notes,
        *(doubt.warning for doubt in doubts),
    ]


def advice(imported: Imported, written: Written, program: str) -> list[str]:
    reviews, out = list(written.cells.values()), imported.out
    arms = sorted({review.row.arm for review in reviews})
    run = [program, "-j8", "--config", f"batch={out}"]
    audit = shlex.join([beside(program, "samepoint"), "audit", str(out)])
    if not any(review.threads for review in reviews):
        return [f"Next: {audit}"]
    if reviews[0].listed:
        return [f"Next: {shlex.join(run)}"]
    if written.marker.people_saw_bots:
        rate = f"To learn what the findings were worth, rate some in the browser: {audit}"
        return [rate, f"Next: {shlex.join([*run, 'scope=all'])}"]

    lines = []
    placed: list[Thread | Comment] = [one for _, threads in _threads_once(reviews) for one in threads]
    placed += [finding for review in reviews for finding in review.findings]
    if written.unlocated:
        unlocated = count(written.unlocated, "review")
        lines.append(f"{unlocated} without locations: location recall is not measured, so use scope=all.")
        run.append("scope=all")
    elif vague := sum(not (one.file and one.line) for one in placed):
        lines.append(f"{count(vague, 'comment')} with no file or line can earn credit only under scope=all.")
    if imported.recorded_judge:
        run.append(f"judge=recorded/{imported.recorded_judge}")
    if len(arms) > 1 and not written.unlocated:
        names = some(arms, MOST_NAMED)
        lines.append(f"To rank the reviewers, add scope=all. To compare them, add baseline= and one of: {names}.")
    return [*lines, f"Next: {shlex.join(run)}"]
