"""What a run will do, decided before it writes or calls anything."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from samepoint.analysis.difference.criterion import Criterion
from samepoint.batch.layout import BRIEF, CELL_OUTPUTS, HITS, REPORT, RESULTS, SUMMARY
from samepoint.batch.matching import stranger_warnings
from samepoint.batch.scan import Batch
from samepoint.core import guards
from samepoint.core.inputs import Inputs, read_also, read_inputs
from samepoint.core.pending import Pending
from samepoint.core.state import STATE_FILE
from samepoint.errors import Refusal
from samepoint.judging.identity import identify
from samepoint.judging.journal import JUDGE_FILE
from samepoint.judging.judges import HostedKind, kind_of
from samepoint.judging.order import Order, count_shards
from samepoint.judging.panel import Panel, Recorded
from samepoint.judging.requests import texts_of
from samepoint.labelling.labels import label_files
from samepoint.records import Cell, Pair
from samepoint.report.summary import CostEstimate, OtherWay
from samepoint.report.tables import TABLES
from samepoint.settings import Settings
from samepoint.storage import files
from samepoint.wording import count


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

    @property
    def panel(self) -> Panel:
        return self.inputs.panel

    def pairs_of(self, cells: Iterable[str]) -> list[Pair]:
        return [pair for name in cells for pair in self.inputs.pairs[name]]

    def order_for(self, cells: Collection[str]) -> Order:
        return _narrowed(self.order, self.pending, self.pairs_of(cells))

    def count_pairs(self, keys: Sequence[Collection[str]]) -> int:
        """The distinct pairs that these requests would answer. `keys` has a set for each of `pending`."""
        return len(
            {
                texts_of(pair, self.settings.context == "code")
                for one, wanted in zip(self.pending, keys, strict=True)
                for pair in (self.pairs_of(self.inputs.pairs) if wanted else ())
                if (slot := one.member.slots.get(pair.id)) and slot.key in wanted
            }
        )

    def estimate(self, cells: Collection[str] | None = None) -> CostEstimate:
        order = self.order if cells is None else self.order_for(cells)
        submitted = self.count_pairs([one.submitted for one in order.assignments])
        resting = self.count_pairs([one.resting for one in self.pending])
        notes = [
            *self.notes,
            *stranger_warnings(self.inputs.batch.cells),
            *self.inputs.labels.warnings,
            *self.inputs.ratings.warnings,
            *sorted({note for one in self.pending for note in one.cache.notes}),
        ]
        if submitted:
            notes.append(f"{count(submitted, 'pair')} already submitted to the provider will be collected.")
        if resting:
            notes.append(f"{count(resting, 'pair')} will rest until retry=true.")
        likely, worst = order.price()
        return CostEstimate(
            judge=self.panel.name,
            cells=len(self.inputs.batch.cells),
            stale_cells=len(self.stale if cells is None else cells),
            pairs=sum(map(len, self.inputs.pairs.values())),
            to_judge=self.count_pairs([{request.key for request in one.requests} for one in order.assignments]),
            calls=_calls(order),
            submitted=submitted,
            resting=resting,
            shards=self.shards,
            estimated_usd=likely,
            worst_case_usd=worst,
            other_way=self._other_way(cells),
            notes=notes,
        )

    def _other_way(self, cells: Collection[str] | None) -> OtherWay | None:
        if not self.settings.wide or not any(judge.hosted for judge in self.panel.judges):
            return None
        settings = replace(self.settings, ask="pair" if self.settings.ask == "review" else "review")
        panel = Panel.of(identify(settings), settings.batch, dict(self.inputs.histories), self.inputs.pairs)
        pending = [Pending.of(member, settings, self.order.run) for member in panel.asked]
        order = replace(self.order, assignments=[one.assignment for one in pending])
        if cells is not None and len(cells) < len(self.stale):
            order = _narrowed(order, pending, self.pairs_of(cells))
        return OtherWay(settings.ask, _calls(order), *order.price())

    def check_can_run(self) -> None:
        root = self.inputs.batch.root
        paths = [root / name / output for name in self.stale for output in CELL_OUTPUTS]
        paths += [root / RESULTS / name for name in (SUMMARY, BRIEF, REPORT, *TABLES)]
        paths += [one.assignment.journals / JUDGE_FILE for one in self.pending]
        for path in (*paths, *self.leftovers, root / STATE_FILE):
            files.check_writable(path)
        for one in self.pending:
            if one.assignment.requests or one.assignment.collect:
                one.cache.check_writable()
                name = one.member.judge.name
                if isinstance(kind := kind_of(name), HostedKind) and (steps := kind.lacks()):
                    raise Refusal(f"judge={name} cannot be reached yet: {'; '.join(steps)}.")


def _calls(order: Order) -> int:
    return sum(len(one.to_send) for one in order.assignments)


def _narrowed(order: Order, pending: Sequence[Pending], pairs: Sequence[Pair]) -> Order:
    """What waits at the provider stays in, since it is paid for."""
    kept = [one.narrowed_to(one.member.keys_of(pairs) | one.assignment.submitted) for one in pending]
    return replace(order, assignments=kept)


def make_plan(settings: Settings, run: str, force_all: bool) -> Plan:
    judges = identify(settings)
    inputs = read_inputs(settings.batch, label_files(settings), judges, settings.scope)
    guards.refuse_forgotten_judge(settings, inputs)
    also = read_also(settings, judges)
    batches = [inputs.batch, *(other.batch for other in also)]
    guards.refuse_different_gold(settings, batches if also else [])
    guards.refuse_unknown_selection(settings, batches)
    guards.refuse_emptied_arms(settings, batches)
    baseline = guards.choose_baseline(settings, batches)
    guards.refuse_idle_gate(settings, batches, baseline)
    criteria = guards.choose_criteria(settings, batches)
    pending = [Pending.of(member, settings, run) for member in inputs.panel.asked]
    for one in pending:
        guards.refuse_own_answers(one.member, inputs.batch)
        guards.refuse_unknown_price(settings, one.assignment.prices)
    order = Order(
        run=run,
        shard=0,
        assignments=[one.assignment for one in pending],
        answer_models=sorted(inputs.batch.answer_models),
        max_usd=settings.max_usd,
        concurrency=settings.concurrency if any(judge.hosted for judge in judges) else settings.shards,
        batched=settings.delivery == "batch",
        retry=settings.retry,
        timeout=settings.timeout,
        max_tokens_field=settings.max_tokens_field,
        controller=None,
    )
    shards = count_shards(order, settings.shards)
    awaited = [(one.member, keys) for one in pending if (keys := one.open_keys())]

    def why_stale(cell: Cell) -> str | None:
        reason = "forced" if force_all else inputs.state.why_stale(inputs.judged(cell), inputs.panel.digest)
        awaits = any(member.keys_of(inputs.pairs[cell.name]) & keys for member, keys in awaited)
        return reason or ("a pair awaits a verdict" if awaits else None)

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
        notes=_notes(settings, [inputs, *also], shards),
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


def _notes(settings: Settings, everything: list[Inputs], shards: int) -> list[str]:
    own = everything[0]
    notes = [line for inputs in everything for member in inputs.panel.asked for line in member.history.damage]
    notes += [note for inputs in everything for note in inputs.labels.notes]
    if not own.batch.finished:
        notes.append("The batch is empty: it has no finished cell yet.")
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
        notes.append("context=code shows the judge nothing more: no thread in scope has its code.")
    if settings.gate_on and settings.gate is None:
        notes.append("gate_on only chooses the differences. Without gate=, none of them can fail the run.")
    if by_model := sum(len(inputs.labels.decided.by_model) for inputs in everything):
        notes.append(f"The notes mark {count(by_model, 'label')} as model-labelled, and not a person's.")
    notes += dict.fromkeys(note for judge in own.panel.judges if (note := guards.vendor_note(judge, own.batch)))
    if 0 < shards < settings.shards:
        notes.append(
            f"Using {shards} of {settings.shards} shards, so that each gets a call, a slot and its worst case."
        )
    for digest, history in own.histories.items():
        if digest not in own.panel.digest and history.open_submissions():
            notes.append(f"A batch submitted to {history.judge()} is still to collect: run with that judge.")
    return notes
