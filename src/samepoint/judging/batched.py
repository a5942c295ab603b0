"""Ask questions through the provider's batches, at half price.

The intent is journalled before a batch is sent and its id after, so no kill can lead to sending it twice.
"""

import itertools
import secrets
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from samepoint.judging.journal import Submission
from samepoint.judging.judges.base import BatchJudge, Failure, Reply
from samepoint.judging.meter import ASKS_FOR_A_VERDICT, NO_VERDICT, Meter, failing_judge, stop_for
from samepoint.judging.order import Stop
from samepoint.judging.pacing import ALIKE_IN_A_ROW, backoff
from samepoint.judging.prompt import Question

MAX_REQUESTS = 100_000
MAX_BYTES = 250_000_000  # the limit is 256 MB; the rest is for the envelope
ATTEMPTS = 4
LONGEST_POLL = 60.0

_GONE_QUESTION = Question("", None, "label:", "", None, "")  # unknown texts may hold a verdict to quote

T = TypeVar("T")


class _Halted(Exception):
    pass


class BatchDelivery:
    def __init__(self, judge: BatchJudge, meter: Meter) -> None:
        self._judge = judge
        self._meter = meter
        self._questions = {question.key: question for question in meter.order.questions}
        self._sent: Counter[str] = Counter()
        self._setbacks: dict[str, tuple[str, str]] = {}

    async def run(self, waiting: Sequence[Submission], send: bool) -> None:
        """Collect what earlier runs submitted, and with `send` go on to submit the rest."""
        try:
            for submission in waiting:
                for key in submission.keys:
                    self._meter.budget.commit(self._worst(key))
                await self._collect(submission)
            while send and self._meter.may_call() and (keys := self._reserve_round()):
                self._setbacks.clear()
                for submission in [await self._submit(part) for part in self._parts(keys)]:
                    await self._collect(submission)
                self._weigh(keys)
        except Failure as failure:
            self._meter.halt(stop_for(failure, self._meter.order))
        except _Halted:
            pass

    def _worst(self, key: str) -> float:
        return self._meter.worst(self._questions.get(key), batched=True)

    def _reserve_round(self) -> list[str]:
        known = self._meter.history.verdicts
        wanted = [key for key in self._questions if key not in known and self._sent[key] < ASKS_FOR_A_VERDICT]
        keys = [key for key in wanted if self._meter.budget.try_reserve(self._worst(key))]
        self._meter.over_cap = len(keys) < len(wanted)
        self._sent.update(keys)
        return keys

    def _parts(self, keys: list[str]) -> Iterator[list[str]]:
        part: list[str] = []
        size = 0
        for key in keys:
            request_size = self._judge.request_size(self._questions[key])
            if len(part) == MAX_REQUESTS or size + request_size > MAX_BYTES:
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
                batch_id = await self._judge.submit({f"{intent.token}_{key}": self._questions[key] for key in keys})
            except Failure as failure:
                refused = failure.status is not None and failure.status < 500 and not failure.may_be_billed
                await self._meter.wait(backoff(attempt, failure.retry_after) if failure.retryable else 0)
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
        """The batch that a send with no answer may have made. Its requests' ids show only once it has ended."""
        for batch_id in await self._patiently(
            lambda: self._judge.batches_since(intent.newest_before, len(intent.keys))
        ):
            if any(request.startswith(intent.token) for request in await self._results(batch_id)):
                return batch_id
        return None

    async def _collect(self, submission: Submission) -> None:
        results: dict[str, Reply | Failure] = {}
        if submission.batch_id is None and (found := await self._find(submission)):
            submission = self._submitted(submission, found)
        try:
            results = await self._results(submission.batch_id) if submission.batch_id else {}
        except Failure as failure:
            if failure.status != 404:
                raise
            if not self._meter.order.retry:
                gone = f"The provider no longer has batch {submission.batch_id}. Use the key that submitted it"
                self._meter.halt(Stop("judge", f"{gone}, or pay for its pairs again with retry=true."))
                raise _Halted from None
        for key in submission.keys:
            self._record(key, results.get(f"{submission.token}_{key}"), submission.token)
        if self._meter.stop is None or self._meter.stop.kind != "refusal":  # else some may not be journalled
            self._close(submission)

    def _record(self, key: str, result: Reply | Failure | None, token: str) -> None:
        if result is None:
            self._meter.budget.settle(self._worst(key), 0.0)
        elif isinstance(result, Failure):
            self._meter.record_failure(key, result, self._worst(key), token)
            self._setbacks[key] = result.kind, str(result)
        else:
            question = self._questions.get(key, _GONE_QUESTION)
            entry = self._meter.record_reply(key, question, result, self._worst(key), token)
            if not entry.label:
                self._setbacks[key] = NO_VERDICT, str(entry.error)

    def _weigh(self, keys: list[str]) -> None:
        """Stop if a round went wrong throughout. Errors are free, so they first get their further rounds."""
        if any(entry.submission and key in self._sent for key, entry in self._meter.history.verdicts.items()):
            return
        counted = [key for key in keys if key in self._setbacks and not self._meter.history.gave_no_verdict(key)]
        for kind, times in Counter(self._setbacks[key][0] for key in counted).most_common(1):
            if times >= ALIKE_IN_A_ROW and (kind == NO_VERDICT or self._sent[counted[0]] == ASKS_FOR_A_VERDICT):
                detail = next(detail for its_kind, detail in self._setbacks.values() if its_kind == kind)
                self._meter.halt(failing_judge(self._meter.order, kind, detail))

    async def _results(self, batch_id: str) -> dict[str, Reply | Failure]:
        pause = 1.0
        while not await self._patiently(lambda: self._judge.has_ended(batch_id)):
            await self._meter.wait(pause)
            pause = min(pause * 1.3, LONGEST_POLL)
        return await self._patiently(lambda: self._judge.results(batch_id))

    async def _patiently(self, request: Callable[[], Awaitable[T]]) -> T:
        """Retry a request that costs nothing."""
        attempt = 0
        while self._meter.may_call():
            try:
                return await request()
            except Failure as failure:
                attempt += 1
                if attempt == ATTEMPTS or not failure.retryable:
                    raise
                await self._meter.wait(backoff(attempt, failure.retry_after))
        raise _Halted
