"""The labelling page. Served or sent as a file, it differs only in the script that keeps the answers."""

from collections.abc import Sequence
from pathlib import Path

from samepoint.labelling.items import Item
from samepoint.labelling.sheet import SheetRow
from samepoint.records import Json
from samepoint.report.pages import template
from samepoint.storage.stored import plain


def served_page(content: Json, file: Path) -> str:
    return template("label.html").render(served=True, content=content, destination=file)


def offline_page(items: Sequence[Item], rows: Sequence[SheetRow], folder: Path) -> str:
    answers = {row.pair.id: {"label": row.label, "note": row.note} for row in rows if row.label or row.note}
    content = {"items": plain(items), "answers": answers}
    return template("label.html").render(served=False, content=content, destination=folder)
