"""Everyone's labels as one, joined to the pairs whose texts were read."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from samepoint.batch.layout import LABELLERS
from samepoint.batch.pairs import pair_id, widest_pairs
from samepoint.batch.scan import Batch, scan_batch
from samepoint.doubts import Doubt
from samepoint.errors import Refusal
from samepoint.labelling.answer_files import FileRow, Form
from samepoint.labelling.answers import Decided
from samepoint.labelling.cautions import about_a_stand_in, cautions, refuse_crossed_rows
from samepoint.labelling.store import Store
from samepoint.records import NOT_SAME, SAME, Cell, Pair, parse_label
from samepoint.settings import Settings
from samepoint.storage import files, tabular


@dataclass(frozen=True)
class Labels:
    decided: Decided = field(default_factory=Decided)  # by pair id
    people: dict[str, dict[str, str]] = field(default_factory=dict)  # each person's own
    files: Sequence[Path] = ()
    doubts: Sequence[Doubt] = ()
    by_texts: dict[str, str] = field(default_factory=dict)  # by `_texts`

    @property
    def final(self) -> dict[str, str]:
        return self.decided.values

    def of_its_texts(self, pair: Pair) -> str | None:
        """Its own label, or else that of the same two texts in another review."""
        return self.final.get(pair.id) or self.by_texts.get(_texts(pair))


def _texts(pair: Pair) -> str:
    return f"{pair.comment}\0{pair.finding_text}"


def _from_dokimi(path: Path) -> Iterator[FileRow]:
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
            yield FileRow(where, str(entry.get("id")), str(entry.get("id")).lower(), label, note)
        else:
            name = f"comment {entry['thread']} with finding {entry['finding']} of {entry['cell']}"
            yield FileRow(where, name, pair_id(*(entry[key] for key in keys)), label, note)


LABEL_FORM = Form("label", parse_label, {".json": _from_dokimi})


def label_store(root: Path) -> Store:
    return Store(root / LABELLERS, LABEL_FORM)


def label_files(settings: Settings) -> list[Path]:
    return [] if settings.without_labels else label_store(settings.batch).files(settings.labels)


def majority(labels: Sequence[str]) -> str | None:
    """First `same point` against the rest, which is all that the figures use. None is a tie on that."""
    votes = Counter(labels)
    if 2 * votes[SAME] >= len(labels):
        return SAME if 2 * votes[SAME] > len(labels) else None
    finer = Counter(label for label in labels if label not in (SAME, NOT_SAME)).most_common()
    return finer[0][0] if finer and (len(finer) == 1 or finer[0][1] > finer[1][1]) else NOT_SAME


def find_pairs(batch: Batch, ids: Iterable[str]) -> dict[str, tuple[Cell, Pair]]:
    """Those of the pairs that the batch has today, in any scope."""
    wanted = set(ids)
    found = {pair.id: (cell, pair) for cell in batch.cells for pair in cell.credited if pair.id in wanted}
    for cell in batch.cells:
        if len(found) == len(wanted):
            break
        found |= {pair.id: (cell, pair) for pair in widest_pairs(cell) if pair.id in wanted}
    return {name: (cell, pair) for name, (cell, pair) in found.items() if pair.comment is not None}


def count_outdated(root: Path, named: Path | None) -> int:
    """The labelled pairs that the batch no longer has. A run refuses those, until `resheet` sets them aside."""
    store = label_store(root)
    try:
        labelled = {answer.item for answer in store.read(store.files(named)).standing}
    except Refusal:  # the run says what is wrong with that file
        return 0
    return len(labelled - find_pairs(scan_batch(root), labelled).keys()) if labelled else 0


def read_labels(paths: Sequence[Path], batch: Batch) -> Labels:
    store = label_store(batch.root)
    answers = store.read(paths)
    labelled = answers.standing
    found = find_pairs(batch, (answer.item for answer in labelled))
    for answer in labelled:
        if answer.item not in found:
            raise Refusal(
                f"{answer.origin.where}: {answer.origin.item} is not in the batch, or its text has changed since it "
                "was labelled. Run the resheet target with these settings to keep the labels that still apply, or run "
                "with labels=none."
            )
    refuse_crossed_rows(labelled, lambda _, ids: {name: found[name][1].finding_text or "" for name in ids}, batch)
    decided = answers.decide(majority)
    doubts = [*cautions(answers, decided), *about_a_stand_in(store, paths, answers)]
    by_texts = {_texts(found[name][1]): label for name, label in decided.values.items()}
    return Labels(decided, answers.people, paths, doubts, by_texts)
