"""Two tables: people's threads and reviewers' findings."""

import argparse
import re
from collections import defaultdict
from pathlib import Path

from samepoint.errors import Refusal
from samepoint.importers.imported import Comment, Imported, ImportedReview, plain_text, with_ids
from samepoint.records import Row, Thread
from samepoint.tabular import Line, read_table
from samepoint.wording import count, some

_BLANKS = ("", "-", "na", "n/a", "nan", "null", "none")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--threads", type=Path, required=True, help="columns: task, comment; optional: id, file, line")
    parser.add_argument(
        "--findings", type=Path, required=True, help="columns: task, arm, model, message; optional: rep, file, line"
    )


def read(args: argparse.Namespace) -> Imported:
    imported = Imported()
    threads = _threads(args.threads, imported)
    reviews: dict[tuple[str, Row, int], list[Comment]] = defaultdict(list)
    for line in read_table(args.findings, ("task", "arm", "model", "message")):
        row = Row(_required(line, "arm"), _required(line, "model"))
        rep = _whole_number(line, "rep")
        findings = reviews[_required(line, "task"), row, 1 if rep is None else rep]
        if line["message"]:
            findings.append(Comment(line["file"], _whole_number(line, "line") or None, plain_text(line["message"])))
        elif line["file"]:
            imported.left_out["findings with a file and no message"] += 1

    tasks, rows = {task for task, _, _ in reviews}, {row for _, row, _ in reviews}
    if not tasks & threads.keys():
        raise Refusal(f"{args.findings}: none of its tasks is in {args.threads}. Spell the tasks alike in both.")
    for (task, row, rep), findings in reviews.items():
        if task in threads:
            imported.reviews.append(ImportedReview(task, row, rep, threads[task], tuple(findings)))
    if unknown := sorted(tasks - threads.keys()):
        imported.left_out[f"tasks with findings and no thread ({some(unknown)})"] = len(unknown)
    if unreviewed := sorted(threads.keys() - tasks):
        imported.left_out[f"tasks with threads and no review ({some(unreviewed)})"] = len(unreviewed)
    if absent := len(tasks & threads.keys()) * len(rows) - len({(r.task, r.row) for r in imported.reviews}):
        imported.notes.append(
            f"In {count(absent, 'case')} an arm has no row for a task, which is then not measured for that arm. "
            "If it reviewed the task and found nothing, add a row with no message."
        )
    return imported


def _threads(path: Path, imported: Imported) -> dict[str, tuple[Thread, ...]]:
    threads = defaultdict(list)
    ids = set()
    for line in read_table(path, ("task", "comment")):
        task = _required(line, "task")
        if not line["comment"]:
            imported.left_out["threads with no comment"] += 1
            continue
        if line["id"] and (task, line["id"]) in ids:
            raise Refusal(f"{line.where}: task {task} already has a thread {line['id']}. Give each its own id.")
        ids.add((task, line["id"]))
        threads[task].append(
            Thread(line["id"], line["file"], _whole_number(line, "line") or None, plain_text(line["comment"]))
        )
    if not threads:
        raise Refusal(f"{path}: holds no thread. Give each a row with its task and its comment.")
    return {task: with_ids(found) for task, found in threads.items()}


def _required(line: Line, column: str) -> str:
    if not line[column]:
        raise Refusal(f"{line.where}: has no {column}. Fill it in on every row.")
    return line[column]


def _whole_number(line: Line, column: str) -> int | None:
    if line[column].lower() in _BLANKS:
        return None
    # 12.0 is what a column with blanks becomes in pandas; 1.000 could be one or a thousand.
    if match := re.fullmatch(r"(\d{1,9})(?:[.,]00?)?", line[column]):
        return int(match[1])
    if re.fullmatch(r"\d(\.\d+)?[eE]\+?0?\d", line[column]) and float(line[column]).is_integer():
        return int(float(line[column]))
    raise Refusal(f"{line.where}: {column} is `{line[column][:40]}`. Write one whole number in plain digits.")
