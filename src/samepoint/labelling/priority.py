"""The order in which whole reviews are labelled: priority sampling (Duffield, Lund and Thorup, 2007)."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from samepoint.storage.files import digest

ENOUGH_REVIEWS = 10
DISPUTED_WEIGHT = 3


class Ticket(NamedTuple):
    priority: float  # the lowest comes first
    cell: str
    disputed: bool


def _weight(disputed: bool) -> int:
    return DISPUTED_WEIGHT if disputed else 1


def in_order(seed: int, disputed: Mapping[str, bool]) -> list[Ticket]:
    """`disputed` holds one row's reviews, by cell name."""

    def chance(cell: str) -> float:
        return (int(digest(["review", seed, cell])[:13], 16) + 0.5) / 16**13

    return sorted(Ticket(chance(cell) / _weight(flag), cell, flag) for cell, flag in disputed.items())


def inclusions(tickets: Sequence[Ticket], labelled: int) -> list[float]:
    """Each review's chance of being among those at the head of the order, of which `labelled` are done."""
    if labelled == len(tickets):
        return [1.0] * labelled
    return [min(1.0, tickets[labelled].priority * _weight(one.disputed)) for one in tickets]
