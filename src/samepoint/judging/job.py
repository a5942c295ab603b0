"""One judge job: an order in, journals on the side, a receipt out."""

import asyncio
import contextlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import cast

from samepoint.errors import Refusal, describe
from samepoint.judging.batched import BatchDelivery
from samepoint.judging.control import Control
from samepoint.judging.journal import Journal, journal_path
from samepoint.judging.judges import open_judge
from samepoint.judging.judges.base import BatchJudge, Failure, Judge, JudgeOptions
from samepoint.judging.live import LiveDelivery
from samepoint.judging.meter import Meter, stop_for
from samepoint.judging.order import Assignment, Order, Receipt, Stop
from samepoint.judging.spend import Spend
from samepoint.wording import count, usd

GRACE = 2.0  # seconds that replies in flight get to arrive after a signal


async def carry_out(order: Order, interrupted: asyncio.Event) -> Receipt:
    """It returns even when it stops early, so that the tables are still written; the receipt says why."""
    control, meters = Control(order), list[Meter]()
    try:
        with contextlib.ExitStack() as opened:
            opened.callback(control.release_room)
            for assignment in (one for one in order.assignments if one.requests or one.collect):
                journal = opened.enter_context(contextlib.closing(_open_journal(order, assignment)))
                meters.append(Meter(control, assignment, journal))
            if meters:
                control.hold_room(meters[0].history.folder)
            await _until_interrupted(asyncio.create_task(_ask_everything(control, meters)), control, interrupted)
    except (Refusal, OSError) as error:
        control.halt(Stop("refusal", describe(error)))
    if control.stop and (lost := Spend.of(entry for meter in meters for entry in meter.lost)).calls:
        loss = f"The replies to {count(lost.calls, 'call')} ({usd(lost.spent_usd)}) were lost, and are in no total."
        control.halt(Stop("refusal", f"{control.stop.message} {loss}"))
    return Receipt(control.stop or (Stop("cap", "The cap was reached.") if control.over_cap else None))


def carry_out_here(orders: Sequence[Order]) -> list[Receipt]:
    """In a thread with its own event loop, since the caller may be inside one. Ctrl-C keeps the replies in flight."""
    interrupted = asyncio.Event()

    async def together() -> list[Receipt]:
        return await asyncio.gather(*(carry_out(order, interrupted) for order in orders))

    with contextlib.closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(loop.run_until_complete, together()).result()
        finally:
            loop.call_soon_threadsafe(interrupted.set)


def _open_journal(order: Order, assignment: Assignment) -> Journal:
    prices = assignment.prices
    settings = {"max_tokens": prices.max_tokens, "price_in": prices.price_in, "price_out": prices.price_out}
    path = journal_path(assignment.journals, order.run, f"shard{order.shard}")
    return Journal(path, assignment.judge, {**settings, "max_usd": order.max_usd})


async def _until_interrupted(work: asyncio.Task[None], control: Control, interrupted: asyncio.Event) -> None:
    async def watch() -> None:
        await interrupted.wait()
        control.halt(Stop("signal", f"The judge job of shard {control.order.shard} was stopped by a signal."))
        await asyncio.sleep(GRACE)
        work.cancel()

    watcher = asyncio.create_task(watch())
    try:
        with contextlib.suppress(asyncio.CancelledError):
            await work
    finally:
        watcher.cancel()


async def _ask_everything(control: Control, meters: Sequence[Meter]) -> None:
    async with contextlib.AsyncExitStack() as opened:
        judges: list[tuple[Judge, Meter]] = []
        for meter in meters:  # all are opened first, so that a missing key is met before any call
            try:
                judges.append((await opened.enter_async_context(contextlib.aclosing(_open(meter))), meter))
            except Failure as failure:
                control.halt(stop_for(failure, meter.judge))
                return
        await asyncio.sleep(0.001)  # a signal that came during the import is handled before any call
        batches = {meter: BatchDelivery(cast(BatchJudge, judge), meter) for judge, meter in judges}
        for meter, delivery in batches.items():  # what is already owed counts against the cap first
            # Besides those handed over, a restarted job finds its own submissions by their keys.
            tokens, mine = meter.assignment.collect, {request.key for request in meter.assignment.requests}
            submissions = meter.history.open_submissions()
            await delivery.collect([one for one in submissions if one.token in tokens or mine & set(one.keys)])
        deliveries = [
            batches[meter] if control.order.batched and meter.judge.hosted else LiveDelivery(judge, meter)
            for judge, meter in judges
        ]
        for each in deliveries:  # in turn, since a server that ignores the token limit may get only one call
            await each.pass_trial()
        async with asyncio.TaskGroup() as together:
            for each in deliveries:
                together.create_task(_send_all(each, control))


async def _send_all(delivery: BatchDelivery | LiveDelivery, control: Control) -> None:
    """One model's trouble halts the others, and does not cancel their calls in flight."""
    try:
        await delivery.send_all()
    except (Refusal, OSError) as error:
        control.halt(Stop("refusal", describe(error)))


def _open(meter: Meter) -> Judge:
    order, who = meter.control.order, meter.judge
    options = JudgeOptions(
        model=who.model,
        address=who.address,
        effort=who.effort,
        prompt=who.prompt,
        max_tokens=meter.assignment.prices.max_tokens,
        max_tokens_field=order.max_tokens_field,
        timeout=order.timeout,
        model_dir=meter.assignment.model_dir,
    )
    return open_judge(who.name, options)
