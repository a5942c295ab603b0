"""A whole batch. Only its direct children are opened: a cell's workspace is a whole checkout."""

import contextlib
import re
from collections.abc import Iterable, Set
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from samepoint.batch.benchmark import Benchmark, Releases, expected_reviews
from samepoint.batch.blinding import Mask, mask_of
from samepoint.batch.cells import Graded, Skipped, model_names, read_cell, read_optional, read_result
from samepoint.batch.finding_ids import Identified, identify, without_ending
from samepoint.batch.gold import GoldShelf
from samepoint.batch.layout import arm_slug, check_batch, row_slug, slug
from samepoint.batch.marker import read_marker
from samepoint.doubts import Doubt
from samepoint.errors import Refusal
from samepoint.records import Cell, Review, Row
from samepoint.storage import files


@dataclass(frozen=True)
class Missing:
    """A cell that was planned or started and has no result. Its row and task are None where nothing tells them."""

    name: str
    row: Row | None
    task: str | None


@dataclass(frozen=True)
class Batch:
    root: Path
    cells: tuple[Cell, ...]
    skipped: tuple[Skipped, ...]
    missing: tuple[Missing, ...]
    unsupported: tuple[str, ...]
    answer_models: dict[str, str]  # each name that answered, and a cell that it answered in
    empty_arms: frozenset[str] = frozenset()  # an importer was given them, and no review of theirs
    people_saw_bots: bool = False  # as on a repository, and not in a replay
    unreviewed: frozenset[str] = frozenset()  # the tasks that a source had, and of which nobody has a review
    doubts: tuple[Doubt, ...] = ()  # of its imports
    releases: Releases = field(default_factory=Releases)  # that were replayed
    days: dict[str, date] = field(default_factory=dict)  # of the tasks that have one

    @property
    def finished(self) -> tuple[Review, ...]:
        return (*self.cells, *self.skipped)

    @cached_property
    def identified(self) -> dict[str, Identified]:
        """Each cell's findings with their ids, by the cell's name."""
        return identify(self.cells)

    @cached_property
    def mask(self) -> Mask:
        """Hides the reviewers' names in a text."""
        return mask_of(self.arms, self.cells)

    def known_findings(self, ids: Set[str]) -> set[str]:
        """Those of the ids that name a finding of this batch, with its ending or without."""
        names = (name for own in self.identified.values() for name, _ in own) if ids else ()
        return {known for name in names for known in (name, without_ending(name)) if known in ids}

    @cached_property
    def lists_pairs(self) -> bool:
        return any(cell.is_listed for cell in self.cells)

    @property
    def arms(self) -> set[str]:
        """With those that finished no cell."""
        unfinished = {cell.row.arm for cell in self.missing if cell.row}
        return {cell.arm for cell in self.finished} | unfinished | self.empty_arms


def scan_batch(root: Path) -> Batch:
    check_batch(root)
    shelf = GoldShelf(root)
    finished: list[Cell | Skipped] = []
    marker = read_marker(root)
    unfinished, unsupported = {*_planned(root), *marker.cells}, []
    answer_models: dict[str, str] = {}
    for folder in sorted(root.iterdir(), key=str):  # paths compare several times slower than texts
        if (folder / "result.json").exists():
            result, meta = read_result(folder), read_optional(folder / "meta.json")
            finished.append(read_cell(folder, result, meta, shelf, Graded.of(folder)))
            for name in model_names(result, meta):
                answer_models.setdefault(name, folder.name)
        elif (folder / "unsupported.json").exists():
            unsupported.append(folder.name)
        elif (folder / "meta.json").exists():
            unfinished.add(folder.name)
    finished.sort(key=lambda cell: (cell.task, cell.arm, cell.model, cell.rep))
    for first, second in pairwise(finished):
        if (first.task, first.row, first.rep) == (second.task, second.row, second.rep):
            raise Refusal(
                f"{first.path} and {second.path}: hold the same review, and would count twice. "
                "Move one of them out of the batch."
            )
    releases, done = Releases.read(root), {*unsupported, *(cell.name for cell in finished)}
    expected = expected_reviews(Benchmark.read(root), releases)
    unfinished -= {*done, *expected}
    rows = {row_slug(row): row for row in sorted({cell.row for cell in finished})}
    failed = [Missing(str(key), key.row, key.task) for made in marker.imports for key in sorted(made.unfinished)]
    failed += [Missing(name, one.release.row, one.task) for name, one in sorted(expected.items()) if name not in done]
    cells = tuple(cell for cell in finished if isinstance(cell, Cell))
    missing = (*(_missing(root, name, rows) for name in sorted(unfinished)), *failed)
    tasks = {*marker.unreviewed, *(cell.task for cell in (*finished, *missing) if cell.task is not None)}
    return Batch(
        root=root,
        cells=cells,
        skipped=tuple(cell for cell in finished if isinstance(cell, Skipped)),
        missing=missing,
        unsupported=tuple(unsupported),
        answer_models=answer_models,
        empty_arms=frozenset(arm for made in marker.imports for arm in made.empty_arms),
        people_saw_bots=marker.people_saw_bots,
        unreviewed=marker.unreviewed,
        doubts=tuple(doubt for made in marker.imports for doubt in made.doubts),
        releases=releases,
        days=_days(tasks, cells, shelf),
    )


def _days(tasks: Set[str], cells: Iterable[Cell], shelf: GoldShelf) -> dict[str, date]:
    attributes = {cell.task: dict(cell.attributes) for cell in cells}
    days = {}
    for task in sorted(tasks):
        known = attributes[task] if task in attributes else shelf.attributes(task)
        with contextlib.suppress(ValueError):  # dokimi's tasks can have any attribute of that name
            days[task] = date.fromisoformat(known.get("date", "")[:10])
    return days


def _planned(root: Path) -> list[str]:
    path = root / "_eval" / "plan.json"
    if not path.exists():
        return []
    plan = files.read_json(path)
    names = plan.get("cells") if isinstance(plan, dict) else None
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise Refusal(f"{path}: has no list of names under `cells`. Restore the file or remove it.")
    return names


def _missing(root: Path, name: str, rows: dict[str, Row]) -> Missing:
    """By its meta.json if it was started, and else by its name, which is TASK__ARM__MODEL__rREP in slugs."""
    meta = read_optional(root / name / "meta.json") if Path(name).name == name and name.isprintable() else {}
    if all(isinstance(meta.get(key), str) for key in ("task", "arm", "model")):
        return Missing(name, Row(meta["arm"], meta["model"]), meta["task"])
    for ending, row in rows.items():
        if match := re.fullmatch(rf"(.*)__{re.escape(ending)}__r\d+", name, re.DOTALL):
            return Missing(name, row, match[1])
    if match := re.fullmatch(r"(.+)__(.+?)__(.+?)__r\d+", name, re.DOTALL):
        task, arm, model = match.groups()
        arms, models = (
            {arm_slug(row.arm): row.arm for row in rows.values()},
            {slug(row.model): row.model for row in rows.values()},
        )
        return Missing(name, Row(arms.get(arm, arm), models.get(model, model)), task)
    return Missing(name, None, None)
