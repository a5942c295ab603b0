"""Which reviewers can go. Two twins each add nothing, so each is weighed together with those that have gone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from samepoint.records import Row
from samepoint.stats.paired import Estimate
from samepoint.stats.points import PointWorths
from samepoint.storage.marks import FOUR_PLACES, Bounded, flat

BEARABLE_LOSS = 0.1  # of all the useful points


@flat
@dataclass(frozen=True)
class Dropping:
    """Every row stands in one of the four lists."""

    can_go: list[Row]  # all of them together are shown to lose less than BEARABLE_LOSS
    loss: Annotated[Bounded, FOUR_PLACES]  # what they would lose
    stand_ins: list[Row]  # each could go alone, but not beside those
    needed: list[Row]  # each is shown to add more than that to the others that stay
    undecided: list[Row]


def clipped(estimate: Estimate | None, most: float, alpha: float = 0.05) -> Bounded:
    if estimate is None:
        return Bounded()
    figures = (estimate.value, *estimate.interval(alpha))
    return Bounded(*(None if figure is None else min(max(figure, 0.0), most) for figure in figures))


def choose_what_can_go(rows: Sequence[Row], order: Sequence[int], readings: Sequence[PointWorths]) -> Dropping:
    """Only the rows in `order` are tried. A claim must hold in each reading; the first gives the figure."""

    def loss_of(worths: PointWorths, gone: Sequence[int]) -> Bounded:
        """They were picked for their small loss, so the interval allows for every set of as many."""
        return clipped(worths.share(worths.made_only_by(gone)), 1.0, 0.05 / math.comb(len(rows), len(gone)))

    def is_bearable(gone: Sequence[int]) -> bool:
        ends = [loss_of(worths, gone).hi for worths in readings]
        return len(gone) < len(rows) and all(end is not None and end <= BEARABLE_LOSS for end in ends)

    def adds_much(row: int, gone: Sequence[int]) -> bool:
        added = (worths.share(worths.made_only_by([*gone, row]) & worths.made_by([row])) for worths in readings)
        return all((clipped(share, 1.0).lo or 0) > BEARABLE_LOSS for share in added)

    gone: list[int] = []
    for row in order:
        if is_bearable([*gone, row]):
            gone.append(row)
    staying = [row for row in reversed(order) if row not in gone]
    stand_ins = [row for row in staying if is_bearable([row])]
    needed = [row for row in staying if row not in stand_ins and adds_much(row, gone)]
    return Dropping(
        can_go=[rows[row] for row in gone],
        loss=loss_of(readings[0], gone) if gone else Bounded(),
        stand_ins=[rows[row] for row in stand_ins],
        needed=[rows[row] for row in needed],
        undecided=[rows[row] for row in range(len(rows)) if row not in (*gone, *stand_ins, *needed)],
    )
