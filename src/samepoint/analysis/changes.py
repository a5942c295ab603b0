"""The doubts about time: a figure over all the months hides a reviewer that has changed."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from statistics import fmean

from samepoint.analysis.by_rating.findings import RatedFinding
from samepoint.analysis.by_rating.survey import FEWEST_FINDINGS, Survey, readable_reviews
from samepoint.analysis.evidence import Basis, Evidence, Scored, whole_tasks
from samepoint.doubts import Doubt, DoubtKind
from samepoint.measures import Measure, Use, measures
from samepoint.records import Row
from samepoint.stats.change import Tasks, is_shown_to_differ
from samepoint.wording import count, figure, some

# Over all rows and measures. A gate also fails an equal release now and then, and the two chances add up.
FALSE_ALARMS = 0.02

_Readings = dict[tuple[Measure, Basis], Tasks]
_BY = {Basis.JUDGE: "the judge", Basis.OPINION: "the opinions", Basis.AUDIT: "the audit"}


def doubts_about_changes(
    evidence: Evidence, findings: Mapping[Row, Sequence[RatedFinding]], by_verdicts: Sequence[Measure]
) -> Iterator[Doubt]:
    """The latest month meets the earlier ones on one basis, or a rater's bias would read as a change."""
    days, tests = evidence.settings.days, []
    for row, cells in evidence.by_row.items():
        dated = [scored for scored in cells if scored.cell.task in days]
        month = max((days[scored.cell.task] for scored in dated), default=date.min).replace(day=1)
        if before := [scored for scored in dated if days[scored.cell.task] < month]:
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
                f"By {_BY[basis]}, {row.arm} has {figure(_ratio(now))} in {measure.in_prose} in {month:%Y-%m}, and had "
                f"{figure(_ratio(then))} before. A figure over all the months hides that. Give since={month}.",
            )


def _ratio(tasks: Tasks) -> float:
    return max(sum(part for part, _ in tasks) / sum(whole for _, whole in tasks), 0.0)


def _readings(
    row: Row, cells: Sequence[Scored], findings: Mapping[Row, Sequence[RatedFinding]], by_verdicts: Sequence[Measure]
) -> _Readings:
    readings: _Readings = {}
    for measure in by_verdicts if not any(scored.awaited for scored in cells) else ():
        if tasks := whole_tasks(cells, measure):
            readings[measure, Basis.JUDGE] = [_mean_tally(reps, measure) for reps in tasks.values()]
    survey = Survey({row: readable_reviews(cells)}, findings)
    has_basis = {
        Basis.OPINION: survey.has_every_opinion,
        Basis.AUDIT: len(survey.samples[row]) >= min(FEWEST_FINDINGS, len(survey.findings[row])),
    }
    is_rated = any(finding.opinion or finding.votes for finding in findings[row])
    for basis in (basis for basis, has_it in has_basis.items() if has_it and is_rated):
        for measure in measures(Use.AUDIT):
            rows, ratios = survey.ratios(measure, basis)
            if rows:
                readings[measure, basis] = list(zip(ratios.parts[0], ratios.wholes[0], strict=True))
    return readings


def _mean_tally(reps: Sequence[Scored], measure: Measure) -> tuple[float, float]:
    tallies = [scored.tally for scored in reps]
    return fmean(measure.numerator(tally) or 0 for tally in tallies), fmean(map(measure.denominator, tallies))


def doubts_about_dates(evidence: Evidence) -> Iterator[Doubt]:
    settings, at_any_time = evidence.settings, evidence.narrowed(since=None, until=None)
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
