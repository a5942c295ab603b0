"""Pull requests on disk: as gh saves them, and as a fetch does."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from samepoint.batch.layout import SAVED_PULLS
from samepoint.errors import Refusal
from samepoint.importers.github.records import EXPECTED, Activity, Posted
from samepoint.importers.hunks import Place
from samepoint.records import Json
from samepoint.storage import files, stored
from samepoint.storage.tabular import read_text


@dataclass(frozen=True)
class LaterDiff:
    commit: str
    file: str
    first: int | None
    last: int | None
    diff: str | None  # null where a file is gone, binary or huge

    @property
    def place(self) -> Place:
        return Place(self.commit, self.file, self.first, self.last)


@dataclass(frozen=True)
class SavedPull:
    """_eval/github/OWNER/REPO/N.json. `records` are GitHub's: the pull request, its comments and its reviews."""

    records: list[Json]
    later_diffs: list[LaterDiff]
    fetched: float  # in seconds since 1970
    schema_version: Literal["samepoint_pull.v1"] = "samepoint_pull.v1"


def saved_path(batch: Path, repository: str, number: int) -> Path:
    return batch / SAVED_PULLS / repository / f"{number}.json"


def take_in(saved: SavedPull, path: Path, activity: Activity) -> list[Posted]:
    added = (activity.add(record, f"{path}, record {n}", path.stem) for n, record in enumerate(saved.records, 1))
    posts = [post for post in added if post]
    for later in saved.later_diffs if posts else ():
        activity.later_diffs[posts[0].task, later.place] = later.diff
    return posts


def read_files(paths: Sequence[Path], activity: Activity) -> None:
    for path in paths:
        text = read_text(path, activity.imported.reading)
        if not text.strip():  # a pull request with no comment gives [], so the export failed
            raise Refusal(f"{path}: is empty. Give {EXPECTED}.")
        for number, document in enumerate(files.json_values(path, text), 1):
            if isinstance(document, dict) and "schema_version" in document:
                take_in(stored.read(SavedPull, path), path, activity)
            else:
                activity.add(document, f"{path}, record {number}", path.stem)
