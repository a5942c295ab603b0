"""Which row of the baseline a treatment is compared with."""

from collections.abc import Sequence
from typing import NamedTuple

from samepoint.doubts import Doubt, DoubtKind
from samepoint.records import Row
from samepoint.storage.marks import flat


@flat
class Sides(NamedTuple):
    """Which two rows are compared. `model` is the treatment's."""

    baseline: str
    treatment: str
    model: str
    baseline_model: str

    @classmethod
    def of(cls, baseline: Row, treatment: Row) -> "Sides":
        return cls(baseline.arm, treatment.arm, treatment.model, baseline.model)

    @property
    def baseline_row(self) -> Row:
        return Row(self.baseline, self.baseline_model)

    @property
    def treatment_row(self) -> Row:
        return Row(self.treatment, self.model)

    @property
    def rows(self) -> tuple[Row, Row]:
        return self.baseline_row, self.treatment_row

    def doubt(self, kind: DoubtKind, sentence: str) -> Doubt:
        return Doubt(kind, (self.baseline, self.treatment), sentence)


def counterpart(treatment: Row, baseline: str | None, rows: Sequence[Row]) -> Row | None:
    """The baseline's row of the treatment's model, or else its only row if the two arms share no model."""
    own = {row.model: row for row in rows if row.arm == baseline}
    shares_a_model = any(row.arm == treatment.arm and row.model in own for row in rows)
    if len(own) == 1 and not shares_a_model:
        return next(iter(own.values()))
    return own.get(treatment.model)
