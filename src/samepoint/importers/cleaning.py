"""A comment without its dressing. Where a rule is unsure the text stays: losing review is the worse fault."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from html.parser import HTMLParser

from samepoint.batch.marker import LATEST_EDITION
from samepoint.importers import dressing
from samepoint.importers.markup import Kind, Piece, pieces

LONGEST = 1_000_000
_PASSES = 5
_LONG_ADDRESS = 200
_MARKUP = re.compile(r"<[!a-zA-Z]|\]\(")
_WORDS_OF_DRESSING = "review severity priority confidence helpful useful posted react generated".split()
_BLOCK_TAGS = frozenset(
    "details summary table thead tbody tr td th p div blockquote ul ol li h1 h2 h3 h4 h5 h6".split()
)
_SMALL_TAGS = frozenset(("sub", "sup", "small"))
_INLINE_TAGS = frozenset("a b strong i em span ins kbd".split()) | _SMALL_TAGS
_LINE_START = re.compile(r"^[ \t>#*_-]*+", re.MULTILINE)
_PICTURE = re.compile(r"http|data:|//|\S*\.(svg|png|gif|jpe?g)\b")
_AVATAR = re.compile(r"avatar|logo(?![a-z])", re.IGNORECASE)
_NAME_TO_THE_LINES_END = re.compile(
    r"(?>(?:&\w+;|<b>|<strong>|[^\w\n])*)[\w\[\]-]+(?: (?:AI|Bot|Code|Review|Reviewer)){0,2}"
    r"(?>(?:</\w+>|[^\w\n.])*)(?=\n)"
)
_BLANK_LINES = re.compile(r"\n\s*\n")
_FILLER = re.compile(r"[\s>]*+(#+|([-*_] *){3,}|(?>([*_|·• \u200b]|&nbsp;|&#8203;)*))\s*")

# While lines are judged, private-use characters stand for code and mark small print.
_CODE, _SMALL, _GAP = "\ue000", "\ue001", "\ue002"
_NUMBERED_CODE = re.compile(rf"{_CODE}(\d+){_CODE}")
_MARKS = re.compile("[\ue000-\ue002]")


def clean(text: str, edition: int = LATEST_EDITION) -> str:
    """Repeated until nothing changes, since taking one thing away can bare another."""
    if len(text) > LONGEST or _MARKS.search(text):
        return text
    current = text
    for _ in range(_PASSES):
        after = _Pass(current, edition).result() if _may_be_dressed(current) else current
        if after == current:
            return current
        current = after
    return text


def _may_be_dressed(text: str) -> bool:
    if "\n" in text or not text[:1].isalnum() or _MARKUP.search(text):
        return True
    lower = text.lower()
    return any(word in lower for word in _WORDS_OF_DRESSING)


class _Addresses(HTMLParser):
    def __init__(self, tag: str) -> None:
        super().__init__()
        self.address = ""
        self.feed(tag)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.address = next((value or "" for name, value in attrs if name in ("href", "src", "srcset")), "")


class _Pass:
    def __init__(self, text: str, edition: int) -> None:
        self.text, self.edition = text, edition
        self.pieces = pieces(text)
        self.starts = [piece.start for piece in self.pieces]
        self.line_starts = [match.end() for match in _LINE_START.finditer(text)]
        self.code: list[str] = []
        self.in_markup: set[int] = set()  # lines that begin with a tag, and so are HTML and not prose about it

    def result(self) -> str:
        marked = self._without_markup()
        lines = _without_dressing(marked.split("\n"), self.edition)
        if marked.count(_GAP) == 0 and _SMALL not in marked and len(lines) == marked.count("\n") + 1:
            return self.text
        kept = "\n".join(line.replace(_SMALL, "").strip() if _GAP in line else line for line in lines)
        kept = _BLANK_LINES.sub("\n\n", kept.replace(_GAP, "").replace(_SMALL, "")).strip()
        return _NUMBERED_CODE.sub(lambda match: self.code[int(match[1])], kept)

    def _without_markup(self) -> str:
        parts, at = [], 0
        for start, end, replacement in sorted(self._edits(), key=lambda edit: (edit[0], -edit[1])):
            if start >= at:
                parts += [self.text[at:start], replacement]
                at = end
        return "".join([*parts, self.text[at:]])

    def _edits(self) -> Iterator[tuple[int, int, str]]:
        settled = 0
        for index, piece in enumerate(self.pieces):
            if piece.start < settled:
                continue
            if piece.kind is Kind.CODE or (piece.tag in ("code", "pre") and piece.inner):
                self.code.append(self.text[piece.start : piece.end])
                yield piece.start, piece.end, f"{_CODE}{len(self.code) - 1}{_CODE}"
                settled = piece.end
            elif self._is_dressing(index, piece):
                self._opens_markup(piece)
                settled = self._end_with_its_name(piece)
                yield piece.start, settled, _GAP
            elif piece.inner and (joint := self._unwrapping(piece)) is not None:
                yield piece.start, piece.inner[0], joint + _SMALL if self._is_small_print(piece) else joint
                yield piece.inner[1], piece.end, joint
            elif piece.tag in ("br", "hr") and self._opens_markup(piece) and self._line(piece) in self.in_markup:
                yield piece.start, piece.end, f"{_GAP}\n{_GAP}"

    def _end_with_its_name(self, piece: Piece) -> int:
        """A name beside an avatar goes with it. A title beside a badge stays."""
        is_avatar = self.edition > 2 and self._starts_line(piece) and _AVATAR.search(self.text, piece.start, piece.end)
        name = (
            _NAME_TO_THE_LINES_END.match(self.text, piece.end) if is_avatar and piece.kind is not Kind.HIDDEN else None
        )
        return name.end() if name else piece.end

    def _line(self, piece: Piece) -> int:
        return bisect_right(self.line_starts, piece.start)

    def _starts_line(self, piece: Piece) -> bool:
        return self.line_starts[self._line(piece) - 1] == piece.start

    def _ends_line(self, piece: Piece) -> bool:
        return not self.text[piece.end : piece.end + 40].partition("\n")[0].strip(" *_")

    def _opens_markup(self, piece: Piece) -> bool:
        if self._starts_line(piece) and (piece.inner or self._ends_line(piece) or not piece.tag):
            self.in_markup.add(self._line(piece))
        return self._line(piece) in self.in_markup

    def _inner(self, piece: Piece) -> str:
        """Its start only, so that nesting cannot make the work quadratic."""
        return self.text[piece.inner[0] : min(piece.inner[1], piece.inner[0] + 1000)] if piece.inner else ""

    def _address(self, piece: Piece) -> str:
        if piece.tag:
            return _Addresses(self.text[piece.start : piece.inner[0] if piece.inner else piece.end]).address
        return self.text[piece.inner[1] + 2 : piece.end - 1].strip(" <") if piece.inner else ""

    def _is_picture(self, piece: Piece) -> bool:
        is_macro = piece.kind is Kind.IMAGE and self.text[piece.start - 1 : piece.start].isalnum()  # vec![a](b)
        shows = piece.kind is Kind.IMAGE or piece.tag in ("img", "source")
        return shows and not is_macro and bool(_PICTURE.match(self._address(piece)))

    def _holds_only_pictures(self, index: int, piece: Piece) -> bool:
        at, end = piece.inner or (0, 0)
        pictures = 0
        for inside in self.pieces[index + 1 : index + 9]:
            if inside.start >= end or self.text[at : inside.start].strip():
                break
            if inside.tag == "picture" and inside.inner:
                at, end = inside.inner if not self.text[inside.end : end].strip() else (at, end)
            elif self._is_picture(inside):
                at, pictures = inside.end, pictures + 1
        return pictures > 0 and not self.text[at:end].strip()

    def _is_dressing(self, index: int, piece: Piece) -> bool:
        if piece.kind is Kind.HIDDEN:
            return True
        if piece.kind is Kind.IMAGE:
            return self._is_picture(piece) and len(self._inner(piece).split()) < 4
        if piece.tag == "img":
            return self._is_picture(piece) and (self._starts_line(piece) or self._opens_markup(piece))
        if piece.kind is Kind.LINK or piece.tag in ("a", "picture"):
            stands_apart = self._starts_line(piece) or self._line(piece) in self.in_markup
            is_button = stands_apart and dressing.is_button(self._inner(piece)) and "?" in self._address(piece)
            return is_button or self._holds_only_pictures(index, piece)
        if piece.tag == "details" and piece.inner:
            title = self.pieces[index + 1] if index + 1 < len(self.pieces) else piece
            is_its_title = title.tag == "summary" and title.start < piece.end
            return is_its_title and dressing.heads_no_review(re.sub("<[^<>]*>", "", self._inner(title)), self.edition)
        return piece.tag in _SMALL_TAGS and dressing.speaks_to_the_reader(self._inner(piece))

    def _unwrapping(self, piece: Piece) -> str | None:
        """What stands in for a piece's two ends, if its words stay and its ends go."""
        if piece.kind is Kind.IMAGE:
            return _GAP if self._is_picture(piece) else None
        if piece.kind is Kind.LINK:
            address = self._address(piece)
            return _GAP if len(address) > _LONG_ADDRESS and "://" in address else None
        if piece.tag in _BLOCK_TAGS and (self._opens_markup(piece) or piece.tag in ("details", "summary")):
            self.in_markup.add(self._line(piece))
            return f"{_GAP}\n\n{_GAP}"
        return _GAP if piece.tag in _INLINE_TAGS and self._opens_markup(piece) else None

    def _is_small_print(self, piece: Piece) -> bool:
        return piece.tag in _SMALL_TAGS and self._starts_line(piece) and self._ends_line(piece)


