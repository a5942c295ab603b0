"""A model that is asked: its requests about a batch, and what its journals hold."""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import Path

from samepoint.judging.history import History
from samepoint.judging.identity import JudgeId
from samepoint.judging.journal import judge_folder
from samepoint.judging.requests import Request, Slot, Subject
from samepoint.records import Cell, Outcome, Pair, Row


@dataclass(frozen=True)
class Material:
    """What there is to ask about in one batch, and what has been answered."""

    root: Path
    cells: Sequence[Cell]
    pairs: Mapping[str, Sequence[Pair]]  # in scope, by cell name
    histories: dict[str, History]
    selected: Set[Row]  # the rows of the tables

    def history_of(self, judge: JudgeId) -> History:
        """One that is new to the batch is added to `histories`."""
        if judge.digest not in self.histories:
            self.histories[judge.digest] = History(judge_folder(self.root, judge))
        return self.histories[judge.digest]


class Asked:
    def __init__(self, judge: JudgeId, material: Material) -> None:
        self.judge, self.history = judge, material.history_of(judge)
        self.requests: dict[str, Request] = {}
        self.slots: dict[Subject, Slot] = {}
        self._keys_by_cell: dict[str, tuple[str, ...]] = {cell.name: () for cell in material.cells}
        for cells in judge.prompt.way.gather(material.cells, material.selected):
            placed = list(judge.prompt.place(cells, (pair for cell in cells for pair in material.pairs[cell.name])))
            for subject, request, slot in placed:
                self.requests.setdefault(request.key, request)
                self.slots[subject] = slot
            keys = tuple({placement.slot.key for placement in placed})
            self._keys_by_cell |= {cell.name: keys for cell in cells}

    def outcomes(self) -> dict[Subject, Outcome]:
        return {subject: self.outcome(subject) for subject in self.slots}

    def outcome(self, subject: Subject) -> Outcome:
        return self.history.outcome(self.slots[subject], self.judge.duty)

    def keys_of(self, cells: Iterable[str]) -> set[str]:
        return {key for name in cells for key in self._keys_by_cell[name]}

    def content_of(self, subject: Subject) -> Hashable:
        """Subjects that read alike to the model are counted as one."""
        slot = self.slots[subject]
        request = self.requests[slot.key]
        return (request.threads[slot.answer - 1], request.findings[slot.choice - 1]) if request.threads else slot
