"""Which judge: all that can change a reply, and nothing else."""

import os
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

from samepoint.errors import Refusal
from samepoint.judging.judges import JUDGES, HostedKind, LocalKind, kind_of
from samepoint.judging.prompt import Prompt
from samepoint.records import JudgeName
from samepoint.settings import Settings
from samepoint.storage import stored, tabular
from samepoint.storage.files import digest
from samepoint.storage.stored import OPTIONAL

MAX_RUBRIC = 20_000


@dataclass(frozen=True)
class JudgeId:
    provider: str
    model: str
    address: str | None  # None is the provider's own
    effort: str | None
    prompt_version: str  # for an embedded judge, the version of its model and coefficients
    # None is the default, and is not stored, so that such a judge keeps the digest that it has always had.
    ask: Annotated[Literal["review"] | None, OPTIONAL] = None
    rubric: Annotated[str | None, OPTIONAL] = None
    context: Annotated[Literal["code"] | None, OPTIONAL] = None

    @property
    def name(self) -> JudgeName:
        return JudgeName(self.provider, self.model)

    @property
    def hosted(self) -> bool:
        return isinstance(kind_of(self.name), HostedKind)

    @property
    def embedded(self) -> bool:
        return isinstance(kind_of(self.name), LocalKind)

    @cached_property
    def prompt(self) -> Prompt:
        return Prompt(self.ask or "pair", self.rubric, self.context == "code")

    @cached_property
    def digest(self) -> str:
        return digest(stored.plain(self))[:16]

    @property
    def options(self) -> dict[str, str | None]:
        """By the settings that choose them."""
        rubric = self.rubric and digest(self.rubric)[:8]
        return {
            "effort": self.effort,
            "base_url": self.address,
            "ask": self.ask,
            "rubric": rubric,
            "context": self.context,
        }

    @property
    def is_shaped(self) -> bool:
        """Whether it needs the second version of the stored formats."""
        return self.prompt != Prompt()

    def __str__(self) -> str:
        return " ".join([str(self.name), *(f"{key}={value}" for key, value in self.options.items() if value)])


@dataclass(frozen=True)
class JudgeFile(JudgeId):
    """verdicts/DIGEST/judge.json: all that can change a reply."""

    schema_version: Literal["samepoint_judge.v1", "samepoint_judge.v2"] = "samepoint_judge.v1"

    @classmethod
    def of(cls, judge: JudgeId) -> "JudgeFile":
        return cls(**asdict(judge), schema_version="samepoint_judge.v2" if judge.is_shaped else "samepoint_judge.v1")


def identify(settings: Settings) -> tuple[JudgeId, ...]:
    """The judge, or the members of the panel."""
    rubric = _read_rubric(settings.rubric) if settings.rubric else None
    judges = tuple(_identify(name, settings, rubric) for name in settings.judges)
    if len(set(judges)) < len(judges):
        raise Refusal(f"judge={settings.judge} names one judge twice, which would vote twice. Name each once.")
    providers = sorted({judge.provider for judge in judges if judge.hosted})
    if settings.base_url and len(providers) > 1:
        variables = " and ".join(kind.address_variable for p in providers if isinstance(kind := JUDGES[p], HostedKind))
        raise Refusal(f"base_url cannot be the address of both {' and '.join(providers)}. Set {variables} instead.")
    if settings.delivery == "batch" and not providers:
        raise Refusal(f"delivery=batch needs an anthropic/ or openai/ judge, not {settings.judge}. Leave delivery out.")
    return judges


def _identify(name: JudgeName, settings: Settings, rubric: str | None) -> JudgeId:
    kind = kind_of(name)
    if kind is None or not name.model:
        known = ", ".join(one if "/" in one else f"{one}/{JUDGES[one].placeholder}" for one in JUDGES)
        raise Refusal(f"judge={name} is not a judge. Give one of {known}.")
    if not isinstance(kind, HostedKind):
        return JudgeId(*name, None, None, kind.load().version() if isinstance(kind, LocalKind) else "recorded")
    if settings.delivery == "batch" and not kind.has_batches:
        raise Refusal(f"delivery=batch is not for {name}: the SDK has no Message Batches there. Leave delivery out.")
    address = settings.base_url
    if "base_url" not in settings.given:
        address = address or os.environ.get(kind.address_variable)
        if address and ("@" in address or "?" in address):
            raise Refusal(f"{kind.address_variable} holds a password or a query, which would be stored. Remove that.")
    address = (address or "").rstrip("/")
    return JudgeId(
        *name,
        address=None if address in ("", kind.default_address) else address,
        effort=settings.effort,
        prompt_version=Prompt(settings.ask, rubric, settings.context == "code").version,
        ask="review" if settings.ask == "review" else None,
        rubric=rubric,
        context="code" if settings.context == "code" else None,
    )


def _read_rubric(path: Path) -> str:
    if not path.is_file():
        raise Refusal(f"{path}: the rubric is not there. Name a text file, or give rubric=none.")
    text = "\n".join(tabular.read_text(path).splitlines()).strip()
    if not text or "\0" in text:
        raise Refusal(f"{path}: the rubric is empty, or is not text. Write the criteria in it, or give rubric=none.")
    if len(text) > MAX_RUBRIC:
        raise Refusal(f"{path}: the rubric is longer than the limit of {MAX_RUBRIC:,} characters. Shorten it.")
    return text
