"""The tables of _judged/: each one's columns, and where its lines come from."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from samepoint.analysis.months import MONTHLY_FIGURES
from samepoint.analysis.quality import JudgeComparison
from samepoint.measures import Use, names
from samepoint.records import Json
from samepoint.report.findings_table import FINDING_COLUMNS, NUMERIC_COLUMNS, finding_rows, further_columns
from samepoint.report.points import point_rows
from samepoint.report.summary import Summary
from samepoint.storage import tabular
from samepoint.storage.marks import BOUNDS
from samepoint.storage.stored import plain

_WHOSE = "cell task arm model"
_TEXTS = "comment finding_text"
_PLACES = "thread_file thread_line file line distance"
_ALWAYS, _LABELLED, _WIDE = (" ".join(names(use)) for use in (Use.ALWAYS, Use.LABELLED, Use.WIDE))
_RANKED = names(Use.RANKING)
_TEXT_COLUMNS = frozenset(
    f"id {_WHOSE} {_TEXTS} thread verdict reason label error thread_file file baseline baseline_model treatment "
    "basis measure caught_by corrected_note judge other_arm other_model by value reviewer title "
    "arms month ranking_basis audit_basis".split()
)


def _bounded(*figures: str) -> str:
    return " ".join(name + end for name in figures for end in BOUNDS)


@dataclass(frozen=True)
class TableFormat:
    lines: Callable[[Summary], Iterable[Json]]
    columns: str
    wide_columns: str = ""  # added under a wider scope
    later_columns: str = ""  # after those, so that no released column moves
    own_columns: Callable[[Summary], list[str]] | None = None  # those that only this run knows

    def render(self, summary: Summary) -> Iterator[str]:
        columns = f"{self.columns} {self.wide_columns}" if summary.figures.wide else self.columns
        own = self.own_columns(summary) if self.own_columns else []
        return tabular.table_parts(self.lines(summary), columns.split() + self.later_columns.split() + own)


TABLES = {
    "summary.tsv": TableFormat(
        lambda summary: (
            plain(row) | {label.replace(" ", "_"): number for label, number in row.counts.items()}
            for row in summary.figures.rows
        ),
        f"arm model cells cells_judged pairs same_point related unrelated unjudged {_ALWAYS} findings_per_review",
        _WIDE,
        "recall_judged_min recall_judged_max",
    ),
    "cells.tsv": TableFormat(
        lambda summary: map(plain, summary.figures.cells),
        f"{_WHOSE} rep n_threads {_ALWAYS} n_findings",
        f"found matched {_WIDE}",
        "cost_usd seconds",
    ),
    "pairs.tsv": TableFormat(
        lambda summary: (pair._asdict() for pair in summary.figures.pairs),
        f"id {_WHOSE} thread finding credited verdict reason {_TEXTS} rep label error {_PLACES}",
    ),
    "votes.tsv": TableFormat(
        lambda summary: (
            {"id": pair.id, **dict(zip(summary.run.judges, pair.votes, strict=True))}
            for pair in summary.figures.pairs
            if pair.votes
        ),
        "id",
        own_columns=lambda summary: summary.run.judges,
    ),
    "findings.tsv": TableFormat(finding_rows, " ".join(FINDING_COLUMNS), own_columns=further_columns),
    "reviews.tsv": TableFormat(
        lambda summary: map(plain, summary.figures.reviews), "cell arm model order disputed inclusion counts"
    ),
    "calibration.tsv": TableFormat(
        lambda summary: map(plain, summary.calibration or ()),
        f"arm model labelled {_bounded('agreement')} kappa recall_corrected corrected_lo corrected_hi "
        f"counted corrected_note {_bounded('same_point_agreement')} same_point_kappa uncredited_labelled "
        f"{_bounded('uncredited_agreement')} uncredited_kappa",
    ),
    "disagreements.tsv": TableFormat(
        lambda summary: map(plain, summary.figures.disagreements),
        f"id {_WHOSE} thread finding credited label verdict reason {_TEXTS}",
    ),
    "ranking.tsv": TableFormat(
        lambda summary: map(plain, summary.ranking.figures.rows if summary.ranking else ()),
        f"arm model rank_lo rank_hi {_bounded(*_RANKED[:3])} threads findings matched findings_per_review "
        "reviews_labelled reviews_needed",
        later_columns=f"{_bounded(*_RANKED[3:])} only_found usd_per_review seconds_per_review steady",
    ),
    "teams.tsv": TableFormat(
        lambda summary: map(plain, summary.ranking.figures.teams if summary.ranking else ()),
        "arm model other_arm other_model recall_found lo hi gain findings_per_review",
    ),
    "contrasts.tsv": TableFormat(
        lambda summary: map(plain, summary.ranking.figures.contrasts if summary.ranking else ()),
        "arm model other_arm other_model delta lo hi p p_holm separated differing_tasks",
    ),
    "slices.tsv": TableFormat(
        lambda summary: map(plain, summary.figures.slices),
        "by value arm model threads found recall_found lo hi n_tasks",
    ),
    "audit.tsv": TableFormat(
        lambda summary: (
            line | {kind.replace(" ", "_"): share for kind, share in line["ratings"].items()}
            for line in map(plain, summary.audit.figures.rows if summary.audit else ())
        ),
        "arm model n_tasks findings findings_per_review audited ratings_needed opinions opinions_useful "
        + " ".join(f"{_bounded(name)} {name}_rank_lo {name}_rank_hi" for name in names(Use.AUDIT))
        + " useful_share_min useful_share_max trivial wrong repeat unsure not_useful unmatched unmatched_useful"
        " silences useful_per_review_with_silences",
    ),
    "points.tsv": TableFormat(
        lambda summary: point_rows(summary.figures.additions),
        "id task title file line reviewers arms same_point findings rated_useful",
    ),
    "months.tsv": TableFormat(
        lambda summary: map(plain, summary.figures.months),
        f"month arm model basis n_tasks {_bounded(*MONTHLY_FIGURES)} ranking_basis audit_basis",
    ),
    "differences.tsv": TableFormat(
        lambda summary: (plain(entry) | {"n_unseen": len(entry.unseen)} for entry in summary.differences),
        "baseline treatment model baseline_model measure basis n_tasks delta lo hi uncorrected_delta lost gained "
        "n_unseen",
    ),
    "history.tsv": TableFormat(
        lambda summary: map(plain, summary.figures.history),
        f"reviewer arm measure value lo hi {_bounded('delta')} model basis n_tasks",
    ),
    "compare.tsv": TableFormat(
        lambda summary: map(plain, summary.figures.comparisons),
        "baseline treatment model measure n_tasks baseline_mean treatment_mean delta lo hi p up down tied "
        "p_holm corrected delta_unjudged_against delta_unjudged_for baseline_model",
    ),
    "tasks.tsv": TableFormat(
        lambda summary: map(plain, summary.figures.tasks), f"baseline treatment model task {_ALWAYS} {_LABELLED}", _WIDE
    ),
    "threads.tsv": TableFormat(
        lambda summary: map(plain, summary.figures.threads),
        "baseline treatment model task thread caught_by treatment_caught treatment_reps baseline_caught "
        f"baseline_reps id cell verdict reason label {_TEXTS} {_PLACES}",
    ),
}


def judges_table(comparison: JudgeComparison) -> str:
    columns = f"judge judged labelled groups {_bounded('kappa', 'false_credit', 'missed_credit')} usd_per_1000"
    return tabular.format_table(map(plain, comparison.judges), columns.split())


def judges_rows_table(comparison: JudgeComparison) -> str:
    columns = f"judge arm model measure n_tasks {_bounded('figure')} rank rank_lo rank_hi"
    return tabular.format_table(map(plain, comparison.rows), columns.split())


def is_text(table: str, column: str) -> bool:
    """Whether a column holds names or texts, even where they look like numbers."""
    if table == "history":
        return column in ("reviewer", "arm", "measure", "model", "basis")
    if table == "findings":
        return column not in NUMERIC_COLUMNS
    return column in _TEXT_COLUMNS or "/" in column or f"{table}.tsv" not in (*TABLES, "judges.tsv", "judges_rows.tsv")
