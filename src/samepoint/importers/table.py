"""People's threads in tables; reviewers' findings in tables, SARIF or rdjson."""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from pathlib import Path
from typing import NamedTuple

from samepoint.batch.layout import slug
from samepoint.errors import Refusal
from samepoint.importers import rdjson, sarif
from samepoint.importers.details import BLANKS, DETAIL_COLUMNS, DetailReader
from samepoint.importers.doubles import Occurrence, check_repeats, lookalike_warnings, refuse_given_twice
from samepoint.importers.imported import Comment, Imported, ImportedReview, plain_text, span_between
from samepoint.records import UNSPECIFIED, Row, Span, Thread
from samepoint.storage.tabular import TableRow, TableSource, read_table
from samepoint.wording import count, did_you_mean

_PLACE = ("file", "line", "start_line", "end_line")
THREAD_COLUMNS = ("task", "comment", "id", *_PLACE, "diff_hunk")
FINDING_COLUMNS = ("task", "message", "arm", "model", "rep", *_PLACE)
ONE_REVIEW = {".sarif": sarif.read, ".rdjson": rdjson.read, ".rdjsonl": rdjson.read_lines}

_RANGE = re.compile(r"L?(\d{1,9})(?:\s*(?:[-\u2013\u2014]|\.\.|to)\s*L?(\d{1,9}))?", re.IGNORECASE)

ReviewKey = tuple[str, Row, int]  # with the task and the rep
FindingsByReview = dict[ReviewKey, list[Comment]]


class _ReviewPart(NamedTuple):
    """A row of a table, or a file that is one review."""

    review: ReviewKey
    findings: list[Comment]
    where: str
    names_its_arm: bool = False


def add_arguments(parser: argparse.ArgumentParser) -> None:
    several = {"type": Path, "nargs": "+", "action": "extend", "default": [], "metavar": "FILE"}
    for flag, columns in (("--threads", THREAD_COLUMNS), ("--findings", (*FINDING_COLUMNS, *DETAIL_COLUMNS))):
        description = f"columns: {', '.join(columns[:2])}; optional: {', '.join(columns[2:])}"
        parser.add_argument(flag, help=description, required=flag == "--findings", **several)  # type: ignore[arg-type]
    parser.add_argument(
        "--column", action="append", default=[], metavar="OURS=THEIRS", help="a column's name in your files"
    )
    parser.add_argument(
        "--useful", action="append", default=[], metavar="VALUE", help="a value of the column rating that means useful"
    )


def read(args: argparse.Namespace, imported: Imported) -> None:
    renames = [given.partition("=")[::2] for given in args.column]
    read_tables(args.threads, args.findings, renames, args.useful, imported)


def read_tables(
    threads_at: Sequence[TableSource],
    findings_at: Sequence[TableSource],
    renames: Sequence[tuple[str, str]],
    useful: Sequence[str],
    imported: Imported,
) -> None:
    tables = _Tables(renames, useful, imported)
    refuse_given_twice(threads_at)
    refuse_given_twice(findings_at)
    threads = _threads(tables, threads_at) if threads_at else {}
    reviews = _reviews(tables, findings_at, {slug(task): task for task in threads} | {task: task for task in threads})
    for ours, theirs in tables.renames:
        if theirs not in tables.seen:
            near = did_you_mean(theirs, tables.seen) or "Check its name."
            raise Refusal(f"--column {ours}={theirs}: no file has a column named {theirs}. {near}")

    tables.details.check_useful()

    tasks, rows = {task for task, _, _ in reviews}, {row for _, row, _ in reviews}
    imported.arms.update(row.arm for row in rows)
    if not reviews:
        raise Refusal(f"{findings_at[0]}: holds no review. Give each finding a row, or export it again.")
    if threads and not tasks & threads.keys():
        raise Refusal(
            f"{findings_at[0]}: none of its pull requests is in {threads_at[0]}. Spell the column task alike in both."
        )
    for (task, row, rep), findings in reviews.items():
        spent = tables.details.spent.get((task, row, rep), {})
        imported.reviews.append(ImportedReview(task, row, rep, threads.get(task, ()), tuple(findings), spent=spent))
    imported.did_not_use("pull requests with comments and no review", threads.keys() - tasks)
    imported.notes += lookalike_warnings("reviewers", {row.arm for row in rows})
    imported.notes += lookalike_warnings("models", {row.model for row in rows})
    imported.notes += lookalike_warnings("pull requests", {*tasks, *threads})
    if absent := len(tasks) * len(rows) - len({(r.task, r.row) for r in imported.reviews}):
        imported.notes.append(
            f"In {count(absent, 'case')} a reviewer has no row for a pull request, and is not measured on it. "
            "If it reviewed that one and found nothing, add a row with no message."
        )


