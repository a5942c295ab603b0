"""The kinds of wording that surround a review and are not one. Each rule must fit a whole line, so prose is safe."""

import re
from functools import lru_cache

from samepoint.batch.marker import LATEST_EDITION

LONGEST_LINE = 400

_SEVERITY = frozenset(
    "severity priority confidence importance impact risk level critical blocker high medium moderate low major minor "
    "trivial nit nitpick info warning error bug potential possible issue refactor suggestion quick win p0 p1 p2 p3 "
    "p4".split()
)
_PROMPT = frozenset(
    "prompt prompts instructions for to fix with all this these the a an your use copy review comment comments issue "
    "issues coding ai agent agents llm llms assistant assistants ide".split()
)
_ABOUT_THE_BOT = re.compile(
    r"about \w+( \w+)? (in|on) github|(recent )?review (info|details|configuration)|run configuration|learnings used"
)
_BUTTON = re.compile(r"(fix|open|apply|view|chat|ask|resolve|copy)( this| it| all)?( (in|with|on)( \w+){1,3})?")
_SIGNATURE = re.compile(
    r"\W*(?i:(?:this (?:comment|review) was )?(?:(?:auto(?:matically)?|ai)[- ]?)?"
    r"(?:generated|written|reviewed|spotted|powered|posted|made|created)"
    r"(?: automatically| with \W+)? (?:with|by|using)) "
    r"(?:\[[^\]]{1,40}\]\(\S+\)|[*_]*[A-Z][\w.-]*(?: [A-Z\d][\w.-]*){0,3}|\S*bot\S*"
    r"|(?:an? )?(?:\w+ )?AI(?: tool| assistant| reviewer| model)?)"
    r"(?: for commit \w+| v?\d[\d.]*)?(?:\W*| [·•|] .*)"
)
_LINK = r"\[[^\[\]`\ue000]{1,40}\]\([^()\s]+\)"
_ROW_OF_LINKS = re.compile(rf"[^\w\[]*{_LINK}( *[·•|] *{_LINK})+[^\w\[]*")
_BOTS_PAGES = re.compile(r"\b(configure|settings|feedback|dashboard|unsubscribe)\b")
_FEEDBACK = re.compile(
    r"(was|is) this( \w+)?? (comment|review|suggestion|feedback|finding) (helpful|useful|accurate|correct)\b.*"
    r"|was this (helpful|useful)( (react|reply|let us|rate|yes)\b.*)?|did we get this right\b.*"
    r"|((helpful|useful) )?(please )?react (with|to this comment)( (a|an|or|thumbs?|up|down))*"
    r"( (if this|to (give|provide|rate|help|tell|let|share))\b.*)?"
    r"|\w+ (uses ai|can make mistakes)( check for mistakes)?"
    r"|(comment|reply|tag|mention|type) .{1,40} to (trigger|request|start|run|rerun) (\w+ ){1,2}review\b.*"
)
_STATUS = re.compile(
    r"actionable comments posted \d+|(\w+ ){0,2}review (is )?(in progress|skipped|started|triggered|complete|completed)"
    r"|(\w+ ){1,2}(is reviewing|(has )?(started|finished) reviewing) (this|your|the) (pr|pull request|code|changes)"
    r"|(\w+ ){0,2}reviewed (your changes|\d+ (out of \d+ )?(changed )?files?)( in this pull request)?"
    r"( and (generated|found) (no|\d+) (new )?(comments?|bugs?|issues?))?"
    r"|\d+ files? reviewed (no|\d+) comments?|addressed in commits? [\da-f]{7,40}( to [\da-f]{7,40})?"
)
_ALL_CLEAR = re.compile(
    r"lgtm|looks good( to me)?|(i )?(found )?no (new |major )?(issues|bugs|problems|comments)( (were )?found)?"
    r"( across \d+ files?)?"
)
_IN_EACH_ALL_CLEAR = ("lgtm", "good", "issues", "bugs", "problems", "comments")  # one of these; a quick first check
LIMIT = re.compile(
    r"(rate|usage|review) limits? (exceeded|reached)|(exceeded|reached|hit) (your|the) [\w ]{0,30}(limit|quota)"
)
_COME_BACK = re.compile(r"please wait|try again (in|later)|upgrade (your|to)|before requesting|add credits")
_TAG = re.compile(r"[_*`].*[_*`]|[^\w\s].*|[\w ]+:.+|\ue000\d+\ue000")
_GRADES = frozenset("critical blocker high medium moderate low major minor trivial nitpick p0 p1 p2 p3".split())
_LATER_MARK = re.compile(
    r"((confirmed|marked) as )?(addressed|resolved|fixed|outdated)"
    r"( (in|by|with|as of)( the latest| commits?)?( \ue000 \d+ \ue000| \w+){1,4})?"
)
_TAG_OR_ADDRESS = re.compile(r"<[^<>]*>|\]\([^()]*\)")
_MARK = re.compile(r"[^ \w\ue000]")
_SET_OFF = re.compile(r"\W*?([*_#\[]|(severity|priority|confidence):)", re.IGNORECASE)
_COMMAND = re.compile(r"[@/!][\w\[\]-]+( (full )?(review|run|improve|describe))?")


