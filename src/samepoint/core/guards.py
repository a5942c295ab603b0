"""Refusals that spare a person a wrong result or a second bill."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from samepoint.analysis.attributes import known_values
from samepoint.analysis.difference.criterion import Criterion, read_criteria
from samepoint.analysis.evidence import has_threads
from samepoint.batch.benchmark import BENCHMARK
from samepoint.batch.cells import read_optional
from samepoint.batch.last_run import last_run
from samepoint.batch.layout import HITS, RESULTS, refuse_half_imported
from samepoint.batch.models import maker, same_model
from samepoint.batch.scan import Batch
from samepoint.core.inputs import Inputs
from samepoint.errors import Refusal
from samepoint.judging.asked import Asked
from samepoint.judging.duties import GROUPER, RATER
from samepoint.judging.identity import JudgeId
from samepoint.judging.meter import own_answers
from samepoint.judging.prices import Prices
from samepoint.labelling.labels import label_files
from samepoint.records import LABELS
from samepoint.settings import Settings
from samepoint.wording import count, some, way_to_name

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
    _refuse_forgotten_options(settings, last, inputs.panel.judges)


def refuse_forgotten_models(settings: Settings, inputs: Inputs) -> None:
    """What an embedded model said comes back for free."""
    for duty in (RATER, GROUPER):
        if (last := inputs.last_model(duty)) is None or not last.hosted:
            continue
        if duty in inputs.others:
            _refuse_forgotten_options(settings, [last], [inputs.others[duty].judge])
        elif duty.setting not in settings.given:
            raise Refusal(
                f"{settings.batch}: was {duty.done} by {last.name}. Give {last.setting} to go on with it, "
                f"or {duty.setting}=none to leave its {duty.answer}s out."
            )


def labels_last_named(settings: Settings) -> Path | None:
    if "labels" in settings.given:
        named = None if settings.without_labels else label_files(settings)[0]
        return None if named and named.is_relative_to(settings.batch) else named  # a run notices those by itself
    return last_run(settings.batch).named_labels


def refuse_forgotten_labels(settings: Settings) -> None:
    before = labels_last_named(settings) if settings.gate is not None else None
    if before and before.is_file() and before not in label_files(settings):
        raise Refusal(
            f"{settings.batch}: was run with labels={before}, which this gate would not see. Give that again, "
            f"or move the file into {settings.batch / RESULTS}/labels."
        )


def _refuse_forgotten_options(settings: Settings, last: Sequence[JudgeId], now: Sequence[JudgeId]) -> None:
    for earlier, judge in itertools.product(last, now):
        for key, before in earlier.options.items():
            if earlier.name == judge.name and before not in (None, judge.options[key]) and key not in settings.given:
                given, duty = f"{key}={'FILE' if key == 'rubric' else before}", judge.duty
                raise Refusal(
                    f"{settings.batch}: was {duty.done} with {given}, and without it every {duty.subject} is paid for "
                    f"again. Give {given}, or {key}={_UNDO[key]} to change it."
                )


def refuse_unknown_price(settings: Settings, prices: Prices) -> None:
    if settings.max_usd is not None and not prices.known:
        raise Refusal(
            f"{prices.judge.setting} has no known price, so max_usd cannot be kept. Check its name, set price_in "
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
                f"{batch.root / cell}: was written by {name}, the same model as {judge.setting}. "
                f"A model favours its own answers: choose another {judge.duty}."
            )
    for model in {verdicts[key].model for key in member.requests if key in verdicts}:
        if model and any(same_model(model, name) for name in batch.answer_models):
            raise Refusal(own_answers(judge, model))


def vendor_note(judge: JudgeId, batch: Batch) -> str | None:
    vendor = maker(judge.model) if judge.hosted else None
    related = sorted(name for name in batch.answer_models if vendor and maker(name) == vendor)
    return (
        f"The {judge.duty} and {some(related)} come from the same vendor, {vendor}, and may share habits."
        if related
        else None
    )


def choose_baseline(settings: Settings, batches: Sequence[Batch]) -> str | None:
    arms = sorted({cell.arm for batch in batches for cell in batch.finished})
    if settings.baseline is None or not arms:
        return DEFAULT_BASELINE if DEFAULT_BASELINE in arms and settings.keeps_arm(DEFAULT_BASELINE) else None
    begun = {review.row.arm for batch in batches for review in batch.missing if review.row}
    if settings.baseline in (*arms, *begun):
        return settings.baseline
    if any(settings.baseline in batch.arms for batch in batches):
        raise Refusal(f"baseline={settings.baseline} has no review in {settings.batch}. Import or finish its reviews.")
    way_out = way_to_name(settings.baseline, arms)
    raise Refusal(f"baseline={settings.baseline} is not a reviewer of {settings.batch}. {way_out}")


def refuse_unknown_selection(settings: Settings, batches: Sequence[Batch]) -> None:
    finished = [cell for batch in batches for cell in batch.finished]
    tasks = {cell.task for cell in finished} | {one.task for batch in batches for one in batch.missing if one.task}
    for key, kind, known in (
        ("tasks", "pull request", tasks),
        ("skip_tasks", "pull request", tasks),
        ("models", "model", {cell.model for cell in finished}),
        ("arms", "reviewer", {arm for batch in batches for arm in batch.arms}),
    ):
        for name in getattr(settings, key) or ():
            if known and name not in known:
                raise Refusal(f"{key}={name}: {settings.batch} has no such {kind}. {way_to_name(name, sorted(known))}")


def refuse_emptied_arms(settings: Settings, batches: Sequence[Batch]) -> None:
    """An arm that was asked for by name must not drop out in silence."""
    for arm in (settings.arms or ()) if settings.models else ():
        models = sorted({cell.model for batch in batches for cell in batch.finished if cell.arm == arm})
        if models and set(models).isdisjoint(settings.models or ()):
            raise Refusal(f"arms={arm}: models= leaves it no review. Add one of its models: {some(models, 20)}.")


def choose_criteria(settings: Settings, batches: Sequence[Batch]) -> list[Criterion]:
    """It also refuses an attribute of `by` that nothing has."""
    cells = [cell for batch in batches for cell in batch.cells]
    values = known_values(cells) if settings.by or settings.gate_on else {}
    for name in settings.attributes:
        if cells and name not in values:
            way_out = way_to_name(name, sorted(values))
            raise Refusal(f"by={name}: no comment or pull request of {settings.batch} has it. {way_out}")
    return read_criteria(settings, values, has_threads(cells), any(batch.people_saw_bots for batch in batches))


def refuse_idle_gate(settings: Settings, batches: Sequence[Batch], baseline: str | None) -> None:
    if settings.gate is None and not settings.gate_on:
        return
    key = "gate_on" if settings.gate is None else "gate"
    every_arm = {arm for batch in batches for arm in batch.arms}
    arms = sorted(filter(settings.keeps_arm, every_arm))
    if len(every_arm) < 2:
        reviewers = count(len(every_arm), "reviewer")
        raise Refusal(f"{settings.batch}: has {reviewers}, so {key}= has nothing to compare. Add a release.")
    if baseline is None:
        raise Refusal(
            f"{key}= needs a baseline to compare with. Add baseline= and one of: {some(sorted(every_arm), 20)}."
        )
    if arms == [baseline] and not settings.arms:
        others = some(sorted(every_arm - {baseline}), 20)
        raise Refusal(
            f"baseline={baseline} is the release that was replayed last, so {key}= has nothing to compare. "
            f"Give one of: {others}."
        )
    if arms == [baseline]:
        raise Refusal(f"arms= keeps only the baseline, so {key}= has nothing to compare. Add another reviewer to it.")


def refuse_an_unready_benchmark(settings: Settings, batches: Sequence[Batch]) -> None:
    own, digests = batches[0], dict[str, str]()
    if stray := [key for key in ("reviewers", "reps", "limit") if getattr(settings, key) != getattr(Settings, key)]:
        raise Refusal(
            f"{stray[0]}= is for the target replay, and this run would score the earlier reviews. Name that target."
        )
    if not own.finished and (own.root / BENCHMARK).exists():
        raise Refusal(f"{own.root}: has no finished review yet. Run the target replay first, with reviewers=FILE.")
    for batch in batches:
        refuse_half_imported(batch.root)
        for release in batch.releases.releases:
            if digests.setdefault(release.arm, release.digest) != release.digest:
                raise Refusal(f"{batch.root}: its {release.arm} is another release than {own.root}'s. Run it alone.")


def refuse_a_list_as_a_reviewer(settings: Settings, batches: Sequence[Batch]) -> None:
    """Its pairs were chosen to test a judge, so no figure of a reviewer's means anything for it."""
    listing = next((batch for batch in batches if batch.lists_pairs), None)
    if listing is None:
        return
    cause = f"{listing.root}: is a list of pairs, which measures the judge and no reviewer."
    if not all(cell.is_listed for batch in batches for cell in batch.cells):
        raise Refusal(f"{cause} Run it apart from reviews.")
    for key in ("gate", "gate_on", "rater", "points"):
        if getattr(settings, key) is not None:
            raise Refusal(f"{cause} Leave out {key}=.")


def refuse_different_gold(settings: Settings, batches: Sequence[Batch]) -> None:
    seen: dict[tuple[str, str], tuple[Batch, set[str]]] = {}
    for batch in batches:
        for cell in {(cell.task, cell.gold_name): cell for cell in batch.cells if cell.threads is not None}.values():
            threads = {repr((one.id, one.file, one.line, one.comment)) for one in cell.threads or ()}
            first, first_threads = seen.setdefault((cell.task, cell.gold_name), (batch, threads))
            if threads != first_threads and cell.task not in (settings.skip_tasks or ()):
                raise Refusal(
                    f"{batch.root}: the comments on {cell.task} are not those in {first.root}. "
                    f"Leave that batch out of also, or the pull request out with skip_tasks={cell.task}."
                )