class _Tables:
    """Reads tables under the user's names for our columns."""

    def __init__(self, renames: Sequence[tuple[str, str]], useful: Sequence[str], imported: Imported) -> None:
        self.details = DetailReader(useful, imported)
        self.renames = [(ours.strip().lower(), theirs.strip().lower()) for ours, theirs in renames]
        self.imported = imported
        self.seen: set[str] = set()
        known = dict.fromkeys((*THREAD_COLUMNS, *FINDING_COLUMNS, *DETAIL_COLUMNS))
        for ours, theirs in self.renames:
            if ours not in known or not theirs:
                raise Refusal(f"--column {ours}={theirs}: write OURS=THEIRS, where OURS is one of {', '.join(known)}.")

    def lines(self, table: TableSource, columns: Sequence[str]) -> list[TableRow]:
        spellings = {ours.replace("_", joint): ours for ours in columns if "_" in ours for joint in ("", " ", "-")}
        names = spellings | {theirs: ours for ours, theirs in self.renames if ours in columns}
        lines = read_table(table, columns[:2], self.imported.reading, names)
        self.seen |= self.imported.reading.columns
        return lines


def _threads(tables: _Tables, sources: Sequence[TableSource]) -> dict[str, tuple[Thread, ...]]:
    threads, ids, kept, occurrences = defaultdict(list), set(), set[str](), []
    lines = ((table, row) for table in sources for row in tables.lines(table, THREAD_COLUMNS))
    for source, line in lines:
        task = _required(line, "task")
        if not line["comment"]:
            tables.imported.left_out["rows with no comment"] += 1
            continue
        if line["id"] and (task, line["id"]) in ids:
            raise Refusal(f"{line.where}: {task} already has a comment {line['id']}. Give each its own id.")
        ids.add((task, line["id"]))
        others = {name: value.strip() for name, value in line.values.items() if name and name not in THREAD_COLUMNS}
        attributes = {name: value for name, value in others.items() if value}
        kept |= attributes.keys()
        number, spans = _lines_of(line)
        comment, code = plain_text(line["comment"]), plain_text(line["diff_hunk"]) or None
        occurrences.append(Occurrence((task, comment), source, line.where, line["file"], number, line["id"]))
        threads[task].append(Thread(line["id"], line["file"], number, comment, code, spans, tuple(attributes.items())))
    if not threads:
        raise Refusal(f"{sources[0]}: holds no comment. Give each a row, with the columns task and comment.")
    tables.imported.notes += check_repeats("comment", occurrences)
    if kept:
        tables.imported.notes.append(f"Kept as the comments' attributes, for by=: {', '.join(sorted(kept))}.")
    return {task: tuple(found) for task, found in threads.items()}


def _reviews(tables: _Tables, sources: Sequence[TableSource], tasks: Mapping[str, str]) -> FindingsByReview:
    """`tasks` gives a task for each way that a file can be named after it."""
    reviews: FindingsByReview = {}
    origin: dict[ReviewKey, TableSource] = {}
    joined: dict[ReviewKey, TableSource] = {}  # a further file that holds the review
    occurrences = []
    for source in sources:
        for key, findings, where, names_its_arm in _parts(tables, source, tasks):
            if origin.setdefault(key, source) is not source:
                if not names_its_arm:
                    raise Refusal(
                        f"{source}: holds a review of {key[0]} by {key[1].arm}, and so does {origin[key]}. "
                        "The reviewer is named after the file, so rename one, or add a column named arm or rep."
                    )
                joined[key] = source
            occurrences += [Occurrence((key, one.message), source, where, one.file, one.line) for one in findings]
            reviews.setdefault(key, []).extend(findings)
    tables.imported.notes += check_repeats("finding", occurrences)
    if joined:
        key, source = next(iter(joined.items()))
        tables.imported.notes.append(
            f"Warning: for {count(len(joined), 'review')}, rows of several files are joined, as for {key[0]} by "
            f"{key[1].arm} in {origin[key]} and {source}. If those are separate runs, add a column named rep."
        )
    return reviews


