"""The importer's record of a batch. It also tells a run what should be there."""

from dataclasses import dataclass
from typing import Literal

MARKER = "_eval/import.json"


@dataclass(frozen=True)
class Marker:
    """_eval/import.json: what `samepoint import` wrote, and how. Version 1 kept every text raw."""

    cells: frozenset[str]
    labels: str | None  # the digest of the source's labels
    raw: bool = True
    split: bool = False
    empty_arms: frozenset[str] = frozenset()  # those whose exports gave no review
    failed: frozenset[tuple[str, str]] = frozenset()  # the task and the arm of each review whose tool failed
    schema_version: Literal["samepoint_import.v1", "samepoint_import.v2", "samepoint_import.v3"] = "samepoint_import.v3"
