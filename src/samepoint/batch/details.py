"""details.json: what an importer was told of a cell's findings. It stands apart, so that it changes no verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from samepoint.records import BARE, Details, Finding
from samepoint.storage import stored

DETAILS = "details.json"


@dataclass(frozen=True)
class CellDetails:
    """A cell's details.json."""

    findings: dict[int, Details]  # by the finding's number
    schema_version: Literal["samepoint_details.v1"] = "samepoint_details.v1"


def with_details(findings: Sequence[Finding], folder: Path) -> tuple[Finding, ...]:
    if not (folder / DETAILS).exists():
        return tuple(findings)
    known = stored.read(CellDetails, folder / DETAILS).findings
    return tuple(replace(finding, details=known.get(finding.number, BARE)) for finding in findings)
