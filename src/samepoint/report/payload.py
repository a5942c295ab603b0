"""Data for a page's script element."""

import base64
import itertools
import json
import zlib
from typing import NamedTuple

LARGEST_PLAIN = 1_000_000  # characters of JSON; more is compressed
LEVEL = 3  # a higher one saves a tenth, and takes twice as long


class Payload(NamedTuple):
    text: str  # safe inside a script element
    is_compressed: bool


def as_payload(data: object) -> Payload:
    """A large batch's JSON is never held whole, since that would set a run's peak memory."""
    pieces, start = json.JSONEncoder(separators=(",", ":")).iterencode(data), bytearray()
    for piece in pieces:
        start += piece.encode()
        if len(start) > LARGEST_PLAIN:
            compressor = zlib.compressobj(LEVEL)
            parts = filter(None, map(compressor.compress, itertools.chain([bytes(start)], map(str.encode, pieces))))
            return Payload(base64.b64encode(b"".join(parts) + compressor.flush()).decode(), is_compressed=True)
    return Payload(start.decode().replace("<", "\\u003c"), is_compressed=False)
