"""findings.tsv: a line for each finding, with its attributes."""

from collections.abc import Iterator

from samepoint.analysis.by_rating.findings import head_of
from samepoint.batch.pairs import shown_text
from samepoint.records import Json
from samepoint.report.summary import Summary

FINDING_COLUMNS = (
    "id cell task arm model rep file line text same_point source_rating rater_rating reason audited order counts point"
).split()
NUMERIC_COLUMNS = frozenset({"rep", "line", "same_point", "audited", "order", "counts"})


def _column(attribute: str) -> str:
    """A source may have its own `id` or `reason`."""
    return f"{attribute} (source)" if attribute in FINDING_COLUMNS else attribute


def attribute_columns(summary: Summary) -> list[str]:
    rows = summary.figures.findings.by_row.values()
    return sorted({_column(name) for own in rows for rated in own for name, _ in rated.finding.details.attributes})


def finding_rows(summary: Summary) -> Iterator[Json]:
    points = summary.figures.additions.every_point if summary.figures.additions else ()
    in_point = {(one.review.name, one.finding.number): point.id for point in points for one in point.findings}
    for row, own in summary.figures.findings.by_row.items():
        counting = len(head_of(own))
        for index, rated in enumerate(own):
            finding, audited = rated.finding, rated.audited
            yield {
                **{_column(name): value for name, value in finding.details.attributes},
                "id": rated.id,
                "cell": rated.review.name,
                "task": rated.task,
                "arm": row.arm,
                "model": row.model,
                "rep": rated.review.cell.rep,
                "file": finding.file,
                "line": finding.line,
                "text": shown_text(finding.text),
                "same_point": rated.same_point,
                "source_rating": rated.source_rating,
                "rater_rating": rated.rater_rating,
                "reason": rated.by_rater.reason,
                "audited": None if audited is None else round(audited, 4),
                "order": rated.order,
                "counts": index < counting,
                "point": in_point.get((rated.review.name, finding.number)),
            }
