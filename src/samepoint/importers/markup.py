"""Where a comment's code, tags, images and links lie, by markdown-it's rules. It finds them and changes nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.common.html_re import close_tag, open_tag

_TAG = re.compile(f"{open_tag}|{close_tag}")
_LONGEST_TAG = 100_000  # a button's address can hold a whole prompt
_SPECIAL = re.compile(r"\\.|`|<!--|</?[a-z]|!\[|\[")
_FROM_A_LETTER_ON = re.compile(r"[^\W\d_].*")


class Kind(Enum):
    CODE = auto()
    HIDDEN = auto()
    IMAGE = auto()
    LINK = auto()
    TAG = auto()


@dataclass(slots=True)
class Piece:
    """`start` to `end` is all of it. `inner` is a link's words, an image's, or what a tag and its partner enclose."""

    kind: Kind
    start: int
    end: int
    inner: tuple[int, int] | None = None
    tag: str = ""


class Block(NamedTuple):
    """`type`, `level` and `markup` are those of markdown-it's token."""

    type: str
    level: int
    markup: str
    first_line: int
    end_line: int


_Found = tuple[Kind, int, int, tuple[int, int] | None, str]


def _hidden_block(state: rules_block.StateBlock, line: int, last: int, silent: bool) -> bool:
    """Other HTML is left to the inline rules, since bots put fences straight after a tag."""
    at = state.bMarks[line] + state.tShift[line]
    is_closed = state.src.startswith("<!--", at) and at < state.env["last_close"]
    return is_closed and rules_block.html_block(state, line, last, silent)


_BLOCKS = MarkdownIt("commonmark").disable(["inline", "text_join", "reference", "normalize", "lheading"])
_BLOCKS.block.ruler.at("html_block", _hidden_block, {"alt": ["paragraph", "blockquote"]})
_INLINE = MarkdownIt("commonmark", {"html": False})
_INLINE.normalizeLink = str  # type: ignore[method-assign,assignment]  # addresses are only skipped, never followed


def blocks(text: str) -> Iterator[tuple[Block, int, int]]:
    """Each block, with the offsets of its lines."""
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    for block in _blocks(_outline(text)):
        yield block, starts[block.first_line], min(starts[block.end_line] - 1, len(text))


def _outline(text: str) -> str:
    """All that decides the blocks: how each line begins, and whether its words spoil a fence or end a comment."""
    return _FROM_A_LETTER_ON.sub(_outline_of_words, text)


def _outline_of_words(words: re.Match[str]) -> str:
    outline = "a`" if "`" in words[0] else "a"
    return f"{outline}-->" if "-->" in words[0] else outline


@lru_cache(maxsize=256)  # a bot's comments differ in their words, and far less in their outline
def _blocks(text: str) -> list[Block]:
    tokens = _BLOCKS.parse(text, {"last_close": text.rfind("-->")})
    return [Block(token.type, token.level, token.markup, *token.map) for token in tokens if token.map]


def pieces(text: str) -> list[Piece]:
    """In the order of their starts. A closed element is one piece, and what it encloses follows it."""
    found: list[Piece] = []
    for block, start, end in blocks(text):
        if block.type in ("fence", "code_block"):
            found.append(Piece(Kind.CODE, start, end))
        elif block.type in ("inline", "html_block"):
            for kind, first, last, inner, tag in _inline(text[start:end]):
                found.append(
                    Piece(kind, start + first, start + last, inner and (start + inner[0], start + inner[1]), tag)
                )
    return _paired(text, found)


@lru_cache(maxsize=256)  # a bot's dressing is the same in comment after comment
def _inline(source: str) -> list[_Found]:
    return list(_scan(source)) if _SPECIAL.search(source) else []


def _scan(source: str) -> Iterator[_Found]:
    state = rules_inline.StateInline(source, _INLINE, {}, [])
    # Asked in any order, as links ask them, markdown-it's memory of backticks gives wrong answers.
    ticks = rules_inline.StateInline(source, _INLINE, {}, [])
    at, last_close, has_links = 0, source.rfind("-->"), "](" in source
    jumps: dict[int, int] = {}  # from the end of a link's words to the end of its address
    while special := _SPECIAL.search(source, at):
        start, mark = special.start(), special[0]
        if jumps and (words_end := min(jumps)) < start:
            at = max(at, jumps.pop(words_end))
            continue
        at = special.end()
        if mark == "`":
            ticks.pos = start
            rules_inline.backtick(ticks, True)
            at = ticks.pos
            if source[start:at].strip("`"):
                yield Kind.CODE, start, at, None, ""
        elif mark == "<!--" and start < last_close:
            at = source.index("-->", start + 1) + 3
            yield Kind.HIDDEN, start, at, None, ""
        elif mark[0] == "<" and (tag := _TAG.match(source, start, start + _LONGEST_TAG)):
            at = tag.end()
            yield Kind.TAG, start, at, None, re.split(r"(?<!^)[\s/>]", tag[0][1:], maxsplit=1)[0]
        elif mark[-1] == "[" and mark[0] != "\\" and has_links:
            state.pos = start
            if (rules_inline.link if mark == "[" else rules_inline.image)(state, True):
                end, words_end = state.pos, _INLINE.helpers.parseLinkLabel(state, at - 1)
                jumps[words_end] = end
                kind = Kind.LINK if mark == "[" else Kind.IMAGE
                yield kind, start, end, (at, words_end), ""


def _paired(text: str, found: list[Piece]) -> list[Piece]:
    waiting: dict[str, list[Piece]] = defaultdict(list)
    kept = []
    for piece in found:
        if piece.tag.startswith("/") and waiting[piece.tag[1:]]:
            opening = waiting[piece.tag[1:]].pop()
            opening.inner, opening.end = (opening.end, piece.start), piece.end
            continue
        kept.append(piece)
        if piece.tag and text[piece.end - 2] != "/":
            waiting[piece.tag].append(piece)
    return kept


class Fold(NamedTuple):
    """A <details> block, from `start` to `end`."""

    start: int
    end: int
    title: str
    content: str


def outermost_folds(text: str) -> list[Fold]:
    folds: list[Fold] = []
    found = pieces(text) if "<details" in text else []
    for piece, title in pairwise([*found, *found[-1:]]):
        if piece.tag == "details" and piece.inner and (not folds or piece.start >= folds[-1].end):
            first, last = piece.inner
            if title.tag == "summary" and title.inner and title.end <= last:
                folds.append(Fold(piece.start, piece.end, text[slice(*title.inner)].strip(), text[title.end : last]))
            else:
                folds.append(Fold(piece.start, piece.end, "", text[first:last]))
    return folds
