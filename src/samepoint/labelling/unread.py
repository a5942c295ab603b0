"""Answers that a run does not read, and that their owner may well think it does."""

import contextlib
from collections.abc import Callable, Iterator, Sequence, Set
from pathlib import Path

from samepoint.errors import Refusal
from samepoint.labelling.answers import Answers
from samepoint.labelling.store import Store
from samepoint.wording import count

COPIES_SEARCHED = 5  # the newest


def unread_answers(
    store: Store, read: Sequence[Path], answers: Answers, alive: Callable[[Set[str]], Set[str]]
) -> Iterator[str]:
    """`alive` gives those of some items that the batch has today."""
    for folder in sorted(store.folder.glob("[!.]*/")):
        if folder.is_dir() and folder != store.earlier and any(folder.iterdir()):
            yield f"{folder}: is a folder, and is not read. Move its files into {store.folder}."
    if not read or read[0] != store.sheet:
        if read and store.sheet.exists() and (unread := _answered(store, store.sheet)):
            yield f"{store.sheet}: is not read under labels=, and holds {count(len(unread), store.form.column)}."
        return
    stated = {item for voice in answers.rows for item, answer in answers.of(voice).items() if answer.is_stated}
    only_there = {copy: _answered(store, copy) - stated for copy in store.copies()[-COPIES_SEARCHED:]}
    if usable := alive(set[str]().union(*only_there.values())):
        copy = max(only_there, key=lambda path: len(only_there[path] & usable))
        yield (
            f"{copy}: was set aside, and holds {count(len(only_there[copy] & usable), store.form.column)} for what "
            "has none now. To use them, press Load in the page; if they were taken back on purpose, delete the file."
        )


def _answered(store: Store, path: Path) -> set[str]:
    with contextlib.suppress(Refusal):  # no figure rests on this file
        return {row.item for row in store.rows(path) if row.value}
    return set()
