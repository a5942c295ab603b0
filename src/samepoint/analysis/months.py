"""Each row's figures month by month, each as if only that month were selected."""

import calendar
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Annotated

from samepoint.analysis import figures
from samepoint.analysis.by_matching.ranking import rank
from samepoint.analysis.by_matching.sample import take_sample
from samepoint.analysis.by_rating.audit import take_audit
from samepoint.analysis.by_rating.findings import Findings
from samepoint.analysis.by_rating.points.additions import add_up
from samepoint.analysis.evidence import Basis, Evidence
from samepoint.measures import Use, names
from samepoint.records import Row
from samepoint.storage.marks import FOUR_PLACES, SPLICED, Bounded, Count, Spliced, flat

MONTHLY_FIGURES = (*names(Use.RANKING, Use.AUDIT), "useful_found", "useful_only")


@dataclass(frozen=True)
class Period:
    """The days of the selected tasks."""

    first: date
    last: date
    undated: Count


@flat
@dataclass(frozen=True)
class MonthLine:
    """A line of months.tsv. `basis` is one of the next two: that of the figures which the run leads with."""

    month: str
    row: Annotated[Row, SPLICED]
    basis: Basis
    ranking_basis: Basis | None
    audit_basis: Basis
    n_tasks: Count  # that it reviewed
    figures: Annotated[dict[str, Bounded], FOUR_PLACES, Spliced(MONTHLY_FIGURES)]


def period_of(evidence: Evidence) -> Period | None:
    tasks, known = {scored.cell.task for scored in evidence.cells}, evidence.settings.days
    days = [known[task] for task in tasks & known.keys()]
    return Period(min(days), max(days), len(tasks) - len(days)) if days else None


def list_months(evidence: Evidence, findings: Findings, ratings_lead: bool) -> list[MonthLine]:
    settings, lines = evidence.settings, list[MonthLine]()
    days = {settings.days[scored.cell.task] for scored in evidence.cells if scored.cell.task in settings.days}
    for first in sorted({day.replace(day=1) for day in days}):
        last = first.replace(day=calendar.monthrange(first.year, first.month)[1])
        own = evidence.narrowed(since=max(first, settings.since or first), until=min(last, settings.until or last))
        lines += _lines(first.isoformat()[:7], own, findings.within(own), ratings_lead)
    return lines


def _lines(month: str, evidence: Evidence, findings: Findings, ratings_lead: bool) -> Iterator[MonthLine]:
    ranking = rank(evidence, take_sample(evidence)) if evidence.wide and evidence.has_threads else None
    catches, worths = figures.by_verdicts(evidence, ranking), figures.by_ratings(take_audit(evidence, findings))
    additions = add_up(evidence, findings)
    for row, cells in evidence.by_row.items():
        values = dict.fromkeys(MONTHLY_FIGURES, Bounded())
        for own in filter(None, (catches.get(row), worths.get(row))):
            values |= {measure.name: figure for measure, figure in own.values.items()}
        for added in (added for added in (additions.rows if additions else ()) if added.row == row):
            values |= {"useful_found": added.useful_found, "useful_only": added.useful_only}
        by_verdicts = catches[row].basis if row in catches else None
        by_ratings = worths[row].basis if row in worths else Basis.NONE
        basis = by_ratings if ratings_lead or by_verdicts is None else by_verdicts
        yield MonthLine(month, row, basis, by_verdicts, by_ratings, len({one.cell.task for one in cells}), values)
