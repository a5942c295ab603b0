"""What a run did, and what to do next."""

from collections import defaultdict
from dataclasses import replace

from samepoint import __version__
from samepoint.analysis.calibration import Lack
from samepoint.analysis.conclusion import Decision
from samepoint.analysis.results import Analysis
from samepoint.analysis.rows import Fate
from samepoint.batch.layout import LABELS_FILE
from samepoint.core.asking import cap_that_would_do
from samepoint.core.inputs import unread_sheet
from samepoint.core.pending import Pending
from samepoint.core.run import Run
from samepoint.judging.judges.lexical import looks_english
from samepoint.judging.replies import advice
from samepoint.judging.spend import Spend
from samepoint.report.summary import Account, NextStep, Shaping
from samepoint.wording import count


def give_account(run: Run, analysis: Analysis) -> Account:
    plan, inputs, settings = run.plan, run.plan.inputs, run.settings
    panel, capped = plan.panel, run.stop is not None and run.stop.kind == "cap"
    entries = [entry for member in panel.asked for entry in member.history.entries(run.id)]
    total = Spend.of(entry for history in inputs.histories.values() for entry in history.entries())
    first = max(panel.judges, key=lambda judge: judge.hosted)  # hosted members are all asked alike
    return Account(
        samepoint_version=__version__,
        batch=settings.batch,
        judge=panel.name,
        judges=[str(judge.name) for judge in panel.judges],
        prompt_version=panel.prompt_version,
        screening_judge=any(judge.embedded for judge in panel.judges),
        settings=Shaping(
            base_url=first.address,
            effort=first.effort,
            ask=first.prompt.ask,
            rubric=first.rubric,
            context=first.context or "none",
            max_tokens=settings.max_tokens,
            scope=settings.scope,
            labels=inputs.labels_file if inputs.labels else None,
            baseline=plan.baseline,
            seed=settings.seed,
            also=settings.also or (),
            tasks=settings.tasks or (),
            skip_tasks=settings.skip_tasks or (),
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
        notes=_notes(run, analysis),
        next=_next_steps(run, analysis),
    )


def _unasked_cells(run: Run) -> list[str]:
    plan = run.plan
    unasked = [
        (one.member, one.open_keys() - {e.key for e in one.member.history.entries(run.id)}) for one in plan.pending
    ]
    return [
        name for name in plan.stale if any(member.keys_of(plan.inputs.pairs[name]) & keys for member, keys in unasked)
    ]


def _no_verdicts(pending: Pending) -> list[str]:
    """A line for each reason that replies gave no verdict."""
    blanks, history = defaultdict(list), pending.member.history
    for key in sorted(pending.open_keys() | pending.resting):
        if (entry := history.last_setback(key)) and entry.problem:
            blanks[entry.problem].append(entry.text)
    judge = pending.member.judge
    return [
        f"{judge.name} gave no verdict on {count(len(texts), judge.prompt.ask)}: {problem}. {advice(problem, texts[0])}"
        for problem, texts in blanks.items()
    ]


def _notes(run: Run, analysis: Analysis) -> list[str]:
    plan = run.plan
    trouble = [note for one in plan.pending for note in (*one.member.history.damage, *sorted(one.cache.notes))]
    notes = list(dict.fromkeys([*plan.notes, *trouble, *(note for one in plan.pending for note in _no_verdicts(one))]))
    if any(judge.embedded for judge in plan.panel.judges):
        texts = {text for pair in analysis.pairs for text in (pair.comment, pair.finding_text) if text}
        if foreign := sum(not looks_english(text) for text in texts):
            notes.append(
                f"Warning: {count(foreign, 'text')} may not be in English, the only language that this judge knows."
            )
    if unlocated := sum(entry.fates[Fate.NO_LOCATIONS] for entry in analysis.coverage):
        advice = " Use scope=all." * (run.settings.scope != "all")
        notes.append(f"With no locations, recall and recall_judged are null in {count(unlocated, 'cell')}.{advice}")
    if run.settings.scope != "credited":
        notes.append("recall_found, recall_matched and precision_matched are uncorrected: labels do not change them.")
    compared = {(entry.sides.treatment, entry.sides.model) for entry in analysis.conclusions}
    for row in (entry.row for entry in analysis.rows):
        if plan.baseline not in (None, row.arm) and row not in compared:
            notes.append(f"{row.arm} is not compared with model {row.model}: the baseline has no such cell.")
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
        {key for key in keys if one.member.history.rests(key, settings.max_tokens)}
        for one, keys in zip(plan.pending, unknown, strict=True)
    ]
    if open_pairs := plan.count_pairs([keys - rests for keys, rests in zip(unknown, resting, strict=True)]):
        cap = {"max_usd": f"{enough:.2f}"} if (enough := cap_that_would_do(run)) else {}
        suggest(f"To ask the {count(open_pairs, 'open pair')}", "", retry=None, **cap)
    if rested := plan.count_pairs(resting):
        suggest(f"To ask again the {count(rested, 'pair')} that gave no verdict in two runs", retry="true")
    if (
        settings.scope != "all"
        and not analysis.left_out.pairs
        and any(e.fates[Fate.NO_LOCATIONS] for e in analysis.coverage)
    ):
        suggest("To judge every pair", scope="all")
    arms = sorted({entry.row.arm for entry in analysis.rows})
    if plan.baseline is None and len(arms) > 1:
        suggest("To compare the arms, name one as the baseline", baseline=arms[0])

    lacks = {entry.caveat.lack for entry in analysis.calibration or () if entry.caveat}
    uncalibrated = analysis.uncalibrated_rows or any(c.decision is Decision.UNCALIBRATED for c in analysis.conclusions)
    if sheet := unread_sheet(plan.inputs, settings):
        suggest("To use the sheet that is there", labels=sheet)
    elif Lack.NEW_PAIRS in lacks:
        suggest("To draw labels for the new pairs", "resheet")
    elif uncalibrated and analysis.left_out.pairs_in_scope and not settings.without_labels:
        if plan.inputs.labels or (settings.batch / LABELS_FILE).exists():
            suggest("To check the judge, fill in _judged/label.html; to draw its pairs afresh", "resheet")
        else:
            suggest("To check the judge against a person", "sheet")
    return steps
