"""Labels from a file, joined to the pairs whose texts the person read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from samepoint import files, tabular
from samepoint.batch.layout import LABELS_FILE
from samepoint.batch.pairs import pair_id, widest_pairs
from samepoint.batch.scan import Batch
from samepoint.errors import Refusal
from samepoint.records import Cell, Pair, parse_label
from samepoint.settings import Settings

TABLE_SUFFIXES = (".tsv", ".txt", ".csv", ".xlsx")


@dataclass(frozen=True)
class Mark:
    """A row on which the person wrote a label or a note."""

    where: str
    name: str  # how the file names the pair
    id: str
    label: str | None
    note: str


def labels_path(settings: Settings) -> Path | None:
    default = settings.batch / LABELS_FILE
    if settings.without_labels:
        return None
    return settings.labels or (default if default.exists() else None)


def read_marks(path: Path) -> list[Mark]:
    if path.suffix.lower() not in (*TABLE_SUFFIXES, ".json"):
        raise Refusal(f"{path}: labels are read from {', '.join(TABLE_SUFFIXES)} or .json. Save it as one of those.")
    if not path.exists():
        raise Refusal(f"{path}: no such file. Name the labels file, or run with labels=none.")
    marks = _from_json(path) if path.suffix.lower() == ".json" else _from_table(path)
    kept = [mark for mark in marks if mark.label or mark.note]
    first: dict[str, Mark] = {}
    for mark in kept:
        if mark.label and not mark.id:
            raise Refusal(f"{mark.where}: has a label and no id. Restore the id, or remove the row.")
        if mark.label and (earlier := first.setdefault(mark.id, mark)).label != mark.label:
            also = earlier.where.removeprefix(f"{path}, ")
            raise Refusal(f"{mark.where}: {mark.name} is {mark.label} here and {earlier.label} in {also}. Keep one.")
    return kept


def _from_table(path: Path) -> Iterable[Mark]:
    for line in tabular.read_table(path, ("id", "label")):
        label = parse_label(line["label"], line.where)
        yield Mark(line.where, line["id"], line["id"].lower(), label, tabular.unguard(line["note"]))


def _from_json(path: Path) -> Iterable[Mark]:
    entries = files.parse_json(path, tabular.read_text(path))
    if not isinstance(entries, list):
        raise Refusal(f"{path}: is not a JSON list. Give a sheet in dokimi's format.")
    keys = ("cell", "thread", "finding", "comment", "finding_text")
    for number, entry in enumerate(entries):
        where = f"{path}, entry {number}"
        if not isinstance(entry, dict):
            raise Refusal(f"{where}: is not an object. Give a sheet in dokimi's format.")
        label = parse_label("" if entry.get("label") is None else str(entry["label"]), where)
        note = str(entry.get("note") or "")
        if missing := [key for key in keys if key not in entry]:
            if label and "id" not in entry:
                raise Refusal(f"{where}: has a label and no `{missing[0]}`. Restore that key.")
            yield Mark(where, str(entry.get("id")), str(entry.get("id")).lower(), label, note)
        else:
            name = f"thread {entry['thread']} with finding {entry['finding']} of {entry['cell']}"
            yield Mark(where, name, pair_id(*(entry[key] for key in keys)), label, note)


def find_pairs(batch: Batch, ids: Iterable[str]) -> dict[str, tuple[Cell, Pair]]:
    """Those of the pairs that the batch has today, in any scope."""
    wanted = set(ids)
    found = {pair.id: (cell, pair) for cell in batch.cells for pair in cell.credited if pair.id in wanted}
    for cell in batch.cells:
        if len(found) == len(wanted):
            break
        found |= {pair.id: (cell, pair) for pair in widest_pairs(cell) if pair.id in wanted}
    return {name: (cell, pair) for name, (cell, pair) in found.items() if pair.comment is not None}


def join_labels(marks: Sequence[Mark], batch: Batch) -> dict[str, str]:
    labels = {mark.id: mark.label for mark in marks if mark.label}
    found = find_pairs(batch, labels)
    for mark in marks:
        if mark.label and mark.id not in found:
            raise Refusal(
                f"{mark.where}: {mark.name} is not in the batch, or its text has changed since it was labelled. "
                "Run the resheet target to keep the labels that still apply, or run with labels=none."
            )
    return labels
