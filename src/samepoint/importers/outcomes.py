"""What a reviewer's words show of its review. They can prove one thing: that it found nothing.

Bots have endless words for trouble, so no figure waits for one to be known. A wording that is missing here leaves a
review unmeasured.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile

from samepoint.importers.dressing import LIMIT, is_small_footer, speaks_to_the_reader, words_of
from samepoint.importers.markup import outermost_folds

_LONGEST_READ = 100_000  # characters, with the hidden ones
_QUOTED = "\ue000"  # stands for a piece of code

SETTINGS_SUFFIX = r"\.(ya?ml|toml|json|ini|cfg|lock)"

_UNSEEN = re.compile(r"<!--.*?(-->|$)|```.*?(```|$)|~~.*?~~", re.DOTALL)
_QUOTATION = re.compile(r"(^ *>.*\n?)+", re.MULTILINE)
_SMALL_PRINT = re.compile(r"<su[bp]>.*?(</su[bp]>|$)", re.DOTALL)
_STEP_LEFT = re.compile(r"\[ \]|[⏳⌛🔄]")
_SENTENCE_END = re.compile(r"\n|</h\d>|<br ?/?>|[.!;](?=\s|\*|$)|:(?![\s*]*\d)| [-\u2013\u2014·•|]+ (?!\d)")
# Not a handle, a command, a count, a label, a variable or a file of settings: notices quote those.
_IN_BACKTICKS = re.compile(rf"(?<![\w`])`(?![@/\d.]|[A-Z_]+`|\w+(-\w+)+`|[^`]*{SETTINGS_SUFFIX}`)[^`]+`")
_IDENTIFIER = re.compile(r"(?<![\w.])\w\w+\.[a-z]{1,4}(?![\w/]|\.\w)|\w(\(\)|_\w)|\b[a-z]+[A-Z]")
# An address, an id, a variable of the environment, or a setting.
_NO_PROGRAMS = re.compile(rf"https?://\S+|\b\w*[\da-f]{{6}}\b|`[A-Z_]+`|`[\w./]*(\.\w+_\w+|{SETTINGS_SUFFIX})`")

# These are matched against a sentence's bare words.
_FAULTS = r"((new|major|actionable|significant|obvious|review) )?(issues|bugs|problems|findings|concerns|feedback)"
_REMARKS = rf"({_FAULTS}|((new|actionable|review|code) )?(comments|suggestions))"
_WHERE = r"( (in|on|with|for|at) (this|the|these|your)( \w+){1,2}| across [1-9]\d* files?| here| from me)?"
_WHO = r"(\w+ ){0,2}"
_WHAT = r"(your changes|this (pr|pull request)|(the|my) \w+|(all )?[1-9]\d*( (out )?of \d+)?( changed)? files?)"
_NONE = rf"((generated |found |have |see )?(no|0)|(did|could) not (find|spot|see) any) {_REMARKS}"
_COUNT_OF_ALL = re.compile(
    rf"({_WHO}(have )?(reviewed|completed) {_WHAT}{_WHERE}|[1-9]\d* files? reviewed)( and)? ({_NONE}|they look great)"
)
_OF_A_PART = re.compile(r"\b(\d+) (out )?of (?!\1\b)\d")
_COUNT_OF_NONE = re.compile(
    rf"{_COUNT_OF_ALL.pattern}|no actionable comments( \w+){{0,7}}|actionable (comments posted|suggestions) 0"
)
_ALL_CLEAR = re.compile(
    rf"((great|good news) )?((no|0|zero) {_REMARKS} (were )?(found|detected|identified|spotted|to (report|raise))"
    rf"|no ({_FAULTS}|suggestions)|{_FAULTS} found (0|none)|{_WHO}(?=found|have|see|did|could){_NONE}( to provide)?"
    rf"|lgtm|((it|this|everything|the changes?) )?looks? good( to me)?|all clear|nothing to (flag|report)){_WHERE}"
)
# As in the title `Nitpick comments (2)`. One bot lists what it approves of as additional comments.
_COUNTED_REMARKS = re.compile(r"(?<!additional )\b(comments|issues|findings|suggestions|nitpicks|nits) [1-9]\d*$")
_COUNT = re.compile(rf"\b(found|generated|posted) (?P<number>[1-9]\d{{0,5}})($| (\w+ )?{_REMARKS}?\b)")
_DESCRIBES = re.compile(r"(this|the) (pr|pull request|change|patch) (?!is|was|has|exceeds)\w+s .*")
_PLEASANTRY = re.compile(
    r"((\w+ ){0,2}(reviewed|checked|analy[sz]ed)|nice|good|great|keep|thanks|ready|safe|generated with|powered by)\b.*"
    r"|[!-~\ue000]+( [!-~\ue000]+){0,2}"  # a title or a name; other scripts can say much more in three words
)
_FAILURE = re.compile(
    r"\b(unable|(\w*error|failure|outage)s?|failed|crash\w*|abort\w*|cancel\w*|interrupt\w*|overloaded|offline|denied|"
    r"unavailable|unreachable|time(d )?out|(could|did) not|incomplete|reviewed 0|0 (\w+ ){0,4}(files?|lines?))\b"
)
_NO_FILES = re.compile(r"\bfiles? (selected|scanned|reviewed|checked|analy[sz]ed)( \w+){0,2} 0\b|files not processed")
_OBSTACLE = re.compile(
    rf"{_FAILURE.pattern}|\b(sorry|stopped|skip\w*|ignored|excluded|limits?|quota|credits?|budget|trial|seats?|billing|"
    r"expired|capacity|maintenance|disabled|unsupported|partial\w*|running|queued|pending|progress|"
    r"wait\w*|retry\w*|again|later|not reviewed|[45]\d\d)\b"
)
_TROUBLE = re.compile(rf"{_OBSTACLE.pattern}|\b(too|not|nothing)\b")
_RESERVATION = re.compile(r"\b(but|however|except|although|though|only|yet|so far|nits?|consider|should|must|empty)\b")
_HOLDS_BACK = re.compile(r"paus|on hold|suspended|skipped|\blimit")
_OVERVIEW = re.compile(r"walkthrough|((pull request|pr) )?overview|(summary of )?changes")
_ANY_CONTENT = re.compile(r"((show|more|full) )?(details|info|notes?|logs?|output|more)|")  # as a fold's title
_ITSELF = re.compile(r"(?<!please )\b(review(s|ing|er)?|analysis)\b(?! (the|how|whether))|bot\b")


def is_all_clear(text: str) -> bool:
    """Whether it says that nothing was found, and nothing against that. A banner about a pause changes nothing."""
    seen = _without_later_banners(_with_long_code_marked(text[:_LONGEST_READ]))
    shown = _SMALL_PRINT.sub(_unless_a_footer, _without_folds(seen))
    for quoted in (match[0] for match in _QUOTATION.finditer(shown)):
        is_anothers_claim = "[!" not in quoted and any(map(_is_a_claim, _sentences(quoted)))
        if is_anothers_claim or _tells_of_a_failure(quoted):
            return False
    return not (_STEP_LEFT.search(shown) or _NO_FILES.search(words_of(seen))) and _clears(shown, seen)


def _with_long_code_marked(text: str) -> str:
    """It may be an error or a fix. So it stays, as more words than a title has."""
    mark = f"{_QUOTED} " * 4
    seen = _UNSEEN.sub(lambda unseen: mark if unseen[0].startswith("```") else "", text)
    return _IN_BACKTICKS.sub(lambda code: mark if len(code[0].split()) > 2 else code[0], seen)


def _without_later_banners(text: str) -> str:
    """A bot that holds back from newer commits says so above what it had written."""
    while banner := _QUOTATION.match(text := text.lstrip()):
        if not _HOLDS_BACK.search(" ".join(_opening(banner[0])[:2])) or _tells_of_a_failure(banner[0]):
            break
        text = text[banner.end() :]
    return text


def _clears(text: str, with_its_asides: str) -> bool:
    """A sentence that is not known to be harmless may be a notice, or a finding."""
    paragraphs = re.split(r"\n\s*\n", text)
    for at, paragraph in enumerate(paragraphs):
        own = list(_sentences(paragraph))
        claim = next((words for words in own if _is_a_claim(words) or not _is_harmless(words)), "")
        if not _is_a_claim(claim):
            continue
        above, below = "\n".join(paragraphs[:at]), list(_until_an_overview("\n".join(paragraphs[at:])))
        if _COUNT_OF_ALL.fullmatch(claim):  # it says that the review was made
            was_cut_short = _OF_A_PART.search(claim) and _has_an_obstacle(below)
            return not (was_cut_short or any(map(_speaks_against, own)))
        sections = re.split(r"(?m)^(?=#)", above)  # the one after an overview may hold the findings
        said = [*chain.from_iterable(map(_until_an_overview, sections)), *below]
        if not all(_is_harmless(words) and not _speaks_against(words) for words in said):
            return False
        if _COUNT_OF_NONE.fullmatch(claim):
            return not is_a_notice(text)
        # A bare all-clear may be a template's.
        return not (_tells_of_a_failure(with_its_asides) or _has_an_obstacle(_sentences(above)))
    return False


def _until_an_overview(text: str) -> Iterator[str]:
    """That tells of the change, which may well be about errors and limits."""
    return takewhile(lambda words: not _OVERVIEW.fullmatch(words), _sentences(text))


def _is_a_claim(words: str) -> bool:
    return bool(_ALL_CLEAR.fullmatch(words) or _COUNT_OF_NONE.fullmatch(words))


def _is_harmless(words: str) -> bool:
    return (
        _is_a_claim(words)
        or bool(_DESCRIBES.fullmatch(words) or _PLEASANTRY.fullmatch(words))
        or speaks_to_the_reader(words)
    )


def _is_trouble(words: str, signs: re.Pattern[str] = _TROUBLE) -> bool:
    return bool(signs.search(words)) and not (_is_a_claim(words) or _DESCRIBES.fullmatch(words))


def _has_an_obstacle(sentences: Iterable[str]) -> bool:
    return any(_is_trouble(words, _OBSTACLE) for words in sentences)


def _speaks_against(words: str) -> bool:
    return _is_trouble(words) or any(sign.search(words) for sign in (_RESERVATION, _COUNT, _COUNTED_REMARKS))


def _tells_of_a_failure(text: str) -> bool:
    return any(_is_trouble(words, _FAILURE) for words in _sentences(text))


def holds_no_finding(text: str) -> bool:
    """An overview by its own title, or a banner or a notice with no code. Any other text may be a finding."""
    title = next(_sentences(_QUOTATION.sub("\n", _UNSEEN.sub("", text[:_LONGEST_READ]))), "")
    ends_with_a_limit = any(limit.end() == len(title) for limit in LIMIT.finditer(title))
    is_about_the_bot = not title or ends_with_a_limit or is_a_notice(text)
    return bool(_OVERVIEW.fullmatch(title)) or (is_about_the_bot and not shows_code(text))


def stated_count(text: str) -> int:
    """As in `found 2 issues`; 0 if it opens with none."""
    return max((int(count["number"]) for words in _opening(text) if (count := _COUNT.search(words))), default=0)


def may_be_a_notice(text: str) -> bool:
    """It opens with trouble and quotes no code there, or has steps left to do."""
    return "[ ]" in text or (any(map(_is_trouble, _opening(text))) and not shows_code(text[:300]))


def belies_an_approval(text: str) -> bool:
    """Some bots approve when they fail, so as not to block a merge. A mere `nothing to add` is no sign of that."""
    opening = _opening(text)
    return is_a_notice(text) or _has_an_obstacle(opening) or any(_is_trouble(words, _HOLDS_BACK) for words in opening)


def is_off_the_code(text: str) -> bool:
    """Nothing shows it to be a finding: it names nothing in a program, or tells of trouble and names no call."""
    seen = _NO_PROGRAMS.sub("", _UNSEEN.sub("", text[:_LONGEST_READ])[:2000])
    if "[ ]" in seen or is_a_notice(text):
        return True
    is_untroubled = not any(map(_is_trouble, _sentences(seen)))
    return not (re.search(r"\w\(\w*[),]", seen) or (is_untroubled and _IDENTIFIER.search(seen)))


def is_a_notice(text: str) -> bool:
    """Its trouble is with the review itself."""
    before_any_code = takewhile(lambda words: _QUOTED not in words, _opening(text))
    return any(_ITSELF.search(words) and _is_trouble(words) for words in before_any_code)


def is_a_failure(text: str) -> bool:
    """Its very first words are a notice, and no banner. A place in it is then of a traceback, or a setting."""
    first_line = _UNSEEN.sub("", text[:_LONGEST_READ]).strip().partition("\n")[0]
    return not first_line.startswith(">") and len(first_line.split()) <= 12 and is_a_notice(first_line)


def shows_code(text: str) -> bool:
    """Code, an identifier or a file's name."""
    seen = _UNSEEN.sub("", text[:_LONGEST_READ])
    return bool(_IN_BACKTICKS.search(seen) or _IDENTIFIER.search(re.sub(r'https?://\S+|`[^`]*`|"[^"]*"', "", seen)))


