"""Tables as people save them, and tables that are safe to open in a spreadsheet."""

import codecs
import contextlib
import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from samepoint.errors import Refusal
from samepoint.storage import files, grids
from samepoint.storage.grids import Grid, as_text

if TYPE_CHECKING:
    from pandas import DataFrame

_NUMBER = (int, float)
# Before Python 3.13, csv quotes a carriage return only if rows end in one. No guarded text holds the last character.
_END_OF_ROW = "\r\n\x01"
_ROWS_AT_A_TIME = 500
_HEADER_WITHIN = 50  # rows of titles and blanks that may stand above the header
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")  # with the quotes, so that guarding can be undone
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum)( \(.*\))?:?|\(\d+ rows?\)", re.IGNORECASE)
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class TableRow:
    """A row of a table: its values by lower-case column name, and where it stands for a message."""

    where: str
    values: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        if isinstance(value := self.values.get(column, ""), grids.Nested):
            raise Refusal(f"{self.where}: its {column} holds a list or a mapping. Give each value a row of its own.")
        return value.strip()


@dataclass(frozen=True)
class Frame:
    """A table that is already in memory. `stem` stands for a file's name."""

    stem: str
    rows: "DataFrame"

    def __str__(self) -> str:
        return f"the frame of {self.stem}"


TableSource = Path | Frame


@dataclass
class Reading:
    """How a person's files are to be read, and what was met in them."""

    encoding: str | None = None  # of files that are not Unicode
    assumed: dict[Path, str] = field(default_factory=dict)  # the encodings that nobody named
    left_out: Counter[str] = field(default_factory=Counter)
    texts_like_rows: list[str] = field(default_factory=list)  # where each stands
    is_guarded: bool = False  # samepoint may have written it, with a quote before what looks like a formula
    columns: set[str] = field(default_factory=set)  # of the latest table, as it names them
    columns_in_use: set[str] = field(default_factory=set)  # the same, once renamed

    def __post_init__(self) -> None:
        try:
            b"a".decode(self.encoding or "utf-8", "ignore")
        except LookupError:
            raise Refusal(f"{self.encoding} is not an encoding. Give one such as gbk, shift_jis or cp1251.") from None


def read_text(path: Path, reading: Reading | None = None) -> str:
    """By its byte order mark, else UTF-8, else as `reading` says. Guessing from the content misreads short files."""
    from bs4.dammit import UnicodeDammit

    named = reading.encoding if reading else None
    if not (content := files.read_bytes(path)):  # the library would log that it cannot decode it
        return ""
    decoded = UnicodeDammit(content, user_encodings=["utf-8", named or "cp1252"])
    used = codecs.lookup(decoded.original_encoding or "utf-8").name
    if reading and (not used.startswith("utf") or decoded.contains_replacement_characters):
        if not named:
            reading.assumed[path] = "Windows-1252" if used == "cp1252" else used
        elif used != codecs.lookup(named).name or decoded.contains_replacement_characters:
            raise Refusal(f"{path}: is neither Unicode nor {named}. Give its encoding, or save it as UTF-8.")
    return decoded.unicode_markup or ""


def read_table(
    table: TableSource,
    required: Sequence[str],
    reading: Reading | None = None,
    renames: Mapping[str, str] | None = None,
) -> list[TableRow]:
    """The rows below the first header that has the required columns. `renames` gives our name for a column."""
    reader = _Reader(required, reading or Reading(), renames)
    if isinstance(table, Frame):
        rows = table.rows.astype(object).where(table.rows.notna(), None).itertuples(index=False, name=None)
        grid = ([as_text(value) for value in row] for row in itertools.chain([tuple(table.rows.columns)], rows))
        return reader.first_of(table, [(str(table), grid)])
    if table.suffix.lower() == ".xlsx":
        return reader.only_sheet(table)
    text = read_text(table, reading)
    if table.suffix.lower() in (".jsonl", ".ndjson", ".json"):
        return reader.json_records(table, text)
    return reader.first_of(table, ((str(table), grids.separated(text, separator)) for separator in grids.SEPARATORS))


