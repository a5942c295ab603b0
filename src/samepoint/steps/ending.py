"""How a run ends: one line and the right exit code, in place of Snakemake's traceback and its 1.

Snakemake runs no hook for a failure while it builds the DAG, and none at all for an imported module.
So failures are caught where it logs them, and the exit code is set as the interpreter ends.
"""

import atexit
import contextlib
import json
import logging
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import NoReturn

from samepoint.errors import Refusal, describe
from samepoint.judging.book import Book, Spend
from samepoint.judging.job import CANNOT_WRITE
from samepoint.report import screen, sentences
from samepoint.steps.host import Host
from samepoint.steps.plan import Plan
from samepoint.wording import complain, show

SNAKEMAKE_LOGGER = "snakemake.logging"


def keep_environment_out_of_logs() -> None:
    """Under --verbose, Slurm's job step logs the whole environment, and the key with it."""
    logging.getLogger(SNAKEMAKE_LOGGER).addFilter(lambda record: "environ(" not in str(record.msg))


@contextlib.contextmanager
def refusing_at_once() -> Iterator[None]:
    """For use while the Snakefile is parsed, when SystemExit still passes through Snakemake."""
    try:
        yield
    except (Refusal, OSError) as error:
        complain(describe(error))
        raise SystemExit(2) from None


class Ending(logging.Filter):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self.host = host
        self.plan: Plan | None = None
        self.alone = False  # with no parent workflow, every failure is this run's to explain
        self.before_last_words: Callable[[], None] = lambda: None
        self._as_json = False
        self._failed = False
        self._last_words: tuple[int, str] | None = None

    def install(self) -> None:
        logging.getLogger(SNAKEMAKE_LOGGER).addFilter(self)
        atexit.register(self._at_exit)

    def watch(self, plan: Plan, as_json: bool) -> None:
        self.plan, self._as_json = plan, as_json

    def stop(self, message: str) -> None:
        """Let the workflow finish, then exit 1."""
        self._last_words = self._last_words or (1, message)

    def fail(self, code: int, message: str) -> None:
        if not self._failed:
            self._failed, self._last_words = True, (code, message)

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.ERROR:
            return True
        error = sys.exception()
        while error is not None:
            if self._explain(error):
                return self.host.verbose
            error = error.__cause__ or error.__context__
        if self.alone and getattr(record, "rule_name", None) == "judge":  # on a cluster there is no exception
            logs = ", ".join(map(str, getattr(record, "log", ())))
            self.fail(1, f"A judge job failed or was cancelled; in the batch, see {logs}. Run again to go on.")
        return self.host.verbose or not (self._failed and self.alone)

    def _explain(self, error: BaseException) -> bool:
        if isinstance(error, Refusal) or (isinstance(error, OSError) and error.errno and self._is_ours(error)):
            self.fail(2, describe(error))
        elif isinstance(error, subprocess.CalledProcessError) and self.alone and self.plan:
            results = self.plan.inputs.book.folder.parents[1]
            if error.returncode == CANNOT_WRITE:
                self.fail(2, f"{results}: a judge job could not write there. Make room or mend its permissions.")
            else:
                self.fail(1, f"A judge job ended with status {error.returncode}; its log is under {results / 'run'}.")
        else:
            return False
        return True

    def _is_ours(self, error: OSError) -> bool:
        return self.alone or (
            self.plan is not None and str(error.filename).startswith(str(self.plan.inputs.batch.root))
        )

    def _at_exit(self) -> None:
        self.before_last_words()
        if self._last_words:
            self.leave()
        elif self.plan and self.host.dry_run and self._as_json:
            print(json.dumps(self.plan.estimate()))
        elif self.plan and self.host.dry_run:
            jobs = self.host.job_counts().splitlines() if self.alone else []
            show([*jobs, "", *screen.estimate_lines(self.plan.estimate(), self.plan.stale)])

    def leave(self) -> NoReturn:
        code, message = self._last_words or (1, "Stopped.")
        try:
            sys.stdout.flush()
            complain(f"{message} {self._spend_so_far()}".strip())
        finally:
            os._exit(code)

    def _spend_so_far(self) -> str:
        if self.plan is None or not self.host.writes:
            return ""
        with contextlib.suppress(OSError, Refusal):
            order = self.plan.order
            spend = Spend.of(
                [*Book(self.plan.inputs.book.folder).entries(order.run), *self.plan.cache.rescued(order.run)]
            )
            return f"This run: {sentences.spend(spend.as_keys())}." + " Its replies are kept." * bool(spend.calls)
        return ""
