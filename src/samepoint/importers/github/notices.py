"""A bot's word that it did not review. It names no place, and it opens with trouble of the bot's own."""

import re

from samepoint.importers.dressing import words_of
from samepoint.importers.github.places import find_place

_OPENING_SENTENCES = 4
_SHORT = 70  # words
_LONGEST_READ = 20_000  # characters, with the hidden ones

_MARKER = re.compile(r"<!--[^>\n]{0,80}(rate.?limited|skip.review|review.(paused|in.progress|skipped|failed)|billing.)")
_UNSEEN = re.compile(r"<!--.*?(-->|$)|```.*?(```|$)", re.DOTALL)
_CODE = re.compile(r"`(?![@/])[^`\n]+`")  # and not a handle or a command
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
_OUTCOME = r"\b(no|any|\d+) (\w+ ){0,2}(issues?|bugs?|problems?|comments?|suggestions?|findings?|concerns?|feedback)\b"

_DESCRIBES = re.compile(
    rf"\b(this|the) {_CHANGE} (also |primarily |mainly )?(add|introduce|implement|fixe|refactor|handle|update|improve|"
    r"remove|replace|make|move|rename|enable|addresse|extend|ensure|provide|raise|lower|retrie|prevent|wrap)s\b"
)
_DID_REVIEW = re.compile(
    r"^(pull request |pr |review )?(overview|walkthrough|summary of changes)$|^actionable comments"
    r"|(?<!not )(?<!be )(?<!been )\breviewed (\d|your|the|this|all|every)"
    rf"|{_OUTCOME}|\blgtm\b|\blooks? (good|great|fine)\b|^(code )?review (is )?completed?$"
)
_DID_NOT = re.compile(
    rf"\b(unable to|not able to|fail(ed|ure) to|no longer|too \w+ (for \w+ )?to|not( be| been)?) {_SOME}"
    rf"(review(ed|ing)?|analy[sz]ed?)($| (this|these|the {_CHANGE}|your|any|it|because|due|for|since|as|at|right|in|"
    r"on|pull|prs|drafts?|today|until|automatically)\b)(?!.* but )"
    rf"|\b{_REVIEW} {_HELPING}(skipped|failed|paused|disabled|turned off|cancell?ed|aborted|timed out|unavailable|"
    r"suspended|postponed|deferred|queued|blocked|stopped|crashed|in progress|on hold|(rate )?limited|busy|sunset|"
    rf"not {_HELPING}(run|start\w*|finish\w*|complet\w+|enabled|available|performed|configured|possible|done))\b"
    rf"|\bskip(ped|ping) {_SOME}({_REVIEW}|this {_CHANGE})\b|\bno review (was|has|could|will)\b"
    rf"|^(sorry |oops )?(bot|i|we) {_SOME}(ran into|run into|encountered|hit|met|had) {_SOME}(error|snag)\b"
    rf"|^(sorry |oops )?(something went wrong|(an )?(internal|unexpected) error)|\berror {_SOME}(the|this) review\b"
    rf"|\b(you|account|organi[sz]ation|workspace|team|bot) (have|has) {_SOME}(reached|exceeded|hit|used|exhausted|"
    rf"run out)\b.*\b{_ALLOWANCE}\b|\bout of {_SOME}credits\b"
    rf"|\b(your|free) {_SOME}(trial|subscription|plan|licen[cs]e) {_HELPING}(ended|expired|inactive|over|no longer)\b"
    r"|\bno (reviewable|supported|eligible) \w+|\b(nothing|no \w+) to review\b|^to use bot\b|^bot \w* ?is reviewing\b"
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
    r"disabled|unavailable|timed out|timeout|fail(ed|ure)|overloaded|maintenance|could not|can not)\b"
)
_ITSELF = re.compile(r"\b(bot|reviews|(a|the|this|your|another|code|no) review)\b(?! (the|how|whether))")


def is_a_notice(text: str, handle: str) -> bool:
    visible = _UNSEEN.sub("", text[:_LONGEST_READ]).strip()
    lines = visible.split("\n")
    if any(find_place(line) for line in lines):
        return False
    if _MARKER.search(text[:_LONGEST_READ]):
        return True
    is_plain = len(visible.split()) <= _SHORT and not _CODE.search(visible) and "```" not in text
    sentences = [words for part in _SENTENCE_END.split(visible[:2000]) if (words := _bare_words(part, handle))]
    for words in sentences[:_OPENING_SENTENCES]:
        if _DESCRIBES.search(words) or (_DID_REVIEW.search(words) and not (is_plain and _gives_up(words))):
            return False
        if _DID_NOT.search(words):
            return True
        if is_plain and (_MAY_NOT_HAVE.search(words) or (_TROUBLE.search(words) and _ITSELF.search(words))):
            return True
    return False


def gives_an_outcome(text: str) -> bool:
    """Whether a text that is no notice counts its findings, or says that there are none."""
    return bool(re.search(_OUTCOME, words_of(_UNSEEN.sub("", text[:_LONGEST_READ]).strip()[:300])))


def _gives_up(words: str) -> bool:
    """As in `it could not generate any comments because of an error`."""
    return bool(re.search(r"\b(unable to|not able to|could not|can not) (?!find|see|spot|identify)", words))


def _bare_words(sentence: str, handle: str) -> str:
    text = sentence.lower().replace("\u2019", "'")
    for short, long in (("can't", "can not"), ("cannot", "can not"), ("won't", "will not"), ("n't", " not")):
        text = text.replace(short, long)
    words = words_of(re.sub(r"\[!\w+\]", "", text).replace("'ve", " have")).split()
    names = {part for part in re.split(r"[\W_]+", handle.lower()) if len(part) > 3} - _COMMON_IN_HANDLES
    return " ".join("bot" if _is_a_name(word, names) else word for word in words)


_COMMON_IN_HANDLES = {"review", "reviews", "reviewer", "code", "pull", "request", "apps", "github", "actions"}


def _is_a_name(word: str, names: set[str]) -> bool:
    return word.endswith("bot") or word in names or f"{word}ai" in names
