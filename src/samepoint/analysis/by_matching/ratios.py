"""A measure for some rows on the same tasks, by the judge or corrected by those rows' labelled reviews."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samepoint.analysis.by_matching.sample import ReviewLine, Sample
from samepoint.analysis.evidence import Basis, Reviews, Scored
from samepoint.measures import CorrectedBy, Measure, Tally
from samepoint.records import Row
from samepoint.stats.paired import Sampling, Shift
from samepoint.stats.ranking import Array, Correction, Drawable, Ratios


class _Packed(NamedTuple):
    """Thousands of reviews have few distinct tallies, so a measure is taken once of each."""

    tallies: list[Tally]
    kind: NDArray[np.intp]  # which of those each review has
    place: NDArray[np.intp]  # its row and task, as one number


@dataclass(frozen=True)
class Lineup:
    """The rows that meet, each with its reviews of the same tasks in the same order."""

    reviews: Mapping[Row, Reviews]
    sample: Sample
    scope: str

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.reviews), len(next(iter(self.reviews.values())))

    @cached_property
    def _placed(self) -> list[tuple[int, int, float, Scored]]:
        """Each review with its row, its task, and its share of that task."""
        return [
            (row, task, 1 / len(reps), scored)
            for row, tasks in enumerate(self.reviews.values())
            for task, reps in enumerate(tasks.values())
            for scored in reps
        ]

    @cached_property
    def _packed(self) -> _Packed:
        kinds: dict[Tally, int] = {}
        n_tasks = self.shape[1]
        kind = np.array([kinds.setdefault(scored.tally, len(kinds)) for _, _, _, scored in self._placed])
        place = np.array([row * n_tasks + task for row, task, _, _ in self._placed])
        return _Packed(list(kinds), kind, place)

    def sums(self, part: Callable[[Tally], float | None]) -> Array:
        """By row and task. Reps are averaged."""
        tallies, kind, place = self._packed
        values = np.array([part(tally) or 0 for tally in tallies], dtype=float)
        return np.asarray(np.bincount(place, values[kind]) / np.bincount(place)).reshape(self.shape)

    @cached_property
    def labelled(self) -> dict[str, tuple[Tally, Tally]]:
        """The counts by the judge and by the labels of each review that corrects. Empty while a row has too few."""
        if not self.sample.is_enough_for(self.reviews):
            return {}
        return {
            scored.name: (scored.tally, scored.tally_by_labels(self.scope))
            for _, _, _, scored in self._placed
            if (line := self.sample.reviews.get(scored.name)) and line.counts
        }

    @cached_property
    def _drawable(self) -> dict[str, Drawable]:
        return {
            line.cell: Drawable(row, task, share, line.inclusion or 1, bool(line.disputed), None)
            for row, task, share, scored in self._placed
            if (line := self.sample.reviews.get(scored.name))
        }

    @cached_property
    def _corrections(self) -> dict[tuple[float, ...], Correction]:
        """By their errors, which most measures have in common."""
        return {}

    def basis(self, measure: Measure) -> Basis:
        return Basis.LABELS if self.labelled and measure.corrected_by is CorrectedBy.REVIEWS else Basis.JUDGE

    def correction(self, measure: Measure, basis: Basis) -> Correction:
        if basis is not Basis.LABELS:
            return Correction([], self.shape)
        errors = tuple(
            (measure.numerator(by_labels) or 0) - (measure.numerator(by_judge) or 0)
            for by_judge, by_labels in self.labelled.values()
        )
        if errors not in self._corrections:
            named = zip(self.labelled, errors, strict=True)
            sampled = {name: self._drawable[name]._replace(error=error) for name, error in named}
            self._corrections[errors] = Correction(list((self._drawable | sampled).values()), self.shape)
        return self._corrections[errors]

    def ratios(self, measure: Measure, basis: Basis) -> Ratios:
        correction = self.correction(measure, basis)
        parts = self.sums(measure.numerator) + correction.added
        return Ratios(parts, self.sums(measure.denominator), correction.padding)

    def sampling(self, measure: Measure, ratios: Ratios) -> Sampling:
        correction = self.correction(measure, Basis.LABELS)
        lines: list[list[ReviewLine]] = [[] for _ in self.reviews]
        for name, drawable in self._drawable.items():
            lines[drawable.row].append(self.sample.reviews[name])

        def variance_at(depth: int) -> float:
            labelled = [sum(line.counts or (line.order or 0) <= depth for line in own) for own in lines]
            return float(ratios.scaled(correction.projected(labelled)).sum())

        return Sampling(
            unit="review",
            depth=min(max((line.order or 0 for line in own if line.counts), default=0) for own in lines),
            deepest=max(line.order or 0 for own in lines for line in own),
            variance=float(ratios.scaled(correction.variance).sum()),
            variance_at=variance_at,
        )


def shifts(lineup: Lineup, measure: Measure) -> tuple[Shift | None, Shift | None]:
    """From the first of two rows to the second: by the judge, and corrected if they have enough labels."""
    by_judge = lineup.ratios(measure, Basis.JUDGE)
    if np.isnan(by_judge.values).any():
        return None, None
    if lineup.basis(measure) is Basis.JUDGE:
        return by_judge.shift(1, 0), None
    by_labels = lineup.ratios(measure, Basis.LABELS)
    return by_judge.shift(1, 0), replace(by_labels.shift(1, 0), sampling=lineup.sampling(measure, by_labels))
