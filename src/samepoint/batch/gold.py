"""People's threads, from the batch's copy of the tasks."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeGuard

from samepoint.batch.findings import parse_spans
from samepoint.batch.layout import task_folder
from samepoint.records import Attributes, Json, Thread
from samepoint.storage import files

MAX_CODE = 4000  # a hunk ends at the commented line, so its end is what matters
THREAD_KEYS = ("id", "file", "line", "comment", "diff_hunk", "spans")
FAMILY = "review"
# dokimi's format demands these of a comment and of a task. They say nothing.
NO_KIND, REVIEW_FAMILY = ("kind", "unknown"), ("family", FAMILY)


def is_number(value: Any) -> TypeGuard[float]:
    return type(value) in (int, float) and abs(value) < 1e300


@dataclass(frozen=True)
class Gold:
    """A task's threads, or the reason that they cannot be had."""

    threads: tuple[Thread, ...] | None = None
    problem: str | None = None
    digest: str = ""


class GoldShelf:
    """Finds each task's directory once, and reads each gold file once."""

    def __init__(self, root: Path) -> None:
        self._folders: dict[str, list[Path]] = defaultdict(list)
        self._read: dict[tuple[str, str], Gold] = {}
        # The walk follows no link, so every folder under a real path is a real path too.
        for folder, subfolders, names in os.walk(os.path.realpath(root / "_eval" / "content")):
            subfolders[:] = [name for name in subfolders if not name.endswith(".partial")]
            if "task.json" in names:
                self._folders[Path(folder).name].append(Path(folder))

    def get(self, task: str, name: str) -> Gold:
        if (task, name) not in self._read:
            self._read[task, name] = self._load(task, name)
        return self._read[task, name]

    def attributes(self, task: str) -> dict[str, str]:
        """For a task that has no review to tell them."""
        for folder in self._folders[task] or self._folders[task_folder(task)]:
            with contextlib.suppress(files.Unreadable):
                spec = files.read_json(folder / "task.json")
                if isinstance(spec, dict) and isinstance(own := spec.get("attributes", spec), dict):
                    return dict(scalars(own))
        return {}

    def _load(self, task: str, name: str) -> Gold:
        folders = self._folders[task] or self._folders[task_folder(task)]
        if len(folders) != 1:
            return Gold(problem=f"_eval/content has {len(folders)} directories for this pull request, not one")
        try:
            path = (folders[0] / name).resolve()
        except (ValueError, RuntimeError):  # a NUL in the name, or a loop of links
            return Gold(problem="gold in task.json is not a usable path")
        if not path.is_relative_to(folders[0]):
            return Gold(problem="gold in task.json points outside the pull request's directory")
        try:
            entries = files.read_json(path)
        except files.Unreadable as error:
            return Gold(problem=error.cause)
        if not isinstance(entries, list):
            return Gold(problem=f"{path.name}: not a JSON list")
        threads = tuple(_thread(entry) for entry in entries if isinstance(entry, dict) and "id" in entry)
        return Gold(threads, digest=files.digest([(t.id, t.file, t.line, t.comment) for t in threads]))


def _thread(entry: Json) -> Thread:
    line, comment = entry.get("line"), entry.get("comment")
    return Thread(
        id=entry["id"],
        file=str(entry.get("file") or ""),
        line=line if is_number(line) else None,
        comment=comment if isinstance(comment, str) else None,
        code=code[-MAX_CODE:] if isinstance(code := entry.get("diff_hunk"), str) and code else None,
        spans=parse_spans(entry.get("spans")),
        attributes=scalars(entry, but=THREAD_KEYS),
    )


def scalars(entry: Json, but: Container[str] = ()) -> Attributes:
    return tuple(
        (name.lower(), str(value))
        for name, value in entry.items()
        if name not in but and isinstance(value, str | int | float) and value != ""
    )


def by_id(threads: tuple[Thread, ...]) -> dict[str, Thread]:
    """Keyed by the id's repr, since 7 and "7" are different threads. The first of a repeated id wins."""
    index: dict[str, Thread] = {}
    for thread in threads:
        index.setdefault(repr(thread.id), thread)
    return index
