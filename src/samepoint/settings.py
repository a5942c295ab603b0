"""The settings, each declared once. config/config.yaml and its schema are generated from this record."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, dataclass, field, fields, replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, cast
from urllib.parse import urlsplit

import platformdirs
import yaml
from pydantic import ConfigDict, Field, ValidationError, with_config

from samepoint.commands import command_line, names_in
from samepoint.doubts import DoubtKind
from samepoint.errors import Refusal
from samepoint.measures import Use, names
from samepoint.records import Json, JudgeName, Row
from samepoint.schemas import PIPELINE
from samepoint.storage import stored
from samepoint.storage.marks import HIDDEN
from samepoint.wording import did_you_mean, listed, way_to_name

T = TypeVar("T")
Scope = Literal["credited", "file", "all"]
Names = tuple[str, ...] | None
Day = date | None
Dollars = Annotated[float, Field(ge=0)] | None

_A_DAY = "a day as YEAR-MONTH-DAY, such as 2026-11-01"
_AMOUNT = "a number of USD, 0 or more, such as 5 or 0.50"
_RANKED = listed(names(Use.RANKING), "or", 10)
_UP_TO_1000 = "a whole number from 1 to 1000"


@dataclass(frozen=True)
class _Syntax:
    """How a setting's text is read."""

    give: str  # completes the refusal "Give ..."
    off: str | None = None  # the word that makes it null on purpose
    path: bool = False
    many: bool = False
    joined: bool = False  # a list is one comma-separated text
    choices: tuple[str, ...] = ()  # of which a refusal names the nearest
    guard: bool = False  # empty, as from an unset shell variable, it would silently change what the run does


def _setting(default: T, description: str, give: str, **syntax: Any) -> T:
    return field(default=default, metadata={"description": description, "syntax": _Syntax(give, **syntax)})


