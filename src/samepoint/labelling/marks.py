"""What a person wrote in one file of labels."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from samepoint.batch.pairs import pair_id
from samepoint.errors import Refusal
from samepoint.records import parse_label
from samepoint.storage import files, tabular

TABLE_SUFFIXES = (".tsv", ".txt", ".csv", ".xlsx")
OWN_COLUMNS = ("id", "label", "note", "time")
BY_MODEL = "model-labelled"


@dataclass(frozen=True)
class Mark:
    """A row with a label or a note, or on which a label was taken back."""

    where: str
    name: str  # how the file names the pair
    id: str
    label: str | None
    note: str
    time: str = ""  # when a page recorded it, in ISO 8601 and UTC

    @property
    def by_model(self) -> bool:
        return BY_MODEL in self.note.lower()

    def outranks(self, other: "Mark | None") -> bool:
        """Among one person's marks on a pair: the later, and at the same time the one with a label."""
        return other is None or (self.time, bool(self.label)) > (other.time, bool(other.label))


def read_marks(path: Path) -> list[Mark]:
    if path.suffix.lower() not in (*TABLE_SUFFIXES, ".json"):
        raise Refusal(f"{path}: labels are read from {', '.join(TABLE_SUFFIXES)} or .json. Save it as one of those.")
    if not path.exists():
        raise Refusal(f"{path}: no such file. Name the labels file, or run with labels=none.")
    marks = _from_json(path) if path.suffix.lower() == ".json" else _from_table(path)
    kept = [mark for mark in marks if mark.label or mark.note or mark.time]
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
        time = line["time"] if re.match(r"\d{4}-\d\d-\d\dT", line["time"]) else ""
        yield Mark(line.where, line["id"], line["id"].lower(), label, tabular.unguard(line["note"]), time)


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


def format_marks(marks: Iterable[Mark]) -> bytes:
    """A labeller's own file. A tab in a note could be taken for a stray quotation mark's work."""
    rows = ({"id": m.id, "label": m.label, "note": m.note.replace("\t", " "), "time": m.time} for m in marks)
    return tabular.format_table(rows, OWN_COLUMNS).encode("utf-8-sig", "replace")
