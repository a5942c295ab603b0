"""From what a source read to a batch, and the account of it."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from samepoint.batch.export_faults import silence_warnings, stranger_warnings
from samepoint.errors import Refusal
from samepoint.importers.dressing import LATEST_EDITION
from samepoint.importers.imported import Comment, Habits, Imported, ImportedReview
from samepoint.importers.paths import map_paths
from samepoint.importers.texts import edit_texts
from samepoint.importers.writer import Written, read_marker, write_batch
from samepoint.records import Thread
from samepoint.storage.tabular import Reading
from samepoint.wording import beside, count, some

MOST_NAMED = 40


@dataclass(frozen=True)
class Options:
    """`raw` and `split` are None to do as the batch was imported before."""

    out: Path
    window: int = 5
    roots: Sequence[str] = ()
    raw: bool | None = None
    split: bool | None = None
    processes: int = 1  # only the command asks for more: forking a caller's program is not safe.


def begin_import(options: Options, encoding: str | None) -> Imported:
    """What a source then reads into. It writes nothing."""
    if options.window < 0:
        raise Refusal(f"The window is {options.window}. Give a number of lines, 0 or more.")
    marker = read_marker(options.out)
    before = Habits(marker.raw, marker.split, marker.bodies, marker.edition, marker.on_the_code) if marker else Habits()
    raw = before.raw if options.raw is None else options.raw
    split = before.split if options.split is None else options.split
    edition = LATEST_EDITION if before.raw and not raw else before.edition  # its texts change in any case
    return Imported(Reading(encoding), options.out, replace(before, raw=raw, split=split, edition=edition))


def make_batch(imported: Imported, options: Options, program: str) -> list[str]:
    """Returns the lines to show."""
    edit_texts(imported, options.processes)
    if imported.habits.raw and options.raw is None:
        imported.notes.append("Texts stay raw, as this batch was imported, so its labels stand. --clean cleans them.")
    map_paths(imported, options.roots)
    if not imported.reviews:
        raise Refusal(f"There is no review to import. Check the source. {_left_out(imported)}")
    written = write_batch(imported, options.window, options.processes)
    return _account(imported, written, options.out) + _advice(imported, written, options.out, program)


def _left_out(imported: Imported) -> str:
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


def _account(imported: Imported, written: Written, out: Path) -> list[str]:
    reviews = list(written.cells.values())
    held = count(len(reviews), "pair" if reviews[0].listed else "review")
    lines = [
        _what_was_read(reviews),
        _left_out(imported),
        *(f"  One of the {kind}: {example}" for kind, example in imported.examples.items()),
        f"{out} has {held}: {written.changed:,} new or changed, {written.removed:,} removed.",
        *(
            f"{path} is not Unicode, and was read as {name}. If it is in another encoding, give that with --encoding."
            for path, name in imported.reading.assumed.items()
        ),
        *_about_findings(reviews),
        *imported.notes,
        *stranger_warnings(reviews),
        *silence_warnings(reviews),
        *(
            f"Warning: the export of {arm} gives no review, so it lacks every pull request and fails a gate. If it "
            "found nothing, give each pull request a row with no message. If it is no reviewer, leave its file out."
            for arm in sorted(imported.empty_arms)
        ),
    ]
    if gone := sorted(written.earlier_arms - {review.row.arm for review in reviews}):
        lines.append(f"Warning: the batch no longer has {some(gone)}. If a file or an option is missing, import again.")
    return lines


def _advice(imported: Imported, written: Written, out: Path, program: str) -> list[str]:
    reviews = list(written.cells.values())
    arms = sorted({review.row.arm for review in reviews})
    run = [program, "-j8", "--config", f"batch={out}"]
    audit = shlex.join([beside(program, "samepoint"), "audit", str(out)])
    if not any(review.threads for review in reviews):
        return [f"Next: {audit}"]
    if reviews[0].listed:
        return [f"Next: {shlex.join(run)}"]
    if imported.people_saw_bots:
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
