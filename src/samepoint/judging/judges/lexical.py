"""What two comments share in their wording."""

import math
import re
from collections.abc import Set
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

_STOP_WORDS = frozenset(
    "a also an and are as at be been being but by can could did do does else for from had has have he here how i if in "
    "into is it its just may might must no not of on or our please she should so than that the then there these they "
    "this those to use used using was we were what when where which who why will with would you your".split()
)
_ENGLISH_ONLY = _STOP_WORDS - {"a", "also", "an", "as", "do", "i", "in", "no", "on", "or", "so", "to", "was", "will"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[\u3040-\u9fff\uac00-\ud7af]|[^\W\d_A-Za-z]+")
_BACKTICKS_OR_TOKEN = re.compile(r"`[^`\n]{1,200}`|\w+(?:\.\w{2,})*")
_CODE_MARK = re.compile(r"[`_.]|[a-z][A-Z]")
_SUFFIX = re.compile(r"(?:ing|ed|es|s|e|ly|ions?)$")


@dataclass(frozen=True)
class Wording:
    spelling: dict[str, str]  # each stem, and the word that it came from
    identifiers: dict[str, str]  # each in lower case, and as written
    prose: str  # the text without its identifiers
    prose_stems: Set[str]
    phrases: Set[tuple[str, str]]
    fragments: Set[str]


def _words(text: str) -> list[str]:
    words = (word.lower() for word in _WORD.findall(text))
    return [word for word in words if word not in _STOP_WORDS and (len(word) > 1 or not word.isascii())]


def _stem(word: str) -> str:
    return _SUFFIX.sub("", word) if len(word) > 4 else word


def _without_code(text: str) -> str:
    return _BACKTICKS_OR_TOKEN.sub(lambda token: " " if _CODE_MARK.search(token[0]) else token[0], text)


@lru_cache(maxsize=512)
def wording_of(text: str) -> Wording:
    words = _words(text)
    code = [token for token in _BACKTICKS_OR_TOKEN.findall(text) if _CODE_MARK.search(token)]
    prose = _without_code(text)
    joined = " ".join(words)
    return Wording(
        spelling={_stem(word): word for word in words},
        identifiers={name.lower(): name for token in code for name in re.findall(r"\w{2,}", token)},
        prose=prose,
        prose_stems=set(map(_stem, _words(prose))),
        phrases=set(pairwise(map(_stem, words))),
        fragments={joined[start : start + 4] for start in range(len(joined) - 3)},
    )


def _overlap(first: Set[object], second: Set[object]) -> float:
    return len(first & second) / max(math.sqrt(len(first) * len(second)), 1)


def lexical_features(comment: str, finding: str) -> dict[str, float]:
    a, b = wording_of(comment), wording_of(finding)
    shared = len(a.spelling.keys() & b.spelling.keys())
    return {
        "comment_words_found": shared / max(len(a.spelling), 1),
        "finding_words_found": shared / max(len(b.spelling), 1),
        "words": _overlap(a.spelling.keys(), b.spelling.keys()),
        "prose_words": _overlap(a.prose_stems, b.prose_stems),
        "identifiers": _overlap(a.identifiers.keys(), b.identifiers.keys()),
        "phrases": _overlap(a.phrases, b.phrases),
        "fragments": _overlap(a.fragments, b.fragments),
        "comment_length": math.log1p(len(a.spelling)),
        "finding_length": math.log1p(len(b.spelling)),
    }


def what_is_shared(comment: str, finding: str) -> str:
    a, b = wording_of(comment), wording_of(finding)
    names = [name for key, name in a.identifiers.items() if key in b.identifiers]
    words = [word for stem, word in a.spelling.items() if stem in b.spelling and word not in a.identifiers]
    parts = [
        f"{kind} {', '.join(one[:40] for one in found[:6])}"
        for kind, found in (("identifiers", names), ("words", words))
        if found
    ]
    return "shared " + "; shared ".join(parts) if parts else "no shared word"


def looks_english(text: str) -> bool:
    """False for mostly non-Latin text, and for a dozen words of prose with none of English's commonest."""
    prose = _without_code(text)
    letters = [] if prose.isascii() else [char for char in prose if char.isalpha()]
    if sum(not char.isascii() for char in letters) > 0.25 * len(letters):
        return False
    words = re.findall(r"[^\W\d_]+", prose.lower())
    return len(words) < 12 or not _ENGLISH_ONLY.isdisjoint(words) or words.count("to") + words.count("in") > 1
