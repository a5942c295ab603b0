"""The verdicts that came with a source. They become a recorded judge, whose earlier verdicts are never deleted."""

from collections.abc import Iterator

from samepoint.batch.layout import recorded_file
from samepoint.batch.pairs import pair_id
from samepoint.doubts import Doubt, DoubtKind
from samepoint.importers.imported import Cells, Imported
from samepoint.records import NOT_SAME, SAME
from samepoint.storage import files, tabular
from samepoint.wording import count

_COLUMNS = ("id", "label", "reason")


def write_verdicts(imported: Imported, own: Cells, staying: Cells) -> None:
    """`own` are this import's cells, and `staying` the others of the batch."""
    if not imported.recorded_judge:
        return
    path = recorded_file(imported.out, imported.recorded_judge)
    lines = tabular.read_table(path, _COLUMNS[:2]) if path.exists() else []
    earlier = {line["id"].lower(): (line["label"], tabular.unguard(line["reason"])) for line in lines if line["label"]}
    kept = {name: earlier[name] for name in _pair_ids(staying) if name in earlier}
    verdicts = kept | dict(_decisions(own))
    if kept and imported.adds:
        cause = f"{path.name} now holds the verdicts of several imports, and nothing shows them to be one judge's."
        imported.doubts.append(
            Doubt(DoubtKind.MIXED_JUDGES, (), f"{cause} If they are not, import each into its own batch.")
        )
    if outdated := sum(name not in verdicts or verdicts[name][0] != label for name, (label, _) in earlier.items()):
        copy = files.keep_dated_copy(path, path.parent / "earlier")
        imported.notes.append(f"This source changes or lacks {count(outdated, 'recorded verdict')}, kept in {copy}.")
    rows = [dict(zip(_COLUMNS, (name, *verdict), strict=True)) for name, verdict in verdicts.items()]
    files.write(path, tabular.format_table(rows, _COLUMNS))


def _pair_ids(cells: Cells) -> Iterator[str]:
    for name, review in cells.items():
        for thread in review.threads:
            yield from (pair_id(name, thread.id, one.number, thread.comment, one.text) for one in review.findings)


def _decisions(cells: Cells) -> Iterator[tuple[str, tuple[str, str]]]:
    for name, review in cells.items():
        for thread in review.threads:
            if (matches := review.decided.get(thread.comment or "")) is not None:
                otherwise = "Another finding was recorded as the best match." if matches else "No match was recorded."
                for one in review.findings:
                    verdict = SAME if one.text in matches else NOT_SAME, matches.get(one.text, otherwise)
                    yield pair_id(name, thread.id, one.number, thread.comment, one.text), verdict
