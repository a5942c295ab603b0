"""A batch's last run, from its summary: how it was made, and what it asks of the people who check it."""

import shlex
from pathlib import Path
from typing import NamedTuple

from samepoint.batch.cells import read_optional
from samepoint.batch.layout import RESULTS, SUMMARY

# A batch may be someone else's. Opening their cache can run their code, and their address would get the key.
_NOT_TAKEN = ("batch", "cache_dir", "model_dir", "base_url")


class LastRun(NamedTuple):
    """All of it is empty for a batch that has had none."""

    given: dict[str, str]  # the settings, as they were typed
    address: str | None  # it tells which replies are the judge's, and is never called
    scope: str | None
    labels_needed: int  # of each row, for its gate to pass; 0 if it asks for none
    ratings_needed: int
    named_labels: Path | None  # by that run, or an earlier one


def last_run(root: Path) -> LastRun:
    summary = read_optional(root / RESULTS / SUMMARY)
    settings, gate = summary.get("settings") or {}, summary.get("gate") or {}
    words = shlex.split(str(summary.get("command") or ""))
    typed = (
        dict(word.partition("=")[::2] for word in words[words.index("--config") + 1 :]) if "--config" in words else {}
    )
    given = {key: value for key, value in typed.items() if value and key not in _NOT_TAKEN}
    for key in given.keys() & {"labels", "rubric"}:  # the batch may have moved, with these in it
        if (path := Path(given[key])).is_relative_to(was := str(summary.get("batch"))):
            given[key] = str(root / path.relative_to(was))
    labels, ratings = (gate.get(key) or 0 for key in ("labels_needed", "ratings_needed"))
    named = settings.get("labels_last_named")
    return LastRun(given, settings.get("base_url"), settings.get("scope"), labels, ratings, named and Path(named))
