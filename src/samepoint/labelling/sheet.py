"""The sheet that a person fills in, in each of its formats."""

import io
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from samepoint.batch.blinding import Mask
from samepoint.errors import Refusal
from samepoint.records import LABELS, NOT_SAME, Cell, Json, Line, Pair
from samepoint.storage import stored, tabular
from samepoint.storage.grids import WORKBOOK_ESCAPE
from samepoint.storage.marks import OPTIONAL

# Each column, and its width in a workbook.
COLUMNS = {"id": 19, "label": 13, "note": 22, "task": 20, "thread": 10, "thread_file": 22, "thread_line": 11}
COLUMNS |= {"file": 22, "line": 7, "comment": 70, "finding_text": 70}

_WORKBOOK_CELL = 32_000  # Excel holds 32,767 characters in a cell
_CUT = " [cut: read the rest in the page]"


class SheetRow(NamedTuple):
    cell: Cell
    pair: Pair
    label: str | None
    note: str

    def blind(self, mask: Mask) -> Json:
        own = {"label": self.label, "note": self.note, "task": self.cell.task}
        own |= {"comment": mask(self.pair.comment or ""), "finding_text": mask(self.pair.finding_text or "")}
        return {name: own[name] if name in own else getattr(self.pair, name) for name in COLUMNS}


class Layout(NamedTuple):
    """Of a sheet whose second column is filled in."""

    title: str
    widths: Mapping[str, int]  # of each column, in a workbook
    choices: Sequence[str]


TableWriter = Callable[[Sequence[Json], Layout], bytes]


def _separated(separator: str) -> TableWriter:
    # The byte order mark is how Excel knows UTF-8.
    return lambda rows, layout: tabular.format_table(rows, list(layout.widths), separator).encode("utf-8-sig")


@dataclass(frozen=True)
class DokimiEntry:
    """An entry of a sheet in dokimi's .json format."""

    cell: str
    task: str
    arm: str
    model: str
    rep: int
    thread: Any
    thread_file: str
    thread_line: Line
    finding: int
    file: str
    line: int | None
    comment: str | None
    finding_text: str | None
    label: str | None
    note: Annotated[str | None, OPTIONAL]


def _dokimi(rows: Sequence[SheetRow]) -> bytes:
    def entry(cell: Cell, pair: Pair, label: str | None, note: str) -> DokimiEntry:
        return DokimiEntry(
            cell.name,
            cell.task,
            cell.arm,
            cell.model,
            cell.rep,
            pair.thread,
            pair.thread_file,
            pair.thread_line,
            pair.finding,
            pair.file,
            pair.line,
            pair.comment,
            pair.finding_text,
            label,
            note or None,
        )

    return json.dumps([stored.plain(entry(*row)) for row in rows], indent=2).encode() + b"\n"


def _workbook(rows: Sequence[Json], layout: Layout) -> bytes:
    import openpyxl
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = layout.title, "C2"
    wrapped = Alignment(wrap_text=True, vertical="top")
    for column, (name, width) in enumerate(layout.widths.items(), 1):
        sheet.cell(1, column, name).font = Font(bold=True)
        sheet.column_dimensions[get_column_letter(column)].width = width
    for number, row in enumerate(rows, 2):
        for column, value in enumerate(map(row.get, layout.widths), 1):
            cell = sheet.cell(number, column)
            cell.alignment = wrapped
            if value is None or (isinstance(value, int | float) and abs(value) < 1e15):
                cell.value = value
            else:
                text = WORKBOOK_ESCAPE.sub(r"_x005F\g<0>", tabular.without_controls(str(value)))
                cell.value = text if len(text) <= _WORKBOOK_CELL else text[:_WORKBOOK_CELL] + _CUT
                cell.data_type = "s"  # never a formula, whatever it starts with
    choices = DataValidation(
        type="list", formula1=f'"{",".join(layout.choices)}"', allow_blank=True, showErrorMessage=True
    )
    choices.add(f"B2:B{max(len(rows) + 1, 2)}")
    sheet.add_data_validation(choices)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


_TABLES = {".tsv": _separated("\t"), ".txt": _separated("\t"), ".csv": _separated(","), ".xlsx": _workbook}


def table_format(path: Path, *others: str) -> TableWriter:
    """`others` are further extensions that the caller takes."""
    if path.suffix.lower() not in _TABLES:
        raise Refusal(f"{path}: the extension chooses a sheet's format. End it in {', '.join((*_TABLES, *others))}.")
    return _TABLES[path.suffix.lower()]


def sheet_format(path: Path, mask: Mask) -> Callable[[Sequence[SheetRow]], bytes]:
    if path.suffix.lower() == ".json":
        return _dokimi
    write = table_format(path, ".json")
    return lambda rows: write([row.blind(mask) for row in rows], Layout("labels", COLUMNS, (*LABELS, NOT_SAME)))
