"""People's threads in tables; reviewers' findings in tables, SARIF or rdjson."""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from pathlib import Path
from typing import NamedTuple

from samepoint.batch.layout import slug
from samepoint.batch.marker import ReviewKey
from samepoint.doubts import Doubt, DoubtKind
from samepoint.errors import Refusal
from samepoint.importers import rdjson, sarif
from samepoint.importers.details import BLANKS, DETAIL_COLUMNS, DetailReader
from samepoint.importers.doubles import Occurrence, check_repeats, refuse_given_twice
from samepoint.importers.imported import Comment, Imported, ImportedReview, plain_text, span_between
from samepoint.importers.outcomes import is_all_clear, may_be_a_notice
from samepoint.records import UNSPECIFIED, Span, Thread
from samepoint.storage.tabular import TableRow, TableSource, read_table
from samepoint.wording import count, did_you_mean

_PLACE = ("file", "line", "start_line", "end_line", "original_line", "original_start_line")
THREAD_COLUMNS = ("task", "comment", "id", *_PLACE, "diff_hunk")
FINDING_COLUMNS = ("task", "message", "arm", "model", "rep", *_PLACE)
ONE_REVIEW = {".sarif": sarif.read, ".rdjson": rdjson.read, ".rdjsonl": rdjson.read_lines}

_OF_A_FINDING = (*_PLACE, "rating", "diff_hunk")  # a review that found nothing has none of these
_FAILED = ("failed", "failure", "error", "timeout", "timed out", "crashed", "aborted", "cancelled", "canceled")
_NAMES_OF_A_RUN = ("run", "run_id", "attempt", "trial", "seed", "repeat")
_NAME_THE_TEXTS = "If the texts are in another column, name it with --column message=NAME."
_RANGE = re.compile(r"L?(\d{1,9})(?:\s*(?:[-\u2013\u2014]|\.\.|to)\s*L?(\d{1,9}))?", re.IGNORECASE)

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
    parser.add_argument("--column", action="append", metavar="OURS=THEIRS", help="a column's name in your files")
    parser.add_argument(
        "--useful", action="append", metavar="VALUE", help="a value of the column rating that means useful"
    )


def read(args: argparse.Namespace, imported: Imported) -> None:
    read_tables(args.threads, args.findings, imported)


def read_tables(threads_at: Sequence[TableSource], findings_at: Sequence[TableSource], imported: Imported) -> None:
    tables = _Tables(imported)
    refuse_given_twice(threads_at)
    refuse_given_twice(findings_at)
    threads = _threads(tables, threads_at) if threads_at else {}
    reviews = _reviews(tables, findings_at, {slug(task): task for task in threads} | {task: task for task in threads})
    for ours, theirs in map(_renaming, imported.given.get("column", ())):
        if theirs not in tables.seen:
            near = did_you_mean(theirs, tables.seen) or "Check its name."
            raise Refusal(f"--column {ours}={theirs}: no file has a column named {theirs}. {near}")
    tables.details.check_useful()
    if places := imported.reading.texts_like_rows:
        cause = f"The lines of {count(len(places), 'text')} look like rows, as in {places[0]}."
        way_out = "If a stray quotation mark joined them, double it. If not, save the file as .xlsx or .jsonl."
        imported.doubts.append(Doubt(DoubtKind.UNREAD_TEXTS, (), f"{cause} {way_out}"))

    tasks, rows = {key.task for key in reviews}, {key.row for key in reviews}
    imported.arms.update(row.arm for row in rows)
    if not reviews:
        raise Refusal(f"{findings_at[0]}: holds no review. Give each finding a row, or export it again.")
    if reviews.keys() <= imported.unfinished:
        raise Refusal(f"{findings_at[0]}: every review has a row whose message is blank. {_NAME_THE_TEXTS}")
    if threads and not tasks & threads.keys() and not imported.adds:
        raise Refusal(
            f"{findings_at[0]}: none of its pull requests is in {threads_at[0]}. Spell the column task alike in both."
        )
    for key, findings in reviews.items():
        own, spent = threads.get(key.task, ()), tables.details.spent.get(key, {})
        imported.reviews.append(ImportedReview(key.task, key.row, key.rep, own, tuple(findings), spent=spent))
    imported.doubts += _misnumbered_runs(reviews)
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
        for name in _NAMES_OF_A_RUN:
            if any(len({dict(one.details.attributes).get(name) for one in found}) > 1 for found in own.values()):
                cause = f"The column {name} differs within a review of {arm}."
                yield Doubt(DoubtKind.JOINED, (arm,), f"{cause} If it numbers runs, give --column rep={name}.")
        tasks = {key.task for key in own}
        if len({key.rep for key in own}) == len(own) > len(tasks) > 1 and max(map(len, own.values())) == 1:
            cause = f"Each finding of {arm} has a rep of its own, and so counts as a review."
            yield Doubt(DoubtKind.JOINED, (arm,), f"{cause} Give the rows of one run the same rep.")


def _renaming(option: str) -> tuple[str, str]:
    ours, _, theirs = option.lower().partition("=")
    return ours.strip(), theirs.strip()


