"""The options that a batch remembers, since forgetting one at the next import would change its figures."""

import shlex
from collections.abc import Collection, Mapping
from dataclasses import fields, replace
from typing import Any

from samepoint.batch.marker import LATEST_EDITION, Habits, Marker
from samepoint.errors import Refusal
from samepoint.storage import stored
from samepoint.wording import way_to_name

REMEMBERED = tuple(field.name for field in fields(Habits) if field.name not in ("edition", "on_the_code"))
DROPPED = "dropped"  # --forget also clears what imports took out of the batch
_DEFAULTS = Habits()


def earlier_habits(marker: Marker, source: str) -> Habits:
    """An importer that is new to a batch treats texts as the batch's first one does, so that all are read alike."""
    if not marker.imports:
        return _DEFAULTS
    first = marker.imports[0]
    borrowed = Habits(window=first.habits.window, raw=first.habits.raw, split=first.habits.split)
    return next((made.habits for made in marker.imports if made.source == source), borrowed)


def choose_habits(before: Habits, given: Mapping[str, Any], forget: Collection[str]) -> Habits:
    """`given` holds the options that were given this time."""
    forgotten = set(map(remembered_name, forget)) - {DROPPED}
    kept = replace(before, **{name: getattr(_DEFAULTS, name) for name in forgotten})
    habits = stored.parse(Habits, {**vars(kept), **given})
    if given.get("column"):
        renamed = set(map(_our_column, habits.column))
        habits = replace(
            habits, column=(*(old for old in kept.column if _our_column(old) not in renamed), *habits.column)
        )
    if habits.window < 0:
        raise Refusal(f"The window is {habits.window}. Give a number of lines, 0 or more.")
    if before.raw and not habits.raw:  # its texts change in any case
        return replace(habits, edition=LATEST_EDITION)
    return habits


def _our_column(renaming: str) -> str:
    return renaming.partition("=")[0].strip().lower()


def remembered_name(option: str) -> str:
    name = option.strip().lstrip("-").lower().replace("-", "_")
    if name not in (known := (*REMEMBERED, DROPPED)):
        raise Refusal(f"--forget {option}: a batch remembers no such option. {way_to_name(name, known)}")
    return name


def recalled_options(habits: Habits, given: Mapping[str, Any]) -> str:
    """As they would be typed. Empty if all that is in force was given, or is the default."""
    words = []
    for name in REMEMBERED:
        value, flag = getattr(habits, name), name.replace("_", "-")
        if isinstance(value, tuple):
            words += [word for item in value if item not in given.get(name, ()) for word in (f"--{flag}", item)]
        elif name in given or value == getattr(_DEFAULTS, name):
            continue
        elif isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            words += [f"--{flag}", str(value)]
    return shlex.join(words)
