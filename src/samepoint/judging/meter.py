"""A judge job's accounts: each attempt is priced, settled and journalled here, however it was delivered."""

import asyncio
import contextlib
from pathlib import Path
from typing import Literal

from samepoint import stored
from samepoint.batch.lock import is_locked
from samepoint.batch.models import same_model
from samepoint.errors import describe
from samepoint.judging.budget import Budget
from samepoint.judging.history import History
from samepoint.judging.journal import Entry, Journal
from samepoint.judging.judges.base import Failure, Reply
from samepoint.judging.order import Order, Stop
from samepoint.judging.prompt import Question, parse_verdict
from samepoint.judging.spend import Spend

NO_VERDICT = "no verdict"
ASKS_FOR_A_VERDICT = 3


class Meter:
    def __init__(self, order: Order, journal: Journal) -> None:
        self.order = order
        self.journal = journal
        self.history = History(journal.path.parent)
        # A cluster may start a job again; what it spent before still counts.
        earlier = Spend.of(self.history.journals[journal.path])
        self.budget = Budget(order.max_usd, earlier.at_most)
        self.stop: Stop | None = None
        self.over_cap = False
        self._halted = asyncio.Event()
        self._unsaved: list[Entry] = []
        self._other_models: set[str] = set()

    def halt(self, stop: Stop) -> None:
        if self.stop is None or stop.kind == "refusal":
            self.stop = stop
        self._halted.set()

    def may_call(self) -> bool:
        if self.stop is None and self.order.controller and not is_locked(Path(self.order.controller)):
            self.halt(Stop("signal", "The controlling process has ended."))
        return self.stop is None

    async def wait(self, seconds: float) -> None:
        """Sleep, unless the job is halted."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._halted.wait(), seconds)

    def worst(self, question: Question | None, batched: bool) -> float:
        return (self.order.prices.worst(question, batched) or 0.0) if question else 0.0

    def record_reply(self, key: str, question: Question, reply: Reply, worst: float, token: str | None = None) -> Entry:
        """`token` names the provider's batch that the reply came in."""
        cost = self.order.prices.cost(*reply.usage, batched=token is not None) if reply.usage else None
        self.budget.settle(worst, cost)
        verdict = None if reply.problem else parse_verdict(reply.text, question)
        entry = Entry(
            kind="reply",
            key=key,
            source=_source(token),
            label=verdict[0] if verdict else None,
            reason=verdict[1] if verdict else None,
            error=None if verdict else f"no reply parsed: {reply.problem or 'the reply holds no verdict'}",
            text=None if verdict else reply.text,
            model=reply.model,
            max_tokens=self.order.prices.max_tokens,
            input_tokens=reply.usage[0] if reply.usage else None,
            output_tokens=reply.usage[1] if reply.usage else None,
            usd=cost,
            submission=token,
        )
        self._save(entry)
        if self.order.max_usd is not None and worst and (cost or 0) > worst:
            message = "A reply cost more than max_tokens allows, so the cap cannot be kept. See max_tokens_field."
            self.halt(Stop("judge", message))
        self._check_model(reply.model)
        return entry

    def record_failure(self, key: str, failure: Failure, worst: float, token: str | None = None) -> None:
        lost = failure.may_be_billed
        self.budget.settle(worst, None if lost else 0.0)
        error, usd = f"judge call failed: {failure}", worst if lost and worst else None
        self._save(Entry("lost" if lost else "failure", key, _source(token), error=error, usd=usd, submission=token))
        if failure.way_out:
            self.halt(stop_for(failure, self.order))

    def _save(self, entry: Entry) -> None:
        if entry.label:
            self.history.add(entry, self.order.run)
        try:
            if not self._unsaved:  # after a torn write, a later line would be damaged too
                self.journal.append(entry)
                return
        except OSError as error:
            self.halt(Stop("refusal", describe(error)))
        self._unsaved.append(entry)
        with contextlib.suppress(OSError):
            stored.write_lines(Path(self.order.rescue) / self.journal.path.name, self._unsaved)

    def _check_model(self, model: str | None) -> None:
        if model and model not in self._other_models and not self.order.judge.embedded:
            self._other_models.add(model)
            if any(same_model(model, name) for name in self.order.answer_models):
                self.halt(Stop("refusal", own_answers(self.order.judge.name, model)))


def own_answers(judge: str, model: str) -> str:
    return f"judge={judge} replies as {model}, the same model that wrote reviews in this batch. Choose another judge."


def stop_for(failure: Failure, order: Order) -> Stop:
    return Stop("judge", f"{order.judge.name}: {failure}. {failure.way_out or 'Run again when the provider is well.'}")


def failing_judge(order: Order, kind: str, detail: str) -> Stop:
    what, way_out = "failed alike", "Check the provider and the settings, then run again."
    if kind == NO_VERDICT:
        what, way_out = "gave no verdict", "Raise max_tokens or choose another judge."
    return Stop("judge", f"{order.judge.name}: three pairs in a row {what} ({detail}). {way_out}")


def _source(token: str | None) -> Literal["live", "batch"]:
    return "live" if token is None else "batch"
