"""The doubts that arise from a run's verdicts and ratings. A difference raises its own."""

from collections.abc import Iterator

from samepoint.analysis.by_rating.audit import Audit
from samepoint.analysis.by_rating.findings import Findings
from samepoint.analysis.evidence import Basis, Evidence
from samepoint.doubts import Doubt, DoubtKind, Oddity
from samepoint.labelling.ratings import ENOUGH_RATINGS
from samepoint.wording import count, some

_UNJUDGED = Oddity(
    DoubtKind.UNJUDGED,
    "judgeable review",
    "lack some verdicts, and are left out. "
    "Run with retry=true or with another judge, or leave that reviewer out with arms=.",
)


def doubts_about_verdicts(evidence: Evidence) -> Iterator[Doubt]:
    """A review with no pair needs no verdict, so leaving out the unjudged ones leaves too many of those."""
    if evidence.lists_pairs or any(scored.awaited for scored in evidence.cells):  # no reviewer has a figure then
        return
    for row, cells in evidence.by_row.items():
        asked = [scored.judged.pairs for scored in cells if scored.judged.pairs]
        unjudged = sum(not all(outcome.label for _, outcome in pairs) for pairs in asked)
        yield from _UNJUDGED.doubts(row.arm, unjudged, len(asked))


def doubts_about_ratings(findings: Findings, audit: Audit | None) -> Iterator[Doubt]:
    is_audited = audit is not None and audit.basis is Basis.AUDIT
    if findings.unknown_ids and not is_audited:
        yield Doubt(
            DoubtKind.LOST_RATINGS,
            (),
            f"The ratings name {count(findings.unknown_ids, 'finding')} that the batch no longer has. They stay in "
            "their files. If an import changed those findings, undo it; else audit the new ones.",
        )
    if audit and not is_audited and audit.from_source and audit.from_rater:
        yield Doubt(
            DoubtKind.MIXED_OPINIONS,
            (),
            f"The source gave {count(audit.from_source, 'opinion')}, and the rater {audit.from_rater:,}. "
            "Where reviewers differ in that mix, it may explain a difference. An audit removes the doubt.",
        )
    if shared := [finding for own in findings.by_row.values() for finding in own if finding.shares_its_votes]:
        yield Doubt(
            DoubtKind.SHARED_RATINGS,
            tuple(sorted({finding.review.cell.arm for finding in shared})),
            f"For {count(len(shared), 'finding')}, the rating may have been given to the same words about other code: "
            f"{some([finding.id for finding in shared])}. `samepoint audit` asks for each of them again.",
        )


def doubts_about_an_idle_audit(audit: Audit | None, baseline: str | None) -> Iterator[Doubt]:
    """For a gate whose default measure does not look at the ratings, as once comments are added to an audited batch."""
    contrasts = audit.contrasts if audit and audit.basis is Basis.AUDIT else []
    worse = {one.duel.other_arm for one in contrasts if one.duel.separated and one.duel.row.arm == baseline}
    causes = {arm: f"show {arm} to be worse than {baseline}" for arm in worse}
    for worth in audit.rows if audit and audit.basis is not Basis.AUDIT else ():
        if worth.past_gap >= ENOUGH_RATINGS:
            causes[worth.row.arm] = f"of {worth.row.arm} follow a gap, which `samepoint audit` fills"
    for arm, cause in sorted(causes.items()):
        sentence = f"Your ratings {cause}. The gate's default measure does not use them: choose with gate_on."
        yield Doubt(DoubtKind.UNCOUNTED_ANSWERS, (arm,), sentence)