@with_config(ConfigDict(allow_inf_nan=False, extra="forbid"))
@dataclass(frozen=True, kw_only=True)
class Settings:
    """The settings of a run."""

    batch: Path = _setting(cast(Path, MISSING), "The batch directory. Required.", "a directory", path=True)
    judge: Annotated[str, Field(pattern=r"^[^/\s]+/\S+( *, *[^/\s]+/\S+)*$")] = _setting(
        "local/minilm",
        "anthropic/MODEL, openai/MODEL (any compatible server), bedrock/MODEL, vertex/MODEL, local/minilm, "
        "local/words or recorded/NAME. Several, comma-separated, are a panel.",
        "PROVIDER/MODEL, such as local/minilm",
        joined=True,
        guard=True,
    )
    rater: Annotated[str, Field(pattern=r"^[^/\s,]+/[^\s,]+$")] | None = _setting(
        None,
        "A hosted model that rates every finding, named as a judge is. `none` drops the one that a batch was rated by.",
        "one PROVIDER/MODEL, or none",
        off="none",
        guard=True,
    )
    points: Annotated[str, Field(pattern=r"^[^/\s,]+/[^\s,]+$")] | None = _setting(
        None,
        "A model that groups all reviewers' findings on a pull request into points, named as a judge is.",
        "one PROVIDER/MODEL, or none",
        off="none",
        guard=True,
    )
    ask: Literal["pair", "review"] = _setting(
        "pair", "pair, or review to ask about all of a review's pairs in one call.", "pair or review"
    )
    rubric: Path | None = _setting(
        None, "A text file of your own criteria, added to the instructions.", "a file, or none", path=True, off="none"
    )
    context: Literal["none", "code"] = _setting(
        "none", "none, or code to show the judge the code under each thread.", "none or code"
    )
    base_url: Annotated[str, Field(pattern=r"^(https?://[^/\s]\S*|default)$")] | None = _setting(
        None,
        "The provider's address; null or `default` is the SDK's. Keys come from the SDK's usual variables.",
        "an address that starts with http:// or https://",
        off="default",
    )
    max_tokens: Annotated[int, Field(ge=1, le=1_000_000)] | None = _setting(
        None,
        "Most tokens in one reply, thinking included. Null is 2048 for a pair, and up to 16000 for a whole review.",
        "a whole number from 1 to 1000000",
    )
    max_tokens_field: Literal["max_completion_tokens", "max_tokens"] = _setting(
        "max_completion_tokens",
        "The request field that carries max_tokens to an openai/ judge. Some servers know only `max_tokens`.",
        "max_completion_tokens or max_tokens",
    )
    effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max", "default"] | None = _setting(
        None,
        "Reasoning effort, such as low; null or `default` is the model's own.",
        "none, minimal, low, medium, high, xhigh, max or default",
        off="default",
    )
    timeout: Annotated[float, Field(gt=0)] | None = _setting(
        None,
        "Seconds to wait for one reply; null is 300, and more for a reply that may be long.",
        "a number of seconds above 0",
    )
    retry: bool = _setting(False, "Ask again what gave no verdict or rating in two runs.", "true or false")
    model_dir: Path | None = _setting(
        None,
        "A folder that holds local/minilm's model; null downloads it into the Hugging Face cache.",
        "a directory",
        path=True,
    )
    concurrency: Annotated[int, Field(ge=1, le=1000)] = _setting(
        32, "Most calls in flight, over all shards.", _UP_TO_1000
    )
    shards: Annotated[int, Field(ge=1, le=1000)] = _setting(1, "Judge jobs; the unit sent to a cluster.", _UP_TO_1000)
    delivery: Literal["live", "batch"] = _setting(
        "live", "live, or batch for the provider's batches at half price.", "live or batch"
    )
    max_usd: Dollars = _setting(None, "The cap for this run, in USD.", _AMOUNT, off="none", guard=True)
    price_in: Dollars = _setting(
        None, "USD per million tokens read; null looks the model up in genai-prices.", _AMOUNT, off="none"
    )
    price_out: Dollars = _setting(None, "USD per million tokens written.", _AMOUNT, off="none")
    cache_dir: Path | None = _setting(
        None, "Replies shared by all batches; null is the user's cache directory.", "a directory", path=True
    )
    scope: Scope = _setting(
        "credited",
        "credited; file adds every pair on one file; all adds every pair of the review.",
        "credited, file or all",
    )
    rank_by: Annotated[str, Field(pattern=f"^({'|'.join(names(Use.RANKING))})$")] = _setting(
        "f1", f"The measure that orders the ranking: {_RANKED}.", _RANKED, choices=names(Use.RANKING)
    )
    by: Names = _setting(
        None, "Attributes of threads or tasks to slice recall by.", "names, comma-separated", many=True
    )
    gate: Literal["worse"] | Annotated[float, Field(ge=-1, le=1)] | None = _setting(
        None,
        "Exit 3 if an arm is shown to be `worse` than the baseline, or may be below it by this number, such as -0.05.",
        "worse, or a number from -1 to 1 such as -0.05",
        off="none",
        guard=True,
    )
    gate_on: Names = _setting(
        None,
        "What each arm is compared with the baseline in: measures, or ATTRIBUTE:VALUE for the recall of a slice. "
        "Null is rank_by, or recall under scope=credited. With no threads, or where people saw the bots, it is the "
        "audit's two measures.",
        "measures or slices, comma-separated, such as f1,severity:Critical",
        many=True,
        off="none",
        guard=True,
    )
    accept: tuple[DoubtKind, ...] | None = _setting(
        None,
        "Kinds of doubt that do not close the gate, such as repeats. They are still shown.",
        "kinds of doubt, comma-separated, as a failed gate names them",
        many=True,
        off="none",
    )
    labels: Path | None = _setting(
        None,
        "A sheet to read in place of _judged/labels.tsv, beside _judged/labels/. `none` runs without labels.",
        "a file, or none",
        path=True,
        off="none",
    )
    sheet: Path | None = _setting(
        None, "Where `sheet` writes; null is _judged/labels.tsv. The extension chooses the format.", "a file", path=True
    )
    per_arm: Annotated[int, Field(ge=1)] = _setting(
        25, "Pairs drawn for each (arm, model).", "a whole number, 1 or more"
    )
    reviews: Annotated[int, Field(ge=1)] | None = _setting(
        None, "Whole reviews drawn for each (arm, model), in place of pairs.", "a whole number, 1 or more"
    )
    seed: int = _setting(0, "The draw's seed.", "a whole number")
    baseline: str | None = _setting(
        None, "The arm that the others are compared with; null is guidance:none, if it is there.", "an arm's name"
    )
    also: tuple[Path, ...] | None = _setting(
        None, "Other judged batches to read into the tables.", "directories, comma-separated", path=True, many=True
    )
    tasks: Names = _setting(
        None, "Keep only these tasks in the tables.", "task ids, comma-separated", many=True, guard=True
    )
    skip_tasks: Names = _setting(None, "Leave these tasks out of the tables.", "task ids, comma-separated", many=True)
    since: Day = _setting(
        None, "Keep only the pull requests of this day and later in the tables.", _A_DAY, off="none", guard=True
    )
    until: Day = _setting(None, "Keep only the pull requests of this day and earlier.", _A_DAY, off="none", guard=True)
    arms: Names = _setting(
        None,
        "Keep only these arms, and the baseline, in the tables and the gate.",
        "names, comma-separated",
        many=True,
        guard=True,
    )
    models: Names = _setting(
        None, "Keep only these models in the tables.", "names, comma-separated", many=True, guard=True
    )
    reviewers: Path | None = _setting(
        None, "For `replay`: the file that gives each reviewer's command.", "a file", path=True
    )
    reps: Annotated[int, Field(ge=1, le=100)] = _setting(
        1, "For `replay`: how often each reviewer reviews each pull request.", "a whole number from 1 to 100"
    )
    limit: Annotated[int, Field(ge=0)] | None = _setting(
        None, "For `replay`: the most reviews to start.", "a whole number, 0 or more", off="none", guard=True
    )
    json: bool = _setting(False, "Print the estimate or the summary as one line of JSON on stdout.", "true or false")

    # What the person set, with absolute paths.
    given: Annotated[Json, HIDDEN] = field(default_factory=dict)
    # What only the batch can tell: each task's day, and the releases that a later replay has replaced.
    days: Annotated[dict[str, date], HIDDEN] = field(default_factory=dict)
    superseded: Annotated[frozenset[str], HIDDEN] = frozenset()

    @property
    def judges(self) -> list[JudgeName]:
        return list(map(JudgeName.of, self.judge.split(",")))

    @property
    def model_names(self) -> list[JudgeName]:
        return [*self.judges, *map(JudgeName.of, filter(None, [self.rater, self.points]))]

    @property
    def wide(self) -> bool:
        return self.scope != "credited"

    @property
    def attributes(self) -> list[str]:
        """Those of `by`, each once."""
        return list(dict.fromkeys(name.lower() for name in self.by or ()))

    def keeps_arm(self, arm: str) -> bool:
        return arm == self.baseline or (arm in self.arms if self.arms else arm not in self.superseded)

    def is_in_period(self, task: str) -> bool:
        if self.since is None and self.until is None:
            return True
        return task in self.days and (self.since or date.min) <= self.days[task] <= (self.until or date.max)

    def selects(self, task: str | None, row: Row | None) -> bool:
        """What is not known of an unfinished cell does not exclude it."""
        if task is not None and (task in (self.skip_tasks or ()) or task not in (self.tasks or (task,))):
            return False
        if task is not None and not self.is_in_period(task):
            return False
        return row is None or (self.keeps_arm(row.arm) and row.model in (self.models or (row.model,)))

    @property
    def cache(self) -> Path:
        return self.cache_dir or platformdirs.user_cache_path("samepoint")

    @property
    def without_labels(self) -> bool:
        return self.given.get("labels") == "none"

    def command(self, program: str, target: str = "", **changes: object) -> str:
        """This run's command line, with some settings changed; None drops one."""
        return command_line(program, {"batch": self.batch, **self.given, "json": None, **changes}, target)


