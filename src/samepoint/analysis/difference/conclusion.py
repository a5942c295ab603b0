"""The key `conclusions`, which programs read: by location where both rows have lines, and else by the ranking."""

from samepoint.analysis.by_location.comparison import Matchup
from samepoint.analysis.by_location.conclusion import Conclusion, Decision, Ground, conclude_by_location
from samepoint.analysis.by_matching.ranking import Ranking
from samepoint.analysis.evidence import Basis
from samepoint.measures import RECALL_JUDGED


def conclude(matchup: Matchup, alpha: float, ranking: Ranking | None) -> Conclusion:
    if any(all(scored.cell.locations != "lines" for scored in side) for side in matchup.cells if side):
        return _by_ranking(matchup, ranking)
    if ranking and not any(scored.cell.credited for side in matchup.cells for scored in side):
        return Conclusion(matchup.sides, alpha, Decision.UNCALIBRATED, Ground.NO_CREDITED_PAIRS, RECALL_JUDGED, None)
    return conclude_by_location(matchup, alpha)


def _by_ranking(matchup: Matchup, ranking: Ranking | None) -> Conclusion:
    between = ranking.between(matchup.treatment, matchup.baseline) if ranking else None
    decision = Decision.UNCALIBRATED
    if ranking and between and ranking.basis is Basis.LABELS:
        decision = Decision.NOT_SHOWN
        if between.separated:
            decision = Decision.BETTER if between.row == matchup.treatment else Decision.WORSE
    return Conclusion(matchup.sides, 0.05, decision, Ground.NO_LOCATIONS, RECALL_JUDGED, None)
