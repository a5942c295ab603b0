"""Comments that only thank or praise. A word that is not listed here keeps a comment, so doubt keeps it."""

import re

_WARM = frozenset(
    "nice nicely great good cool neat awesome excellent perfect beautiful brilliant fantastic wonderful amazing lovely "
    "elegant sweet wow yay kudos bravo love thanks thank thx ty tyvm cheers appreciate appreciated lgtm sgtm".split()
)
_BESIDE = frozenset(
    "a an the this that these it it's that's is looks look i me to you so very really much many lot lots super well "
    "oh ah ooh and for now here done work job idea one stuff touch".split()
)
# These can also ask for something, as in "test this, thanks". So each counts only right after a warm word.
_DEEDS = (
    r"(?:catch|find|call|fix|change|cleanup|clean up|refactor|improvement|addition|simplification|solution|test|update"
    r"|comment|doc)s?"
)
_PRAISED = re.compile(rf"\b(nice|great|good|neat|cool|excellent|awesome|love th\w+|thanks for th\w+) {_DEEDS}\b")
_THANKED = re.compile(r"\b(thanks|thank you) for \w+ing (?:this|that|it|these)(?: up)?\b")
_IDIOMS = re.compile(r"\bwell done\b|\bi like (?:this|it|that)\b|(?<![\w)] )(?<![\w)])\+1\b|<3")
_GLAD = re.compile(
    r":(?:\+1|thumbsup|tada|heart|100|clap|pray|rocket|raised_hands|sparkles|ok_hand|smile):|:-?[)d](?!\w)"
    r"|[👍🎉❤💯👏🙏🚀🙌✨👌😍😄😊🙂🔥🥳⭐]"
)
_MARKS = re.compile("[.,!*_\ufe0f\U0001f3fb-\U0001f3ff\u2014-]")


def is_only_praise(text: str) -> bool:
    if len(text) > 200:
        return False
    plain = _IDIOMS.sub(" nice ", _GLAD.sub(" nice ", text.lower().replace("\u2019", "'")))
    words = set(_MARKS.sub(" ", _THANKED.sub("nice", _PRAISED.sub("nice", plain))).split())
    return bool(words & _WARM) and words <= _WARM | _BESIDE
