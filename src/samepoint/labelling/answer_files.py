"""Files of answers: a person's sheet as they saved it, and the files that the pages write."""

import contextlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from samepoint.errors import Refusal
from samepoint.labelling.answers import Answer, Origin, Role, Seen, Voice
from samepoint.labelling.names import voice_of
from samepoint.model_marks import marks_a_model, with_marks
from samepoint.records import LABELS, NOT_SAME, RATINGS
from samepoint.storage import tabular

TABLE_SUFFIXES = (".tsv", ".txt", ".csv", ".xlsx")
_WORDS = frozenset((*LABELS, NOT_SAME, *RATINGS, "y", "n", "yes", "no"))
_FEWEST_MISPLACED = 4  # a note or two may well say only `unsure`


@dataclass(frozen=True)
class FileRow:
    """A row of a file, before it is known whose it is."""

    where: str
    name: str  # how the file names the item
    item: str
    value: str | None
    note: str
    time: str = ""
    seen: Seen | None = None
    text: str = ""


@dataclass(frozen=True)
class Form:
    """What a kind of answer is called, and how its files are read."""

    column: str
    parse: Callable[[str, str], str | None]  # a value as it is typed, and where; None is a blank
    readers: Mapping[str, Callable[[Path], Iterable[FileRow]]] = field(default_factory=dict)  # of other suffixes

    def is_an_answer(self, text: str) -> bool:
        with contextlib.suppress(Refusal):
            return bool(self.parse(text, ""))
        return False

    @property
    def suffixes(self) -> tuple[str, ...]:
        return *TABLE_SUFFIXES, *self.readers

    @property
    def columns(self) -> tuple[str, ...]:
        return "id", self.column, "note", "time", f"sheet_{self.column}", "sheet_time"


def as_noted(voice: Voice, note: str) -> Voice:
    return replace(voice, by_model=True) if voice.role is Role.VOTE and marks_a_model(note) else voice


def read_file(path: Path, form: Form, is_sheet: bool = False) -> list[Answer]:
    """Blank rows too, since a blank in the sheet can take back what a page saw there."""
    if path.suffix.lower() not in form.suffixes:
        raise Refusal(f"{path}: {form.column}s are read from {', '.join(form.suffixes)}. Save it as one of those.")
    if not path.exists():
        raise Refusal(f"{path}: no such file. Name the labels file, or run with labels=none.")
    reader, voice, answers = form.readers.get(path.suffix.lower()), voice_of(path), []
    for entry in reader(path) if reader else _from_table(path, form):
        if entry.value and not entry.item:
            raise Refusal(f"{entry.where}: has a {form.column} and no id. Restore the id, or remove the row.")
        answer = Answer(
            voice=as_noted(voice, entry.note),
            item=entry.item,
            value=entry.value,
            note=entry.note,
            origin=Origin(path, entry.where, entry.name, is_sheet, entry.text),
            time=read_time(entry.time),
            seen=entry.seen,
            takes_back=entry.value is None and bool(entry.time),
        )
        answers.append(answer)
    return answers


def _from_table(path: Path, form: Form) -> Iterator[FileRow]:
    rows = tabular.read_table(path, ("id", form.column))
    _refuse_another_column(path, rows, form)
    for row in rows:
        seen = None
        if seen_at := read_time(row["sheet_time"]):
            seen = Seen(form.parse(row[f"sheet_{form.column}"], row.where), seen_at)
        value = form.parse(row[form.column], row.where)
        note = with_marks(tabular.unguard(row["note"] or row["notes"]), row.values)
        yield FileRow(
            row.where, row["id"], row["id"].lower(), value, note, row["time"], seen, row["text"] or row["finding_text"]
        )


def _refuse_another_column(path: Path, rows: Sequence[tabular.TableRow], form: Form) -> None:
    if not rows or "note" not in rows[0].values or any(row[form.column] for row in rows):
        return
    answers = Counter(name for row in rows for name, text in row.values.items() if text.strip().lower() in _WORDS)
    for name, times in answers.most_common(1):
        if times >= _FEWEST_MISPLACED and name != f"sheet_{form.column}":
            raise Refusal(
                f"{path}: its {form.column}s stand in the column {name}. Move them to the column {form.column}."
            )


def read_time(text: str) -> datetime | None:
    """With the year first, and in UTC unless it says otherwise. Day and month in another order cannot be told apart."""
    # Version 2 put a 0 after a time for each answer that had to follow it.
    written = re.fullmatch(r"(\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:.*?)(?:Z(0*)| ?UTC)?", text.upper())
    if not written:
        return None
    try:
        time = datetime.fromisoformat(written[1].replace("/", "-"))
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC) + timedelta(microseconds=len(written[2] or ""))
    except (ValueError, OverflowError):
        return None


def write_time(time: datetime) -> str:
    return time.isoformat(timespec="microseconds").replace("+00:00", "Z")


def format_file(answers: Iterable[Answer], form: Form) -> bytes:
    def row(answer: Answer) -> dict[str, object]:
        note = answer.note.replace("\t", " ")  # a tab could be taken for a stray quotation mark's work
        time = answer.time and write_time(answer.time)
        seen = (answer.seen.value, write_time(answer.seen.time)) if answer.seen else (None, None)
        return dict(zip(form.columns, (answer.item, answer.value, note, time, *seen), strict=True))

    return tabular.format_table(map(row, answers), form.columns).encode("utf-8-sig", "replace")
