"""What every source is read into."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from samepoint.batch.marker import Bodies
from samepoint.importers.dressing import LATEST_EDITION
from samepoint.records import BARE, Details, Row, Span, Thread
from samepoint.storage.tabular import Reading

_SHOWN = 100  # characters of an example


@dataclass(frozen=True, slots=True)
class Comment:
    file: str
    line: int | None
    message: str
    spans: tuple[Span, ...] = ()
    number: int = 0  # within its review; it is part of a pair's id, so it outlives the order of the rows
    details: Details = BARE


@dataclass(frozen=True)
class ImportedReview:
    task: str
    row: Row
    rep: int
    threads: tuple[Thread, ...]  # one with the id "" is named later
    findings: tuple[Comment, ...]
    listed: bool = False  # one thread and one finding that the source itself paired
    label: str | None = None
    note: str = ""  # on the label
    # Another judge's decisions: for each thread's text, the findings' texts that make its point, with the reason.
    decided: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    spent: Mapping[str, float] = field(default_factory=dict)  # cost_usd and seconds


@dataclass(frozen=True)
class Habits:
    """How texts are read. A batch remembers these, since a text that changes loses its verdicts and labels."""

    raw: bool = False
    split: bool = False
    bodies: Bodies = "items"
    edition: int = LATEST_EDITION
    on_the_code: frozenset[str] = frozenset()


@dataclass
class Imported:
    reading: Reading
    out: Path
    habits: Habits
    reviews: list[ImportedReview] = field(default_factory=list)
    arms: set[str] = field(default_factory=set)  # named by the source, whether or not a review came of it
    failed: set[tuple[str, str]] = field(default_factory=set)  # the task and the arm, where the tool says so
    task_attributes: dict[str, dict[str, str]] = field(default_factory=dict)
    recorded_judge: str | None = None
    left_out: Counter[str] = field(default_factory=Counter)
    unused: dict[str, set[str]] = field(default_factory=dict)  # names, by what they are the names of
    examples: dict[str, str] = field(default_factory=dict)  # one of each kind that was left out
    notes: list[str] = field(default_factory=list)
    people_saw_bots: bool = False

    @property
    def empty_arms(self) -> frozenset[str]:
        return frozenset(self.arms - {review.row.arm for review in self.reviews})

    def leave_out(self, kind: str, where: str, text: str) -> None:
        self.left_out[kind] += 1
        if kind not in self.examples:
            start = " ".join(re.sub(r"(?s)<!--.*?(-->|$)", "", text[:5000]).split())
            self.examples[kind] = f'{where}: "{start[:_SHOWN]}{"…" * (len(start) > _SHOWN)}"' if start else where

    def did_not_use(self, what: str, names: Iterable[str]) -> None:
        self.unused.setdefault(what, set()).update(names)


def pull_request_name(url: str) -> str:
    match = re.search(r"([^/]+/[^/]+)/(?:pulls?|issues)/(\d+)", url)
    return f"{match[1]}#{match[2]}" if match else url


def plain_text(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text).strip()


def span_between(first: int | None, last: int | None) -> tuple[Span, ...]:
    """Nothing, where one line says it all."""
    return (Span("", *sorted((first, last))),) if first and last and first != last else ()
