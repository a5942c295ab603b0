"""The words for a ranking."""

from collections.abc import Sequence

from samepoint.analysis.by_matching.ranking import Bar, Ranking, Standing, Unranked
from samepoint.analysis.evidence import Basis
from samepoint.labelling.priority import ENOUGH_REVIEWS
from samepoint.measures import Measure, Use, measures
from samepoint.report.reasons import Namer
from samepoint.stats.paired import TIE
from samepoint.wording import count, figure, listed, some, with_interval

MOST_NAMED = 6
NO_REVIEWER = "Nobody is ranked: a list of pairs measures the judge, and no reviewer."


def headline(ranking: Ranking, name: Namer, baseline: str | None) -> str:
    """Beside a baseline's differences it makes no claim, since it rests on other tasks and another test."""
    if ranking.awaited:
        return f"Nobody is ranked yet: the judge has still to finish {count(ranking.awaited, 'review')}."
    if not ranking.rows:
        return "Nobody is ranked: the reviewers have no fully judged pull request in common."
    leader, *others = ranking.rows
    best, measure = leader.figures[ranking.measure], ranking.measure.in_prose
    score = f"{measure} {with_interval(*best)} on {count(ranking.n_tasks, 'pull request')}"
    if not others:
        return f"{name(leader.row)} has {score}; there is no other reviewer to rank it against."
    if baseline:
        return (
            f"On the {count(ranking.n_tasks, 'pull request')} that the ranked reviewers share, "
            f"none has a higher {measure} than {name(leader.row)}, at {with_interval(*best)}. "
            f"Against {baseline}, read the differences and not the ranks."
        )
    duels = [duel for duel in ranking.contrasts if duel.row == leader.row]
    beaten, rivals = ([name(duel.other) for duel in duels if duel.separated == shown] for shown in (True, False))
    leads = "shares the lead" if abs(duels[0].delta or 0) < TIE else "leads"
    if not rivals:
        reach = f"and is shown to beat {_all_of(beaten, 'the other')}"
    elif not beaten:
        reach = f"but is not shown to beat {_all_of(rivals, 'any of the other')}"
    else:
        reach = f"and is shown to beat {listed(beaten, 'and', 3)}"
        reach += f". It is not shown to beat {listed(rivals, 'or', MOST_NAMED)}"
    return f"{name(leader.row)} {leads} with {score}, {reach}."


def _all_of(names: Sequence[str], many: str) -> str:
    return f"{many} {len(names)}" if len(names) > 3 else listed(names, "or" if many.startswith("any") else "and", 3)


def basis(ranking: Ranking) -> str | None:
    if not ranking.rows:
        return None
    if ranking.basis is Basis.LABELS:
        if ranking.model_labelled == ranking.labelled:
            reviews = count(ranking.labelled, "model-labelled review")
            return f"The ranking is one judge's opinion, corrected by {reviews}: no person has checked it."
        by_model = f", {ranking.model_labelled:,} of them model-labelled" if ranking.model_labelled else ""
        return f"The ranking is corrected by {count(ranking.labelled, 'labelled review')}{by_model}."
    return "The ranking is one judge's opinion, uncalibrated: the intervals leave out the judge's own errors."


def overcorrected(ranking: Ranking, name: Namer) -> str | None:
    if not (names := [name(standing.row) for standing in ranking.rows if standing.is_overcorrected]):
        return None
    return (
        f"For {some(names)}, a few labelled errors correct the matches past what is possible. "
        "Read the interval and not the figure, and label more."
    )


def certainty(ranking: Ranking) -> str | None:
    if not ranking.contrasts:
        return None
    apart = sum(duel.separated for duel in ranking.contrasts)
    if len(ranking.contrasts) == 1:  # the headline has said it
        return None
    leader = ranking.rows[0]
    place = "first" if leader.rank_hi == 1 else f"anywhere from rank {leader.rank_lo} to {leader.rank_hi}"
    return (
        f"{apart:,} of {count(len(ranking.contrasts), 'pair')} of reviewers can be told apart. The leader is {place}."
    )


def shown_measures(ranking: Ranking) -> list[Measure]:
    """The one that orders the ranking comes first."""
    others = [measure for measure in measures(Use.RANKING) if measure is not ranking.measure and not measure.on_request]
    return [ranking.measure, *others]


def ranks(standing: Standing) -> str:
    return (
        str(standing.rank_lo) if standing.rank_lo == standing.rank_hi else f"{standing.rank_lo}\u2013{standing.rank_hi}"
    )


def why_unranked(entry: Unranked) -> str:
    if entry.bar is Bar.NO_FINDINGS:
        return "has no finding, and so no precision"
    if entry.bar is Bar.UNJUDGED:
        return "lacks verdicts on most of the reviews that need them"
    return f"has {entry.tasks} of the {count(entry.of_tasks, 'pull request')} fully judged, and needs half"


def left_out(ranking: Ranking, name: Namer) -> list[str]:
    lines = [f"Not ranked: {name(entry.row)} {why_unranked(entry)}." for entry in ranking.unranked]
    if tasks := ranking.tasks_left_out:
        lines.append(
            f"The ranking leaves out {count(len(tasks), 'pull request')} that some reviewer lacks, or that have no "
            f"person's comment or an unjudged pair: {some(tasks)}."
        )
    return lines


def labelling(ranking: Ranking, name: Namer) -> list[str]:
    """What more labels or tasks would do."""
    lines = []
    if needing := [standing for standing in ranking.rows if standing.reviews_needed]:
        amounts = {standing.reviews_needed for standing in needing}
        each = ", ".join(f"{name(standing.row)} {standing.reviews_needed}" for standing in needing)
        if len(amounts) == 1 and len(needing) == len(ranking.rows):
            each = f"{min(amounts)} for each reviewer"
        lines.append(
            f"Labels correct the ranking once each has {ENOUGH_REVIEWS} whole reviews. Still to label: {each}."
        )
    lines += [
        f"{name(standing.row)} has {count(standing.progress.past_gap, 'labelled review')} past a gap in its order. "
        f"Labelling {standing.progress.gap} more would close it."
        for standing in ranking.rows
        if standing.progress.past_gap
    ]
    if widths := ranking.outlook:
        now, tasks = figure(widths.width), figure(widths.width_twice_tasks)
        if widths.width_twice_labels is None:
            labelled = ", all labelled" if ranking.basis is Basis.LABELS else ""
            lines.append(
                f"Only more pull requests would narrow these ranks: intervals are {now} wide, "
                f"and {tasks} with twice as many{labelled}."
            )
        else:
            helps = "labels" if widths.width_twice_labels < (widths.width_twice_tasks or 0) else "pull requests"
            lines.append(
                f"More {helps} would narrow the ranks more: intervals are {now} wide, "
                f"{figure(widths.width_twice_labels)} with twice the labels and {tasks} with twice the pull requests. "
                "Decide on the number first: if you label until you like the result, the intervals do not hold."
            )
    return lines
