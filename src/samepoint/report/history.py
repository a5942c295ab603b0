"""A reviewer's releases in words, and as a plot."""

from collections.abc import Sequence
from itertools import groupby

from samepoint.analysis.history import HistoryLine
from samepoint.report.series import Series, Step, series
from samepoint.report.worded_table import WordedTable
from samepoint.storage.marks import Bounded
from samepoint.wording import count, with_interval


def losses(lines: Sequence[HistoryLine], compared: Sequence[tuple[str, str]] = ()) -> list[str]:
    """Where the latest release is shown to be worse than the first. `compared` are the arms that were told of."""
    return [
        f"Against its first release, {shown.sides.baseline}, {line.row.arm} is shown to be worse: {line.measure} "
        f"differs by {with_interval(*line.delta, signed=True)} on {count(shown.n_tasks, 'pull request')}."
        for line in lines
        if line.is_latest and (shown := line.difference) and shown.direction().is_below
        if (shown.sides.baseline, line.row.arm) not in compared
    ]


def views(lines: Sequence[HistoryLine]) -> list[tuple[str, Series | None, WordedTable]]:
    """A plot and a table for each reviewer that has several releases."""
    by_reviewer = ((reviewer, list(own)) for reviewer, own in groupby(lines, lambda line: line.reviewer))
    return [(reviewer, _plot(own), _table(own)) for reviewer, own in by_reviewer if len(own) > 1]


def _plot(lines: Sequence[HistoryLine]) -> Series | None:
    steps = [Step(line.row.arm.rpartition("@")[2], Bounded(line.value, line.lo, line.hi)) for line in lines]
    return series(steps, lines[0].measure)


def _table(lines: Sequence[HistoryLine]) -> WordedTable:
    rows = [
        [
            line.row.arm,
            with_interval(line.value, line.lo, line.hi),
            with_interval(*line.delta, signed=True) if line.difference else "-",
            str(line.n_tasks),
            line.basis or "-",
        ]
        for line in lines
    ]
    measure = lines[0].measure
    return WordedTable(["Release", f"{measure} (95% interval)", "Against the first", "Pull requests", "Basis"], rows)
