"""Each attempt of one judge is priced, settled and journalled here, however it was delivered."""

import contextlib
from collections.abc import AsyncIterator
from typing import Literal

from samepoint.batch.lock import try_lock
from samepoint.batch.models import same_model
from samepoint.errors import describe
from samepoint.judging.control import Control
from samepoint.judging.history import History
from samepoint.judging.identity import JudgeId
from samepoint.judging.journal import Entry, Journal
from samepoint.judging.judges.base import Failure, Reply
from samepoint.judging.limits import was_cut
from samepoint.judging.order import Assignment, Stop
from samepoint.judging.replies import ParsedReply, Problem, advice
from samepoint.judging.requests import Request
from samepoint.judging.spend import Spend
from samepoint.storage import stored

ASKS_FOR_A_VERDICT = 3

Setback = Entry | Failure  # a reply with no verdict, or no reply

_LIMIT_IGNORED = Stop(
    "judge", "A reply was longer than max_tokens allows, so the cap cannot be kept. See max_tokens_field."
)


class Meter:
    def __init__(self, control: Control, assignment: Assignment, journal: Journal) -> None:
        self.control, self.assignment, self.journal = control, assignment, journal
        self.judge = assignment.judge
        self.history = History(journal.path.parent)
        # A cluster may start a job again; what it spent before still counts.
        control.budget.deduct(Spend.of(self.history.journals[journal.path]).at_most)
        self._capped = control.order.max_usd is not None
        self.on_trial = self._capped and bool(self.judge.address) and not self.history.keeps_the_limit()
        self.lost: list[Entry] = []  # paid for, and written nowhere
        self._unjournalled: list[Entry] = []
        self._other_models: set[str] = set()
        self._dearest_tier = 1.0  # a server may serve a faster one than it is asked for

    @contextlib.asynccontextmanager
    async def trial(self) -> AsyncIterator[None]:
        """Under a cap, a server not yet seen to keep the token limit gets one call at a time, over all shards."""
        if not self.on_trial:
            yield
            return
        with (self.history.folder / "trial.lock").open("a+b") as lock:
            while not try_lock(lock) and self.control.may_call():
                await self.control.wait(0.05)
            history = History(self.history.folder)
            if any(entry.overran for entry in history.entries(self.control.order.run)):
                self.control.halt(_LIMIT_IGNORED)
            self.on_trial = not history.keeps_the_limit()
            yield

    def worst(self, request: Request | None, batched: bool) -> float:
        worst = (self.assignment.prices.worst(request, batched) or 0.0) if request else 0.0
        return worst if batched else worst * self._dearest_tier

    def record_reply(
        self, key: str, request: Request | None, reply: Reply, worst: float, token: str | None = None
    ) -> Entry:
        """`token` names the provider's batch that the reply came in."""
        prices = self.assignment.prices
        cost = prices.cost(reply.usage, batched=token is not None) if reply.usage else None
        self._dearest_tier = max(self._dearest_tier, prices.tier_factor(reply.usage) if reply.usage else 1.0)
        self.control.budget.settle(worst, cost)
        spoilt = Problem.PROMPT_CUT if self._was_cut(request, reply) else reply.problem
        reading = None if spoilt else self.judge.prompt.read(reply.text, key, request)
        problem = None if reading else spoilt or (Problem.NO_ANSWER if reply.text.strip() else Problem.EMPTY)
        label, reason, answers = reading or ParsedReply()
        entry = Entry(
            kind="reply",
            key=key,
            source=_source(token),
            label=label,
            reason=reason,
            answers=answers,
            error=problem and f"no reply parsed: {problem.said_of(self.judge.duty)}",
            problem=problem,
            text=None if reading else reply.text,
            model=reply.model,
            max_tokens=prices.limit(key),
            input_tokens=reply.usage.read if reply.usage else None,
            output_tokens=reply.usage.written if reply.usage else None,
            usd=cost,
            submission=token,
            without_schema=reply.without_schema or None,
        )
        self._save(entry)
        self.on_trial = False
        if self._capped and worst and (entry.overran or (cost or 0) > worst * self._dearest_tier):
            self.control.halt(_LIMIT_IGNORED)
        self._check_model(reply.model)
        return entry

    def _was_cut(self, request: Request | None, reply: Reply) -> bool:
        if not (request and reply.usage and self.judge.hosted):
            return False
        return was_cut(self.judge.prompt.message(request), reply.usage.read + reply.usage.maybe_apart)

    def record_failure(self, key: str, failure: Failure, worst: float, token: str | None = None) -> None:
        lost = failure.may_be_billed
        self.control.budget.settle(worst, None if lost else 0.0)
        error, usd = f"{self.judge.duty} call failed: {failure}", worst if lost and worst else None
        self._save(Entry("lost" if lost else "failure", key, _source(token), error=error, usd=usd, submission=token))
        if failure.way_out:
            self.control.halt(stop_for(failure, self.judge))

    def _save(self, entry: Entry) -> None:
        if entry.answered:
            self.history.add(entry, self.control.order.run)
        for _ in range(2):
            try:
                self.journal.append(entry)
                return
            except OSError as error:
                self.control.halt(Stop("refusal", describe(error)))
                self.control.release_room()
        if entry.submission:  # the provider still has it
            return
        self._unjournalled.append(entry)
        try:
            stored.write_lines(self.assignment.rescue / self.journal.path.name, self._unjournalled)
            self.lost.clear()
        except OSError:
            self.lost.append(entry)

    def _check_model(self, model: str | None) -> None:
        if model and model not in self._other_models and self.judge.hosted:
            self._other_models.add(model)
            if any(same_model(model, name) for name in self.control.order.answer_models):
                self.control.halt(Stop("refusal", own_answers(self.judge, model)))


def own_answers(judge: JudgeId, model: str) -> str:
    return (
        f"{judge.setting} replies as {model}, the same model that wrote reviews in this batch. "
        f"Choose another {judge.duty}."
    )


def stop_for(failure: Failure, judge: JudgeId) -> Stop:
    way_out = (failure.way_out or "Run again when the provider is well.").format(duty=judge.duty)
    return Stop("judge", f"{judge.name}: {failure}. {way_out}")


def failing_judge(judge: JudgeId, setback: Setback) -> Stop:
    what, way_out = f"failed alike ({setback})", "Check the provider and the settings, then run again."
    if isinstance(setback, Entry):
        problem = setback.problem or Problem.NO_ANSWER
        what = f"gave no {judge.duty.answer} ({problem.said_of(judge.duty)})"
        way_out = advice(problem, setback.text, judge.duty)
    return Stop("judge", f"{judge.name}: three {judge.prompt.way.unit}s in a row {what}. {way_out}")


def _source(token: str | None) -> Literal["live", "batch"]:
    return "live" if token is None else "batch"
