"""People's threads in tables; reviewers' findings in tables, SARIF or rdjson."""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from pathlib import Path
from typing import NamedTuple

from samepoint.batch.layout import slug
from samepoint.batch.marker import ReviewKey
from samepoint.doubts import Doubt, DoubtKind
from samepoint.errors import Refusal
from samepoint.importers import rdjson, sarif
from samepoint.importers.columns import PLACE, Tables, has_any, lines_of, required, whole_number
from samepoint.importers.details import DETAIL_COLUMNS, DetailReader
from samepoint.importers.doubles import Occurrence, check_repeats, refuse_given_twice
from samepoint.importers.failed_rows import NAME_THE_TEXTS, take_failed
from samepoint.importers.imported import Imported, ImportedReview, plain_text, reviewer_of
from samepoint.importers.thread_table import THREAD_COLUMNS, read_threads
from samepoint.records import UNSPECIFIED, Finding, Thread
from samepoint.storage.tabular import TableRow, TableSource
from samepoint.wording import count, some

FINDING_COLUMNS = ("task", "message", "arm", "model", "rep", *PLACE)
ONE_REVIEW = {".sarif": sarif.read, ".rdjson": rdjson.read, ".rdjsonl": rdjson.read_lines}

_TELLS_RUNS_APART = re.compile(
    r"(rep|run|attempt|trial|seed|repeat|release|version|variant|reviewer|tool|bot|agent)(.?(id|no|num\w*|name))?"
)

FindingsByReview = dict[ReviewKey, list[Finding]]


class _ReviewPart(NamedTuple):
    """A row of a table, or a file that is one review."""

    review: ReviewKey
    findings: list[Finding]
    where: str
    names_its_arm: bool = False


def add_arguments(parser: argparse.ArgumentParser) -> None:
    several = {"type": Path, "nargs": "+", "action": "extend", "default": [], "metavar": "FILE"}
    for flag, columns in (("--threads", THREAD_COLUMNS), ("--findings", (*FINDING_COLUMNS, *DETAIL_COLUMNS))):
        description = f"columns: {', '.join(columns[:2])}; optional: {', '.join(columns[2:])}"
        parser.add_argument(flag, help=description, required=flag == "--findings", **several)  # type: ignore[arg-type]
    parser.add_argument("--column", action="append", metavar="OURS=THEIRS", help="a column's name in your files")
    parser.add_argument(
        "--useful", action="append", metavar="VALUE", help="a value of the column rating that means useful"
    )


def read(args: argparse.Namespace, imported: Imported) -> None:
    read_tables(args.threads, args.findings, imported)


def read_tables(threads_at: Sequence[TableSource], findings_at: Sequence[TableSource], imported: Imported) -> None:
    tables, details = Tables(imported, (*THREAD_COLUMNS, *FINDING_COLUMNS, *DETAIL_COLUMNS)), DetailReader(imported)
    refuse_given_twice(findings_at)
    threads = _threads(tables, threads_at) if threads_at else {}
    spellings = {slug(task): task for task in threads} | {task: task for task in threads}
    reviews = _reviews(tables, details, findings_at, spellings)
    tables.check()
    details.check_useful()

    tasks, rows = {key.task for key in reviews}, {key.row for key in reviews}
    imported.arms.update(row.arm for row in rows)
    if not reviews:
        raise Refusal(f"{findings_at[0]}: holds no review. Give each finding a row, or export it again.")
    if reviews.keys() <= imported.unfinished:
        if any(reviews.values()):
            raise Refusal(f"{findings_at[0]}: every review is marked as failed, or lacks rows. Export finished ones.")
        raise Refusal(f"{findings_at[0]}: every review has a row whose message is blank. {NAME_THE_TEXTS}")
    if threads and not tasks & threads.keys() and not imported.adds:
        raise Refusal(
            f"{findings_at[0]}: none of its pull requests is in {threads_at[0]}. Spell the column task alike in both."
        )
    for key, findings in reviews.items():
        own, spent = threads.get(key.task, ()), details.spent.get(key, {})
        imported.reviews.append(ImportedReview(key.task, key.row, key.rep, own, tuple(findings), spent=spent))
    imported.doubts += [*_misnumbered_runs(reviews), *_mixed_tools(imported.tools)]
    imported.unreviewed = {task: own for task, own in threads.items() if task not in tasks}
    imported.did_not_use("pull requests with comments and no review", imported.unreviewed)
    if absent := len(tasks) * len(rows) - len({(key.task, key.row) for key in reviews}):
        imported.notes.append(
            f"In {count(absent, 'case')} a reviewer has no row for a pull request, and is not measured on it. "
            "If it reviewed that one and found nothing, add a row with no message, file or line."
        )


def _misnumbered_runs(reviews: FindingsByReview) -> Iterator[Doubt]:
    """Two runs that pass for one review, or one run whose findings pass for a review each."""
    for arm in sorted({key.arm for key in reviews}):
        own = {key: findings for key, findings in reviews.items() if key.arm == arm}
        given = {name for found in own.values() for one in found for name, _ in one.details.attributes}
        for name in sorted(filter(_TELLS_RUNS_APART.fullmatch, given)):
            if any(len({dict(one.details.attributes).get(name) for one in found}) > 1 for found in own.values()):
                cause = f"The column {name} differs within a review of {arm}."
                yield Doubt(DoubtKind.JOINED, (arm,), f"{cause} Give --column rep={name} or arm={name}.")
        tasks = {key.task for key in own}
        if len({key.rep for key in own}) == len(own) > len(tasks) > 1 and max(map(len, own.values())) == 1:
            cause = f"Each finding of {arm} has a rep of its own, and so counts as a review."
            yield Doubt(DoubtKind.JOINED, (arm,), f"{cause} Give the rows of one run the same rep.")


