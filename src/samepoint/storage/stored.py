"""Frozen records to and from JSON. A record's fields, with their marks, are the only description of its format."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import TypeAdapter, ValidationError

from samepoint.errors import Refusal
from samepoint.storage import files

T = TypeVar("T")

_encode = json.JSONEncoder(allow_nan=False, default=files.as_json).encode  # json.dumps would build one each time


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def plain(record: Any) -> dict[str, Any]:
    """Its keys as they are written. The version comes first, so that the start of a file tells whose it is."""
    # Not in pydantic's JSON mode, which would change a key that is a folder's name and not valid Unicode.
    document: dict[str, Any] = _adapter(record.__class__).serializer.to_python(record, warnings=False)
    return {"schema_version": None} | document if "schema_version" in document else document


def parse(kind: type[T], document: object) -> T:
    """Raises ValueError if the document does not fit."""
    record: T = _adapter(kind).validate_python(document)  # type: ignore[arg-type]
    return record


def check_version(kind: type, document: object, path: Path) -> None:
    """A later release's file is not damage, and must not be dropped as if it were."""
    found = document.get("schema_version") if isinstance(document, dict) else None
    hint = kind.__annotations__.get("schema_version") if found else None
    known = get_args(hint) if get_origin(hint) is Literal else ()
    if known and isinstance(found, str) and found not in known and found.startswith(known[0].partition(".")[0] + ".v"):
        raise Refusal(f"{path}: has format {found}, and this release reads up to {known[-1]}. Upgrade samepoint.")


def load(kind: type[T], document: object, path: Path) -> T:
    check_version(kind, document, path)
    try:
        return parse(kind, document)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "its top"
        raise files.Unreadable(path, f"does not fit its format at {place} ({first['msg']})") from None


def read(kind: type[T], path: Path) -> T:
    return load(kind, files.read_json(path), path)


def read_lines(kind: type[T], path: Path) -> list[T]:
    try:
        documents = json.loads(b"[%b]" % b",".join(line for line in files.read_own(path).splitlines() if line.strip()))
    except ValueError as error:
        raise files.Unreadable(path, f"not valid JSON Lines ({error})") from None
    return load(list[kind], documents, path)  # type: ignore[valid-type]


def as_line(record: object) -> str:
    return _encode(plain(record)) + "\n"


def write(path: Path, record: object) -> None:
    files.write_json(path, plain(record))


def write_lines(path: Path, records: Iterable[object]) -> None:
    files.write(path, "".join(map(as_line, records)))
