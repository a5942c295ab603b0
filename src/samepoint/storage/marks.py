"""How pydantic writes a record's field, where that differs from how the record holds it."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, NamedTuple, NotRequired, TypeVar, get_args, get_origin, get_type_hints

from pydantic import Field, GetCoreSchemaHandler, PlainSerializer, with_config
from pydantic_core import core_schema
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

T = TypeVar("T")

HIDDEN = Field(exclude=True)
OPTIONAL = Field(exclude_if=lambda value: value is None)
UNLESS_EMPTY = Field(exclude_if=operator.not_)


def _rounding(specification: str) -> PlainSerializer:
    """What is more than floating point's noise keeps its sign, since a word such as `worse` may rest on it."""

    def rounded(figure: float | None) -> float | None:
        if not isinstance(figure, float):
            return figure
        return float(format(figure, specification)) or (float(f"{figure:.1g}") if abs(figure) > 1e-9 else 0.0)

    return PlainSerializer(rounded)


THREE_PLACES, FOUR_PLACES, SIX_DIGITS = map(_rounding, (".3f", ".4f", ".6g"))

Count = Annotated[int, Field(ge=0)]
Figure = Annotated[float | None, FOUR_PLACES]
PValue = Annotated[float | None, SIX_DIGITS]
Usd = Annotated[float | None, _rounding(".6f")]


class Bounded(NamedTuple):
    """A figure and its 95% interval. In a flat record, a field NAME is written as NAME, NAME_lo and NAME_hi."""

    value: float | None = None
    lo: float | None = None
    hi: float | None = None


BOUNDS = ("", "_lo", "_hi")


@dataclass(frozen=True)
class Spliced:
    """Marks a field of a flat record whose own keys stand among its owner's."""

    keys: tuple[str, ...] = ()  # those that a mapping can have


SPLICED = Spliced()


def flat(kind: type[T]) -> type[T]:
    """Has a record written as the columns of one line. pydantic would nest it, or write a NamedTuple as a list.

    A NamedTuple can be read back from those. Any other flat record is only written.
    """

    def schema(source: type, handler: GetCoreSchemaHandler) -> Any:
        name, hints = source.__name__, dict(_columns(source))
        columns = handler.generate_schema(with_config(extra="allow")(TypedDict(name, hints)))  # type: ignore[operator]
        as_columns = core_schema.plain_serializer_function_ser_schema(_values, return_schema=columns)
        usual = handler(source) if issubclass(source, tuple) else core_schema.is_instance_schema(source)
        handler.resolve_ref_schema(usual)["serialization"] = as_columns  # type: ignore[index]
        return usual

    kind.__get_pydantic_core_schema__ = schema  # type: ignore[attr-defined]
    return kind


class _MarkedField(NamedTuple):
    name: str
    kind: Any
    marks: list[object]
    spliced: Spliced | None


@cache
def _written_fields(kind: type) -> list[_MarkedField]:
    fields = []
    for name, hint in get_type_hints(kind, include_extras=True).items():
        own, *marks = get_args(hint) if get_origin(hint) is Annotated else (hint,)
        if HIDDEN not in marks:
            fields.append(
                _MarkedField(name, own, marks, next((mark for mark in marks if isinstance(mark, Spliced)), None))
            )
    return fields


def _columns(kind: type) -> Iterator[tuple[str, Any]]:
    for name, own, marks, spliced in _written_fields(kind):
        if spliced == SPLICED:
            yield from _columns(own)
            continue
        keys, hint = (spliced.keys, get_args(own)[1]) if spliced else ((name,), own)
        if hint is Bounded:
            keys, hint = tuple(key + end for key in keys for end in BOUNDS), float | None
        hint = Annotated[hint, *marks] if marks else hint
        yield from ((key, NotRequired[hint] if spliced else hint) for key in keys)


def _values(record: Any) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, own, _, spliced in _written_fields(record.__class__):
        held = getattr(record, name)
        if not spliced and own is not Bounded:
            values[name] = held
        elif spliced and not spliced.keys:
            values.update(_values(held))
        else:
            for key, value in held.items() if spliced else [(name, held)]:
                is_bounded = type(value) is Bounded
                values.update(zip([f"{key}{end}" for end in BOUNDS], value if is_bounded else [value], strict=False))
    return values
