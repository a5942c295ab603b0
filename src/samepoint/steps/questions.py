"""The steps before and after the judge jobs."""

import importlib
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from threading import Thread

from samepoint.errors import Refusal
from samepoint.judging.journal import Journal, describe_judge, journal_path
from samepoint.judging.judges import LocalKind, kind_of
from samepoint.judging.order import read_receipt, split, write_orders
from samepoint.steps.run import Run
from samepoint.wording import count, usd


def list_questions(run: Run, orders_file: str) -> None:
    plan, order = run.plan, run.plan.order
    kind = kind_of(plan.judge.provider, plan.judge.model)
    if plan.shards and isinstance(kind, LocalKind) and (folder := kind.load().fetch(run.settings.model_dir)):
        order = replace(order, model_dir=str(folder))
    if plan.shards or plan.from_cache:
        describe_judge(plan.inputs.book.folder, plan.judge)
        run.journal = Journal(journal_path(plan.inputs.book.folder, run.id, "controller"), plan.judge, {})
        for entry in plan.from_cache:  # so that a copy of the batch is complete
            run.journal.append(entry)
        order = replace(order, controller=str(run.journal.path) if run.host.runs_jobs_here else None)
    plan.cache.return_rescued(plan.inputs.book)
    if plan.shards:
        plan.cache.announce(run.id)
        run.preloader = Thread(target=_preload, args=(run,), daemon=True)
        run.preloader.start()
    write_orders(Path(orders_file), split(order, plan.shards, plan.submitted))


def _preload(run: Run) -> None:
    """Load what the tables need while the judge works, but not while the controller is still starting it."""
    first_job = journal_path(run.plan.inputs.book.folder, run.id, "shard0")
    while not first_job.exists() and "store" not in run.steps_done:
        time.sleep(0.1)
    importlib.import_module("samepoint.analysis.results")
    importlib.import_module("samepoint.report.pages").warm_up()


def store_verdicts(run: Run, receipts: Sequence[str], done_file: str) -> None:
    book = run.plan.inputs.book
    if run.journal:
        run.journal.close()
    book.refresh()
    if book.journals:
        run.plan.cache.store(book)
    stops = [stop for receipt in receipts if (stop := read_receipt(Path(receipt)))]
    run.stop = min(stops, key=lambda stop: ("refusal", "judge", "signal", "cap").index(stop.kind), default=None)
    if run.stop and run.stop.kind == "refusal":
        raise Refusal(run.stop.message)
    if run.stop:
        run.ending.stop(stop_message(run))
    Path(done_file).touch()
    run.steps_done.append("store")


def stop_message(run: Run) -> str:
    assert run.stop is not None
    if run.stop.kind != "cap":
        return run.stop.message
    order = run.plan.order
    rest = [question for question in order.questions if question.key not in run.plan.inputs.book.verdicts]
    likely, worst = order.prices.estimate(rest, order.batched)
    dearest = max((order.prices.worst(question, order.batched) or 0 for question in rest), default=0)
    return (
        f"Stopped at the cap of {usd(run.settings.max_usd)}. The rest, {count(len(rest), 'pair')}, would cost about "
        f"{usd(likely)} and at worst {usd(worst)}; one call needs room for {usd(dearest)}. "
        "Run again to pay for the rest."
    )
