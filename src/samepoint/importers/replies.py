"""Replies to a finding are shown to whoever rates it, so they must not give its reviewer away."""

import re
from dataclasses import replace

from samepoint.records import Details

MASK = "@reviewer"

_HIDDEN = re.compile(r"<!--.*?(-->|$)", re.DOTALL)
_HANDLE = re.compile(r"(?<![\w@])@[\w-]+(\[bot\])?|(?<![\w-])[\w-]+\[bot\]")
_SHORTEST_NAME = 3


def with_masked_replies(details: Details, arm: str) -> Details:
    if not details.replies:
        return details
    own = _letters(arm)

    def masked(handle: re.Match[str]) -> str:
        name = _letters(handle[0])
        is_own = min(len(name), len(own)) >= _SHORTEST_NAME and (name.startswith(own) or own.startswith(name))
        return MASK if is_own or handle[0].endswith("[bot]") else handle[0]

    replies = (_HANDLE.sub(masked, _HIDDEN.sub("", reply)).strip() for reply in details.replies)
    return replace(details, replies=tuple(filter(None, replies)))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.removesuffix("[bot]").casefold())
