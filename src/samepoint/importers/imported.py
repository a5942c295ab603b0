"""What every source is read into."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from samepoint.batch.benchmark import Benchmark
from samepoint.batch.marker import Dropped, Habits, ReviewKey
from samepoint.doubts import Doubt, Oddities
from samepoint.records import Finding, Row, Span, Thread
from samepoint.storage.tabular import Reading

GOLD = "gold.json"
UNMEASURED = "posts that show neither a finding nor a clean review"
_SHOWN = 100  # characters of an example


@dataclass(frozen=True)
class ImportedReview:
    task: str
    row: Row
    rep: int
    threads: tuple[Thread, ...]  # one with the id "" is named later
    findings: tuple[Finding, ...]
    gold: str = GOLD  # the file of its threads
    credited: tuple[tuple[int, int], ...] | None = None  # threads and findings by position, if the source pairs them
    # Another judge's decisions: for each thread's text, the findings' texts that make its point, with the reason.
    decided: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    spent: Mapping[str, float] = field(default_factory=dict)  # cost_usd and seconds

    @property
    def key(self) -> ReviewKey:
        return ReviewKey(self.task, *self.row, self.rep)


Cells = Mapping[str, ImportedReview]  # by cell name


@dataclass
class Imported:
    source: str
    reading: Reading
    out: Path
    habits: Habits
    given: Mapping[str, Any]  # those of the habits that were given this time, and not only remembered
    adds: bool
    forgets_dropped: bool = False
    dropped: Dropped = field(default_factory=Dropped)
    reviews: list[ImportedReview] = field(default_factory=list)
    arms: set[str] = field(default_factory=set)  # named by the source, whether or not a review came of it
    unfinished: set[ReviewKey] = field(default_factory=set)  # their tool failed, or their rows are damaged
    unreviewed: dict[str, tuple[Thread, ...]] = field(default_factory=dict)  # tasks with no review, and their threads
    task_attributes: dict[str, dict[str, str]] = field(default_factory=dict)
    tools: dict[str, set[str]] = field(default_factory=dict)  # by arm, as its files name them with their versions
    recorded_judge: str | None = None
    left_out: Counter[str] = field(default_factory=Counter)
    unused: dict[str, set[str]] = field(default_factory=dict)  # names, by what they are the names of
    examples: dict[str, str] = field(default_factory=dict)  # one of each kind that was left out
    notes: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    oddities: Oddities = field(default_factory=Oddities)
    people_saw_bots: bool = False
    is_chosen_by_dates: bool = False  # so it may rightly lack pull requests that the batch had
    benchmark: Benchmark | None = None  # from `import history`

    def set_aside_unfinished(self, reviews: Sequence[ImportedReview]) -> None:
        """Keep the others of these as the reviews. What is unfinished gets no cell, so that it cannot score 0."""
        self.reviews = [review for review in reviews if review.key not in self.unfinished]
        self.unreviewed |= {review.task: review.threads for review in reviews if review.key in self.unfinished}

    def threads_by_task(self) -> dict[str, tuple[Thread, ...]]:
        return self.unreviewed | {review.task: review.threads for review in self.reviews}

    @property
    def empty_arms(self) -> frozenset[str]:
        return frozenset(self.arms - {review.row.arm for review in self.reviews})

    def leave_out(self, kind: str, where: str, text: str) -> None:
        self.left_out[kind] += 1
        if kind not in self.examples:
            start = " ".join(re.sub(r"(?s)<!--.*?(-->|$)", "", text[:5000]).split())
            if len(start) > _SHOWN:
                start = f"{start[:_SHOWN]}…"
            self.examples[kind] = f'{where}: "{start}"' if start else where

    def did_not_use(self, what: str, names: Iterable[str]) -> None:
        self.unused.setdefault(what, set()).update(names)


def pull_request_name(url: str) -> str:
    match = re.search(r"([^/]+/[^/]+)/(?:pulls?|issues)/(\d+)", url)
    return f"{match[1]}#{match[2]}" if match else url


def reviewer_of(review_file: Path) -> str:
    return review_file.absolute().parent.name


def plain_text(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text).strip()


def span_between(first: int | None, last: int | None) -> tuple[Span, ...]:
    """Nothing, where one line says it all."""
    return (Span("", *sorted((first, last))),) if first and last and first != last else ()
