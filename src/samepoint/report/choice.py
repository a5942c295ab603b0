"""Which reviewers to keep: one answer from the points, the audit and the ranking."""

from typing import NamedTuple

from samepoint.analysis.by_rating.audit import Audit
from samepoint.analysis.evidence import Basis
from samepoint.analysis.results import Analysis
from samepoint.records import Row
from samepoint.report import audit, points, sentences
from samepoint.report.reasons import Namer, namer_for
from samepoint.report.summary import Summary
from samepoint.report.worded_table import WordedTable
from samepoint.wording import count

_NOISIER = 1.25  # times as many findings


class Choice(NamedTuple):
    table: WordedTable
    answer: list[str]
    against_the_ranking: str | None  # why the ranking has another leader, or that it has the same
    basis: list[str]
    is_audited: bool


def choose(summary: Summary) -> Choice | None:
    """None until some finding is known to be useful."""
    figures, name = summary.figures, namer_for(summary.figures)
    worths, additions = figures.audit, figures.additions
    if summary.audit is None or worths is None or not any(worth.useful_share.value for worth in worths.rows):
        return None
    basis = [audit.basis(worths)]
    if additions and points.has_figures(additions) and len(additions.rows) > 1:
        table, answer = points.table(additions, name), points.headline(additions, name)
        basis.append(points.basis(summary.run.grouper))
        leaders = [own.row for own in additions.rows[:1] if own.can_be_compared]
    else:
        table, answer = audit.table(worths, name), [summary.audit.sentence, *sentences.about_points(summary)]
        compared = sorted(worths.rows, key=lambda worth: -round(worth.useful_per_review.value or 0, 12))
        leaders = [worth.row for worth in compared if worth.can_be_compared][:1]
    ranked = _against_the_ranking(figures, worths, leaders[0], name) if leaders else None
    return Choice(table, answer, ranked, basis, worths.basis is Basis.AUDIT)


def _against_the_ranking(figures: Analysis, worths: Audit, most_useful: Row, name: Namer) -> str | None:
    if not figures.ranking or len(figures.ranking.rows) < 2:
        return None
    first, measure = figures.ranking.rows[0].row, figures.ranking.measure.title
    ranked = f"By {measure}, which scores only agreement with people's comments, {name(first)}"
    if first == most_useful:
        return f"{ranked} comes first too."
    ours, theirs = (next(worth for worth in worths.rows if worth.row == row) for row in (most_useful, first))
    if ours.unmatched and (ours.unmatched_useful or 0) >= 0.5:
        useful = count(round(ours.unmatched * (ours.unmatched_useful or 0)), "finding")
        why = f"That gives {name(ours.row)} no credit for {useful} that are rated useful, and that no person made."
        return f"{ranked} comes first. {why}"
    if (ours.findings_per_review or 0) >= _NOISIER * (theirs.findings_per_review or 0):
        return f"{ranked} comes first, and {name(ours.row)} writes much that no person did."
    return f"{ranked} comes first."
