"""A saved table's cells, row by row: from separated text, or from a workbook."""

import csv
import io
import itertools
import re
import warnings
from collections import deque
from collections.abc import Collection, Iterator
from pathlib import Path
from string import digits
from typing import Any

from samepoint.errors import Refusal
from samepoint.storage import files

Grid = Iterator[list[str]]

_ROWS_FOR_A_WIDTH = 6  # a program writes rows of one width, and a person may not
SEPARATORS = "\t,;|"
_LONE_RETURNS = re.compile(r"(?<!\r)\r+(?![\r\n]|\Z)")
_FOR_A_RETURN = "\0return"
WORKBOOK_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
# A script writes a formula and calculates nothing. Its text is then all that the cell holds, and it is not blank.
_FORMULA_WITH_NO_VALUE = re.compile(rb'<c (?![^>]*t="str")[^>]*><f>[^<]*</f>(<v ?/>|<v></v>)?</c>')


class Nested(str):
    """The text of a list or a mapping, which a frame or JSON can hold where one value belongs."""

    values: tuple[object, ...]


class LikeRows(list[str]):
    """A row with a text whose further lines have the form of rows, though not of this table's."""


class CutShort(csv.Error):
    """The text ends in the middle of a row."""


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Collection) and not isinstance(value, bytes):
        nested = Nested(value)
        nested.values = tuple(value)
        return nested
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def separated(text: str, separator: str) -> Grid:
    """Raises csv.Error where a stray quotation mark has swallowed rows."""
    csv.field_size_limit(files.MAX_BYTES)
    end = "\0end"  # an unclosed quote swallows every later row, and so this last one too
    # Before Python 3.13, a writer whose rows end in \n leaves a text's \r unquoted. There it ends no row.
    has_returns = bool(re.search(r"\r[^\n]", text) and re.match(r"[^\r\n]*\r?\n", text))
    text = _LONE_RETURNS.sub(lambda returns: _FOR_A_RETURN * len(returns[0]), text) if has_returns else text
    lines, again = itertools.tee(io.StringIO(f"{text}\n{end}", newline=""))
    reader, first = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    widths = deque[int](maxlen=_ROWS_FOR_A_WIDTH)
    for cells in reader:
        row_lines = list(itertools.islice(again, reader.line_num - first))
        if cells == [end]:
            *above, last = widths
            if len(widths) == widths.maxlen and min(above) == max(above) > last > 0 and text[-1] not in "\r\n":
                raise CutShort
            return
        widths.append(len(cells))
        if cells and cells[-1].endswith(end):
            raise csv.Error("a quotation mark is never closed")
        first = reader.line_num
        cells = [cell.replace(_FOR_A_RETURN, "\r") for cell in cells] if has_returns else cells
        yield cells if len(row_lines) == 1 else _checked(row_lines, cells, separator)


def _checked(lines: list[str], cells: list[str], separator: str) -> list[str]:
    """Two stray quotation marks can make the same bytes as a text of several lines. Each of those is then a row."""
    swallowed = csv.Error("a quotation mark opens a text that runs on over the next rows")
    try:
        next(csv.reader([*lines[:-1], lines[-1].rstrip()], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        raise swallowed from None
    if lines[-1].endswith("\r\n") and not lines[0].endswith("\r\n"):  # so the earlier breaks end no row
        return cells
    column = next(index for index, cell in enumerate(cells) if "\n" in cell or "\r" in cell)
    own, *further = (line.rstrip("\r\n").split(separator) for line in lines if line.strip())
    keys = range(column) or range(1 - len(cells), 0)  # the columns before the text, or else after it

    def has_the_form(parts: list[str]) -> bool:
        fits = len(parts) == len(own) if separator == "\t" else len(parts) >= len(cells)
        is_cut_short = separator == "\t" and 1 < column <= len(parts) <= len(cells)
        return (fits or is_cut_short) and all(_kind(parts[key]) == _kind(cells[key]) for key in keys[:2])

    if not (keys and further and len(own) >= len(cells) and all(map(has_the_form, further))):
        return cells
    if all(_alike(parts[keys[0]], own[keys[0]]) for parts in further):
        raise swallowed
    return LikeRows(cells)


def _kind(cell: str) -> str:
    if cell.isdigit():
        return "number"
    return "name" if re.fullmatch(r'[^\s"]*\w[^\s"]*', cell) else "text"


def _alike(first: str, second: str) -> bool:
    """As two ids of one column are."""
    return _kind(first) != "text" and (len(first) == len(second) or first.rstrip(digits) == second.rstrip(digits))


def worksheets(path: Path) -> dict[str, list[list[str]]]:
    import zipfile
    from xml.etree.ElementTree import iterparse

    from openpyxl.cell.text import Text
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

    class Reader(ExcelReader):
        def read_strings(self) -> None:
            """openpyxl's own undoes half of an escape, after which text and escapes look the same."""
            if part := self.package.find(SHARED_STRINGS):  # type: ignore[no-untyped-call]
                nodes: Iterator[Any] = (node for _, node in iterparse(self.archive.open(part.PartName[1:])))
                texts = (Text.from_tree(node) for node in nodes if node.tag == f"{{{SHEET_MAIN_NS}}}si")
                self.shared_strings = [text.content if text else "" for text in texts]

    data = io.BytesIO(files.read_bytes(path))
    try:
        archive = zipfile.ZipFile(data)
        if sum(part.file_size for part in archive.infolist()) > 4 * files.MAX_BYTES:
            raise ValueError("it unpacks to more than 256 MiB")
        sheets = (archive.read(name) for name in archive.namelist() if "worksheets/" in name)
        has_values = not any(map(_FORMULA_WITH_NO_VALUE.search, sheets))
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            reader = Reader(data, read_only=True, data_only=has_values)
            reader.read()
            grids = {}
            for sheet in reader.wb.worksheets:
                sheet.reset_dimensions()  # some programs record a wrong size
                grids[sheet.title] = [_filled_part(row) for row in sheet.iter_rows(values_only=True)]
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise Refusal(f"{path}: cannot be read as a workbook ({error}). Save it again as .xlsx or .csv.") from None
    return grids


def _filled_part(row: tuple[object, ...]) -> list[str]:
    """Formatting alone can stretch a row to 16,384 cells."""
    cells, left = [], len(row) - row.count(None)
    for value in row:
        if not left:
            break
        left -= value is not None
        cells.append(WORKBOOK_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), as_text(value)))
    return cells
