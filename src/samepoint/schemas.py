"""The workflow's own files, and the JSON Schemas among them."""

import json
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from samepoint.errors import Refusal
from samepoint.files import Unreadable
from samepoint.records import Json

_PACKAGE = Path(__file__).parent
PIPELINE = _PACKAGE / "_pipeline" if (_PACKAGE / "_pipeline" / "workflow").is_dir() else _PACKAGE.parents[1]


@cache
def schema(name: str) -> Json:
    document: Json = json.loads((PIPELINE / "schemas" / f"{name}.schema.json").read_bytes())
    return document


@cache
def validator(name: str) -> Draft202012Validator:
    return Draft202012Validator(schema(name))


def check(name: str, document: object, path: Path) -> None:
    if error := best_match(validator(name).iter_errors(document)):
        raise Unreadable(path, f"does not fit the {name} format at {error.json_path} ({error.message[:120]})")


def check_version(document: object, current: str, path: Path) -> None:
    """A later release's file is not damage, and must not be dropped as if it were."""
    version = document.get("schema_version") if isinstance(document, dict) else None
    if isinstance(version, str) and version != current and version.startswith(current.rpartition(".")[0] + ".v"):
        raise Refusal(f"{path}: has format {version}, and this release reads {current}. Upgrade samepoint.")
