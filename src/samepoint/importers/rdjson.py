"""One review in reviewdog's diagnostic format."""

from pathlib import Path
from typing import Any

from samepoint.doubts import DoubtKind, Oddity
from samepoint.errors import Refusal
from samepoint.importers.details import attributes_of
from samepoint.importers.documents import Part, checked
from samepoint.importers.failed_rows import stated_failure
from samepoint.importers.imported import Imported, plain_text, reviewer_of, span_between
from samepoint.records import Details, Finding
from samepoint.storage import files
from samepoint.storage.tabular import read_text

_EMPTY_FILE = Oddity(
    DoubtKind.SILENT,
    "file",
    "are empty and score 0, though a tool that crashed leaves the same. Save a clean review as an .rdjson of {}.",
)


class _Position(Part):
    line: int = 0
    column: int = 0


class _Range(Part):
    start: _Position = _Position()
    end: _Position = _Position()


class _FileRange(Part):
    path: str = ""
    range: _Range = _Range()


class _Diagnostic(Part):
    message: str
    location: _FileRange = _FileRange()
    severity: Any = None
    code: Any = None  # its `value` names the rule


class _Report(Part):
    diagnostics: list[_Diagnostic] = []
    severity: Any = None  # of those that give none


def read(path: Path, imported: Imported) -> list[Finding] | None:
    return findings_in(files.parse_json(path, read_text(path, imported.reading)), path, imported)


def findings_in(document: object, path: Path, imported: Imported) -> list[Finding] | None:
    report = checked(_Report, document, path, "reviewdog's rdjson")
    # An empty list may be left out, so any other object would read as a review that found nothing.
    if not report.diagnostics and (strange := sorted(report.unread - {"source", "$schema"})):
        raise Refusal(f"{path}: has {strange[0]} at its top, and no diagnostics. Give reviewdog's rdjson.")
    if stated_failure(report.model_extra or {}, len(report.diagnostics)):
        imported.did_not_use("rdjson files whose tool failed", [str(path)])
        return None
    return _findings(report.diagnostics, imported, report.severity)


def read_lines(path: Path, imported: Imported) -> list[Finding] | None:
    diagnostics = []
    for number, line in enumerate(read_text(path, imported.reading).split("\n"), 1):
        if line.strip():
            where = Path(f"{path}, line {number}")
            diagnostics.append(
                checked(_Diagnostic, files.parse_json(where, line), where, "one diagnostic on each line")
            )
    imported.oddities.observe(_EMPTY_FILE, reviewer_of(path), not diagnostics)
    return _findings(diagnostics, imported)


def _findings(diagnostics: list[_Diagnostic], imported: Imported, severity: object = None) -> list[Finding] | None:
    """None if a diagnostic has lost its message: that review is unfinished."""
    findings = []
    for diagnostic in diagnostics:
        imported.did_not_use("fields of rdjson diagnostics", diagnostic.unread)
        start, end = diagnostic.location.range.start, diagnostic.location.range.end
        first = max(start.line, 0)
        ends_before_its_line = end.column <= 1 and (start.column or end.column)  # with columns, the end is exclusive
        last = max(first, end.line - 1 if ends_before_its_line else end.line)
        if message := plain_text(diagnostic.message):
            rule = diagnostic.code.get("value") if isinstance(diagnostic.code, dict) else diagnostic.code
            said = {"rule": str(rule or ""), "severity": str(diagnostic.severity or severity or "")}
            details = Details(attributes=attributes_of(said))
            findings.append(
                Finding(diagnostic.location.path, first or None, message, span_between(first, last), details=details)
            )
        else:
            imported.left_out["reviews in which a finding has no message, which are unfinished"] += 1
            return None
    return findings
