"""Pull requests in a table of people's comments, which is also how the batch shows what it chose."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from samepoint.batch.benchmark import Benchmark
from samepoint.batch.gold import NO_KIND
from samepoint.errors import Refusal
from samepoint.importers.columns import Tables, has_any, required, whole_number
from samepoint.importers.history.clone import check_clone
from samepoint.importers.history.pulls import MergedPulls, Pull, Remark
from samepoint.importers.imported import Imported, span_between
from samepoint.importers.thread_table import THREAD_COLUMNS, TabledThread, read_threads
from samepoint.records import Json, Thread
from samepoint.storage import tabular
from samepoint.storage.tabular import TableRow, TableSource

COLUMNS = (*THREAD_COLUMNS[:2], "commit", "base", "title", "clone", *THREAD_COLUMNS[2:])
_WRITTEN = ("task", "comment", "file", "start_line", "line", "id", "commit", "base", "title", "date")


def pulls_from_tables(sources: Sequence[TableSource], clone: Path | None, imported: Imported) -> MergedPulls:
    imported.reading.is_guarded = True
    tables, by_task = Tables(imported, COLUMNS), defaultdict(list)
    for row in read_threads(tables, sources, COLUMNS, needed=4):
        by_task[row.line["task"]].append(row)
    tables.check()
    if not by_task:
        raise Refusal(f"{sources[0]}: holds no row. Give one for each comment, with {', '.join(COLUMNS[:4])}.")
    history = [_pull(task, rows, clone) for task, rows in by_task.items()]
    for path in dict.fromkeys(filter(None, [clone, *(pull.clone for pull in history)])):
        check_clone(path)
    return history


def _pull(task: str, rows: Sequence[TabledThread], clone: Path | None) -> Pull:
    lines = [row.line for row in rows]
    named = _only_value(lines, "clone")
    title = next((line["title"] for line in lines if line["title"]), "")
    pull = Pull(task, Path(named).expanduser() if named else clone, title)
    for line, thread in rows:
        commit, base = (_hash(line, column, lines) for column in ("commit", "base"))
        if pull.bases.setdefault(commit, [base]) != [base]:
            raise Refusal(f"{line.where}: an earlier row of {task} has another base. Give each commit one.")
        if thread:
            pull.remarks.append(Remark(commit, _as_first_placed(thread, line)))
    return pull


def _only_value(lines: Sequence[TableRow], column: str) -> str:
    """A row that a person adds may leave blank what the other rows of its pull request agree on."""
    given = {line[column]: line for line in lines if line[column]}
    if len(given) > 1:
        last = list(given.values())[-1]
        raise Refusal(f"{last.where}: the rows of {last['task']} differ in {column}. Give them one, or fill in each.")
    return next(iter(given), "")


def _hash(line: TableRow, column: str, lines: Sequence[TableRow]) -> str:
    text = line[column] or _only_value(lines, column) or required(line, column)
    if not re.fullmatch(r"[0-9a-fA-F]{7,40}", text):
        raise Refusal(f"{line.where}: {column} is `{text[:50]}`. Give a commit's hash, as `git rev-parse` prints it.")
    return text.lower()


def _as_first_placed(thread: Thread, line: TableRow) -> Thread:
    """An export's `line` follows later commits."""
    if not has_any(line, ["original_line"]):
        return thread
    first, last = (whole_number(line, column) for column in ("original_start_line", "original_line"))
    return replace(thread, line=last, spans=span_between(first, last))


def as_table(
    benchmark: Benchmark, threads: Mapping[str, Sequence[Thread]], attributes: Mapping[str, Mapping[str, str]]
) -> str:
    rows: list[Json] = []
    for task, change in benchmark.changes.items():
        pull = {"task": task, "date": attributes.get(task, {}).get("date"), **vars(change)}
        rows += [dict(thread.attributes) | _place(thread) | pull for thread in threads[task]] or [pull]
    attributes_given = {pair for own in threads.values() for thread in own for pair in thread.attributes} - {NO_KIND}
    further = {name for name, _ in attributes_given} - set(COLUMNS)
    ranges = ["end_line"] if any(row.get("end_line") for row in rows) else []
    return tabular.format_table(rows, [*_WRITTEN, *ranges, *sorted(further)])


def _place(thread: Thread) -> Json:
    _, first, last = thread.spans[0] if thread.spans else (None, None, None)
    place = {"file": thread.file, "start_line": first, "line": thread.line}
    return {"id": thread.id, "comment": thread.comment, "end_line": None if last == thread.line else last, **place}
