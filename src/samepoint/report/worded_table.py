"""A table that the screen, summary.md and the report each lay out in their own way."""

from collections.abc import Sequence
from typing import NamedTuple


class WordedTable(NamedTuple):
    """The first `names` columns name a row, and the others hold figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    names: int = 1
