"""What a run will do, decided before it writes or calls anything."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from samepoint import files
from samepoint.batch.layout import CELL_OUTPUTS, HITS, RESULTS
from samepoint.batch.scan import Batch
from samepoint.core import guards
from samepoint.core.inputs import Inputs, read_also, read_inputs
from samepoint.core.state import STATE_FILE
from samepoint.errors import Refusal
from samepoint.judging.cache import VerdictCache, rescue_folder
from samepoint.judging.identity import JudgeId, identify
from samepoint.judging.journal import JUDGE_FILE, Entry
from samepoint.judging.order import Order, count_shards
from samepoint.judging.prices import Prices
from samepoint.judging.prompt import Question
from samepoint.labelling.labels import labels_path
from samepoint.records import Cell
from samepoint.report.summary import Estimate
from samepoint.report.tables import TABLES
from samepoint.settings import Settings
from samepoint.wording import count


@dataclass(frozen=True)
class Plan:
    judge: JudgeId
    inputs: Inputs
    also: list[Inputs]
    baseline: str | None
    cache: VerdictCache
    from_cache: list[Entry]
    order: Order  # all the open questions, before they are split
    submitted: set[str]  # keys that wait in one of the provider's batches
    resting: set[str]
    shards: int
    stale: dict[str, str]  # why, by cell name
    leftovers: list[Path]  # results of cells that can no longer be judged
    notes: list[str]

    def order_for(self, cells: Collection[str]) -> Order:
        keys = {Question.about(pair).key for name in cells for pair in self.inputs.pairs[name]}
        return replace(self.order, questions=[question for question in self.order.questions if question.key in keys])

    def estimate(self, cells: Collection[str] | None = None) -> Estimate:
        order = self.order if cells is None else self.order_for(cells)
        to_send = [question for question in order.questions if question.key not in self.submitted]
        likely, worst = order.prices.estimate(to_send, order.batched)
        waiting = len(order.questions) - len(to_send)
        notes = [*self.notes, *sorted(self.cache.notes)]
        notes += [f"{count(waiting, 'pair')} already submitted to the provider will be collected."] * bool(waiting)
        notes += [f"{count(len(self.resting), 'pair')} will rest until retry=true."] * bool(self.resting)
        return Estimate(
            self.judge.brief,
            len(self.inputs.batch.cells),
            len(self.stale if cells is None else cells),
            sum(map(len, self.inputs.pairs.values())),
            len(order.questions),
            waiting,
            len(self.resting),
            self.shards,
            likely,
            worst,
            notes,
        )

    def check_outputs(self) -> None:
        root = self.inputs.batch.root
        paths = [root / name / output for name in self.stale for output in CELL_OUTPUTS]
        paths += [root / RESULTS / name for name in ("summary.json", "report.html", *TABLES)]
        for path in (*paths, *self.leftovers, root / STATE_FILE, self.inputs.history.folder / JUDGE_FILE):
            files.check_writable(path)
        if self.shards:
            self.cache.check_writable()


def make_plan(settings: Settings, run: str, force_all: bool) -> Plan:
    judge = identify(settings)
    inputs = read_inputs(settings.batch, labels_path(settings), judge, settings.scope)
    batch, history = inputs.batch, inputs.history
    guards.refuse_forgotten_judge(settings, judge, guards.last_judge(inputs.histories, inputs.state), batch)
    also = read_also(settings, judge)
    batches = [batch, *(other.batch for other in also)]
    guards.refuse_different_gold(settings, batches if also else [])
    guards.refuse_unknown_selection(settings, batches)
    baseline = guards.choose_baseline(settings, batches)
    prices = Prices.of(judge, settings)
    if settings.max_usd is not None and not prices.known:
        raise Refusal(
            f"judge={judge.name} has no known price, so max_usd cannot be kept. "
            "Check its name, or set price_in and price_out."
        )

    asked = {cell.name: [Question.about(p) for p in inputs.pairs[cell.name] if not p.problem] for cell in batch.cells}
    questions = {question.key: question for of_cell in asked.values() for question in of_cell}
    cache = VerdictCache(settings.cache, judge, batch.root)
    from_cache = list(cache.look_up(questions.keys() - history.verdicts.keys()).values())
    for entry in from_cache:
        history.add(entry, run)
    guards.refuse_own_answers(
        judge, (history.verdicts[key].model for key in questions if key in history.verdicts), batch
    )

    unknown = [key for key in questions if key not in history.verdicts]
    resting = {key for key in unknown if not settings.retry and history.rests(key, settings.max_tokens)}
    # Pairs that went wrong before come last, where they cannot stop the others from being asked.
    open_keys = sorted(
        (key for key in unknown if key not in resting),
        key=lambda k: (history.gave_no_verdict(k), history.had_setback(k)),
    )
    submissions = history.open_submissions()
    order = _order(settings, run, prices, inputs, [questions[key] for key in open_keys], [s.token for s in submissions])
    shards = count_shards(order, settings.shards) if open_keys or submissions else 0

    def why_stale(cell: Cell) -> str | None:
        awaits = any(
            question.key not in history.verdicts and question.key not in resting for question in asked[cell.name]
        )
        reason = "forced" if force_all else inputs.state.why_stale(inputs.judged(cell), judge.digest)
        return reason or ("a pair awaits a verdict" if awaits else None)

    return Plan(
        judge=judge,
        inputs=inputs,
        also=also,
        baseline=baseline,
        cache=cache,
        from_cache=from_cache,
        order=order,
        submitted={key for submission in submissions for key in submission.keys},
        resting=resting,
        shards=shards,
        stale={cell.name: reason for cell in batch.cells if (reason := why_stale(cell))},
        leftovers=_leftovers(batch),
        notes=_notes(settings, judge, [inputs, *also], shards),
    )


def _order(
    settings: Settings, run: str, prices: Prices, inputs: Inputs, questions: list[Question], collect: list[str]
) -> Order:
    judge = prices.judge
    return Order(
        run=run,
        shard=0,
        judge=judge,
        prices=prices,
        questions=questions,
        collect=collect,
        answer_models=sorted(inputs.batch.answer_models),
        max_usd=settings.max_usd,
        concurrency=settings.shards if judge.embedded else settings.concurrency,
        batched=settings.delivery == "batch",
        retry=settings.retry,
        timeout=settings.timeout,
        max_tokens_field=settings.max_tokens_field,
        model_dir=None,
        journals=str(inputs.history.folder),
        rescue=str(rescue_folder(settings.cache, judge)),
        controller=None,
    )


def _leftovers(batch: Batch) -> list[Path]:
    names = {cell.name for cell in batch.skipped} | {cell.name for cell in batch.missing} | set(batch.unsupported)
    paths = [
        folder / output for folder in sorted(batch.root.iterdir()) if folder.name in names for output in CELL_OUTPUTS
    ]
    return [path for path in paths if path.exists() and (path.name == HITS or _is_ours(path))]


def _is_ours(path: Path) -> bool:
    """Another grader's cell may have a pairs.jsonl of its own."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(30) in (b"", b'{"schema_version": "samepoint_')


def _notes(settings: Settings, judge: JudgeId, everything: list[Inputs], shards: int) -> list[str]:
    own = everything[0]
    notes = [line for inputs in everything for line in inputs.history.damage]
    if not own.batch.finished:
        notes.append("The batch is empty: it has no finished cell yet.")
    if judge.embedded:
        notes.append(
            f"{judge.name} is a screening judge: it compares wording, and cannot tell opposite requests apart."
        )
    if by_model := sum(inputs.model_labelled for inputs in everything):
        notes.append(f"The notes mark {count(by_model, 'label')} as model-labelled, and not a person's.")
    if note := guards.vendor_note(judge, own.batch):
        notes.append(note)
    if 0 < shards < settings.shards:
        notes.append(
            f"Using {shards} of {settings.shards} shards, so that each gets a pair, a slot and one worst-case call."
        )
    for history in own.histories.values():
        if history is not own.history and history.open_submissions():
            notes.append(f"A batch submitted to {history.judge()} is still to collect: run with that judge.")
    return notes
