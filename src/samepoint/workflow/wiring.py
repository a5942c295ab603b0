"""A run as the rules see it: the paths that they declare, and the plan behind their inputs."""

import re
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from samepoint.batch.layout import CELL_OUTPUTS, DRAW_FILE, FIGURES, PLAN, RESULTS, SCRATCH, VERDICTS, check_batch
from samepoint.core.cells import CellFiles, Verdicts, list_verdicts
from samepoint.core.freshness import current_figures
from samepoint.core.inputs import Checks
from samepoint.core.plan import Plan
from samepoint.core.run import Run
from samepoint.errors import Refusal
from samepoint.records import Cell
from samepoint.report.summary import Tabulation, Work
from samepoint.settings import SYNTAX, Settings, load_settings
from samepoint.storage import stored
from samepoint.wording import program_name
from samepoint.workflow.complaints import Complaints, keep_environment_out_of_logs, refusing_at_once, show_estimate
from samepoint.workflow.host import Host
from samepoint.workflow.workers import Workers

if TYPE_CHECKING:
    from samepoint.workflow.replay_wiring import ReplayWiring

# What Snakemake would read as a wildcard or a variable, or complain of.
_AWKWARD = re.compile(r"[{}<>\\\x00-\x1f\ud800-\udfff]|^[\s~]|\s$")

OneOrNone = str | list[str]  # an input; in a list, one path would cost each job another kilobyte


class Wiring:
    def __init__(self, settings: Settings, host: Host, as_written: str) -> None:
        self.run = Run(settings, program_name())
        self.host = host
        self.workers = Workers()
        self.complaints = Complaints(self.run, host)
        self.wanted: set[str] = set()  # the stale cells whose verdicts some job of the DAG needs
        self.scored: dict[str, CellFiles] = {}
        self.figures: Tabulation | None = None
        self.work: Work | None = None
        self.is_a_replay = False
        self._plan: Plan | None = None
        self._verdicts: Verdicts | None = None
        self._closed_before: str | None = None  # the gate's sentence, if it failed on figures that are still current
        self.writing = threading.Lock()
        self._closing = threading.Event()
        self._bar: threading.Thread | None = None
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
        return self._plan is not None

    @cached_property
    def replaying(self) -> "ReplayWiring":
        """Its code loads only for a replay."""
        from samepoint.workflow.replay_wiring import ReplayWiring

        self.is_a_replay = True
        return ReplayWiring(self.run, self.host, self.in_batch, self.begin, shows_its_estimate=not self.alone)

    def show_bar(self, draw: Callable[[threading.Event], None]) -> None:
        """`draw` goes on until its event is set."""
        self._bar = threading.Thread(target=draw, args=(self._closing,), daemon=True)
        self._bar.start()

    def close_bar(self) -> None:
        self._closing.set()
        if self._bar:
            self._bar.join(1)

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

    @property
    def plan(self) -> Plan:
        """Made when a rule first asks, so that `sheet`, --lint and cluster jobs never make one."""
        if self._plan is None:
            self._plan = self._make_plan()
        return self._plan

    def _make_plan(self) -> Plan:
        self.begin()
        self.host.expect_no_pipes()
        with refusing_at_once():
            is_rewired = self.host.is_rewired()  # a rule that a parent has put between ours must see every cell
            if is_rewired and self.run.settings.also:
                raise Refusal("also= names batches that a rule of yours cannot reach. Run each batch alone.")
            plan = self.run.make_plan(self.host.writes, self.host.force_all or is_rewired)
            if not plan.shards:
                self.workers.dismiss_spare()
            self.host.force([self.scratch(PLAN)])
            current = current_figures(self.run)
            self._closed_before = current.closed_gate if current else None
            if not current or (self._closed_before and not self.alone):  # only a job can fail a parent
                self.host.force([self.scratch(FIGURES), self.result("summary.tsv")])
        if self.host.dry_run and not self.alone:
            show_estimate(self.run, plan.stale)
        return plan

    @property
    def closed_gate(self) -> str | None:
        """Its sentence. A target that is up to date runs no job, and fails all the same."""
        if self.figures:
            return self.figures.closed_gate
        return self._closed_before if self._closed_before and self.host.leads_to(self.scratch(FIGURES)) else None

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

    def graded(self, alias: str, name: str) -> OneOrNone:
        cell = self._cell(alias)
        # Snakemake fails a job whose input is absent or dated in the future; neither is an error here.
        is_fit = alias == cell.name and cell.graded_at <= time.time_ns() and (cell.path / name).is_file()
        return self.in_batch(f"{alias}/{name}") if is_fit else []

    def if_stale(self, alias: str, path: str) -> OneOrNone:
        return path if self._cell(alias).name in self.plan.stale else []

    def verdicts_for(self, alias: str) -> OneOrNone:
        """Only the cells that ask here are paid for."""
        if verdicts := self.if_stale(alias, self.scratch(VERDICTS)):
            self.wanted.add(self.cells[alias].name)
        return verdicts

    def verdicts(self, declared: Sequence[Path]) -> Verdicts:
        """Read once for all the cells."""
        with self.writing:
            if not declared:  # a fresh cell that Snakemake was told to rebuild
                list_verdicts(self.run, self.plan.inputs.pairs, path := self.run.scratch / f"all-{VERDICTS}")
                return stored.read(Verdicts, path)
            self._verdicts = self._verdicts or stored.read(Verdicts, declared[0])
            return self._verdicts

    def release_verdicts(self) -> None:
        """Every cell has its own by now, and the tables need the memory."""
        self._verdicts = None

    def of_every_cell(self, name: str) -> list[str]:
        """The plan has checked the fresh cells' files by their content, so those need no job."""
        paths = []
        for alias, cell in self.cells.items():
            if cell.name in self.plan.stale:
                paths.append(self.in_batch(f"{alias}/{name}"))
            elif alias == cell.name:
                paths.append(self.host.as_it_stands(self.in_batch(f"{alias}/{name}")))
        return paths

    def moved_files(self, declared: Mapping[str, Sequence[Path]]) -> dict[str, CellFiles]:
        """The cells' files that a rule names, in place of the usual ones. `declared` has each field of CellFiles."""
        by_folder = {Path(self.in_batch(alias)): cell for alias, cell in self.cells.items()}
        moved: dict[str, CellFiles] = {}
        for field, paths in declared.items():
            for path in (path for path in paths if path.name not in CELL_OUTPUTS):
                if (cell := by_folder.get(path.parent)) is None:
                    raise Refusal(f"{path}: is in no review's folder. Keep each review's files in its own.")
                moved[cell.name] = moved.get(cell.name, CellFiles.of(cell))._replace(**{field: path})
        return moved

    def answers(self, labels: Sequence[Path], ratings: Sequence[Path], draw: Sequence[Path]) -> Checks:
        """Those that the plan has read are not read again, since a person can go on answering during a run."""
        usual = [list(map(Path, paths)) for paths in (self.labels(), self.ratings(), self.draw())]
        if [labels, ratings, draw] == usual:
            return self.plan.inputs.answers
        settings = self.run.settings
        return Checks.read(
            self.plan.inputs.batch, labels, ratings, [*draw, settings.batch / DRAW_FILE][0], settings.scope
        )

    def labels(self) -> list[str]:
        return self._existing(*self.plan.inputs.answers.labels.files)

    def ratings(self) -> list[str]:
        return self._existing(*self.plan.inputs.answers.ratings.files)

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
