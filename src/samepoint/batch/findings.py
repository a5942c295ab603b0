"""Findings from an answer, by the grader's rules, so that indexes and cuts come out the same."""

import json
import re
from typing import Any

from samepoint.files import too_deep
from samepoint.records import Finding, Json

CUT = 200
NO_LINE = -99  # how the grader writes a finding that has no line

_BLOCK = re.compile(r"```json(.*?)```", re.DOTALL)


def parse_findings(answer: str) -> tuple[Finding, ...] | None:
    """The findings of the last block that parses; None is the grader's parse error."""
    for block in reversed(_BLOCK.findall(answer)):
        if too_deep(block):
            continue
        try:
            value = json.loads(block.lstrip())
        except ValueError:
            continue
        return tuple(_finding(item) for item in value if isinstance(item, dict)) if isinstance(value, list) else None
    return None


def _finding(item: Json) -> Finding:
    parts = [str(item.get("message") or "")]
    parts += [f"{key}: {item[key]}" for key in ("rule", "evidence") if item.get(key) not in (None, "")]
    return Finding(
        file=normalise_path(item.get("file")),
        line=parse_line(item.get("line")),
        message=cut(item.get("message")),
        text="\n".join(parts),
    )


def normalise_path(value: object) -> str:
    path = str(value or "").strip().replace("\\", "/")
    path = path.rpartition("/eval/run/workspace/")[2].rpartition("/repo/")[2]
    return re.sub(r"^(?:\./)*/*", "", path)


def parse_line(value: Any) -> int | None:
    try:
        line = int(value or NO_LINE)
    except (TypeError, ValueError, OverflowError):
        return None
    return None if line == NO_LINE else line


def cut(value: object) -> str:
    return "" if value is None else str(value)[:CUT]
