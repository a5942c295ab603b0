"""What the controller hands a judge job, and what the job hands back."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from samepoint.judging.identity import JudgeId
from samepoint.judging.prices import Prices
from samepoint.judging.requests import Request


@dataclass(frozen=True)
class Assignment:
    """One model's part of an order."""

    prices: Prices
    requests: list[Request]
    submitted: frozenset[str]  # keys that wait in one of the provider's batches
    collect: list[str]  # those batches' tokens
    journals: Path
    rescue: Path
    model_dir: Path | None = None

    @property
    def judge(self) -> JudgeId:
        return self.prices.judge

    @property
    def to_send(self) -> list[Request]:
        return [request for request in self.requests if request.key not in self.submitted]


@dataclass(frozen=True)
class Order:
    """One line of run/ID/orders.jsonl. It never holds a key: the job reads that from its own environment."""

    run: str
    shard: int
    assignments: list[Assignment]
    answer_models: list[str]
    max_usd: float | None  # for all of its models together
    concurrency: int
    batched: bool
    retry: bool
    timeout: float | None
    max_tokens_field: str
    controller: Path | None  # a file that is locked while the controller lives; None on a cluster
    schema_version: Literal["samepoint_order.v3"] = "samepoint_order.v3"

    @property
    def dearest_call(self) -> float:
        worst = (one.prices.worst(request, self.batched) or 0 for one in self.assignments for request in one.to_send)
        return max(worst, default=0)

    def price(self) -> tuple[float | None, float | None]:
        """The likely and the worst cost of sending each request once."""
        likely = worst = 0.0
        for one in self.assignments:
            if not one.prices.known:
                return None, None
            for request in one.to_send:
                likely += one.prices.likely(request, self.batched) or 0.0
                worst += one.prices.worst(request, self.batched) or 0.0
        return round(likely, 6), round(worst, 6)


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
    """No more than can each get a request, a slot and one call at its worst."""
    if not any(one.requests or one.collect for one in whole.assignments):
        return 0
    limits = [wanted, whole.concurrency, max(len(one.requests) for one in whole.assignments)]
    if whole.max_usd is not None and wanted > 1:
        # What a provider's batch may still cost has to be set against the whole cap.
        if any(one.collect for one in whole.assignments):
            return 1
        if dearest := whole.dearest_call:
            limits.append(int(whole.max_usd / dearest))
    return max(1, min(limits))


def split(whole: Order, shards: int) -> list[Order]:
    """Deal the requests out in turn. Those in a submitted batch stay with the first shard, which collects it."""

    def share(one: Assignment, shard: int) -> Assignment:
        held = [request for request in one.requests if request.key in one.submitted and shard == 0]
        return replace(one, requests=held + one.to_send[shard::shards], collect=one.collect if shard == 0 else [])

    return [
        replace(
            whole,
            shard=shard,
            assignments=[share(one, shard) for one in whole.assignments],
            max_usd=None if whole.max_usd is None else whole.max_usd / shards,
            concurrency=len(range(shard, whole.concurrency, shards)),
        )
        for shard in range(shards)
    ]
