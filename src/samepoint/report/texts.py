"""The report's texts. Each stands once, and they are cut only as far as the page's size demands."""

import json
import zlib
from typing import NamedTuple

from samepoint.report.payload import LEVEL

LONGEST_TEXT = 6000  # characters; the tables hold the rest
MOST_BYTES = 6_500_000  # once compressed; with base64 and the rows, that keeps a large page under 12 MB
MOST_CHARACTERS = 25_000_000  # however well they compress, a browser must still read them
_SAMPLED = 2000


class Limits(NamedTuple):
    """In characters."""

    text: int
    aside: int  # the judge's reason for calling a pair unrelated, which is the first to go


_WIDEST_FIRST = (
    Limits(LONGEST_TEXT, LONGEST_TEXT),
    Limits(LONGEST_TEXT, 200),
    *(Limits(text, 0) for text in (LONGEST_TEXT, 3000, 2000, 1500, 1000, 700, 500, 300)),
)


class Fitted(NamedTuple):
    texts: list[str | None]
    what_is_cut: str  # for the page to say; empty if nothing is


class _CardText(NamedTuple):
    text: str | None
    is_aside: bool

    def cut(self, limits: Limits) -> str | None:
        longest = limits.aside if self.is_aside else limits.text
        return f"{self.text[:longest]} [cut]".lstrip() if self.text and len(self.text) > longest else self.text


class Texts:
    def __init__(self) -> None:
        self._numbers: dict[tuple[str | None, bool], int] = {}

    def number(self, text: str | None, is_aside: bool = False) -> int:
        return self._numbers.setdefault((text, is_aside), len(self._numbers))

    def fitted(self) -> Fitted:
        entries = list(map(_CardText._make, self._numbers))
        limits = next((limits for limits in _WIDEST_FIRST if _fit(entries, limits)), _WIDEST_FIRST[-1])
        texts = [entry.cut(limits) for entry in entries]
        kinds = {entry.is_aside for entry, text in zip(entries, texts, strict=True) if text != entry.text}
        return Fitted(texts, _what_is_cut(limits, texts_are=False in kinds, asides_are=True in kinds))


def _fit(entries: list[_CardText], limits: Limits) -> bool:
    """A sample tells how well they compress."""
    texts = [entry.cut(limits) or "" for entry in entries]
    characters = sum(map(len, texts))
    sample = json.dumps(texts[:: len(texts) // _SAMPLED + 1])
    share = len(zlib.compress(sample.encode(), LEVEL)) / (sum(map(len, json.loads(sample))) or 1)
    return characters <= MOST_CHARACTERS and characters * share <= MOST_BYTES


def _what_is_cut(limits: Limits, texts_are: bool, asides_are: bool) -> str:
    parts = [f"a text is shown and searched up to {limits.text:,} characters"] if texts_are else []
    if asides_are:
        fate = f"end at {limits.aside:,} characters" if limits.aside else "are left out"
        parts.append(f"the judge's reasons for calling a pair unrelated {fate}")
    if not parts:
        return ""
    return f"To keep this file small, {', and '.join(parts)}. Each place says [cut]. See pairs.tsv and findings.tsv."
