"""What a reviewer wrote, as findings. Only an answer that is whole counts, since a failure must never score 0."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import ConfigDict, Field, with_config

from samepoint.batch.gold import is_number
from samepoint.batch.marker import Habits
from samepoint.errors import Refusal
from samepoint.importers import rdjson, sarif
from samepoint.importers.details import attributes_of
from samepoint.importers.failed_rows import stated_failure
from samepoint.importers.imported import Imported, plain_text, span_between
from samepoint.records import Details, Finding, Json
from samepoint.replaying.validation import first_mistake
from samepoint.storage import files
from samepoint.storage.tabular import Reading
from samepoint.wording import shortened

MOST_FINDINGS = 10_000
_ANSWER = Path("its answer")  # how messages name it
_FENCE = re.compile(r"```json\b\s*", re.IGNORECASE)
_LINES = ("line", "start_line", "end_line")

_LineNumber = Annotated[int, Field(ge=0, lt=10**9)] | Annotated[str, Field(pattern=r"^\d{0,9}$")] | None


@dataclass(frozen=True)
class AnsweredFinding:
    """Further keys are kept as its attributes."""

    message: Annotated[str, Field(pattern=r"\S")]
    file: str | None = None
    line: _LineNumber = None
    start_line: _LineNumber = None
    end_line: _LineNumber = None


@dataclass(frozen=True)
class ReviewersAnswer:
    """What a replayed reviewer writes. The bare list of findings is read too."""

    findings: list[AnsweredFinding]
    cost_usd: Annotated[float, Field(ge=0)] | None = None


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class StrictFinding:
    file: Annotated[str, Field(description="The path from the repository's root")]
    line: Annotated[int | None, Field(description="The line in the changed version of the file")]
    message: Annotated[str, Field(description="One problem, and why it matters")]


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class StrictAnswer:
    """The findings of a code review."""

    findings: list[StrictFinding]


class Reported(NamedTuple):
    findings: list[Finding]
    cost_usd: float | None = None


def read_answer(text: str) -> Reported:
    """Raises Refusal, with the cause."""
    documents = _documents(text)
    if _is_an_envelope(envelope := _last(documents)):
        inside = _opened(envelope)
        said = _said(_documents(inside) if isinstance(inside, str) else [inside])
        return Reported(said.findings, reported_cost(text) if "total_cost_usd" in envelope else said.cost_usd)
    return _said(documents)


def reported_cost(text: str) -> float | None:
    """A review that failed may have cost money too."""
    try:
        last = _last(_documents(text))
    except Refusal:
        return None
    return _cost(last.get("total_cost_usd", last.get("cost_usd"))) if isinstance(last, dict) else None


def _cost(given: object) -> float | None:
    """The schema lets 1e999 through, which no sum could hold."""
    return given if is_number(given) and given >= 0 else None


def _documents(text: str) -> list[Any]:
    """One JSON value, one on each line, or the last fenced block."""
    if not text.strip():
        raise Refusal("it wrote no answer; one that found nothing writes []")
    try:
        return list(files.json_documents(_ANSWER, text))
    except files.Unreadable:
        return [_last_block(text)]


def _last_block(text: str) -> Any:
    """An earlier block may be an example, so it cannot stand in for a last one that was cut short."""
    position, blocks = 0, []
    while fence := _FENCE.search(text, position):
        try:
            value, position = json.JSONDecoder(parse_constant=str).raw_decode(text, fence.end())
            is_closed = text[position : position + 100].lstrip().startswith("```")
            blocks.append([value] if is_closed else [])
        except (ValueError, RecursionError):
            position = fence.end()
            blocks.append([])
        if len(blocks) > 100:
            raise Refusal("its answer has more than 100 json blocks")
    if not blocks or not blocks[-1]:
        start = shortened(" ".join(text[:300].split()), 60)
        raise Refusal("its last json block is not whole" if blocks else f"its answer is not JSON: `{start}`")
    return blocks[-1][0]


def _last(documents: list[Any]) -> Any:
    """An agent's stream of events, on lines or in a list, ends with its envelope."""
    last = documents[-1]
    return last[-1] if isinstance(last, list) and last and _is_an_envelope(last[-1]) else last


def _is_an_envelope(document: object) -> bool:
    if not isinstance(document, dict) or document.keys() & {"findings", "runs", "diagnostics", "message"}:
        return False
    return bool(document.keys() & {"is_error", "structured_output", "result", "response", "error"})


def _opened(envelope: Json) -> object:
    _refuse_a_stated_failure(envelope)
    inside = (envelope.get(key) for key in ("structured_output", "result", "response"))
    return next((value for value in inside if value is not None), "")


def _refuse_a_stated_failure(document: Json) -> None:
    findings = document.get("findings")
    found = len(findings) if isinstance(findings, list) else MOST_FINDINGS
    # An answer's top speaks of the whole review, so these need no particular wording, as a table's column does.
    signs = {
        "error": document.get("error"),
        "subtype": str(document.get("subtype") or "").startswith("error"),
        "is_error": document.get("is_error"),
        "errors": document.get("errors") and not found,
    }
    if key := next((key for key, is_set in signs.items() if is_set), None) or stated_failure(document, found):
        cause = (key == "is_error" and document.get("result")) or document[key]
        raise Refusal(f"its answer says that it failed, with the {key} `{shortened(str(cause), 100)}`")


def _said(documents: list[Any]) -> Reported:
    first, keys = documents[0], documents[0].keys() if isinstance(documents[0], dict) else set()
    accounts = Imported("replay", Reading(), Path(), Habits(), {}, adds=False)  # of unused fields, which nobody reads
    if "message" in keys and "location" in keys:
        findings = rdjson.findings_in({"diagnostics": documents}, _ANSWER, accounts)
    elif len(documents) > 1:
        raise Refusal("its answer is several JSON values; write one")
    elif "runs" in keys:
        findings = sarif.findings_in(first, _ANSWER, accounts)
    elif "findings" not in keys and ("diagnostics" in keys or "source" in keys):
        findings = rdjson.findings_in(first, _ANSWER, accounts)
    else:
        return _in_our_format({"findings": first} if isinstance(first, list) else first)
    if findings is None:
        raise Refusal("its answer says that the tool failed, or has a finding with no message")
    _refuse_too_many(findings)
    return Reported(findings)


def _refuse_too_many(findings: object) -> None:
    if isinstance(findings, list) and len(findings) > MOST_FINDINGS:
        raise Refusal(f"its answer passed the limit of {MOST_FINDINGS:,} findings")


def _in_our_format(document: Any) -> Reported:
    if isinstance(document, dict):
        _refuse_a_stated_failure(document)
        _refuse_too_many(document.get("findings"))
    if mistake := first_mistake("answer", document):
        raise Refusal(f"its answer does not fit schemas/answer.schema.json: {mistake}")
    return Reported(list(map(_finding, document["findings"])), _cost(document.get("cost_usd")))


def _line(given: str | float | None) -> int:
    """0 for none. The schema's pattern lets a line break through at the end."""
    return int((given.strip() if isinstance(given, str) else given) or 0)


def _finding(item: Json) -> Finding:
    line, first, last = (_line(item.get(key)) for key in _LINES)
    others = {
        key.lower(): str(value)
        for key, value in item.items()
        if key not in ("file", "message", *_LINES) and isinstance(value, str | int | float)
    }
    return Finding(
        file=item.get("file") or "",
        line=line or first or last or None,
        text=plain_text(item["message"]),
        spans=span_between(first or line, last or line),
        details=Details(attributes=attributes_of(others)),
    )
