"""One review as a SARIF 2.1.0 log."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote

from samepoint.doubts import DoubtKind, Oddity
from samepoint.errors import Refusal
from samepoint.importers.details import attributes_of
from samepoint.importers.documents import Part, checked
from samepoint.importers.failed_rows import KILLED
from samepoint.importers.imported import Imported, plain_text, reviewer_of, span_between
from samepoint.records import Details, Finding
from samepoint.storage import files
from samepoint.storage.tabular import read_text

T = TypeVar("T")
_EXPECTED = "a SARIF 2.1.0 log"
_HAS_SCHEME = re.compile(r"[A-Za-z][\w+.-]*:|/")
_SUPPRESSION = Oddity(
    DoubtKind.SUPPRESSED,
    "SARIF result",
    "are suppressed, and left out. If they should count, remove their suppressions.",
)


class _Message(Part):
    text: str = ""
    markdown: str = ""
    id: str = ""
    arguments: list[str | int | float] = []


class _Artifact(Part):
    uri: str = ""
    uri_base_id: str = ""
    index: int = -1


class _ListedArtifact(Part):
    location: _Artifact = _Artifact()


class _Region(Part):
    start_line: int = 0
    end_line: int = 0


class _Physical(Part):
    artifact_location: _Artifact = _Artifact()
    region: _Region = _Region()


class _Location(Part):
    physical_location: _Physical = _Physical()


class _Rule(Part):
    id: str = ""
    message_strings: dict[str, _Message] = {}


class _Component(Part):
    name: str = ""
    rules: list[_Rule] = []
    global_message_strings: dict[str, _Message] = {}
    version: Any = ""
    semantic_version: Any = ""

    @property
    def title(self) -> str:
        return f"{self.name} {self.version or self.semantic_version}".strip()


class _Tool(Part):
    driver: _Component = _Component()
    extensions: list[_Component] = []


class _Reference(Part):
    id: str = ""
    index: int = -1


class _RuleReference(_Reference):
    tool_component: _Reference = _Reference()


class _Suppression(Part):
    status: str = "accepted"


class _Result(Part):
    message: _Message
    locations: list[_Location] = []
    kind: str = "fail"
    level: Any = None
    baseline_state: str = ""
    suppressions: list[_Suppression] = []
    rule_id: str = ""
    rule_index: int = -1
    rule: _RuleReference = _RuleReference()

    @property
    def is_suppressed(self) -> bool:
        return any(one.status == "accepted" for one in self.suppressions)


class _Notification(Part):
    level: Any = None


class _Invocation(Part):
    execution_successful: bool = True
    exit_code: int = 0
    exit_signal_name: str = ""
    tool_execution_notifications: list[_Notification] = []
    tool_configuration_notifications: list[_Notification] = []

    @property
    def has_failed(self) -> bool:
        """By the standard, a notification of the level `error` means that too."""
        notifications = (*self.tool_execution_notifications, *self.tool_configuration_notifications)
        has_an_error = any(one.level == "error" for one in notifications)
        was_killed = bool(self.exit_signal_name) or self.exit_code >= KILLED
        return not self.execution_successful or was_killed or has_an_error


class _ToolRun(Part):
    tool: _Tool = _Tool()
    results: list[_Result] | None = None
    invocations: list[_Invocation] = []
    artifacts: list[_ListedArtifact] = []
    original_uri_base_ids: dict[str, _Artifact] = {}
    external_property_file_references: dict[str, Any] = {}

    @property
    def has_failed(self) -> bool:
        """What it had found until then is only a part of its review. An exit code can also tell of findings."""
        has_failed = (one.has_failed or (one.exit_code and not self.results) for one in self.invocations)
        return self.results is None or any(has_failed) or bool(self.external_property_file_references.get("results"))


class _Log(Part):
    runs: list[_ToolRun] = []  # null where the tool failed before it began one


def read(path: Path, imported: Imported) -> list[Finding] | None:
    """None if the tool failed: that review is not measured, where an empty list of results scores 0."""
    return findings_in(files.parse_json(path, read_text(path, imported.reading)), path, imported)


def findings_in(document: Any, path: Path, imported: Imported) -> list[Finding] | None:
    log = checked(_Log, document, path, _EXPECTED)
    if "runs" not in document:
        raise Refusal(f"{path}: has no runs at its top. Give {_EXPECTED}.")
    if not log.runs or any(run.has_failed for run in log.runs):
        imported.did_not_use("SARIF files whose tool failed", [str(path)])
        return None
    findings, arm = [], reviewer_of(path)
    imported.tools.setdefault(arm, set()).update(run.tool.driver.title for run in log.runs)
    for run_index, run in enumerate(log.runs):
        for index, result in enumerate(run.results or ()):
            imported.did_not_use("fields of SARIF results", result.unread)
            imported.oddities.observe(_SUPPRESSION, arm, result.is_suppressed)
            if why := _why_no_finding(result):
                imported.left_out[f"SARIF results that are {why}"] += 1
            elif text := _text(result, run.tool, imported.habits.edition):
                findings.append(_finding(text, result, run))
                imported.left_out["further locations of a result"] += len(result.locations[1:])
            else:
                raise Refusal(
                    f"{path}: at runs[{run_index}].results[{index}], the message has no text. Give {_EXPECTED}."
                )
    return findings


def _why_no_finding(result: _Result) -> str | None:
    if result.kind in ("pass", "notApplicable", "informational"):
        return "no problem"
    if result.baseline_state == "absent":
        return "gone since the baseline"
    return "suppressed" if result.is_suppressed else None


def _at(items: Sequence[T], index: int) -> T | None:
    return items[index] if 0 <= index < len(items) else None


def _template(result: _Result, tool: _Tool) -> _Message | None:
    named = _at(tool.extensions, result.rule.tool_component.index)
    rule_id = result.rule_id or result.rule.id
    for component in [named] if named else [tool.driver, *tool.extensions]:
        rule = _at(component.rules, max(result.rule_index, result.rule.index))
        rule = rule or next((one for one in component.rules if one.id in (rule_id, rule_id.rpartition("/")[0])), None)
        strings = component.global_message_strings | (rule.message_strings if rule else {})
        if result.message.id in strings:
            return strings[result.message.id]
    return None


def _text(result: _Result, tool: _Tool, edition: int) -> str:
    message = result.message
    source = message if message.text or message.markdown else _template(result, tool) or message

    def filled(match: re.Match[str]) -> str:
        argument = _at(message.arguments, int(match[1])) if match[1] else match[0][0]
        return match[0] if argument is None else str(argument)

    # [words](3) points to a related location, which the judge does not see.
    template = re.sub(r"\[([^\[\]]*)\]\(\d+\)(?!\w)", r"\1", source.text or source.markdown)
    if edition > 1 and source is message and not message.arguments:  # ruff, for one, does not double its braces
        return plain_text(template)
    return plain_text(re.sub(r"\{\{|\}\}|\{(\d{1,9})\}", filled, template))


def _finding(text: str, result: _Result, run: _ToolRun) -> Finding:
    said = {"rule": result.rule_id or result.rule.id, "severity": str(result.level or "")}
    details = Details(attributes=attributes_of(said))
    if not result.locations:
        return Finding("", None, text, details=details)
    place = result.locations[0].physical_location
    artifact, listed = place.artifact_location, _at(run.artifacts, place.artifact_location.index)
    first = max(place.region.start_line, 0)
    file = _path(listed.location if listed and not artifact.uri else artifact, run)
    return Finding(file, first or None, text, span_between(first, place.region.end_line), details=details)


def _path(artifact: _Artifact, run: _ToolRun) -> str:
    uri, base, seen = artifact.uri, artifact.uri_base_id, set()
    while uri and base in run.original_uri_base_ids and base not in seen and not _HAS_SCHEME.match(uri):
        seen.add(base)
        entry = run.original_uri_base_ids[base]
        uri, base = f"{entry.uri.rstrip('/')}/{uri}" if entry.uri else uri, entry.uri_base_id
    return unquote(re.sub(r"^file:(//[^/]*)?(/(?=[A-Za-z](:|%3[aA])))?", "", uri))
