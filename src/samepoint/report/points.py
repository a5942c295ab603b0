"""The words and the tables for what each reviewer adds."""

from collections.abc import Iterator, Sequence

from samepoint.analysis.by_rating.points.additions import Additions
from samepoint.analysis.by_rating.points.dropping import BEARABLE_LOSS, Dropping
from samepoint.analysis.by_rating.survey import FEWEST_FINDINGS
from samepoint.analysis.evidence import Basis
from samepoint.judging.requests import MOST_GROUPED
from samepoint.records import Json, Row
from samepoint.report.reasons import Namer
from samepoint.report.worded_table import WordedTable
from samepoint.wording import count, listed, percent, some, usd

MOST_TEAMS = 5


def has_figures(additions: Additions | None) -> bool:
    return bool(additions and additions.rows and additions.rows[0].useful_found.value is not None)


def headline(additions: Additions, name: Namer) -> list[str]:
    """Who finds most, the best two, and what can go."""
    if not has_figures(additions):
        return [_why_no_figure(additions)]
    if additions.dropping is None:
        return [f"{name(additions.rows[0].row)} is the only reviewer, so there is no other to compare it with."]
    lines = [_leader(additions, name)]
    if len(additions.teams) > 1 and additions.teams[0].useful_found != additions.rows[0].useful_found.value:
        best = additions.teams[0]
        found = percent(best.useful_found, best.lo, best.hi)
        lines.append(f"The best two here are {name(best.row)} and {name(best.other)}, with {found}.")
    return [" ".join(lines), " ".join(_what_can_go(additions.dropping, name))]


def _why_no_figure(additions: Additions) -> str:
    if additions.is_unfinished:
        lacking = count(len(additions.tasks_unanswered) + len(additions.tasks_too_large), "pull request")
        return f"It is not known what each reviewer adds: the findings on {lacking} are not grouped."
    if not additions.n_tasks:
        return (
            "It is not known what each reviewer adds: no batch has a pull request that all of them reviewed. "
            "Batches are grouped apart, so join any others with `import --add`."
        )
    made = f"The findings on {count(additions.n_tasks, 'pull request')} make {count(additions.n_points, 'point')}."
    if additions.basis is Basis.NONE:
        return f"{made} Too few are rated to say which reviewer adds useful ones."
    return f"{made} None is rated useful."


def _leader(additions: Additions, name: Namer) -> str:
    leader, *others = additions.rows
    if not leader.can_be_compared:
        return f"With under {FEWEST_FINDINGS} findings, no reviewer is shown to find most of what is useful."
    tasks = count(additions.n_tasks, "pull request")
    cost = "" if leader.usd_per_review is None else f" and {usd(leader.usd_per_review)}"
    rivals = [name(own.row) for own in others if own.row not in additions.shown_to_find_less]
    doubt = f", but is not shown to beat {listed(rivals, 'or', 4)}" if rivals else ""
    return (
        f"{name(leader.row)} finds most: {percent(*leader.useful_found)} of the useful points on "
        f"{tasks}, with {leader.findings_per_review:.1f} findings{cost} a review{doubt}."
    )


def _what_can_go(dropping: Dropping, name: Namer) -> Iterator[str]:
    def names(rows: Sequence[Row], conjunction: str = "and") -> str:
        return listed([name(row) for row in rows], conjunction, 12)

    gone = dropping.can_go
    if gone:
        together = " together" if len(gone) > 1 else ""
        yield f"{names(gone)} can be dropped{together}, losing {percent(*dropping.loss)} of the useful points."
    else:
        yield f"No reviewer is shown to be safe to drop, at a loss of under {BEARABLE_LOSS:.0%} of the useful points."
    if dropping.stand_ins:
        yield f"{names(dropping.stand_ins, 'or')} could go instead, but not in addition."
    if dropping.needed:
        adds = "adds" if len(dropping.needed) == 1 else "each add"
        yield f"Keep {names(dropping.needed)}, which {adds} over {BEARABLE_LOSS:.0%}."
    if dropping.undecided:
        yield f"The evidence does not decide on {names(dropping.undecided)}."


def basis(model: object) -> str:
    return f"The intervals leave out the errors of grouping by {model}."


def left_out(additions: Additions) -> list[str]:
    reasons = {
        "that not every reviewer reviewed": additions.tasks_not_shared,
        f"with over {MOST_GROUPED} findings": additions.tasks_too_large,
        "that no run with these settings has grouped": additions.tasks_unanswered,
    }
    lines = [
        f"The points' figures leave out {count(len(tasks), 'pull request')} {reason}: {some(tasks)}."
        for reason, tasks in reasons.items()
        if tasks
    ]
    if additions.has_later_reps:
        lines.append("The points count only each reviewer's first run on a pull request.")
    return lines


def against_verdicts(additions: Additions) -> str | None:
    if (check := additions.against_verdicts) is None:
        return None
    parts = []
    if check.grouped:
        parts.append(f"of {count(check.grouped, 'pair')} in one point, {check.grouped_rightly:.0%} match one comment")
    if check.matching:
        parts.append(
            f"of {count(check.matching, 'pair')} that match one comment, {check.matching_grouped:.0%} are in one point"
        )
    return f"The judge's verdicts check the groups, among findings that match a person's comment: {'; '.join(parts)}."


def table(additions: Additions, name: Namer) -> WordedTable:
    has_costs = any(own.usd_per_review is not None for own in additions.rows)
    rows = [
        [
            name(own.row),
            percent(*own.useful_found),
            percent(*own.useful_lost),
            f"{own.findings_per_review:.1f}",
            *(["-" if own.usd_per_review is None else usd(own.usd_per_review)] if has_costs else []),
        ]
        for own in additions.rows
    ]
    header = ["Reviewer", "Useful points found (95% interval)", "Lost without it", "Findings per review"]
    return WordedTable([*header, *(["Cost a review"] if has_costs else [])], rows)


def counts_table(additions: Additions, name: Namer) -> WordedTable:
    rows = [[name(own.row), f"{own.points:,}", f"{own.points_only:,}"] for own in additions.rows]
    return WordedTable(
        ["Reviewer", "Points, useful or not", "Of those, only its own"], rows if additions.n_tasks else []
    )


def teams_table(additions: Additions, name: Namer) -> WordedTable:
    rows = [
        [
            f"{name(team.row)} and {name(team.other)}",
            percent(team.useful_found, team.lo, team.hi),
            f"{team.findings_per_review:.1f}",
        ]
        for team in additions.teams[:MOST_TEAMS]
    ]
    return WordedTable(["Together", "Useful points found", "Findings per review"], rows)


def point_rows(additions: Additions | None) -> Iterator[Json]:
    """The lines of points.tsv."""
    for point in additions.every_point if additions else ():
        file, line = point.place
        yield {
            "id": point.id,
            "task": point.task,
            "title": point.title,
            "file": file,
            "line": line,
            "reviewers": len(point.leaders),
            "arms": ",".join(row.arm for row in point.leaders),
            "same_point": point.same_point,
            "findings": len(point.findings),
            "rated_useful": None if point.rated_useful is None else round(point.rated_useful, 4),
        }
