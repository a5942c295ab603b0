"""Reviews from outside dokimi. Each source is one module, with `add_arguments`, and one entry here."""

from argparse import Namespace
from collections.abc import Callable
from types import ModuleType
from typing import NamedTuple

from samepoint.importers import github, history, importing, martian, pairs, table
from samepoint.importers.imported import Imported
from samepoint.importers.importing import Options

_Writer = Callable[[Imported, Options, str], list[str]]


class Importer(NamedTuple):
    module: ModuleType
    run: Callable[[Namespace, Imported, Options, str], list[str]]  # the last is the program's name; it gives the screen


def _reading_first(module: ModuleType, write: _Writer = importing.make_batch) -> Importer:
    def run(args: Namespace, imported: Imported, options: Options, program: str) -> list[str]:
        module.read(args, imported)
        return write(imported, options, program)

    return Importer(module, run)


SOURCES = {
    "table": _reading_first(table),
    "martian": _reading_first(martian),
    "github": _reading_first(github),
    "history": Importer(history, history.run),
    "pairs": _reading_first(pairs, pairs.make_batch),
}