def _mixed_tools(tools: Mapping[str, Set[str]]) -> Iterator[Doubt]:
    """As when the files of an earlier release were left in a folder."""
    for arm in sorted(arm for arm in tools if len(tools[arm]) > 1):
        cause = f"The files of {arm} come from {some(sorted(tools[arm]))}."
        yield Doubt(DoubtKind.JOINED, (arm,), f"{cause} If those are separate reviewers, give each its own folder.")


def _threads(tables: Tables, sources: Sequence[TableSource]) -> dict[str, tuple[Thread, ...]]:
    threads = defaultdict(list)
    for line, thread in read_threads(tables, sources):
        if thread:
            threads[line["task"]].append(thread)
        else:
            tables.imported.left_out["rows with no comment"] += 1
    if not threads:
        raise Refusal(f"{sources[0]}: holds no comment. Give each a row, with the columns task and comment.")
    return {task: tuple(found) for task, found in threads.items()}


def _reviews(
    tables: Tables, details: DetailReader, sources: Sequence[TableSource], tasks: Mapping[str, str]
) -> FindingsByReview:
    """`tasks` gives a task for each way that a file can be named after it."""
    reviews: FindingsByReview = {}
    origin: dict[ReviewKey, TableSource] = {}
    joined: dict[ReviewKey, TableSource] = {}  # a further file that holds the review
    occurrences = []
    for source in sources:
        for key, findings, where, names_its_arm in _parts(tables, details, source, tasks):
            if origin.setdefault(key, source) is not source:
                if not names_its_arm:
                    raise Refusal(
                        f"{source}: holds a review of {key.task} by {key.arm}, and so does {origin[key]}. "
                        "The reviewer is named after the file, so rename one, or add a column named arm or rep."
                    )
                joined[key] = source
            occurrences += [Occurrence((key, one.text), source, where, one.file, one.line) for one in findings]
            reviews.setdefault(key, []).extend(findings)
    tables.imported.notes += check_repeats("finding", occurrences)
    for arm, key in {key.arm: key for key in joined}.items():
        sentence = (
            f"For {count(sum(other.arm == arm for other in joined), 'review')} of {arm}, rows of several files are "
            f"joined, as for {key.task} in {origin[key]} and {joined[key]}. If those are separate runs, add a column "
            "named rep. If they are one, put its rows in one file."
        )
        tables.imported.doubts.append(Doubt(DoubtKind.JOINED, (arm,), sentence))
    return reviews


def _parts(
    tables: Tables, details: DetailReader, source: TableSource, tasks: Mapping[str, str]
) -> Iterator[_ReviewPart]:
    imported = tables.imported
    if isinstance(source, Path):
        name = Path(re.sub(r"(?i)(?<=\.sarif)\.json$", "", source.name))
        if reader := ONE_REVIEW.get(name.suffix.lower()):
            key = ReviewKey(tasks.get(name.stem, name.stem), reviewer_of(source))
            imported.arms.add(key.arm)
            if (findings := reader(source, imported)) is not None:
                yield _ReviewPart(key, findings, str(source))
            else:
                imported.unfinished.add(key)
            return
    lines = tables.lines(source, (*FINDING_COLUMNS, *DETAIL_COLUMNS, "date"))
    columns = imported.reading.columns_in_use
    reviews = [_review_of(line, source, columns) for line in lines]
    imported.doubts += _numbered_in_part(source, lines, reviews) if "rep" in columns else ()
    take_failed(lines, reviews, columns - {"", *FINDING_COLUMNS, *DETAIL_COLUMNS}, imported)
    further = details.read(source, lines, reviews, columns - {"", *FINDING_COLUMNS})
    for line, review, known in zip(lines, reviews, further, strict=True):
        tables.note_date(line)
        message, (number, spans) = plain_text(line["message"]), lines_of(line)
        findings = [Finding(line["file"], number, message, spans, details=known)] if message else []
        yield _ReviewPart(review, findings, line.where, "arm" in columns)
    if not lines:
        imported.arms.add(source.stem)
        imported.did_not_use("files with no rows", [str(source)])


def _numbered_in_part(source: TableSource, lines: Sequence[TableRow], reviews: Sequence[ReviewKey]) -> Iterator[Doubt]:
    unnumbered = {review for line, review in zip(lines, reviews, strict=True) if not has_any(line, ["rep"])}
    for arm in sorted({review.arm for review in reviews if review.rep != 1 and review._replace(rep=1) in unnumbered}):
        cause = f"{source}: the rows of {arm} on one pull request have a rep only in part, and a blank is read as 1."
        yield Doubt(DoubtKind.JOINED, (arm,), f"{cause} Fill in every row.")


def _review_of(line: TableRow, source: TableSource, columns: Set[str]) -> ReviewKey:
    arm = required(line, "arm") if "arm" in columns else source.stem
    model = required(line, "model") if "model" in columns else UNSPECIFIED
    rep = whole_number(line, "rep") if "rep" in columns else None
    return ReviewKey(required(line, "task"), arm, model, 1 if rep is None else rep)
