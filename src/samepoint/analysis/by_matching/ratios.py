"""A measure for some rows on the same tasks, by the judge or corrected by those rows' labelled reviews."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from samepoint.analysis.by_matching.sample import Sample
from samepoint.analysis.evidence import Basis, Reviews
from samepoint.measures import CorrectedBy, Measure, Tally
from samepoint.records import Row
from samepoint.stats.paired import Shift
from samepoint.stats.ranking import Array, Correction, Drawable, Ratios


@dataclass(frozen=True)
class Lineup:
    """The rows that meet, each with its reviews of the same tasks in the same order."""

    reviews: Mapping[Row, Reviews]
    sample: Sample
    scope: str

    def sums(self, part: Callable[[Tally], float | None]) -> Array:
        """By row and task. Reps are averaged."""
        return np.array(
            [
                [sum(part(scored.tally) or 0 for scored in reps) / len(reps) for reps in tasks.values()]
                for tasks in self.reviews.values()
            ]
        )

    @cached_property
    def labelled(self) -> dict[str, Tally]:
        """The counts by the labels of each review that corrects the judge. Empty while some row has too few."""
        if not self.sample.is_enough_for(self.reviews):
            return {}
        return {
            scored.name: scored.tally_by_labels(self.scope)
            for tasks in self.reviews.values()
            for reps in tasks.values()
            for scored in reps
            if (line := self.sample.reviews.get(scored.name)) and line.counts
        }

    def basis(self, measure: Measure) -> Basis:
        return Basis.LABELS if self.labelled and measure.corrected_by is CorrectedBy.REVIEWS else Basis.JUDGE

    def correction(self, measure: Measure, basis: Basis) -> Correction:
        drawable = []
        for row, tasks in enumerate(self.reviews.values() if basis is Basis.LABELS else ()):
            for task, reps in enumerate(tasks.values()):
                for scored in reps:
                    if line := self.sample.reviews.get(scored.name):
                        error = None
                        if by_labels := self.labelled.get(line.cell):
                            error = (measure.numerator(by_labels) or 0) - (measure.numerator(scored.tally) or 0)
                        drawable.append(
                            Drawable(row, task, 1 / len(reps), line.inclusion or 1, bool(line.disputed), error)
                        )
        return Correction(drawable, (len(self.reviews), len(next(iter(self.reviews.values())))))

    def ratios(self, measure: Measure, basis: Basis) -> Ratios:
        correction = self.correction(measure, basis)
        parts = self.sums(measure.numerator) + correction.added
        return Ratios(parts, self.sums(measure.denominator), correction.padding)


def shifts(lineup: Lineup, measure: Measure) -> tuple[Shift | None, Shift | None]:
    """From the first of two rows to the second: by the judge, and corrected if they have enough labels."""
    by_judge = lineup.ratios(measure, Basis.JUDGE)
    if np.isnan(by_judge.values).any():
        return None, None
    if lineup.basis(measure) is Basis.JUDGE:
        return by_judge.shift(1, 0), None
    return by_judge.shift(1, 0), lineup.ratios(measure, Basis.LABELS).shift(1, 0)
