"""People's comments in a table."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from samepoint.doubts import Doubt, DoubtKind
from samepoint.errors import Refusal
from samepoint.importers.columns import PLACE, Tables, has_any, lines_of, required
from samepoint.importers.doubles import Occurrence, check_repeats, refuse_given_twice
from samepoint.importers.imported import plain_text
from samepoint.records import Thread
from samepoint.storage.tabular import TableRow, TableSource
from samepoint.wording import count

THREAD_COLUMNS = ("task", "comment", "id", *PLACE, "diff_hunk", "date")


class TabledThread(NamedTuple):
    line: TableRow
    thread: Thread | None  # None for a row with no comment


def read_threads(
    tables: Tables, sources: Sequence[TableSource], columns: Sequence[str] = THREAD_COLUMNS, needed: int = 2
) -> list[TabledThread]:
    """The first `needed` of `columns` must be there. A column that is none of them is an attribute."""
    refuse_given_twice(sources)
    rows, ids, kept, occurrences = [], set(), set[str](), []
    for source, line in ((table, row) for table in sources for row in tables.lines(table, columns, needed)):
        task = required(line, "task")
        tables.note_date(line)
        if not line["comment"]:
            rows.append(TabledThread(line, None))
            continue
        if line["id"] and (task, line["id"]) in ids:
            raise Refusal(f"{line.where}: {task} already has a comment {line['id']}. Give each its own id.")
        ids.add((task, line["id"]))
        others = {name: value.strip() for name, value in line.values.items() if name and name not in columns}
        attributes = {name: value for name, value in others.items() if value}
        kept |= attributes.keys()
        number, spans = lines_of(line)
        comment, code = plain_text(line["comment"]), plain_text(line["diff_hunk"]) or None
        occurrences.append(Occurrence((task, comment), source, line.where, line["file"], number, line["id"]))
        thread = Thread(line["id"], line["file"], number, comment, code, spans, tuple(attributes.items()))
        rows.append(TabledThread(line, thread))
    # A pull request on which people found nothing has one bare row.
    per_task, blank = Counter(row.line["task"] for row in rows), [row.line for row in rows if not row.thread]
    if damaged := [line for line in blank if per_task[line["task"]] > 1 or has_any(line, (*PLACE, "id", "diff_hunk"))]:
        sentence = f"The comment is missing in {count(len(damaged), 'row')}, as in {damaged[0].where}."
        tables.imported.doubts.append(
            Doubt(DoubtKind.UNREAD_TEXTS, (), f"{sentence} Restore the texts, or remove the rows.")
        )
    tables.imported.notes += check_repeats("comment", occurrences)
    if kept:
        tables.imported.notes.append(f"Kept as the comments' attributes, for by=: {', '.join(sorted(kept))}.")
    return rows
