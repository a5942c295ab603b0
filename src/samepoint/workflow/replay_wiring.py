"""A replay as the rules see it."""

import sys
import threading
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from samepoint.batch.gold import GoldShelf
from samepoint.core.run import Run
from samepoint.errors import Stopped
from samepoint.replaying import job, result
from samepoint.replaying.job import ORDERS, RECEIPTS, ReplayOrders
from samepoint.replaying.plan import ReplayPlan, plan_replay
from samepoint.replaying.replay import Replay
from samepoint.storage import stored
from samepoint.wording import count, show
from samepoint.workflow.complaints import refusing_at_once
from samepoint.workflow.host import Host

_SECONDS_BETWEEN_LINES = 15  # of progress, in a log


class ReplayWiring:
    def __init__(
        self,
        run: Run,
        host: Host,
        in_batch: Callable[[str], str],
        begin: Callable[[], object],
        shows_its_estimate: bool,
    ) -> None:
        self._run, self._host, self._in_batch, self._begin = run, host, in_batch, begin
        self._shows_its_estimate = shows_its_estimate
        self.plan: ReplayPlan | None = None  # once a rule has asked for it
        self._replay: Replay | None = None
        self._orders: ReplayOrders | None = None

    def receipts(self) -> list[str]:
        """One for each review to start. The cell itself is no output, or Snakemake could delete it."""
        if self.plan is None:
            self._begin()
            self._host.expect_no_pipes()
            with refusing_at_once():
                self._replay = Replay(self._run.settings) if self._host.writes else None
                self.plan = self._replay.plan if self._replay else plan_replay(self._run.settings)
            self._host.force([self._in_batch(ORDERS)])
            if self._host.dry_run and self._shows_its_estimate:
                self.show_estimate()
        return [self._in_batch(f"{RECEIPTS}/{review.cell}.json") for review in self.plan.to_start]

    @property
    def replay(self) -> Replay:
        if self._replay is None:
            raise Stopped("The rules of a replay run only under the target `replay`. Name that.")
        return self._replay

    @cached_property
    def _shelf(self) -> GoldShelf:
        return GoldShelf(self._run.settings.batch)

    def review(self, orders: str, cell: str, receipt: str) -> None:
        self._orders = self._orders or stored.read(ReplayOrders, Path(orders))
        stored.write(Path(receipt), job.review(self._run.settings.batch, self._orders, cell, self._shelf))

    def finish(self, receipts: Sequence[str]) -> None:
        replay = self.replay
        done = replay.finish(list(map(Path, receipts)))
        if self._run.settings.json:
            print(stored.as_line(done), end="", flush=True)
        else:
            show(result.result_lines(replay.plan, done, replay.attempts(), self._run.program))
        if done.shortfall:
            raise Stopped(done.shortfall)

    def stop(self) -> None:
        if self._replay:
            self._replay.stop()

    def show_estimate(self) -> None:
        if self.plan and self._run.settings.json:
            print(stored.as_line(self.plan.estimate()), end="")
        elif self.plan:
            show(["", *result.estimate_lines(self.plan, self.plan.estimate())])

    def show_progress(self, closing: threading.Event) -> None:
        """A bar on a terminal, and now and then a line in a log."""
        from samepoint.progress import progress_bar

        total, said, said_at = len(self.replay.plan.to_start), 0, time.monotonic()
        with progress_bar() as bar:
            task = bar.add_task("Reviewing", total=total)
            while not closing.wait(1):
                attempts = self.replay.attempts()
                failed = sum(bool(attempt.failure) for attempt in attempts)
                state = f"{result.cost_so_far(attempts)}{f'; {failed:,} failed' if failed else ''}"
                bar.update(task, description=f"Reviewing: {state}", completed=len(attempts))
                if bar.disable and len(attempts) > said and time.monotonic() > said_at + _SECONDS_BETWEEN_LINES:
                    said, said_at = len(attempts), time.monotonic()
                    print(f"{said:,} of {count(total, 'review')}: {state}.", file=sys.stderr, flush=True)
