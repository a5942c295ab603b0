"""The words and the tables for reviewers side by side."""

from collections.abc import Callable

from samepoint.analysis.by_matching.ranking import Ranking, Standing
from samepoint.analysis.evidence import Basis
from samepoint.measures import RANKED_RECALL
from samepoint.report import standings
from samepoint.report.reasons import Namer
from samepoint.report.worded_table import WordedTable
from samepoint.wording import count, figure, usd, with_interval

MOST_TEAMS = 5
_CHOSEN = " They were picked on these pull requests, and will likely find less on others."


def _about(number: float) -> str:
    return f"{round(number, 1):,g}"


def best_two(ranking: Ranking, name: Namer) -> str | None:
    if not ranking.teams:
        return None
    team, best = ranking.teams[0], max(ranking.rows, key=lambda standing: standing.traits.found)
    alone = f"By the judge, {name(best.row)} finds {_about(best.traits.found)} of {count(ranking.n_threads, 'comment')}"
    if team.found <= best.traits.found:
        return f"{alone}, and no second reviewer adds to that.{_against_recall(ranking, best, name)}"
    chosen = _CHOSEN if len(ranking.teams) > 1 else ""
    together = f"{name(team.row)} and {name(team.other)} together find {_about(team.found)}"
    return f"{alone}; {together}.{chosen}{_against_recall(ranking, best, name)}"


def _against_recall(ranking: Ranking, best: Standing, name: Namer) -> str:
    share, recall = figure(best.traits.found / ranking.n_threads), figure(best.figures[RANKED_RECALL].value)
    if share == recall:
        return ""
    corrected = ", and labels correct it" if ranking.basis is Basis.LABELS else ""
    return (
        f" That is a share of {share} for {name(best.row)}, while its recall is {recall}. Here one finding can serve "
        f"several comments. In recall it serves only one{corrected}."
    )


def table(ranking: Ranking, name: Namer) -> WordedTable:
    """A column that no reviewer has is left out."""
    columns: dict[str, Callable[[Standing], str | None]] = {
        "Findings per review": lambda own: f"{own.findings_per_review:.1f}",
        "Only it caught, by the judge": lambda own: f"{own.traits.only_found:,}" if len(ranking.rows) > 1 else None,
        "Steady": lambda own: None if own.traits.steady is None else f"{own.traits.steady:.0%}",
        "Cost a review": lambda own: None if own.traits.usd_per_review is None else usd(own.traits.usd_per_review),
        "Seconds": lambda own: None if (seconds := own.traits.seconds_per_review) is None else _about(seconds),
        "Reviews labelled": lambda own: f"{own.reviews_labelled:,}" if own.reviews_labelled else None,
    }
    known = {title: shown for title, shown in columns.items() if any(map(shown, ranking.rows))}
    measures = standings.shown_measures(ranking)
    rows = [
        [
            name(standing.row),
            *(with_interval(*standing.figures[measure]) for measure in measures),
            *(shown(standing) or "-" for shown in known.values()),
        ]
        for standing in ranking.rows
    ]
    return WordedTable(["Reviewer", *(measure.title for measure in measures), *known], rows)


def teams_table(ranking: Ranking, name: Namer) -> WordedTable:
    rows = [
        [
            f"{name(team.row)} and {name(team.other)}",
            with_interval(team.recall_found, team.lo, team.hi),
            figure(team.gain, signed=True),
            f"{team.findings_per_review:.1f}",
        ]
        for team in ranking.teams[:MOST_TEAMS]
    ]
    return WordedTable(["Together", "Share of comments found", "Gain over the better", "Findings per review"], rows)