SYNTAX: dict[str, _Syntax] = {
    setting.name: setting.metadata["syntax"] for setting in fields(Settings) if setting.metadata
}


@cache
def _defaults() -> Json:
    defaults: Json = yaml.safe_load((PIPELINE / "config" / "config.yaml").read_bytes())
    return defaults


def load_settings(config: Mapping[str, Any], start: Path) -> Settings:
    """`start` is the directory that relative paths are read from."""
    defaults = _read_all(_defaults(), start)
    given = _read_all(config, start)
    values = {key: value for key, value in (defaults | given).items() if value != SYNTAX[key].off}
    if "batch" not in values:
        raise Refusal("No batch was named. Add --config batch=DIR.")
    if _holds_credentials(values.get("base_url")):
        raise Refusal("base_url holds a password or a query, which would be stored. Give the key in its variable.")
    for key in values.keys() & {"since", "until"}:  # pydantic would read a bare number as seconds
        if not re.match(r"\d{4}-\d\d-\d\d", str(values[key])):
            raise Refusal(f"{key}={values[key]} is not valid. Give {_A_DAY}.")
    _refuse_unknown_doubts(values.get("accept", ()))
    try:
        settings = stored.parse(Settings, values)
    except ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
        way_out = f"{did_you_mean(str(values[key]), SYNTAX[key].choices)} Give {SYNTAX[key].give}."
        raise Refusal(f"{key}={values[key]} is not valid. {way_out.strip()}") from None
    if settings.since and settings.until and settings.since > settings.until:
        raise Refusal(f"since={settings.since} is after until={settings.until}. Swap them.")
    if (settings.price_in is None) != (settings.price_out is None):
        raise Refusal("Only one of price_in and price_out is set. Give both, in USD per million tokens.")
    return replace(settings, given=given)


