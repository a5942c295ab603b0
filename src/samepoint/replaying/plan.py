"""What a replay will do, decided before any reviewer starts."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Literal

from samepoint.batch.benchmark import Benchmark, Release, Releases, Replayed, begun_reviews, every_review
from samepoint.batch.cells import read_optional
from samepoint.batch.gold import is_number
from samepoint.batch.layout import refuse_half_imported
from samepoint.batch.marker import read_marker
from samepoint.errors import Refusal
from samepoint.replaying.cells import is_finished, last_ending
from samepoint.replaying.reviewers import Reviewer, read_reviewers
from samepoint.settings import Settings
from samepoint.storage.git import require_git
from samepoint.storage.marks import Count, Usd


@dataclass(frozen=True)
class ReplayEstimate:
    """What `replay -n` prints under json=true."""

    releases: dict[str, str]  # each reviewer's arm
    reviews: Count  # that would start
    left: Count  # beyond the limit
    estimated_usd: Usd
    schema_version: Literal["samepoint_replay_estimate.v1"] = "samepoint_replay_estimate.v1"


@dataclass(frozen=True)
class ReplayPlan:
    batch: Path
    benchmark: Benchmark
    reviewers: dict[str, Reviewer]  # by arm
    ledger: Releases  # as it is to be
    wanted: list[Replayed]  # finished or not
    answered: list[Replayed]  # by a replay that was stopped before it had made their cells
    to_start: list[Replayed]
    failed_before: set[str]  # cells
    left: int  # beyond the limit

    @property
    def releases(self) -> list[Release]:
        return [release for release in self.ledger.releases if release.arm in self.reviewers]

    def estimate(self) -> ReplayEstimate:
        usual = {release.arm: self._usual_cost(release) for release in self.releases if self.to_start}
        costs = [usual[review.release.arm] for review in self.to_start]
        total = None if None in costs else sum(cost or 0.0 for cost in costs)
        return ReplayEstimate({one.reviewer: one.arm for one in self.releases}, len(costs), self.left, total)

    def _usual_cost(self, release: Release) -> float | None:
        """Its own, or else that of the reviewer's latest release that has reported any."""
        for own in (own for own in reversed(self.ledger.releases) if own.reviewer == release.reviewer):
            results = map(read_optional, self.batch.glob(f"*__{own.arm}__*/result.json"))
            costs = (result.get("agent", {}).get("cost_usd") for result in results)
            if known := list(filter(is_number, costs)):
                return fmean(known)
        return None


def plan_replay(settings: Settings) -> ReplayPlan:
    batch = settings.batch
    reviewers = read_reviewers(_reviewers_file(settings))
    require_git()
    refuse_half_imported(batch)
    benchmark, before = Benchmark.read(batch), Releases.read(batch)
    if not benchmark.changes:
        raise Refusal(f"{batch}: holds no change to review. Make a benchmark with `samepoint import history`.")
    releases: dict[str, Release] = {}
    wanted: list[Replayed] = []
    for reviewer in reviewers:
        release = replace(_release_of(reviewer, before, batch), reps=settings.reps)
        own = {review.cell: review for review in every_review(benchmark, release)}
        # A rep that was begun under a higher `reps` is not forgotten.
        begun = (review for review in begun_reviews(benchmark, release) if review.cell not in own)
        own |= {review.cell: review for review in begun if last_ending(batch / review.cell)}
        releases[reviewer.name] = replace(release, begun=frozenset(own))
        wanted += own.values()
    endings = {one.cell: last_ending(batch / one.cell) for one in wanted if not is_finished(batch / one.cell)}
    failed = {cell for cell, ended in endings.items() if ended and ended.failure}
    missing = _in_turn(review for review in wanted if review.cell in endings and not endings[review.cell])
    missing += _in_turn(review for review in wanted if review.cell in failed)
    arms = {releases[reviewer.name].arm: reviewer for reviewer in reviewers}
    return ReplayPlan(
        batch=batch,
        benchmark=benchmark,
        reviewers=arms,
        ledger=Releases((*(old for old in before.releases if old.arm not in arms), *releases.values())),
        wanted=wanted,
        answered=[review for review in wanted if endings.get(review.cell) and review.cell not in failed],
        to_start=missing[: settings.limit],
        failed_before=failed,
        left=len(missing) - len(missing[: settings.limit]),
    )


def _reviewers_file(settings: Settings) -> Path:
    if settings.max_usd is not None:
        raise Refusal("max_usd: samepoint cannot cap another program. Give limit=N, the most reviews to start.")
    if settings.gate is not None:
        raise Refusal("gate: a replay compares nothing, so it would always pass. Give gate= to the run that follows.")
    for key in ("tasks", "skip_tasks", "since", "until", "arms", "models"):
        if getattr(settings, key):
            raise Refusal(f"{key}: narrows the tables, and a replay would pay for every review. Give limit=N instead.")
    if settings.reviewers is None:
        raise Refusal("No reviewer was named. Add reviewers=FILE, with each one's name and under it its `command`.")
    return settings.reviewers


def _release_of(reviewer: Reviewer, ledger: Releases, batch: Path) -> Release:
    own = [release for release in ledger.releases if release.reviewer == reviewer.name]
    for known in reversed(own):
        if known.digest == reviewer.digest and set(known.reads) <= reviewer.folders.items():
            return known
    # An import may have releases of this name, and a lost ledger leaves its cells behind.
    folders = [*read_marker(batch).cells, *(path.name for path in batch.glob(f"*__{reviewer.name}@*"))]
    numbered = re.compile(rf"__{re.escape(reviewer.name)}[@_](\d{{1,9}})__")
    taken = [int(match[1]) for name in folders if (match := numbered.search(name))]
    number = max([*taken, *(release.number for release in own)], default=0) + 1
    return Release(reviewer.name, number, reviewer.digest, reviewer.entry.model, tuple(reviewer.made_of))


def _in_turn(reviews: Iterable[Replayed]) -> list[Replayed]:
    """Each reviewer on one pull request before the next, so that a limit leaves something to compare."""
    by_task = defaultdict(list)
    for review in reviews:
        by_task[review.rep, review.task].append(review)
    return [review for key in sorted(by_task) for review in by_task[key]]
