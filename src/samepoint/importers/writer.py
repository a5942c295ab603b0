"""Write imported reviews as a batch, touching only what changed and only what an importer wrote."""

import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from samepoint import files, stored, tabular
from samepoint.batch.layout import LABELS_FILE, row_slug, task_folder
from samepoint.batch.lock import lock_batch
from samepoint.batch.pairs import pair_id
from samepoint.errors import Refusal
from samepoint.importers import grading
from samepoint.importers.imported import ImportedReview

MARKER = "_eval/import.json"
_TASKS = "_eval/content/tasks"


@dataclass(frozen=True)
class Marker:
    """_eval/import.json: what `samepoint import` wrote."""

    cells: frozenset[str]
    labels: str | None  # the digest of the source's labels
    schema_version: Literal["samepoint_import.v1"] = "samepoint_import.v1"


@dataclass(frozen=True)
class Written:
    changed: int
    removed: int
    unlocated: int
    labels_copy: Path | None


def write_batch(out: Path, reviews: Sequence[ImportedReview], window: int) -> Written:
    _read_marker(out)
    cells = _name_cells(reviews)
    by_row = grading.row_precision(reviews)
    located = {name: grading.locations(review, by_row) for name, review in cells.items()}
    contents = {name: grading.cell_files(review, located[name], window) for name, review in cells.items()}
    out.mkdir(parents=True, exist_ok=True)
    with lock_batch(out):
        marker = _read_marker(out)
        before = marker.cells
        for name in cells.keys() - before:
            if (out / name).exists():
                raise Refusal(f"{out / name}: was not written by samepoint import. Move it, or give another --out.")
        # Claimed before they are written, so that an interrupted import can be repeated.
        stored.write(out / MARKER, Marker(before.union(cells), marker.labels))
        _write_tasks(out, reviews, window)
        changed = sum(_write_changed(out / name, content) for name, content in contents.items())
        gone = [path for path in out.iterdir() if path.name in before - cells.keys()]
        for path in gone:
            shutil.rmtree(path)
        labels, copy = _write_labels(out / LABELS_FILE, cells, marker.labels)
        stored.write(out / MARKER, Marker(frozenset(cells), labels))
    return Written(changed, len(gone), sum(kind != "lines" for kind in located.values()), copy)


def _read_marker(out: Path) -> Marker:
    if (out / MARKER).exists():
        return stored.read(Marker, out / MARKER)
    only_a_lock = out.is_dir() and all(path in (out / "_eval", out / "_eval/lock") for path in out.rglob("*"))
    if out.exists() and not only_a_lock:
        raise Refusal(f"{out}: exists and was not written by samepoint import. Give a new directory as --out.")
    return Marker(frozenset(), None)


def _name_cells(reviews: Sequence[ImportedReview]) -> dict[str, ImportedReview]:
    """dokimi's names, with a hash wherever two would be alike or one too long."""
    plain = [f"{task_folder(review.task)}__{row_slug(review.row)}__r{review.rep}" for review in reviews]
    uses = Counter(name.lower() for name in plain)
    return {
        name
        if uses[name.lower()] == 1 and len(name) <= 200
        else f"{name[:180]}-{files.digest([review.task, review.row, review.rep])[:8]}": review
        for name, review in zip(plain, reviews, strict=True)
    }


def _write_changed(folder: Path, contents: dict[str, str]) -> bool:
    changed = [name for name, text in contents.items() if not files.holds(folder / name, text)]
    for name in changed:
        files.write(folder / name, contents[name])
    return bool(changed)


def _write_tasks(out: Path, reviews: Sequence[ImportedReview], window: int) -> None:
    tasks: dict[str, dict[str, str]] = {}
    for review in reviews:
        content = tasks.setdefault(task_folder(review.task), {"task.json": grading.task_file(review.task, window)})
        if grading.gold_name(review) not in content:
            content[grading.gold_name(review)] = grading.gold_file(review)
    for name, content in tasks.items():
        _write_changed(out / _TASKS / name, content)
    for path in (out / _TASKS).iterdir():
        if path.name not in tasks and (path / "task.json").is_file():
            shutil.rmtree(path)


def _write_labels(path: Path, cells: dict[str, ImportedReview], earlier: str | None) -> tuple[str | None, Path | None]:
    """Returns the digest of the source's labels, and the copy of a file that a person had changed."""
    rows = [
        {"id": pair_id(name, one.threads[0].id, 0, one.threads[0].comment, one.findings[0].message), "label": one.label}
        for name, one in cells.items()
        if one.label
    ]
    data = tabular.format_table(rows, ["id", "label"]).encode() if rows else b""
    if not rows or (files.digest(data) == earlier and path.exists()):
        return earlier, None
    edited = path.exists() and files.digest(path.read_bytes()) != earlier
    copy = files.keep_dated_copy(path) if edited else None
    files.write(path, data)
    return files.digest(data), copy
