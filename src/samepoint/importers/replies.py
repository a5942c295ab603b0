"""Replies to a finding are shown to whoever rates it, so they must not give its reviewer away."""

import re
from collections.abc import Iterable
from dataclasses import replace

from samepoint.records import Details

MASK = "@reviewer"

_HIDDEN = re.compile(r"<!--.*?(-->|$)", re.DOTALL)
_HANDLE = re.compile(r"(?<![\w@])@[\w-]+(\[bot\])?|(?<![\w-])[\w-]+\[bot\]")
_SHORTEST_NAME = 3


def with_masked_replies(details: Details, arm: str) -> Details:
    if not details.replies:
        return details
    return replace(details, replies=tuple(filter(None, (masked(reply, [arm]) for reply in details.replies))))


def masked(reply: str, bots: Iterable[str]) -> str:
    """A bot's handle is often its login cut short."""
    names = [name for name in map(_letters, bots) if len(name) >= _SHORTEST_NAME]

    def mask(handle: re.Match[str]) -> str:
        name = _letters(handle[0])
        is_a_bots = len(name) >= _SHORTEST_NAME and any(name.startswith(own) or own.startswith(name) for own in names)
        return MASK if is_a_bots or handle[0].endswith("[bot]") else handle[0]

    return _HANDLE.sub(mask, _HIDDEN.sub("", reply)).strip()


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.removesuffix("[bot]").casefold())
