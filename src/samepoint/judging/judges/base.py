"""What every judge offers."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from samepoint.judging.prompt import Prompt
from samepoint.judging.replies import Problem
from samepoint.judging.requests import Request

RESULTS_GONE = "the batch's results are gone"
WHOLE_BATCH = ""  # among a batch's results, the failure of every request that has no result of its own


@dataclass(frozen=True)
class JudgeOptions:
    model: str
    address: str | None
    effort: str | None
    prompt: Prompt
    max_tokens: int | None
    max_tokens_field: str
    timeout: float | None
    model_dir: Path | None


class Usage(NamedTuple):
    read: int
    written: int  # with thinking
    cache_writes: int = 0  # among those read
    maybe_apart: int = 0  # cached input, which a server may or may not count among those read
    tier: str | None = None  # of service, where the reply names one
    is_regional: bool = False


@dataclass(frozen=True)
class Reply:
    text: str
    model: str | None
    usage: Usage | None
    problem: Problem | None = None  # why the text is not a whole answer
    without_schema: bool = False  # the server had refused it


@dataclass(eq=False)
class Failure(Exception):
    """An attempt that brought no reply. Failures of one `kind` are alike; one with a `way_out` stops the run."""

    kind: str
    detail: str = ""
    status: int | None = None
    retryable: bool = False
    retry_after: float | None = None
    may_be_billed: bool = False
    way_out: str | None = None  # {duty} in it stands for the judge or the rater
    flagged: bool = False  # a filter refused these texts, and says nothing of the others
    takes_no_schema: bool = False
    takes_no_tier: bool = False
    too_many: bool = False  # the provider's queue has no room for a batch of this size

    @property
    def throttled(self) -> bool:
        return self.status == 429

    def __str__(self) -> str:
        return f"{self.kind}: {self.detail}" if self.detail else self.kind


class Judge(Protocol):
    async def ask(self, request: Request) -> Reply:
        """One attempt that can be billed. Raises only Failure."""

    async def aclose(self) -> None: ...


class Listed(NamedTuple):
    """One of the account's batches, with whichever of these the provider can tell it by."""

    id: str
    token: str | None = None
    size: int | None = None


class BatchJudge(Judge, Protocol):
    most_requests: int
    most_bytes: int

    def request_size(self, request: Request) -> int: ...

    async def submit(self, token: str, requests: Mapping[str, Request]) -> str: ...

    async def newest_batch(self) -> str | None: ...

    async def batches_since(self, batch_id: str | None) -> list[Listed]:
        """Oldest first."""

    async def has_ended(self, batch_id: str) -> bool: ...

    async def results(self, batch_id: str) -> dict[str, Reply | Failure]: ...

    async def tidy(self, batch_id: str) -> None:
        """Remove the files of a batch that is journalled. It raises nothing."""
