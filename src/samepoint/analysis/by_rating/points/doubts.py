"""What could bias the points' figures, or make the advice on them stale."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from samepoint.analysis.by_rating.points.grouping import Grouping
from samepoint.analysis.by_rating.survey import Survey
from samepoint.analysis.evidence import Basis
from samepoint.doubts import Doubt, DoubtKind, is_common
from samepoint.judging.requests import MOST_GROUPED
from samepoint.labelling.ratings import ENOUGH_RATINGS
from samepoint.records import Row
from samepoint.stats.change import FALSE_ALARMS, is_shown_to_differ, latest_periods, ratio
from samepoint.stats.points import PointWorths
from samepoint.wording import count, some


def about_coverage(grouping: Grouping, rows: Sequence[Row]) -> Iterator[Doubt]:
    lacking = [*grouping.too_large, *grouping.unanswered]
    if not grouping.awaits and is_common(grouping.findings_in(lacking), grouping.findings_in(grouping.reviews)):
        yield Doubt(
            DoubtKind.UNGROUPED,
            (),
            f"The points leave out {count(len(lacking), 'pull request')} with over a tenth of the findings: "
            f"{some(lacking)}. Past {MOST_GROUPED} findings, give fewer arms. Else give retry=true or another model.",
        )
    reviewed = {row: sum(row in reviews for reviews in grouping.reviews.values()) for row in rows}
    shared = sum(len(reviews) == len(rows) for reviews in grouping.reviews.values())
    if 2 * shared < len(grouping.reviews):
        rarest = min(rows, key=reviewed.__getitem__)
        yield Doubt(
            DoubtKind.PARTIAL,
            (rarest.arm,),
            f"The points rest on only {shared:,} of {count(len(grouping.reviews), 'pull request')}, which every "
            f"reviewer reviewed; {rarest.arm} has {reviewed[rarest]:,}. Choose with arms= or since=, or import each "
            "silence that found nothing as an empty review.",
        )


def about_ratings(survey: Survey) -> Iterator[Doubt]:
    """As after an audit of one month: people have spoken, and the figures still rest on the opinions."""
    rated = [row for row, own in survey.findings.items() if sum(bool(one.votes) for one in own) >= ENOUGH_RATINGS]
    if survey.basis is Basis.OPINION and rated:
        yield Doubt(
            DoubtKind.UNCOUNTED_ANSWERS,
            tuple(sorted({row.arm for row in rated})),
            f"People have rated enough findings of {some([row.arm for row in rated])}, but the points still rest on "
            "the opinions. Give the audited days as since= and until=, or rate what `samepoint audit` asks for.",
        )


def about_changes(
    rows: Sequence[Row], worths: PointWorths, tasks: Sequence[str], days: Mapping[str, date]
) -> Iterator[Doubt]:
    """A reviewer adds more once it stops echoing another, or once that other has gone silent."""
    periods = latest_periods([days[task] for task in tasks if task in days])
    for number, row in enumerate(rows if len(rows) > 1 else ()):
        own = zip(tasks, worths.share_by_task(worths.made_only_by([number])), strict=True)
        dated = [(days[task], share) for task, share in own if task in days]
        for month in periods:
            now, then = ([share for day, share in dated if (day >= month) == is_latest] for is_latest in (True, False))
            if is_shown_to_differ(now, then, FALSE_ALARMS / len(rows) / len(periods)):
                yield Doubt(
                    DoubtKind.CHANGED,
                    (row.arm,),
                    f"Only {row.arm} made {min(ratio(now), 1):.0%} of the useful points since {month}, against "
                    f"{min(ratio(then), 1):.0%} before. To choose for today, give that day as since=.",
                )
                break
