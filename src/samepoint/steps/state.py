"""Which cells are stale. The record is only a shortcut: without it every cell is rebuilt, at no cost."""

from dataclasses import dataclass, field
from pathlib import Path

from samepoint import files, schemas
from samepoint.batch.layout import CELL_OUTPUTS, RESULTS
from samepoint.judging.identity import JudgeId
from samepoint.records import JudgedCell

VERSION = "samepoint_state.v1"
STATE_FILE = f"{RESULTS}/state.json"


@dataclass
class State:
    judge: str | None = None  # the digest of the judge that wrote the cells' files
    cells: dict[str, list[str | int]] = field(default_factory=dict)  # each cell's digest, and when it was graded

    @classmethod
    def read(cls, batch: Path) -> "State":
        try:
            record = files.read_json(batch / STATE_FILE)
            schemas.check_version(record, VERSION, batch / STATE_FILE)
            return cls(str(record["judge"]), {name: [digest, time] for name, (digest, time) in record["cells"].items()})
        except (files.Unreadable, TypeError, KeyError, ValueError, AttributeError):
            return cls()

    def write(self, batch: Path) -> None:
        files.write_lines(batch / STATE_FILE, [{"schema_version": VERSION, **vars(self)}])

    def record(self, judged: JudgedCell, judge: JudgeId) -> None:
        self.cells[judged.cell.name] = [_digest(judged, judge), judged.cell.graded_at]

    def why_stale(self, judged: JudgedCell, judge: JudgeId) -> str | None:
        cell = judged.cell
        try:
            built_at = min((cell.path / name).stat().st_mtime_ns for name in CELL_OUTPUTS)
            digest = _digest(judged, judge)
        except OSError:
            return "an output is missing"
        recorded_digest, recorded_time = self.cells.get(cell.name, (None, None))
        # A time in the future makes a cell stale once, not until that time comes.
        if cell.graded_at > built_at and cell.graded_at != recorded_time:
            return "graded after it was judged"
        return None if digest == recorded_digest else "its inputs, judge or outputs have changed"


def _digest(judged: JudgedCell, judge: JudgeId) -> str:
    """The outputs are in it, so files that a killed run left half replaced cannot pass under the old digest."""
    outputs = [(judged.cell.path / name).read_bytes() for name in CELL_OUTPUTS]
    pairs = [(pair.id, pair.problem, outcome.label, outcome.reason, outcome.error) for pair, outcome in judged.pairs]
    return files.digest([judged.cell.digest, judge.digest, pairs], *outputs)[:32]
