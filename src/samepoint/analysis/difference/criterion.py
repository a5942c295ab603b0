"""An item of `gate_on`: a measure, or the recall of one slice."""

from collections.abc import Mapping, Set
from typing import NamedTuple

from samepoint.errors import Refusal
from samepoint.measures import RANKED_RECALL, SLICE_RECALL, Measure, Use, names, ranked_measure
from samepoint.settings import Settings
from samepoint.wording import way_to_name


class Criterion(NamedTuple):
    measure: Measure
    attribute: str | None = None
    value: str = ""

    def __str__(self) -> str:
        return f"{self.attribute}:{self.value}" if self.attribute else self.measure.name


def read_criteria(settings: Settings, values: Mapping[str, Set[str]]) -> list[Criterion]:
    """`values` holds what the batch has of each attribute."""
    items = settings.gate_on or [settings.rank_by if settings.wide else RANKED_RECALL.name]
    return list(dict.fromkeys(_slice(item, values) if ":" in item else _measure(item, settings) for item in items))


def _measure(item: str, settings: Settings) -> Criterion:
    if item.lower() not in names(Use.RANKING):
        way_out = way_to_name(item, [*names(Use.RANKING), "ATTRIBUTE:VALUE"])
        raise Refusal(f"gate_on={item}: is not a measure. {way_out}")
    measure = ranked_measure(item.lower())
    if not settings.wide and measure is not RANKED_RECALL:
        raise Refusal(f"gate_on={item}: credited pairs give only recall. Add scope=all.")
    return Criterion(measure)


def _slice(item: str, values: Mapping[str, Set[str]]) -> Criterion:
    attribute, value = (part.strip() for part in item.split(":", 1))
    if (attribute := attribute.lower()) not in values:
        raise Refusal(f"gate_on={item}: no thread or task has `{attribute}`. {way_to_name(attribute, sorted(values))}")
    known = sorted(values[attribute])
    spelt = next((known_value for known_value in known if known_value.lower() == value.lower()), None)
    if spelt is None:
        raise Refusal(f"gate_on={item}: no thread has `{value}` as its {attribute}. {way_to_name(value, known)}")
    return Criterion(SLICE_RECALL, attribute, spelt)
