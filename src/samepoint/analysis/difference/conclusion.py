"""The key `conclusions`, which programs read: by location where both rows have lines, and else by the ranking."""

from dataclasses import replace

from samepoint.analysis.by_location.comparison import Matchup
from samepoint.analysis.by_location.conclusion import Conclusion, Decision, Ground, Unlike, conclude_by_location
from samepoint.analysis.by_matching.ranking import Ranking
from samepoint.analysis.evidence import Basis
from samepoint.measures import RECALL_JUDGED


def conclude(matchup: Matchup, alpha: float, ranking: Ranking | None) -> Conclusion:
    if any(all(scored.cell.locations != "lines" for scored in side) for side in matchup.cells if side):
        conclusion = _by_ranking(matchup, ranking)
    elif ranking and not any(scored.cell.credited for side in matchup.cells for scored in side):
        conclusion = Conclusion(
            matchup.sides, alpha, Decision.UNCALIBRATED, Ground.NO_CREDITED_PAIRS, RECALL_JUDGED, None
        )
    else:
        conclusion = conclude_by_location(matchup, alpha)
    return replace(conclusion, unlike=_unlike(matchup))


def _by_ranking(matchup: Matchup, ranking: Ranking | None) -> Conclusion:
    between = ranking.between(matchup.treatment, matchup.baseline) if ranking else None
    decision = Decision.UNCALIBRATED
    if ranking and between and ranking.basis is Basis.LABELS:
        decision = Decision.NOT_SHOWN
        if between.separated:
            decision = Decision.BETTER if between.row == matchup.treatment else Decision.WORSE
    return Conclusion(matchup.sides, 0.05, decision, Ground.NO_LOCATIONS, RECALL_JUDGED, None)


def _unlike(matchup: Matchup) -> dict[Unlike, list[str]]:
    ran = set.intersection(*({scored.cell.task for scored in side} for side in matchup.cells))
    cells = [scored.judged for side in matchup.cells for scored in side if scored.cell.task in ran]
    values: dict[Unlike, set[object]] = {
        Unlike.JUDGE_MODEL: {outcome.model for judged in cells for _, outcome in judged.pairs},
        Unlike.MODEL_RESOLVED: {judged.cell.model_resolved for judged in cells},
        Unlike.HARNESS_VERSION: {judged.cell.harness_version for judged in cells},
        Unlike.WINDOW: {judged.cell.window for judged in cells},
    }
    if matchup.baseline.model != matchup.treatment.model:  # the sentence says so already
        del values[Unlike.MODEL_RESOLVED]
    return {what: sorted(map(str, seen - {None})) for what, seen in values.items() if len(seen - {None}) > 1}
