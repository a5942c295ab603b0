"""What one call is about, and where in its reply each answer stands."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from samepoint.batch.pairs import MAX_TEXT
from samepoint.records import Cell, Finding, FindingPlace, Line, Pair, Row
from samepoint.storage.files import digest
from samepoint.storage.marks import OPTIONAL

MOST_THREADS, MOST_FINDINGS = 10, 40
MOST_CHARACTERS = 120_000  # on each side of one call
MOST_GROUPED, GROUPED_CHARACTERS, LONGEST_GROUPED = 300, 300_000, 4000  # findings in one call; of all; of each
MOST_EARLIER, EARLIER_CHARACTERS = 120, 400  # the findings that a later block is reminded of, and how much of each


@dataclass(frozen=True, slots=True)
class Text:
    """All that a model sees of a thread or a finding: no arm, no model, no cell."""

    file: str
    line: Line
    text: str
    code: Annotated[str | None, OPTIONAL] = None
    replies: Annotated[tuple[str, ...] | None, OPTIONAL] = None
    later_diff: Annotated[str | None, OPTIONAL] = None

    @property
    def content(self) -> list[object]:
        """What a key is made of. A text that has nothing more keeps the key that it has always had."""
        if self.replies or self.later_diff is not None:
            return [self.file, self.line, self.text, self.code, self.replies, self.later_diff]
        return [self.file, self.line, self.text, *([self.code] if self.code else [])]

    @property
    def parts(self) -> tuple[str, ...]:
        return self.text, self.code or "", self.later_diff or "", *(self.replies or ())


@dataclass(frozen=True, slots=True)
class Request:
    """One call. The key holds all that can change its reply, given the model."""

    key: str
    threads: tuple[Text, ...]
    findings: tuple[Text, ...]
    earlier: tuple[Text, ...] = ()  # shown, and not asked about


class Slot(NamedTuple):
    """A request, the number of an answer in its reply, and of a finding that this answer chooses or leaves."""

    key: str
    answer: int = 1
    choice: int = 1


Subject = str | FindingPlace  # a pair goes by its id


class Placement(NamedTuple):
    subject: Subject
    request: Request
    slot: Slot


def texts_of(pair: Pair, with_code: bool) -> tuple[Text, Text]:
    thread = Text(pair.thread_file, pair.thread_line, pair.comment or "", pair.code if with_code else None)
    return thread, Text(pair.file, pair.line, pair.finding_text or "")


def each_review(cells: Sequence[Cell], _selected: Set[Row]) -> Iterator[Sequence[Cell]]:
    return ([cell] for cell in cells)


def first_reviews_of_each_task(cells: Iterable[Cell], selected: Set[Row]) -> Iterator[Sequence[Cell]]:
    """A second rep would count as a second voice."""
    tasks: dict[str, dict[Row, Cell]] = defaultdict(dict)
    for cell in sorted((cell for cell in cells if cell.row in selected), key=lambda cell: cell.rep):
        tasks[cell.task].setdefault(cell.row, cell)
    return (list(firsts.values()) for firsts in tasks.values())


def one_for_each_pair(_cells: Sequence[Cell], pairs: Sequence[Pair], with_code: bool) -> Iterator[Placement]:
    for pair in pairs:
        thread, finding = texts_of(pair, with_code)
        key = digest(thread.content + finding.content)[:32]
        yield Placement(pair.id, Request(key, (thread,), (finding,)), Slot(key))


def one_for_the_review(_cells: Sequence[Cell], pairs: Sequence[Pair], with_code: bool) -> Iterator[Placement]:
    """A large review is cut into blocks, and a block holds only the texts that have a pair in it."""
    sides = {pair.id: texts_of(pair, with_code) for pair in pairs}
    thread_block = _block_numbers((thread for thread, _ in sides.values()), MOST_THREADS)
    finding_block = _block_numbers((finding for _, finding in sides.values()), MOST_FINDINGS)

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
            yield Placement(pair.id, request, Slot(request.key, threads.index(thread) + 1, findings.index(finding) + 1))


def one_for_the_findings(cells: Sequence[Cell], _pairs: Sequence[Pair], _with_code: bool) -> Iterator[Placement]:
    """In the review's own order, which decides what is a repeat."""
    (cell,) = cells
    findings, start = cell.findings or (), 0
    texts = list(map(_with_evidence, findings))
    for block in _blocks(texts, MOST_FINDINGS):
        before = texts[max(start - MOST_EARLIER, 0) : start]
        earlier = tuple(Text(text.file, text.line, text.text[:EARLIER_CHARACTERS]) for text in before)
        content = digest([text.content for text in earlier], [text.content for text in block])[:32]
        request = Request(f"{content}-{len(block)}x1", (), tuple(block), earlier)
        for number, finding in enumerate(findings[start : start + len(block)], 1):
            yield Placement(FindingPlace(cell.name, finding.number), request, Slot(request.key, number))
        start += len(block)


def one_for_the_task(cells: Sequence[Cell], _pairs: Sequence[Pair], _with_code: bool) -> Iterator[Placement]:
    """None for a task with too many findings: in blocks, two that agree might never meet."""
    found = {FindingPlace(cell.name, one.number): one for cell in cells for one in cell.findings or ()}
    if not 0 < len(found) <= MOST_GROUPED:
        return
    longest = min(LONGEST_GROUPED, GROUPED_CHARACTERS // len(found))
    texts = {place: Text(one.file, one.line, one.text[:longest]) for place, one in found.items()}
    numbers = {text: number for number, text in enumerate(_by_content(texts.values()), 1)}
    request = Request(f"{digest([text.content for text in numbers])[:32]}-{len(numbers)}x1", (), tuple(numbers))
    for place, text in texts.items():
        yield Placement(place, request, Slot(request.key, numbers[text]))


def _with_evidence(finding: Finding) -> Text:
    details = finding.details
    text = finding.text if len(finding.text) <= MAX_TEXT else f"{finding.text[:MAX_TEXT]} [cut]"
    return Text(finding.file, finding.line, text, details.code, details.replies or None, details.later_diff)


def shape_of(key: str) -> tuple[int, int]:
    """Its answers, and the choices of each. The key tells them, so that a reply can be read when its texts are gone."""
    answers, _, choices = (key.partition("-")[2] or "1x1").partition("x")
    return int(answers), int(choices)


def _by_content(texts: Iterable[Text]) -> tuple[Text, ...]:
    """So the reviewer's own order changes neither the reply nor the key."""
    return tuple(sorted(set(texts), key=lambda one: (one.text, one.file, repr(one.line), one.code or "")))


def _block_numbers(texts: Iterable[Text], most: int) -> dict[Text, int]:
    return {text: number for number, block in enumerate(_blocks(_by_content(texts), most)) for text in block}


def _blocks(texts: Iterable[Text], most: int) -> Iterator[list[Text]]:
    block: list[Text] = []
    characters = 0
    for text in texts:
        size = sum(map(len, text.parts))
        if block and (len(block) == most or characters + size > MOST_CHARACTERS):
            yield block
            block, characters = [], 0
        block.append(text)
        characters += size
    if block:
        yield block
