"""One judge job: an order in, a journal on the side, a receipt out."""

import asyncio
import contextlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import cast

from samepoint.errors import Refusal, describe
from samepoint.judging.batched import BatchDelivery
from samepoint.judging.journal import Journal, journal_path
from samepoint.judging.judges import open_judge
from samepoint.judging.judges.base import BatchJudge, Failure, JudgeOptions
from samepoint.judging.live import LiveDelivery
from samepoint.judging.meter import Meter, stop_for
from samepoint.judging.order import Order, Receipt, Stop

GRACE = 2.0  # seconds that replies in flight get to arrive after a signal


async def carry_out(order: Order, interrupted: asyncio.Event) -> Receipt:
    """It returns even when it stops early, so that the tables are still written; the receipt says why."""
    try:
        return Receipt(await _journalled(order, interrupted))
    except (Refusal, OSError) as error:
        return Receipt(Stop("refusal", describe(error)))


async def _journalled(order: Order, interrupted: asyncio.Event) -> Stop | None:
    settings = {"max_tokens": order.prices.max_tokens, "price_in": order.prices.price_in}
    settings |= {"price_out": order.prices.price_out, "max_usd": order.max_usd}
    path = journal_path(Path(order.journals), order.run, f"shard{order.shard}")
    with contextlib.closing(Journal(path, order.judge, settings)) as journal:
        meter = Meter(order, journal)
        work = asyncio.create_task(_ask_everything(meter))

        async def watch() -> None:
            await interrupted.wait()
            meter.halt(Stop("signal", f"The judge job of shard {order.shard} was stopped by a signal."))
            await asyncio.sleep(GRACE)
            work.cancel()

        watcher = asyncio.create_task(watch())
        with contextlib.suppress(asyncio.CancelledError):
            await work
        watcher.cancel()
    return meter.stop or (Stop("cap", "The cap was reached.") if meter.over_cap else None)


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


async def _ask_everything(meter: Meter) -> None:
    order, who = meter.order, meter.order.judge
    options = JudgeOptions(
        who.model,
        who.address,
        who.effort,
        order.prices.max_tokens,
        order.max_tokens_field,
        order.timeout,
        order.model_dir,
    )
    try:
        chosen = open_judge(who.provider, options)
    except Failure as failure:
        meter.halt(stop_for(failure, order))
        return
    async with contextlib.aclosing(chosen):
        await asyncio.sleep(0.001)  # a signal that came during the import is handled before any call
        # Besides those handed over, a restarted job finds its own submissions by their keys.
        mine = {question.key for question in order.questions}
        waiting = [
            one for one in meter.history.open_submissions() if one.token in order.collect or mine & set(one.keys)
        ]
        if waiting or order.batched:
            await BatchDelivery(cast(BatchJudge, chosen), meter).run(waiting, send=order.batched)
        if not order.batched:
            rest = [question for question in order.questions if question.key not in meter.history.verdicts]
            await LiveDelivery(chosen, meter).ask_all(rest)
