"""Pairs with their full texts: the grader's credited ones, and those that a wider scope adds."""

import itertools
from collections.abc import Mapping

from samepoint.batch.findings import cut, graders_cut, parse_line
from samepoint.batch.gold import by_id, is_number
from samepoint.batch.matching import distance, on_one_file, share_a_file
from samepoint.errors import Refusal
from samepoint.records import Cell, Finding, Json, Pair, Thread
from samepoint.storage.files import digest

MAX_TEXT = 50_000
MAX_PAIRS = 10_000
TOO_LONG = f"a text is longer than the limit of {MAX_TEXT:,} characters"


def pair_id(cell: str, thread: object, finding: object, comment: object, finding_text: object) -> str:
    return "p" + digest([cell, thread, finding, comment, finding_text])[:16]


def credited_pair(
    cell: str, match: Json, threads: Mapping[str, Thread] | str, findings: Mapping[int, Finding] | str
) -> Pair:
    """Recover the texts that the grader cut. A string in place of a source is why it cannot be read."""
    thread, finding = _thread_of(match, threads), _finding_of(match, findings)
    if isinstance(thread, Thread) and isinstance(finding, Finding):
        return _pair(cell, thread, finding, credited=True)
    return Pair(
        id=pair_id(cell, match.get("thread"), match.get("finding"), None, None),
        thread=match.get("thread"),
        finding=match.get("finding"),
        credited=True,
        thread_file=str(match.get("thread_file") or ""),
        thread_line=match["thread_line"] if is_number(match.get("thread_line")) else None,
        file=str(match.get("file") or ""),
        line=parse_line(match.get("line")),
        comment=None,
        finding_text=None,
        problem=thread if isinstance(thread, str) else str(finding),
    )


def _thread_of(match: Json, threads: Mapping[str, Thread] | str) -> Thread | str:
    if isinstance(threads, str):
        return threads
    thread = threads.get(repr(match.get("thread")))
    if thread is None:
        return "the comment is no longer in the gold file"
    if thread.comment is None:
        return "the comment has no text in the gold file"
    if (thread.file, cut(thread.comment)) != (match.get("thread_file") or "", match.get("comment")):
        return "the comment has changed since grading"
    return thread


def _finding_of(match: Json, findings: Mapping[int, Finding] | str) -> Finding | str:
    if isinstance(findings, str):
        return findings
    index = match.get("finding")
    if type(index) is not int or index not in findings:
        return "the finding is no longer in answer.txt"
    if (findings[index].file, graders_cut(findings[index])) != (match.get("file"), match.get("message")):
        return "the finding has changed since grading"
    return findings[index]


def _pair(cell: str, thread: Thread, finding: Finding, credited: bool) -> Pair:
    problem: str | None
    if thread.comment is None:
        problem = "the comment has no text in the gold file"
    else:
        problem = TOO_LONG if max(len(thread.comment), len(finding.text)) > MAX_TEXT else None
    return Pair(
        id=pair_id(cell, thread.id, finding.number, thread.comment, finding.text),
        thread=thread.id,
        finding=finding.number,
        credited=credited,
        thread_file=thread.file,
        thread_line=thread.line,
        file=finding.file,
        line=finding.line,
        comment=thread.comment and shown_text(thread.comment),
        finding_text=shown_text(finding.text),
        problem=problem,
        code=thread.code,
        distance=distance(thread, finding) if share_a_file(thread, finding) else None,
    )


def shown_text(text: str) -> str:
    return text if len(text) <= MAX_TEXT else f"{text[:1000]} [cut: {TOO_LONG}]"


def scope_problem(cell: Cell, scope: str) -> str | None:
    """Why a wider scope cannot measure this cell, if it cannot."""
    if cell.parse_error:
        return None
    if cell.threads is None or cell.findings is None:
        return "its gold file or its answer cannot be read"
    if cell.n_threads != len(cell.threads) or cell.n_findings != len(cell.findings):
        return "its comments or findings have changed since grading"
    if scope == "file" and cell.locations == "none" and cell.threads and not cell.is_listed:
        return "its source names no files; use scope=all"
    return None


def pairs_in_scope(cell: Cell, scope: str) -> tuple[Pair, ...]:
    """The credited pairs, then the others."""
    if scope == "credited" or not cell.threads or not cell.findings or scope_problem(cell, scope):
        return cell.credited
    threads = list(by_id(cell.threads).values())
    every = itertools.product(range(len(threads)), range(len(cell.findings)))
    places = list(itertools.islice(every if scope == "all" else on_one_file(threads, cell.findings), MAX_PAIRS + 1))
    if len(places) > MAX_PAIRS:
        raise Refusal(f"{cell.path}: has more than {MAX_PAIRS:,} pairs under scope={scope}. Use a narrower scope.")
    credited = {repr((pair.thread, pair.finding)) for pair in cell.credited}
    return cell.credited + tuple(
        _pair(cell.name, threads[position], cell.findings[index], credited=False)
        for position, index in places
        if repr((threads[position].id, cell.findings[index].number)) not in credited
    )


def widest_pairs(cell: Cell) -> tuple[Pair, ...]:
    """Every pair that some scope can judge, and so every pair that can carry a label."""
    for scope in ("all", "file"):
        try:
            return pairs_in_scope(cell, scope)
        except Refusal:
            continue
    return cell.credited
