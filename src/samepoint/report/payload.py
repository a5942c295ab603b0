"""Data for a page's script element. A large batch's JSON is never held whole: that would set a run's peak memory."""

import base64
import itertools
import json
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

LARGEST_PLAIN = 3_000_000  # characters of JSON; more is compressed
ITEMS_IN_A_PIECE = 1000

_to_json = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False).encode


class Payload(NamedTuple):
    text: str  # safe inside a script element
    is_compressed: bool


def as_payload(data: object) -> Payload:
    pieces, start, size = _json_in_pieces(data), [], 0
    for piece in pieces:
        start.append(piece)
        size += len(piece)
        if size > LARGEST_PLAIN:
            return Payload(_compressed(itertools.chain(start, pieces)), is_compressed=True)
    return Payload("".join(start).replace("<", "\\u003c"), is_compressed=False)


def _compressed(pieces: Iterable[str]) -> str:
    compressor = zlib.compressobj(level=3)
    parts = [compressor.compress(piece.encode("utf-8", "backslashreplace")) for piece in pieces]
    return base64.b64encode(b"".join([*parts, compressor.flush()])).decode()


def _json_in_pieces(data: object) -> Iterator[str]:
    """The encoder's own `iterencode` does this in Python, several times slower."""
    if isinstance(data, dict) and data:
        for index, (key, value) in enumerate(data.items()):
            yield f"{',' if index else '{'}{_to_json(key)}:"
            yield from _json_in_pieces(value)
        yield "}"
    elif isinstance(data, list) and data:
        for first in range(0, len(data), ITEMS_IN_A_PIECE):
            yield ("," if first else "[") + _to_json(data[first : first + ITEMS_IN_A_PIECE])[1:-1]
        yield "]"
    else:
        yield _to_json(data)
