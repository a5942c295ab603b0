"""Frozen records to and from JSON. A record's fields, with the marks below, are the only description of its format."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from datetime import date
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

from pydantic import Field, TypeAdapter, ValidationError

from samepoint.errors import Refusal
from samepoint.measures import Measure
from samepoint.storage import files

T = TypeVar("T")


@dataclass(frozen=True)
class Stored:
    """How a field is written, where that differs from how it is held."""

    rounding: str | None = None  # a format specification; the record keeps the exact value
    spliced: bool = False  # its own keys stand among its owner's
    keys: tuple[str, ...] = ()  # those that a spliced mapping can have
    optional: bool = False  # left out when it is None
    unless_empty: bool = False  # left out when it is false or empty
    hidden: bool = False  # never written

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> Any:
        return {"stored": vars(self), **({} if self.hidden else handler(schema))}


SPLICED, OPTIONAL, HIDDEN = Stored(spliced=True), Stored(optional=True), Stored(hidden=True)
UNLESS_EMPTY = Stored(unless_empty=True)
THREE_PLACES, FOUR_PLACES = Stored(".3f"), Stored(".4f")

Count = Annotated[int, Field(ge=0)]
Figure = Annotated[float | None, FOUR_PLACES]
PValue = Annotated[float | None, Stored(".6g")]
Usd = Annotated[float | None, Stored(".6f")]


class Bounded(NamedTuple):
    """A figure and its 95% interval. A field NAME of this type is written as NAME, NAME_lo and NAME_hi."""

    value: float | None = None
    lo: float | None = None
    hi: float | None = None


BOUNDS = ("", "_lo", "_hi")


@cache
def _marks(kind: Any) -> list[tuple[str, Stored]]:
    hints = get_type_hints(kind, include_extras=True)
    names = [field.name for field in fields(kind)] if is_dataclass(kind) else kind._fields

    def mark_of(name: str) -> Stored:
        annotations = getattr(hints[name], "__metadata__", ())
        return next((annotation for annotation in annotations if type(annotation) is Stored), Stored())

    # The version comes first, so that the start of a file tells whose it is.
    return [(name, mark_of(name)) for name in sorted(names, key=lambda name: name != "schema_version")]


def plain(value: Any, rounding: str | None = None) -> Any:
    """The value as JSON holds it."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return _rounded(value, rounding) if rounding else value
    if isinstance(value, Path | Measure | date):
        return str(value)
    if isinstance(value, Mapping):
        return _entries(value.items(), rounding)
    if is_dataclass(value) or hasattr(value, "_fields"):
        document = {}
        for name, mark in _marks(type(value)):  # type: ignore[arg-type]
            field = getattr(value, name)
            if mark.spliced:
                document.update(plain(field, mark.rounding or rounding))
            elif not (mark.hidden or (mark.optional and field is None) or (mark.unless_empty and not field)):
                document.update(_entries([(name, field)], mark.rounding or rounding))
        return document
    return [plain(item, rounding) for item in (sorted(value) if isinstance(value, frozenset) else value)]


def _rounded(value: float, rounding: str) -> float:
    """What is more than floating point's noise keeps its sign, since a word such as `worse` may rest on it."""
    return float(format(value, rounding)) or (float(f"{value:.1g}") if abs(value) > 1e-9 else 0.0)


def _entries(items: Iterable[tuple[object, object]], rounding: str | None) -> dict[str, Any]:
    document = {}
    for key, value in items:
        if type(value) is Bounded:
            document.update({f"{key}{end}": plain(figure, rounding) for end, figure in zip(BOUNDS, value, strict=True)})
        else:
            document[str(key)] = plain(value, rounding)
    return document


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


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
    return json.dumps(plain(record), allow_nan=False) + "\n"


def write(path: Path, record: object) -> None:
    files.write_json(path, plain(record))


def write_lines(path: Path, records: Iterable[object]) -> None:
    files.write(path, "".join(map(as_line, records)))
