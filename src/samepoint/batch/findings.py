"""Findings from an answer, by the grader's rules, so that indexes and cuts come out the same."""

import json
import re
import sys
from functools import lru_cache
from typing import Any

from samepoint.records import Finding, Json, Span
from samepoint.storage.files import too_deep

CUT = 200
NO_LINE = -99  # how the grader writes a finding that has no line

_BLOCK = re.compile(r"```json([^`]*+(?:`(?!``)[^`]*+)*)```")
_LEADING_DOTS = re.compile(r"(?:\./)*/*")


def parse_findings(answer: str, imported: bool = False) -> tuple[Finding, ...] | None:
    """The findings of the last block that parses; None is the grader's parse error.

    Only an importer's answer has spans, numbers and ids; in a reviewer's own, such keys mean nothing.
    """
    for block in reversed(_BLOCK.findall(answer)):
        if too_deep(block):
            continue
        try:
            value = json.loads(block.lstrip())
        except ValueError:
            continue
        if not isinstance(value, list):
            return None
        items = (item for item in value if isinstance(item, dict))
        return tuple(_finding(item, index, item if imported else {}) for index, item in enumerate(items))
    return None


def _finding(item: Json, index: int, extras: Json) -> Finding:
    parts = [str(item.get("message") or "")]
    parts += [f"{key}: {item[key]}" for key in ("rule", "evidence") if item.get(key) not in (None, "")]
    text, as_cut = "\n".join(parts), cut(item.get("message"))
    return Finding(
        file=sys.intern(normalise_path(item.get("file"))),
        line=parse_line(item.get("line")),
        odd_cut=None if as_cut == cut(text) else as_cut,
        text=text,
        number=extras["number"] if type(extras.get("number")) is int else index,
        spans=parse_spans(extras.get("spans")),
        kept_id=_text_or_none(extras.get("id")),
        written_as=_text_or_none(extras.get("written_as")),
    )


def _text_or_none(value: object) -> str | None:
    return value if isinstance(value, str) else None


def graders_cut(finding: Finding) -> str:
    """Made on demand: a copy in each finding would be a fifth of a batch's memory."""
    return cut(finding.text) if finding.odd_cut is None else finding.odd_cut


def parse_spans(value: object) -> tuple[Span, ...]:
    entries = value if isinstance(value, list) else ()
    return tuple(Span(*one) for one in entries if isinstance(one, list) and list(map(type, one)) == [str, int, int])


def normalise_path(value: object) -> str:
    return _normalised(str(value or ""))


@lru_cache(maxsize=4096)  # a path stands in many findings
def _normalised(written: str) -> str:
    path = written.strip().replace("\\", "/")
    path = path.rpartition("/eval/run/workspace/")[2].rpartition("/repo/")[2]
    return _LEADING_DOTS.sub("", path, count=1)


def parse_line(value: Any) -> int | None:
    try:
        line = int(value or NO_LINE)
    except (TypeError, ValueError, OverflowError):
        return None
    return None if line == NO_LINE else line


def cut(value: object) -> str:
    return "" if value is None else str(value)[:CUT]
