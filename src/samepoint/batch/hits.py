"""hits_judged.json, in dokimi's format, which allows no other key."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, with_config

from samepoint.records import JudgedCell, JudgeName, Verdict
from samepoint.storage.marks import OPTIONAL, Count


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Hit:
    thread: Any
    finding: Any
    comment: str
    message: str
    label: Verdict | None
    reason: str | None
    error: Annotated[str | None, OPTIONAL] = None


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Hits:
    """A cell's hits_judged.json."""

    cell: str
    task: str
    arm: str
    model: str
    rep: int
    judge: JudgeName
    pairs: list[Hit]
    counts: dict[str, Count]
    n_threads: Count | None
    recall: float | None
    recall_judged: float | None
    schema_version: Literal["repo_hits_judged.v1"] = "repo_hits_judged.v1"

    @classmethod
    def of(cls, judged: JudgedCell, judge: JudgeName) -> "Hits":
        cell = judged.cell
        pairs = [
            Hit(pair.thread, pair.finding, comment, message, outcome.label, outcome.reason, outcome.error)
            for (pair, outcome), (comment, message) in zip(judged.credited, cell.cuts, strict=True)
        ]
        whose = cell.name, cell.task, cell.arm, cell.model, cell.rep
        return cls(*whose, judge, pairs, judged.counts, cell.n_threads, cell.recall, judged.recall_judged)
