"""The importer's record of a batch. It also tells a run what should be there."""

from dataclasses import dataclass
from typing import Literal

MARKER = "_eval/import.json"

Bodies = Literal["items", "all"]


@dataclass(frozen=True)
class Marker:
    """_eval/import.json: what `samepoint import` wrote, and how. A default is what the earlier versions did."""

    cells: frozenset[str]
    labels: str | None  # the digest of the source's labels
    raw: bool = True
    split: bool = False
    bodies: Bodies = "all"
    edition: int = 1  # of the rules that clean and split texts
    on_the_code: frozenset[str] = frozenset()  # the logins of the bots that have ever commented there
    empty_arms: frozenset[str] = frozenset()  # those whose exports gave no review
    failed: frozenset[tuple[str, str]] = frozenset()  # the task and the arm of each review whose tool failed
    people_saw_bots: bool = False
    schema_version: Literal["samepoint_import.v1", "samepoint_import.v2", "samepoint_import.v3"] = "samepoint_import.v3"
