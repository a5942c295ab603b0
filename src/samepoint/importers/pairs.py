"""A table of pairs, to be judged as they are listed. With labels, a run measures the judge."""

import argparse
from pathlib import Path

from samepoint.importers.imported import Comment, Imported, ImportedReview, plain_text
from samepoint.records import UNSPECIFIED, Row, Thread, parse_label
from samepoint.storage.files import digest
from samepoint.storage.tabular import read_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="columns: comment, finding; optional: group, label")


def read(args: argparse.Namespace, imported: Imported) -> None:
    """A group is a task, so that intervals respect it; each pair is a cell, so that no scope crosses two rows."""
    for line in read_table(args.file, ("comment", "finding"), imported.reading):
        comment, finding = plain_text(line["comment"]), plain_text(line["finding"])
        label = parse_label(line["label"], line.where)
        if not comment or not finding:
            imported.left_out["rows that lack a text"] += 1
            continue
        task = line["group"] or f"comment-{digest(comment)[:8]}"
        threads, findings = (Thread("", "", None, comment),), (Comment("", None, finding),)
        row = Row("pairs", UNSPECIFIED)
        imported.reviews.append(ImportedReview(task, row, 1, threads, findings, listed=True, label=label))
    imported.did_not_use("columns", imported.reading.columns - {"", "comment", "finding", "group", "label"})
