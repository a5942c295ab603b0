"""The judges. Each is one module, imported only when chosen, and one entry here."""

import importlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol, cast

from samepoint.judging.judges.base import Judge, JudgeOptions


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
    default_address: str
    has_batches: bool = False

    def load(self) -> JudgeModule:
        return cast(JudgeModule, importlib.import_module(f"{__name__}.{self.module}"))


@dataclass(frozen=True)
class LocalKind:
    module: str

    def load(self) -> LocalModule:
        return cast(LocalModule, importlib.import_module(f"{__name__}.{self.module}"))


JUDGES: dict[str, HostedKind | LocalKind] = {
    "anthropic": HostedKind("anthropic", "ANTHROPIC_BASE_URL", "https://api.anthropic.com", has_batches=True),
    "openai": HostedKind("openai", "OPENAI_BASE_URL", "https://api.openai.com/v1"),
    "local/minilm": LocalKind("minilm"),
    "local/words": LocalKind("words"),
}


def kind_of(provider: str, model: str) -> HostedKind | LocalKind | None:
    return JUDGES.get(provider) or JUDGES.get(f"{provider}/{model}")


def open_judge(provider: str, options: JudgeOptions) -> Judge:
    kind = JUDGES.get(provider) or JUDGES[f"{provider}/{options.model}"]
    if isinstance(kind, HostedKind):  # always explicit, so that a node's environment cannot send calls elsewhere
        options = replace(options, address=options.address or kind.default_address)
    return kind.load().open_judge(options)
