"""Bounded reads, atomic writes and digests."""

import contextlib
import hashlib
import json
import math
import os
import re
import shutil
import stat
import time
from collections.abc import Iterable, Iterator, Mapping, Set
from pathlib import Path
from typing import Any

from samepoint.errors import Refusal

MAX_BYTES = 64 * 2**20
MAX_DEPTH = 100

Content = bytes | str | Iterable[str]  # a text that is too large to hold whole comes in pieces

_STRING_OR_BRACKET = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*"?|[\[\]{}]', re.DOTALL)


class Unreadable(Refusal):
    """A file that is absent or damaged. Some callers can go on without it; none can past a limit."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path}: {cause}. Restore or correct the file, then run again.")
        self.cause = f"{path.name}: {cause}"


def read_bytes(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable(path, "not a regular file")
        if status.st_size > MAX_BYTES:
            raise Refusal(f"{path}: larger than the limit of 64 MiB. Shorten the file or move it away.")
        return read_own(path)
    except OSError as error:
        raise Unreadable(path, error.strerror or str(error)) from None


def read_own(path: Path) -> bytes:
    """A file that samepoint wrote, of any size. A buffer would double the cost of thousands of small ones."""
    with path.open("rb", buffering=0) as file:
        return file.read()


def too_deep(text: str) -> bool:
    if text.count("[") + text.count("{") <= MAX_DEPTH:
        return False
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text):
        mark = text[token.start()]
        depth += (mark in "[{") - (mark in "]}")
        if depth > MAX_DEPTH:
            return True
    return False


def check_depth(path: Path, text: str) -> str:
    if too_deep(text):
        raise Refusal(f"{path}: JSON nested deeper than the limit of {MAX_DEPTH}. Flatten the file or move it away.")
    return text


def _finite(text: str) -> float | None:
    """NaN and infinities could not be written back as JSON."""
    return float(text) if math.isfinite(float(text)) else None


_DECODER = json.JSONDecoder(parse_constant=_finite, parse_float=_finite)  # json.loads would build one each time


def parse_json(path: Path, data: bytes | str) -> Any:
    try:
        text = data if isinstance(data, str) else data.decode("utf-8-sig")
        return _DECODER.decode(check_depth(path, text))
    except ValueError as error:
        raise Unreadable(path, f"not valid JSON ({error})") from None


def json_values(path: Path, text: str) -> Iterator[Any]:
    """Those that stand one after another, in a list, or in lists of pages, as `gh --paginate` writes them."""
    for document in json_documents(path, text):
        yield from _flattened(document)


def json_documents(path: Path, text: str) -> Iterator[Any]:
    """Those that stand one after another."""
    check_depth(path, text)
    next_value, position = re.compile(r"\S"), 0
    while start := next_value.search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, start.start())
        except ValueError as error:
            raise Unreadable(path, f"not valid JSON ({error})") from None
        yield value


def _flattened(value: object) -> Iterator[object]:
    if isinstance(value, list):
        for item in value:
            yield from _flattened(item)
    else:
        yield value


def read_json(path: Path) -> Any:
    return parse_json(path, read_bytes(path))


def _as_bytes(content: Content) -> Iterable[bytes]:
    if isinstance(content, bytes):
        return [content]
    pieces = [content] if isinstance(content, str) else content
    return (piece.encode("utf-8", "backslashreplace") for piece in pieces)


def write(path: Path, content: Content, durably: bool = False) -> None:
    """In one step, so that a kill leaves the old content or the new. `durably` also outlasts a power cut."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.writelines(_as_bytes(content))
        if durably:
            _sync(partial)
        partial.replace(path)
        if durably:
            _sync(path.parent)
    except OSError as error:
        with contextlib.suppress(OSError):
            partial.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from None


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def as_json(value: object) -> object:
    """Of a set, a path or a date."""
    return sorted(value) if isinstance(value, Set) else str(value)


def write_json(path: Path, value: object) -> None:
    write(path, json.dumps(value, indent=2, allow_nan=False, default=as_json) + "\n")


def holds(path: Path, content: Content) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return all(file.read(len(piece)) == piece for piece in _as_bytes(content)) and not file.read(1)


def write_changed(folder: Path, contents: Mapping[str, str | None]) -> bool:
    """In their order, and only those that differ. None is a file that is not to be there."""
    changed = False
    for name, text in contents.items():
        if text is None and (folder / name).exists():
            (folder / name).unlink()
            changed = True
        elif text is not None and not holds(folder / name, text):
            write(folder / name, text)
            changed = True
    return changed


def check_writable(path: Path) -> None:
    """Find now, before any call is paid for, what would stop a later write or removal."""
    if path.is_dir():
        raise Refusal(f"{path}: a directory is where this file belongs. Move it away, then run again.")
    folder = next(parent for parent in path.parents if parent.exists())
    if not folder.is_dir():
        raise Refusal(f"{folder}: a file is where this directory belongs. Move it away, then run again.")
    for place in (folder, path):
        if not os.access(place, os.W_OK) and place.exists():
            raise Refusal(f"{place}: cannot be written. Mend its permissions or work on a copy of the batch.")


def keep_dated_copy(path: Path, folder: Path | None = None) -> Path:
    stamp, base = time.strftime("%Y-%m-%d-%H%M%S"), (folder or path.parent) / path.name
    base.parent.mkdir(parents=True, exist_ok=True)
    copy, number = base.with_stem(f"{path.stem}.{stamp}"), 1
    while copy.exists():
        number += 1
        copy = base.with_stem(f"{path.stem}.{stamp}-{number}")
    return Path(shutil.copy2(path, copy))


# json.dumps would build one each time.
_sorted_json = json.JSONEncoder(sort_keys=True, check_circular=False, default=as_json).encode


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(*parts: object) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else _sorted_json(part).encode()
        hasher.update(b"%d:%b" % (len(data), data))
    return hasher.hexdigest()
