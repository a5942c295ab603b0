"""An item of `gate_on`: a measure, or the recall of one slice."""

from collections.abc import Mapping, Set
from typing import NamedTuple

from samepoint.errors import Refusal
from samepoint.measures import RANKED_RECALL, SLICE_RECALL, CorrectedBy, Measure, Use, measure_named, names
from samepoint.settings import Settings
from samepoint.wording import way_to_name


class Criterion(NamedTuple):
    measure: Measure
    attribute: str | None = None
    value: str = ""

    @property
    def rests_on_ratings(self) -> bool:
        return self.measure.corrected_by is CorrectedBy.RATINGS

    def __str__(self) -> str:
        return f"{self.attribute}:{self.value}" if self.attribute else self.measure.name


def read_criteria(
    settings: Settings, values: Mapping[str, Set[str]], has_threads: bool = True, people_saw_bots: bool = False
) -> list[Criterion]:
    """`values` holds what the batch has of each attribute."""
    default = settings.rank_by if settings.wide else RANKED_RECALL.name
    items = settings.gate_on or ([default] if has_threads and not people_saw_bots else names(Use.AUDIT))
    criteria = (_slice(item, values) if ":" in item else _measure(item, settings, has_threads) for item in items)
    return list(dict.fromkeys(criteria))


def _measure(item: str, settings: Settings, has_threads: bool) -> Criterion:
    known = names(Use.RANKING, Use.AUDIT)
    if item.lower() not in known:
        raise Refusal(f"gate_on={item}: is not a measure. {way_to_name(item, [*known, 'ATTRIBUTE:VALUE'])}")
    measure = measure_named(item.lower(), Use.RANKING, Use.AUDIT)
    if measure.use is Use.RANKING and not has_threads:
        raise Refusal(f"gate_on={item}: the batch has no person's comment. Give {' or '.join(names(Use.AUDIT))}.")
    if measure.use is Use.RANKING and not settings.wide and measure is not RANKED_RECALL:
        raise Refusal(f"gate_on={item}: credited pairs give only recall. Add scope=all.")
    return Criterion(measure)


def _slice(item: str, values: Mapping[str, Set[str]]) -> Criterion:
    attribute, value = (part.strip() for part in item.split(":", 1))
    if (attribute := attribute.lower()) not in values:
        way_out = way_to_name(attribute, sorted(values))
        raise Refusal(f"gate_on={item}: no comment or pull request has `{attribute}`. {way_out}")
    known = sorted(values[attribute])
    spelt = next((known_value for known_value in known if known_value.lower() == value.lower()), None)
    if spelt is None:
        raise Refusal(f"gate_on={item}: no comment has `{value}` as its {attribute}. {way_to_name(value, known)}")
    return Criterion(SLICE_RECALL, attribute, spelt)
