"""Everyone's labels as one, joined to the pairs whose texts were read."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from samepoint.batch.layout import LABELLERS, LABELS_FILE
from samepoint.batch.pairs import widest_pairs
from samepoint.batch.scan import Batch
from samepoint.errors import Refusal
from samepoint.labelling.marks import BY_MODEL, Mark, read_marks
from samepoint.records import NOT_SAME, SAME, Cell, Pair
from samepoint.settings import Settings

SHEETS_OWNER = "labels"  # the labeller whose file is labels.tsv
SETTLED = "settled"  # the file that decides ties, and is nobody's vote

_COPY = re.compile(r"(\.\d{4}-\d\d-\d\d-\d{6}(-\d+)?)?( ?\(\d+\))?$")  # a page's stamp; a browser's "(1)"


@dataclass(frozen=True)
class Labels:
    final: dict[str, str] = field(default_factory=dict)  # by pair id
    people: dict[str, dict[str, str]] = field(default_factory=dict)  # each person's own
    ties: list[str] = field(default_factory=list)
    by_model: int = 0  # of the final ones
    files: Sequence[Path] = ()


def files_of(root: Path, sheet: Path | None = None) -> list[Path]:
    """`sheet` stands in for labels.tsv; one of the labellers' own files is read alone."""
    folder, default = root / LABELLERS, root / LABELS_FILE
    if sheet and sheet.parent == folder:
        return [sheet]
    listed = sorted(folder.iterdir()) if folder.is_dir() else []
    own = [path for path in listed if path.is_file() and not path.name.startswith((".", "~$"))]  # not editors' locks
    return [sheet or default, *own] if sheet or default.exists() else own


def label_files(settings: Settings) -> list[Path]:
    return [] if settings.without_labels else files_of(settings.batch, settings.labels)


def labeller_of(path: Path) -> str:
    return _COPY.sub("", path.stem) or path.stem


def marks_by_labeller(paths: Iterable[Path]) -> dict[str, dict[str, Mark]]:
    """Where one person's files differ, the later answer stands, and it may be that of taking a label back."""
    marks: dict[str, dict[str, Mark]] = defaultdict(dict)
    for path in paths:
        name = labeller_of(path)
        for mark in read_marks(path):
            own = marks[f"{name}/{BY_MODEL}" if mark.by_model else name]
            earlier = own.get(mark.id)
            if earlier and earlier.time == mark.time and earlier.label and mark.label not in (None, earlier.label):
                raise Refusal(
                    f"{mark.where}: {mark.name} is {mark.label} here and {earlier.label} in {earlier.where}. Keep one."
                )
            if mark.outranks(earlier):
                own[mark.id] = mark
    return marks


def majority(labels: Sequence[str]) -> str | None:
    """First `same point` against the rest, which is all that the figures use. None is a tie on that."""
    votes = Counter(labels)
    if 2 * votes[SAME] >= len(labels):
        return SAME if 2 * votes[SAME] > len(labels) else None
    finer = Counter(label for label in labels if label not in (SAME, NOT_SAME)).most_common()
    return finer[0][0] if finer and (len(finer) == 1 or finer[0][1] > finer[1][1]) else NOT_SAME


def combine(marks: Mapping[str, Mapping[str, Mark]], paths: Sequence[Path] = ()) -> Labels:
    people: dict[str, dict[str, str]] = defaultdict(dict)
    votes: dict[bool, dict[str, list[str]]] = {True: defaultdict(list), False: defaultdict(list)}
    for name, own in sorted(marks.items()):
        for mark in own.values() if name != SETTLED else ():
            if mark.label:
                votes[mark.by_model][mark.id].append(mark.label)
                if not mark.by_model:
                    people[name][mark.id] = mark.label
    settled = {mark.id: mark.label for mark in marks.get(SETTLED, {}).values()}
    decided = {pair: majority(cast) or settled.get(pair) for pair, cast in (votes[True] | votes[False]).items()}
    final = {pair: label for pair, label in decided.items() if label}
    return Labels(
        final, dict(people), sorted(decided.keys() - final.keys()), len(final.keys() - votes[False].keys()), paths
    )


def find_pairs(batch: Batch, ids: Iterable[str]) -> dict[str, tuple[Cell, Pair]]:
    """Those of the pairs that the batch has today, in any scope."""
    wanted = set(ids)
    found = {pair.id: (cell, pair) for cell in batch.cells for pair in cell.credited if pair.id in wanted}
    for cell in batch.cells:
        if len(found) == len(wanted):
            break
        found |= {pair.id: (cell, pair) for pair in widest_pairs(cell) if pair.id in wanted}
    return {name: (cell, pair) for name, (cell, pair) in found.items() if pair.comment is not None}


def read_labels(paths: Sequence[Path], batch: Batch) -> Labels:
    marks = marks_by_labeller(paths)
    labelled = [mark for own in marks.values() for mark in own.values() if mark.label]
    found = find_pairs(batch, (mark.id for mark in labelled))
    for mark in labelled:
        if mark.id not in found:
            raise Refusal(
                f"{mark.where}: {mark.name} is not in the batch, or its text has changed since it was labelled. "
                "Run the resheet target to keep the labels that still apply, or run with labels=none."
            )
    return combine(marks, paths)
