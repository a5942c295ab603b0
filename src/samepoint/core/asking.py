"""The steps before and after the judge jobs."""

import contextlib
from collections.abc import Collection, Sequence
from dataclasses import replace

from samepoint import stored
from samepoint.core.run import Run
from samepoint.errors import Refusal
from samepoint.judging.history import History
from samepoint.judging.journal import Journal, describe_judge, journal_path
from samepoint.judging.judges import LocalKind, kind_of
from samepoint.judging.order import Order, Receipt, split
from samepoint.judging.spend import Spend
from samepoint.report import sentences
from samepoint.wording import count, usd


def give_orders(run: Run, cells: Collection[str], jobs_run_here: bool) -> list[Order]:
    """An order for each shard, with the open questions of these cells."""
    plan, order = run.plan, run.plan.order_for(cells)
    kind = kind_of(plan.judge.provider, plan.judge.model)
    if plan.shards and isinstance(kind, LocalKind) and (folder := kind.load().fetch(run.settings.model_dir)):
        order = replace(order, model_dir=str(folder))
    if plan.shards or plan.from_cache:
        describe_judge(plan.inputs.history.folder, plan.judge)
        journal = Journal(journal_path(plan.inputs.history.folder, run.id, "controller"), plan.judge, {})
        run.held.enter_context(contextlib.closing(journal))
        for entry in plan.from_cache:  # so that a copy of the batch is complete
            journal.append(entry)
        order = replace(order, controller=str(journal.path) if jobs_run_here else None)
    plan.cache.return_rescued(plan.inputs.history)
    if plan.shards:
        plan.cache.announce(run.id)
    return split(order, plan.shards, plan.submitted)


def store_verdicts(run: Run, receipts: Sequence[Receipt]) -> None:
    history = run.plan.inputs.history
    history.refresh()
    if history.journals:
        run.plan.cache.store(history)
    stops = [receipt.stop for receipt in receipts if receipt.stop]
    run.stop = min(stops, key=lambda stop: ("refusal", "judge", "signal", "cap").index(stop.kind), default=None)
    if run.stop and run.stop.kind == "refusal":
        raise Refusal(run.stop.message)
    if run.stop and run.stop.kind == "cap":
        run.stop = replace(run.stop, message=_at_the_cap(run))
    if receipts:
        run.summary = None


def _at_the_cap(run: Run) -> str:
    order = run.plan.order
    rest = [question for question in order.questions if question.key not in run.plan.inputs.history.verdicts]
    likely, worst = order.prices.estimate(rest, order.batched)
    dearest = max((order.prices.worst(question, order.batched) or 0 for question in rest), default=0)
    return (
        f"Stopped at the cap of {usd(run.settings.max_usd)}. The rest, {count(len(rest), 'pair')}, would cost about "
        f"{usd(likely)} and at worst {usd(worst)}; one call needs room for {usd(dearest)}. "
        "Run again to pay for the rest."
    )


def spend_so_far(run: Run) -> str:
    """From the journals, since a run that fails may have no receipts. Empty if no judge job was begun."""
    with contextlib.suppress(OSError, Refusal):
        if (run.scratch / run.id).exists():
            entries = [*History(run.plan.inputs.history.folder).entries(run.id), *run.plan.cache.rescued(run.id)]
            spend = Spend.of(entries)
            return f"This run: {sentences.spend(stored.plain(spend))}." + " Its replies are kept." * bool(spend.calls)
    return ""
