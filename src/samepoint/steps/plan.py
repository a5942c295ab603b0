"""What a run will do, decided before it writes or calls anything."""

from dataclasses import dataclass
from pathlib import Path

from samepoint import files
from samepoint.batch.layout import CELL_OUTPUTS, HITS, RESULTS
from samepoint.batch.scan import Batch
from samepoint.calibration.labels import labels_path
from samepoint.errors import Refusal
from samepoint.judging.cache import VerdictCache, rescue_folder
from samepoint.judging.identity import JudgeId, identify
from samepoint.judging.journal import JUDGE_FILE, Entry
from samepoint.judging.order import Order, count_shards
from samepoint.judging.prices import Prices
from samepoint.judging.prompt import Question
from samepoint.records import Cell, Json
from samepoint.settings import Settings
from samepoint.steps import guards
from samepoint.steps.inputs import Inputs, read_also, read_inputs
from samepoint.steps.state import STATE_FILE
from samepoint.wording import count

TABLES = ("summary", "cells", "pairs", "calibration", "disagreements", "compare", "tasks", "threads")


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

    def estimate(self) -> Json:
        order = self.order
        to_send = [question for question in order.questions if question.key not in self.submitted]
        likely, worst = order.prices.estimate(to_send, order.batched)
        waiting = len(order.questions) - len(to_send)
        notes = [*self.notes, *sorted(self.cache.notes)]
        notes += [f"{count(waiting, 'pair')} already submitted to the provider will be collected."] * bool(waiting)
        notes += [f"{count(len(self.resting), 'pair')} will rest until retry=true."] * bool(self.resting)
        return {
            "schema_version": "samepoint_estimate.v1",
            "judge": self.judge.brief,
            "cells": len(self.inputs.batch.cells),
            "stale_cells": len(self.stale),
            "pairs": sum(map(len, self.inputs.pairs.values())),
            "to_judge": len(order.questions),
            "submitted": waiting,
            "resting": len(self.resting),
            "shards": self.shards,
            "estimated_usd": likely,
            "worst_case_usd": worst,
            "notes": notes,
        }

    def check_outputs(self) -> None:
        root = self.inputs.batch.root
        paths = [root / name / output for name in self.stale for output in CELL_OUTPUTS]
        paths += [root / RESULTS / name for name in ("summary.json", "report.html", *(f"{t}.tsv" for t in TABLES))]
        for path in (*paths, *self.leftovers, root / STATE_FILE, self.inputs.book.folder / JUDGE_FILE):
            files.check_writable(path)
        if self.shards:
            self.cache.check_writable()


def make_plan(settings: Settings, run: str, force_all: bool) -> Plan:
    judge = identify(settings)
    inputs = read_inputs(settings.batch, labels_path(settings), judge, settings.scope)
    batch, book = inputs.batch, inputs.book
    guards.refuse_forgotten_judge(settings, judge, guards.last_judge(inputs.books, inputs.state), batch)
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
    cache = VerdictCache(settings.cache_dir, judge, batch.root)
    from_cache = list(cache.look_up(questions.keys() - book.verdicts.keys()).values())
    for entry in from_cache:
        book.add(entry, run)
    guards.refuse_own_answers(judge, (book.verdicts[key].model for key in questions if key in book.verdicts), batch)

    unknown = [key for key in questions if key not in book.verdicts]
    resting = {key for key in unknown if not settings.retry and book.rests(key, settings.max_tokens)}
    # Pairs that went wrong before come last, where they cannot stop the others from being asked.
    open_keys = sorted(
        (key for key in unknown if key not in resting), key=lambda k: (book.gave_no_verdict(k), book.had_setback(k))
    )
    submissions = book.open_submissions()
    order = _order(settings, run, prices, inputs, [questions[key] for key in open_keys], [s.token for s in submissions])
    shards = count_shards(order, settings.shards) if open_keys or submissions else 0

    def why_stale(cell: Cell) -> str | None:
        awaits = any(question.key not in book.verdicts and question.key not in resting for question in asked[cell.name])
        reason = "forced" if force_all else inputs.state.why_stale(inputs.judged(cell), judge)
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
        journals=str(inputs.book.folder),
        rescue=str(rescue_folder(settings.cache_dir, judge)),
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
    notes = [line for inputs in everything for line in inputs.book.damage]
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
    for book in own.books.values():
        if book is not own.book and book.open_submissions():
            notes.append(f"A batch submitted to {book.judge()} is still to collect: run with that judge.")
    return notes