class _Reader:
    def __init__(self, required: Sequence[str], reading: Reading, renames: Mapping[str, str] | None) -> None:
        self.required, self.reading, self.renames = required, reading, renames or {}
        self.can_rename = renames is not None
        self.closest: set[str] = set()

    def _names(self, cells: Iterable[str]) -> list[str]:
        """A renamed column takes the place of one that has our name already."""
        own = [cell.strip().lower() for cell in cells]
        taken = {self.renames[name] for name in own if name in self.renames}
        return [self.renames.get(name, f"the file's own {name}" if name in taken else name) for name in own]

    def _header(self, grid: Grid) -> tuple[int, list[str], int] | None:
        """Its row, its cells, and the rows above it that are not blank."""
        above = 0
        with contextlib.suppress(csv.Error):  # the wrong separator can unbalance the quotes
            for number, cells in enumerate(itertools.islice(grid, _HEADER_WITHIN), 1):
                found = set(self._names(cells)) & set(self.required)
                self.closest = max(self.closest, found, key=len)
                if len(found) == len(self.required):
                    return number, cells, above
                above += bool("".join(cells).strip())
        return None

    def _lacks(self, table: TableSource) -> Refusal:
        missing = " or ".join(name for name in self.required if name not in self.closest)
        other_way = ", or give yours with --column OURS=THEIRS" if self.can_rename else ""
        way_out = f"Name the columns {', '.join(self.required)}{other_way}."
        return Refusal(f"{table}: has no column named {missing}. {way_out}")

    def first_of(self, table: TableSource, candidates: Iterable[tuple[str, Grid]]) -> list[TableRow]:
        """Of several ways to read it, the one whose header comes first: a later one is a line in some text."""
        found = [(header, place, grid) for place, grid in candidates if (header := self._header(grid))]
        if not found:
            raise self._lacks(table)
        header, place, grid = min(found, key=lambda way: way[0][0])
        return list(self._below(place, grid, *header))

    def only_sheet(self, path: Path) -> list[TableRow]:
        sheets = {f"{path}, sheet {title}": rows for title, rows in grids.worksheets(path).items() if any(rows)}
        found = [place for place, rows in sheets.items() if self._header(iter(rows))]
        if len(found) > 1:
            raise Refusal(f"{found[0]} and {found[1]} both hold the table. Keep one of the two sheets.")
        self.reading.left_out["other sheets of a workbook"] += len(sheets) - len(found)
        return self.first_of(path, [(place, iter(sheets[place])) for place in found])

    def _note_columns(self, cells: Sequence[str]) -> None:
        self.reading.columns = {cell.strip().lower() for cell in cells}
        self.reading.columns_in_use = set(self._names(cells))

    def _below(self, place: str, grid: Grid, at: int, titles: list[str], above: int) -> Iterator[TableRow]:
        header = self._names(titles)
        for name, uses in Counter(header).items():
            if name and uses > 1:
                raise Refusal(f"{place}, row {at}: two columns are named {name}. Rename or remove one.")
        self._note_columns(titles)
        self.reading.left_out["rows above a header"] += above
        wanted = {title.strip().lower() for title, name in zip(titles, header, strict=True) if name in self.required}
        unnamed = [index for index, name in enumerate(header) if not name]
        number, group = at, ""
        try:
            for number, cells in enumerate(grid, at + 1):
                is_a_header = wanted <= {cell.strip().lower() for cell in cells if len(cell) < 200}
                if is_a_header and [*filter(None, self._names(cells))] != [*filter(None, header)][: len(cells)]:
                    raise Refusal(f"{place}, row {number}: is a header with other columns. Give each table a file.")
                if is_a_header or "".join(cells).strip() in ("", "```"):  # a pasted table ends with its fence
                    continue
                if _is_a_row_of_totals(cells, group):
                    self.reading.left_out["rows of totals"] += 1
                    continue
                if "".join(cells[len(header) :]).strip():
                    raise Refusal(
                        f"{place}, row {number}: has more values than the header. Quote texts with separators."
                    )
                if stray := sum(bool(cells[index].strip()) for index in unnamed if index < len(cells)):
                    self.reading.left_out["values in columns with no name"] += stray
                if isinstance(cells, grids.LikeRows):
                    self.reading.texts_like_rows.append(f"{place}, row {number}")
                group = cells[0].strip()
                values = map(unguard, cells) if self.reading.is_guarded else cells
                yield TableRow(f"{place}, row {number}", dict(zip(header, values, strict=False)))
        except grids.CutShort:
            raise Refusal(
                f"{place}, row {number}: the file ends in the middle of this row. Export it again, or if it is whole, "
                "end it with a line break."
            ) from None
        except csv.Error as error:
            raise Refusal(
                f"{place}, row {number + 1}: {error}. Close or double its quotation marks, or save the file as .xlsx."
            ) from None

    def json_records(self, path: Path, content: str) -> list[TableRow]:
        lines = []
        titles: dict[str, None] = {}
        for number, record in enumerate(files.json_values(path, content), 1):
            where = f"{path}, record {number}"
            if not isinstance(record, dict):
                raise Refusal(f"{where}: is not a JSON object. Give a list of objects, or one on each line.")
            titles |= dict.fromkeys(record)
            lines.append(TableRow(where, dict(zip(self._names(record), map(as_text, record.values()), strict=True))))
        self._note_columns(list(titles))
        self.closest = self.reading.columns_in_use
        if not self.closest.issuperset(self.required):
            raise self._lacks(path)
        return lines