@lru_cache(maxsize=256)
def words_of(text: str) -> str:
    """Without marks, emoji or tags. Code, which stands as a private-use character, counts as an unknown word."""
    spaced = _TAG_OR_ADDRESS.sub(" ", text).lower().replace("_", " ").replace("\ue000", " \ue000 ")
    return " ".join(_MARK.sub(" ", spaced).split())


def is_severity(line: str) -> bool:
    if not _SET_OFF.match(line) or line.rstrip("*_ ").endswith(":"):  # a colon leads on to the next line
        return False
    words = [word for word in words_of(line).split() if not word.isdigit()]
    return bool(words) and _SEVERITY.issuperset(words)


def is_row_of_tags(line: str) -> bool:
    """Such as a category, a severity and an effort, each set off."""
    tags = [tag.strip() for tag in re.split(r" [|·•] ", line)]
    if len(tags) < 2 or line.startswith("|") or not all(_TAG.fullmatch(tag) for tag in tags):
        return False
    words = [words_of(tag).split() for tag in tags]
    return all(len(own) <= 4 for own in words) and any(len(own) <= 2 and _GRADES & set(own) for own in words)


def is_later_mark(line: str) -> bool:
    """What a bot adds once it takes its own comment for settled."""
    return not line[0].isalnum() and line[0] != "-" and bool(_LATER_MARK.fullmatch(words_of(line)))


def is_status(line: str) -> bool:
    return bool(_STATUS.fullmatch(words_of(line)))


@lru_cache(maxsize=256)
def speaks_to_the_reader(line: str) -> bool:
    """A request for a reaction, or a hint on using the bot."""
    has_thumbs = "👍" in line and "👎" in line and "\ue000" not in line
    asks = has_thumbs and re.search("(?i)react|feedback|helpful|useful|rate", line)
    return bool(asks or _FEEDBACK.fullmatch(words_of(line)))


def is_signature(line: str) -> bool:
    return bool(_SIGNATURE.fullmatch(line))


def is_menu(line: str) -> bool:
    """A row of links to the bot's own pages."""
    return bool(_ROW_OF_LINKS.fullmatch(line) and _BOTS_PAGES.search(words_of(line)))


def is_small_footer(small_print: str, follows_review: bool) -> bool:
    """And not a remark on the code that happens to be set small."""
    words = words_of(small_print)
    if re.match(r"(nit|note|also|ps|p s|minor|btw)\b", words):
        return bool(re.search(r"\b(bot|ai|reply to this)\b", words))
    if re.fullmatch(r"(\w+ )?id \ue000 \d+ \ue000", words):
        return follows_review
    is_about_reviewing = re.search(r"\b(bot|ai|react|reply|reviews?|reviewed|configure|settings|feedback)\b", words)
    return bool(is_about_reviewing) or (follows_review and "\ue000" not in words)


def is_button(words: str) -> bool:
    return bool(_BUTTON.fullmatch(words_of(words)))


def heads_no_review(summary: str, edition: int = LATEST_EDITION) -> bool:
    """Whether a folded block with this title is a prompt for another agent, or the bot's words about itself."""
    if edition > 1:
        summary = summary.replace("\N{INFORMATION SOURCE}", "")  # Unicode counts it as a letter
    title = words_of(summary)
    words = set(title.split())
    is_prompt = words <= _PROMPT and (words & {"prompt", "prompts"} or words & {"ai", "agent", "agents", "llm"})
    names_an_agent = re.fullmatch(r"\W*(?i:prompt (for|to fix with)) [A-Z]\w+( [A-Z]\w+)?\W*", summary)
    return bool(is_prompt or names_an_agent or _ABOUT_THE_BOT.fullmatch(title))


def speaks_of_a_limit(text: str) -> bool:
    return "limit" in text.lower() or "quota" in text.lower()


def declines_to_review(text: str) -> bool:
    """A notice that the bot has hit a limit of its own."""
    words = words_of(text[:4000]) if speaks_of_a_limit(text) else ""
    limit = LIMIT.search(words)
    opens_with_it = limit is not None and limit.start() < 40 and "`" not in text[:200]
    return opens_with_it and bool(LIMIT.fullmatch(words) or (_COME_BACK.search(words) and "review" in words))


def raises_nothing(text: str) -> bool:
    """A reviewer's whole comment that is a command, an all-clear or such a notice."""
    if len(text) < LONGEST_LINE and _COMMAND.fullmatch(text):
        return True
    lower = text.lower() if len(text) < LONGEST_LINE else ""
    may_clear = any(word in lower for word in _IN_EACH_ALL_CLEAR)
    return (may_clear and bool(_ALL_CLEAR.fullmatch(words_of(text)))) or declines_to_review(text)
