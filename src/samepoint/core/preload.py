"""Load what the tables and the report will need, while there is nothing else to do."""

import importlib

_MANY_REVIEWS = 1000  # pandas then waits, and loads into the memory that the finished jobs give back


def preload(stale_reviews: int, matches_reviews: bool) -> None:
    from samepoint.report import pages

    importlib.import_module("samepoint.report.report")
    if stale_reviews < _MANY_REVIEWS:
        importlib.import_module("pandas")
    importlib.import_module("scipy.special")
    if matches_reviews:
        importlib.import_module("scipy.sparse.csgraph")
    for part in ("report", "parts", "keep", "ranking", "side_by_side", "audit", "located", "change", "checks"):
        pages.template(f"{part}.html")
