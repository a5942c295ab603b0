"""From listed pairs to a batch. They have no reviewers, places or shared comments, and take their own path."""

from functools import partial

from samepoint.importers import account, next_step
from samepoint.importers.doubles import task_lookalikes
from samepoint.importers.imported import Imported
from samepoint.importers.importing import Options, opened_batch
from samepoint.importers.pairs.labels import write_labels
from samepoint.importers.pairs.listed import ListedPair, name_pairs
from samepoint.importers.texts import cleaned_texts
from samepoint.importers.writer import write_batch


def make_batch(imported: Imported, options: Options, program: str) -> list[str]:
    """Returns the lines to show."""
    pairs = _cleaned(imported)
    imported.doubts += task_lookalikes("groups", {pair.task for pair in pairs})
    with opened_batch(imported, options) as earlier:
        before = {cell.name: ListedPair.in_cell(cell) for cell in earlier.cells}
        given = {(pair.task, pair.texts) for pair in pairs}
        staying = {name: old for name, old in before.items() if options.adds and (old.task, old.texts) not in given}
        cells = name_pairs([*pairs, *staying.values()], before)
        labels = partial(write_labels, imported, cells, earlier.marker.labels)
        written = write_batch(imported, earlier, cells, staying.keys(), labels, options.processes)
    amounts = {
        "pair": len(pairs),
        "group": len({pair.task for pair in pairs}),
        "label": sum(bool(pair.label) for pair in pairs),
    }
    return [
        *account.what_was_done(imported, written, amounts, "pair", []),
        *next_step.advice_for_pairs(imported.out, program),
    ]


def _cleaned(imported: Imported) -> list[ListedPair]:
    listed = [pair for pair in imported.reviews if isinstance(pair, ListedPair)]
    texts = cleaned_texts(imported, [text for pair in listed for text in pair.texts])
    kept = []
    for pair in listed:
        comment, finding = (texts[text] for text in pair.texts)
        if comment.text and finding.is_review:
            kept.append(ListedPair.of(pair.task, comment.text, finding.text, pair.label, pair.note))
        else:
            kind = (
                "labels of pairs that lost a text in cleaning" if pair.label else "pairs that lost a text in cleaning"
            )
            imported.leave_out(f"{kind}, which --raw keeps", pair.task, pair.texts[1])
    imported.did_not_use("groups with no pair left", {pair.task for pair in listed} - {pair.task for pair in kept})
    imported.reviews = list(kept)
    return kept
