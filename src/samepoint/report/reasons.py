"""The words for the analysis' reasons."""

from collections.abc import Callable, Iterable

from samepoint.analysis.by_location.calibration import Calibration, Lack, Shortfall
from samepoint.analysis.by_location.conclusion import Conclusion, Decision, Ground
from samepoint.analysis.pairing import Sides
from samepoint.records import UNSPECIFIED, Row
from samepoint.stats.paired import UNTIED_TASKS, Estimate
from samepoint.wording import count, figure

Namer = Callable[[tuple[str, str]], str]


def namer(rows: Iterable[Row]) -> Namer:
    """A row goes by its arm, and by its model too where the models differ."""
    known = set(rows)
    by_arm = len({row.model for row in known} - {UNSPECIFIED}) <= 1 and len({row.arm for row in known}) == len(known)
    return lambda row: row[0] if by_arm or row[1] == UNSPECIFIED else str(Row(*row))


def about_models(sides: Sides) -> str | None:
    if sides.model == UNSPECIFIED:
        return None
    if sides.model == sides.baseline_model:
        return f"with model {sides.model}"
    return f"with the model changed from {sides.baseline_model} to {sides.model}"


def shortfall(short: Shortfall) -> str:
    """It follows the name of a row."""
    where = f" in {short.batch}" if short.batch else ""
    return {
        Lack.CALLS: "has pairs that await the judge",
        Lack.NEW_PAIRS: f"has gained {count(short.number, 'pair')}{where} since its labels were drawn, "
        "so it needs resheet",
        Lack.NEW_LABELS: f"still needs labels{where} on {count(short.number, 'new pair')} that resheet added",
        Lack.VERDICTS: "has no verdict",
        Lack.ENOUGH_LABELS: f"has {short.number} of the {short.needed} labelled pairs that it needs{where}",
        Lack.COUNTING_LABELS: "has no label that counts",
        Lack.JUDGED_RECALL: "has no judged recall to correct",
        Lack.INTERVAL: "has only one pull request or one label, so no interval",
        Lack.DRAW: "has labels from no recorded draw, which are taken as random",
    }[short.lack]


def no_kappa(entry: Calibration) -> str | None:
    if entry.kappa is not None:
        return None
    return "both used one label throughout" if entry.labelled else "no pair"


def level(alpha: float) -> str:
    return f"{100 * (1 - alpha):.3g}%"


def amount(difference: Estimate, alpha: float = 0.05) -> str:
    lo, hi = difference.interval(alpha)
    span = "no interval" if lo is None else f"{level(alpha)} interval {figure(lo, True)} to {figure(hi, True)}"
    if lo is not None and not difference.has_spread:  # a width of 0 would read as certainty
        span = "the same in every pull request, so no interval"
    return f"{figure(difference.value, True)} ({span}; {count(difference.n_tasks, 'pull request')})"


def located_conclusion(entry: Conclusion) -> str:
    finding = _open_question(entry) if entry.decision is Decision.UNCALIBRATED else _answer(entry)
    return ", ".join(filter(None, ["By location", about_models(entry.sides), f"{finding}."]))


def _open_question(entry: Conclusion) -> str:
    question = f"{entry.sides.treatment} against {entry.sides.baseline} is uncalibrated"
    if entry.ground is Ground.NO_CREDITED_PAIRS:
        return f"{question}: no pair is credited, so see the differences"
    lacks = "no label checks that judge" if entry.ground is Ground.NO_LABELS else shortfalls(entry)
    if entry.difference:
        return f"{question}: the judge alone puts the difference in recall at {amount(entry.difference)}, but {lacks}"
    return f"{question}: {lacks}"


def shortfalls(entry: Conclusion) -> str:
    return " and ".join(f"{arm} {shortfall(short)}" for arm, short in entry.shortfalls)


def _answer(entry: Conclusion) -> str:
    treatment, baseline = entry.sides.treatment, entry.sides.baseline
    not_shown = f"the labels do not show that {treatment} catches more or fewer comments than {baseline}"
    if entry.difference is None:
        lacking = "labelled pair" if entry.ground is Ground.NO_SHARED_LABELS else "judged review"
        return f"{not_shown}: the pull requests that both reviewers ran have no {lacking} in one of them"
    measured = f"{entry.measure.in_prose} differs by {amount(entry.difference)}"
    caveat = "; the labels come from no recorded draw and are taken as random" if entry.taken_as_random else ""
    if entry.decision is Decision.NOT_SHOWN:
        return f"{not_shown}: {measured}, and {_why_not_shown(entry)}{caveat}"
    more = "more" if entry.decision is Decision.BETTER else "fewer"
    return f"{treatment} catches {more} of people's comments than {baseline}: {measured}{caveat}"


def _why_not_shown(entry: Conclusion) -> str:
    interval = f"{level(entry.alpha)} interval, which allows for the other comparisons,"
    return {
        Ground.FEW_DIFFER: f"the reviewers differ in only {count(entry.differing_tasks, 'pull request')}, "
        f"and {UNTIED_TASKS} are needed",
        Ground.INCLUDES_ZERO: f"the {interval if entry.alpha < 0.05 else 'interval'} includes 0",
        Ground.NO_INTERVAL: "there is no interval",
        Ground.UNJUDGED_COULD_UNDO: "the unjudged pairs could undo it",
    }[entry.ground]
