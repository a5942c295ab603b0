"""The separate issues of a comment that lists several."""

import re
from collections.abc import Callable
from itertools import pairwise
from textwrap import dedent

from samepoint.batch.marker import LATEST_EDITION
from samepoint.importers import dressing
from samepoint.importers.cleaning import LONGEST
from samepoint.importers.markup import blocks, outermost_folds, pieces

_MAY_LIST = re.compile(r"^[#* ]*(\w+ )?\d+[.):]|^ ?[-*] ", re.MULTILINE)
_MARKER = re.compile(r" *(\d+[.)]|[-*+]) +")
_NUMBERED_TITLE = re.compile(r"(#+ |\*\*)\W*((issue|bug|finding|problem) )?#?\d+[.):]", re.IGNORECASE)
_FILES_TITLE = re.compile(  # a heading, a bold line, or the name alone
    r"^(?:(?:#+ |\*\*(?=.{1,200}\*\*:? *$))(?:.{0,100}?[ `*(])??|(?:File: )?`?(?=\S+(?: \(\d+\))? *$))"
    r"(?P<file>[\w./-]{0,200}\w\w\.[a-z]{1,5})(?![\w(])",
    re.MULTILINE,
)
_CLOSING_RULE = re.compile(r"\n[-*_]{3,}$")
_ANNOUNCES = re.compile(r"\b(issues|problems|findings|bugs|comments|suggestions|concerns|things|points|review|found)\b")
_LEADS_TO_STEPS = re.compile(
    r"\b(steps?|reproduce|repro|fix|options?|either|instead|happens?|scenario|sequence|flow|order|because|reasons?"
    r"|consider|could|should|example|when|if)\b"
)
_SHORT = 12  # words
_BOX = re.compile(r" *(\d+[.)]|[-*+]) +\[[ xX]\]")
_CHOICE = re.compile(r"(option|alternative(ly)?|approach|solution|variant|either|or|fix \w)\b")
_LEADS_TO_A_CHOICE = re.compile(r"\b(ways|options|alternatives|approaches|fixes|either|one of)\b")
_ASIDE_MARK = "\ue003"  # a private-use character, around the number of a fold that is set aside
_ASIDE = re.compile(rf"{_ASIDE_MARK}(\d+){_ASIDE_MARK}")


def split(text: str, tidy: Callable[[str], str], edition: int = LATEST_EDITION) -> list[str]:
    """`tidy` cleans a text. Folded issues are found before it has unfolded them, and lists after."""
    if len(text) > LONGEST:
        return [text]
    if folded := _folded(text, tidy, edition):
        return folded
    whole = tidy(text)
    if edition > 2 and (by_file := _by_file(whole)):
        return by_file
    if not _MAY_LIST.search(whole):
        return [whole]
    return (_listed_in_the_open(text, tidy) if edition > 1 else _listed(whole)) or [whole]


def _by_file(text: str) -> list[str]:
    """Where titles name several files, each title begins a section, and no issue runs on into the next."""
    if len({title["file"] for title in _FILES_TITLE.finditer(text)}) < 2:
        return []
    tops = (start for block, start, _ in blocks(text) if block.level == 0 and block.type != "code_block")
    starts = [start for start in tops if _FILES_TITLE.match(text, start)]
    if len(starts) < 2:
        return []
    issues = []
    for start, end in pairwise([*starts, len(text)]):
        title, _, section = _CLOSING_RULE.sub("", text[start:end].strip()).partition("\n")
        if section.strip():
            issues += [f"{title}\n\n{issue}" for issue in _listed(section, with_checkboxes=False) or [section.strip()]]
        else:
            issues.append(title)
    return _with_opening(text[: starts[0]].strip(), issues)


def _listed_in_the_open(text: str, tidy: Callable[[str], str]) -> list[str]:
    """A list of checkboxes is a menu, and one in a fold is a log, unless the fold's title announces issues."""
    if _ASIDE_MARK in text:
        return []
    asides = [fold for fold in outermost_folds(text) if not _ANNOUNCES.search(dressing.words_of(fold.title))]
    edges = [0, *(edge for fold in asides for edge in (fold.start, fold.end)), len(text)]
    parts = [text[start:end] for start, end in pairwise(edges)]
    marked = "".join(f"{_ASIDE_MARK}{n}{_ASIDE_MARK}" if n % 2 else part for n, part in enumerate(parts))
    issues = _listed(tidy(marked), with_checkboxes=False)
    return [_ASIDE.sub(lambda mark: tidy(parts[int(mark[1])]), issue).strip() for issue in issues]


