"""Refusals that spare a person a wrong result or a second bill."""

from collections.abc import Iterable, Mapping, Sequence

from samepoint.batch.cells import read_optional
from samepoint.batch.layout import HITS
from samepoint.batch.models import maker, same_model
from samepoint.batch.scan import Batch
from samepoint.core.state import State
from samepoint.errors import Refusal
from samepoint.judging.history import History
from samepoint.judging.identity import JudgeId
from samepoint.judging.meter import own_answers
from samepoint.records import LABELS
from samepoint.settings import Settings
from samepoint.wording import did_you_mean, some

DEFAULT_BASELINE = "guidance:none"


def last_judge(histories: Mapping[str, History], state: State) -> JudgeId | None:
    """Of the judges that gave a verdict, the one that wrote the cells' files, or else the latest to be asked."""
    judged = [
        (name == state.judge, max(history.journals).name, name)
        for name, history in histories.items()
        if history.verdicts
    ]
    return histories[max(judged)[2]].judge() if judged else None


def refuse_forgotten_judge(settings: Settings, judge: JudgeId, last: JudgeId | None, batch: Batch) -> None:
    if "judge" not in settings.given and (name := last.name if last else _judge_of_hits(batch)) not in (
        None,
        judge.name,
    ):
        raise Refusal(
            f"{batch.root}: was judged by {last or name}. Give judge={name} to go on with it, "
            f"or judge={judge.name} to replace its results."
        )
    if last and last.name == judge.name:
        for key, before, now in (("effort", last.effort, judge.effort), ("base_url", last.address, judge.address)):
            if before and before != now and key not in settings.given:
                raise Refusal(
                    f"{batch.root}: was judged with {key}={before}, and without it every pair is paid for again. "
                    f"Give {key}={before}, or {key}=default to change it."
                )


def _judge_of_hits(batch: Batch) -> str | None:
    """For a batch that dokimi judged, or whose journals are gone."""
    for cell in batch.cells:
        hits = read_optional(cell.path / HITS)
        judge, counts = hits.get("judge"), hits.get("counts")
        if isinstance(judge, dict) and isinstance(counts, dict) and any(counts.get(label) for label in LABELS):
            return f"{judge.get('provider')}/{judge.get('model')}"
    return None


def refuse_own_answers(judge: JudgeId, reply_models: Iterable[str | None], batch: Batch) -> None:
    if judge.embedded:
        return
    for name, cell in batch.answer_models.items():
        if same_model(judge.model, name):
            raise Refusal(
                f"{batch.root / cell}: was written by {name}, the same model as judge={judge.name}. "
                "A model favours its own answers: choose another judge."
            )
    for model in set(reply_models):
        if model and any(same_model(model, name) for name in batch.answer_models):
            raise Refusal(own_answers(judge.name, model))


def vendor_note(judge: JudgeId, batch: Batch) -> str | None:
    vendor = None if judge.embedded else maker(judge.model)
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


def refuse_different_gold(settings: Settings, batches: Sequence[Batch]) -> None:
    seen: dict[tuple[str, str], tuple[Batch, set[str]]] = {}
    for batch in batches:
        for cell in {(cell.task, cell.gold_name): cell for cell in batch.cells if cell.threads is not None}.values():
            threads = set(map(repr, cell.threads or ()))
            first, first_threads = seen.setdefault((cell.task, cell.gold_name), (batch, threads))
            if threads != first_threads and cell.task not in (settings.skip_tasks or ()):
                raise Refusal(
                    f"{batch.root}: task {cell.task} has different gold than in {first.root}. "
                    f"Leave that batch out of also, or the task out with skip_tasks={cell.task}."
                )
