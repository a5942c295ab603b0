"""The same batch, had each treatment got nothing right. A gate that would pass this could not have failed."""

from dataclasses import replace

from samepoint.analysis.by_rating.findings import Findings, RatedFinding
from samepoint.analysis.evidence import Evidence, Source
from samepoint.records import NOT_SAME, NOT_USEFUL, SAME, UNRELATED, JudgedCell, Outcome

_MISS = Outcome(UNRELATED)


def with_no_match(evidence: Evidence, baseline: str) -> Evidence:
    """What was judged or labelled still is, so each difference keeps its tasks and its basis."""
    sources = [_without_matches(source, baseline) for source in evidence.sources]
    return Evidence(sources, evidence.settings, evidence.stopped)


def _without_matches(source: Source, baseline: str) -> Source:
    def missing_all(judged: JudgedCell) -> JudgedCell:
        pairs = tuple((pair, _MISS if outcome.label == SAME else outcome) for pair, outcome in judged.pairs)
        return JudgedCell(judged.cell, pairs)

    treated = [judged for judged in source.cells if judged.cell.arm != baseline]
    missed = {pair.id: NOT_SAME for judged in treated for pair, _ in judged.pairs if pair.id in source.labels}
    given = replace(source.given, decided=replace(source.given.decided, values=source.labels | missed))
    cells = [judged if judged.cell.arm == baseline else missing_all(judged) for judged in source.cells]
    return replace(source, cells=cells, given=given)


def with_nothing_useful(findings: Findings, baseline: str) -> Findings:
    by_row = {row: own if row.arm == baseline else list(map(_useless, own)) for row, own in findings.by_row.items()}
    return replace(findings, by_row=by_row)


def _useless(finding: RatedFinding) -> RatedFinding:
    return replace(finding, opinion=finding.opinion and NOT_USEFUL, votes=dict.fromkeys(finding.votes, NOT_USEFUL))
