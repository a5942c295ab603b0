"""A person's tables, under their names for our columns, and the values that every such table has."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache

from samepoint.doubts import Doubt, DoubtKind
from samepoint.errors import Refusal
from samepoint.importers.imported import Imported, span_between
from samepoint.records import BLANKS, Span
from samepoint.storage.tabular import TableRow, TableSource, read_table
from samepoint.wording import count, did_you_mean

PLACE = ("file", "line", "start_line", "end_line", "original_line", "original_start_line")

_STAND_IN_DAYS = "1971"  # programs write 1970-01-01 or 1900-01-01 for no date
_RANGE = re.compile(r"L?(\d{1,9})(?:\s*(?:[-\u2013\u2014]|\.\.|to)\s*L?(\d{1,9}))?", re.IGNORECASE)


def _renaming(option: str) -> tuple[str, str]:
    ours, _, theirs = option.lower().partition("=")
    return ours.strip(), theirs.strip()


class Tables:
    """`known` are the columns that can be renamed."""

    def __init__(self, imported: Imported, known: Sequence[str]) -> None:
        self.imported = imported
        self._renames = list(map(_renaming, imported.habits.column))
        self._seen: set[str] = set()
        for ours, theirs in self._renames:
            if ours not in known or not theirs:
                names = ", ".join(dict.fromkeys(known))
                raise Refusal(f"--column {ours}={theirs}: write OURS=THEIRS, where OURS is one of {names}.")

    def lines(self, table: TableSource, columns: Sequence[str], required: int = 2) -> list[TableRow]:
        """The first of `columns` are those that it must have."""
        spellings = {ours.replace("_", joint): ours for ours in columns if "_" in ours for joint in ("", " ", "-")}
        names = spellings | {theirs: ours for ours, theirs in self._renames if ours in columns}
        lines = read_table(table, columns[:required], self.imported.reading, names)
        self._seen |= self.imported.reading.columns
        return lines

    def check(self) -> None:
        """Once all of them are read."""
        for ours, theirs in map(_renaming, self.imported.given.get("column", ())):
            if theirs not in self._seen:
                near = did_you_mean(theirs, self._seen) or "Check its name."
                raise Refusal(f"--column {ours}={theirs}: no file has a column named {theirs}. {near}")
        if places := self.imported.reading.texts_like_rows:
            cause = f"The lines of {count(len(places), 'text')} look like rows, as in {places[0]}."
            way_out = "If a stray quotation mark joined them, double it. If not, save the file as .xlsx or .jsonl."
            self.imported.doubts.append(Doubt(DoubtKind.UNREAD_TEXTS, (), f"{cause} {way_out}"))

    def note_date(self, line: TableRow) -> None:
        """A pull request's date is the earliest in its rows. A later one may be the day on which a bot was run."""
        if line["date"].lower() in BLANKS:
            return
        if (day := _day(line["date"])) is None:
            raise Refusal(
                f"{line.where}: date is `{line['date'][:40]}`, which does not tell one day. Write YEAR-MONTH-DAY, "
                "such as 2026-11-01, or rename the column."
            )
        known = self.imported.task_attributes.setdefault(line["task"], {})
        known["date"] = min(day, known.get("date", day))


@lru_cache(maxsize=1024)
def _day(text: str) -> str | None:
    """In UTC. None if a part is missing, or if day and month could be either way round."""
    from dateutil import parser

    try:
        readings = [datetime.fromisoformat(text)]
    except ValueError:
        may_lead_with_its_day = not re.match(r"\d{4}", text)
        try:
            readings = [
                parser.parse(text[:100], default=datetime(2001, 1, 1)),
                parser.parse(text[:100], default=datetime(2002, 3, 2), dayfirst=may_lead_with_its_day),
            ]
        except (ValueError, OverflowError):
            return None
    days = {(one.astimezone(UTC) if one.tzinfo else one).date().isoformat() for one in readings}
    return days.pop() if len(days) == 1 and min(days) > _STAND_IN_DAYS else None


def has_any(line: TableRow, columns: Sequence[str]) -> bool:
    return any(line.values.get(column, "").strip().lower() not in BLANKS for column in columns)


def required(line: TableRow, column: str) -> str:
    if not line[column]:
        raise Refusal(f"{line.where}: has no {column}. Fill it in on every row.")
    return line[column]


def lines_of(line: TableRow) -> tuple[int | None, tuple[Span, ...]]:
    """As on GitHub, `line` ends the range that start_line begins, and an outdated row has only original ones."""
    if line["line"].isdecimal() and len(line["line"]) < 10 and not (line["start_line"] or line["end_line"]):
        return int(line["line"]) or None, ()  # as in most rows
    if not has_any(line, ("line", "start_line", "end_line")):
        first, last = (whole_number(line, column) for column in ("original_start_line", "original_line"))
        return last or first or None, span_between(first, last)
    if written := _RANGE.fullmatch(line["line"]):
        number, last = int(written[1]), int(written[2] or 0)
    else:
        number, last = whole_number(line, "line") or 0, 0
    first, last = whole_number(line, "start_line") or number, whole_number(line, "end_line") or last or number
    return number or first or last or None, span_between(first, last)


def whole_number(line: TableRow, column: str) -> int | None:
    if line[column].lower() in BLANKS:
        return None
    # 12.0 is what a column with blanks becomes in pandas; 1.000 could be one or a thousand.
    if match := re.fullmatch(r"(\d{1,9})(?:[.,]00?)?", line[column]):
        return int(match[1])
    if re.fullmatch(r"\d(\.\d+)?[eE]\+?0?\d", line[column]) and float(line[column]).is_integer():
        return int(float(line[column]))
    raise Refusal(f"{line.where}: {column} is `{line[column][:40]}`. Write one whole number in plain digits.")
