"""From a reviewer's raw answer to a cell."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from samepoint.batch.benchmark import Change, Replayed
from samepoint.batch.gold import GoldShelf
from samepoint.batch.pairs import MAX_TEXT
from samepoint.batch.trees import opened_trees
from samepoint.errors import Refusal
from samepoint.importers import grading
from samepoint.importers.history.code import ChangedCode
from samepoint.importers.hunks import Place
from samepoint.importers.imported import ImportedReview
from samepoint.importers.replayed_cells import threads_of, write_replayed_cell
from samepoint.records import LOCATIONS, Finding
from samepoint.replaying.answers import read_answer, reported_cost
from samepoint.replaying.supervisor import ENDED, RAW_ANSWER, Ended
from samepoint.storage import files, stored


@dataclass(frozen=True)
class Attempt:
    failure: str | None = None
    cost_usd: float | None = None


def is_finished(folder: Path) -> bool:
    return (folder / "result.json").exists()


def last_ending(folder: Path) -> Ended | None:
    return stored.read(Ended, folder / ENDED) if (folder / ENDED).exists() else None


def take_in(batch: Path, review: Replayed, change: Change, ended: Ended, shelf: GoldShelf) -> Attempt:
    """The answer is on disk already, so a stop in here loses nothing: the next replay takes it in."""
    folder, threads = batch / review.cell, threads_of(shelf, batch, review.task)
    text = files.read_bytes(folder / RAW_ANSWER).decode("utf-8-sig", "replace") if ended.workspace else ""
    if ended.failure:
        return Attempt(ended.failure, reported_cost(text))
    try:
        findings, cost = read_answer(text)
        made = ImportedReview(review.task, review.release.row, review.rep, threads, tuple(findings))
        grading.check_size(made)
    except Refusal as error:
        failure = str(error).removesuffix(".")
        stored.write(folder / ENDED, replace(ended, failure=failure))
        return Attempt(failure, reported_cost(text))
    spent = {name: value for name, value in (("cost_usd", cost), ("seconds", ended.seconds)) if value is not None}
    placed = _placed(batch, change, findings, ended.workspace or "") if findings else []
    made = replace(made, findings=_named(review.task, placed), spent=spent)
    write_replayed_cell(folder, made, grading.locations(made, {made.row: LOCATIONS.index("lines")}))
    return Attempt(None, cost)


def _placed(batch: Path, change: Change, findings: Sequence[Finding], workspace: str) -> list[Finding]:
    """With paths from the repository's root, and the code under each."""
    with opened_trees(batch) as trees:
        code = ChangedCode(trees, change)
        paths = [_path_in(code.files, finding.file, workspace) for finding in findings]
        lines = [finding.spans[0][1:] if finding.spans else (finding.line, finding.line) for finding in findings]
        hunks = code.under([Place(change.commit, path, *own) for path, own in zip(paths, lines, strict=True)])
    return [
        replace(
            finding,
            file=path,
            text=finding.text.replace(f"{workspace}/", "")[: MAX_TEXT + 1],
            details=replace(finding.details, code=hunk),
        )
        for finding, path, hunk in zip(findings, paths, hunks, strict=True)
    ]


def _path_in(tree: Container[str], written: str, workspace: str) -> str:
    """A diff puts b/ before a path, and a container has a root of its own."""
    path = re.sub(r"^(\./)+", "", written.removeprefix("file://").removeprefix(f"{workspace}/"))
    if path in tree or not re.match(r"/|[ab]/", path):
        return path
    rests = [path[slash.end() :] for slash in re.finditer("/", path[:4096])]
    return next((rest for rest in rests[: None if path.startswith("/") else 1] if rest in tree), path)


def _named(task: str, findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """A rating passes to another release only for the same words about the same code."""
    seen = Counter[str]()
    named = []
    for number, finding in enumerate(findings):
        said = files.digest([task, finding.file, finding.line, finding.details.code, finding.text])
        seen[said] += 1
        named.append(replace(finding, number=number, kept_id=f"f{files.digest([said, seen[said]])[:16]}"))
    return tuple(named)
