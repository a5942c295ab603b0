"""Files of answers that a run does not read, and that their owner may well think it does."""

import contextlib
import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence, Set
from pathlib import Path

from samepoint.batch.benchmark import SET_ASIDE
from samepoint.batch.layout import RESULTS, SAVED_PULLS, SCRATCH
from samepoint.batch.trees import TREES
from samepoint.doubts import Doubt, DoubtKind, is_common
from samepoint.errors import Refusal
from samepoint.labelling.answer_files import TABLE_SUFFIXES
from samepoint.labelling.store import Store, is_a_persons_file
from samepoint.wording import count

COPIES_SEARCHED = 5  # the newest
_OWN_FOLDERS = (f"{RESULTS}/verdicts", SCRATCH, "_eval/content", SAVED_PULLS, TREES, SET_ASIDE)
_NO_PLACE = re.compile(r"^\.|__")  # a hidden folder, or a review's
# A folder that holds one of these is another batch, a clone, a review or a Python environment.
_OF_ANOTHER_PROJECT = frozenset(("_eval", ".git", "result.json", "pyvenv.cfg"))
_OTHER_WORKBOOKS = (".ods", ".xls", ".xlsm", ".xlsb", ".numbers")
_START = 20_000  # bytes
_AFTER_AN_ID = re.compile(r'(?m)^"?\w?[\da-f]{12,}[\w-]*"?[\t,;|]"?([\w ]+)')

Alive = Callable[[Set[str]], Set[str]]  # gives those of some items that the batch has today


def unread_answers(store: Store, read: Sequence[Path], alive: Alive, own_tables: Collection[str]) -> Iterator[Doubt]:
    """Such a file is known by what it holds. `own_tables` names the tables beside the sheet that are not people's."""
    _refuse_to_write_over_a_sheet(store, own_tables)
    copies = store.copies()
    strays = [path for path in _tables_near(store, own_tables) if path not in (*read, *copies)]
    if not strays and not copies:
        return
    rows = [row for path in read for row in store.rows(path) if row.is_stated]
    said, answered = {(row.item, row.value) for row in rows}, {row.item for row in rows}
    for path in strays:
        try:
            unread = alive({item for item, value in _answers_in(store, path) if (item, value) not in said})
        except Refusal as error:
            if _looks_meant(store, path):
                yield Doubt(
                    DoubtKind.UNREAD_ANSWERS, (), f"A file that seems to hold {store.form.column}s is not read. {error}"
                )
            continue
        if unread:
            yield Doubt(
                DoubtKind.UNREAD_ANSWERS,
                (),
                f"{path}: holds {count(len(unread), store.form.column)} that this run does not read. "
                f"Move it into {store.folder} under its owner's name, or out of the batch.",
            )
    yield from _set_aside(store, copies[-COPIES_SEARCHED:], answered, alive)


def _refuse_to_write_over_a_sheet(store: Store, own_tables: Collection[str]) -> None:
    for path in filter(Path.is_file, (store.folder.parent / name for name in own_tables)):
        with path.open(encoding="utf-8-sig", errors="replace") as table:
            if re.findall(r"\w+", table.readline(200).lower())[:3] == ["id", store.form.column, "note"]:
                raise Refusal(
                    f"{path}: is a sheet, and a run writes a table of that name. Move it into {store.folder}."
                )


def _set_aside(store: Store, copies: Sequence[Path], answered: Set[str], alive: Alive) -> Iterator[Doubt]:
    """A copy is older than what replaced it, so only what has no answer now is missed."""
    held = {}
    for copy in copies:
        with contextlib.suppress(Refusal):  # as when it was set aside for that very reason
            held[copy] = {item for item, _ in _answers_in(store, copy)}
    only_there = {copy: items - answered for copy, items in held.items()}
    if usable := alive(set[str]().union(*only_there.values())):
        copy = max(only_there, key=lambda path: len(only_there[path] & usable))
        yield Doubt(
            DoubtKind.UNREAD_ANSWERS,
            (),
            f"{copy}: was set aside, and holds {count(len(only_there[copy] & usable), store.form.column)} for what "
            "has none now. To use them, press Load in the page; if they were taken back on purpose, delete the file.",
        )
    elif fuller := [copy for copy, items in held.items() if is_common(len(items) - len(answered), len(items))]:
        yield Doubt(
            DoubtKind.LOST_RATINGS,
            (),
            f"{fuller[-1]}: holds {count(len(only_there[fuller[-1]]), store.form.column)} for what the batch no longer "
            "has. If an import changed that, undo it. Else answer as many again, or move the file out of the batch.",
        )


def _answers_in(store: Store, path: Path) -> list[tuple[str, str]]:
    return [(row.item, row.value) for row in store.rows(path) if row.value]


def _tables_near(store: Store, own_tables: Collection[str]) -> Iterator[Path]:
    """Anywhere in the batch, apart from its reviews and what samepoint keeps there."""
    results = store.folder.parent
    root = results.parent
    own = {*(results / name for name in own_tables), *(root / name for name in _OWN_FOLDERS)}
    for folder, subfolders, names in os.walk(root):
        here = Path(folder)
        if here != root and not _OF_ANOTHER_PROJECT.isdisjoint((*subfolders, *names)):
            subfolders.clear()
            continue
        subfolders[:] = sorted(name for name in subfolders if not _NO_PLACE.search(name) and here / name not in own)
        for path in sorted(here / name for name in names if here / name not in own):
            is_a_table = path.suffix.lower() in TABLE_SUFFIXES and not path.name.startswith(("._", "~$"))
            if is_a_table or (is_a_persons_file(path) and _looks_meant(store, path)):
                yield path


def _looks_meant(store: Store, path: Path) -> bool:
    """By its name, by being a workbook that cannot be looked into, or by its first rows under any name."""
    steps = path.relative_to(store.folder.parents[1]).parts
    if path.suffix.lower() in _OTHER_WORKBOOKS or any(store.folder.name in step.lower() for step in steps):
        return True
    with contextlib.suppress(OSError), path.open("rb") as file:
        start = file.read(_START).replace(b"\0", b"").decode("ascii", "ignore")
        return any(store.form.is_an_answer(word) for word in _AFTER_AN_ID.findall(start))
    return False
