"""Which judge: all that can change a reply, and nothing else."""

import os
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Literal

from samepoint.errors import Refusal
from samepoint.files import digest
from samepoint.judging.judges import JUDGES, HostedKind, LocalKind, kind_of
from samepoint.judging.prompt import PROMPT_VERSION
from samepoint.records import JudgeName
from samepoint.settings import Settings


@dataclass(frozen=True)
class JudgeId:
    provider: str
    model: str
    address: str | None  # None is the provider's own
    effort: str | None
    prompt_version: str  # for an embedded judge, the version of its model and coefficients

    @property
    def name(self) -> str:
        return f"{self.provider}/{self.model}"

    @property
    def embedded(self) -> bool:
        return self.provider == "local"

    @property
    def brief(self) -> JudgeName:
        return JudgeName(self.provider, self.model)

    @cached_property
    def digest(self) -> str:
        return digest(asdict(self))[:16]

    def __str__(self) -> str:
        options = [f"{key}={value}" for key, value in (("effort", self.effort), ("base_url", self.address)) if value]
        return " ".join([self.name, *options])


@dataclass(frozen=True)
class JudgeFile(JudgeId):
    """verdicts/DIGEST/judge.json: all that can change a reply."""

    schema_version: Literal["samepoint_judge.v1"] = "samepoint_judge.v1"


def identify(settings: Settings) -> JudgeId:
    provider, _, model = settings.judge.partition("/")
    kind = kind_of(provider, model)
    if kind is None or not model:
        known = ", ".join(name if "/" in name else f"{name}/MODEL" for name in JUDGES)
        raise Refusal(f"judge={settings.judge} is not a judge. Give one of {known}.")
    if settings.delivery == "batch" and not (isinstance(kind, HostedKind) and kind.has_batches):
        raise Refusal(f"delivery=batch needs an anthropic/ judge, not {settings.judge}. Leave delivery out.")
    if isinstance(kind, LocalKind):
        return JudgeId(provider, model, None, None, kind.load().version())
    address = settings.base_url
    if "base_url" not in settings.given:
        address = os.environ.get(kind.address_variable)
        if address and ("@" in address or "?" in address):
            raise Refusal(f"{kind.address_variable} holds a password or a query, which would be stored. Remove that.")
    address = (address or kind.default_address).rstrip("/")
    return JudgeId(
        provider, model, None if address == kind.default_address else address, settings.effort, PROMPT_VERSION
    )
