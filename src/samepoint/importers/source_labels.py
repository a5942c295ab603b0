"""The labels that came with a list of pairs. They become the batch's sheet, which a person may edit too."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from samepoint.batch.layout import LABELLERS, LABELS_FILE
from samepoint.batch.pairs import pair_id
from samepoint.importers.imported import Imported, ImportedReview
from samepoint.model_marks import BY_MODEL
from samepoint.storage import files, tabular

_Rows = Sequence[Mapping[str, str]]


def write_labels(imported: Imported, cells: Mapping[str, ImportedReview], earlier: str | None) -> str | None:
    """Returns the digest of the source's labels. `earlier` is that of the last import."""
    path = imported.out / LABELS_FILE
    rows = [
        {"id": pair_id(name, one.threads[0].id, 0, one.threads[0].comment, one.findings[0].message)}
        | {"label": one.label, "note": one.note.replace("\t", " ")}
        for name, one in cells.items()
        if one.label
    ]
    if not rows:
        if earlier and path.exists():
            imported.notes.append(f"The source has no label now. Those in {path} stay, and still count.")
        return earlier
    table = _table(sorted(rows, key=lambda row: row["id"]))  # so that sorting the source changes nothing
    if path.exists():
        if earlier in (files.digest(table), files.digest(_table(rows))):
            return earlier
        if why := _why_to_keep(path, rows, earlier):
            imported.notes.append(f"The labels file {why}. It is kept as {files.keep_dated_copy(path)}.")
    files.write(path, table)
    if earlier and (moved := imported.out / LABELLERS / f"{BY_MODEL}.tsv").exists():
        imported.notes.append(
            f"Warning: the labels in {moved} still count beside the source's. If they are its earlier ones, delete it."
        )
    return files.digest(table)


def _table(rows: _Rows) -> bytes:
    columns = ["id", "label", "note"] if any(row["note"] for row in rows) else ["id", "label"]
    return tabular.format_table(rows, columns).encode()


def _why_to_keep(path: Path, rows: _Rows, imported_digest: str | None) -> str | None:
    if files.digest(path.read_bytes()) != imported_digest:
        return "had been edited"
    labels = {row["id"]: row["label"] for row in rows}
    if any(labels.get(old["id"]) != old["label"] for old in tabular.read_table(path, ("id", "label"))):
        return "had labels that the source has since changed or dropped"
    return None
