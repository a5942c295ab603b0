"""Which cells are stale. The record is only a shortcut: without it every cell is rebuilt, at no cost."""

import contextlib
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from samepoint.batch.layout import CELL_OUTPUTS, RESULTS
from samepoint.records import JudgedCell
from samepoint.storage import files, stored
from samepoint.storage.marks import OPTIONAL

STATE_FILE = f"{RESULTS}/state.json"


@dataclass(frozen=True)
class State:
    """_judged/state.json."""

    judge: str | None = None  # the digest of the judge that wrote the cells' files
    cells: dict[str, tuple[str, int]] = field(default_factory=dict)  # each cell's digest, and when it was graded
    setting: Annotated[str | None, OPTIONAL] = None  # how to name that judge, if it gave a verdict
    schema_version: Literal["samepoint_state.v1"] = "samepoint_state.v1"

    @classmethod
    def read(cls, batch: Path) -> "State":
        try:
            return stored.read(cls, batch / STATE_FILE)
        except files.Unreadable:
            return cls()

    def save(self, batch: Path, judge: str, setting: str | None, cells: Container[str]) -> None:
        kept = {name: record for name, record in list(self.cells.items()) if name in cells}
        stored.write_lines(batch / STATE_FILE, [State(judge, kept, setting)])

    def record(self, judged: JudgedCell, judge: str) -> None:
        with contextlib.suppress(FileNotFoundError):  # an output that went elsewhere leaves the cell stale
            self.cells[judged.cell.name] = _digest(judged, judge, _outputs(judged)), judged.cell.graded_at

    def why_stale(self, judged: JudgedCell, judge: str) -> str | None:
        cell, outputs = judged.cell, _outputs(judged)
        recorded_digest, recorded_time = self.cells.get(cell.name, (None, None))
        try:
            digest = _digest(judged, judge, outputs)
            # A time in the future makes a cell stale once, not until that time comes.
            if cell.graded_at != recorded_time and cell.graded_at > min(path.stat().st_mtime_ns for path in outputs):
                return "graded after it was judged"
        except OSError:
            return "an output is missing"
        return None if digest == recorded_digest else "its inputs, judge or outputs have changed"


def _outputs(judged: JudgedCell) -> list[Path]:
    return [judged.cell.path / name for name in CELL_OUTPUTS]


def _digest(judged: JudgedCell, judge: str, outputs: Iterable[Path]) -> str:
    """The outputs are in it, so files that a killed run left half replaced cannot pass under the old digest."""
    pairs = [
        (pair.id, pair.problem, outcome.label, outcome.reason, outcome.error, outcome.votes)
        for pair, outcome in judged.pairs
    ]
    return files.digest([judged.cell.digest, judge, pairs], *map(files.read_own, outputs))[:32]
