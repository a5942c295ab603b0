"""What a run did, and what to do next."""

import shlex
from collections import defaultdict
from dataclasses import replace

from samepoint import __version__
from samepoint.analysis.by_location.calibration import Lack
from samepoint.analysis.by_location.conclusion import Decision
from samepoint.analysis.evidence import Basis
from samepoint.analysis.results import Analysis
from samepoint.analysis.rows import Fate
from samepoint.batch.layout import LABELLERS
from samepoint.batch.matching import stranger_warnings
from samepoint.core.asking import cap_that_would_do
from samepoint.core.inputs import unread_sheet
from samepoint.core.pending import Pending, in_words
from samepoint.core.run import Run
from samepoint.judging.asked import Asked
from samepoint.judging.judges.lexical import looks_english
from samepoint.judging.limits import TOKENS_FOR_A_PAIR
from samepoint.judging.panel import Recorded
from samepoint.judging.replies import advice
from samepoint.judging.spend import Spend
from samepoint.labelling.labels import label_store
from samepoint.labelling.priority import ENOUGH_REVIEWS
from samepoint.labelling.ratings import ASKED_BY_DEFAULT, ENOUGH_RATINGS
from samepoint.report.sentences import RECALL_READS_LOW
from samepoint.report.summary import Account, NextStep, RaterAccount, Shaping
from samepoint.wording import beside, count, some


def give_account(run: Run, analysis: Analysis) -> Account:
    plan, inputs, settings = run.plan, run.plan.inputs, run.settings
    panel, capped = plan.panel, run.stop is not None and run.stop.kind == "cap"
    entries = [entry for member in inputs.asked for entry in member.history.entries(run.id)]
    total = Spend.of(entry for history in inputs.histories.values() for entry in history.entries())
    first = max(panel.judges, key=lambda judge: judge.hosted)  # hosted members are all asked alike
    reached = first if first.hosted or not inputs.rater else inputs.rater.judge
    warnings = _warnings(run, analysis)
    return Account(
        samepoint_version=__version__,
        batch=settings.batch,
        judge=panel.name,
        judges=[str(judge.name) for judge in panel.judges],
        prompt_version=panel.prompt_version,
        screening_judge=any(judge.embedded for judge in panel.judges),
        rater=_rater_account(inputs.rater, run.id) if inputs.rater else None,
        settings=Shaping(
            base_url=reached.address,
            effort=reached.effort,
            ask=first.prompt.ask,
            rubric=first.rubric,
            context=first.context or "none",
            max_tokens=settings.max_tokens or TOKENS_FOR_A_PAIR,
            scope=settings.scope,
            labels=inputs.labels.files[0] if inputs.labels.final else None,
            label_files=list(inputs.labels.files),
            rating_files=list(inputs.ratings.files),
            rank_by=settings.rank_by,
            by=settings.by or (),
            gate=settings.gate,
            gate_on=tuple(map(str, plan.criteria)),
            baseline=plan.baseline,
            seed=settings.seed,
            also=settings.also or (),
            tasks=settings.tasks or (),
            skip_tasks=settings.skip_tasks or (),
            arms=settings.arms or (),
            models=settings.models or (),
        ),
        command=settings.command(run.program, judge=panel.setting, retry=None),
        written=len(inputs.batch.cells),
        stale_cells=len(plan.stale),
        stale_removed=sorted({path.parent.name for path in plan.leftovers}),
        spend=Spend.of(entries),
        spent_usd_total=total.spent_usd,
        unpriced_calls_total=total.unpriced_calls,
        budget_stop=capped,
        budget_stopped=_unasked_cells(run) if capped else [],
        stop=run.stop.message if run.stop else None,
        model_labelled=sum(len(batch.labels.decided.by_model) for batch in (inputs, *plan.also)),
        warnings=warnings,
        notes=_notes(run, analysis) + warnings,
        next=_next_steps(run, analysis),
    )


