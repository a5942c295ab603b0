"""Reviews from outside dokimi. Each source is one module, with `add_arguments` and `read`, and one entry here."""

from collections.abc import Callable
from types import ModuleType
from typing import NamedTuple

from samepoint.importers import github, importing, martian, pairs, table
from samepoint.importers.imported import Imported


class Importer(NamedTuple):
    module: ModuleType
    make_batch: Callable[[Imported, importing.Options, str], list[str]] = importing.make_batch


SOURCES = {
    "table": Importer(table),
    "martian": Importer(martian),
    "github": Importer(github),
    "pairs": Importer(pairs, pairs.make_batch),
}
