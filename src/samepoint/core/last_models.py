"""Which rater and grouping model a batch was last run with, so that leaving one out is noticed."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from samepoint.batch.layout import RESULTS
from samepoint.judging.identity import JudgeId
from samepoint.storage import files, stored
from samepoint.storage.marks import OPTIONAL

RATER_FILE = f"{RESULTS}/rater.json"


@dataclass(frozen=True)
class RaterChoice:
    """_judged/rater.json: by their settings, the digests of the latest run's models. Null is none."""

    rater: str | None
    points: Annotated[str | None, OPTIONAL] = None
    schema_version: Literal["samepoint_rater.v1"] = "samepoint_rater.v1"


def read_choice(batch: Path) -> RaterChoice | None:
    with contextlib.suppress(files.Unreadable):
        return stored.read(RaterChoice, batch / RATER_FILE)
    return None


def save_choice(batch: Path, models: Iterable[JudgeId]) -> None:
    digests = {model.duty.setting: model.digest for model in models}
    stored.write(batch / RATER_FILE, RaterChoice(digests.get("rater"), digests.get("points")))
