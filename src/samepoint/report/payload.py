"""Data for a page's script element."""

import base64
import json
import zlib
from typing import NamedTuple

LARGEST_PLAIN = 3_000_000  # characters of JSON; more is compressed


class Payload(NamedTuple):
    text: str  # safe inside a script element
    is_compressed: bool


def as_payload(data: object) -> Payload:
    text = json.dumps(data, separators=(",", ":"))
    if len(text) > LARGEST_PLAIN:
        return Payload(base64.b64encode(zlib.compress(text.encode(), level=3)).decode(), is_compressed=True)
    return Payload(text.replace("<", "\\u003c"), is_compressed=False)
