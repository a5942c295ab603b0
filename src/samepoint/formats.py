"""Generate schemas/ and config/config.yaml from the records: `python -m samepoint.formats`."""

import json
import textwrap
from dataclasses import MISSING, fields
from typing import Any

import yaml
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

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


class _Terse(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> Json:
        """Snakemake's `validate` would add each default to a parent's config, as if it had been given."""
        return self.generate_inner(schema["schema"])


def schema(name: str) -> Json:
    described = TypeAdapter(FORMATS[name]).json_schema(mode="serialization", schema_generator=_Terse)
    for record in (described, *described.get("$defs", {}).values()):
        if "schema_version" in record.get("properties", ()):
            record["required"] = sorted({*record.get("required", ()), "schema_version"})
    # An agent's validator may not know this dialect, and would refuse the schema for naming it.
    return described if name == "strict_answer" else {"$schema": GenerateJsonSchema.schema_dialect, **described}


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
