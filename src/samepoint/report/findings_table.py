"""findings.tsv: a line for each finding, with its attributes."""

from collections.abc import Iterator

from samepoint.analysis.by_rating.findings import RatedFinding, head_of
from samepoint.batch.pairs import shown_text
from samepoint.records import Json
from samepoint.report.summary import Summary

FINDING_COLUMNS = (
    "id cell task arm model rep file line text same_point source_rating rater_rating reason audited order counts point"
).split()
_AUDIT_COLUMNS = ["audited_by", "audit_rating", "audit_note"]  # after the attributes, so that no released column moves
NUMERIC_COLUMNS = frozenset({"rep", "line", "same_point", "audited", "order", "counts"})


def _column(attribute: str) -> str:
    """A source may have its own `id` or `reason`."""
    return f"{attribute} (source)" if attribute in FINDING_COLUMNS or attribute in _AUDIT_COLUMNS else attribute


def further_columns(summary: Summary) -> list[str]:
    rows = summary.figures.findings.by_row.values()
    names = {name for own in rows for rated in own for name, _ in rated.finding.details.attributes}
    return [*sorted(map(_column, names)), *_AUDIT_COLUMNS]


def _audit(rated: RatedFinding) -> Json:
    """The names and the ratings are in one order. A note is signed where several people have answered."""
    people = sorted(rated.votes)
    is_shared = len({*rated.votes, *rated.notes}) > 1
    notes = [f"{person}: {note}" if is_shared else note for person, note in sorted(rated.notes.items())]
    parts = people, [rated.votes[person] for person in people], notes
    return {column: "; ".join(part) or None for column, part in zip(_AUDIT_COLUMNS, parts, strict=True)}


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
                **_audit(rated),
            }
