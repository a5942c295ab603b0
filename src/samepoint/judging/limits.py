"""How long a reply may be and take, and whether the server read all that it was sent."""

import re

from samepoint.judging.requests import shape_of

TOKENS_FOR_A_PAIR = 2048
_FOR_EACH_ANSWER, _FOR_EACH_PAIR = 300, 20  # further ones; a model that thinks weighs every pair
_MOST_BY_DEFAULT = 16_000  # some models take no higher limit
_LEAST_PATIENCE = 300.0  # seconds

# Tokenizers seldom join two of these into one token.
_WORD = re.compile(r"[A-Za-z]+|\d+|[^\W\d_A-Za-z]{1,4}")
_FEWEST_WORDS = 500  # a shorter message fits any context
_TOKENS_A_WORD, _CHARACTERS_A_TOKEN = 0.8, 5


def reply_limit(max_tokens: int | None, key: str) -> int:
    """The setting, or with None a limit that grows with the request."""
    answers, choices = shape_of(key)
    grown = TOKENS_FOR_A_PAIR + _FOR_EACH_ANSWER * (answers - 1) + _FOR_EACH_PAIR * (answers * choices - 1)
    return max_tokens or min(grown, _MOST_BY_DEFAULT)


def was_cut(message: str, tokens_seen: int) -> bool:
    """Some servers drop what does not fit their context, and only their count of tokens shows it."""
    if tokens_seen * _CHARACTERS_A_TOKEN >= len(message):
        return False
    words = len(_WORD.findall(message))
    return words >= _FEWEST_WORDS and tokens_seen < _TOKENS_A_WORD * words


def patience(timeout: float | None, most_tokens: int) -> float:
    """The setting, or with None a third more than Anthropic's SDK expects: an hour for 128,000 tokens."""
    return timeout or max(_LEAST_PATIENCE, most_tokens * 4800 / 128_000)
