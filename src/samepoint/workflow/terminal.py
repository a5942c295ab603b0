"""What only the root Snakefile may do: quieten Snakemake, show progress, take the signals and set the exit code."""

import atexit
import logging
import os
import signal
import sys
import threading
from functools import partial
from typing import NoReturn

from samepoint.core.asking import spend_so_far
from samepoint.report import screen
from samepoint.report.summary import whole_summary
from samepoint.signals import stopping_signals
from samepoint.storage import stored
from samepoint.wording import show
from samepoint.workflow.complaints import SNAKEMAKE_LOGGER, show_estimate
from samepoint.workflow.progress import show_progress
from samepoint.workflow.wiring import Wiring


class Terminal:
    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._summary_shown = False

    def start(self) -> None:
        """For `onstart`: Snakemake's scheduler has by then taken SIGTERM, with a handler that can deadlock."""
        self.take_signals()
        self._wiring.host.start_soon("judge")
        if self._wiring.is_a_replay:
            self._wiring.show_bar(self._wiring.replaying.show_progress)
        elif sys.stderr.isatty() and self._wiring.planned and self._wiring.wanted:
            self._wiring.show_bar(partial(show_progress, self._wiring))

    def take_signals(self) -> None:
        if threading.current_thread() is threading.main_thread():
            for number in stopping_signals():
                signal.signal(number, self._interrupt)

    def show_summary(self) -> None:
        self._wiring.close_bar()
        self._summary_shown = True
        figures, work = self._wiring.figures, self._wiring.work
        if figures and work and self._wiring.run.settings.json:
            print(stored.as_line(whole_summary(figures, work)), end="", flush=True)
        elif figures and work:
            show(screen.summary_lines(figures, work))

    def at_exit(self) -> None:
        """Snakemake knows only the exit codes 0 and 1, and runs no hook under -n."""
        wiring, run = self._wiring, self._wiring.run
        self._wiring.close_bar()
        wiring.workers.dismiss_spare()
        self._stop_reviewers()
        if wiring.complaints.failure:
            self._leave(*wiring.complaints.failure)
        elif run.stop:
            self._leave(1, run.stop.message)
        elif (wiring.planned or (wiring.is_a_replay and wiring.replaying.plan)) and wiring.host.dry_run:
            if not run.settings.json:
                show(wiring.host.job_counts().splitlines())
            if wiring.planned:
                show_estimate(run, wiring.wanted)
            else:
                wiring.replaying.show_estimate()
        elif wiring.planned and wiring.host.writes and wiring.closed_gate:
            self._leave(3, wiring.closed_gate)
        elif not self._summary_shown and (spend := spend_so_far(run)):
            show([spend])

    def _stop_reviewers(self) -> None:
        if self._wiring.is_a_replay:
            self._wiring.replaying.stop()

    def _interrupt(self, number: int, _frame: object) -> None:
        for each in stopping_signals():
            signal.signal(each, signal.SIG_IGN)
        message = f"Stopped by {signal.Signals(number).name}. Run the same command to go on."
        self._wiring.complaints.fail(1, message)
        if not self._wiring.host.runs_jobs_here:
            raise KeyboardInterrupt  # Snakemake then cancels the cluster's jobs
        self._wiring.workers.stop()
        self._stop_reviewers()
        self._wiring.close_bar()
        self._leave(1, message)

    def _leave(self, code: int, message: str) -> NoReturn:
        try:
            sys.stdout.flush()
            self._wiring.complaints.say(message)
        finally:
            os._exit(code)


def _is_news(record: logging.LogRecord, wiring: Wiring) -> bool:
    """Snakemake narrates every round of scheduling, whatever --quiet says."""
    narrates = wiring.host.executes or str(record.msg).startswith(("Assuming unrestricted", "Workflow has started"))
    return record.levelno >= logging.WARNING or not narrates


def own_terminal(wiring: Wiring) -> Terminal:
    terminal, host, settings = Terminal(wiring), wiring.host, wiring.run.settings
    host.suit_many_small_jobs()
    if host.is_controller:
        if host.may_judge_here:
            wiring.workers.warm_up(name.provider for name in settings.model_names)
        host.pass_to_jobs(settings.batch)
        host.make_python_safe_to_name()
        wiring.complaints.alone = True
        atexit.register(terminal.at_exit)
        terminal.take_signals()
        if not host.verbose:
            logging.raiseExceptions = False  # a full disk under Snakemake's own log is not worth a traceback
            logging.getLogger(SNAKEMAKE_LOGGER).addFilter(lambda record: _is_news(record, wiring))
    return terminal
