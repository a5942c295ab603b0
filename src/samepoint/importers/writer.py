"""Write imported reviews as a batch, touching only what changed and only what an importer wrote."""

import shutil
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from samepoint.batch.benchmark import BENCHMARK
from samepoint.batch.layout import IMPORTING, TASKS, task_folder
from samepoint.batch.marker import MARKER, Marker
from samepoint.errors import Refusal
from samepoint.importers import grading
from samepoint.importers.finding_history import with_their_ids
from samepoint.importers.imported import GOLD, Cells, Imported, ImportedReview
from samepoint.importers.joining import Earlier, record_import
from samepoint.importers.naming import name_threads
from samepoint.importers.processes import map_in_processes
from samepoint.importers.replayed_cells import settle_replayed_cells
from samepoint.records import Thread
from samepoint.storage import files, stored


@dataclass(frozen=True)
class Written:
    cells: Cells  # all of the batch's
    own: list[ImportedReview]  # those of this import
    changed: int
    removed: int
    unlocated: int
    marker: Marker


class _CellJob(NamedTuple):
    name: str
    review: ImportedReview
    located: str
    attributes: grading.TaskAttributes


def write_batch(
    imported: Imported,
    earlier: Earlier,
    named: Cells,
    staying: Set[str],
    write_answers: Callable[[], str | None],
    processes: int,
) -> Written:
    """`named` are all the cells that the batch is to have, and `staying` those of them that it had and keeps.

    `write_answers` writes the source's verdicts or labels, and gives the labels' digest. The caller holds the lock.
    """
    out, window, before = imported.out, imported.habits.window, earlier.marker.cells
    for name in named.keys() - before:
        if (out / name).exists():
            raise Refusal(f"{out / name}: was not written by samepoint import. Move it, or give another --out.")
    cells = with_their_ids(out, named, earlier.cells, earlier.departed)
    own = {name: review for name, review in cells.items() if name not in staying}
    reviewed = {review.task for review in cells.values()}
    unreviewed = {task: threads for task, threads in imported.unreviewed.items() if task not in reviewed}

    def marker_with(labels: str | None) -> Marker:
        people_saw_bots = imported.people_saw_bots or earlier.marker.people_saw_bots
        imports = record_import(imported, earlier, own.keys(), staying)
        return Marker(imports, labels, people_saw_bots, frozenset(unreviewed), imported.dropped)

    # Claimed before they are written, so that an interrupted import can be repeated.
    claim = marker_with(earlier.marker.labels)
    gone = [path for path in out.iterdir() if path.name in before - claim.cells]
    stored.write(out / MARKER, _with_cells(claim, imported.source, (path.name for path in gone)))
    files.write(out / IMPORTING, "")
    with_threads = {task: name_threads(threads, earlier.threads.get(task, ())) for task, threads in unreviewed.items()}
    changed_tasks = _write_tasks(out, cells, with_threads, window, imported.task_attributes)
    by_row = grading.row_precision(cells.values())
    jobs = [
        _CellJob(name, review, grading.locations(review, by_row), imported.task_attributes.get(review.task))
        for name, review in cells.items()
    ]
    rewritten = map_in_processes(partial(_write_cell, out, window), jobs, processes)
    changed = sum(
        is_new or task_folder(job.review.task) in changed_tasks for job, is_new in zip(jobs, rewritten, strict=True)
    )
    for path in gone:
        shutil.rmtree(path)
    marker = marker_with(write_answers())
    stored.write(out / MARKER, marker)
    if imported.benchmark:
        stored.write(out / BENCHMARK, imported.benchmark)
    settle_replayed_cells(out)
    (out / IMPORTING).unlink()
    unlocated = sum(job.located != "lines" and bool(job.review.threads) for job in jobs)
    return Written(cells, list(own.values()), changed, len(gone), unlocated, marker)


def _with_cells(marker: Marker, source: str, more: Iterable[str]) -> Marker:
    imports = (
        replace(made, cells=made.cells.union(more)) if made.source == source else made for made in marker.imports
    )
    return replace(marker, imports=tuple(imports))


def _write_cell(out: Path, window: int, job: _CellJob) -> bool:
    return files.write_changed(out / job.name, grading.cell_files(job.review, job.located, window, job.attributes))


def _write_tasks(
    out: Path,
    cells: Cells,
    unreviewed: Mapping[str, tuple[Thread, ...]],
    window: int,
    attributes: Mapping[str, Mapping[str, str]],
) -> set[str]:
    """Returns the folders that changed. A task that nobody has reviewed is kept too, for a reviewer added later."""
    golds = {(review.task, review.gold): review.threads for review in cells.values()}
    golds |= {(task, GOLD): threads for task, threads in unreviewed.items()}
    tasks: dict[str, dict[str, str]] = {}
    for (task, name), threads in golds.items():
        content = tasks.setdefault(
            task_folder(task), {"task.json": grading.task_file(task, window, attributes.get(task))}
        )
        content[name] = grading.gold_file(threads)
    changed = {name for name, content in tasks.items() if files.write_changed(out / TASKS / name, content)}
    for path in (out / TASKS).iterdir():
        if path.name not in tasks and (path / "task.json").is_file():
            shutil.rmtree(path)
    return changed
