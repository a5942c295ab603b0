"""The page on which people answer. Served or sent as a file, it differs only in the script that keeps the answers."""

from collections.abc import Sequence
from datetime import UTC, datetime

from samepoint.labelling.answer_files import write_time
from samepoint.labelling.answers import SETTLER, Voice
from samepoint.labelling.items import Item
from samepoint.labelling.sheet import SheetRow
from samepoint.labelling.store import Store
from samepoint.records import Json
from samepoint.report.pages import template
from samepoint.storage.stored import plain


def served_page(content: Json, store: Store, who: Voice) -> str:
    files = {"answers": str(store.file_of(who)), "settlements": str(store.file_of(SETTLER))}
    return template("desk/page.html").render(
        served=True, content=content | {"who": who.name, "files": files}, store=store
    )


def who_page(store: Store, mistake: str | None) -> str:
    return template("desk/who.html").render(store=store, mistake=mistake)


def same_person_page(store: Store, who: Voice, nameless_answers: int) -> str:
    return template("desk/same.html").render(store=store, who=who, number=nameless_answers)


def offline_page(items: Sequence[Item], rows: Sequence[SheetRow], store: Store) -> str:
    content = {
        "items": list(map(plain, items)),
        "sheet": {row.pair.id: {"label": row.label, "note": row.note} for row in rows if row.label or row.note},
        "sheet_time": write_time(datetime.now(UTC)),
        "owner": store.owner.name,
        "folder": str(store.folder),
        "columns": store.form.columns,
    }
    return template("desk/page.html").render(served=False, content=content, store=store)
