"""What a run did, and what to do next."""

from dataclasses import replace

from samepoint import __version__
from samepoint.analysis.calibration import Lack
from samepoint.analysis.conclusion import Decision
from samepoint.analysis.results import Analysis
from samepoint.analysis.rows import Fate
from samepoint.batch.layout import LABELS_FILE
from samepoint.core.inputs import unread_sheet
from samepoint.core.run import Run
from samepoint.judging.judges.lexical import looks_english
from samepoint.judging.prompt import Question
from samepoint.judging.spend import Spend
from samepoint.report.summary import Account, NextStep, Shaping
from samepoint.wording import count


def give_account(run: Run, analysis: Analysis) -> Account:
    plan, inputs, settings = run.plan, run.plan.inputs, run.settings
    entries = inputs.history.entries(run.id)
    capped = run.stop is not None and run.stop.kind == "cap"
    unasked = {question.key for question in plan.order.questions} - {entry.key for entry in entries}
    total = Spend.of(entry for history in inputs.histories.values() for entry in history.entries())
    return Account(
        samepoint_version=__version__,
        batch=settings.batch,
        judge=plan.judge.brief,
        prompt_version=plan.judge.prompt_version,
        screening_judge=plan.judge.embedded,
        settings=Shaping(
            base_url=plan.judge.address,
            effort=plan.judge.effort,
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
        command=settings.command(run.program, judge=plan.judge.name, retry=None),
        written=len(inputs.batch.cells),
        stale_cells=len(plan.stale),
        stale_removed=sorted({path.parent.name for path in plan.leftovers}),
        spend=Spend.of(entries),
        spent_usd_total=total.spent_usd,
        unpriced_calls_total=total.unpriced_calls,
        budget_stop=capped,
        budget_stopped=[
            name for name in plan.stale if capped and any(Question.about(p).key in unasked for p in inputs.pairs[name])
        ],
        stop=run.stop.message if run.stop else None,
        notes=_notes(run, analysis),
        next=_next_steps(run, analysis),
    )


def _notes(run: Run, analysis: Analysis) -> list[str]:
    plan = run.plan
    notes = list(dict.fromkeys([*plan.notes, *plan.inputs.history.damage, *sorted(plan.cache.notes)]))
    if plan.judge.embedded:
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
    plan, settings, history = run.plan, run.settings, run.plan.inputs.history
    steps = []

    def suggest(why: str, target: str = "", **changes: object) -> None:
        kept = replace(
            settings, given={k: v for k, v in settings.given.items() if not target or k in ("scope", "labels")}
        )
        steps.append(NextStep(why, kept.command(run.program, target, **changes)))

    unknown = {question.key for question in plan.order.questions} - history.verdicts.keys() | plan.resting
    resting = {key for key in unknown if history.rests(key, settings.max_tokens)}
    if unknown - resting:
        suggest(f"To ask the {count(len(unknown - resting), 'open pair')}", retry=None)
    if resting:
        suggest(f"To ask again the {count(len(resting), 'pair')} that gave no verdict in two runs", retry="true")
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
