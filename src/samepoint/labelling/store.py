"""Changes to the labellers' files. Each is made under one lock, and is on disk before it returns."""

import contextlib
import fcntl
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path

from samepoint.batch.layout import LABELLERS, RESULTS
from samepoint.labelling.marks import Mark, format_marks, read_marks
from samepoint.storage import files


@contextlib.contextmanager
def locked(root: Path) -> Iterator[None]:
    """Not the batch's lock: a person can go on labelling during a run."""
    (root / RESULTS).mkdir(exist_ok=True)
    with (root / RESULTS / ".labels.lock").open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def own_file(root: Path, name: str) -> Path:
    return root / LABELLERS / f"{name}.tsv"


def set_aside(path: Path) -> Path:
    """A copy where runs do not read it."""
    return files.keep_dated_copy(path, path.parent / "earlier")


def add_marks(path: Path, marks: Iterable[Mark]) -> None:
    """The file is read again each time, since another tab or an editor may have changed it."""
    kept = read_marks(path) if path.exists() else []
    if path.exists() and not files.holds(path, format_marks(kept)):  # it holds more than would be written back
        set_aside(path)
    files.write(path, format_marks({mark.id: mark for mark in (*kept, *marks)}.values()), durably=True)


def drop_dead(paths: Sequence[Path], alive: Container[str]) -> int:
    """Rewrite the files that label pairs which the batch no longer has. Returns the number of those labels."""
    dropped = 0
    for path in paths:
        marks = read_marks(path)
        if dead := sum(bool(mark.label) and mark.id not in alive for mark in marks):
            copy = set_aside(path)
            kept = path if path.suffix == ".tsv" else path.with_name(f"{copy.stem}.tsv")
            files.write(kept, format_marks(mark for mark in marks if mark.id in alive), durably=True)
            if kept != path:
                path.unlink()
            dropped += dead
    return dropped
