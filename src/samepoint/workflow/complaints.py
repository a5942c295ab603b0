"""A failure as one line, in place of Snakemake's traceback.

Snakemake has no hook that is given a job's error, so it is caught where Snakemake logs it.
"""

import contextlib
import logging
import sys
from collections.abc import Collection, Iterator

from samepoint.core.asking import spend_so_far
from samepoint.core.estimate import estimate_of
from samepoint.core.run import Run
from samepoint.errors import Refusal, Stopped, describe
from samepoint.report.estimate_screen import estimate_lines
from samepoint.storage import stored
from samepoint.wording import complain, show
from samepoint.workflow.host import Host

SNAKEMAKE_LOGGER = "snakemake.logging"


def keep_environment_out_of_logs() -> None:
    """Under --verbose, Slurm's job step logs the whole environment, and the key with it."""
    logging.getLogger(SNAKEMAKE_LOGGER).addFilter(lambda record: "environ(" not in str(record.msg))


@contextlib.contextmanager
def refusing_at_once() -> Iterator[None]:
    """For use before any job has begun. Snakemake may swallow an input function's error, but not SystemExit."""
    try:
        yield
    except (Refusal, OSError) as error:
        complain(describe(error))
        raise SystemExit(2) from None


def show_estimate(run: Run, cells: Collection[str]) -> None:
    estimate = estimate_of(run.plan, cells)
    if run.settings.json:
        print(stored.as_line(estimate), end="")
    else:
        show(
            [
                "",
                *estimate_lines(estimate, {n: w for n, w in run.plan.stale.items() if n in cells}),
            ]
        )


class Complaints(logging.Filter):
    """Keeps the first failure. Alone, the run says it last; under a parent, at once."""

    def __init__(self, run: Run, host: Host) -> None:
        super().__init__()
        self._run, self._host = run, host
        self.alone = False
        self.failure: tuple[int, str] | None = None  # the exit code, and the line
        if host.is_controller:
            logging.getLogger(SNAKEMAKE_LOGGER).addFilter(self)

    def fail(self, code: int, message: str) -> None:
        if self.failure is None:
            self.failure = code, message
            if not self.alone:
                self.say(message)

    def say(self, message: str) -> None:
        complain(f"{message} {spend_so_far(self._run)}".strip())

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.ERROR:
            return True
        error = sys.exception()
        while error is not None:
            if self._explain(error):
                return self._host.verbose
            error = error.__cause__ or error.__context__
        rule = getattr(record, "rule_name", None)
        if self.alone and rule in ("judge", "review"):  # on a cluster there is no exception
            logs = ", ".join(map(str, getattr(record, "log", ())))
            self.fail(1, f"A {rule} job failed or was cancelled; in the batch, see {logs}. Run again to go on.")
        return self._host.verbose or not (self.failure and self.alone)

    def _explain(self, error: BaseException) -> bool:
        if isinstance(error, Stopped):
            self.fail(1, str(error))
        elif isinstance(error, Refusal) or (isinstance(error, OSError) and error.errno and self._is_ours(error)):
            self.fail(2, describe(error))
        else:
            return False
        return True

    def _is_ours(self, error: OSError) -> bool:
        return self.alone or str(error.filename).startswith(str(self._run.settings.batch))
