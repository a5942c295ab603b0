"""Tables as people save them, and tables that are safe to open in a spreadsheet."""

import contextlib
import csv
import io
import itertools
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from samepoint import files
from samepoint.errors import Refusal

if TYPE_CHECKING:
    from pandas import DataFrame

_SEPARATORS = "\t,;|"
_HEADER_WITHIN = 50  # rows of titles and blanks that may stand above the header
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")  # with the quotes, so that guarding can be undone
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

Grid = Iterator[list[str]]


@dataclass(frozen=True)
class Line:
    """A row of a table: its values by lower-case column name, and where it stands for a message."""

    where: str
    values: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        return self.values.get(column, "").strip()


@dataclass(frozen=True)
class Frame:
    """A table that is already in memory."""

    name: str
    rows: "DataFrame"

    def __str__(self) -> str:
        return self.name


Table = Path | Frame


def read_text(path: Path) -> str:
    """By its byte order mark, else UTF-8, else Windows-1252. Guessing from the content misreads short files."""
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(files.read_bytes(path), user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


def read_table(path: Table, required: Sequence[str]) -> list[Line]:
    """The rows below the first header that has the required columns."""
    if isinstance(path, Frame):
        header = [str(name).strip().lower() for name in path.rows.columns]
        if missing := [name for name in required if name not in header]:
            raise _lacks(path.name, missing, required)
        rows = path.rows.astype(object).where(path.rows.notna(), None).itertuples(index=False, name=None)
        return list(_below_header(path.name, 0, header, ([_text(one) for one in row] for row in rows), required))
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
        return _json_lines(path, required)
    found = []
    closest: set[str] = set()
    for place, grid in _sheets(path) if path.suffix.lower() == ".xlsx" else _separated(path):
        with contextlib.suppress(csv.Error):  # the wrong separator can unbalance the quotes
            for number, cells in enumerate(itertools.islice(grid, _HEADER_WITHIN), 1):
                header = [cell.strip().lower() for cell in cells]
                closest = max(closest, set(header) & set(required), key=len)
                if set(required) <= set(header):
                    found.append((place, number, header, grid))
                    break
    if not found:
        raise _lacks(str(path), [name for name in required if name not in closest], required)
    if len(found) > 1 and path.suffix.lower() == ".xlsx":
        raise Refusal(f"{found[0][0]} and {found[1][0]} both hold the table. Keep one of the two sheets.")
    return list(_below_header(*found[0], required))


def _lacks(place: str, missing: Sequence[str], required: Sequence[str]) -> Refusal:
    return Refusal(f"{place}: has no column named {' or '.join(missing)}. Name the columns {', '.join(required)}.")


def _below_header(place: str, at: int, header: list[str], grid: Grid, required: Sequence[str]) -> Iterator[Line]:
    for name in header:
        if name and header.count(name) > 1:
            raise Refusal(f"{place}, row {at}: two columns are named {name}. Rename or remove one.")
    number = at
    try:
        for number, cells in enumerate(grid, at + 1):
            repeats_header = all(name in (cell.strip().lower() for cell in cells) for name in required)
            if repeats_header or not "".join(cells).strip():
                continue
            if "".join(cells[len(header) :]).strip():
                raise Refusal(f"{place}, row {number}: has more values than the header. Quote texts with separators.")
            yield Line(f"{place}, row {number}", dict(zip(header, cells, strict=False)))
    except csv.Error as error:
        raise Refusal(f"{place}, row {number + 1}: {error}. Close or double its quotation marks.") from None


def _separated(path: Path) -> Iterator[tuple[str, Grid]]:
    text = read_text(path)
    csv.field_size_limit(files.MAX_BYTES)
    for separator in _SEPARATORS:
        yield str(path), _split(text, separator)


def _split(text: str, separator: str) -> Grid:
    # An unclosed quote swallows every later row; it shows as swallowing this last one too.
    end = "\0end"
    for cells in csv.reader(io.StringIO(f"{text}\n{end}", newline=""), delimiter=separator, skipinitialspace=True):
        if cells == [end]:
            return
        if cells and cells[-1].endswith(end):
            raise csv.Error("a quotation mark is never closed")
        yield cells


def _sheets(path: Path) -> Iterator[tuple[str, Grid]]:
    import zipfile

    import openpyxl

    data = io.BytesIO(files.read_bytes(path))
    try:
        if sum(part.file_size for part in zipfile.ZipFile(data).infolist()) > 4 * files.MAX_BYTES:
            raise ValueError("it unpacks to more than 256 MiB")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            book = openpyxl.load_workbook(data, data_only=True, read_only=True)
            grids = {}
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs record a wrong size
                grids[sheet.title] = [[_text(value) for value in row] for row in sheet.iter_rows(values_only=True)]
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise Refusal(f"{path}: cannot be read as a workbook ({error}). Save it again as .xlsx or .csv.") from None
    for title, grid in grids.items():
        yield f"{path}, sheet {title}", iter(grid)


def _json_lines(path: Path, required: Sequence[str]) -> list[Line]:
    lines = []
    for number, text in enumerate(re.split("\r\n?|\n", read_text(path)), 1):
        if text.strip():
            where = f"{path}, line {number}"
            record = files.parse_json(Path(where), text)
            if not isinstance(record, dict):
                raise Refusal(f"{where}: is not a JSON object. Write one object on each line.")
            lines.append(Line(where, {key.strip().lower(): _text(value) for key, value in record.items()}))
    if missing := [name for name in required if not any(name in line.values for line in lines)]:
        raise _lacks(str(path), missing, required)
    return lines


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def without_controls(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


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
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    guarded = lru_cache(maxsize=4096, typed=True)(guard)  # a text stands in many pairs
    writer.writerow(map(guard, columns))
    for row in rows:
        writer.writerow([guarded(one) if isinstance(one, str) else one for one in map(row.get, columns)])
    return text.getvalue()
