"""What every source is read into."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from samepoint.files import digest
from samepoint.records import Row, Thread


@dataclass(frozen=True)
class Comment:
    file: str
    line: int | None
    message: str


@dataclass(frozen=True)
class ImportedReview:
    task: str
    row: Row
    rep: int
    threads: tuple[Thread, ...]
    findings: tuple[Comment, ...]
    listed: bool = False  # one thread and one finding that the source itself paired
    label: str | None = None


@dataclass
class Imported:
    reviews: list[ImportedReview] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)


def with_ids(threads: Iterable[Thread]) -> tuple[Thread, ...]:
    """Name unnamed threads by their content, so that adding or moving a row orphans no label."""
    seen: Counter[str] = Counter()
    named = []
    for thread in threads:
        name = "t" + digest([thread.file, thread.line, thread.comment])[:6]
        seen[name] += 1
        named.append(thread if thread.id != "" else replace(thread, id=name + f"-{seen[name]}" * (seen[name] > 1)))
    return tuple(named)


def pull_request_name(url: str) -> str:
    match = re.search(r"([^/]+/[^/]+)/pulls?/(\d+)", url)
    return f"{match[1]}#{match[2]}" if match else url


def plain_text(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text).strip()
