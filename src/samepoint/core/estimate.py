"""The work of a run and its price, as -n gives them."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace

from samepoint.core.pending import Pending, count_distinct, in_words
from samepoint.core.plan import Plan, narrowed
from samepoint.judging.duties import JUDGE, Duty
from samepoint.judging.identity import identify
from samepoint.judging.order import Order
from samepoint.judging.panel import Panel
from samepoint.report.summary import CostEstimate, EstimatePart, OtherWay


def estimate_of(plan: Plan, cells: Collection[str] | None = None) -> CostEstimate:
    """Of these cells, or of all that are stale."""
    inputs, order = plan.inputs, plan.order if cells is None else plan.order_for(cells)
    to_ask = count_distinct(plan.pending, [{request.key for request in one.requests} for one in order.assignments])
    submitted = count_distinct(plan.pending, [one.submitted for one in order.assignments])
    resting = count_distinct(plan.pending, [one.resting for one in plan.pending])
    notes = [
        *plan.notes,
        *(doubt.warning for doubt in plan.doubts),
        *sorted({note for one in plan.pending for note in one.cache.notes}),
    ]
    if submitted:
        notes.append(f"{in_words(submitted)} already submitted to the provider will be collected.")
    if resting:
        notes.append(f"{in_words(resting)} will rest until retry=true.")
    likely, worst = order.price()
    return CostEstimate(
        judge=plan.panel.name,
        cells=len(inputs.batch.cells),
        stale_cells=len(plan.stale if cells is None else cells),
        pairs=sum(map(len, inputs.pairs.values())),
        to_judge=to_ask[JUDGE],
        calls=_calls(order),
        submitted=submitted[JUDGE],
        resting=resting[JUDGE],
        shards=plan.shards,
        estimated_usd=likely,
        worst_case_usd=worst,
        parts=list(_parts(plan, order, to_ask)),
        other_way=_other_way(plan, cells),
        notes=notes,
    )


def _parts(plan: Plan, order: Order, to_ask: Counter[Duty]) -> Iterator[EstimatePart]:
    def part(duty: Duty, model: object, subjects: int) -> EstimatePart:
        own = replace(order, assignments=[one for one in order.assignments if one.judge.duty == duty])
        return EstimatePart(duty.setting, str(model), duty.subject, subjects, to_ask[duty], _calls(own), *own.price())

    yield part(JUDGE, plan.panel.name, sum(map(len, plan.inputs.pairs.values())))
    for duty, member in plan.inputs.others.items():
        yield part(duty, member.judge.name, len(member.slots))


def _other_way(plan: Plan, cells: Collection[str] | None) -> OtherWay | None:
    if not plan.settings.wide or not any(judge.hosted for judge in plan.panel.judges):
        return None
    settings = replace(plan.settings, ask="pair" if plan.settings.ask == "review" else "review")
    material = replace(plan.inputs.material, histories=dict(plan.inputs.histories))
    panel = Panel.of(identify(settings).judges, material)
    pending = [Pending.of(member, settings, plan.order.run) for member in panel.asked]
    pending += [one for one in plan.pending if one.member.judge.duty != JUDGE]
    order = replace(plan.order, assignments=[one.assignment for one in pending])
    if cells is not None and len(cells) < len(plan.stale):
        order = narrowed(order, pending, cells)
    return OtherWay(settings.ask, _calls(order), *order.price())


def _calls(order: Order) -> int:
    return sum(len(one.to_send) for one in order.assignments)
