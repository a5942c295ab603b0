"""What the labels of credited pairs show of each treatment, and what would sharpen it."""

from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from functools import partial
from typing import Annotated

from samepoint.analysis.by_location.calibration import Shortfall, shortfall
from samepoint.analysis.by_location.comparison import Matchup
from samepoint.analysis.evidence import awaits_credited
from samepoint.analysis.pairing import Sides
from samepoint.measures import RECALL_CORRECTED, RECALL_JUDGED, Measure
from samepoint.stats.correction import Corrected, Outlook, outlook
from samepoint.stats.paired import TIE, UNTIED_TASKS, Estimate, signs
from samepoint.storage.stored import Stored


class Decision(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    NOT_SHOWN = "not shown"
    UNCALIBRATED = "uncalibrated"


class Ground(Enum):
    """Why a conclusion is what it is."""

    SHOWN = auto()
    FEW_DIFFER = auto()
    INCLUDES_ZERO = auto()
    NO_INTERVAL = auto()
    UNJUDGED_COULD_UNDO = auto()
    NO_LABELS = auto()
    SHORT_OF_LABELS = auto()
    NO_SHARED_LABELS = auto()
    NO_SHARED_CELLS = auto()
    NO_CREDITED_PAIRS = auto()
    NO_LOCATIONS = auto()  # it then follows the ranking


@dataclass(frozen=True)
class Prospect:
    measure: Measure
    outlook: Annotated[Outlook, Stored(".4f", spliced=True)]


@dataclass(frozen=True)
class Conclusion:
    sides: Sides
    alpha: float
    decision: Decision
    ground: Ground
    measure: Measure
    difference: Estimate | None
    differing_tasks: int = 0
    shortfalls: tuple[tuple[str, Shortfall], ...] = ()  # by arm
    taken_as_random: bool = False
    prospect: Prospect | None = None


def decide(
    difference: Corrected, least: Corrected | None, most: Corrected | None, alpha: float
) -> tuple[Decision, Ground]:
    """`least` and `most` count the unjudged pairs each way."""
    if _differing(difference) < UNTIED_TASKS:
        return Decision.NOT_SHOWN, Ground.FEW_DIFFER
    direction = _direction(difference, alpha)
    if direction is None:
        has_interval = difference.estimate().variance is not None
        return Decision.NOT_SHOWN, Ground.INCLUDES_ZERO if has_interval else Ground.NO_INTERVAL
    against = least if direction is Decision.BETTER else most
    if against is None or _direction(against, alpha) is not direction:
        return Decision.NOT_SHOWN, Ground.UNJUDGED_COULD_UNDO
    return direction, Ground.SHOWN


def _differing(difference: Corrected) -> int:
    up, down, _ = signs(difference.by_task)
    return up + down


def _direction(difference: Corrected, alpha: float) -> Decision | None:
    lo, hi = difference.estimate().interval(alpha)
    if lo is None or hi is None:
        return None
    return Decision.BETTER if lo > TIE else Decision.WORSE if hi < -TIE else None


def _on_credited_pairs(matchup: Matchup, alpha: float) -> Conclusion:
    conclusion = partial(Conclusion, matchup.sides, alpha)
    judged, paired = matchup.paired[RECALL_JUDGED], matchup.paired[RECALL_CORRECTED]
    arms = matchup.baseline.arm, matchup.treatment.arm
    shortfalls = tuple((arm, lack) for arm, side in zip(arms, matchup.cells, strict=True) if (lack := shortfall(side)))
    if shortfalls:
        ground = (
            Ground.NO_LABELS
            if judged and not matchup.evidence.has_labels and not any(map(awaits_credited, matchup.cells))
            else Ground.SHORT_OF_LABELS
        )
        opinion = judged.difference.estimate() if judged and not any(map(awaits_credited, matchup.cells)) else None
        return conclusion(Decision.UNCALIBRATED, ground, RECALL_JUDGED, opinion, shortfalls=shortfalls)
    if paired is None:
        ground = Ground.NO_SHARED_LABELS if judged else Ground.NO_SHARED_CELLS
        return conclusion(Decision.NOT_SHOWN, ground, RECALL_CORRECTED, None)
    least, most = (matchup.bound(RECALL_CORRECTED, side) for side in (False, True))
    return conclusion(
        *decide(paired.difference, least, most, alpha),
        RECALL_CORRECTED,
        paired.difference.estimate(),
        _differing(paired.difference),
        taken_as_random=any(scored.source.taken_as_random for side in matchup.cells for scored in side),
    )


def conclude_by_location(matchup: Matchup, alpha: float) -> Conclusion:
    conclusion = _on_credited_pairs(matchup, alpha)
    paired = matchup.paired[conclusion.measure]
    if paired and conclusion.difference and (ahead := outlook(paired.difference, alpha)):
        return replace(conclusion, prospect=Prospect(conclusion.measure, ahead))
    return conclusion
