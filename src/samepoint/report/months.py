"""The months as plots: one for each reviewer, on one scale."""

from collections.abc import Sequence

from samepoint.analysis.evidence import Basis
from samepoint.analysis.months import MonthLine, Period
from samepoint.analysis.results import Analysis
from samepoint.measures import RANKED_RECALL, USEFUL_SHARE, Measure
from samepoint.report.reasons import Namer
from samepoint.report.scatter import reach_of
from samepoint.report.series import Series, Step, series
from samepoint.storage.marks import Bounded
from samepoint.wording import count


def days(period: Period) -> str:
    covered = f"{period.first} to {period.last}"
    return f"{covered}, and {count(period.undated, 'pull request')} with no date" if period.undated else covered


def plots(figures: Analysis, name: Namer) -> list[tuple[Measure, list[Series]]]:
    """Of what the findings were worth and of the ranking's measure, as far as each is known. One month makes none."""
    if len({line.month for line in figures.months}) < 2:
        return []
    by_verdicts = figures.ranking.measure if figures.ranking else RANKED_RECALL
    measures = [USEFUL_SHARE] if figures.audit_leads else [USEFUL_SHARE, by_verdicts]
    return [(measure, drawn) for measure in measures if (drawn := _of_each_row(figures.months, measure, name))]


def _of_each_row(lines: Sequence[MonthLine], measure: Measure, name: Namer) -> list[Series]:
    known = [line.figures[measure.name] for line in lines if line.figures[measure.name].value is not None]
    by_month = {(line.row, line.month): line for line in lines}
    months = sorted({line.month for line in lines})

    def step(month: str, line: MonthLine | None) -> Step:
        if line is None:
            return Step(month, Bounded())
        basis = line.audit_basis if measure is USEFUL_SHARE else line.ranking_basis
        return Step(month, line.figures[measure.name], is_firm=basis in (Basis.AUDIT, Basis.LABELS))

    drawn = (
        series([step(month, by_month.get((row, month))) for month in months], name(row), reach_of(known))
        for row in sorted({line.row for line in lines if known})
    )
    return list(filter(None, drawn))
