"""What a batch needs for replay: each pull request's change, and each reviewer's releases."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from samepoint.batch.layout import task_folder
from samepoint.records import Row
from samepoint.storage import files, stored

BENCHMARK = "_eval/benchmark.json"
RELEASES = "_eval/releases.json"
SET_ASIDE = "_eval/set_aside"  # the replayed reviews of changes that are not in the benchmark just now
REVIEWER_NAME = r"[A-Za-z0-9][A-Za-z0-9._-]{0,59}"

Hash = Annotated[str, Field(pattern="^[0-9a-f]{40}$")]

_CELL_NAME = re.compile(rf".+__{REVIEWER_NAME}@\d+__(?P<change>[0-9a-f]{{12}})__r(?P<rep>\d+)")


@dataclass(frozen=True)
class Change:
    """What a reviewer is shown. `before` and `after` are trees: the merge base's, and the reviewed commit's."""

    commit: Hash
    base: Hash
    before: Hash
    after: Hash
    title: str = ""


@dataclass(frozen=True)
class Benchmark:
    """_eval/benchmark.json. The batch also keeps the trees of the `earlier` changes, which may come back."""

    changes: dict[str, Change] = field(default_factory=dict)  # by task
    earlier: tuple[Change, ...] = ()
    schema_version: Literal["samepoint_benchmark.v1"] = "samepoint_benchmark.v1"

    @classmethod
    def read(cls, batch: Path) -> "Benchmark":
        return stored.read(cls, batch / BENCHMARK) if (batch / BENCHMARK).exists() else cls()

    @cached_property
    def keys(self) -> dict[str, str]:
        """By task. A review is of one pull request's change, so its cell is named after both."""
        return {task: files.digest([task, one.before, one.after])[:12] for task, one in self.changes.items()}

    @cached_property
    def _tasks(self) -> dict[str, str]:
        return {key: task for task, key in self.keys.items()}

    def task_of(self, cell: str) -> str | None:
        """None unless that is a replayed review of one of its changes."""
        return self._tasks.get(match["change"]) if (match := _CELL_NAME.fullmatch(cell)) else None


def is_replayed(cell: str) -> bool:
    return bool(_CELL_NAME.fullmatch(cell))


@dataclass(frozen=True)
class Release:
    reviewer: Annotated[str, Field(pattern=f"^{REVIEWER_NAME}$")]
    number: int
    digest: str  # of its command, files, model and version
    model: str
    made_of: tuple[str, ...]  # those files, for a person to read
    reps: int = 1  # this and the next are as its latest replay left them
    begun: frozenset[str] = frozenset()  # the cells that it was to make
    reads: tuple[tuple[str, str], ...] = ()  # the folders that its command names and did not write in, with digests

    @property
    def arm(self) -> str:
        return f"{self.reviewer}@{self.number}"

    @property
    def row(self) -> Row:
        return Row(self.arm, self.model)


@dataclass(frozen=True)
class Releases:
    """_eval/releases.json. Of each reviewer's, the one that was replayed last stands last."""

    releases: tuple[Release, ...] = ()
    schema_version: Literal["samepoint_releases.v1"] = "samepoint_releases.v1"

    @classmethod
    def read(cls, batch: Path) -> "Releases":
        return stored.read(cls, batch / RELEASES) if (batch / RELEASES).exists() else cls()

    @property
    def latest(self) -> dict[str, Release]:
        """By reviewer."""
        return {release.reviewer: release for release in self.releases}

    @property
    def superseded(self) -> set[str]:
        return {release.arm for release in self.releases} - {release.arm for release in self.latest.values()}


class Replayed(NamedTuple):
    """One review by a release, whether or not it has been made."""

    cell: str
    task: str
    release: Release
    rep: int

    def __str__(self) -> str:
        return f"{self.release.arm} on {self.task}" + (f", rep {self.rep}" if self.rep > 1 else "")


def every_review(benchmark: Benchmark, release: Release) -> Iterator[Replayed]:
    for rep in range(1, release.reps + 1):
        for task, key in benchmark.keys.items():
            yield Replayed(f"{task_folder(task)}__{release.arm}__{key}__r{rep}", task, release, rep)


def begun_reviews(benchmark: Benchmark, release: Release) -> Iterator[Replayed]:
    for cell in sorted(release.begun):
        if (task := benchmark.task_of(cell)) is not None:
            yield Replayed(cell, task, release, int(cell.rpartition("__r")[2]))


def expected_reviews(benchmark: Benchmark, releases: Releases) -> dict[str, Replayed]:
    """By cell name. An earlier release is not expected to review what was added after its time."""
    reviews = [review for release in releases.releases for review in begun_reviews(benchmark, release)]
    reviews += [review for release in releases.latest.values() for review in every_review(benchmark, release)]
    return {review.cell: review for review in reviews}
