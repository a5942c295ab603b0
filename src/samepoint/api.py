"""samepoint from Python. Keywords are the settings; bad input raises `Refusal`."""

import base64
import contextlib
import html
import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast, get_type_hints

from pydantic import Field, ValidationError

from samepoint.batch.layout import RANKING_PLOT, REPORT, RESULTS, SUMMARY
from samepoint.batch.marker import Habits
from samepoint.core.complete import run_to_the_end
from samepoint.core.estimate import estimate_of
from samepoint.core.run import Run
from samepoint.errors import Refusal, Stopped, describe
from samepoint.records import Json
from samepoint.report.summary import CostEstimate
from samepoint.report.tables import is_text
from samepoint.settings import load_settings
from samepoint.storage import files, stored, tabular
from samepoint.storage.grids import as_text

if TYPE_CHECKING:
    from pandas import DataFrame

    from samepoint.importers.importing import Options
    from samepoint.replaying.result import ReplayResult

    TableArgument = DataFrame | str | os.PathLike[str]

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Results:
    """What one run wrote. A later run does not change it."""

    summary: Json = field(repr=False)
    folder: Path
    _tables: Mapping[str, bytes] = field(repr=False)
    _plot: bytes = field(default=b"", repr=False)

    def _repr_html_(self) -> str:
        """For a notebook: the answers in words, and the ranking's plot."""
        summary = self.summary
        parts = [summary.get("gate"), *summary.get("differences", ()), summary.get("ranking"), summary.get("audit")]
        sentences = [summary["stop"], *(part["sentence"] for part in parts if part), *summary.get("warnings", ())]
        if audit := summary.get("audit"):
            sentences.append(f"The useful findings have the basis `{audit['basis']}`.")
        shown = "".join(f"<p>{html.escape(sentence)}</p>" for sentence in sentences if sentence)
        if self._plot and summary.get("ranking"):
            shown += f'<img alt="The ranking" src="data:image/svg+xml;base64,{base64.b64encode(self._plot).decode()}">'
        return f'<div class="tex2jax_ignore">{shown}<p>Report: {html.escape(str(self.folder / REPORT))}</p></div>'

    def table(self, name: str) -> "DataFrame":
        """NAME.tsv of `_judged/`. Names stay text, and null is NA."""
        import pandas as pd

        if name not in self._tables:
            raise Refusal(f"{self.folder}: has no table {name}. Give one of: {', '.join(self._tables)}.")
        frame = pd.read_csv(
            io.BytesIO(self._tables[name]), sep="\t", dtype="string", na_values=[""], keep_default_na=False
        )
        for column, values in frame.items():
            if is_text(name, str(column)):
                frame[column] = values.map(tabular.unguard, na_action="ignore").astype("string")
            elif values.isin(["True", "False"]).any():
                frame[column] = values == "True"
            else:
                frame[column] = pd.to_numeric(values)
        return frame


@contextlib.contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refusal(describe(error)) from error


def _checked(kind: Any, name: str, value: object) -> Any:
    try:
        return stored.parse(kind, value)
    except ValidationError as error:
        raise Refusal(f"{name}={value!r:.60} is not valid. {error.errors()[0]['msg']}.") from None


def _open(batch: PathLike, settings: Mapping[str, object]) -> Run:
    return Run(load_settings({"batch": batch, **settings}, Path.cwd()), program="samepoint")


def plan(batch: PathLike, **settings: object) -> CostEstimate:
    """The work and its price, as `-n` gives them. It makes no call and writes nothing."""
    with _refusing(), _open(batch, settings) as opened:
        return estimate_of(opened.make_plan(writes=False))


def run(batch: PathLike, **settings: object) -> Results:
    """Judge the batch and write the workflow's files. An early stop returns, with `summary["stop"]` set."""
    with _refusing(), _open(batch, settings) as opened:
        run_to_the_end(opened)
        return load(opened.settings.batch)


def load(batch: PathLike) -> Results:
    """The latest run's results, with no call or write."""
    folder = _checked(Path, "batch", batch).expanduser().resolve() / RESULTS
    if not (folder / SUMMARY).is_file():
        raise Refusal(f"{folder}: holds no finished run. Run the batch first.")
    with _refusing():
        tables = {path.stem: path.read_bytes() for path in sorted(folder.glob("*.tsv"))}
        plot = (folder / RANKING_PLOT).read_bytes() if (folder / RANKING_PLOT).is_file() else b""
        return Results(files.parse_json(folder / SUMMARY, (folder / SUMMARY).read_bytes()), folder, tables, plot)


def replay(batch: PathLike, *, jobs: int = 8, **settings: object) -> "ReplayResult":
    """Run the missing reviews, `jobs` at a time. It returns even if some failed, with `complete` false."""
    from samepoint.replaying.replay import Replay

    at_a_time = _checked(Annotated[int, Field(ge=1)], "jobs", jobs)
    with _refusing(), _open(batch, settings) as opened:
        opened.lock()
        try:
            return Replay(opened.settings).carry_out(at_a_time)
        except Stopped as error:
            raise Refusal(str(error)) from None


def _several(kind: Any, name: str, given: object) -> Any:
    is_one = isinstance(given, str | os.PathLike) or not isinstance(given, Iterable)
    return None if given is None else _checked(list[kind], name, [given] if is_one else given)


def _import_options(
    source: str, out: PathLike, add: bool, forget: object, root: PathLike | None, **habits: object
) -> "Options":
    """An option that is None stays as the batch remembers it."""
    from samepoint.importers.importing import Options

    if root is not None:
        habits["root"] = [str(root)] if _checked(str | Path, "root", root) else []
    kinds = get_type_hints(Habits)
    given = {name: _checked(kinds[name], name, value) for name, value in habits.items() if value is not None}
    forgotten = _several(str, "forget", forget) or ()
    return Options(source, _checked(Path, "out", out), given, forgotten, _checked(bool, "add", add))


def _tables(given: object, name: str) -> list[tabular.TableSource]:
    from pandas import DataFrame

    if isinstance(given, DataFrame | str | os.PathLike | Mapping) or not isinstance(given, Iterable):
        given = [given]
    each = list(cast(Iterable[object], given))
    if not each or not all(isinstance(table, DataFrame | str | os.PathLike) for table in each):
        raise Refusal(f"{name} is not a path, a DataFrame or a list of those. Give rows as pandas.DataFrame(rows).")
    return [
        tabular.Frame(name, table) if isinstance(table, DataFrame) else _checked(Path, name, table) for table in each
    ]


def _renamings(columns: object) -> list[str] | None:
    renames = _checked(dict[str, str] | None, "columns", columns)
    return None if renames is None else [f"{ours}={theirs}" for ours, theirs in renames.items()]


def _day(given: object) -> str | None:
    return f"{given:%Y-%m-%d}" if isinstance(given, date) else None if given is None else str(given)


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
    with _refusing():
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
        refresh=_checked(bool, "refresh", refresh),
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
    with _refusing():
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
    wanted = Wanted((), repositories, _day(since), _day(until), _checked(bool, "refresh", refresh), later_diffs=False)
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
    with _refusing():
        imported = begin_import(options)
        tables = [] if threads is None else _tables(threads, "threads")
        history = read_history(wanted, tables, _checked(Path | None, "clone", clone), imported)
        return make_batch(history, imported, options, "samepoint")
