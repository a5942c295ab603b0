"""The rows of a table of pairs."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from samepoint.doubts import Doubt, DoubtKind
from samepoint.errors import Refusal
from samepoint.importers.doubles import Occurrence, check_repeats
from samepoint.importers.imported import Imported, plain_text
from samepoint.importers.pairs.listed import ListedPair
from samepoint.model_marks import joined_notes, with_marks
from samepoint.records import SAME, parse_label
from samepoint.storage.files import digest
from samepoint.storage.tabular import TableRow, read_table
from samepoint.wording import count

_COLUMNS = {"", "comment", "finding", "group", "label", "note", "notes"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="columns: comment, finding; optional: group, label, note")


def read(args: argparse.Namespace, imported: Imported) -> None:
    labels: dict[tuple[str, str], str] = {}
    contradicted, occurrences = [], []
    lines = read_table(args.file, ("comment", "finding"), imported.reading)
    if "finding_text" in imported.reading.columns:  # as in a run's pairs.tsv, whose `finding` is a number
        raise Refusal(f"{args.file}: has both finding and finding_text. Keep the one with the text, named finding.")
    _refuse_blank_groups(lines)
    for line in lines:
        comment, finding = plain_text(line["comment"]), plain_text(line["finding"])
        label = parse_label(line["label"], line.where)
        if not comment or not finding:
            imported.leave_out("rows that lack a text", line.where, comment or finding)
            continue
        if label and (labels.setdefault((comment, finding), label) == SAME) != (label == SAME):
            contradicted.append(line.where)
        task = line["group"] or f"comment-{digest(comment)[:8]}"
        occurrences.append(Occurrence((task, comment, finding), args.file, line.where))
        note = with_marks(joined_notes([line["note"], line["notes"]]), line.values)
        imported.reviews.append(ListedPair.of(task, comment, finding, label, note))
    if not imported.reviews:
        raise Refusal(f"{args.file}: holds no pair. Give each a row, with a text under comment and under finding.")
    if contradicted:
        sentence = (
            f"In {count(len(contradicted), 'row')} a pair is labelled otherwise than in an earlier one, and both "
            f"count. The first is {contradicted[0]}. Keep one label for each pair."
        )
        imported.doubts.append(Doubt(DoubtKind.CONFLICTING_ANSWERS, (), sentence))
    imported.notes += check_repeats("pair", occurrences)
    imported.did_not_use("columns", imported.reading.columns - _COLUMNS)


def _refuse_blank_groups(lines: Sequence[TableRow]) -> None:
    """Merged cells are saved so. As groups of their own, the blanks would narrow every interval."""
    blank = next((line for line in lines if line["comment"] and line["finding"] and not line["group"]), None)
    if blank and any(line["group"] for line in lines):
        raise Refusal(f"{blank.where}: has no group, and other rows have one. Fill it in on every row, or on none.")