def _rater_account(rater: Asked, run: str) -> RaterAccount:
    return RaterAccount(rater.judge.name, rater.judge.prompt_version, Spend.of(rater.history.entries(run)))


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


def _warnings(run: Run, analysis: Analysis) -> list[str]:
    warnings = [RECALL_READS_LOW] if analysis.people_saw_bots else []
    warnings += stranger_warnings(run.plan.inputs.batch.cells)
    warnings += [
        warning
        for inputs in (run.plan.inputs, *run.plan.also)
        for warning in (*inputs.labels.warnings, *inputs.ratings.warnings)
    ]
    if any(judge.embedded for judge in run.plan.panel.judges):
        texts = {text for pair in analysis.pairs for text in (pair.comment, pair.finding_text) if text}
        if foreign := sum(not looks_english(text) for text in texts):
            warnings.append(
                f"Warning: {count(foreign, 'text')} may not be in English, the only language that this judge knows."
            )
    if run.plan.also and any(isinstance(member, Recorded) for member in run.plan.panel.members):
        warnings.append(
            "Warning: each batch has recorded verdicts of its own, and nothing but their name shows them to be one "
            "judge's. If they are not, the figures mix judges."
        )
    if analysis.findings.unknown_ids and not _is_audited(analysis):
        warnings.append(f"Warning: {_about_unknown_ids(analysis)} If an import changed their texts, undo it.")
    if (audit := analysis.audit) and audit.basis is not Basis.AUDIT and audit.from_source and audit.from_rater:
        warnings.append(
            f"Warning: the source gave {count(audit.from_source, 'opinion')}, and the rater {audit.from_rater:,}. "
            "Where reviewers differ in that mix, it may explain a difference. An audit removes the doubt."
        )
    if doubtful := analysis.findings.doubtful_ids:
        warnings.append(
            f"Warning: {count(len(doubtful), 'rating')} may have been given to the same words about other code, since "
            f"an id knows no line: {some(doubtful)}. Where a tool's messages are fixed, add the line to each."
        )
    return warnings


def _is_audited(analysis: Analysis) -> bool:
    return analysis.audit is not None and analysis.audit.basis is Basis.AUDIT


def _about_unknown_ids(analysis: Analysis) -> str:
    unknown = count(analysis.findings.unknown_ids, "finding")
    return f"The ratings name {unknown} that the batch no longer has. They stay in their files."


def _notes(run: Run, analysis: Analysis) -> list[str]:
    plan = run.plan
    trouble = [note for one in plan.pending for note in (*one.member.history.damage, *sorted(one.cache.notes))]
    notes = list(dict.fromkeys([*plan.notes, *trouble, *(note for one in plan.pending for note in _no_answers(one))]))
    notes += [
        f"{member.judge.name} refused the JSON schema, and was asked without it. Its replies are checked all the same."
        for member in (pending.member for pending in plan.pending)
        if any(entry.without_schema and entry.source != "cache" for entry in member.history.entries(run.id))
    ]
    if run.settings.scope != "all" and (unlocated := sum(one.fates[Fate.NO_LOCATIONS] for one in analysis.coverage)):
        notes.append(f"With no locations, recall_judged is not measured in {count(unlocated, 'cell')}. Use scope=all.")
    if analysis.findings.unknown_ids and _is_audited(analysis):
        notes.append(_about_unknown_ids(analysis))
    if by_model := sum(inputs.ratings.by_model for inputs in (plan.inputs, *plan.also)):
        notes.append(
            f"The notes mark {count(by_model, 'rating')} as model-labelled. An audit is people's, so none is used."
        )
    return notes


