"""One judge job: an order in, a journal on the side, a receipt out."""

import asyncio
import contextlib
import signal
import traceback
from pathlib import Path
from typing import cast

from samepoint.errors import Refusal, describe
from samepoint.judging.batched import BatchDelivery
from samepoint.judging.journal import Journal, journal_path
from samepoint.judging.judges import open_judge
from samepoint.judging.judges.base import BatchJudge, Failure, JudgeOptions
from samepoint.judging.ledger import Ledger, stop_for
from samepoint.judging.live import LiveDelivery
from samepoint.judging.order import Order, Stop, read_order, write_receipt
from samepoint.memory import collect_garbage_rarely

GRACE = 2.0  # seconds that replies in flight get to arrive after a signal
CANNOT_WRITE = 2  # the exit status of a job that could not even leave a receipt


def judge(orders_file: str, shard: int, receipt_file: str, log_file: str) -> None:
    """The job succeeds even when it stops early, so that the tables are still written; the receipt says why."""
    collect_garbage_rarely()
    try:
        with Path(log_file).open("w") as log, contextlib.redirect_stderr(log):
            order = read_order(Path(orders_file), shard)
            try:
                stop = asyncio.run(carry_out(order))
            except (Refusal, OSError) as error:
                stop = Stop("refusal", describe(error))
            except Exception:
                traceback.print_exc()  # into the log
                raise SystemExit(1) from None
            write_receipt(Path(receipt_file), stop)
    except OSError:
        raise SystemExit(CANNOT_WRITE) from None


async def carry_out(order: Order) -> Stop | None:
    settings = {"max_tokens": order.prices.max_tokens, "price_in": order.prices.price_in}
    settings |= {"price_out": order.prices.price_out, "max_usd": order.max_usd}
    path = journal_path(Path(order.journals), order.run, f"shard{order.shard}")
    with contextlib.closing(Journal(path, order.judge, settings)) as journal:
        ledger = Ledger(order, journal)
        work, loop = asyncio.create_task(_ask_everything(ledger)), asyncio.get_running_loop()

        def interrupt() -> None:
            ledger.halt(Stop("signal", f"The judge job of shard {order.shard} was stopped by a signal."))
            loop.call_later(GRACE, work.cancel)

        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, interrupt)
        with contextlib.suppress(asyncio.CancelledError):
            await work
    return ledger.stop or (Stop("cap", "The cap was reached.") if ledger.over_cap else None)


async def _ask_everything(ledger: Ledger) -> None:
    order, who = ledger.order, ledger.order.judge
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
        ledger.halt(stop_for(failure, order))
        return
    async with contextlib.aclosing(chosen):
        await asyncio.sleep(0.001)  # a signal that came during the import is handled before any call
        # Besides those handed over, a restarted job finds its own submissions by their keys.
        mine = {question.key for question in order.questions}
        waiting = [one for one in ledger.book.open_submissions() if one.token in order.collect or mine & set(one.keys)]
        if waiting or order.batched:
            await BatchDelivery(cast(BatchJudge, chosen), ledger).run(waiting, send=order.batched)
        if not order.batched:
            rest = [question for question in order.questions if question.key not in ledger.book.verdicts]
            await LiveDelivery(chosen, ledger).ask_all(rest)