def _folded(text: str, tidy: Callable[[str], str], edition: int) -> list[str]:
    """Blocks whose summary is the point itself: a sentence, and not a label such as "Suggested fix"."""
    if text.count("<details") < 2:
        return []
    spans: list[tuple[int, int]] = []
    table_ends, offers_a_choice = 0, False
    for piece, title in pairwise(pieces(text)):
        table_ends = max(table_ends, piece.end if piece.tag == "table" else 0)
        is_outermost = not spans or piece.start >= spans[-1][1]
        if is_outermost and piece.tag == "details" and piece.inner and title.tag == "summary" and title.inner:
            summary = text[title.inner[0] : min(title.inner[1], title.inner[0] + 1000)]
            words = dressing.words_of(summary).split()
            is_point = len(words) >= 4 and not {"suggested", "proposed", "suggestion"} & set(words[:2])
            if (is_point or piece.start < table_ends) and not dressing.heads_no_review(summary, edition):
                spans.append((piece.start, piece.end))
                offers_a_choice |= bool(_CHOICE.match(" ".join(words)))
    if len(spans) < 2:
        return []
    lead = dressing.words_of(text[: spans[0][0]].strip().rpartition("\n")[2][-dressing.LONGEST_LINE :])
    if edition > 1 and (offers_a_choice or _LEADS_TO_A_CHOICE.search(lead)):
        return []
    # What stands between two blocks goes with the earlier one, so that no word is lost.
    edges = [*(start for start, _ in spans), len(text)]
    issues = [tidy(_without_table(text[start:end])) for start, end in pairwise(edges)]
    return _with_opening(tidy(_without_table(text[: edges[0]])), issues)


def _without_table(text: str) -> str:
    """A cut leaves a table's tags without their partners."""
    parts, at = [], 0
    for piece in pieces(text):
        if piece.tag.lstrip("/") in ("table", "thead", "tbody", "tr", "td", "th") and not piece.inner:
            parts.append(text[at : piece.start])
            at = piece.end
    return "\n".join([*parts, text[at:]]).strip()


def _listed(text: str, with_checkboxes: bool = True) -> list[str]:
    starts: dict[str, list[int]] = {"title": [], "number": [], "bullet": []}
    heading = None  # of a section, which goes with the item below it
    headed: dict[int, int] = {}
    for block, start, end in blocks(text):
        if block.type in ("heading_open", "paragraph_open") and block.level == 0:
            if _NUMBERED_TITLE.match(text, start, end):
                starts["title"].append(start)
            heading = start if block.type == "heading_open" else None
        elif block.type == "list_item_open" and block.level == 1 and (with_checkboxes or not _BOX.match(text, start)):
            starts["number" if block.markup in ".)" else "bullet"].append(start)
            headed[start], heading = start if heading is None else heading, None
    kind = next((kind for kind, found in starts.items() if len(found) > 1), None)
    if kind is None:
        return []
    first, *rest = starts[kind]
    opening = text[:first].strip()
    lead = dressing.words_of(opening.rpartition("\n")[2][-dressing.LONGEST_LINE :])
    announced = _ANNOUNCES.search(lead) and not re.search(r"\b(steps?|reproduce)\b", lead)
    if kind != "title" and not announced and (kind == "bullet" or _LEADS_TO_STEPS.search(lead)):
        return []
    edges = [first, *(headed.get(start, start) for start in rest), len(text)]
    return _with_opening(opening, [_without_marker(text[start:end]) for start, end in pairwise(edges)])


def _without_marker(item: str) -> str:
    if not (marker := _MARKER.match(item)):
        return item.strip()
    line, _, rest = item[marker.end() :].partition("\n")
    # Indented, a fence is still a fence, so its bytes can stay as they are.
    return f"{line}\n{rest if '```' in rest or '~~~' in rest else dedent(rest)}".strip()


def _with_opening(opening: str, issues: list[str]) -> list[str]:
    """A bare "Found 3 issues" goes. A short lead says where all of them are, and a long one stays with the first."""
    words = dressing.words_of(opening)
    is_short = len(words.split()) <= _SHORT
    if not words or (is_short and "`" not in opening and _ANNOUNCES.search(words) and ". " not in opening):
        return issues
    return [f"{opening}\n\n{issue}" if is_short or not index else issue for index, issue in enumerate(issues)]
