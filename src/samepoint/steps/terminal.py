"""What only a run with no parent workflow may do: quieten Snakemake, show progress, and take the signals."""

import contextlib
import logging
import os
import signal
import sys
import threading
import time
from pathlib import Path

from samepoint.batch.lock import is_locked
from samepoint.judging.job import GRACE
from samepoint.judging.journal import read_header
from samepoint.memory import collect_garbage_rarely
from samepoint.steps.ending import SNAKEMAKE_LOGGER
from samepoint.steps.run import Run


class Terminal:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._closing = threading.Event()
        self._bar: threading.Thread | None = None

    def start(self) -> None:
        """For `onstart`: Snakemake's scheduler has by then taken SIGTERM, with a handler that can deadlock."""
        self.take_signals()
        self._run.host.drop_rate_limit()
        if sys.stderr.isatty() and self._run.ending.plan and self._run.plan.stale:
            self._bar = threading.Thread(target=self._show_progress, daemon=True)
            self._bar.start()

    def take_signals(self) -> None:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, self._interrupt)

    def close_bar(self) -> None:
        self._closing.set()
        if self._bar:
            self._bar.join(1)

    def _interrupt(self, number: int, _frame: object) -> None:
        for each in (signal.SIGINT, signal.SIGTERM):
            signal.signal(each, signal.SIG_IGN)
        self._run.ending.fail(1, f"Stopped by {signal.Signals(number).name}. Run the same command to go on.")
        if not self._run.host.runs_jobs_here:
            raise KeyboardInterrupt  # Snakemake then cancels the cluster's jobs
        for path in self._live_journals():
            with contextlib.suppress(OSError, KeyError):
                os.kill(read_header(path)["pid"], signal.SIGTERM)
        deadline = time.monotonic() + GRACE + 1.5
        while self._live_journals() and time.monotonic() < deadline:
            time.sleep(0.05)
        self.close_bar()
        self._run.ending.leave()

    def _journals(self) -> list[Path]:
        plan = self._run.ending.plan
        return list(plan.inputs.book.folder.glob(f"{self._run.id}.shard*.jsonl")) if plan else []

    def _live_journals(self) -> list[Path]:
        return [path for path in self._journals() if is_locked(path)]

    def _show_progress(self) -> None:
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        plan, done = self._run.plan, self._run.steps_done
        read: dict[Path, int] = {}
        verdicts = 0
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("")
            while not self._closing.wait(0.2):
                for path in self._journals():
                    with path.open("rb") as journal:
                        journal.seek(read.get(path, 0))
                        lines = [line for line in journal if line.endswith(b"\n")]
                    read[path] = read.get(path, 0) + sum(map(len, lines))
                    verdicts += sum(b'"label": ' in line for line in lines)
                if done.count("extract") < len(plan.stale):
                    bar.update(
                        task, description="Reading cells", completed=done.count("extract"), total=len(plan.stale)
                    )
                elif "store" not in done:
                    bar.update(task, description="Judging pairs", completed=verdicts, total=len(plan.order.questions))
                else:
                    bar.update(task, description="Scoring cells", completed=done.count("score"), total=len(plan.stale))


def _is_news(record: logging.LogRecord, run: Run) -> bool:
    """Snakemake narrates every round of scheduling, whatever --quiet says."""
    narrates = run.host.executes or str(record.msg).startswith("Assuming unrestricted")
    return record.levelno >= logging.WARNING or not narrates


def own_terminal(run: Run) -> Terminal:
    terminal = Terminal(run)
    if run.host.is_controller:
        run.host.pass_to_jobs(run.settings.batch)
        run.host.make_python_safe_to_name()
        run.ending.alone, run.ending.before_last_words = True, terminal.close_bar
        terminal.take_signals()
        collect_garbage_rarely()
        if not run.host.verbose:
            logging.raiseExceptions = False  # a full disk under Snakemake's own log is not worth a traceback
            logging.getLogger(SNAKEMAKE_LOGGER).addFilter(lambda record: _is_news(record, run))
    return terminal
