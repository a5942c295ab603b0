"""Settings: defaults from config/config.yaml, checked against schemas/config.schema.json."""

import math
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import platformdirs
import yaml

from samepoint.errors import Refusal
from samepoint.records import Json
from samepoint.schemas import PIPELINE, schema, validator
from samepoint.wording import nearest

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Settings:
    """A field per key of config/config.yaml. `given` holds what the person set, with absolute paths."""

    batch: Path
    judge: str
    base_url: str | None
    max_tokens: int
    max_tokens_field: str
    effort: str | None
    timeout: float
    retry: bool
    model_dir: Path | None
    concurrency: int
    shards: int
    delivery: str
    max_usd: float | None
    price_in: float | None
    price_out: float | None
    cache_dir: Path
    scope: str
    labels: Path | None
    sheet: Path | None
    per_arm: int
    seed: int
    baseline: str | None
    also: tuple[Path, ...]
    tasks: tuple[str, ...]
    skip_tasks: tuple[str, ...]
    models: tuple[str, ...]
    json: bool
    given: Json

    @property
    def without_labels(self) -> bool:
        return self.given.get("labels") == "none"

    def command(self, program: str, target: str = "", **changes: object) -> str:
        """This run's command line, with some settings changed; None drops one."""
        values = {"batch": self.batch, **self.given, "json": None, **changes}
        words = [
            f"{key}={','.join(value) if isinstance(value, list) else value}"
            for key, value in values.items()
            if value is not None
        ]
        return shlex.join([program, *target.split(), "-j8", "--config", *words])


def load_settings(config: Mapping[str, Any], start: Path) -> Settings:
    """`start` is the directory that relative paths are read from."""
    defaults = yaml.safe_load((PIPELINE / "config" / "config.yaml").read_bytes())
    for key in config:
        if key not in defaults:
            raise Refusal(f"{key} is not a setting. Did you mean {nearest(str(key), defaults)}?")
    given = {key: typed for key, value in config.items() if (typed := _typed(key, value)) is not None}
    _validate({**defaults, **given})

    def absolute(path: str) -> str:
        return str((start / Path(path).expanduser()).resolve())

    for key in given.keys() & {"batch", "model_dir", "cache_dir", "sheet", "labels"}:
        given[key] = "none" if (key, given[key].lower()) == ("labels", "none") else absolute(given[key])
    if "also" in given:
        given["also"] = [absolute(path) for path in given["also"]]

    values = {**defaults, **given}
    for key in ("batch", "model_dir", "cache_dir", "sheet", "labels"):
        values[key] = None if values[key] in (None, "none") else Path(values[key])
    for key in ("base_url", "effort"):
        values[key] = None if values[key] == "default" else values[key]
    for key in ("tasks", "skip_tasks", "models"):
        values[key] = tuple(values[key] or ())
    values["also"] = tuple(map(Path, values["also"] or ()))
    values["cache_dir"] = values["cache_dir"] or platformdirs.user_cache_path("samepoint")
    return Settings(**values, given=given)


def _typed(key: str, value: Any) -> Any:
    """The value in the type that the schema wants, or unchanged for the schema to refuse."""
    kinds = schema("config")["properties"][key]["type"]
    if "array" in kinds and isinstance(value, list):
        return [str(item) for item in value]
    if value is None or isinstance(value, list | dict):
        return value
    text = str(value)
    if not text:
        return None
    if "array" in kinds:
        return [item.strip() for item in text.split(",") if item.strip()]
    if "string" in kinds:
        return text
    if "boolean" in kinds:
        return _BOOLEANS.get(text.lower(), text)
    if text.lower() == "none" and "null" in kinds:
        return None
    try:
        number = int(text) if "integer" in kinds else float(text)
    except ValueError:
        return text
    return number if isinstance(number, int) or math.isfinite(number) else text


def _validate(values: Json) -> None:
    if values["batch"] is None:
        raise Refusal("No batch was named. Add --config batch=DIR.")
    if _holds_credentials(values["base_url"]):
        raise Refusal("base_url holds a password or a query, which would be stored. Give the key in its variable.")
    for error in validator("config").iter_errors(values):
        key = str(error.path[0])
        raise Refusal(f"{key}={values[key]} is not valid. Give {schema('config')['properties'][key]['description']}.")
    if (values["price_in"] is None) != (values["price_out"] is None):
        raise Refusal("Only one of price_in and price_out is set. Give both, in USD per million tokens.")


def _holds_credentials(url: object) -> bool:
    try:
        parts = urlsplit(str(url))
    except ValueError:
        raise Refusal("base_url is not a valid address. Give one such as https://host/v1.") from None
    return "@" in parts.netloc or bool(parts.query)