def _refuse_unknown_doubts(accepted: Iterable[str]) -> None:
    for kind in accepted:
        if kind == "unseen":
            raise Refusal("accept=unseen: what was not read cannot be accepted. Complete it, or use skip_tasks=.")
        if kind not in list(DoubtKind):
            raise Refusal(f"accept={kind}: is not a kind of doubt. {way_to_name(kind, list(DoubtKind))}")


def _read_all(config: Mapping[str, Any], start: Path) -> Json:
    config = {key: _as_list_if_several(value) for key, value in config.items()}
    for key, value in config.items():
        if key not in SYNTAX:
            raise Refusal(f"{key} is not a setting. {did_you_mean(str(key), SYNTAX) or 'Remove it.'}")
        if SYNTAX[key].guard and not str(value).strip("[], \t\n"):
            raise Refusal(f"{key} is empty, as from an unset variable or a filter. Give {SYNTAX[key].give}.")
    return {key: _read(value, SYNTAX[key], start) for key, value in config.items() if value is not None and str(value)}


def _as_list_if_several(value: object) -> object:
    """From Python, names also come as a set, an array or a column."""
    if not isinstance(value, Iterable) or isinstance(value, str | bytes | Mapping):
        return value
    return sorted(value, key=str) if isinstance(value, set | frozenset) else list(value)


def _read(value: object, syntax: _Syntax, start: Path) -> object:
    """Everything becomes text, so that the command line, a config file and Python are read alike."""

    def text(item: object) -> str:
        return str((start / Path(str(item)).expanduser()).resolve() if syntax.path else item)

    if syntax.joined and isinstance(value, list):
        return ",".join(map(str, value))
    if isinstance(value, list | dict):
        return list(map(text, value)) if syntax.many and not isinstance(value, dict) else value
    if str(value).lower() == syntax.off:
        return syntax.off
    return list(map(text, names_in(str(value)))) if syntax.many else text(value)


def _holds_credentials(url: object) -> bool:
    try:
        parts = urlsplit(str(url))
    except ValueError:
        raise Refusal("base_url is not a valid address. Give one such as https://host/v1.") from None
    return "@" in parts.netloc or bool(parts.query)
