"""What a batch's last run asks of the people who check it."""

from pathlib import Path
from typing import NamedTuple

from samepoint.batch.cells import read_optional
from samepoint.batch.layout import RESULTS, SUMMARY


class LastRun(NamedTuple):
    scope: str | None
    labels_needed: int  # of each row, for its gate to pass; 0 if it asks for none
    ratings_needed: int


def last_run(root: Path) -> LastRun:
    summary = read_optional(root / RESULTS / SUMMARY)
    settings, gate = summary.get("settings") or {}, summary.get("gate") or {}
    return LastRun(settings.get("scope"), gate.get("labels_needed") or 0, gate.get("ratings_needed") or 0)
