"""A run as the rules see it: the paths that they declare, and the plan behind their inputs."""

import re
import threading
import time
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from samepoint.batch.layout import DRAW_FILE, HITS, PLAN, RESULTS, SCRATCH, STORED, check_batch
from samepoint.core import outputs
from samepoint.core.plan import Plan
from samepoint.core.run import Run
from samepoint.errors import Refusal
from samepoint.records import Cell
from samepoint.settings import SYNTAX, Settings, load_settings
from samepoint.wording import program_name
from samepoint.workflow.complaints import Complaints, keep_environment_out_of_logs, refusing_at_once, show_estimate
from samepoint.workflow.host import Host
from samepoint.workflow.workers import Workers

# What Snakemake would read as a wildcard or a variable, or complain of.
_AWKWARD = re.compile(r"[{}<>\\\x00-\x1f\ud800-\udfff]|^[\s~]|\s$")


class Wiring:
    def __init__(self, settings: Settings, host: Host, as_written: str) -> None:
        self.run = Run(settings, program_name())
        self.host = host
        self.workers = Workers()
        self.complaints = Complaints(self.run, host)
        self.wanted: set[str] = set()  # the stale cells whose verdicts some job of the DAG needs
        self.scored: list[str] = []
        self.writing = threading.Lock()
        # A parent workflow has its own working directory, and names results by the batch's path as it wrote it.
        spelling = Path(as_written) if Path(as_written).resolve() == settings.batch else settings.batch
        self._prefix = "" if Path.cwd() == settings.batch else f"{spelling}/"
        if _AWKWARD.search(self._prefix):
            raise Refusal(f"{settings.batch}: a parent workflow cannot name a path with braces in it. Rename it.")

    @property
    def alone(self) -> bool:
        """Whether there is no parent workflow."""
        return self.complaints.alone

    @property
    def planned(self) -> bool:
        return "plan" in vars(self)

    def in_batch(self, path: str) -> str:
        return self._prefix + path

    def result(self, name: str) -> str:
        return self.in_batch(f"{RESULTS}/{name}")

    def scratch(self, name: str) -> str:
        return self.in_batch(f"{SCRATCH}/{name}")

    def begin(self) -> list[str]:
        """The input function of a rule that needs the batch, but no judge."""
        if self.host.writes:
            with refusing_at_once():
                self.run.lock()
            self.host.use_threads()
        return []

    @cached_property
    def plan(self) -> Plan:
        """Made when a rule first asks, so that `sheet`, --lint and cluster jobs never make one."""
        self.begin()
        with refusing_at_once():
            plan = self.run.make_plan(self.host.writes, self.host.force_all)
            if not plan.shards:
                self.workers.dismiss_spare()
            self.host.force([self.scratch(PLAN)])
            self.host.force(map(self.result, outputs.outdated(self.run)))
        if self.host.dry_run and not self.alone:
            show_estimate(self.run, plan.stale)
        return plan

    @cached_property
    def cells(self) -> dict[str, Cell]:
        """By the value of the `cell` wildcard. An awkward name goes by a link that `plan_run` makes."""
        return {
            f"{SCRATCH}/{self.run.id}/cell-{number}" if _AWKWARD.search(cell.name) else cell.name: cell
            for number, cell in enumerate(self.plan.inputs.batch.cells)
        }

    def _cell(self, alias: str) -> Cell:
        with refusing_at_once():
            if alias not in self.cells:
                root = self.run.settings.batch
                raise Refusal(f"{root / alias}: is not a review that can be judged. Name another target.")
        return self.cells[alias]

    def graded_files(self, alias: str) -> list[str]:
        cell = self._cell(alias)
        # Snakemake fails a job whose input is absent or dated in the future; neither is an error here.
        if alias != cell.name or cell.graded_at > time.time_ns():
            return []
        return [
            self.in_batch(f"{alias}/{name}") for name in ("grade.json", "answer.txt") if (cell.path / name).is_file()
        ]

    def is_stale(self, alias: str | None) -> bool:
        """Whether that cell is, or with None whether any is."""
        return bool(self.plan.stale) if alias is None else self._cell(alias).name in self.plan.stale

    def if_stale(self, alias: str, path: str) -> list[str]:
        return [path] if self.is_stale(alias) else []

    def verdicts_for(self, alias: str) -> list[str]:
        """Only the cells that ask here are paid for."""
        if verdicts := self.if_stale(alias, self.scratch(STORED)):
            self.wanted.add(self.cells[alias].name)
        return verdicts

    def hits(self) -> list[str]:
        """Every cell's result. The plan has checked the fresh ones by their content, so they need no job."""
        paths = []
        for alias, cell in self.cells.items():
            if cell.name in self.plan.stale:
                paths.append(self.in_batch(f"{alias}/{HITS}"))
            elif alias == cell.name:
                paths.append(self.host.as_it_stands(self.in_batch(f"{alias}/{HITS}")))
        return paths

    def labels(self) -> list[str]:
        return self._existing(*self.plan.inputs.labels.files)

    def draw(self) -> list[str]:
        return self._existing(self.run.settings.batch / DRAW_FILE)

    def _existing(self, *paths: Path) -> list[str]:
        root = self.run.settings.batch
        names = [
            self.in_batch(str(p.relative_to(root))) if p.is_relative_to(root) else str(p) for p in paths if p.exists()
        ]
        return [self.host.as_it_stands(name) for name in names if not _AWKWARD.search(name)]

    def receipts(self) -> list[str]:
        return [self.scratch(f"{self.run.id}/receipt-{shard}.json") for shard in range(self.plan.shards)]


def _settings(config: Mapping[str, Any], host: Host) -> Settings:
    for key in host.dropped_settings():
        if key in SYNTAX or key == "--configfile":
            raise Refusal(
                f"{key} is in a flag that a later one of its kind replaces. Give all the settings in one flag."
            )
    settings = load_settings(host.as_typed(config), host.start_directory)
    check_batch(settings.batch)
    return settings


def batch_directory(config: Mapping[str, Any], workflow: Any) -> Path:
    """Checked first, because `workdir:` creates the directory that it is given."""
    with refusing_at_once():
        return _settings(config, Host(workflow)).batch


def wire(config: Mapping[str, Any], workflow: Any) -> Wiring:
    """A module's file is read again for each `use rule`, and all of those must share one run."""
    host = Host(workflow)
    host.keep_rule_names()
    with refusing_at_once():
        settings = _settings(config, host)
        if repr(settings) not in host.memory:
            host.memory[repr(settings)] = Wiring(settings, host, str(host.as_typed(config)["batch"]))
            keep_environment_out_of_logs()
    wiring: Wiring = host.memory[repr(settings)]
    return wiring
