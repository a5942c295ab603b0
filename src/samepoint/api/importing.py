"""The importers, with their options as keywords."""

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, get_type_hints

from samepoint.api.arguments import PathLike, checked, refusing
from samepoint.batch.marker import Habits
from samepoint.errors import Refusal
from samepoint.storage import tabular
from samepoint.storage.grids import as_text

if TYPE_CHECKING:
    from pandas import DataFrame

    from samepoint.importers.importing import Options

    TableArgument = DataFrame | str | os.PathLike[str]


def _several(kind: Any, name: str, given: object) -> Any:
    is_one = isinstance(given, str | os.PathLike) or not isinstance(given, Iterable)
    return None if given is None else checked(list[kind], name, [given] if is_one else given)


def _import_options(
    source: str, out: PathLike, add: bool, forget: object, root: PathLike | None, **habits: object
) -> "Options":
    """An option that is None stays as the batch remembers it."""
    from samepoint.importers.importing import Options

    if root is not None:
        habits["root"] = [str(root)] if checked(str | Path, "root", root) else []
    kinds = get_type_hints(Habits)
    given = {name: checked(kinds[name], name, value) for name, value in habits.items() if value is not None}
    forgotten = _several(str, "forget", forget) or ()
    return Options(source, checked(Path, "out", out), given, forgotten, checked(bool, "add", add))


def _tables(given: object, name: str) -> list[tabular.TableSource]:
    from pandas import DataFrame

    if isinstance(given, DataFrame | str | os.PathLike | Mapping) or not isinstance(given, Iterable):
        given = [given]
    each = list(cast(Iterable[object], given))
    if not each or not all(isinstance(table, DataFrame | str | os.PathLike) for table in each):
        raise Refusal(f"{name} is not a path, a DataFrame or a list of those. Give rows as pandas.DataFrame(rows).")
    return [
        tabular.Frame(name, table) if isinstance(table, DataFrame) else checked(Path, name, table) for table in each
    ]


def _renamings(columns: object) -> list[str] | None:
    renames = checked(dict[str, str] | None, "columns", columns)
    return None if renames is None else [f"{ours}={theirs}" for ours, theirs in renames.items()]


def _day(given: object) -> str | None:
    if isinstance(given, date):
        return f"{given:%Y-%m-%d}"
    return None if given is None else str(given)


def import_table(
    *,
    threads: "TableArgument | Sequence[TableArgument] | None" = None,
    findings: "TableArgument | Sequence[TableArgument]",
    out: PathLike,
    add: bool = False,
    forget: str | Sequence[str] = (),
    window: int | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    root: PathLike | None = None,
    raw: bool | None = None,
    split: bool | None = None,
    useful: str | Sequence[str] | None = None,
) -> list[str]:
    """Make a batch, as `samepoint import table` does, and return the lines that it would print."""
    from samepoint.importers.importing import begin_import, make_batch
    from samepoint.importers.table import read_tables

    values = _several(Any, "useful", useful)
    options = _import_options(
        "table",
        out,
        add,
        forget,
        root,
        window=window,
        encoding=encoding,
        raw=raw,
        split=split,
        column=_renamings(columns),
        useful=values and [as_text(value) for value in values if value is not None],
    )
    with refusing():
        imported = begin_import(options)
        people = [] if threads is None else _tables(threads, "threads")
        read_tables(people, _tables(findings, "findings"), imported)
        return make_batch(imported, options, "samepoint")


def import_github(
    *,
    repo: str | Sequence[str] = (),
    since: str | date | None = None,
    until: str | date | None = None,
    files: PathLike | Sequence[PathLike] = (),
    out: PathLike,
    refresh: bool = False,
    bodies: str | None = None,
    bot: str | Sequence[str] | None = None,
    author: str | Sequence[str] | None = None,
    reviewer: str | Sequence[str] | None = None,
    silence_is_a_review: bool | None = None,
    add: bool = False,
    forget: str | Sequence[str] = (),
    window: int | None = None,
    encoding: str | None = None,
    root: PathLike | None = None,
    raw: bool | None = None,
    split: bool | None = None,
) -> list[str]:
    """Make a batch, as `samepoint import github` does, and return the lines that it would print."""
    from samepoint.importers.github import Wanted, read_github
    from samepoint.importers.importing import begin_import, make_batch

    wanted = Wanted(
        files=_several(Path, "files", files) or (),
        repo=_several(str, "repo", repo) or (),
        since=_day(since),
        until=_day(until),
        refresh=checked(bool, "refresh", refresh),
    )
    options = _import_options(
        "github",
        out,
        add,
        forget,
        root,
        window=window,
        encoding=encoding,
        raw=raw,
        split=split,
        bodies=bodies,
        bot=_several(str, "bot", bot),
        author=_several(str, "author", author),
        reviewer=_several(str, "reviewer", reviewer),
        silence_is_a_review=silence_is_a_review,
    )
    with refusing():
        imported = begin_import(options)
        read_github(wanted, imported)
        return make_batch(imported, options, "samepoint")


def import_history(
    *,
    repo: str | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    threads: "TableArgument | Sequence[TableArgument] | None" = None,
    clone: PathLike | None = None,
    out: PathLike,
    refresh: bool = False,
    bot: str | Sequence[str] | None = None,
    author: str | Sequence[str] | None = None,
    columns: Mapping[str, str] | None = None,
    add: bool = False,
    forget: str | Sequence[str] = (),
    window: int | None = None,
    encoding: str | None = None,
    raw: bool | None = None,
) -> list[str]:
    """Make a benchmark, as `samepoint import history` does, and return the lines that it would print."""
    from samepoint.importers.github import Wanted
    from samepoint.importers.history import make_batch, read_history
    from samepoint.importers.importing import begin_import

    repositories = _several(str, "repo", repo) or ()
    wanted = Wanted((), repositories, _day(since), _day(until), checked(bool, "refresh", refresh), later_diffs=False)
    options = _import_options(
        "history",
        out,
        add,
        forget,
        root=None,
        window=window,
        encoding=encoding,
        raw=raw,
        bot=_several(str, "bot", bot),
        author=_several(str, "author", author),
        column=_renamings(columns),
    )
    with refusing():
        imported = begin_import(options)
        tables = [] if threads is None else _tables(threads, "threads")
        history = read_history(wanted, tables, checked(Path | None, "clone", clone), imported)
        return make_batch(history, imported, options, "samepoint")
