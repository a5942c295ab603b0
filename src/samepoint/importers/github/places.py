"""The ways in which a line of a review names a file and its lines."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from samepoint.importers.outcomes import SETTINGS_SUFFIX

_LONGEST = 1000  # characters of a line that are searched

_PATH = r"(?<![\w./:@+$-])(?P<file>[\w.@+$\[(-][\w.@+$\[\]()/-]{0,300}?)"
_LINES = r"[LR]?(?P<first>\d{1,7})(?: ?(?:-|\u2013|to) ?[LR]?(?P<last>\d{1,7}))?(?![\w.]\w)(?!\w)"
_IN_WORDS = re.compile(rf"{_PATH}(?::|#| ?\[|,? (?:\(|at |on |around |- )?[Ll]ines?:? | \(?(?=L\d)){_LINES}")
_LINES_FIRST = re.compile(rf"\b[Ll]ines? {_LINES} (?:of|in) (?P<file>\S{{1,300}}\w)")
_IN_A_LINK = re.compile(rf"/blob/(?P<commit>[^/\s]+)/(?P<file>[^\s#?)]{{1,300}})(?:\?plain=1)?#{_LINES}")
_IN_A_TAG = re.compile(rf'<location path="(?P<file>[^"]{{1,300}})" line_range="{_LINES}')
_LINES_ALONE = re.compile(rf"(?:`(?:[Ll]ines? )?|\**[Ll]ines? |\**(?=L\d)){_LINES}[`*]*(?::|$| [-\u2013\u2014] )")
_FILE_THEN_LINE = re.compile(r"^([ *-]{0,12}(?:File|Path)[*:]+ \S{1,300}) *\n[ *-]{0,12}?(\**Lines?[*:]+ )", re.M)
_FILE_TITLE = re.compile(r"(?:File: )?(?P<file>\S{1,300}?)(?:-\d+(?:-\d+)?)?(?: \(\d+[\w ]*\)|: \d+|:)?")
_FILE_NAME = re.compile(r".*([\w\])]\.[A-Za-z]\w{0,11}|file|\w/[\w.-]*[A-Za-z][\w.-]*)|\.\w{3,}")
_SETTINGS = re.compile(rf".*{SETTINGS_SUFFIX}|(.*/)?\.\w+")
_HOST = re.compile(r"[\w.-]+\.(com|org|net|io|dev|ai|local|internal)(/[^.]*)?")
_MARKUP = re.compile(r"!\[[^\]]*\]\([^)]*\)|(?<=\])\([^)\s]*\)|<[^<>]*>|&nbsp;|[`*\u200b-\u200d\u2060]|\\(?=\W|_)")
_LEAD = re.compile(r"(?:\W|\d{1,3}[.)] )*(?:(?:File|Location|Where|Path|In|At)\b\W*)?")
_ONLY_A_LINK = re.compile(r"\W*(link\W*)?")


class Named(NamedTuple):
    file: str
    first: int
    last: int
    leads: bool  # nothing is said before it
    rest: str  # what the line says after a place that leads it, or else all of the line
    commit: str | None = None

    @property
    def shows_a_review(self) -> bool:
        """A bot that cannot read its own settings names a line too."""
        return not _SETTINGS.fullmatch(self.file)


def bare(line: str) -> str:
    return _MARKUP.sub("", line[:_LONGEST]).strip()


def find_place(line: str, file: str | None = None) -> Named | None:
    """`file` is the one that the line stands under, so that lines alone are a place."""
    if not any(map(str.isdigit, line[:_LONGEST])):
        return None
    text = bare(line)
    if match := next((found for found in _IN_WORDS.finditer(text) if _is_a_file(found["file"].lstrip("[("))), None):
        leads = bool(_LEAD.fullmatch(text[: match.start()]))
        return Named(match["file"].lstrip("[("), *_range(match), leads, _after(line, match) if leads else line)
    if (match := _LINES_FIRST.search(text)) and _is_a_file(match["file"]):
        return Named(match["file"], *_range(match), leads=False, rest=line)
    if match := _IN_A_TAG.search(line[:_LONGEST]):
        return Named(match["file"], *_range(match), leads=True, rest="")
    if match := _IN_A_LINK.search(line[:_LONGEST]):
        leads = bool(re.fullmatch(r"\W*https?://\S+", text))
        return Named(unquote(match["file"]), *_range(match), leads, "" if leads else line, match["commit"])
    unmarked = re.sub(r"^\s*(?:[-*+]|#+|\d+[.)]) +", "", line)
    if file and (match := _LINES_ALONE.match(unmarked)):
        return Named(file, *_range(match), leads=True, rest=unmarked[match.end() :].removeprefix("** ").strip())
    return None


def with_places_joined(text: str) -> str:
    """Some bots give `File:` and `Line:` a line each."""
    return _FILE_THEN_LINE.sub(r"\1 \2", text)


def file_in_title(title: str) -> str | None:
    """Such as `src/cart.py (2)`."""
    match = _FILE_TITLE.fullmatch(re.sub(r"^[^\w.]+", "", bare(title)))
    return match["file"] if match and _is_a_file(match["file"]) else None


def _is_a_file(name: str) -> bool:
    return bool(_FILE_NAME.fullmatch(name)) and not _HOST.fullmatch(name)


def _range(match: re.Match[str]) -> tuple[int, int]:
    ends = int(match["first"]), int(match["last"] or match["first"])
    return min(ends), max(ends)


def _after(line: str, match: re.Match[str]) -> str:
    """The match is in the bare text, and what follows keeps its markup."""
    if _ONLY_A_LINK.fullmatch(match.string[match.end() :]):
        return ""
    numbers = r"\D{1,6}".join(filter(None, [match["first"], match["last"]]))
    name = re.escape(match["file"][-2:])
    closing = r"[\]`*)]*(?:</\w+>)*(?:\(http[^)\s]*\))?\**\s*(?:[:,\u2013\u2014-](?:\*\*(?=\s))?)?"
    place = re.search(rf"{name}[`*\]]*\D{{1,16}}{numbers}{closing}", line[:_LONGEST])
    return line[place.end() :].strip() if place else line
