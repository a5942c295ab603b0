"""What every judge offers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from samepoint.judging.prompt import Question


@dataclass(frozen=True)
class JudgeOptions:
    model: str
    address: str | None
    effort: str | None
    max_tokens: int
    max_tokens_field: str
    timeout: float
    model_dir: str | None


@dataclass(frozen=True)
class Reply:
    text: str
    model: str | None
    usage: tuple[int, int] | None  # tokens in, and tokens out with thinking
    problem: str | None = None  # why the text is not a whole answer


@dataclass(eq=False)
class Failure(Exception):
    """An attempt that brought no reply. Failures of one `kind` are alike; one with a `way_out` stops the run."""

    kind: str
    detail: str = ""
    status: int | None = None
    retryable: bool = False
    retry_after: float | None = None
    may_be_billed: bool = False
    way_out: str | None = None

    @property
    def throttled(self) -> bool:
        return self.status == 429

    def __str__(self) -> str:
        return f"{self.kind}: {self.detail}" if self.detail else self.kind


class Judge(Protocol):
    async def ask(self, question: Question) -> Reply:
        """One attempt. Raises only Failure."""

    async def aclose(self) -> None: ...


class BatchJudge(Judge, Protocol):
    def request_size(self, question: Question) -> int: ...

    async def submit(self, requests: Mapping[str, Question]) -> str: ...

    async def newest_batch(self) -> str | None: ...

    async def batches_since(self, batch_id: str | None, size: int) -> list[str]:
        """The batches of this many requests that are newer than the given one."""

    async def has_ended(self, batch_id: str) -> bool: ...

    async def results(self, batch_id: str) -> dict[str, Reply | Failure]: ...