def _opening(text: str) -> list[str]:
    return list(islice(_sentences(_UNSEEN.sub("", text[:_LONGEST_READ]).strip()[:500]), 3))


def _without_folds(text: str) -> str:
    """The title and the first sentence of each stay, where they begin an overview or may tell of trouble."""
    for fold in reversed(outermost_folds(text)):
        is_a_menu = "[ ]" in fold.content
        first = [*_sentences(fold.title), *([] if is_a_menu else _opening(fold.content)[:1])]
        telling = [words for words in first if _OVERVIEW.fullmatch(words) or _speaks_against(words)]
        if _ANY_CONTENT.fullmatch(title := words_of(fold.title)):
            telling = first
        elif title.startswith("files "):  # it is routine to skip some, such as lock files
            telling = []
        text = "\n\n".join([text[: fold.start], *telling, text[fold.end :]])
    return text


def _unless_a_footer(small_print: re.Match[str]) -> str:
    text = small_print[0]
    is_footer = is_small_footer(text, follows_review=False) and not any(map(_is_a_claim, _sentences(text)))
    return "" if is_footer else f"\n{text}\n"


def _sentences(text: str) -> Iterator[str]:
    plain = (
        re.sub(r"n['\u2019]t\b", " not", _IN_BACKTICKS.sub(_QUOTED, text))
        .replace("cannot", "can not")
        .replace("?", " not ")
    )
    for sentence in _SENTENCE_END.split(re.sub(r"['\u2019]ve\b", " have", plain)):
        if words := words_of(sentence):
            yield words
