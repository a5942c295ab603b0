"""A table that the screen, summary.md and the report each lay out in their own way."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len

from samepoint.wording import printable


class WordedTable(NamedTuple):
    """The first `names` columns name a row, and the others hold figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    names: int = 1


def as_lines(grid: WordedTable) -> list[str]:
    """Names are set left, and figures right."""
    if not grid.rows:
        return []
    cells = [[printable(value) for value in row] for row in (grid.header, *grid.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(column: int, text: str) -> str:
        gap = " " * (widths[column] - cell_len(text))
        return text + gap if column < grid.names else gap + text

    return ["  ".join(padded(column, text) for column, text in enumerate(row)).rstrip() for row in cells]
