"""Pricing, judging and replaying a batch. Keywords are the settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from samepoint.api.arguments import PathLike, checked, refusing
from samepoint.api.results import Results
from samepoint.batch.layout import RANKING_PLOT, RESULTS, SUMMARY
from samepoint.core.complete import run_to_the_end
from samepoint.core.estimate import estimate_of
from samepoint.core.run import Run
from samepoint.errors import Refusal, Stopped
from samepoint.report.summary import CostEstimate
from samepoint.settings import load_settings
from samepoint.storage import files

if TYPE_CHECKING:
    from samepoint.replaying.result import ReplayResult


def _open(batch: PathLike, settings: Mapping[str, object]) -> Run:
    return Run(load_settings({"batch": batch, **settings}, Path.cwd()), program="samepoint")


def plan(batch: PathLike, **settings: object) -> CostEstimate:
    """The work and its price, as `-n` gives them. It makes no call and writes nothing."""
    with refusing(), _open(batch, settings) as opened:
        return estimate_of(opened.make_plan(writes=False))


def run(batch: PathLike, **settings: object) -> Results:
    """Judge the batch and write the workflow's files. An early stop returns, with `summary["stop"]` set."""
    with refusing(), _open(batch, settings) as opened:
        run_to_the_end(opened)
        return load(opened.settings.batch)


def load(batch: PathLike) -> Results:
    """The latest run's results, with no call or write."""
    folder = checked(Path, "batch", batch).expanduser().resolve() / RESULTS
    if not (folder / SUMMARY).is_file():
        raise Refusal(f"{folder}: holds no finished run. Run the batch first.")
    with refusing():
        tables = {path.stem: path.read_bytes() for path in sorted(folder.glob("*.tsv"))}
        plot = (folder / RANKING_PLOT).read_bytes() if (folder / RANKING_PLOT).is_file() else b""
        return Results(files.parse_json(folder / SUMMARY, (folder / SUMMARY).read_bytes()), folder, tables, plot)


def replay(batch: PathLike, *, jobs: int = 8, **settings: object) -> "ReplayResult":
    """Run the missing reviews, `jobs` at a time. It returns even if some failed, with `complete` false."""
    from samepoint.replaying.replay import Replay

    at_a_time = checked(Annotated[int, Field(ge=1)], "jobs", jobs)
    with refusing(), _open(batch, settings) as opened:
        opened.lock()
        try:
            return Replay(opened.settings).carry_out(at_a_time)
        except Stopped as error:
            raise Refusal(str(error)) from None
