"""Which model is asked: all that can change a reply, and nothing else."""

import os
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, cast, get_args

from samepoint.errors import Refusal
from samepoint.judging.duties import GROUPER, JUDGE, RATER, Duty
from samepoint.judging.judges import JUDGES, HostedKind, LocalKind, kind_of
from samepoint.judging.prompt import Prompt
from samepoint.records import JudgeName
from samepoint.settings import Settings
from samepoint.storage import stored, tabular
from samepoint.storage.files import digest
from samepoint.storage.marks import OPTIONAL

MAX_RUBRIC = 20_000

Ask = Literal["review", "rating", "points"]
JudgeVersion = Literal["samepoint_judge.v1", "samepoint_judge.v2", "samepoint_judge.v3", "samepoint_judge.v4"]


@dataclass(frozen=True)
class JudgeId:
    provider: str
    model: str
    address: str | None  # None is the provider's own
    effort: str | None
    prompt_version: str  # for an embedded judge, the version of its model and coefficients
    # None is the default, and is not stored, so that such a judge keeps the digest that it has always had.
    ask: Annotated[Ask | None, OPTIONAL] = None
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

    @property
    def duty(self) -> Duty:
        return self.prompt.way.duty

    @property
    def setting(self) -> str:
        return f"{self.duty.setting}={self.name}"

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
            "ask": self.ask if self.duty == JUDGE else None,
            "rubric": rubric,
            "context": self.context,
        }

    @property
    def format_version(self) -> int:
        """The earliest version of the stored formats that can hold it."""
        return 1 if self.prompt == Prompt() else {JUDGE: 2, RATER: 3, GROUPER: 4}[self.duty]

    def __str__(self) -> str:
        return " ".join([str(self.name), *(f"{key}={value}" for key, value in self.options.items() if value)])


@dataclass(frozen=True)
class JudgeFile(JudgeId):
    """verdicts/DIGEST/judge.json: all that can change a reply."""

    schema_version: JudgeVersion = "samepoint_judge.v1"

    @classmethod
    def of(cls, judge: JudgeId) -> "JudgeFile":
        return cls(**asdict(judge), schema_version=get_args(JudgeVersion)[judge.format_version - 1])


class Models(NamedTuple):
    """All that a run may ask."""

    judges: tuple[JudgeId, ...]  # several are a panel
    others: tuple[JudgeId, ...]  # one at most for each other duty

    @property
    def hosted(self) -> list[JudgeId]:
        return [model for model in (*self.judges, *self.others) if model.hosted]


def identify(settings: Settings) -> Models:
    rubric = _read_rubric(settings.rubric) if settings.rubric else None
    prompt = Prompt(settings.ask, rubric, settings.context == "code")
    judges = tuple(_judge(name, settings, prompt) for name in settings.judges)
    if len(set(judges)) < len(judges):
        raise Refusal(f"judge={settings.judge} names one judge twice, which would vote twice. Name each once.")
    others = [_rater(JudgeName.of(settings.rater), settings)] if settings.rater else []
    others += [_grouper(JudgeName.of(settings.points), settings)] if settings.points else []
    models = Models(judges, tuple(others))
    providers = sorted({model.provider for model in models.hosted})
    if settings.base_url and len(providers) > 1:
        variables = " and ".join(kind.address_variable for p in providers if isinstance(kind := JUDGES[p], HostedKind))
        raise Refusal(f"base_url cannot be the address of both {' and '.join(providers)}. Set {variables} instead.")
    if settings.delivery == "batch" and not providers:
        raise Refusal(f"delivery=batch needs an anthropic/ or openai/ judge, not {settings.judge}. Leave delivery out.")
    return models


def has_several_models(settings: Settings) -> bool:
    """Of those that have a price."""
    return len({name for name in settings.model_names if isinstance(kind_of(name), HostedKind)}) > 1


def _judge(name: JudgeName, settings: Settings, prompt: Prompt) -> JudgeId:
    kind = kind_of(name)
    if kind is None or not name.model:
        known = ", ".join(one if "/" in one else f"{one}/{JUDGES[one].placeholder}" for one in JUDGES)
        raise Refusal(f"judge={name} is not a judge. Give one of {known}.")
    if isinstance(kind, HostedKind):
        return _hosted(name, kind, settings, prompt)
    return JudgeId(*name, None, None, kind.load().version() if isinstance(kind, LocalKind) else "recorded")


def _rater(name: JudgeName, settings: Settings) -> JudgeId:
    if not isinstance(kind := kind_of(name), HostedKind):
        known = ", ".join(f"{provider}/MODEL" for provider in JUDGES if isinstance(JUDGES[provider], HostedKind))
        raise Refusal(f"rater={name} is not a hosted model, and only those can read code. Give one of {known}.")
    return _hosted(name, kind, settings, Prompt("rating"))


def _grouper(name: JudgeName, settings: Settings) -> JudgeId:
    if isinstance(kind := kind_of(name), LocalKind):
        return JudgeId(*name, None, None, kind.load().version(), ask="points")
    if not isinstance(kind, HostedKind):
        raise Refusal(
            f"points={name} cannot group findings. Give a hosted PROVIDER/MODEL, local/words or local/minilm."
        )
    return _hosted(name, kind, settings, Prompt("points"))


def _hosted(name: JudgeName, kind: HostedKind, settings: Settings, prompt: Prompt) -> JudgeId:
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
        prompt_version=prompt.version,
        ask=None if prompt.ask == "pair" else cast(Ask, prompt.ask),
        rubric=prompt.rubric,
        context="code" if prompt.with_code else None,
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