def _is_a_row_of_totals(cells: Sequence[str], group: str) -> bool:
    """Excel names a subtotal after its group, which is the first value of the row above."""
    title = cells[0].strip().removeprefix(f"{group} ")
    beside = "".join(cells[1:])
    opens_as_a_total = _TOTAL.fullmatch(title.partition(" ")[0])  # as `Total cost` does, and a pull request's title may
    is_named_so = _TOTAL.fullmatch(title) or (opens_as_a_total and any(map(str.isdigit, beside)))
    return bool(is_named_so) and not any(map(str.isalpha, beside))


def without_controls(text: str) -> str:
    return text if text.isprintable() else _CONTROL.sub("\ufffd", text)


def guard(value: object) -> object:
    """Text that a spreadsheet shows and does not run."""
    if not isinstance(value, str):
        return value
    return ("'" if _FORMULA.match(value) else "") + without_controls(value)


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def format_table(rows: Iterable[Mapping[str, object]], columns: Sequence[str], separator: str = "\t") -> str:
    """A null is an empty field."""
    text = io.StringIO()
    lines = [columns, *([row.get(column) for column in columns] for row in rows)]
    csv.writer(text, delimiter=separator, lineterminator=_END_OF_ROW).writerows(
        [_field(value) for value in line] for line in lines
    )
    return text.getvalue().replace(_END_OF_ROW, "\n")


def table_parts(rows: Iterable[Mapping[str, object]], columns: Sequence[str]) -> Iterator[str]:
    """The same as a .tsv, some rows at a time, since the largest tables hold every text of a batch."""
    import pandas as pd

    yield format_table((), columns)
    left = iter(rows)
    while part := list(itertools.islice(left, _ROWS_AT_A_TIME)):
        frame = pd.DataFrame([[_field(row.get(column)) for column in columns] for row in part], dtype=object)
        yield frame.to_csv(sep="\t", header=False, index=False, lineterminator=_END_OF_ROW).replace(_END_OF_ROW, "\n")


def _field(value: object) -> object:
    return value if value is None or isinstance(value, _NUMBER) else _safe_text(str(value))


@lru_cache(maxsize=4096)  # a text stands in many pairs
def _safe_text(text: str) -> str:
    return str(guard(text))
