"""Ask questions one call at a time, many in flight."""

import asyncio
from collections.abc import Iterator, Sequence

from samepoint.judging.journal import Entry
from samepoint.judging.judges.base import Failure, Judge
from samepoint.judging.meter import ASKS_FOR_A_VERDICT, NO_VERDICT, Meter, failing_judge
from samepoint.judging.pacing import Breaker, Throttle, backoff
from samepoint.judging.prompt import Question

FAILED_ATTEMPTS = 4
THROTTLED_ATTEMPTS = 6  # in a row, while no other call is answered either


class LiveDelivery:
    def __init__(self, judge: Judge, meter: Meter) -> None:
        self._judge = judge
        self._meter = meter
        self._throttle = Throttle(meter.order.concurrency)
        self._breaker = Breaker()

    async def ask_all(self, questions: Sequence[Question]) -> None:
        queue = enumerate(questions)
        async with asyncio.TaskGroup() as workers:
            for _ in range(min(self._meter.order.concurrency, len(questions))):
                workers.create_task(self._work(queue))

    async def _work(self, queue: Iterator[tuple[int, Question]]) -> None:
        while self._meter.stop is None:
            # A pair keeps its slot while it waits to retry, so an outage reaches no new pairs.
            async with self._throttle.slot("pair"):
                if (item := next(queue, None)) is None:
                    return
                self._weigh(*item, await self._ask(item[1]))

    def _weigh(self, position: int, question: Question, last: Entry | Failure | None) -> None:
        if isinstance(last, Entry) and last.label:
            self._breaker.succeeded(position)
        elif last is not None and not self._meter.history.gave_no_verdict(question.key):
            kind, detail = (last.kind, str(last)) if isinstance(last, Failure) else (NO_VERDICT, str(last.error))
            if self._breaker.trips(position, kind):
                self._meter.halt(failing_judge(self._meter.order, kind, detail))

    async def _ask(self, question: Question) -> Entry | Failure | None:
        """How the pair's last attempt went, or None if a stop or the cap came first."""
        blanks = failures = throttles = 0
        while True:
            replies_before = self._throttle.replies
            result = await self._attempt(question, last_throttle=throttles + 1 == THROTTLED_ATTEMPTS)
            if result is None:
                return None
            if isinstance(result, Entry):
                blanks += 1
                if result.label or blanks == ASKS_FOR_A_VERDICT:
                    return result
                continue
            throttles += result.throttled
            failures += not result.throttled
            if not result.retryable or failures == FAILED_ATTEMPTS or throttles == THROTTLED_ATTEMPTS:
                return result
            await self._meter.wait(backoff(failures + throttles, result.retry_after))
            if self._throttle.replies > replies_before:
                throttles = 0

    async def _attempt(self, question: Question, last_throttle: bool) -> Entry | Failure | None:
        meter = self._meter
        worst = meter.worst(question, batched=False)
        async with self._throttle.slot("call"):
            if not await meter.budget.reserve(worst):
                meter.over_cap = True
                return None
            if not meter.may_call():
                meter.budget.settle(worst, 0.0)
                return None
            try:
                reply = await self._judge.ask(question)
            except asyncio.CancelledError:
                meter.record_failure(question.key, Failure("interrupted", may_be_billed=True), worst)
                raise
            except Failure as failure:
                if failure.throttled:
                    self._throttle.throttled()
                if failure.throttled and failure.retryable and not last_throttle:
                    meter.budget.settle(worst, 0.0)  # being told to slow down is not worth a line
                else:
                    meter.record_failure(question.key, failure, worst)
                return failure
            self._throttle.answered()
            return meter.record_reply(question.key, question, reply, worst)
