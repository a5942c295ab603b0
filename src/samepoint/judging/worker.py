"""A judge job's own process, which scripts/judge.py starts.

It imports the providers' SDKs, waits for an order on stdin, and writes the receipt to stdout. So it can be started
before its order exists, and the import, which takes seconds, need not wait for the DAG.
"""

import asyncio
import contextlib
import json
import logging
import sys
from collections.abc import Iterable

from samepoint.judging.job import carry_out
from samepoint.judging.judges import JUDGES, HostedKind
from samepoint.judging.order import Order, Receipt
from samepoint.memory import collect_garbage_rarely
from samepoint.signals import stopping_signals
from samepoint.storage import stored


async def _until_signalled(order: Order) -> Receipt:
    interrupted = asyncio.Event()
    for number in stopping_signals():
        asyncio.get_running_loop().add_signal_handler(number, interrupted.set)
    return await carry_out(order, interrupted)


def work(providers: Iterable[str]) -> None:
    collect_garbage_rarely()
    logging.disable(logging.INFO)  # ANTHROPIC_LOG and OPENAI_LOG print requests and replies, which can echo the key
    for provider in JUDGES.keys() & providers:
        if isinstance(kind := JUDGES[provider], HostedKind):
            kind.load()
    if line := sys.stdin.buffer.readline():
        with contextlib.redirect_stdout(sys.stderr):
            receipt = asyncio.run(_until_signalled(stored.parse(Order, json.loads(line))))
        print(stored.as_line(receipt), end="", flush=True)
