"""Generate schemas/ and config/config.yaml from the records: `python -m samepoint.formats`."""

import json
import textwrap
from dataclasses import MISSING, fields
from typing import Any

import yaml
from pydantic import TypeAdapter

from samepoint.analysis.quality import JudgeComparison
from samepoint.batch.benchmark import Benchmark, Releases
from samepoint.batch.details import CellDetails
from samepoint.batch.hits import Hits
from samepoint.batch.marker import Marker
from samepoint.core.cells import JudgedLine, Rebuild, StoredPair, Verdicts
from samepoint.core.last_models import RaterChoice
from samepoint.core.state import State
from samepoint.importers.finding_history import EarlierFindings
from samepoint.importers.github.saved import SavedPull
from samepoint.judging.identity import JudgeFile
from samepoint.judging.journal import Entry, Header, Submission
from samepoint.judging.judges.head import Head
from samepoint.judging.order import Order, Receipt
from samepoint.labelling.draw import Draw
from samepoint.labelling.sheet import DokimiEntry
from samepoint.records import Json
from samepoint.replaying.answers import ReviewersAnswer, StrictAnswer
from samepoint.replaying.job import ReplayOrders, ReviewReceipt
from samepoint.replaying.plan import ReplayEstimate
from samepoint.replaying.result import ReplayResult
from samepoint.replaying.reviewers import ReviewersFile
from samepoint.replaying.supervisor import Ended
from samepoint.report.summary import CostEstimate, SheetResult, SummaryFile, Tabulation, Work
from samepoint.schemas import PIPELINE
from samepoint.settings import Settings
from samepoint.storage.stored import BOUNDS

FORMATS: dict[str, Any] = {
    "answer": ReviewersAnswer,
    "benchmark": Benchmark,
    "config": Settings,
    "details": CellDetails,
    "draw": Draw,
    "earlier_findings": EarlierFindings,
    "ended": Ended,
    "estimate": CostEstimate,
    "figures": Tabulation,
    "head": Head,
    "hits_judged": Hits,
    "import": Marker,
    "journal": Header | Entry | Submission,
    "judge": JudgeFile,
    "judged": JudgedLine,
    "judges": JudgeComparison,
    "order": Order,
    "pairs": StoredPair,
    "plan": Rebuild,
    "pull": SavedPull,
    "rater": RaterChoice,
    "receipt": Receipt,
    "releases": Releases,
    "replay": ReplayResult,
    "replay_estimate": ReplayEstimate,
    "replay_orders": ReplayOrders,
    "review_receipt": ReviewReceipt,
    "reviewers": ReviewersFile,
    "sheet": list[DokimiEntry],
    "sheet_result": SheetResult,
    "state": State,
    "strict_answer": StrictAnswer,
    "summary": SummaryFile,
    "verdicts": Verdicts,
    "work": Work,
}


def schema(name: str) -> Json:
    generated = TypeAdapter(FORMATS[name]).json_schema()
    definitions = generated.pop("$defs", {})
    # An agent's validator may not know this dialect, and would refuse the schema for naming it.
    dialect = {} if name == "strict_answer" else {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {**dialect, **_as_written(generated, definitions)}


def _as_written(node: Any, definitions: Json) -> Any:
    """pydantic describes a record as it is held; this applies the marks of `stored`, and inlines the references."""
    if isinstance(node, list):
        return [_as_written(one, definitions) for one in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        name = node["$ref"].rpartition("/")[2]
        if name == "Bounded":
            return {**node, "$ref": name}
        return _as_written({**definitions[name], **{k: v for k, v in node.items() if k != "$ref"}}, definitions)
    if "prefixItems" in node and all("title" in one for one in node["prefixItems"]):  # a NamedTuple
        properties = {one["title"].lower().replace(" ", "_"): one for one in node["prefixItems"]}
        rest = {key: node[key] for key in node.keys() & {"stored", "description"}}
        node = {"type": "object", "properties": properties, "required": list(properties), **dict(sorted(rest.items()))}
    written = {k: _as_written(v, definitions) for k, v in node.items() if k not in ("title", "properties", "default")}
    if "properties" in node:
        properties = {name: _as_written(one, definitions) for name, one in node["properties"].items()}
        written |= _flattened(properties, node.get("required", []))
    return written


def _flattened(properties: Json, required: list[str]) -> Json:
    flat: Json = {}
    needed = []
    for name, one in properties.items():
        mark = one.pop("stored", {})
        if mark.get("hidden"):
            continue
        if not mark.get("spliced"):
            own = _with_bounds(name, one)
            needed += list(own) if name == "schema_version" or (name in required and not mark.get("optional")) else []
        elif mark["keys"]:
            own = {k: v for key in mark["keys"] for k, v in _with_bounds(key, one["additionalProperties"]).items()}
        else:
            own = one["properties"]
            needed += one["required"]
        flat |= own
    return {"properties": flat, "required": needed}


def _with_bounds(name: str, node: Json) -> Json:
    if node.get("$ref") == "Bounded":
        return {name + end: {"type": ["number", "null"]} for end in BOUNDS}
    return {name: node}


def config_file() -> str:
    lines = ["# Every setting, with its default. Override with `--config KEY=VALUE` or `--configfile FILE`."]
    for field in fields(Settings):
        if field.metadata:
            default = None if field.default is MISSING else field.default
            comment = textwrap.wrap(field.metadata["description"], 118, initial_indent="# ", subsequent_indent="# ")
            lines += ["", *comment, yaml.safe_dump({field.name: default}).strip()]
    return "\n".join(lines) + "\n"


def generated_files() -> dict[str, str]:
    schemas = {f"schemas/{name}.schema.json": json.dumps(schema(name), indent=1) + "\n" for name in FORMATS}
    return {**schemas, "config/config.yaml": config_file()}


if __name__ == "__main__":
    for path, content in generated_files().items():
        (PIPELINE / path).write_text(content)
