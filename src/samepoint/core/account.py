"""What a run did, and the notes on it."""

from collections import defaultdict

from samepoint import __version__
from samepoint.analysis.evidence import Basis
from samepoint.analysis.results import Analysis
from samepoint.analysis.rows import Fate
from samepoint.core.guards import labels_last_named
from samepoint.core.inputs import Checks
from samepoint.core.next_steps import next_steps
from samepoint.core.pending import Pending
from samepoint.core.run import Run
from samepoint.judging.duties import GROUPER, RATER
from samepoint.judging.judges.base import RESULTS_GONE
from samepoint.judging.limits import TOKENS_FOR_A_PAIR
from samepoint.judging.replies import advice
from samepoint.judging.spend import Spend
from samepoint.report.sentences import RECALL_READS_LOW
from samepoint.report.summary import Account, RaterAccount, Shaping, Work
from samepoint.wording import count


def account_for_the_work(run: Run) -> Work:
    plan, rater = run.plan, run.plan.inputs.others.get(RATER)
    return Work(
        stale_cells=len(plan.stale),
        stale_removed=sorted({path.parent.name for path in plan.leftovers}),
        spend=Spend.of(entry for member in plan.inputs.asked for entry in member.history.entries(run.id)),
        raters_spend=Spend.of(rater.history.entries(run.id)) if rater else None,
    )


def total_spend(run: Run) -> Spend:
    return Spend.of(entry for history in run.plan.inputs.histories.values() for entry in history.entries())


def give_account(run: Run, analysis: Analysis, answers: Checks) -> Account:
    plan, inputs, settings = run.plan, run.plan.inputs, run.settings
    panel, capped = plan.panel, run.stop is not None and run.stop.kind == "cap"
    total = total_spend(run)
    first = max(panel.judges, key=lambda judge: judge.hosted)  # hosted members are all asked alike
    others = {duty: member.judge for duty, member in inputs.others.items()}
    reached = max([first, *others.values()], key=lambda model: model.hosted)
    warnings = [doubt.warning for doubt in analysis.doubts]
    return Account(
        samepoint_version=__version__,
        batch=settings.batch,
        judge=panel.name,
        judges=[str(judge.name) for judge in panel.judges],
        prompt_version=panel.prompt_version,
        screening_judge=any(judge.embedded for judge in panel.judges),
        rater=RaterAccount(others[RATER].name, others[RATER].prompt_version) if RATER in others else None,
        grouper=others[GROUPER].name if GROUPER in others else None,
        settings=Shaping(
            base_url=reached.address,
            effort=reached.effort,
            ask=first.prompt.ask,
            rubric=first.rubric,
            context=first.context or "none",
            max_tokens=settings.max_tokens or TOKENS_FOR_A_PAIR,
            scope=settings.scope,
            labels=answers.labels.files[0] if answers.labels.final else None,
            label_files=list(answers.labels.files),
            rating_files=list(answers.ratings.files),
            labels_last_named=labels_last_named(settings),
            rank_by=settings.rank_by,
            by=settings.by or (),
            gate=settings.gate,
            gate_on=tuple(map(str, plan.criteria)),
            accept=settings.accept or (),
            baseline=plan.baseline,
            seed=settings.seed,
            also=settings.also or (),
            tasks=settings.tasks or (),
            skip_tasks=settings.skip_tasks or (),
            since=settings.since,
            until=settings.until,
            arms=settings.arms or (),
            models=settings.models or (),
            without_labels=settings.without_labels,
        ),
        command=settings.command(run.program, judge=panel.setting, retry=None),
        written=len(inputs.batch.cells),
        spent_usd_total=total.spent_usd,
        unpriced_calls_total=total.unpriced_calls,
        budget_stop=capped,
        budget_stopped=_unasked_cells(run) if capped else [],
        stop=run.stop.message if run.stop else None,
        model_labelled=sum(
            len(given.labels.decided.by_model) for given in (answers, *(one.answers for one in plan.also))
        ),
        warnings=warnings,
        notes=_notes(run, analysis) + warnings,
        next=next_steps(run, analysis),
    )


def _unasked_cells(run: Run) -> list[str]:
    plan = run.plan
    unasked = [
        (one.member, one.open_keys() - {e.key for e in one.member.history.entries(run.id)}) for one in plan.pending
    ]
    return [name for name in plan.stale if any(member.keys_of([name]) & keys for member, keys in unasked)]


def _no_answers(pending: Pending) -> list[str]:
    """A line for each reason that replies gave no answer."""
    blanks, history = defaultdict(list), pending.member.history
    for key in sorted(pending.open_keys() | pending.resting):
        if (entry := history.last_setback(key)) and entry.problem:
            blanks[entry.problem].append(entry.text)
    judge, duty = pending.member.judge, pending.member.judge.duty
    return [
        f"{judge.name} gave no {duty.answer} on {count(len(texts), judge.prompt.way.unit)}: {problem.said_of(duty)}. "
        f"{advice(problem, texts[0], duty)}"
        for problem, texts in blanks.items()
    ]


def notes_before_the_figures(run: Run) -> list[str]:
    plan = run.plan
    trouble = [note for one in plan.pending for note in (*one.member.history.damage, *sorted(one.cache.notes))]
    notes = list(dict.fromkeys([*plan.notes, *trouble, *(note for one in plan.pending for note in _no_answers(one))]))
    notes += [
        f"{member.judge.name} refused the JSON schema, and was asked without it. Its replies are checked all the same."
        for member in (pending.member for pending in plan.pending)
        if any(entry.without_schema and entry.source != "cache" for entry in member.history.entries(run.id))
    ]
    notes += [
        f"The provider no longer has the results of a batch for {member.judge.name}. Its questions are paid for again."
        for member in (pending.member for pending in plan.pending)
        if any(RESULTS_GONE in (entry.error or "") for entry in member.history.entries(run.id))
    ]
    return notes


def _notes(run: Run, analysis: Analysis) -> list[str]:
    plan, notes = run.plan, notes_before_the_figures(run)
    unlocated = sum(one.fates[Fate.NO_LOCATIONS] for one in analysis.coverage)
    if unlocated and run.settings.scope != "all" and not analysis.lists_pairs:
        notes.append(
            f"With no locations, judged recall is not measured in {count(unlocated, 'review')}. Use scope=all."
        )
    if analysis.people_saw_bots:
        notes.append(RECALL_READS_LOW)
    if (gone := analysis.findings.unknown_ids) and analysis.audit and analysis.audit.basis is Basis.AUDIT:
        notes.append(
            f"The ratings name {count(gone, 'finding')} that the batch no longer has. They stay in their files."
        )
    if by_model := sum(inputs.answers.ratings.by_model for inputs in (plan.inputs, *plan.also)):
        notes.append(
            f"The notes mark {count(by_model, 'rating')} as model-labelled. An audit is people's, so none is used."
        )
    return notes