def _without_dressing(lines: list[str], edition: int) -> list[str]:
    kept = [line for line in lines if not _is_dressing_line(line, edition)]
    first = next((index for index, line in enumerate(kept) if _bare(line)), len(kept))
    while kept and _is_footer(kept[-1], len(kept) > first + 1):
        kept.pop()
    return kept


def _bare(line: str) -> str:
    return line.replace(_GAP, "").replace(_SMALL, "").strip()


@lru_cache(maxsize=1024)  # a bot's dressing is the same in comment after comment
def _is_dressing_line(line: str, edition: int) -> bool:
    text = _bare(line)
    if len(text) > dressing.LONGEST_LINE or not text:
        return False
    if (_GAP in line or text[0] == "#") and _FILLER.fullmatch(text):
        return True
    if edition > 1 and (dressing.is_row_of_tags(text) or dressing.is_later_mark(text)):
        return True
    return dressing.is_severity(text) or dressing.is_status(text) or dressing.speaks_to_the_reader(text)


@lru_cache(maxsize=1024)
def _is_footer(line: str, follows_review: bool) -> bool:
    text = _bare(line)
    if _SMALL in line and dressing.is_small_footer(text, follows_review):
        return True
    if len(text) > dressing.LONGEST_LINE:
        return False
    return bool(_FILLER.fullmatch(text)) or dressing.is_signature(text) or (follows_review and dressing.is_menu(text))
