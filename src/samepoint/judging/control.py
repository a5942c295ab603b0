"""What all the models of one job share: the cap, the calls in flight, the reason to stop, and room on the disk."""

import asyncio
import contextlib
import heapq
import tempfile
from pathlib import Path
from typing import IO

from samepoint.batch.lock import is_locked
from samepoint.judging.budget import Budget
from samepoint.judging.order import Order, Stop

_MOST_ROOM = 16 * 2**20


class Control:
    def __init__(self, order: Order) -> None:
        self.order = order
        self.budget = Budget(order.max_usd)
        self.in_flight = asyncio.Semaphore(order.concurrency)
        self.stop: Stop | None = None
        self.over_cap = False
        self._halted = asyncio.Event()
        self._room: IO[bytes] | None = None

    def halt(self, stop: Stop) -> None:
        if self.stop is None or stop.kind == "refusal":
            self.stop = stop
        self._halted.set()
        self.budget.close()

    def may_call(self) -> bool:
        controller = self.order.controller
        if self.stop is None and controller and not (controller.exists() and is_locked(controller)):
            self.halt(Stop("signal", "The controlling process has ended."))
        return self.stop is None

    async def wait(self, seconds: float) -> None:
        """Sleep, unless the job is halted."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._halted.wait(), seconds)

    def hold_room(self, folder: Path) -> None:
        """Take the space that the replies in flight will need, should the disk fill. The file has no name to leave."""
        replies = [
            1024 + 4 * assignment.prices.limit(request.key)
            for assignment in self.order.assignments
            if assignment.judge.hosted
            for request in assignment.requests
        ]
        try:
            self._room = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 - closed by release_room
            self._room.write(bytes(min(sum(heapq.nlargest(self.order.concurrency, replies)), _MOST_ROOM)))
            self._room.flush()
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(folder)) from None

    def release_room(self) -> None:
        with contextlib.suppress(OSError):
            if self._room:
                self._room.close()
