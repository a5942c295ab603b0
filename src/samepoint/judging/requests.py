"""What one call is about, and where in its reply each pair's verdict stands."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from samepoint.records import Line, Pair
from samepoint.storage.files import digest
from samepoint.storage.stored import OPTIONAL

MOST_THREADS, MOST_FINDINGS = 10, 40
MOST_CHARACTERS = 120_000  # on each side of one call


@dataclass(frozen=True, slots=True)
class Text:
    """All that a judge sees of a thread or a finding: no arm, no model, no cell."""

    file: str
    line: Line
    text: str
    code: Annotated[str | None, OPTIONAL] = None

    @property
    def content(self) -> list[object]:
        return [self.file, self.line, self.text, *([self.code] if self.code else [])]


@dataclass(frozen=True, slots=True)
class Request:
    """One call. The key holds all that can change its reply, given the judge."""

    key: str
    threads: tuple[Text, ...]
    findings: tuple[Text, ...]


class Slot(NamedTuple):
    """A request, and the numbers that a pair's two texts have in it."""

    key: str
    thread: int = 1
    finding: int = 1


Placements = Iterator[tuple[Pair, Request, Slot]]


def texts_of(pair: Pair, with_code: bool) -> tuple[Text, Text]:
    thread = Text(pair.thread_file, pair.thread_line, pair.comment or "", pair.code if with_code else None)
    return thread, Text(pair.file, pair.line, pair.finding_text or "")


def one_for_each_pair(pairs: Sequence[Pair], with_code: bool) -> Placements:
    for pair in pairs:
        thread, finding = texts_of(pair, with_code)
        key = digest(thread.content + finding.content)[:32]
        yield pair, Request(key, (thread,), (finding,)), Slot(key)


def one_for_the_review(pairs: Sequence[Pair], with_code: bool) -> Placements:
    """A large review is cut into blocks, and a block holds only the texts that have a pair in it."""
    sides = {pair.id: texts_of(pair, with_code) for pair in pairs}
    thread_block = _blocks((thread for thread, _ in sides.values()), MOST_THREADS)
    finding_block = _blocks((finding for _, finding in sides.values()), MOST_FINDINGS)

    def block_of(pair: Pair) -> tuple[int, int]:
        thread, finding = sides[pair.id]
        return thread_block[thread], finding_block[finding]

    for _, group in itertools.groupby(sorted(pairs, key=block_of), key=block_of):
        block = list(group)
        threads, findings = (_by_content(sides[pair.id][side] for pair in block) for side in (0, 1))
        content = digest([one.content for one in threads], [one.content for one in findings])[:32]
        request = Request(f"{content}-{len(threads)}x{len(findings)}", threads, findings)
        for pair in block:
            thread, finding = sides[pair.id]
            yield pair, request, Slot(request.key, threads.index(thread) + 1, findings.index(finding) + 1)


def shape_of(key: str) -> tuple[int, int]:
    """Its threads and findings. The key tells them, so that a reply can be read even when its texts are gone."""
    threads, _, findings = (key.partition("-")[2] or "1x1").partition("x")
    return int(threads), int(findings)


def _by_content(texts: Iterable[Text]) -> tuple[Text, ...]:
    """So the reviewer's own order changes neither the reply nor the key."""
    return tuple(sorted(set(texts), key=lambda one: (one.text, one.file, repr(one.line), one.code or "")))


def _blocks(texts: Iterable[Text], most: int) -> dict[Text, int]:
    blocks, number, members, characters = {}, 0, 0, 0
    for one in _by_content(texts):
        size = len(one.text) + len(one.code or "")
        if members == most or characters + size > MOST_CHARACTERS:
            number, members, characters = number + 1, 0, 0
        blocks[one], members, characters = number, members + 1, characters + size
    return blocks
