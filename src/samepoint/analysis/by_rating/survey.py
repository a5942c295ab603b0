"""The useful findings of some rows: by their audit, or else by the opinions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from functools import cached_property
from statistics import fmean

import numpy as np

from samepoint.analysis.by_rating.findings import Findings, RatedFinding, head_of, within
from samepoint.analysis.evidence import Basis, Evidence, Reviews, Scored
from samepoint.labelling.ratings import ENOUGH_RATINGS
from samepoint.measures import Measure, Tally
from samepoint.records import USEFUL, Row
from samepoint.stats.audit import NO_OPINION, Fit, Unit, by_audit, by_opinion, trust
from samepoint.stats.paired import Sampling, Shift
from samepoint.stats.ranking import Ratios

FEWEST_FINDINGS = 10  # with fewer, t's interval is far too narrow for a share of 0 or 1

_SILENCE = Tally(threads=0, findings=0, located=None, confirmed=None, found=None, matched=None)


def counts_silences(measure: Measure) -> bool:
    """Whether a review that found nothing changes it."""
    return bool(measure.denominator(_SILENCE))


def is_readable(scored: Scored) -> bool:
    """An answer that the grader could not parse is a review with no finding."""
    return scored.cell.findings is not None or scored.cell.parse_error


def readable_reviews(cells: Iterable[Scored]) -> Reviews:
    tasks = defaultdict(list)
    for scored in filter(is_readable, cells):
        tasks[scored.cell.task].append(scored)
    return dict(sorted(tasks.items()))


class Survey:
    """Each row is measured on its own reviews, which need not be of the same tasks."""

    def __init__(self, reviews: Mapping[Row, Reviews], findings: Mapping[Row, Sequence[RatedFinding]]) -> None:
        self.reviews = reviews
        self.findings = {row: within(findings[row], tasks) for row, tasks in reviews.items()}
        self.samples = {row: head_of(own) for row, own in self.findings.items()}
        self.tasks = {task: index for index, task in enumerate(sorted(set[str]().union(*reviews.values())))}

    @classmethod
    def of(cls, evidence: Evidence, findings: Findings) -> "Survey":
        reviews = {row: tasks for row, cells in evidence.by_row.items() if (tasks := readable_reviews(cells))}
        return cls(reviews, findings.by_row)

    def with_silences(self, silences: Mapping[Row, Set[str]]) -> "Survey":
        """With each of those tasks read as a review that found nothing."""
        empty: dict[Row, Reviews] = {row: {task: [] for task in silences[row]} for row in self.reviews}
        return Survey({row: empty[row] | own for row, own in self.reviews.items()}, self.findings)

    def can_be_compared(self, row: Row) -> bool:
        return len(self._units[row]) >= FEWEST_FINDINGS

    @cached_property
    def sampled_ids(self) -> set[str]:
        return {finding.id for sample in self.samples.values() for finding in sample}

    def has_enough(self, row: Row) -> bool:
        return len(self.samples[row]) >= min(ENOUGH_RATINGS, len(self.findings[row]))

    @cached_property
    def has_every_opinion(self) -> bool:
        return all(finding.opinion for own in self.findings.values() for finding in own)

    @cached_property
    def basis(self) -> Basis:
        if any(self.samples.values()) and all(map(self.has_enough, self.reviews)):
            return Basis.AUDIT
        return Basis.OPINION if self.has_every_opinion else Basis.NONE

    def share_of(self, row: Row, finding: RatedFinding) -> float:
        return 1 / len(self.reviews[row][finding.task])

    @cached_property
    def _units(self) -> dict[Row, list[Unit]]:
        def unit(row: Row, twins: list[RatedFinding], is_sampled: bool) -> Unit:
            opinion = fmean(twin.opinion == USEFUL if twin.opinion else NO_OPINION for twin in twins)
            share = len(twins) * self.share_of(row, twins[0])
            audited = twins[0].audited if is_sampled else None
            return Unit(self.tasks[twins[0].task], share, opinion, audited, any(twin.opinion for twin in twins))

        units = {}
        for row, own in self.findings.items():
            by_id, sampled = defaultdict(list), {finding.id for finding in self.samples[row]}
            for finding in own:
                by_id[finding.id].append(finding)
            units[row] = [unit(row, twins, name in sampled) for name, twins in by_id.items()]
        return units

    def unit_numbers(self, row: Row) -> dict[str, int]:
        """By id, where each finding stands among the values of its row's fit."""
        return {name: number for number, name in enumerate(dict.fromkeys(one.id for one in self.findings[row]))}

    @cached_property
    def has_enough_opinions(self) -> bool:
        opinions = {row: sum(bool(finding.opinion) for finding in own) for row, own in self.findings.items()}
        return all(opinions[row] >= min(ENOUGH_RATINGS, len(own)) for row, own in self.findings.items())

    def fits(self, basis: Basis) -> dict[Row, Fit]:
        if basis is Basis.OPINION:
            return {row: by_opinion(units, len(self.tasks)) for row, units in self._units.items()}
        weight = trust(self._units.values())
        return {row: by_audit(units, len(self.tasks), weight) for row, units in self._units.items()}

    def ratios(self, measure: Measure, basis: Basis) -> tuple[list[Row], Ratios]:
        """Of the rows that have the measure: with no finding, a row has no share."""
        wholes = {row: self._sizes(row, measure) for row in self.reviews}
        fits = {row: fit for row, fit in self.fits(basis).items() if any(wholes[row])}
        shape = len(fits), len(self.tasks)
        return list(fits), Ratios(
            parts=np.reshape([fit.by_task for fit in fits.values()], shape),
            wholes=np.reshape([wholes[row] for row in fits], shape),
            padding=np.array([fit.padding for fit in fits.values()]),
            sizes=[min(len(self.reviews[row]), fit.sampled or len(self.tasks)) for row, fit in fits.items()],
            comparable=[self.can_be_compared(row) for row in fits],
        )

    def _sizes(self, row: Row, measure: Measure) -> list[float]:
        def size(scored: Scored) -> float:
            return measure.denominator(scored.tally._replace(findings=len(scored.cell.findings or ())))

        sizes = {
            task: fmean(list(map(size, reps)) or [measure.denominator(_SILENCE)])
            for task, reps in self.reviews[row].items()
        }
        return [sizes.get(task, 0.0) for task in self.tasks]

    def sampling(self, rows: Sequence[Row], ratios: Ratios) -> Sampling:
        fits = self.fits(Basis.AUDIT)

        def variance_at(depth: int) -> float:
            rated = {row: len({finding.id for finding in self.findings[row] if finding.order <= depth}) for row in rows}
            return float(ratios.scaled(np.array([fits[row].projected(rated[row]) for row in rows])).sum())

        return Sampling(
            unit="finding",
            depth=min((self.samples[row][-1].order for row in rows if self.samples[row]), default=0),
            deepest=max(finding.order for row in rows for finding in self.findings[row]),
            variance=float(ratios.scaled(np.array([fits[row].from_sampling() for row in rows])).sum()),
            variance_at=variance_at,
        )


def shifts(survey: Survey, measure: Measure) -> tuple[Shift | None, Shift | None]:
    """From the first of two rows to the second: by the opinions, and by the audit.

    Opinions with gaps give no figure of their own. Beside an audit they can still show a loss that it leaves open.
    """

    def shift(basis: Basis) -> Shift | None:
        rows, ratios = survey.ratios(measure, basis)
        if len(rows) < 2:
            return None
        return replace(ratios.shift(1, 0), sampling=survey.sampling(rows, ratios) if basis is Basis.AUDIT else None)

    if survey.basis is not Basis.AUDIT:
        return shift(Basis.OPINION) if survey.basis is Basis.OPINION else None, None
    return shift(Basis.OPINION) if survey.has_enough_opinions else None, shift(Basis.AUDIT)
