"""One finished cell: whose it is, and whether it can be judged."""

import contextlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from samepoint.batch.details import with_details
from samepoint.batch.findings import cut, parse_findings
from samepoint.batch.gold import Gold, GoldShelf, by_id, is_number, scalars
from samepoint.batch.layout import DOKIMI_GRADER, IMPORT_GRADER
from samepoint.batch.marker import DEFAULT_WINDOW
from samepoint.batch.pairs import credited_pair
from samepoint.errors import Refusal
from samepoint.records import Cell, Finding, Json, Review
from samepoint.storage import files

UNREADABLE_GRADE = "unreadable grade"
OTHER_GRADER = "another grader"
GRADER_FAILURE = "grader failure"
WITHOUT_MATCHES = "graded without matches"
NO_DETAILS = "no matches in its grade"


@dataclass(frozen=True, slots=True)
class Skipped(Review):
    """A finished cell that gets no file. `replay` is whether a grader that samepoint follows graded it."""

    kind: str
    detail: str
    replay: bool

    @property
    def reason(self) -> str:
        return f"{self.kind}: {self.detail}" if self.detail else self.kind


class Graded(NamedTuple):
    grade: Path
    answer: Path

    @classmethod
    def of(cls, folder: Path) -> "Graded":
        return cls(folder / "grade.json", folder / "answer.txt")


def read_result(folder: Path) -> Json:
    path = folder / "result.json"
    result = files.read_json(path)
    for key, kind in (("task", str), ("arm", str), ("model", str), ("rep", int)):
        if not isinstance(result, dict) or type(result.get(key)) is not kind:
            raise Refusal(f"{path}: has no valid `{key}`. Restore the file, or move its folder out of the batch.")
    return dict(result)


def read_optional(path: Path) -> Json:
    try:
        return _object(files.read_json(path))
    except files.Unreadable:
        return {}


def model_names(*documents: Json) -> set[str]:
    values = [document.get(key) for document in documents for key in ("model", "model_resolved")]
    names = [name for value in values for name in (value if isinstance(value, list) else [value])]
    return {name for name in names if isinstance(name, str)}


def read_cell(folder: Path, result: Json, meta: Json, shelf: GoldShelf, graded: Graded) -> Cell | Skipped:
    who = (folder, result["task"], result["arm"], result["model"], result["rep"])
    failed = _object(result.get("grade")).get("status") == "grader_failure"
    try:
        grade_bytes, grade = _read_grade(graded.grade)
    except files.Unreadable as error:
        return Skipped(*who, GRADER_FAILURE if failed else UNREADABLE_GRADE, error.cause, replay=False)
    if grade.get("grader") not in (DOKIMI_GRADER, IMPORT_GRADER):
        return Skipped(*who, OTHER_GRADER, cut(grade.get("grader")), replay=False)
    if failed:
        return Skipped(*who, GRADER_FAILURE, "", replay=True)

    metrics, details = _object(grade.get("metrics")), _object(grade.get("details"))
    parse_error = metrics.get("parse_error") is True
    if not parse_error and not isinstance(details.get("matches"), list):
        return Skipped(*who, WITHOUT_MATCHES if "threads_hit" in details else NO_DETAILS, "", replay=True)
    matches = [] if parse_error else [match for match in details["matches"] if isinstance(match, dict)]
    n_threads = None if parse_error else _count(metrics.get("n_threads"))
    recall = metrics["recall"] if is_number(metrics.get("recall")) else None
    if 0 < (n_threads or 0) < len(matches) or not 0 <= (recall or 0) <= 1:
        return Skipped(*who, UNREADABLE_GRADE, "grade.json: its recall is not between 0 and 1", replay=True)

    spec, gold = _read_task(folder, result["task"], shelf)
    answer, findings = _read_answer(graded.answer, imported=grade["grader"] == IMPORT_GRADER)
    if grade["grader"] == IMPORT_GRADER and not isinstance(findings, str):
        findings = with_details(findings, folder)
    threads = by_id(gold.threads) if gold.threads is not None else str(gold.problem)
    numbered = findings if isinstance(findings, str) else {one.number: one for one in findings}
    unlocated = grade["grader"] == IMPORT_GRADER and recall is None
    resolved = result.get("model_resolved") or meta.get("model_resolved")
    harness = result.get("harness_version") or meta.get("harness_version")
    counted = _count(metrics.get("n_findings"))
    vague = "files" if details.get("locations") == "files" else "none"
    return Cell(
        *who,
        n_threads=n_threads,
        n_findings=len(findings) if counted is None and not isinstance(findings, str) else counted,
        recall=recall,
        parse_error=parse_error,
        locations=vague if unlocated else "lines",
        credited=tuple(credited_pair(folder.name, match, threads, numbered) for match in matches),
        cuts=tuple((cut(match.get("comment")), cut(match.get("message"))) for match in matches),
        threads=gold.threads,
        findings=None if isinstance(findings, str) else findings,
        gold_name=str(spec.get("gold", "gold.json")),
        attributes=scalars(spec, but=("gold", "grader", "window")) + scalars(_object(spec.get("attributes"))),
        window=spec["window"] if is_number(spec.get("window")) else DEFAULT_WINDOW,
        model_resolved=" + ".join(sorted(model_names({"model": resolved}))) or None,
        harness_version=str(harness) if harness else None,
        digest=files.digest(grade_bytes, answer, [who[1:], gold.digest, gold.problem]),
        graded_at=_graded_at(graded),
        cost_usd=_amount(_object(result.get("agent")).get("cost_usd")),
        seconds=_amount(_object(result.get("agent")).get("seconds")),
    )


def _object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _count(value: Any) -> int | None:
    return value if type(value) is int and value >= 0 else None


def _amount(value: Any) -> float | None:
    return value if is_number(value) and value >= 0 else None


def _read_grade(path: Path) -> tuple[bytes, Json]:
    if path.is_symlink():
        raise files.Unreadable(path, "a link, which dokimi does not follow")
    data = files.read_bytes(path)
    grade = files.parse_json(path, data)
    if not isinstance(grade, dict):
        raise files.Unreadable(path, "not a JSON object")
    return data, grade


def _read_task(folder: Path, task: str, shelf: GoldShelf) -> tuple[Json, Gold]:
    try:
        spec = files.read_json(folder / "task.json")
    except files.Unreadable as error:
        return {}, Gold(problem=error.cause)
    if not isinstance(spec, dict) or not isinstance(name := spec.get("gold", "gold.json"), str):
        return {}, Gold(problem="task.json: does not name a gold file")
    return spec, shelf.get(task, name)


def _read_answer(path: Path, imported: bool) -> tuple[bytes, tuple[Finding, ...] | str]:
    try:
        data = files.read_bytes(path)
        findings = parse_findings(data.decode("utf-8"), imported)
    except files.Unreadable as error:
        return b"", error.cause
    except UnicodeDecodeError:
        return b"", "answer.txt: not UTF-8"
    return data, "answer.txt: holds no findings" if findings is None else findings


def _graded_at(graded: Graded) -> int:
    times = [graded.grade.stat().st_mtime_ns]
    with contextlib.suppress(OSError):
        times.append(graded.answer.stat().st_mtime_ns)
    return max(times)
