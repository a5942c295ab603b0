"""What each ranked row adds to the others. It is the judge's own reading, on the ranking's tasks."""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from samepoint.analysis.evidence import Reviews, Source
from samepoint.batch.gold import by_id
from samepoint.records import Cell, Row
from samepoint.stats.ranking import Ratios
from samepoint.storage.marks import HIDDEN, SPLICED, Count, Figure, Usd, flat


@dataclass(frozen=True)
class Traits:
    only_found: Count  # people's comments that no other ranked row found
    steady: Figure  # of the comments found in any rep, the share found in all
    usd_per_review: Usd
    seconds_per_review: Figure
    found: Annotated[float, HIDDEN]  # comments, in one run on average


@flat
@dataclass(frozen=True)
class Team:
    """Two rows together, the one that finds more first. One run of each meets one run of the other."""

    row: Annotated[Row, SPLICED]
    other_arm: str
    other_model: str
    recall_found: Figure
    lo: Figure
    hi: Figure
    gain: Figure  # over the better of them alone
    findings_per_review: Figure
    found: Annotated[float, HIDDEN]

    @property
    def other(self) -> Row:
        return Row(self.other_arm, self.other_model)


class SideBySide:
    def __init__(self, reviews: Mapping[Row, Reviews]) -> None:
        self._reviews, self._rows = reviews, list(reviews)
        tasks = {task: number for number, task in enumerate(next(iter(reviews.values())))}
        threads: dict[tuple[str, str], int] = {}
        of_a_gold: dict[tuple[Source, str, str], list[int]] = {}  # a task's reviews mostly have one gold file
        had: list[list[int]] = []
        found: list[list[int]] = []
        for own in reviews.values():
            had.append([])
            found.append([])
            for task, reps in own.items():
                for scored in reps:
                    if (gold := (scored.source, task, scored.cell.gold_name)) not in of_a_gold:
                        keys = by_id(scored.cell.threads or ())
                        of_a_gold[gold] = [threads.setdefault((task, key), len(threads)) for key in keys]
                    had[-1] += of_a_gold[gold]
                    if scored.tally.found:
                        found[-1] += [threads[task, key] for key in scored.found if (task, key) in threads]
        self.n_threads, self._n_tasks = len(threads), len(tasks)
        self._task_of = np.array([tasks[task] for task, _ in threads], dtype=int)
        # By row and thread: the reps that found it, and the reps that had it to find.
        self._found, self._reps = (
            np.array([np.bincount(np.array(own, dtype=int), minlength=len(threads)) for own in side])
            for side in (found, had)
        )
        self._chances = self._found / np.maximum(self._reps, 1)
        self._finders = (self._found > 0).sum(axis=0)

    def traits(self, row: Row) -> Traits:
        index = self._rows.index(row)
        found, reps = self._found[index], self._reps[index]
        repeated = (found > 0) & (reps > 1)
        return Traits(
            only_found=int(((found > 0) & (self._finders == 1)).sum()),
            steady=float((found == reps)[repeated].mean()) if repeated.any() else None,
            usd_per_review=self._per_review(row, lambda cell: cell.cost_usd),
            seconds_per_review=self._per_review(row, lambda cell: cell.seconds),
            found=float(self._chances[index].sum()),
        )

    def _per_review(self, row: Row, amount: Callable[[Cell], float | None]) -> float | None:
        """Reps are averaged first. None unless every review has one."""
        tasks, total = self._reviews[row], 0.0
        for reps in tasks.values():
            for scored in reps:
                if (known := amount(scored.cell)) is None:
                    return None
                total += known / len(reps)
        return total / len(tasks)

    def teams(self) -> list[Team]:
        """The best first; of equals, the quieter."""
        if not self.n_threads or len(self._rows) < 2:
            return []
        alone = self._chances.sum(axis=1)
        written = [self._per_review(row, lambda cell: cell.n_findings or 0) or 0.0 for row in self._rows]
        sizes = np.bincount(self._task_of, minlength=self._n_tasks).astype(float)
        twos = list(itertools.combinations(sorted(range(len(alone)), key=lambda row: -alone[row]), 2))
        missed = 1 - self._chances
        by_task = [np.bincount(self._task_of, 1 - missed[first] * missed[second], len(sizes)) for first, second in twos]
        found = np.array(by_task, dtype=float)
        ratios = Ratios(found, np.broadcast_to(sizes, found.shape), np.zeros(len(twos)))
        teams = []
        for index, ((first, second), together) in enumerate(zip(twos, found.sum(axis=1).tolist(), strict=True)):
            if estimate := ratios.estimate(index):
                recall, lo, hi = estimate.as_share(self.n_threads)
                team = Team(
                    row=self._rows[first],
                    other_arm=self._rows[second].arm,
                    other_model=self._rows[second].model,
                    recall_found=recall,
                    lo=lo,
                    hi=hi,
                    gain=float(together - alone[first]) / self.n_threads,
                    findings_per_review=written[first] + written[second],
                    found=together,
                )
                teams.append(team)
        return sorted(teams, key=lambda team: (-round(team.found, 9), team.findings_per_review))
