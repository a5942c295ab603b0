"""What to do after a run."""

import shlex
from dataclasses import replace

from samepoint.analysis.by_location.calibration import Lack
from samepoint.analysis.evidence import Basis
from samepoint.analysis.results import Analysis
from samepoint.analysis.rows import Fate
from samepoint.batch.layout import LABELLERS
from samepoint.core.asking import cap_that_would_do
from samepoint.core.pending import in_words
from samepoint.core.run import Run
from samepoint.labelling.labels import label_store
from samepoint.labelling.priority import ENOUGH_REVIEWS
from samepoint.labelling.ratings import ASKED_BY_DEFAULT, ENOUGH_RATINGS
from samepoint.report.summary import NextStep
from samepoint.wording import beside, count


def next_steps(run: Run, analysis: Analysis) -> list[NextStep]:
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
        suggest("To rank the reviewers", scope="all")
        for arm in sorted(arms) if len(arms) == 2 else ():
            suggest(f"To compare them with {arm} as the baseline", baseline=arm)
    if still_open:
        return steps

    lacks = {entry.caveat.lack for entry in analysis.calibration or () if entry.caveat}
    steps += _steps_to_a_pass(run, analysis)
    if Lack.NEW_PAIRS in lacks:
        suggest("To draw labels for the new pairs", "resheet")
    elif not settings.without_labels and analysis.left_out.pairs_in_scope:
        steps += _labelling_steps(run, analysis)
    audit_steps = _audit_steps(run, analysis)
    return audit_steps + steps if analysis.audit_leads or analysis.additions else steps + audit_steps


def _steps_to_a_pass(run: Run, analysis: Analysis) -> list[NextStep]:
    """The pages read from summary.json how much the gate needs."""
    gate = analysis.gate
    needed = {"label": gate.labels_needed, "audit": gate.ratings_needed} if gate else {}
    return [
        NextStep("To give the gate the answers that it needs", _page(run, page))
        for page, number in needed.items()
        if number
    ]


def _page(run: Run, command: str) -> str:
    days = [f"--{key}={day}" for key in ("since", "until") if (day := getattr(run.settings, key))]
    return shlex.join([beside(run.program, "samepoint"), command, str(run.settings.batch), *days])


def _audit_steps(run: Run, analysis: Analysis) -> list[NextStep]:
    audit, rows = analysis.audit, analysis.findings.by_row.values()
    is_due = (
        audit.basis is not Basis.AUDIT if audit else analysis.wide or analysis.audit_leads or bool(analysis.additions)
    )
    if analysis.lists_pairs or not any(rows):
        return []
    if not (is_due or any(difference.lacks_ratings for difference in analysis.differences)):
        return []
    # The page leaves out other days too, but not the pull requests that `tasks` does.
    is_by_days_alone = not (run.settings.tasks or run.settings.skip_tasks)
    depth = ENOUGH_RATINGS if is_by_days_alone else max(own[:ENOUGH_RATINGS][-1].order for own in rows if own)
    command = _page(run, "audit") + (f" --findings {depth}" if depth > ASKED_BY_DEFAULT else "")
    return [NextStep("To learn what the findings were worth, rate some in the browser", command)]


def _labelling_steps(run: Run, analysis: Analysis) -> list[NextStep]:
    ranking = analysis.ranking
    label = _page(run, "label")
    if ties := run.plan.inputs.answers.labels.decided.ties:
        why = f"To settle {count(len(ties), 'tie')}, say in the page who you are"
        if (sheet := run.settings.labels) and sheet not in label_store(run.settings.batch).files():
            why = f"To settle {count(len(ties), 'tie')}, move {sheet} into {LABELLERS}/, where the page reads it"
        return [NextStep(why, label)]
    if ranking and ranking.rows and (ranking.basis is Basis.JUDGE or ranking.model_labelled == ranking.labelled):
        depth = max(ENOUGH_REVIEWS, *(standing.progress.depth for standing in ranking.rows))
        return [NextStep("To check the judge, label whole reviews in the browser", f"{label} --reviews {depth}")]
    if analysis.lists_pairs and not analysis.by_a_person:
        return [NextStep("To measure the judge, label pairs in the browser", f"{label} --pairs")]
    if (
        (analysis.uncalibrated_rows or analysis.shortfalls or not analysis.by_a_person)
        and analysis.located
        and not analysis.wide
    ):
        return [NextStep("To check the judge, label pairs in the browser", f"{label} --pairs")]
    return []
