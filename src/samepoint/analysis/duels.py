"""Two rows set against each other, in the ranking or in the audit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from samepoint.records import Row
from samepoint.stats.ranking import Contrast
from samepoint.storage.marks import SPLICED, Count, Figure, PValue, flat


@flat
@dataclass(frozen=True)
class Duel:
    row: Annotated[Row, SPLICED]  # the better
    other_arm: str
    other_model: str
    delta: Figure
    lo: Figure
    hi: Figure
    p: PValue
    p_holm: PValue
    separated: bool
    differing_tasks: Count

    @property
    def other(self) -> Row:
        return Row(self.other_arm, self.other_model)


def as_duel(contrast: Contrast, rows: Sequence[Row]) -> Duel:
    delta, lo, hi = contrast.difference.bounded()
    return Duel(
        row=rows[contrast.better],
        other_arm=rows[contrast.worse].arm,
        other_model=rows[contrast.worse].model,
        delta=delta,
        lo=lo,
        hi=hi,
        p=contrast.p,
        p_holm=contrast.p_holm,
        separated=contrast.separated,
        differing_tasks=contrast.differing_tasks,
    )
