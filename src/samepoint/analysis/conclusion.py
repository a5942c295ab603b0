"""One conclusion for each treatment and model, and what would sharpen it."""

from dataclasses import asdict

from samepoint.analysis.calibration import shortfall
from samepoint.analysis.comparison import Contrast, Paired
from samepoint.analysis.evidence import rounded
from samepoint.importers.imported import UNSPECIFIED
from samepoint.records import Json
from samepoint.stats.correction import Corrected, outlook
from samepoint.stats.paired import TIE, signs
from samepoint.wording import count, figure, some

UNTIED_TASKS = 6
BETTER, WORSE, NOT_SHOWN, UNCALIBRATED = "better", "worse", "not shown", "uncalibrated"


def decide(difference: Corrected, least: Corrected | None, most: Corrected | None, alpha: float) -> tuple[str, str]:
    """The conclusion, and the reason if it is `not shown`. `least` and `most` count the unjudged pairs each way."""
    up, down, _ = signs(difference.by_task)
    if up + down < UNTIED_TASKS:
        return NOT_SHOWN, f"the arms differ in only {count(up + down, 'task')}, and {UNTIED_TASKS} are needed"
    direction = _direction(difference, alpha)
    if direction is None:
        level = (
            f"{100 * (1 - alpha):.3g}% interval, which allows for the other comparisons,"
            if alpha < 0.05
            else "interval"
        )
        return (
            NOT_SHOWN,
            f"the {level} includes 0" if difference.estimate().variance is not None else "there is no interval",
        )
    against = least if direction == BETTER else most
    if against is None or _direction(against, alpha) != direction:
        return NOT_SHOWN, "the unjudged pairs could undo it"
    return direction, ""


def _direction(difference: Corrected, alpha: float) -> str | None:
    lo, hi = difference.estimate().interval(alpha)
    if lo is None or hi is None:
        return None
    return BETTER if lo > TIE else WORSE if hi < -TIE else None


def _amount(paired: Paired) -> str:
    estimate = paired.difference.estimate()
    lo, hi = estimate.interval()
    span = "no interval" if lo is None else f"95% interval {figure(lo, True)} to {figure(hi, True)}"
    if lo is not None and hi is not None and hi - lo < TIE:  # a width of 0 would read as certainty
        span = "the same in every task, so no interval"
    return f"{figure(estimate.value, True)} ({span}; {count(estimate.n_tasks, 'task')})"


def _judge(contrast: Contrast, alpha: float) -> tuple[str, str]:
    treatment, baseline = contrast.treatment.arm, contrast.baseline.arm
    open_question = f"it is not known whether {treatment} catches more than {baseline}"
    cells = [scored for side in contrast.sides for scored in side]
    unlocated = any(all(scored.cell.locations != "lines" for scored in side) for side in contrast.sides if side)
    if unlocated or (contrast.evidence.wide and not any(scored.cell.credited for scored in cells)):
        matched = contrast.paired.get("recall_matched")
        if matched:
            return (
                UNCALIBRATED,
                f"{open_question}: with no credited pair, recall_matched differs by {_amount(matched)}, uncorrected",
            )
        return (
            UNCALIBRATED,
            f"{open_question}: no pair is credited, and recall_matched needs every pair judged under scope=all",
        )

    rows = zip((baseline, treatment), map(shortfall, contrast.sides), strict=True)
    if lacks := " and ".join(f"{arm} {lack}" for arm, lack in rows if lack):
        judged = contrast.paired["recall_judged"]
        opinion = f"the judge alone puts the difference in recall at {_amount(judged)}, but " if judged else ""
        if judged and not contrast.evidence.has_labels:
            lacks = "no label checks that judge"
        return UNCALIBRATED, f"{open_question}: {opinion}{lacks}"

    not_shown = f"the evidence does not show that {treatment} catches more or fewer threads than {baseline}"
    paired = contrast.paired["recall_corrected"]
    if paired is None:
        lacking = "labelled pair" if contrast.paired["recall_judged"] else "judged cell"
        return NOT_SHOWN, f"{not_shown}: the tasks that both arms ran have no {lacking} in one of them"
    least, most = (contrast.bound("recall_corrected", side) for side in (False, True))
    conclusion, reason = decide(
        paired.difference, least.difference if least else None, most.difference if most else None, alpha
    )
    measured = f"corrected recall differs by {_amount(paired)}"
    assumed = any(scored.source.labels and not scored.source.draw_in_force for scored in cells)
    caveat = "; the labels come from no recorded draw and are taken as random" * assumed
    if conclusion == NOT_SHOWN:
        return conclusion, f"{not_shown}: {measured}, and {reason}{caveat}"
    more = "more" if conclusion == BETTER else "fewer"
    return conclusion, f"{treatment} catches {more} of people's threads than {baseline}: {measured}{caveat}"


def _warnings(contrast: Contrast) -> list[str]:
    ran = set.intersection(*({scored.cell.task for scored in side} for side in contrast.sides))
    cells = [scored for side in contrast.sides for scored in side if scored.cell.task in ran]
    values: dict[str, set[object]] = {
        "the model that the judge's replies name": {outcome.model for s in cells for _, outcome in s.judged.pairs},
        **{name: {getattr(s.cell, name) for s in cells} for name in ("model_resolved", "harness_version", "window")},
    }
    return [
        f"The compared cells differ in {name}: {some(sorted(map(str, seen - {None})))}."
        for name, seen in values.items()
        if len(seen - {None}) > 1
    ]


def conclude(contrast: Contrast, n_conclusions: int) -> Json:
    alpha, model = 0.05 / n_conclusions, contrast.treatment.model
    conclusion, clause = _judge(contrast, alpha)
    basis = "recall_judged" if conclusion == UNCALIBRATED else "recall_corrected"
    paired = contrast.paired[basis]
    plan = paired and outlook(paired.difference, alpha)
    return {
        **contrast.names,
        "conclusion": conclusion,
        "sentence": f"{'In this batch' if model == UNSPECIFIED else f'With model {model}'}, {clause}.",
        "warnings": _warnings(contrast),
        "outlook": {"measure": basis, **{key: rounded(value) for key, value in asdict(plan).items()}} if plan else None,
    }
