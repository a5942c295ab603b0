"""What the controller hands a judge job, and what the job hands back."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from samepoint import stored
from samepoint.judging.identity import JudgeId
from samepoint.judging.prices import Prices
from samepoint.judging.prompt import Question


@dataclass(frozen=True)
class Order:
    """It never holds a key: the job reads that from its own environment."""

    run: str
    shard: int
    judge: JudgeId
    prices: Prices
    questions: list[Question]
    collect: list[str]  # tokens of the submissions to collect first
    answer_models: list[str]
    max_usd: float | None
    concurrency: int
    batched: bool
    retry: bool
    timeout: float
    max_tokens_field: str
    model_dir: str | None
    journals: str
    rescue: str
    controller: str | None  # a file that is locked while the controller lives; None on a cluster
    schema_version: Literal["samepoint_order.v1"] = "samepoint_order.v1"


def read_order(path: Path, shard: int) -> Order:
    return stored.parse(Order, json.loads(path.read_bytes().splitlines()[shard]))


@dataclass(frozen=True)
class Stop:
    """Why a job ended early. Only `refusal` is exit 2."""

    kind: Literal["cap", "judge", "signal", "refusal"]
    message: str


@dataclass(frozen=True)
class Receipt:
    """What a judge job hands back."""

    stop: Stop | None
    schema_version: Literal["samepoint_receipt.v1"] = "samepoint_receipt.v1"


def count_shards(whole: Order, wanted: int) -> int:
    """No more than can each get a question, a slot and one call at its worst."""
    limits = [wanted, whole.concurrency, len(whole.questions)]
    if whole.max_usd is not None and wanted > 1:
        dearest = max((whole.prices.worst(question, whole.batched) or 0 for question in whole.questions), default=0)
        limits += [int(whole.max_usd / dearest)] if dearest else []
    return max(1, min(limits))


def split(whole: Order, shards: int, submitted: set[str]) -> list[Order]:
    """Deal the questions out in turn. Those in a submitted batch stay with the first shard, which collects it."""
    free = [question for question in whole.questions if question.key not in submitted]
    held = [question for question in whole.questions if question.key in submitted]
    return [
        replace(
            whole,
            shard=shard,
            questions=(held if shard == 0 else []) + free[shard::shards],
            collect=whole.collect if shard == 0 else [],
            max_usd=None if whole.max_usd is None else whole.max_usd / shards,
            concurrency=len(range(shard, whole.concurrency, shards)),
        )
        for shard in range(shards)
    ]
