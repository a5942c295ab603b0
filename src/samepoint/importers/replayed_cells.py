"""Replayed reviews as cells. No import removes one: it is graded again, or set aside until its change returns."""

from collections.abc import Collection
from pathlib import Path

from samepoint.batch.benchmark import SET_ASIDE, Benchmark, is_replayed
from samepoint.batch.cells import Graded, read_cell, read_result
from samepoint.batch.gold import GoldShelf
from samepoint.batch.layout import TASKS, task_folder
from samepoint.errors import Refusal
from samepoint.importers import grading
from samepoint.importers.imported import GOLD, ImportedReview
from samepoint.importers.joining import as_review
from samepoint.records import Cell, Thread
from samepoint.storage import files


def threads_of(shelf: GoldShelf, batch: Path, task: str) -> tuple[Thread, ...]:
    gold = shelf.get(task, GOLD)
    if gold.threads is None:
        raise Refusal(f"{batch}: the comments on {task} cannot be read ({gold.problem}). Import them again.")
    return gold.threads


def write_replayed_cell(folder: Path, review: ImportedReview, located: str) -> None:
    spec = files.read_json(folder.parent / TASKS / task_folder(review.task) / "task.json")
    files.write_changed(folder, grading.cell_files(review, located, spec["window"], spec.get("attributes")))


def settle_replayed_cells(batch: Path) -> None:
    """After an import: the benchmark's reviews stand in the batch, graded against its comments as they are now."""
    benchmark, aside = Benchmark.read(batch), batch / SET_ASIDE
    for folder in [*batch.glob("*@*"), *aside.glob("*@*")]:
        home = aside if benchmark.task_of(folder.name) is None else batch
        if is_replayed(folder.name) and folder.parent != home:
            home.mkdir(exist_ok=True)
            folder.rename(home / folder.name)
    grade_again(batch, [folder.name for folder in batch.glob("*@*") if is_replayed(folder.name)])


def grade_again(batch: Path, names: Collection[str]) -> None:
    """`names` hold whole rows, since a row that never gives a place has no recall by location, and not one of 0."""
    folders = [batch / name for name in names if (batch / name / "result.json").exists()]
    if not folders:
        return
    shelf = GoldShelf(batch)
    cells = (read_cell(folder, read_result(folder), {}, shelf, Graded.of(folder)) for folder in folders)
    # One that is damaged stays as it is, and each run names it.
    reviews = {cell.path: as_review(cell) for cell in cells if isinstance(cell, Cell) and cell.findings is not None}
    by_row = grading.row_precision(reviews.values())
    for folder, review in reviews.items():
        write_replayed_cell(folder, review, grading.locations(review, by_row))
