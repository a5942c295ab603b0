"""Send requests one call at a time, many in flight."""

import asyncio
import contextlib

from samepoint.judging.journal import Entry
from samepoint.judging.judges.base import Failure, Judge
from samepoint.judging.meter import ASKS_FOR_A_VERDICT, Meter, failing_judge
from samepoint.judging.pacing import Breaker, Throttle, backoff
from samepoint.judging.requests import Request

FAILED_ATTEMPTS = 4
THROTTLED_ATTEMPTS = 10  # in a row, while no other call is answered either; their waits come to over a minute


class LiveDelivery:
    def __init__(self, judge: Judge, meter: Meter) -> None:
        self._judge, self._meter, self._control = judge, meter, meter.control
        self._throttle = Throttle(meter.control.order.concurrency)
        self._breaker = Breaker()
        rest = [request for request in meter.assignment.requests if request.key not in meter.history.verdicts]
        self._queue = enumerate(rest)
        # A local judge computes on this thread. More of it at once would only keep the others from their replies.
        self._workers = min(meter.control.order.concurrency, len(rest)) if meter.judge.hosted else 1
        self._shared_slot = meter.control.in_flight if meter.judge.hosted else contextlib.nullcontext()

    async def pass_trial(self) -> None:
        async with self._meter.trial():
            while self._meter.on_trial and await self._take_one():
                pass

    async def send_all(self) -> None:
        async with asyncio.TaskGroup() as workers:
            for _ in range(self._workers):
                workers.create_task(self._work())

    async def _work(self) -> None:
        while await self._take_one():
            pass

    async def _take_one(self) -> bool:
        # A request keeps its slot while it waits to retry, so an outage reaches no new ones.
        async with self._throttle.slot("request"):
            if self._control.stop or (item := next(self._queue, None)) is None:
                return False
            self._weigh(*item, await self._ask(item[1]))
            return True

    def _weigh(self, position: int, request: Request, last: Entry | Failure | None) -> None:
        if isinstance(last, Entry) and last.answered:
            self._breaker.succeeded(position)
        elif last is None or (isinstance(last, Failure) and last.flagged):
            return
        elif not self._meter.history.gave_no_verdict(request.key) and self._breaker.trips(position, last.kind):
            self._control.halt(failing_judge(self._meter.judge, last))

    async def _ask(self, request: Request) -> Entry | Failure | None:
        """How the last attempt went, or None if a stop or the cap came first."""
        blanks = failures = throttles = 0
        while True:
            replies_before = self._throttle.replies
            result = await self._attempt(request, last_throttle=throttles + 1 == THROTTLED_ATTEMPTS)
            if result is None:
                return None
            if isinstance(result, Entry):
                blanks += 1
                if result.is_final or blanks == ASKS_FOR_A_VERDICT:
                    return result
                continue
            throttles += result.throttled
            failures += not result.throttled
            if not result.retryable or failures == FAILED_ATTEMPTS or throttles == THROTTLED_ATTEMPTS:
                return result
            await self._control.wait(backoff(failures + throttles, result.retry_after))
            if self._throttle.replies > replies_before:
                throttles = 0

    async def _attempt(self, request: Request, last_throttle: bool) -> Entry | Failure | None:
        meter, budget = self._meter, self._control.budget
        worst = meter.worst(request, batched=False)
        async with self._shared_slot, self._throttle.slot("call"):
            if not await budget.reserve(worst):
                self._control.over_cap = True
                return None
            if not self._control.may_call():
                budget.settle(worst, 0.0)
                return None
            try:
                reply = await self._judge.ask(request)
            except asyncio.CancelledError:
                meter.record_failure(request.key, Failure("interrupted", may_be_billed=True), worst)
                raise
            except Failure as failure:
                if failure.throttled:
                    self._throttle.throttled()
                if failure.throttled and failure.retryable and not (last_throttle or failure.may_be_billed):
                    budget.settle(worst, 0.0)  # being told to slow down is not worth a line
                else:
                    meter.record_failure(request.key, failure, worst)
                return failure
            self._throttle.answered()
            return meter.record_reply(request.key, request, reply, worst)
