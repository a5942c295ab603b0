"""The attributes of threads and tasks, by which they are sliced. Letter case is ignored."""

from collections.abc import Iterable

from samepoint.records import Cell, Thread

NO_VALUE = "(none)"
_GRAVEST_FIRST = "blocker p0 critical p1 error high major p2 warning medium p3 minor low p4 note".split()


def value_of(attribute: str, cell: Cell, thread: Thread) -> str:
    return dict(cell.attributes + thread.attributes).get(attribute, NO_VALUE)


def gravity(value: str) -> int:
    """Where a value stands in a list: the severities first, and threads with no value last."""
    if value.lower() in _GRAVEST_FIRST:
        return _GRAVEST_FIRST.index(value.lower())
    return len(_GRAVEST_FIRST) + (value == NO_VALUE)


def known_values(cells: Iterable[Cell]) -> dict[str, set[str]]:
    """By attribute."""
    holders = {(cell.task, cell.gold_name, cell.attributes): cell for cell in cells if cell.threads}.values()
    described = [dict(cell.attributes + thread.attributes) for cell in holders for thread in cell.threads or ()]
    names = {name for attributes in described for name in attributes}
    return {name: {attributes.get(name, NO_VALUE) for attributes in described} for name in names}
