"""The importers' record of a batch. It also tells a run what should be there, and what the imports doubted."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from samepoint.doubts import Doubt
from samepoint.records import UNSPECIFIED, Row
from samepoint.storage import files, stored
from samepoint.storage.marks import flat

MARKER = "_eval/import.json"
DEFAULT_WINDOW = 5

# A batch keeps the edition of the rules that it was first imported with. A rule that changes a text needs a new one.
LATEST_EDITION = 3

Bodies = Literal["items", "all"]


@dataclass(frozen=True)
class Habits:
    """How a source is read. All but the last two are named after the importers' options."""

    window: int = DEFAULT_WINDOW
    root: tuple[str, ...] = ()
    encoding: str | None = None
    raw: bool = False
    split: bool | None = None  # None until someone has chosen
    column: tuple[str, ...] = ()  # each as OURS=THEIRS
    useful: tuple[str, ...] = ()
    bodies: Bodies = "items"
    bot: tuple[str, ...] = ()
    author: tuple[str, ...] = ()
    reviewer: tuple[str, ...] = ()  # each as NAME=TEXT
    silence_is_a_review: bool = False
    edition: int = LATEST_EDITION  # of the rules that clean and split texts
    on_the_code: frozenset[str] = frozenset()  # the logins of the bots that have ever commented there


@flat
class ReviewKey(NamedTuple):
    task: str
    arm: str
    model: str = UNSPECIFIED
    rep: int = 1

    @property
    def row(self) -> Row:
        return Row(self.arm, self.model)

    def __str__(self) -> str:
        model = "" if self.model == UNSPECIFIED else f" ({self.model})"
        rep = "" if self.rep == 1 else f" rep {self.rep}"
        return f"{self.arm}{model}/{self.task}{rep}"


@dataclass(frozen=True)
class Import:
    """What one importer has put into the batch, and how it read that."""

    source: str | None  # None where an earlier version did not record it
    habits: Habits
    cells: frozenset[str]
    unfinished: tuple[ReviewKey, ...] = ()  # their tool failed, or their rows are damaged
    empty_arms: frozenset[str] = frozenset()  # those whose exports gave no review
    doubts: tuple[Doubt, ...] = ()


@dataclass(frozen=True)
class Dropped:
    """What imports took out of the batch. It is a doubt until it is back, or until --forget dropped."""

    arms: frozenset[str] = frozenset()
    tasks: frozenset[str] = frozenset()
    texts: tuple[tuple[str, int, int], ...] = ()  # a reviewer, or "" for people; how many it had, and has


@dataclass(frozen=True)
class Marker:
    """_eval/import.json. The first of `imports` made the batch, and the others were added to it."""

    imports: tuple[Import, ...] = ()
    labels: str | None = None  # the digest of the source's labels
    people_saw_bots: bool = False
    unreviewed: frozenset[str] = frozenset()  # the tasks that a source had, and of which nobody has a review
    dropped: Dropped = Dropped()
    schema_version: Literal["samepoint_import.v4"] = "samepoint_import.v4"

    @property
    def cells(self) -> set[str]:
        return {name for made in self.imports for name in made.cells}


_EARLIER_VERSIONS = ("samepoint_import.v1", "samepoint_import.v2", "samepoint_import.v3")


@dataclass(frozen=True)
class _EarlierMarker:
    """A default is what the versions without that key did."""

    cells: frozenset[str]
    labels: str | None
    raw: bool = True
    split: bool = False
    bodies: Bodies = "all"
    edition: int = 1
    on_the_code: frozenset[str] = frozenset()
    empty_arms: frozenset[str] = frozenset()
    failed: frozenset[tuple[str, str]] = frozenset()  # a task and an arm
    people_saw_bots: bool = False

    def migrated(self) -> Marker:
        habits = Habits(
            raw=self.raw,
            split=self.split or None,
            bodies=self.bodies,
            edition=self.edition,
            on_the_code=self.on_the_code,
        )
        unfinished = tuple(sorted(ReviewKey(task, arm) for task, arm in self.failed))
        made = Import(None, habits, self.cells, unfinished, self.empty_arms)
        return Marker((made,), self.labels, self.people_saw_bots)


def read_marker(root: Path) -> Marker:
    """One with no import, for a batch that no importer wrote."""
    path = root / MARKER
    if not path.exists():
        return Marker()
    document = files.read_json(path)
    if isinstance(document, dict) and document.get("schema_version") in _EARLIER_VERSIONS:
        return stored.load(_EarlierMarker, document, path).migrated()
    marker = stored.load(Marker, document, path)
    if not marker.imports:
        raise files.Unreadable(path, "lists no import")
    return marker
