"""The doubts about time: a figure over all the months hides a reviewer that has changed."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from samepoint.analysis.by_rating.findings import RatedFinding
from samepoint.analysis.by_rating.survey import FEWEST_FINDINGS, Survey, readable_reviews
from samepoint.analysis.evidence import Basis, Evidence, Scored, whole_tasks
from samepoint.doubts import Doubt, DoubtKind
from samepoint.measures import USEFUL_PER_REVIEW, USEFUL_SHARE, Measure
from samepoint.records import USEFUL, Row
from samepoint.stats.change import FALSE_ALARMS, Tasks, is_shown_to_differ, latest_periods, ratio
from samepoint.wording import count, figure, some

_Readings = dict[tuple[Measure, Basis], Tasks]
_BY = {Basis.JUDGE: "the judge", Basis.OPINION: "the opinions", Basis.AUDIT: "the audit"}


def doubts_about_changes(
    evidence: Evidence, findings: Mapping[Row, Sequence[RatedFinding]], by_verdicts: Sequence[Measure]
) -> Iterator[Doubt]:
    """The latest month meets the earlier ones on one basis, or a rater's bias would read as a change."""
    days, tests = evidence.settings.days, []
    for row, cells in evidence.by_row.items():
        dated = [scored for scored in cells if scored.cell.task in days]
        for month in latest_periods([days[task] for task in {scored.cell.task for scored in dated}]):
            before = [scored for scored in dated if days[scored.cell.task] < month]
            since = [scored for scored in dated if days[scored.cell.task] >= month]
            latest, earlier = (_readings(row, part, findings, by_verdicts) for part in (since, before))
            tests += [(row, month, *key, latest[key], earlier[key]) for key in latest if key in earlier]
    changed = set()
    for row, month, measure, basis, now, then in tests:
        if row not in changed and is_shown_to_differ(now, then, FALSE_ALARMS / len(tests)):
            changed.add(row)
            yield Doubt(
                DoubtKind.CHANGED,
                (row.arm,),
                f"By {_BY[basis]}, {row.arm} has {figure(ratio(now))} in {measure.in_prose} since {month}, and had "
                f"{figure(ratio(then))} before. A figure over all the months hides that. Give that day as since=.",
            )


def _readings(
    row: Row, cells: Sequence[Scored], findings: Mapping[Row, Sequence[RatedFinding]], by_verdicts: Sequence[Measure]
) -> _Readings:
    readings: _Readings = {}
    for measure in by_verdicts if not any(scored.awaited for scored in cells) else ():
        if tasks := whole_tasks(cells, measure):
            readings[measure, Basis.JUDGE] = [_mean_tally(reps, measure) for reps in tasks.values()]
    survey = Survey({row: readable_reviews(cells)}, findings)
    every, sample = survey.findings[row], survey.samples[row]
    if any(finding.opinion for finding in findings[row]) and survey.has_every_opinion:
        readings |= _of_ratings(survey, row, Basis.OPINION, [(one, one.opinion == USEFUL) for one in every])
    if any(finding.votes for finding in findings[row]) and len(sample) >= min(FEWEST_FINDINGS, len(every)):
        readings |= _of_ratings(survey, row, Basis.AUDIT, [(one, one.audited or 0) for one in sample])
    return readings


def _of_ratings(survey: Survey, row: Row, basis: Basis, rated: Sequence[tuple[RatedFinding, float]]) -> _Readings:
    """From the ratings alone. The audit's fit would spread a month's luck evenly over its tasks, and so hide it."""
    useful, written = (dict.fromkeys(survey.reviews[row], 0.0) for _ in range(2))
    for finding, rating in rated:
        useful[finding.task] += rating * survey.share_of(row, finding)
        written[finding.task] += survey.share_of(row, finding)
    stands_for = len(survey.findings[row]) / (len(rated) or 1)
    return {
        (USEFUL_SHARE, basis): [(useful[task], size) for task, size in written.items() if size],
        (USEFUL_PER_REVIEW, basis): [(stands_for * amount, 1.0) for amount in useful.values()],
    }


def _mean_tally(reps: Sequence[Scored], measure: Measure) -> tuple[float, float]:
    tallies = [scored.tally for scored in reps]
    return fmean(measure.numerator(tally) or 0 for tally in tallies), fmean(map(measure.denominator, tallies))


def doubts_about_dates(evidence: Evidence) -> Iterator[Doubt]:
    settings, at_any_time = evidence.settings, evidence.at_any_time
    if settings.since is None and settings.until is None:
        return
    tasks = {scored.cell.task for scored in at_any_time.cells} | {review.task for review in at_any_time.unread}
    if undated := sorted(tasks - settings.days.keys()):
        yield Doubt(
            DoubtKind.UNDATED,
            (),
            f"since and until leave out {count(len(undated), 'pull request')} with no date: {some(undated)}. "
            "Import a date for each, or give skip_tasks=.",
        )
