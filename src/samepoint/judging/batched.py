"""Send requests through the provider's batches, at half price.

The intent is journalled before a batch is sent and its id after, so no kill can lead to sending it twice.
"""

import contextlib
import itertools
import secrets
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from samepoint.judging.journal import Submission
from samepoint.judging.judges.base import RESULTS_GONE, WHOLE_BATCH, BatchJudge, Failure, Reply
from samepoint.judging.meter import ASKS_FOR_A_VERDICT, Meter, Setback, failing_judge, stop_for
from samepoint.judging.order import Stop
from samepoint.judging.pacing import ALIKE_IN_A_ROW, backoff

ATTEMPTS = 4
FIRST_POLL, LONGEST_POLL = 1.0, 60.0
FULL_QUEUE_ATTEMPTS = 20  # in a row; their waits come to over ten minutes

T = TypeVar("T")


class _Halted(Exception):
    pass


class BatchDelivery:
    def __init__(self, judge: BatchJudge, meter: Meter) -> None:
        self._judge, self._meter, self._control = judge, meter, meter.control
        self._requests = {request.key: request for request in meter.assignment.requests}
        self._sent: Counter[str] = Counter()
        self._setbacks: dict[str, Setback] = {}
        self._most_queued = len(self._requests)
        self._turned_away = 0  # times in a row, by a full queue

    async def collect(self, waiting: Sequence[Submission]) -> None:
        """Take in what earlier runs submitted."""
        with self._halting():
            for submission in waiting:
                for key in submission.keys:
                    self._control.budget.commit(self._worst(key))
                await self._collect(submission)

    async def pass_trial(self) -> None:
        with self._halting():
            async with self._meter.trial():
                while self._meter.on_trial and await self._round(1):
                    pass

    async def send_all(self) -> None:
        with self._halting():
            while await self._round(self._most_queued):
                pass

    @contextlib.contextmanager
    def _halting(self) -> Iterator[None]:
        try:
            with contextlib.suppress(_Halted):
                yield
        except Failure as failure:
            self._control.halt(stop_for(failure, self._meter.judge))

    async def _round(self, most: int) -> bool:
        if self._turned_away:
            await self._control.wait(min(FIRST_POLL * 1.5 ** (self._turned_away - 1), LONGEST_POLL))
        keys = await self._reserve(most)
        if keys:
            self._setbacks.clear()
            for submission in [await self._submit(part) for part in self._parts(keys)]:
                await self._collect(submission)
            self._weigh()
        return bool(keys)

    def _worst(self, key: str) -> float:
        return self._meter.worst(self._requests.get(key), batched=True)

    async def _reserve(self, most: int) -> list[str]:
        """Another model's batch may hold the cap, and will give back most of it."""
        budget, known = self._control.budget, self._meter.history.verdicts
        wanted = [key for key in self._requests if key not in known and self._sent[key] < ASKS_FOR_A_VERDICT]
        wanted.sort(key=self._sent.__getitem__)
        while wanted and self._control.may_call():
            if keys := list(itertools.islice((key for key in wanted if budget.try_reserve(self._worst(key))), most)):
                self._sent.update(keys)
                return keys
            if not await budget.room_may_have_come():
                self._control.over_cap = True
                break
        return []

    def _parts(self, keys: list[str]) -> Iterator[list[str]]:
        part: list[str] = []
        size = 0
        for key in keys:
            request_size = self._judge.request_size(self._requests[key])
            if len(part) == self._judge.most_requests or size + request_size > self._judge.most_bytes:
                yield part
                part, size = [], 0
            part.append(key)
            size += request_size
        yield part

    async def _submit(self, keys: list[str]) -> Submission:
        for attempt in itertools.count(1):
            newest = await self._patiently(self._judge.newest_batch)
            intent = Submission("intended", secrets.token_hex(6), tuple(keys), newest)
            self._meter.journal.append(intent)
            try:
                requests = {f"{intent.token}_{key}": self._requests[key] for key in keys}
                batch_id = await self._judge.submit(intent.token, requests)
            except Failure as failure:
                refused = failure.status is not None and failure.status < 500 and not failure.may_be_billed
                await self._control.wait(backoff(attempt, failure.retry_after) if failure.retryable else 0)
                found = None if refused else await self._find(intent)
                if found is None:
                    self._close(intent)
                    if attempt == ATTEMPTS or not failure.retryable:
                        raise
                    continue
                batch_id = found
            break
        return self._submitted(intent, batch_id)

    def _submitted(self, intent: Submission, batch_id: str) -> Submission:
        submission = replace(intent, kind="submitted", batch_id=batch_id)
        self._meter.journal.append(submission)
        return submission

    def _close(self, submission: Submission) -> None:
        self._meter.journal.append(Submission("closed", submission.token))

    async def _find(self, intent: Submission) -> str | None:
        """The batch that a send with no answer may have made. Without a token, its requests' ids tell, once it ends."""
        for batch in await self._patiently(lambda: self._judge.batches_since(intent.newest_before)):
            if batch.token == intent.token:
                return batch.id
            may_be_ours = batch.size == len(intent.keys)
            if may_be_ours and any(name.startswith(intent.token) for name in await self._results(batch.id)):
                return batch.id
        return None

    async def _collect(self, submission: Submission) -> None:
        results: dict[str, Reply | Failure] = {}
        if submission.batch_id is None and (found := await self._find(submission)):
            submission = self._submitted(submission, found)
        try:
            results = await self._all_results(submission.batch_id, submission) if submission.batch_id else {}
        except Failure as failure:
            if failure.status != 404:
                raise
            if not self._control.order.retry:
                gone = f"The provider no longer has batch {submission.batch_id}. Use the key that submitted it"
                self._control.halt(Stop("judge", f"{gone}, or pay for its requests again with retry=true."))
                raise _Halted from None
        whole = results.get(WHOLE_BATCH)
        if self._meets_a_full_queue(submission, whole):
            whole = None
        for key in submission.keys:
            self._record(key, results.get(f"{submission.token}_{key}", whole), submission.token)
        if self._control.stop is None or self._control.stop.kind != "refusal":  # else some may not be journalled
            self._close(submission)
            if submission.batch_id:
                await self._judge.tidy(submission.batch_id)

    def _meets_a_full_queue(self, submission: Submission, whole: Reply | Failure | None) -> bool:
        """Other batches may fill the queue, or this one alone. So the next is both later and smaller."""
        if not (isinstance(whole, Failure) and whole.too_many):
            self._most_queued, self._turned_away = min(2 * self._most_queued, len(self._requests)), 0
            return False
        self._most_queued, self._turned_away = max(len(submission.keys) // 2, 1), self._turned_away + 1
        self._sent -= Counter(submission.keys)
        return self._turned_away < FULL_QUEUE_ATTEMPTS

    def _record(self, key: str, result: Reply | Failure | None, token: str) -> None:
        if result is None:
            self._control.budget.settle(self._worst(key), 0.0)
        elif isinstance(result, Failure):
            self._meter.record_failure(key, result, self._worst(key), token)
            if not result.flagged and result.kind != RESULTS_GONE:
                self._setbacks[key] = result
        else:
            entry = self._meter.record_reply(key, self._requests.get(key), result, self._worst(key), token)
            if not entry.answered:
                self._setbacks[key] = entry
            if entry.is_final and not entry.answered:
                self._sent[key] = ASKS_FOR_A_VERDICT

    def _weigh(self) -> None:
        """Stop if a round went wrong throughout. Errors are free, so they first get their further rounds."""
        history = self._meter.history
        if any(entry.submission and key in self._sent for key, entry in history.verdicts.items()):
            return
        counted = {key: setback for key, setback in self._setbacks.items() if not history.gave_no_verdict(key)}
        for kind, times in Counter(setback.kind for setback in counted.values()).most_common(1):
            key, setback = next((key, setback) for key, setback in counted.items() if setback.kind == kind)
            if times >= ALIKE_IN_A_ROW and (not isinstance(setback, Failure) or self._sent[key] == ASKS_FOR_A_VERDICT):
                self._control.halt(failing_judge(self._meter.judge, setback))

    async def _all_results(self, batch_id: str, submission: Submission) -> dict[str, Reply | Failure]:
        """A download can come short. Another is free, where sending its requests again is not."""
        results: dict[str, Reply | Failure] = {}
        for attempt in range(1, ATTEMPTS + 1):
            results |= await self._results(batch_id)
            the_rest = results.get(WHOLE_BATCH)
            is_whole = all(f"{submission.token}_{key}" in results for key in submission.keys)
            if is_whole or not (isinstance(the_rest, Failure) and the_rest.may_be_billed):
                break
            await self._control.wait(backoff(attempt, None))
        return results

    async def _results(self, batch_id: str) -> dict[str, Reply | Failure]:
        pause = FIRST_POLL
        while not await self._patiently(lambda: self._judge.has_ended(batch_id)):
            await self._control.wait(pause)
            pause = min(pause * 1.3, LONGEST_POLL)
        return await self._patiently(lambda: self._judge.results(batch_id))

    async def _patiently(self, request: Callable[[], Awaitable[T]]) -> T:
        """Retry a request that costs nothing."""
        attempt = 0
        while self._control.may_call():
            try:
                return await request()
            except Failure as failure:
                attempt += 1
                if attempt == ATTEMPTS or not failure.retryable:
                    raise
                await self._control.wait(backoff(attempt, failure.retry_after))
        raise _Halted