def _parts(tables: _Tables, source: TableSource, tasks: Mapping[str, str]) -> Iterator[_ReviewPart]:
    imported = tables.imported
    if isinstance(source, Path):
        name = Path(re.sub(r"(?i)(?<=\.sarif)\.json$", "", source.name))
        if reader := ONE_REVIEW.get(name.suffix.lower()):
            row = Row(source.absolute().parent.name, UNSPECIFIED)
            imported.arms.add(row.arm)
            if (findings := reader(source, imported)) is not None:
                yield _ReviewPart((tasks.get(name.stem, name.stem), row, 1), findings, str(source))
            else:
                imported.failed.add((tasks.get(name.stem, name.stem), row.arm))
            return
    lines = tables.lines(source, (*FINDING_COLUMNS, *DETAIL_COLUMNS))
    columns = imported.reading.columns_in_use
    reviews = [_review_of(line, source, columns) for line in lines]
    _refuse_unread_texts(source, lines, reviews)
    details = tables.details.read(source, lines, reviews, columns - {"", *FINDING_COLUMNS})
    for line, review, known in zip(lines, reviews, details, strict=True):
        message, (number, spans) = plain_text(line["message"]), _lines_of(line)
        imported.left_out["findings with a file and no message"] += bool(line["file"] and not message)
        findings = [Comment(line["file"], number, message, spans, details=known)] if message else []
        yield _ReviewPart(review, findings, line.where, "arm" in columns)
    if not lines:
        imported.arms.add(source.stem)
        imported.did_not_use("files with no rows", [str(source)])


def _refuse_unread_texts(source: TableSource, lines: Sequence[TableRow], reviews: Sequence[ReviewKey]) -> None:
    """A review that found nothing needs one row. Where it has several that differ, those are its findings."""
    if any(line["message"] for line in lines):
        return
    first: dict[ReviewKey, TableRow] = {}
    for line, review in zip(lines, reviews, strict=True):
        if first.setdefault(review, line).values != line.values:
            raise Refusal(
                f"{source}: message is blank on every row, though {review[0]} has several. Name the texts' column "
                "with --column message=NAME, or give a review that found nothing one row."
            )


def _review_of(line: TableRow, source: TableSource, columns: Set[str]) -> ReviewKey:
    arm = _required(line, "arm") if "arm" in columns else source.stem
    model = _required(line, "model") if "model" in columns else UNSPECIFIED
    rep = _whole_number(line, "rep")
    return _required(line, "task"), Row(arm, model), 1 if rep is None else rep


def _required(line: TableRow, column: str) -> str:
    if not line[column]:
        raise Refusal(f"{line.where}: has no {column}. Fill it in on every row.")
    return line[column]


def _lines_of(line: TableRow) -> tuple[int | None, tuple[Span, ...]]:
    """Beside start_line, `line` is the range's last line, as on GitHub."""
    if written := _RANGE.fullmatch(line["line"]):
        number, last = int(written[1]), int(written[2] or 0)
    else:
        number, last = _whole_number(line, "line") or 0, 0
    first, last = _whole_number(line, "start_line") or number, _whole_number(line, "end_line") or last or number
    return number or first or last or None, span_between(first, last)


def _whole_number(line: TableRow, column: str) -> int | None:
    if line[column].lower() in BLANKS:
        return None
    # 12.0 is what a column with blanks becomes in pandas; 1.000 could be one or a thousand.
    if match := re.fullmatch(r"(\d{1,9})(?:[.,]00?)?", line[column]):
        return int(match[1])
    if re.fullmatch(r"\d(\.\d+)?[eE]\+?0?\d", line[column]) and float(line[column]).is_integer():
        return int(float(line[column]))
    raise Refusal(f"{line.where}: {column} is `{line[column][:40]}`. Write one whole number in plain digits.")
