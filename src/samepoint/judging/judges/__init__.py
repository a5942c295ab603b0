"""The judges. Each is one entry here, and a module that is imported only when chosen."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol, cast

from samepoint.judging.judges import clouds
from samepoint.judging.judges.base import Judge, JudgeOptions
from samepoint.records import JudgeName


class JudgeModule(Protocol):
    def open_judge(self, options: JudgeOptions) -> Judge: ...


class LocalModule(JudgeModule, Protocol):
    def version(self) -> str:
        """Changes whenever a verdict could."""

    def fetch(self, model_dir: Path | None) -> Path | None:
        """Make the model ready on the controlling machine, and say where it is."""


@dataclass(frozen=True)
class HostedKind:
    module: str
    address_variable: str
    default_address: str | None  # None where it depends on the region
    price_list: str  # the provider's name in genai-prices
    has_batches: bool = False
    caches_unasked: bool = False  # and bills the tokens that it writes to its cache at a surcharge
    lacks: Callable[[], list[str]] = list  # what must be set or installed first
    markup: Callable[[], float] = lambda: 1.0  # on the list's prices
    may_be_regional: bool = False  # by a default of the account, which only a reply shows
    placeholder = "MODEL"

    def load(self) -> JudgeModule:
        return cast(JudgeModule, importlib.import_module(f"{__name__}.{self.module}"))


@dataclass(frozen=True)
class LocalKind:
    module: str
    placeholder = ""

    def load(self) -> LocalModule:
        return cast(LocalModule, importlib.import_module(f"{__name__}.{self.module}"))


class RecordedKind:
    """Verdicts in a file; nothing is asked."""

    placeholder = "NAME"


JudgeKind = HostedKind | LocalKind | RecordedKind

JUDGES: dict[str, JudgeKind] = {
    "anthropic": HostedKind(
        "anthropic",
        "ANTHROPIC_BASE_URL",
        "https://api.anthropic.com",
        "anthropic",
        has_batches=True,
        may_be_regional=True,
    ),
    "openai": HostedKind(
        "openai", "OPENAI_BASE_URL", "https://api.openai.com/v1", "openai", has_batches=True, caches_unasked=True
    ),
    "bedrock": HostedKind("bedrock", "ANTHROPIC_BEDROCK_BASE_URL", None, "aws", lacks=clouds.bedrock_lacks),
    "vertex": HostedKind(
        "vertex", "ANTHROPIC_VERTEX_BASE_URL", None, "google", lacks=clouds.vertex_lacks, markup=clouds.vertex_markup
    ),
    "local/minilm": LocalKind("minilm"),
    "local/words": LocalKind("words"),
    "recorded": RecordedKind(),
}


def kind_of(name: JudgeName) -> JudgeKind | None:
    return JUDGES.get(name.provider) or JUDGES.get(str(name))


def open_judge(name: JudgeName, options: JudgeOptions) -> Judge:
    kind = cast(HostedKind | LocalKind, kind_of(name))
    if isinstance(kind, HostedKind):  # always explicit, so that a node's environment cannot send calls elsewhere
        options = replace(options, address=options.address or kind.default_address)
    return kind.load().open_judge(options)
