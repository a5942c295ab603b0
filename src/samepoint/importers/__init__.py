"""Reviews from outside dokimi. Each source is one module, with `add_arguments` and `read`, and one entry here."""

from samepoint.importers import github, martian, pairs, table

SOURCES = {"table": table, "martian": martian, "github": github, "pairs": pairs}
