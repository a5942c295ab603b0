"""Refusals that spare a person a wrong result or a second bill."""

import itertools
from collections.abc import Sequence

from samepoint.analysis.by_matching.slices import attributes_of
from samepoint.batch.cells import read_optional
from samepoint.batch.layout import HITS
from samepoint.batch.models import maker, same_model
from samepoint.batch.scan import Batch
from samepoint.core.inputs import Inputs
from samepoint.errors import Refusal
from samepoint.judging.identity import JudgeId
from samepoint.judging.meter import own_answers
from samepoint.judging.panel import Asked
from samepoint.judging.prices import Prices
from samepoint.records import LABELS
from samepoint.settings import Settings
from samepoint.wording import count, did_you_mean, some

DEFAULT_BASELINE = "guidance:none"


_UNDO = {"effort": "default", "base_url": "default", "ask": "pair", "rubric": "none", "context": "none"}


def refuse_forgotten_judge(settings: Settings, inputs: Inputs) -> None:
    root, last, now = inputs.batch.root, inputs.last_judges(), inputs.panel.setting
    if "judge" not in settings.given:
        name = inputs.state.setting or ",".join(str(judge.name) for judge in last) or _judge_of_hits(inputs.batch)
        if name not in (None, now):
            raise Refusal(
                f"{root}: was judged by {name}. Give judge={name} to go on with it, "
                f"or judge={now} to replace its results."
            )
    for earlier, judge in itertools.product(last, inputs.panel.judges):
        for key, before in earlier.options.items():
            if earlier.name == judge.name and before not in (None, judge.options[key]) and key not in settings.given:
                given = f"{key}={'FILE' if key == 'rubric' else before}"
                raise Refusal(
                    f"{root}: was judged with {given}, and without it every pair is paid for again. "
                    f"Give {given}, or {key}={_UNDO[key]} to change it."
                )


def refuse_unknown_price(settings: Settings, prices: Prices) -> None:
    if settings.max_usd is not None and not prices.known:
        raise Refusal(
            f"judge={prices.judge.name} has no known price, so max_usd cannot be kept. Check its name, set price_in "
            "and price_out, or for a new model run `pip install --upgrade genai-prices`."
        )


def _judge_of_hits(batch: Batch) -> str | None:
    """For a batch that dokimi judged, or whose journals are gone."""
    for cell in batch.cells:
        hits = read_optional(cell.path / HITS)
        judge, counts = hits.get("judge"), hits.get("counts")
        if isinstance(judge, dict) and isinstance(counts, dict) and any(counts.get(label) for label in LABELS):
            return f"{judge.get('provider')}/{judge.get('model')}"
    return None


def refuse_own_answers(member: Asked, batch: Batch) -> None:
    judge, verdicts = member.judge, member.history.verdicts
    if not judge.hosted:
        return
    for name, cell in batch.answer_models.items():
        if same_model(judge.model, name):
            raise Refusal(
                f"{batch.root / cell}: was written by {name}, the same model as judge={judge.name}. "
                "A model favours its own answers: choose another judge."
            )
    for model in {verdicts[key].model for key in member.requests if key in verdicts}:
        if model and any(same_model(model, name) for name in batch.answer_models):
            raise Refusal(own_answers(judge, model))


def vendor_note(judge: JudgeId, batch: Batch) -> str | None:
    vendor = maker(judge.model) if judge.hosted else None
    related = sorted(name for name in batch.answer_models if vendor and maker(name) == vendor)
    return (
        f"The judge and {some(related)} come from the same vendor, {vendor}, and may share habits." if related else None
    )


def choose_baseline(settings: Settings, batches: Sequence[Batch]) -> str | None:
    arms = sorted({cell.arm for batch in batches for cell in batch.finished})
    if settings.baseline is None or not arms:
        return DEFAULT_BASELINE if DEFAULT_BASELINE in arms else None
    if settings.baseline not in arms:
        raise Refusal(
            f"baseline={settings.baseline} is not an arm of {settings.batch}. Give one of: {', '.join(arms)}."
        )
    return settings.baseline


def refuse_unknown_selection(settings: Settings, batches: Sequence[Batch]) -> None:
    for key, kind in (("tasks", "task"), ("skip_tasks", "task"), ("models", "model")):
        known = {getattr(cell, kind) for batch in batches for cell in batch.finished}
        for name in getattr(settings, key) or ():
            if known and name not in known:
                way_out = did_you_mean(name, known) or "Check its name."
                raise Refusal(f"{key}={name}: {settings.batch} has no such {kind}. {way_out}")
    known = attributes_of(cell for batch in batches for cell in batch.cells) if settings.by else set()
    for name in settings.by or ():
        if known and name.lower() not in known:
            raise Refusal(
                f"by={name}: no thread or task of {settings.batch} has it. Give one of: {', '.join(sorted(known))}."
            )


def refuse_idle_gate(settings: Settings, batches: Sequence[Batch], baseline: str | None) -> None:
    if settings.gate is None:
        return
    arms = sorted({cell.arm for batch in batches for cell in batch.finished})
    if len(arms) < 2:
        raise Refusal(
            f"{settings.batch}: has {count(len(arms), 'arm')}, so gate= has nothing to compare. Add a release."
        )
    if baseline is None:
        raise Refusal(f"gate= needs a baseline to compare with. Add baseline= and one of: {', '.join(arms)}.")


def refuse_different_gold(settings: Settings, batches: Sequence[Batch]) -> None:
    seen: dict[tuple[str, str], tuple[Batch, set[str]]] = {}
    for batch in batches:
        for cell in {(cell.task, cell.gold_name): cell for cell in batch.cells if cell.threads is not None}.values():
            threads = {repr((one.id, one.file, one.line, one.comment)) for one in cell.threads or ()}
            first, first_threads = seen.setdefault((cell.task, cell.gold_name), (batch, threads))
            if threads != first_threads and cell.task not in (settings.skip_tasks or ()):
                raise Refusal(
                    f"{batch.root}: task {cell.task} has different gold than in {first.root}. "
                    f"Leave that batch out of also, or the task out with skip_tasks={cell.task}."
                )
