"""Python's arguments, checked so that a mistake is a `Refusal`, as it is on the command line."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from samepoint.errors import Refusal, describe
from samepoint.storage import stored

PathLike = str | os.PathLike[str]


@contextlib.contextmanager
def refusing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refusal(describe(error)) from error


def checked(kind: Any, name: str, value: object) -> Any:
    try:
        return stored.parse(kind, value)
    except ValidationError as error:
        raise Refusal(f"{name}={value!r:.60} is not valid. {error.errors()[0]['msg']}.") from None
