"""Which rater a batch was last run with, so that leaving it out is noticed."""

import contextlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from samepoint.batch.layout import RESULTS
from samepoint.judging.identity import JudgeId
from samepoint.storage import files, stored

RATER_FILE = f"{RESULTS}/rater.json"


@dataclass(frozen=True)
class RaterChoice:
    """_judged/rater.json: the digest of the latest run's rater, or null after rater=none."""

    rater: str | None
    schema_version: Literal["samepoint_rater.v1"] = "samepoint_rater.v1"


def read_choice(batch: Path) -> RaterChoice | None:
    with contextlib.suppress(files.Unreadable):
        return stored.read(RaterChoice, batch / RATER_FILE)
    return None


def save_choice(batch: Path, rater: JudgeId | None) -> None:
    stored.write(batch / RATER_FILE, RaterChoice(rater.digest if rater else None))
