"""An imported review as the files of a cell, graded by location as dokimi would."""

import json
from collections.abc import Iterable, Mapping, Sequence

from samepoint.batch.details import DETAILS, CellDetails
from samepoint.batch.findings import NO_LINE, cut, normalise_path
from samepoint.batch.gold import FAMILY, MAX_CODE, NO_KIND, THREAD_KEYS
from samepoint.batch.layout import IMPORT_GRADER
from samepoint.batch.matching import MAX_ON_ONE_FILE, accept, candidates, is_too_large_to_match
from samepoint.errors import Refusal
from samepoint.importers.imported import GOLD, ImportedReview
from samepoint.records import BARE, LOCATIONS, Finding, Json, Row, Thread, locations_of
from samepoint.storage import stored

TaskAttributes = Mapping[str, str] | None


def _precision(places: Sequence[Thread | Finding]) -> int:
    return max((LOCATIONS.index(locations_of(place)) for place in places), default=LOCATIONS.index("lines"))


def row_precision(reviews: Iterable[ImportedReview]) -> dict[Row, int]:
    """By row and not by cell: else a row with no locations would score 0 where it is silent, and null elsewhere."""
    findings: dict[Row, list[Finding]] = {}
    for review in reviews:
        findings.setdefault(review.row, []).extend(review.findings)
    return {row: _precision(found) for row, found in findings.items()}


def locations(review: ImportedReview, by_row: dict[Row, int]) -> str:
    if not review.threads:
        return "none"
    return LOCATIONS[min(_precision(review.threads), by_row[review.row])]


def check_size(review: ImportedReview) -> None:
    if is_too_large_to_match(review.threads, review.findings):
        raise Refusal(
            f"{review.task}, by {review.row.arm}: more than {MAX_ON_ONE_FILE:,} pairs of a comment and a finding "
            "share a file, which is the limit for one review. Give each pull request a name of its own."
        )


def _given(**values: object) -> Json:
    return {key: value for key, value in values.items() if value}


def gold_file(threads: Sequence[Thread]) -> str:
    return _dump(
        [
            {"id": one.id, "file": one.file, "line": one.line, "comment": one.comment}
            | {name: value for name, value in (NO_KIND, *one.attributes) if name not in THREAD_KEYS}
            | _given(diff_hunk=one.code and one.code[-MAX_CODE:], spans=one.spans)
            for one in threads
        ]
    )


def task_file(task: str, window: int, attributes: TaskAttributes, gold: str = GOLD) -> str:
    spec = {"id": task, "family": FAMILY, "grader": IMPORT_GRADER, "gold": gold, "window": window}
    return _dump({**spec, "score": {"metric": "recall", "max": 1.0}, **_given(attributes=attributes)})


def _answer(findings: Sequence[Finding]) -> str:
    entries = [
        {"file": normalise_path(one.file), "line": one.line, "message": one.text}
        | _given(spans=one.spans, id=one.kept_id, written_as=one.written_as)
        | ({} if one.number == index else {"number": one.number})
        for index, one in enumerate(findings)
    ]
    block = json.dumps(entries, indent=2).replace("`", "\\u0060")  # a raw backtick could close the block early
    return f"```json\n{block}\n```\n"


def cell_files(review: ImportedReview, located: str, window: int, attributes: TaskAttributes) -> dict[str, str | None]:
    """In the order of writing: result.json last, since it marks the cell as finished. None is not to be there."""
    matches = _matches(review, window)
    recall = round(len(matches) / len(review.threads), 3) if located == "lines" else None
    who = {"task": review.task, "arm": review.row.arm, "model": review.row.model, "rep": review.rep}
    grade: Json = {
        "schema": "repo_grade.v1",
        "task": review.task,
        "grader": IMPORT_GRADER,
        "pass": None,
        "metrics": {"n_findings": len(review.findings), "n_threads": len(review.threads), "recall": recall},
        "details": {"threads_hit": [match["thread"] for match in matches], "matches": matches, "locations": located},
        "errors": [],
    }
    details = {finding.number: finding.details for finding in review.findings if finding.details != BARE}
    result = {**who, "family": FAMILY, "score_task": True, **_given(agent=review.spent)}
    result["grade"] = {"status": "graded", "success": None, "score": recall, "score_only": True}
    return {
        "task.json": task_file(review.task, window, attributes, review.gold),
        "meta.json": _dump(who),
        "answer.txt": _answer(review.findings),
        DETAILS: stored.as_line(CellDetails(details)) if details else None,
        "grade.json": _dump(grade),
        "result.json": _dump(result),
    }


def _matches(review: ImportedReview, window: int) -> list[Json]:
    findings = [
        Finding(normalise_path(one.file), one.line or None, one.text, one.spans, one.number) for one in review.findings
    ]
    nearest = [(one.thread, one.finding, one.distance) for one in accept(candidates(review.threads, findings, window))]
    credited = nearest if review.credited is None else [(*pair, None) for pair in review.credited]
    return [
        {
            "thread": review.threads[position].id,
            "thread_file": review.threads[position].file,
            "thread_line": review.threads[position].line,
            "comment": cut(review.threads[position].comment),
            "finding": findings[index].number,
            "file": findings[index].file,
            "line": findings[index].line or NO_LINE,
            "severity": "",
            "message": cut(findings[index].text),
            "distance": distance,
        }
        for position, index, distance in credited
    ]


def _dump(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"
