"""One run: its settings, the batch's lock, and what its steps hand on to each other."""

import contextlib
import secrets
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Self

from samepoint.batch.gold import GoldShelf
from samepoint.batch.layout import RESULTS, SCRATCH, check_batch
from samepoint.batch.lock import lock_batch
from samepoint.core.plan import Plan, make_plan
from samepoint.judging.journal import refuse_live_jobs
from samepoint.judging.order import Stop
from samepoint.settings import Settings


class Run:
    plan: Plan  # once `make_plan` has made it

    def __init__(self, settings: Settings, program: str) -> None:
        check_batch(settings.batch)
        self.settings = settings
        self.program = program  # how suggested commands begin
        self.id = f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}-{secrets.token_hex(3)}"
        self.stop: Stop | None = None
        self.shelf = GoldShelf(settings.batch)
        self.held = contextlib.ExitStack()
        self.has_begun = False  # whether orders were given
        self.has_verdicts = False  # whether the judge jobs' replies were taken in
        self._lock: IO[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.held.close()

    @property
    def results(self) -> Path:
        return self.settings.batch / RESULTS

    @property
    def scratch(self) -> Path:
        return self.settings.batch / SCRATCH

    def lock(self) -> None:
        self._lock = self._lock or self.held.enter_context(lock_batch(self.settings.batch))

    def whereabouts(self) -> Path:
        """Where the batch is now, should it have been renamed. Linux can tell from the open lock."""
        with contextlib.suppress(OSError):
            if self._lock and not self.scratch.exists():
                return Path(f"/proc/self/fd/{self._lock.fileno()}").readlink().parents[1]
        return self.settings.batch

    def make_plan(self, writes: bool, force_all: bool = False, calls: bool = True) -> Plan:
        """Every refusal that can come before a call comes here."""
        if writes:
            self.lock()
            refuse_live_jobs(self.settings.batch)
        plan = make_plan(self.settings, self.id, force_all)
        if writes:
            plan.check_can_write()
        if writes and calls:
            plan.check_can_call()
        self.plan = plan
        return plan
