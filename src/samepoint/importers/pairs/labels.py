"""The labels that came with a list of pairs. They become the batch's sheet, which a person may edit too."""

from collections.abc import Container, Mapping
from pathlib import Path
from typing import NamedTuple

from samepoint.batch.layout import LABELLERS, LABELS_FILE
from samepoint.doubts import Doubt, DoubtKind
from samepoint.errors import Refusal
from samepoint.importers.imported import Imported
from samepoint.importers.pairs.listed import ListedPair
from samepoint.model_marks import BY_MODEL, marks_a_model, with_marks
from samepoint.records import parse_label
from samepoint.storage import files, tabular
from samepoint.wording import count


class _NotedLabel(NamedTuple):
    label: str
    note: str


_Sheet = Mapping[str, _NotedLabel]  # by pair id


def write_labels(imported: Imported, cells: Mapping[str, ListedPair], earlier: str | None) -> str | None:
    """Returns the digest of the source's labels. `earlier` is that of the last import."""
    path = imported.out / LABELS_FILE
    pairs = {pair.id_in(name): pair for name, pair in cells.items()}
    source = {name: _NotedLabel(one.label, one.note) for name, one in pairs.items() if one.label}
    if not source:
        if earlier and path.exists() and not imported.adds:
            imported.notes.append(f"The source has no label now. Those in {path} stay, and still count.")
        return earlier
    if imported.adds and path.exists():
        return _add_to_the_sheet(path, source, imported, earlier)
    digest = files.digest(_table(_by_id(source)))
    staying: _Sheet = {}
    if path.exists():
        if earlier in (digest, files.digest(_table(source))):  # a release took the source's order
            return earlier
        if files.digest(path.read_bytes()) != earlier:
            staying = _keep_edits(path, source, pairs, imported)
        elif any(name not in source or source[name].label != old.label for name, old in _read(path).items()):
            copy = files.keep_dated_copy(path)
            imported.notes.append(f"The source has changed or dropped labels. The earlier ones are kept as {copy}.")
    files.write(path, _table(_by_id({**source, **staying})))
    if earlier and (moved := imported.out / LABELLERS / f"{BY_MODEL}.tsv").exists():
        _doubt(
            imported, f"The labels in {moved} still count beside the source's. If they are its earlier ones, delete it."
        )
    return digest


def _doubt(imported: Imported, sentence: str) -> None:
    imported.doubts.append(Doubt(DoubtKind.CONFLICTING_ANSWERS, (), sentence))


def _add_to_the_sheet(path: Path, source: _Sheet, imported: Imported, earlier: str | None) -> str | None:
    """The sheet's own labels stand, since --add replaces nothing."""
    there = _read(path)
    if differing := sum(there[name].label != new.label for name, new in source.items() if name in there):
        _doubt(
            imported, f"For {count(differing, 'pair')}, {path} has another label, which stays. Edit it if it is wrong."
        )
    if source.keys() - there.keys():
        files.keep_dated_copy(path)
        files.write(path, _table(_by_id({**source, **there})))
    return earlier


def _keep_edits(path: Path, source: _Sheet, alive: Container[str], imported: Imported) -> _Sheet:
    """Copy a sheet that a person has worked on. Returns their labels that no person's label in the source replaces."""
    copy = files.keep_dated_copy(path)
    imported.notes.append(f"The labels file had been edited. It is kept as {copy}.")
    try:
        own = {name: old for name, old in _read(path).items() if name in alive and not marks_a_model(old.note)}
    except Refusal as error:
        _doubt(imported, f"None of the labels in {copy} counts now, since it cannot be read. {error}")
        return {}
    by_people = {name: new.label for name, new in source.items() if not marks_a_model(new.note)}
    staying = {name: old for name, old in own.items() if name not in by_people}
    if staying:
        imported.notes.append(
            f"Of its labels, {len(staying):,} still count as a person's, since the source has none there or only a "
            f"model's. If they are the source's earlier ones, delete {path} and import again."
        )
    if replaced := sum(by_people.get(name, old.label) != old.label for name, old in own.items()):
        _doubt(imported, f"For {count(replaced, 'pair')}, the source's label replaces another. Check those in {copy}.")
    return staying


def _by_id(sheet: _Sheet) -> _Sheet:
    """So that sorting the source changes nothing."""
    return dict(sorted(sheet.items()))


def _read(path: Path) -> _Sheet:
    return {
        row["id"].lower(): _NotedLabel(label, with_marks(tabular.unguard(row["note"] or row["notes"]), row.values))
        for row in tabular.read_table(path, ("id", "label"))
        if (label := parse_label(row["label"], row.where))
    }


def _table(sheet: _Sheet) -> bytes:
    rows = [{"id": name, "label": label, "note": note.replace("\t", " ")} for name, (label, note) in sheet.items()]
    columns = ["id", "label", "note"] if any(row["note"] for row in rows) else ["id", "label"]
    return tabular.format_table(rows, columns).encode()
