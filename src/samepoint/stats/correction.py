"""A judge's recall, corrected with a random sample of labels.

This is the difference estimator of survey sampling, or prediction-powered inference with lambda 1.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from samepoint.stats.paired import Estimate, mean_over_tasks


class Credit(NamedTuple):
    """A credited pair of one row."""

    task: int
    share: float  # of its task's recall: 1 / (reps * threads)
    judged: bool
    label: bool | None
    stratum: Hashable | None = 0  # labels speak only for their own stratum; None is a pair taken as judged


@dataclass(frozen=True)
class Stratum:
    """The labels of one stratum. The spreads are variances of one weighted error, plain and padded."""

    population: int
    size: int
    plain_spread: float
    padded_spread: float

    def factor(self, labels: float = 1) -> float:
        """What turns a spread into a variance, with so many times the labels."""
        return self.population**2 * max(1 - labels * self.size / self.population, 0) / (labels * self.size)

    def projected(self, size: int) -> float:
        """Its variance with so many labels, if errors stay as common as they are."""
        times = max(size / self.size, 1)
        return self.factor(times) * (self.plain_spread + (self.padded_spread - self.plain_spread) / times)


@dataclass(frozen=True)
class Corrected:
    by_task: list[float]
    samples: tuple[Stratum, ...]

    def __sub__(self, other: "Corrected") -> "Corrected":
        deltas = [mine - theirs for mine, theirs in zip(self.by_task, other.by_task, strict=True)]
        return Corrected(deltas, self.samples + other.samples)

    def estimate(self) -> Estimate:
        plain = mean_over_tasks(self.by_task)
        if plain.variance is None or any(1 == sample.size < sample.population for sample in self.samples):
            return Estimate(plain.value, None, plain.n_tasks)
        padding = sum(sample.factor() * (sample.padded_spread - sample.plain_spread) for sample in self.samples)
        return Estimate(plain.value, plain.variance + padding, plain.n_tasks)


def correct(credits: Iterable[Credit], n_tasks: int) -> Corrected | None:
    """None if some stratum has pairs and no label."""
    by_task = [0.0] * n_tasks
    strata = defaultdict(list)
    for credit in credits:
        by_task[credit.task] += credit.share * credit.judged
        if credit.stratum is not None:
            strata[credit.stratum].append(credit)
    samples = []
    for members in strata.values():
        errors = [(c.task, c.share * (c.label - c.judged)) for c in members if c.label is not None]
        if not errors:
            return None
        for task, error in errors:
            by_task[task] += len(members) / len(errors) * error
        samples.append(_sample([c.share / n_tasks for c in members], [error / n_tasks for _, error in errors]))
    return Corrected(by_task, tuple(samples))


def _sample(weights: Sequence[float], errors: Sequence[float]) -> Stratum:
    size = len(errors)
    squares = size * float(np.var(errors))
    plain = squares / (size - 1) if size > 1 else 0.0
    # As if there were one more disagreement each way: a sample that shows none does not prove a perfect judge.
    padded = (squares + 2 * float(np.mean(np.square(weights)))) / (size + 1)
    return Stratum(len(weights), size, plain, max(plain, padded))
