"""All that is read from or done to Snakemake's `workflow` object. Much of it is internal, hence the pinned version."""

import itertools
import os
import shlex
import sys
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, cast

from samepoint.batch.layout import CELL_OUTPUTS, VERDICTS
from samepoint.records import Json
from samepoint.schemas import PIPELINE
from samepoint.workflow.config_files import texts_in

_RULES = str(PIPELINE / "workflow")


def _is_ours(rule: Any) -> bool:
    return bool(rule.run_func) and rule.run_func.__code__.co_filename.startswith(_RULES)


class Host:
    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow

    @property
    def is_controller(self) -> bool:
        """False in a cluster job, which parses the workflow again."""
        return bool(self._workflow.is_main_process)

    @property
    def start_directory(self) -> Path:
        return Path(self._workflow.workdir_init)

    @property
    def verbose(self) -> bool:
        return bool(self._workflow.output_settings.verbose)

    @property
    def memory(self) -> Json:
        """What lives as long as the workflow, however often its files are read."""
        memory: Json = vars(self._workflow).setdefault("_samepoint", {})
        return memory

    @property
    def may_judge_here(self) -> bool:
        """A guess, made before the DAG exists."""
        return not self._workflow.output_settings.dryrun and {"sheet", "resheet", "judges", "replay"}.isdisjoint(
            sys.argv
        )

    @staticmethod
    def as_it_stands(path: str) -> str:
        """An input whose date is ignored, and for which no job is sought."""
        from snakemake.io import ancient, flag

        return cast(str, ancient(flag(path, "before_update")))

    def as_typed(self, config: Mapping[str, Any]) -> Json:
        """Snakemake reads 1.10 as 1.1, `run #2` as `run` and a blank as null. Take back what the person wrote."""
        settings, values = self._workflow.config_settings, dict(config)
        arguments = dict(argument.partition("=")[::2] for argument in settings.config_args)
        # A file on the command line overrides a parent's own.
        for path in sorted(self._workflow.configfiles, key=lambda path: path in settings.configfiles):
            values |= {key: text for key, text in texts_in(Path(path), config).items() if key not in arguments}
        for key, text in arguments.items():
            parsed = settings.overwrite_config.get(key)
            from_command_line = key in config and repr(config[key]) == repr(parsed)
            if from_command_line and text != repr(parsed) and (key == "batch" or not isinstance(parsed, list)):
                values[key] = text
            if from_command_line and text == "None" and self._is_from_a_profile(f"{key}={text}"):
                values[key] = ""  # that is how Snakemake passes on a blank there
        return values

    def _is_from_a_profile(self, argument: str) -> bool:
        return self.is_controller and not any(argument in word for word in sys.argv)

    def dropped_settings(self) -> list[str]:
        """Snakemake keeps only the last --config and the last --configfile, and says nothing of the others."""
        flags: list[tuple[str, list[str]]] = [("", [])]
        for word in sys.argv[1:] if self.is_controller else ():
            if word.startswith("-"):
                name, _, value = word.partition("=") if word.startswith("--") else (word[:2], "", word[2:])
                flags.append((name.removesuffix("s"), [value] if value else []))
            else:
                flags[-1][1].append(word)
        keys = [{word.partition("=")[0] for word in words} for name, words in flags if name in ("--config", "-C")]
        dropped = sorted(set().union(*keys) - keys[-1]) if keys else []
        return [*dropped, "--configfile"] if sum(name == "--configfile" for name, _ in flags) > 1 else dropped

    def pass_to_jobs(self, batch: Path) -> None:
        """A cluster job may start in another directory, where a relative path would be wrong."""
        arguments = self._workflow.config_settings.config_args
        arguments[:] = [one for one in arguments if not one.startswith("batch=")] + [f"batch={batch}"]

    @staticmethod
    def make_python_safe_to_name() -> None:
        """Snakemake puts the interpreter's path into a shell command unquoted, which fails if it has a space."""
        if shlex.quote(sys.executable) != sys.executable:
            folder, sys.executable = os.path.split(sys.executable)
            os.environ["PATH"] = os.pathsep.join([folder, os.environ.get("PATH", "")])

    def suit_many_small_jobs(self) -> None:
        """A workflow's profile could say the same, but Snakemake would then open every run with a line about it."""
        from snakemake.api import SchedulerPluginRegistry

        workflow, execute = self._workflow, self._workflow.execute

        def execute_lightly(**arguments: Any) -> None:
            workflow.execution_settings.use_threads = True
            workflow.execution_settings.keep_metadata = False  # the workflow keeps its own digests
            workflow.execution_settings.lock = False  # the batch's flock replaces it, and does not outlive kill -9
            workflow.dag_settings.force_incomplete = True
            scheduling = workflow.scheduling_settings
            scheduling.scheduler = "greedy"
            scheduling.subsample = 256  # the greedy choice is quadratic in the jobs that it is offered
            if not any(word.startswith("--max-jobs-per") for word in sys.argv):
                scheduling.max_jobs_per_timespan = None
            arguments["scheduler_plugin"] = SchedulerPluginRegistry().get_plugin("greedy")
            arguments["scheduler_settings"] = arguments["greedy_scheduler_settings"]
            execute(**arguments)

        workflow.execute = execute_lightly

    # The rest is known only once Snakemake builds the DAG.

    @property
    def dry_run(self) -> bool:
        return bool(self._workflow.dryrun)

    @property
    def executes(self) -> bool:
        """False under --dag, --summary and their like; true under -n."""
        return self._workflow.executor_plugin is not None

    @property
    def writes(self) -> bool:
        return self.executes and not self.dry_run

    @property
    def force_all(self) -> bool:
        return bool(self._workflow.dag_settings.forceall)

    @property
    def runs_jobs_here(self) -> bool:
        return not self.executes or bool(self._workflow.local_exec)

    def force(self, paths: Iterable[str]) -> None:
        """Rebuild these if the DAG has them, whatever their timestamps say."""
        self._workflow.dag.forcefiles.update(paths)

    def will_read(self, path: str) -> bool:
        return any(path in job.input for job in self._workflow.dag.needrun_jobs())

    def leads_to(self, path: str) -> bool:
        """Whether the targets need this file, even if it is up to date."""
        return any(path in job.output for job in self._workflow.dag.jobs)

    def is_rewired(self) -> bool:
        """Whether a parent has put a rule of its own between two of ours, on the way to a cell's files."""
        from snakemake.io import is_callable

        ours, theirs = list[str](), list[str]()
        for rule in self._workflow.rules:
            patterns = [path for path in (*rule.input, *rule.output) if not is_callable(path)]
            (ours if _is_ours(rule) else theirs).extend(patterns)
        in_a_cell = {Path(pattern).name for pattern in ours if "{cell" in pattern}
        return in_a_cell != set(CELL_OUTPUTS) or any(Path(pattern).name == VERDICTS for pattern in theirs)

    @staticmethod
    def keep_after_a_failure(paths: Iterable[str]) -> None:
        """Snakemake removes the outputs of a job that fails, even if it has made them and fails on purpose."""
        from snakemake.jobs import Job

        remove, kept = Job.cleanup, list(paths)
        Job.cleanup = lambda job, skip_outputs: remove(job, [*skip_outputs, *kept])

    @staticmethod
    def expect_no_pipes() -> None:
        """For each input of a job, Snakemake searches all its dependencies for a pipe. `tabulate` has thousands."""
        from snakemake.jobs import Job

        is_pipe = Job.is_pipe_or_service_input
        Job.is_pipe_or_service_input = lambda job, path: not _is_ours(job.rule) and is_pipe(job, path)

    def use_threads(self) -> None:
        """The steps share the run in memory, so they cannot be sent to new processes."""
        self._workflow.execution_settings.use_threads = True

    def keep_rule_names(self) -> None:
        """After `use rule A from M as B`, Snakemake points `rules.B` at the module's last rule, and not at A."""
        modifier = self._workflow.modifier
        rename, used = modifier.local_rulename_modifier, modifier.rule_whitelist
        if rename and used:
            modifier.local_rulename_modifier = lambda name: rename(name) if name in used else f"_samepoint_{name}"

    def start_soon(self, rule: str) -> None:
        """Until a job of this rule starts, offer the scheduler those with a priority and few others.

        It would otherwise pick at random among hundreds of small jobs, and start them all before it looks again.
        """
        scheduler = self._workflow.scheduler
        select, subsample = scheduler.job_selector, scheduler.subsample

        def select_few(jobs: Collection[Any]) -> Any:
            urgent = {job for job in jobs if job.priority > 0}
            selected = select({*urgent, *itertools.islice(jobs, 2)})
            if any(job.rule.name == rule for job in selected):
                scheduler.job_selector, scheduler.subsample = select, subsample
            return selected

        if any(job.rule.name == rule for job in self._workflow.dag.needrun_jobs()):
            scheduler.job_selector, scheduler.subsample = select_few, None

    def forget_finished_cells(self) -> None:
        """Snakemake keeps every job's inputs to the end. For thousands of cells that is more than the tables need."""
        from snakemake.iocontainers import InputFiles

        dag, nothing = self._workflow.dag, InputFiles()
        for job in [job for job in dag.finished_jobs if "cell" in job.wildcards_dict and _is_ours(job.rule)]:
            job.input, job.dependencies = nothing, {}
            job._params = job._resources = job._log = None
            # Replaced and not emptied, since the scheduler may be reading them to start the jobs that wait.
            dag._dependencies[job], dag.depending[job] = {}, dict.fromkeys(dag.depending[job], ())

    def job_counts(self) -> str:
        return str(self._workflow.dag.stats()[0])