class _Tables:
    """Reads tables under the user's names for our columns."""

    def __init__(self, imported: Imported) -> None:
        self.details = DetailReader(imported)
        self.renames = list(map(_renaming, imported.habits.column))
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
    damaged = []
    lines = ((table, row) for table in sources for row in tables.lines(table, THREAD_COLUMNS))
    for source, line in lines:
        task = _required(line, "task")
        if not line["comment"]:
            tables.imported.left_out["rows with no comment"] += 1
            damaged += [line.where] if _has_any(line, (*_PLACE, "id", "diff_hunk")) else []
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
    if damaged:
        sentence = f"The comment is missing in {count(len(damaged), 'row')} with a place or an id, as in {damaged[0]}."
        tables.imported.doubts.append(
            Doubt(DoubtKind.UNREAD_TEXTS, (), f"{sentence} Restore the texts, or remove the rows.")
        )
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
                        f"{source}: holds a review of {key.task} by {key.arm}, and so does {origin[key]}. "
                        "The reviewer is named after the file, so rename one, or add a column named arm or rep."
                    )
                joined[key] = source
            occurrences += [Occurrence((key, one.message), source, where, one.file, one.line) for one in findings]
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


def _parts(tables: _Tables, source: TableSource, tasks: Mapping[str, str]) -> Iterator[_ReviewPart]:
    imported = tables.imported
    if isinstance(source, Path):
        name = Path(re.sub(r"(?i)(?<=\.sarif)\.json$", "", source.name))
        if reader := ONE_REVIEW.get(name.suffix.lower()):
            key = ReviewKey(tasks.get(name.stem, name.stem), source.absolute().parent.name)
            imported.arms.add(key.arm)
            if (findings := reader(source, imported)) is not None:
                yield _ReviewPart(key, findings, str(source))
            else:
                imported.unfinished.add(key)
            return
    lines = tables.lines(source, (*FINDING_COLUMNS, *DETAIL_COLUMNS))
    columns = imported.reading.columns_in_use
    reviews = [_review_of(line, source, columns) for line in lines]
    _take_damaged(lines, reviews, imported)
    details = tables.details.read(source, lines, reviews, columns - {"", *FINDING_COLUMNS})
    for line, review, known in zip(lines, reviews, details, strict=True):
        message, (number, spans) = plain_text(line["message"]), _lines_of(line)
        findings = [Comment(line["file"], number, message, spans, details=known)] if message else []
        yield _ReviewPart(review, findings, line.where, "arm" in columns)
    if not lines:
        imported.arms.add(source.stem)
        imported.did_not_use("files with no rows", [str(source)])


def _has_any(line: TableRow, columns: Sequence[str]) -> bool:
    return any(line.values.get(column, "").strip().lower() not in BLANKS for column in columns)


def _take_damaged(lines: Sequence[TableRow], reviews: Sequence[ReviewKey], imported: Imported) -> None:
    """A review that found nothing has one bare row. Any other row with no message is a finding that lost its text."""
    blank = [(line, review) for line, review in zip(lines, reviews, strict=True) if not line["message"]]
    blanks = Counter(review for _, review in blank)
    others = imported.reading.columns_in_use - {"", *FINDING_COLUMNS, *DETAIL_COLUMNS} if blank else set()
    written = [line for line in lines if line["message"]]
    unused = {name for name in others if written and not any(_has_any(line, [name]) for line in written)}

    def says_more(line: TableRow) -> bool:
        """Such as a text under another name, or a status of `failed`."""
        values = {name: line.values[name] for name in others if _has_any(line, [name])}
        return any(
            (name in unused or (len(value) < 20 and may_be_a_notice(value))) and not is_all_clear(value)
            for name, value in values.items()
        )

    damaged = {
        review: line for line, review in blank if blanks[review] > 1 or _has_any(line, _OF_A_FINDING) or says_more(line)
    }
    if damaged:
        imported.unfinished.update(damaged)
        imported.notes.append(
            f"Unfinished, since a finding has no message: {count(len(damaged), 'review')}, as in "
            f"{next(iter(damaged.values())).where}. {_NAME_THE_TEXTS} "
            "For a review that found nothing, give one row with no message, file, line or rating."
        )
    statuses = (line.values.get("status", "").strip().lower() for line in lines)
    imported.unfinished.update(review for review, status in zip(reviews, statuses, strict=True) if status in _FAILED)
    if damaged and len(blank) == len(lines):  # no text of this file was read, so its other rows prove nothing
        imported.unfinished.update(reviews)


def _review_of(line: TableRow, source: TableSource, columns: Set[str]) -> ReviewKey:
    arm = _required(line, "arm") if "arm" in columns else source.stem
    model = _required(line, "model") if "model" in columns else UNSPECIFIED
    rep = _whole_number(line, "rep")
    return ReviewKey(_required(line, "task"), arm, model, 1 if rep is None else rep)


def _required(line: TableRow, column: str) -> str:
    if not line[column]:
        raise Refusal(f"{line.where}: has no {column}. Fill it in on every row.")
    return line[column]


def _lines_of(line: TableRow) -> tuple[int | None, tuple[Span, ...]]:
    """As on GitHub, `line` ends the range that start_line begins, and an outdated row has only original ones."""
    if not _has_any(line, ("line", "start_line", "end_line")):
        first, last = (_whole_number(line, column) for column in ("original_start_line", "original_line"))
        return last or first or None, span_between(first, last)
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
