"""A listed pair as a cell. Its group is a task, so that intervals respect it, and no scope can cross two pairs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from samepoint.batch.pairs import pair_id
from samepoint.importers.imported import ImportedReview
from samepoint.importers.naming import cell_namer, inherited_names, name_threads, with_free_numbers
from samepoint.records import UNSPECIFIED, Cell, Finding, Row, Thread
from samepoint.storage.files import digest


@dataclass(frozen=True)
class ListedPair(ImportedReview):
    """It has one thread and one finding. Its rep only numbers it within its group."""

    label: str | None = None
    note: str = ""  # on the label

    @classmethod
    def of(cls, group: str, comment: str, finding: str, label: str | None = None, note: str = "") -> "ListedPair":
        threads, findings = (Thread("", "", None, comment),), (Finding("", None, finding),)
        gold = f"gold-{digest(comment)[:12]}.json"
        return cls(
            group,
            Row("pairs", UNSPECIFIED),
            1,
            threads,
            findings,
            gold=gold,
            credited=((0, 0),),
            label=label,
            note=note,
        )

    @classmethod
    def in_cell(cls, cell: Cell) -> "ListedPair":
        (pair,) = cell.credited
        return replace(cls.of(cell.task, pair.comment or "", pair.finding_text or ""), rep=cell.rep)

    @property
    def texts(self) -> tuple[str, str]:
        return self.threads[0].comment or "", self.findings[0].text

    def id_in(self, cell: str) -> str:
        return pair_id(cell, self.threads[0].id, 0, *self.texts)


def name_pairs(pairs: Sequence[ListedPair], earlier: dict[str, ListedPair]) -> dict[str, ListedPair]:
    """By cell name. A pair is known again by its two texts, even in another group, and so keeps its labels."""
    old = [([(pair.task, pair.texts), pair.texts], name) for name, pair in earlier.items()]
    names = inherited_names([[(pair.task, pair.texts), pair.texts] for pair in pairs], old)
    groups: dict[str, dict[int, int | None]] = defaultdict(dict)
    for index, (pair, name) in enumerate(zip(pairs, names, strict=True)):
        groups[pair.task][index] = earlier[name].rep if name and earlier[name].task == pair.task else None
    reps = {
        index: rep
        for own in groups.values()
        for index, rep in zip(own, with_free_numbers(list(own.values()), 1), strict=True)
    }
    numbered = [
        replace(pair, rep=reps[index], threads=name_threads(pair.threads, ())) for index, pair in enumerate(pairs)
    ]
    new_name = cell_namer(
        [pair for pair, name in zip(numbered, names, strict=True) if not name], list(filter(None, names))
    )
    return {name or new_name(pair): pair for pair, name in zip(numbered, names, strict=True)}
