"""What a reviewer's words show of its review. They can prove one thing: that it found nothing.

Bots have endless words for trouble, so no figure waits for one to be known. A wording that is missing here leaves a
review unmeasured.
"""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from samepoint.importers.dressing import words_of
from samepoint.importers.markup import outermost_folds

_SHORT = 70  # words
_LONGEST_READ = 100_000  # characters, with the hidden ones
_QUOTED = "\ue000"  # stands for a piece of code

_UNSEEN = re.compile(r"<!--.*?(-->|$)|```.*?(```|$)|<su[bp]>.*?(</su[bp]>|$)|~~.*?~~", re.DOTALL)
_QUOTATION = re.compile(r"(^ *>.*\n?)+", re.MULTILINE)
_SENTENCE_END = re.compile(r"\n|</h\d>|<br ?/?>|[.!;](?=\s|\*|$)|:(?![\s*]*\d)| [-\u2013\u2014·•]+ ")
_IN_BACKTICKS = r"(?<![\w`])`(?![@/\d.])[^`]+`"  # and no handle, command, count or file of settings
_CODE = re.compile(rf"{_IN_BACKTICKS}|(?<![\w.])\w+\.[a-z]{{1,4}}(?![\w/]|\.\w)|\w(\(\)|_\w)|\b[a-z]+[A-Z]")

# These are matched against a sentence's bare words.
_FAULTS = r"((new|major|actionable|significant|obvious|review) )?(issues|bugs|problems|findings|concerns|feedback)"
_REMARKS = rf"({_FAULTS}|((new|actionable|review) )?(comments|suggestions))"
_WHERE = r"( (in|on|with|for) (this|the|these|your)( \w+){1,2}| across [1-9]\d* files?| here| from me)?"
_WHO = r"(\w+ ){0,2}"
_WHAT = r"(your changes|this (pr|pull request)|the \w+|[1-9]\d*( (out )?of \d+)?( changed)? files?)"
_AFTER_READING = re.compile(
    rf"({_WHO}(have )?reviewed {_WHAT}{_WHERE}|[1-9]\d* files? reviewed)"
    rf"( and)? ((generated|found|have) )?((no|0) {_REMARKS}|they look (good|great))"
)
_ALL_CLEAR = re.compile(
    rf"((great|good news) )?((no|0|zero) {_REMARKS} (were )?(found|detected|identified|spotted|to (report|raise))"
    rf"|no {_FAULTS}|no actionable comments( \w+){{0,7}}|(actionable comments posted|{_FAULTS} found) (0|none)"
    rf"|{_WHO}(found (no|0)|(did not|could not) (find|spot|see) any|(have|see) no) {_REMARKS}( to provide)?"
    rf"|lgtm|((it|this|everything|the changes?) )?looks? good( to me)?|all clear|nothing to (flag|report)){_WHERE}"
)
_COUNT = re.compile(rf"\b(found|generated|posted) [1-9]\d*($| (\w+ )?{_REMARKS}?\b)")
_DESCRIBES = re.compile(
    r"(this|the) (pr|pull request|change|patch) (?!is|was|has|exceeds)\w+s .*|i (have )?reviewed .*"
)
_TROUBLE = re.compile(
    r"\b(sorry|unable|errors?|fail\w*|crash\w*|abort\w*|cancel\w*|interrupt\w*|stopped|skip\w*|ignored|excluded|limits?|"
    r"quota|credits?|budget|trial|seats?|billing|expired|outage|capacity|overloaded|maintenance|offline|disabled|"
    r"unavailable|unsupported|unreachable|time(d )?out|denied|too|not|nothing|incomplete|partial\w*|running|queued|"
    r"pending|progress|wait\w*|retry\w*|again|later|[45]\d\d|0 (\w+ ){0,4}(files?|lines?))\b"
)
_RESERVATION = re.compile(r"\b(but|however|except|although|though|only|yet|so far|nits?|consider|should|must|empty)\b")
_ITSELF = re.compile(r"(?<!please )\b(review(s|ing|er)?|analysis)\b(?! (the|how|whether))|bot\b")


def is_all_clear(text: str) -> bool:
    """Whether it says that nothing was found, and says nothing against that. A banner beside it changes nothing."""
    seen = _UNSEEN.sub("", _without_folds(text[:_LONGEST_READ]))
    in_the_open = _QUOTATION.sub("\n", seen)
    alerts = [quoted[0] for quoted in _QUOTATION.finditer(seen) if "[!" in quoted[0]]
    return "[ ]" not in in_the_open and any(_clears(f"{alert}\n\n{in_the_open}") for alert in ("", *alerts[:3]))


def _clears(text: str) -> bool:
    paragraphs = [sentences for part in re.split(r"\n\s*\n", text) if (sentences := list(_sentences(part)))]
    everything = [words for sentences in paragraphs for words in sentences]
    # Further on, a long text tells of the change, which may well be about errors and limits.
    opening = everything if len(text.split()) <= _SHORT else [words for one in paragraphs[:2] for words in one]
    for sentences in paragraphs:
        claim = next((words for words in sentences if len(words) > 3 and not _is_a_lead(words)), "")
        if _AFTER_READING.fullmatch(claim):
            return not any(map(_speaks_against, sentences))
        if _ALL_CLEAR.fullmatch(claim):
            return not any(map(_speaks_against, {*sentences, *opening}))
    return False


def _is_a_lead(words: str) -> bool:
    return not _is_a_claim(words) and (words.count(" ") < 3 or bool(_DESCRIBES.fullmatch(words)))


def _is_a_claim(words: str) -> bool:
    return bool(_ALL_CLEAR.fullmatch(words) or _AFTER_READING.fullmatch(words))


def _speaks_against(words: str) -> bool:
    is_harmless = _is_a_claim(words) or (words.startswith("th") and _DESCRIBES.fullmatch(words))
    return bool(_RESERVATION.search(words) or _COUNT.search(words) or (_TROUBLE.search(words) and not is_harmless))


def counts_findings(text: str) -> bool:
    """As in `found 2 issues`. If none of them was read, an all-clear beside it is of another commit."""
    return any(map(_COUNT.search, _opening(text)))


def may_be_a_notice(text: str) -> bool:
    """It opens with trouble, and quotes no code."""
    return any(map(_TROUBLE.search, _opening(text))) and not shows_code(text[:300])


def is_a_notice(text: str) -> bool:
    """Its trouble is with the review itself."""
    before_any_code = takewhile(lambda words: _QUOTED not in words, _opening(text))
    return any(_TROUBLE.search(words) and _ITSELF.search(words) for words in before_any_code)


def shows_code(text: str) -> bool:
    """Code, an identifier or a file's name."""
    return "```" in text or bool(_CODE.search(re.sub(r"https?://\S+", "", _UNSEEN.sub("", text[:_LONGEST_READ]))))


def _opening(text: str) -> list[str]:
    seen = _UNSEEN.sub("", text[:_LONGEST_READ]).strip()[:500]
    return list(islice(_sentences(re.sub(_IN_BACKTICKS, _QUOTED, seen)), 3))


def _without_folds(text: str) -> str:
    for fold in reversed(outermost_folds(text)):
        text = f"{text[: fold.start]}\n\n{text[fold.end :]}"
    return text


def _sentences(text: str) -> Iterator[str]:
    plain = re.sub(r"n['\u2019]t\b", " not", text).replace("cannot", "can not").replace("?", " not ")
    for sentence in _SENTENCE_END.split(re.sub(r"['\u2019]ve\b", " have", plain)):
        if words := words_of(sentence):
            yield words