def _next_steps(run: Run, analysis: Analysis) -> list[NextStep]:
    """A rerun is suggested only where it can change something."""
    plan, settings = run.plan, run.settings
    steps = []

    def suggest(why: str, target: str = "", **changes: object) -> None:
        kept = replace(
            settings, given={k: v for k, v in settings.given.items() if not target or k in ("scope", "labels")}
        )
        steps.append(NextStep(why, kept.command(run.program, target, **changes)))

    unknown = [one.open_keys() | one.resting for one in plan.pending]
    resting = [
        {key for key in keys if one.member.history.rests(key, one.assignment.prices.limit(key))}
        for one, keys in zip(plan.pending, unknown, strict=True)
    ]
    if still_open := plan.count([keys - rests for keys, rests in zip(unknown, resting, strict=True)]):
        cap = {"max_usd": f"{enough:.2f}"} if (enough := cap_that_would_do(run)) else {}
        suggest(f"To ask the {in_words(still_open, 'open')}", "", retry=None, **cap)
    if rested := plan.count(resting):
        answers = " or ".join(duty.answer for duty in rested)
        suggest(f"To ask again the {in_words(rested)} that gave no {answers} in two runs", retry="true")
    if (
        settings.scope != "all"
        and not analysis.left_out.pairs
        and any(e.fates[Fate.NO_LOCATIONS] for e in analysis.coverage)
    ):
        suggest("To judge every pair", scope="all")
    arms = {entry.row.arm for entry in analysis.rows}
    if plan.baseline is None and len(arms) > 1 and not analysis.wide and analysis.located:
        suggest("To rank the arms", scope="all")
        for arm in sorted(arms) if len(arms) == 2 else ():
            suggest(f"To compare them with {arm} as the baseline", baseline=arm)
    if still_open:
        return steps

    lacks = {entry.caveat.lack for entry in analysis.calibration or () if entry.caveat}
    if sheet := unread_sheet(plan.inputs, settings):
        suggest("To use the sheet that is there", labels=sheet)
    elif Lack.NEW_PAIRS in lacks:
        suggest("To draw labels for the new pairs", "resheet")
    elif not settings.without_labels and analysis.left_out.pairs_in_scope:
        steps += _labelling_steps(run, analysis)
    audit_steps = _audit_steps(run, analysis)
    return audit_steps + steps if analysis.audit_leads else steps + audit_steps


def _audit_steps(run: Run, analysis: Analysis) -> list[NextStep]:
    audit, rows = analysis.audit, analysis.findings.by_row.values()
    is_due = audit.basis is not Basis.AUDIT if audit else analysis.wide or analysis.audit_leads
    if not any(rows) or not (is_due or any(difference.lacks_ratings for difference in analysis.differences)):
        return []
    depth = max(own[:ENOUGH_RATINGS][-1].order for own in rows if own)
    words = [beside(run.program, "samepoint"), "audit", str(run.settings.batch)]
    if depth > ASKED_BY_DEFAULT:
        words += ["--findings", str(depth)]
    return [NextStep("To learn what the findings were worth, rate some in the browser", shlex.join(words))]


def _labelling_steps(run: Run, analysis: Analysis) -> list[NextStep]:
    ranking = analysis.ranking
    label = shlex.join([beside(run.program, "samepoint"), "label", str(run.settings.batch)])
    if ties := run.plan.inputs.labels.decided.ties:
        why = f"To settle {count(len(ties), 'tie')}, say in the page who you are"
        if (sheet := run.settings.labels) and sheet not in label_store(run.settings.batch).files():
            why = f"To settle {count(len(ties), 'tie')}, move {sheet} into {LABELLERS}/, where the page reads it"
        return [NextStep(why, label)]
    if ranking and ranking.rows and (ranking.basis is Basis.JUDGE or ranking.model_labelled == ranking.labelled):
        depth = max(ENOUGH_REVIEWS, *(standing.progress.depth for standing in ranking.rows))
        return [NextStep("To check the judge, label whole reviews in the browser", f"{label} --reviews {depth}")]
    is_short = any(conclusion.decision is Decision.UNCALIBRATED for conclusion in analysis.conclusions)
    if (analysis.uncalibrated_rows or is_short or not analysis.by_a_person) and analysis.located and not analysis.wide:
        return [NextStep("To check the judge, label pairs in the browser", f"{label} --pairs")]
    return []
