"""The steps before and after the judge jobs."""

import contextlib
import math
from collections.abc import Collection, Sequence
from dataclasses import replace

from samepoint.core.last_models import save_choice
from samepoint.core.pending import in_words
from samepoint.core.run import Run
from samepoint.errors import Refusal
from samepoint.judging.duties import GROUPER, RATER
from samepoint.judging.history import History
from samepoint.judging.journal import Journal, describe_judge, journal_path, judge_folder
from samepoint.judging.judges import LocalKind, kind_of
from samepoint.judging.order import Order, Receipt, split
from samepoint.judging.spend import Spend
from samepoint.report import sentences
from samepoint.wording import count, usd


def give_orders(run: Run, cells: Collection[str], jobs_run_here: bool) -> list[Order]:
    """An order for each shard, with the open requests of these cells."""
    order, assignments, controller = run.plan.order_for(cells), [], None
    for one, assignment in zip(run.plan.pending, order.assignments, strict=True):
        judge, has_work = assignment.judge, bool(assignment.requests or assignment.collect)
        if has_work and isinstance(kind := kind_of(judge.name), LocalKind):
            assignment = replace(assignment, model_dir=kind.load().fetch(run.settings.model_dir))
        assignments.append(assignment)
        if has_work or one.from_cache:
            describe_judge(assignment.journals, judge)
            controller = journal_path(assignment.journals, run.id, "controller")
            journal = run.held.enter_context(contextlib.closing(Journal(controller, judge, {})))
            for entry in one.from_cache:  # so that a copy of the batch is complete
                journal.append(entry)
        one.cache.return_rescued(one.member.history)
        if has_work:
            one.cache.announce(run.id)
    inputs = run.plan.inputs
    if inputs.others or inputs.last_model(RATER) or inputs.last_model(GROUPER):
        save_choice(run.settings.batch, [member.judge for member in inputs.others.values()])
    run.has_begun = True
    order = replace(order, assignments=assignments, controller=controller if jobs_run_here else None)
    return split(order, run.plan.shards)


def store_verdicts(run: Run, receipts: Sequence[Receipt]) -> None:
    if (moved := run.whereabouts()) != run.settings.batch:
        raise Refusal(f"{run.settings.batch}: was moved during the run, with its replies. Go on with batch={moved}.")
    for one in run.plan.pending:
        one.member.history.refresh()
        if one.member.history.journals:
            one.cache.store(one.member.history)
    run.has_verdicts = True
    stops = [receipt.stop for receipt in receipts if receipt.stop]
    if refusals := [stop.message for stop in stops if stop.kind == "refusal"]:
        raise Refusal(" ".join(refusals))
    run.stop = min(stops, key=lambda stop: ("judge", "signal", "cap").index(stop.kind), default=None)
    if run.stop and run.stop.kind == "cap":
        run.stop = replace(run.stop, message=_at_the_cap(run))


def _rest(run: Run) -> Order:
    return replace(run.plan.order, assignments=[pending.rest() for pending in run.plan.pending])


def cap_that_would_do(run: Run) -> float | None:
    """A cap under which the rest is likely to be finished, if the one given is too low for that."""
    cap, enough = run.settings.max_usd, _cap_to_finish(run, _rest(run))
    return None if cap is None or cap >= enough else enough


def _cap_to_finish(run: Run, rest: Order) -> float:
    """With a quarter to spare, since the likely cost is a guess. Each shard also needs room for one worst case."""
    likely, worst = (cost or 0 for cost in rest.price())
    return math.ceil(100 * (min(1.25 * likely, worst) + run.settings.shards * rest.dearest_call)) / 100


def _at_the_cap(run: Run) -> str:
    rest, cap = _rest(run), run.settings.max_usd or 0
    (likely, worst), enough = rest.price(), _cap_to_finish(run, rest)
    left = in_words(run.plan.count([one.open_keys() for one in run.plan.pending]))
    way_out = "Run again to pay for the rest."
    if cap < rest.dearest_call:
        way_out = f"Run again with a higher cap, such as {enough:.2f}."
    elif cap < enough:
        way_out = f"Run again to pay for more; to finish in one run, give a cap such as {enough:.2f}."
    return (
        f"Stopped at the cap of {usd(cap)}. The rest, {left}, would cost about "
        f"{usd(likely)} and at worst {usd(worst)}; one call needs room for {usd(rest.dearest_call)}. {way_out}"
    )


def spend_so_far(run: Run) -> str:
    """From the journals, since a run that fails may have no receipts. Empty if no job can have begun."""
    if not run.has_begun:
        return ""
    entries, owed = [], []
    with contextlib.suppress(OSError, Refusal):
        for one in run.plan.pending:
            history = History(judge_folder(run.whereabouts(), one.member.judge))
            entries += [*history.entries(run.id), *one.cache.rescued(run.id)]
            waiting = [one.member.requests.get(key) for sent in history.open_submissions() for key in sent.keys]
            owed += [request and one.assignment.prices.worst(request, batched=True) for request in waiting]
        line = f"This run: {sentences.spend(Spend.of(entries))}."
        if owed:
            most = "an unknown amount" if None in owed else f"at most {usd(sum(cost or 0 for cost in owed))}"
            line += f" The provider holds {count(len(owed), 'request')} in a batch, and will bill {most} for them."
        return line
    return ""
