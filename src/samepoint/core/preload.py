"""Importing this loads what the tables and the report will need."""

import scipy.sparse.csgraph
import scipy.special  # noqa: F401

from samepoint.report import pages, report  # noqa: F401

for part in ("report", "parts", "keep", "ranking", "side_by_side", "audit", "located", "change", "checks"):
    pages.template(f"{part}.html")
