"""What a bot's text off the code shows: that it reviewed, that it did not, or neither.

A notice names no place, and opens with trouble of the bot's own. Wordings are many, so a text that shows neither is
never taken for a review that found nothing.
"""

import re
from enum import Enum, auto

from samepoint.importers.dressing import words_of
from samepoint.importers.github.places import find_place

_OPENING_SENTENCES = 4
_SHORT = 70  # words
_LONGEST_READ = 20_000  # characters, with the hidden ones

_MARKER = re.compile(r"<!--[^>\n]{0,80}(rate.?limited|skip.review|review.(paused|in.progress|skipped|failed)|billing.)")
_UNSEEN = re.compile(r"<!--.*?(-->|$)|```.*?(```|$)", re.DOTALL)
_CODE = re.compile(r"`(?![@/\d])[^`\s][^`\n]*`(?!\w)")  # and not a handle, a command or a count
_SENTENCE_END = re.compile(r"\n|</h\d>|<br ?/?>|[.!?;:](?=\s|\*|$)| [-\u2013\u2014]+ ")

# These are matched against a sentence's bare words, in which `bot` stands for the bot's own name.
_SOME = r"(\w+ ){0,3}"
_CHANGE = r"(pr|prs|pull requests?|mr|diff|changes?|changeset|patch|commits?)"
_REVIEW = r"(reviews?|reviewer|reviewing|analysis|scan|bot)"
_HELPING = (
    r"((is|are|was|were|has|have|had|been|be|could|can|did|will|currently|temporarily|now|automatically|still|of|for|"
    rf"on|this|the|your|job|run|request|process|service|{_CHANGE}) ){{0,6}}"
)
_ALLOWANCE = r"(limits?|quota|credits?|budget|allowance|allotment|cap|balance|reviews|tokens)"
_FAULTS = r"(issues?|bugs?|problems?|comments?|suggestions?|findings?|concerns?|feedback|defects?|remarks?|objections?)"

_OUTCOME = re.compile(
    rf"\b(no|any|zero|\d+) (\w+ ){{0,2}}{_FAULTS}\b|\b"
    r"nothing (\w+ )?(to (flag|report|add|raise|comment)|blocking|stood)|\b(any|no)thing (wrong|amiss)\b"
    r"|\b(looks?|seems?|is|are|all) (\w+ )?(good|great|fine|clean|clear|solid|safe|correct|in order|ready)\b"
    r"|\b(lgtm|approv(ed|ing|al)|ship it|(safe|ready|good) to (merge|go)|(nice|good|great) (work|job))\b"
    r"|^actionable comments|^(code )?review (is )?(completed?|finished|done|passed)$|\bfinished reviewing\b"
)
_DESCRIBES = re.compile(
    rf"(^|\b(this|the) {_CHANGE} (also |primarily |mainly )?)(add|introduce|implement|fixe|refactor|handle|update|"
    r"improve|remove|replace|make|move|rename|enable|addresse|extend|ensure|provide|raise|lower|retrie|prevent|wrap)s "
    r"|(?<!not )(?<!be )(?<!been )\b(reviewed|(?<=i )(read|checked|went through)) ([1-9]|your|the|this|all|every)"
)
_OPENS_A_SUMMARY = re.compile(r"(\w+ ){0,2}(overview|walkthrough|summary|summary of changes|code review)")
_SPEAKS_OF_CODE = re.compile(
    r"\b(loops?|functions?|methods?|class|callers?|clients?|handlers?|handling|variables?|tests?|returns?|throws?|null|"
    r"headers?|endpoints?|logic|should|consider|when|if|never|silently|swallow\w+|ignores?|missing|leaks?|backoff)\b"
)
_NOT_YET = re.compile(
    rf"\breviewed 0 |\b(is|am|are|currently) (being reviewed|(currently )?(reviewing|processing|analy[sz]ing))\b"
    rf"|^(preparing|starting|running|generating) {_SOME}(review|analysis)"
    rf"|\bbot {_SOME}is working\b|\bwill be reviewed\b"
)
_DID_NOT = re.compile(
    rf"\b(unable to|not able to|fail(ed|ure) to|no longer|too \w+ (for \w+ )?to|not( be| been)?) {_SOME}"
    rf"(review(ed|ing)?|analy[sz]ed?)($| (this|these|the {_CHANGE}|your|any|it|because|due|for|since|as|at|right|in|"
    r"on|pull|prs|drafts?|today|until|automatically)\b)(?!.* but )"
    rf"|\b{_REVIEW} {_HELPING}(skipped|failed|paused|disabled|turned off|cancell?ed|aborted|timed out|unavailable|"
    r"suspended|postponed|deferred|queued|blocked|stopped|crashed|in progress|on hold|(rate )?limited|busy|sunset|"
    rf"not {_HELPING}(run|start\w*|finish\w*|complet\w+|enabled|available|performed|configured|possible|done))\b"
    rf"|\bskip(ped|ping) {_SOME}({_REVIEW}|this {_CHANGE})\b|\bno review (was|has|could|will)\b"
    rf"|^(sorry |oops )?\w+ {_SOME}(ran into|run into|encountered|hit|met|had) {_SOME}(error|snag)"
    r"($| (and|after|while|during|when|creating)\b)"
    rf"|^(sorry |oops )?(something went wrong|(an )?(internal|unexpected|api) error)|\berror {_SOME}(the|this) review\b"
    rf"|\b(you|account|organi[sz]ation|workspace|team|bot) (have|has) {_SOME}(reached|exceeded|hit|used|exhausted|"
    rf"run out)\b.*\b{_ALLOWANCE}\b|\bout of {_SOME}credits\b"
    rf"|\b(your|free) {_SOME}(trial|subscription|plan|licen[cs]e) {_HELPING}(ended|expired|inactive|over|no longer)\b"
    r"|\bno (reviewable|supported|eligible) \w+|\b(nothing|no \w+) to review\b|^to use \w+ here\b"
)
# These could also be said of the code, so they count only in a short text that quotes none.
_MAY_NOT_HAVE = re.compile(
    rf"^{_SOME}{_ALLOWANCE} {_HELPING}(exceeded|reached|exhausted|hit|used up)( for .*)?$|^too many (files|changes)"
    rf"|\b{_CHANGE} {_HELPING}(too (large|big|long)|(exceeds|larger than|over|above) .*\b(limit|maximum|size))\b"
    r"|^(please |you can )?((try|ask) again($| (later|in|after|tomorrow|soon|by))|re request|upgrade (your|to)|"
    r"add credits|contact support)"
)
_TROUBLE = re.compile(
    r"\b(sorry|unable|error|limits?|quota|skip\w*|paused?|trial|credits?|seats?|billing|subscription|outage|capacity|"
    r"disabled|unavailable|timed out|timeout|fail(ed|ure)|overloaded|maintenance|could not|can not|too \w+|expired|"
    r"not (in the )?(allowed|authori[sz]ed|enabled|supported)|denied|access|manual|please wait|before the review)\b"
)
_ITSELF = re.compile(r"\b(bot|reviews|(a|the|this|your|another|code|no) review)\b(?! (the|how|whether))")


