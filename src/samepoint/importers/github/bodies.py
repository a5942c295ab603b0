"""The items of a review's body that name a place. The rest of the body is a cover note."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from textwrap import dedent
from typing import NamedTuple

from samepoint.importers import dressing
from samepoint.importers.cleaning import LONGEST
from samepoint.importers.github.places import Named, bare, file_in_title, find_place, with_places_joined
from samepoint.importers.github.records import Posted, Venue
from samepoint.importers.hunks import Place
from samepoint.importers.markup import Fold, outermost_folds

_DEEPEST = 6  # folds within folds

_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_QUOTE = re.compile(r"^ {0,3}> ?")
_MUTED = "\N{SPEAKER WITH CANCELLATION STROKE}"
_RULE = re.compile(r" {0,3}([-*_] *){3,}|\s*<hr ?/?>\s*")
_HEADING = re.compile(r" {0,3}#{1,6} |\s*<h[1-6]>")
_LIST_ITEM = re.compile(r" ?(\d{1,3}[.)]|[-*+]) +")
_BOLD_LINE = re.compile(r"\*\*.*\*\*:?\s*")
_WRAPPER = re.compile(r"^\s*(</?(blockquote|dl|dd|br|table|tbody|tr|td)\s*/?>\s*)+|</blockquote>\s*$")
_COUNTED = re.compile(r".*(\(\d+\)|: \d+)\W*")

# Whole titles, by their words.
_LABEL = re.compile(
    r"(\w+ ){0,5}(review|comments|findings|issues|suggestions|nitpicks|nits"
    r"|bugs|problems|concerns|details|diff|summary)( found)?"
)
# Any other word beside these may make a finding's own title, as in `Duplicate charge` or `Unsaved changes`.
_POINTS = r"(comments?|issues?|findings?|suggestions?|items?|threads?|feedback|(since last )?reviews?)"
_WHICH = r"(additional|pr|request|review|code|file|key|main|recent|related|relevant|retrieved|pipeline|ci)"
_NO_FINDINGS = re.compile(
    rf"((previously|already|now|{_POINTS}) )?(duplicate|resolved|outdated|addressed|fixed|previous|draft|drafted)"
    rf"( {_POINTS}){{0,2}}( summaries)?"
    r"|skipped posting .*|(\w+ )?files? (\w+ )?(selected|reviewed|changed|ignored|skipped|with no).*|reviewed changes"
    r"|(\w+ )?(walkthrough|overview|learnings|strengths)"
    rf"|({_WHICH} )?(context( used| sources)?|changes|commits|tools|logs?|evidence)"
    r"|code graph analysis|analysis chain|(show a )?summary (of changes|per file)|what (changed|was checked).*"
    r"|what (\w+ ){1,2}(good|well|liked?|checked|verified)|(positives?|good|highlights?|praise|kudos)( \w+)?"
    r"|autofix|verified|lgtm( \w+)?"
)
_STEP = re.compile(r"\s*(\d{1,3}[.)]|[-*+]) +\[[ xX]\]")
_STRUCK = re.compile(r"\W*?(~~|<s>|<del>)")

_UNDER_ANOTHER_TITLE = "items under a title such as overview, duplicate or resolved"


class PlacedItem(NamedTuple):
    named: Named
    text: str
    left_out_as: str | None = None  # if it is no finding


def places_in(post: Posted) -> list[Place]:
    """Those of its findings whose commit is known."""
    if post.reply_to is not None:
        return []
    items = () if post.venue is Venue.CODE else placed_items(post.text)
    places = [post.place, *(place_of(item, post) for item in items if not item.left_out_as)]
    return [place for place in places if place and place.commit != "latest"]


def place_of(item: PlacedItem, post: Posted) -> Place | None:
    commit = post.commit or item.named.commit
    return Place(commit, item.named.file, item.named.first, item.named.last) if commit else None


@lru_cache(maxsize=256)
def placed_items(body: str) -> tuple[PlacedItem, ...]:
    if len(body) > LONGEST or not re.search(r"\d", body):
        return ()
    items = _Section(None, 0).read(with_places_joined(_unquoted(body)))
    return tuple(
        item if re.search(r"[^\W\d]", bare(item.text)) else item._replace(left_out_as="places with no text")
        for item in items
    )


def names_a_line_of_code(body: str) -> bool:
    lines = _outside_fences(body[:LONGEST].split("\n"))
    places = [item.named for item in placed_items(body)] or (find_place(line) for line, is_prose in lines if is_prose)
    return any(named and named.shows_a_review for named in places)


def _set_aside(items: list[PlacedItem], why: str = _UNDER_ANOTHER_TITLE) -> list[PlacedItem]:
    return [item._replace(left_out_as=why) for item in items]


def _outside_fences(lines: list[str]) -> Iterator[tuple[str, bool]]:
    fence = None
    for line in lines:
        opening = _FENCE.match(line)
        yield line, fence is None and not opening
        if fence is None:
            fence = opening and opening[1]
        elif line.strip().startswith(fence) and not line.strip().strip(fence[0]):
            fence = None


def _unquoted(text: str) -> str:
    """Bots set whole sections in a quotation. Code that begins with > is not one."""
    for _ in range(_DEEPEST):
        lines = _outside_fences(text.split("\n"))
        unquoted = _joined([_QUOTE.sub("", line) if is_prose else line for line, is_prose in lines])
        if unquoted == text:
            break
        text = unquoted
    return text


@dataclass
class _Draft:
    """An item while its lines are read. One that opens with its title may get its place from a later line."""

    lines: list[str]
    named: Named | None
    is_listed: bool = False
    is_led: bool = False  # by its place


@dataclass
class _Section:
    """The body, or what one fold holds."""

    file: str | None
    depth: int
    items: list[PlacedItem] = field(default_factory=list)
    draft: _Draft | None = None
    is_skipping: bool = False  # under a heading that holds no finding
    header: list[str] = field(default_factory=list)  # of the table that is being read

    def read(self, text: str) -> list[PlacedItem]:
        at = 0
        for fold in outermost_folds(text) if self.depth < _DEEPEST else ():
            self._take_lines(text[at : fold.start])
            self._take_fold(fold, text[fold.start : fold.end])
            at = fold.end
        self._take_lines(text[at:])
        self._begin(None)
        return self.items

    def _begin(self, draft: _Draft | None) -> None:
        if self.draft and self.draft.named:
            first, *rest = self.draft.lines
            why = _UNDER_ANOTHER_TITLE if self.is_skipping else None
            self.items.append(PlacedItem(self.draft.named, f"{first}\n{dedent(_joined(rest))}".strip(), why))
        self.draft = draft

    def _take_fold(self, fold: Fold, whole: str) -> None:
        file, named = file_in_title(fold.title), find_place(fold.title)
        is_wanted = not self._holds_no_findings(fold.title)
        held = _Section(file or self.file, self.depth + 1).read(fold.content)
        held = held if is_wanted else _set_aside(held)
        inside = [item for item in held if not item.left_out_as]
        is_a_finding = is_wanted and not file and not _is_a_label(fold.title)
        if self.draft and self.draft.named and not file and (not inside or is_a_finding) and not named:
            self.draft.lines.append(whole)  # such as a proposed fix
            return
        self._begin(None)
        if named and is_a_finding and not inside:
            inside = [PlacedItem(named, _unwrapped(f"{named.rest}\n\n{fold.content}"))]
        elif len(inside) == 1 and is_a_finding and not named:
            title = re.sub(r"^\s*\d+\.\s+|<code>[^\w<][^<]*</code>", "", fold.title).strip()
            text = inside[0].text if len(inside[0].text.split()) > 1 else _unwrapped(fold.content)
            inside = [PlacedItem(inside[0].named, f"{title}\n\n{text}")]
            inside = _set_aside(inside, "items that were struck out") if _STRUCK.match(title) else inside
        self.items += [*inside, *(item for item in held if item.left_out_as)]

    def _holds_no_findings(self, title: str) -> bool:
        words = _words(title)
        # One bot keeps findings under this title, and another, within its details, what it approves of.
        is_approval = words == "additional comments" and (self.depth > 0 or _MUTED in title)
        is_about_the_bot = dressing.heads_no_review(title) and not words.endswith("details")
        return is_approval or is_about_the_bot or bool(_NO_FINDINGS.fullmatch(words))

    def _take_lines(self, text: str) -> None:
        for line, is_prose in _outside_fences(text.split("\n")):
            if is_prose:
                self._take_prose(_WRAPPER.sub("", line))
            elif self.draft:
                self.draft.lines.append(line)

    def _take_prose(self, line: str) -> None:
        draft = self.draft
        if _RULE.fullmatch(line):
            self._begin(None)
            return
        if line.startswith("|") and not (draft and draft.named):
            self._take_row([cell.strip() for cell in re.split(r"(?<!\\)\|", line.strip().strip("|"))])
            return
        self.header = []
        is_titled = bool(_HEADING.match(line) or _BOLD_LINE.fullmatch(line))
        if is_titled and self._opens_a_part(line):
            return
        is_titled &= not line.rstrip("* ").endswith(":")  # it leads on, as to a fix
        listed, named = _LIST_ITEM.match(line), find_place(line, self.file)
        has_a_place = bool(draft and draft.named)
        is_under_a_place = bool(draft and draft.is_led and not draft.is_listed)
        if _STEP.match(line) and not has_a_place:
            self._begin(None)
            self.items += [PlacedItem(named, line, "steps of a checklist")] if named else []
        elif named and named.leads and not (has_a_place and line[:2].isspace()):
            self._take_leading_place(named, bool(listed))
        elif _HEADING.match(line) or (is_titled and not is_under_a_place):
            self._begin(_Draft([line], named))
        elif listed and (not has_a_place or (draft and draft.is_listed)):
            self._begin(_Draft([line[listed.end() :]], named, is_listed=True))
        elif draft and draft.is_listed and line[:1].strip() and not draft.lines[-1].strip():
            self._begin(None)  # the list has ended
        elif draft:
            draft.lines.append(line)

    def _opens_a_part(self, line: str) -> bool:
        """Whether this title is that of a file or of a kind of item, and not a finding's own."""
        file, is_unwanted = file_in_title(line), self._holds_no_findings(line)
        is_a_part = bool(file or is_unwanted or _is_a_label(line))
        if is_a_part and (_HEADING.match(line) or file or not (self.draft and self.draft.named)):
            self._begin(None)
            self.file = file or self.file
            self.is_skipping = is_unwanted or (self.is_skipping and bool(file))
            return True
        if _HEADING.match(line) and self.is_skipping and not line.lstrip().startswith("####"):
            self._begin(None)
            self.is_skipping = False
        return False

    def _take_leading_place(self, named: Named, is_listed: bool) -> None:
        if self.draft and not self.draft.named and not named.rest:
            self.draft.named = named
        else:
            self._begin(_Draft([named.rest], named, is_listed, is_led=True))

    def _take_row(self, cells: list[str]) -> None:
        """Only a table with a column of lines or places lists findings. Another lists what was changed."""
        self._begin(None)
        if not self.header:
            self.header = [_words(cell) for cell in cells]
            return
        columns = dict(zip(self.header, cells, strict=False))
        where = [columns.pop(name) for name in ("file", "location", "where", "line", "lines") if name in columns]
        named = find_place(":".join(map(bare, where)))
        said = [cell for name, cell in columns.items() if name and name not in ("severity", "priority")]
        if named:
            is_unwanted = self.is_skipping or {"change", "changes", "summary"} & columns.keys()
            self.items.append(PlacedItem(named, " ".join(said).strip(), _UNDER_ANOTHER_TITLE if is_unwanted else None))


def _words(title: str) -> str:
    words = dressing.words_of(bare(title).replace("\N{INFORMATION SOURCE}", "")).split()
    return " ".join(word for word in words if not word.isdigit())


def _is_a_label(title: str) -> bool:
    words = _words(title)
    return not words or bool(_COUNTED.fullmatch(bare(title)) and not find_place(title)) or bool(_LABEL.fullmatch(words))


def _joined(lines: list[str]) -> str:
    return "\n".join(lines)


def _unwrapped(text: str) -> str:
    lines = _outside_fences(text.split("\n"))
    return _joined([_WRAPPER.sub("", line) if is_prose else line for line, is_prose in lines]).strip()
