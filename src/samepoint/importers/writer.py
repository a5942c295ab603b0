"""Write imported reviews as a batch, touching only what changed and only what an importer wrote."""

import shutil
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from samepoint.batch.layout import SAVED_PULLS, recorded_file, task_folder
from samepoint.batch.lock import lock_batch
from samepoint.batch.marker import MARKER, Marker
from samepoint.batch.pairs import pair_id
from samepoint.batch.scan import scan_batch
from samepoint.errors import Refusal
from samepoint.importers import grading
from samepoint.importers.imported import Imported, ImportedReview
from samepoint.importers.naming import name_cells
from samepoint.importers.processes import map_in_processes
from samepoint.importers.source_labels import write_labels
from samepoint.records import NOT_SAME, SAME, Json
from samepoint.storage import files, stored, tabular

_TASKS = "_eval/content/tasks"

Cells = Mapping[str, ImportedReview]


@dataclass(frozen=True)
class Written:
    cells: Cells
    changed: int
    removed: int
    unlocated: int
    earlier_arms: set[str]


class _CellJob(NamedTuple):
    name: str
    review: ImportedReview
    located: str
    attributes: grading.TaskAttributes


def write_batch(imported: Imported, window: int, processes: int) -> Written:
    out = imported.out
    for review in imported.reviews:
        grading.check_size(review)
    out.mkdir(parents=True, exist_ok=True)
    with lock_batch(out):
        earlier = read_marker(out)
        before = earlier.cells if earlier else frozenset()
        replaced = [cell for cell in scan_batch(out).cells if cell.name in before]
        cells = name_cells(imported.reviews, replaced)
        for name in cells.keys() - before:
            if (out / name).exists():
                raise Refusal(f"{out / name}: was not written by samepoint import. Move it, or give another --out.")
        # Claimed before they are written, so that an interrupted import can be repeated.
        marker = Marker(
            cells=before.union(cells),
            labels=earlier.labels if earlier else None,
            empty_arms=imported.empty_arms,
            failed=frozenset(imported.failed),
            people_saw_bots=imported.people_saw_bots,
            **asdict(imported.habits),
        )
        stored.write(out / MARKER, marker)
        _write_tasks(out, cells, window, imported.task_attributes)
        by_row = grading.row_precision(imported.reviews)
        jobs = [
            _CellJob(name, review, grading.locations(review, by_row), imported.task_attributes.get(review.task))
            for name, review in cells.items()
        ]
        changed = sum(map_in_processes(partial(_write_cell, out, window), jobs, processes))
        gone = [path for path in out.iterdir() if path.name in before and path.name not in cells]
        for path in gone:
            shutil.rmtree(path)
        if imported.recorded_judge:
            verdicts = tabular.format_table(_decisions(cells), ["id", "label", "reason"])
            files.write(recorded_file(out, imported.recorded_judge), verdicts)
        labels = write_labels(imported, cells, marker.labels)
        stored.write(out / MARKER, replace(marker, cells=frozenset(cells), labels=labels))
    unlocated = sum(job.located != "lines" and bool(job.review.threads) for job in jobs)
    return Written(cells, changed, len(gone), unlocated, {cell.arm for cell in replaced})


def read_marker(out: Path) -> Marker | None:
    if (out / MARKER).exists():
        return stored.read(Marker, out / MARKER)
    begun = (out / "_eval", out / "_eval/lock", out / SAVED_PULLS)  # by an import that was stopped
    is_unused = out.is_dir() and all(path in begun for path in (*out.iterdir(), *out.glob("_eval/*")))
    if out.exists() and not is_unused:
        raise Refusal(f"{out}: exists and was not written by samepoint import. Give a new directory as --out.")
    return None


def _write_cell(out: Path, window: int, job: _CellJob) -> bool:
    return _write_changed(out / job.name, grading.cell_files(job.review, job.located, window, job.attributes))


def _write_changed(folder: Path, contents: Mapping[str, str | None]) -> bool:
    changed = False
    for name, text in contents.items():
        if text is None and (folder / name).exists():
            (folder / name).unlink()
            changed = True
        elif text is not None and not files.holds(folder / name, text):
            files.write(folder / name, text)
            changed = True
    return changed


def _write_tasks(out: Path, cells: Cells, window: int, attributes: Mapping[str, Mapping[str, str]]) -> None:
    tasks: dict[str, dict[str, str]] = {}
    for review in cells.values():
        if (folder := task_folder(review.task)) not in tasks:
            tasks[folder] = {"task.json": grading.task_file(review.task, window, attributes.get(review.task))}
        if grading.gold_name(review) not in tasks[folder]:
            tasks[folder][grading.gold_name(review)] = grading.gold_file(review)
    for name, content in tasks.items():
        _write_changed(out / _TASKS / name, content)
    for path in (out / _TASKS).iterdir():
        if path.name not in tasks and (path / "task.json").is_file():
            shutil.rmtree(path)


def _decisions(cells: Cells) -> Iterator[Json]:
    for name, review in cells.items():
        for thread in review.threads:
            if (matches := review.decided.get(thread.comment or "")) is not None:
                otherwise = "Another finding was recorded as the best match." if matches else "No match was recorded."
                for one in review.findings:
                    yield {
                        "id": pair_id(name, thread.id, one.number, thread.comment, one.message),
                        "label": SAME if one.message in matches else NOT_SAME,
                        "reason": matches.get(one.message, otherwise),
                    }
