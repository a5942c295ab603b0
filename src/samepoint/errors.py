"""The failures that a person is told about in one line."""

from pathlib import Path


class Refusal(Exception):
    """Bad input, or an output that cannot be written. The message names the file, the cause and the way out."""


class Stopped(Exception):
    """The run could not finish. What was judged is kept."""


def describe(error: Refusal | Stopped | OSError) -> str:
    if not isinstance(error, OSError):
        return str(error)
    place = f"{Path(str(error.filename)).absolute()}: " if error.filename else ""
    return f"{place}{error.strerror or error}. Make room there or mend the path's permissions, then run again."
