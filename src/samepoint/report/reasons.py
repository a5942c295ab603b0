"""The words for the analysis' reasons."""

from collections.abc import Callable, Iterable

from samepoint.analysis.by_location.calibration import Calibration, Lack, Shortfall
from samepoint.analysis.pairing import Sides
from samepoint.analysis.results import Analysis
from samepoint.records import UNSPECIFIED, Row
from samepoint.stats.paired import Estimate
from samepoint.wording import count, figure

Namer = Callable[[tuple[str, str]], str]


def namer(rows: Iterable[Row]) -> Namer:
    """A row goes by its arm, and by its model too where the models differ."""
    known = set(rows)
    by_arm = len({row.model for row in known} - {UNSPECIFIED}) <= 1 and len({row.arm for row in known}) == len(known)
    return lambda row: row[0] if by_arm or row[1] == UNSPECIFIED else str(Row(*row))


def namer_for(figures: Analysis) -> Namer:
    return namer(entry.row for entry in figures.coverage)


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
