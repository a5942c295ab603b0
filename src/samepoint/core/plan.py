"""What a run will do, decided before it writes or calls anything."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from samepoint.analysis.difference.criterion import Criterion
from samepoint.batch.layout import BRIEF, CELL_OUTPUTS, HITS, RANKING_PLOT, REPORT, RESULTS, SUMMARY
from samepoint.batch.scan import Batch
from samepoint.batch.selection import informed, refuse_an_empty_period
from samepoint.core import guards
from samepoint.core.doubts import doubts_before_judging
from samepoint.core.inputs import Inputs, read_also, read_inputs
from samepoint.core.last_models import RATER_FILE
from samepoint.core.notes import notes_on
from samepoint.core.pending import Pending, count_subjects
from samepoint.core.state import STATE_FILE
from samepoint.doubts import Doubt
from samepoint.errors import Refusal
from samepoint.judging.duties import Duty
from samepoint.judging.identity import identify
from samepoint.judging.journal import JUDGE_FILE
from samepoint.judging.judges import HostedKind, kind_of
from samepoint.judging.order import Order, count_shards
from samepoint.judging.panel import Panel
from samepoint.labelling.labels import label_files
from samepoint.records import Cell
from samepoint.report.tables import TABLES
from samepoint.settings import Settings
from samepoint.storage import files


@dataclass(frozen=True)
class Plan:
    settings: Settings
    inputs: Inputs
    also: list[Inputs]
    baseline: str | None
    criteria: list[Criterion]  # what each treatment is compared with it in
    pending: list[Pending]
    order: Order  # all the open requests, before they are split
    shards: int
    stale: dict[str, str]  # why, by cell name
    leftovers: list[Path]  # results of cells that can no longer be judged
    notes: list[str]
    doubts: list[Doubt]

    @property
    def panel(self) -> Panel:
        return self.inputs.panel

    def order_for(self, cells: Collection[str]) -> Order:
        return narrowed(self.order, self.pending, cells)

    def count(self, keys: Sequence[Collection[str]]) -> Counter[Duty]:
        return count_subjects(self.pending, keys)

    def check_can_write(self) -> None:
        root = self.inputs.batch.root
        paths = [root / name / output for name in self.stale for output in CELL_OUTPUTS]
        paths += [root / RESULTS / name for name in (SUMMARY, BRIEF, REPORT, RANKING_PLOT, *TABLES)]
        paths += [one.assignment.journals / JUDGE_FILE for one in self.pending]
        for path in (*paths, *self.leftovers, root / STATE_FILE, root / RATER_FILE):
            files.check_writable(path)

    def check_can_call(self) -> None:
        for one in self.pending:
            if one.assignment.requests or one.assignment.collect:
                one.cache.check_writable()
                judge = one.member.judge
                if isinstance(kind := kind_of(judge.name), HostedKind) and (steps := kind.lacks()):
                    raise Refusal(f"{judge.setting} cannot be reached yet: {'; '.join(steps)}.")


def narrowed(order: Order, pending: Sequence[Pending], cells: Collection[str]) -> Order:
    """What waits at the provider stays in, since it is paid for."""
    kept = [one.narrowed_to(one.member.keys_of(cells) | one.assignment.submitted) for one in pending]
    return replace(order, assignments=kept)


def make_plan(settings: Settings, run: str, force_all: bool) -> Plan:
    models = identify(settings)
    inputs = read_inputs(settings.batch, label_files(settings), models, settings)
    guards.refuse_forgotten_judge(settings, inputs)
    guards.refuse_forgotten_models(settings, inputs)
    guards.refuse_forgotten_labels(settings)
    also = read_also(settings, models)
    batches = [inputs.batch, *(other.batch for other in also)]
    settings = informed(settings, batches)
    guards.refuse_an_unready_benchmark(settings, batches)
    guards.refuse_a_list_as_a_reviewer(settings, batches)
    guards.refuse_different_gold(settings, batches if also else [])
    guards.refuse_unknown_selection(settings, batches)
    refuse_an_empty_period(settings, batches)
    guards.refuse_emptied_arms(settings, batches)
    baseline = guards.choose_baseline(settings, batches)
    guards.refuse_idle_gate(settings, batches, baseline)
    criteria = guards.choose_criteria(settings, batches)
    pending = [Pending.of(member, settings, run) for member in inputs.asked]
    for one in pending:
        guards.refuse_own_answers(one.member, inputs.batch)
        guards.refuse_unknown_price(settings, one.assignment.prices)
    order = Order(
        run=run,
        shard=0,
        assignments=[one.assignment for one in pending],
        answer_models=sorted(inputs.batch.answer_models),
        max_usd=settings.max_usd,
        concurrency=settings.concurrency if models.hosted else settings.shards,
        batched=settings.delivery == "batch",
        retry=settings.retry,
        timeout=settings.timeout,
        max_tokens_field=settings.max_tokens_field,
        controller=None,
    )
    shards = count_shards(order, settings.shards)
    awaited = [(one.member, keys) for one in pending if (keys := one.open_keys() | {e.key for e in one.from_cache})]

    def why_stale(cell: Cell) -> str | None:
        reason = "forced" if force_all else inputs.state.why_stale(inputs.judged(cell), inputs.panel.digest)
        duties = (member.judge.duty for member, keys in awaited if member.keys_of([cell.name]) & keys)
        return reason or next((f"a {duty.subject} awaits a {duty.answer}" for duty in duties), None)

    stale = {cell.name: reason for cell in inputs.batch.cells if (reason := why_stale(cell))}
    return Plan(
        settings=settings,
        inputs=inputs,
        also=also,
        baseline=baseline,
        criteria=criteria,
        pending=pending,
        order=order,
        shards=shards,
        stale=stale,
        leftovers=_leftovers(inputs.batch),
        notes=notes_on(settings, [inputs, *also], order, shards),
        doubts=doubts_before_judging(settings, [inputs, *also]),
    )


def _leftovers(batch: Batch) -> list[Path]:
    names = {cell.name for cell in batch.skipped} | {cell.name for cell in batch.missing} | set(batch.unsupported)
    folders = sorted(folder for folder in batch.root.iterdir() if folder.name in names)
    paths = [folder / output for folder in folders for output in CELL_OUTPUTS]
    return [path for path in paths if path.exists() and (path.name == HITS or _is_ours(path))]


def _is_ours(path: Path) -> bool:
    """Another grader's cell may have a pairs.jsonl of its own."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(30) in (b"", b'{"schema_version": "samepoint_')
