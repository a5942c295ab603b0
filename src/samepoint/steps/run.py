"""One run of the workflow: its settings, its paths, and what its steps share."""

import re
import secrets
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from threading import Thread
from typing import IO, TYPE_CHECKING, Any

from samepoint.batch.layout import RESULTS, check_batch
from samepoint.batch.lock import lock_batch
from samepoint.errors import Refusal
from samepoint.judging.journal import Journal, refuse_live_jobs
from samepoint.judging.order import Stop
from samepoint.records import Cell
from samepoint.settings import Settings, load_settings
from samepoint.steps.ending import Ending, keep_environment_out_of_logs, refusing_at_once
from samepoint.steps.host import Host
from samepoint.steps.plan import Plan, make_plan

if TYPE_CHECKING:
    from samepoint.analysis.results import Results

# What Snakemake would read as a wildcard or a variable, or complain of.
_AWKWARD = re.compile(r"[{}<>\\\x00-\x1f\ud800-\udfff]|^[\s~]|\s$")


class Run:
    def __init__(self, settings: Settings, host: Host, as_written: str = "") -> None:
        self.settings = settings
        self.host = host
        self.id = f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}-{secrets.token_hex(3)}"
        self.ending = Ending(host)
        self.journal: Journal | None = None
        self.stop: Stop | None = None
        self.results: Results | None = None
        self.preloader: Thread | None = None
        self.steps_done: list[str] = []
        self._lock: IO[bytes] | None = None
        # A parent workflow has its own working directory, and names results by the batch's path as it wrote it.
        spelling = Path(as_written) if Path(as_written).resolve() == settings.batch else settings.batch
        self._prefix = "" if Path.cwd() == settings.batch else f"{spelling}/"
        if _AWKWARD.search(self._prefix):
            raise Refusal(f"{settings.batch}: a parent workflow cannot name a path with braces in it. Rename it.")

    def in_batch(self, path: str) -> str:
        return self._prefix + path

    def result(self, name: str) -> str:
        return self.in_batch(f"{RESULTS}/{name}")

    def scratch(self, name: str, run: str | None = None) -> str:
        """Each run has a directory of its own, so a job of an earlier run can never pick up this one's questions."""
        return self.result(f"run/{run or self.id}/{name}")

    def lock(self) -> None:
        if self._lock is None and self.host.writes:
            self._lock = lock_batch(self.settings.batch)

    def begin(self) -> list[str]:
        """The input function of a rule that needs the batch, but no judge."""
        self.lock()
        if self.host.writes:
            self.host.use_threads()
        return []

    @cached_property
    def plan(self) -> Plan:
        """Made when a rule first asks, so that `sheet`, --lint and cluster jobs never make one."""
        self.begin()
        if self.host.writes:
            refuse_live_jobs(self.settings.batch)
        plan = make_plan(self.settings, self.id, self.host.force_all)
        self.host.always_build(self.scratch("plan.json"))
        self.ending.watch(plan, self.settings.json)
        if self.host.writes:
            plan.check_outputs()
        return plan

    @cached_property
    def cells(self) -> dict[str, Cell]:
        """By the value of the `cell` wildcard. An awkward name goes by a link that `plan_run` makes."""
        return {
            f"{RESULTS}/run/{self.id}/cell-{number}" if _AWKWARD.search(cell.name) else cell.name: cell
            for number, cell in enumerate(self.plan.inputs.batch.cells)
        }

    def of_stale_cells(self, output: str) -> list[str]:
        return [
            self.in_batch(f"{alias}/{output}") for alias, cell in self.cells.items() if cell.name in self.plan.stale
        ]

    def graded_files(self, alias: str) -> list[str]:
        """Snakemake fails a job whose input is absent or dated in the future; neither is an error here."""
        if alias not in self.cells:
            raise Refusal(f"{self.settings.batch / alias}: is not a cell that can be judged. Name another target.")
        cell = self.cells[alias]
        if alias != cell.name or cell.graded_at > time.time_ns():
            return []
        return [
            self.in_batch(f"{alias}/{name}") for name in ("grade.json", "answer.txt") if (cell.path / name).is_file()
        ]

    def receipts(self) -> list[str]:
        return [self.scratch(f"receipt-{shard}.json") for shard in range(self.plan.shards)]


def _settings(config: Mapping[str, Any], host: Host) -> Settings:
    settings = load_settings(host.as_typed(config), host.start_directory)
    check_batch(settings.batch)
    return settings


def batch_directory(config: Mapping[str, Any], workflow: Any) -> Path:
    """Checked first, because `workdir:` creates the directory that it is given."""
    with refusing_at_once():
        return _settings(config, Host(workflow)).batch


def open_run(config: Mapping[str, Any], workflow: Any) -> Run:
    host = Host(workflow)
    with refusing_at_once():
        run = Run(_settings(config, host), host, as_written=str(host.as_typed(config)["batch"]))
    keep_environment_out_of_logs()
    if host.is_controller:
        run.ending.install()
    return run
