"""A saved table's cells, row by row: from separated text, or from a workbook."""

import csv
import io
import itertools
import re
import warnings
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from samepoint.errors import Refusal
from samepoint.storage import files

Grid = Iterator[list[str]]

SEPARATORS = "\t,;|"
WORKBOOK_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


class Nested(str):
    """The text of a list or a mapping, which a frame or JSON can hold where one value belongs."""

    values: tuple[object, ...]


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
    lines, again = itertools.tee(io.StringIO(f"{text}\n{end}", newline=""))
    reader, first = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    for cells in reader:
        row_lines = list(itertools.islice(again, reader.line_num - first))
        if cells == [end]:
            return
        if cells and cells[-1].endswith(end):
            raise csv.Error("a quotation mark is never closed")
        if len(row_lines) > 1 and _swallowed_rows(row_lines, cells, separator):
            raise csv.Error("a quotation mark opens a text that runs on over the next rows")
        first = reader.line_num
        yield cells


def _swallowed_rows(lines: list[str], cells: list[str], separator: str) -> bool:
    """A text of several lines is real if it is quoted by the rules and none of its lines looks like a row."""
    try:
        trimmed = [*lines[:-1], lines[-1].rstrip()]
        next(csv.reader(trimmed, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    column = next(index for index, cell in enumerate(cells) if "\n" in cell or "\r" in cell)
    key = 0 if column else -1
    own = lines[0].rstrip("\r\n").split(separator)
    for line in (line for line in lines[1:] if separator in line):
        parts = line.rstrip("\r\n").split(separator)
        is_prose = separator != "\t" and any(part.startswith(" ") for part in parts[1 : max(column, 1) + 1])
        fits = len(parts) == len(own) or (separator == "\t" and column <= len(parts) <= len(cells))
        if len(own) > 1 and fits and not is_prose and _alike(parts[key], own[key]):
            return True
    return False


def _alike(first: str, second: str) -> bool:
    """As two names or ids of one column are."""
    shapes = {re.sub(r"\w+", "w", text) for text in (first, second)}
    return len(shapes) == 1 and "w" in shapes.pop() and abs(len(first) - len(second)) <= 6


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
        if sum(part.file_size for part in zipfile.ZipFile(data).infolist()) > 4 * files.MAX_BYTES:
            raise ValueError("it unpacks to more than 256 MiB")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            reader = Reader(data, read_only=True, data_only=True)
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
