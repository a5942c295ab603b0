"""What a person should know of a run before it begins."""

from collections.abc import Sequence

from samepoint.core import guards
from samepoint.core.inputs import Inputs
from samepoint.judging.asked import Asked
from samepoint.judging.duties import RATER
from samepoint.judging.order import Order
from samepoint.judging.panel import Recorded
from samepoint.settings import Settings
from samepoint.wording import count


def notes_on(settings: Settings, everything: Sequence[Inputs], order: Order, shards: int) -> list[str]:
    """`everything` is the run's own batch, then those of `also`."""
    own = everything[0]
    notes = [line for inputs in everything for member in inputs.asked for line in member.history.damage]
    if not own.batch.finished:
        notes.append("The batch is empty: it has no finished review yet.")
    shaping = [
        key
        for key, default in (("ask", "pair"), ("rubric", None), ("context", "none"))
        if vars(settings)[key] != default
    ]
    for member in own.panel.members:
        judge = member.judge
        if judge.embedded and any(cell.threads != () for cell in own.batch.cells):
            notes.append(
                f"{judge.name} is a screening judge: it compares wording, and cannot tell opposite requests apart."
            )
        if judge.name == ("recorded", "martian"):
            notes.append(
                "Martian records only each comment's best match, so matched is a lower bound. Its own F1 differs a "
                "little, since it lets one finding match several comments; its recall is recall_found, summed."
            )
        if shaping and not judge.hosted:
            notes.append(f"{judge.name} reads no prompt, so it does not use {' or '.join(shaping)}.")
        if isinstance(member, Recorded) and (dead := member.verdicts.keys() - own.ids_in_any_scope(member.verdicts)):
            notes.append(f"{member.path}: {count(len(dead), 'id')} in it name no pair of this batch.")
    if settings.context == "code" and not any(pair.code for pairs in own.pairs.values() for pair in pairs):
        notes.append("context=code shows the judge nothing more: no comment in scope has its code.")
    if settings.gate_on and settings.gate is None:
        notes.append("gate_on only chooses the differences. Without gate=, none of them can fail the run.")
    if settings.accept and settings.gate is None:
        notes.append("accept only opens a gate. Without gate=, it changes nothing.")
    if by_model := sum(len(inputs.answers.labels.decided.by_model) for inputs in everything):
        notes.append(f"The notes mark {count(by_model, 'label')} as model-labelled, and not a person's.")
    notes += dict.fromkeys(note for one in own.asked if (note := guards.vendor_note(one.judge, own.batch)))
    if 0 < shards < settings.shards:
        notes.append(
            f"Using {shards} of {settings.shards} shards, so that each gets a call, a slot and its worst case."
        )
    asked = {member.judge.digest for member in own.asked}
    for digest, history in own.histories.items():
        if digest not in asked and history.open_submissions() and (other := history.judge()):
            notes.append(f"A batch submitted to {other} is still to collect: run with that {other.duty}.")
    raters = [inputs.others[RATER] for inputs in everything if RATER in inputs.others]
    return [*notes, *_about_evidence(raters), *_about_prices(order)]


def _about_evidence(raters: Sequence[Asked]) -> list[str]:
    shown = [rater.requests[slot.key].findings[slot.answer - 1] for rater in raters for slot in rater.slots.values()]
    bare = sum(not (text.code or text.replies or text.later_diff) for text in shown)
    if not bare:
        return []
    return [
        f"For {bare:,} of {count(len(shown), 'finding')}, the rater has only the text: no code, reply or later change. "
        "It is told to be unsure where that is too little, and unsure does not count as useful."
    ]


def _about_prices(order: Order) -> list[str]:
    """One pair of settings cannot be the price of several models."""
    each = {
        f"{prices.judge.name} {rates[0]:.4g} and {rates[1]:.4g}": None
        for prices in (assignment.prices for assignment in order.assignments)
        if prices.is_one_of_several and prices.price_in is not None and prices.judge.hosted
        if (rates := prices.per_million())
    }
    if not each:
        return []
    return [
        "Each model is priced at price_in and price_out, or at its list where that is higher. "
        f"USD per million tokens read and written: {'; '.join(each)}."
    ]