class Sign(Enum):
    OUTCOME = auto()  # a count or an all-clear
    REVIEW = auto()
    NOTICE = auto()
    TROUBLE = auto()  # likely a notice, though it could be a finding
    NOTHING = auto()


def sign_in(text: str, handle: str) -> Sign:
    visible = _UNSEEN.sub("", text[:_LONGEST_READ]).strip()
    if any(find_place(line) for line in visible.split("\n")):
        return Sign.REVIEW
    if _MARKER.search(text[:_LONGEST_READ]):
        return Sign.NOTICE
    is_short = len(visible.split()) <= _SHORT
    is_plain = is_short and not _CODE.search(visible) and "```" not in text
    sentences = [words for part in _SENTENCE_END.split(visible[:2000]) if (words := _bare_words(part, handle))]
    opening = sentences[:_OPENING_SENTENCES]
    if any(map(_NOT_YET.search, opening)) and not any(map(_DESCRIBES.search, opening)):
        return Sign.NOTICE
    if any(_OUTCOME.search(words) and not _gives_up(words) for words in (sentences if is_short else opening[:1])):
        return Sign.OUTCOME
    for words in opening:
        if _DESCRIBES.search(words):
            return Sign.REVIEW
        if _DID_NOT.search(words):
            return Sign.NOTICE
        if _OPENS_A_SUMMARY.fullmatch(words):
            is_plain = False  # what follows is about the change
        if is_plain and (_MAY_NOT_HAVE.search(words) or (_TROUBLE.search(words) and _ITSELF.search(words))):
            return Sign.NOTICE
    if visible.startswith("@"):  # an answer to a person
        return Sign.NOTHING
    if not is_plain or any(map(_SPEAKS_OF_CODE.search, sentences)):
        return Sign.REVIEW
    return Sign.TROUBLE if any(map(_TROUBLE.search, sentences)) else Sign.NOTHING


def is_only_an_all_clear(text: str) -> bool:
    words = _bare_words(text[:_LONGEST_READ], "")
    says_none = re.search(rf"\b(no|any) (\w+ )?{_FAULTS}\b", words) and not re.search(r"\b(but|except|though)\b", words)
    return bool(says_none) and len(words.split()) <= 12 and "`" not in text


def _gives_up(words: str) -> bool:
    """As in `it could not generate any comments because of an error`."""
    return bool(re.search(r"\b(unable to|not able to|could not|can not) (?!find|see|spot|identify)", words))


def _bare_words(sentence: str, handle: str) -> str:
    text = sentence.lower().replace("\u2019", "'")
    for short, long in (("can't", "can not"), ("cannot", "can not"), ("won't", "will not"), ("n't", " not")):
        text = text.replace(short, long)
    words = words_of(re.sub(r"\[!\w+\]", "", text).replace("'ve", " have").replace("'m", " am")).split()
    names = {part for part in re.split(r"[\W_]+", handle.lower()) if len(part) > 3} - _COMMON_IN_HANDLES
    return " ".join("bot" if _is_a_name(word, names) else word for word in words)


_COMMON_IN_HANDLES = {"review", "reviews", "reviewer", "code", "pull", "request", "apps", "github", "actions"}


def _is_a_name(word: str, names: set[str]) -> bool:
    return word.endswith("bot") or word in names or f"{word}ai" in names
