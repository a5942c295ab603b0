"""What some attempts cost."""

from collections.abc import Iterable
from dataclasses import dataclass

from samepoint.judging.journal import Entry
from samepoint.storage.marks import Count, Usd


@dataclass(frozen=True)
class Spend:
    calls: Count
    spent_usd: Usd  # null where there were replies and none had a price
    unpriced_calls: Count
    unknown_calls: Count
    unknown_usd: Usd  # the most that the calls of unknown outcome can have cost

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> "Spend":
        made = [entry for entry in entries if entry.source != "cache"]
        replies, lost = ([entry.usd for entry in made if entry.kind == kind] for kind in ("reply", "lost"))
        return cls(len(made), _total(replies), replies.count(None), len(lost), _total(lost))

    @property
    def at_most(self) -> float:
        return (self.spent_usd or 0.0) + (self.unknown_usd or 0.0)


def _total(costs: list[float | None]) -> float | None:
    known = [cost for cost in costs if cost is not None]
    return sum(known, 0.0) if known or not costs else None
