"""The words for the audit."""

from collections.abc import Sequence

from samepoint.analysis.by_rating.audit import Audit, Concord, Placing, Worth
from samepoint.analysis.evidence import Basis
from samepoint.labelling.ratings import ENOUGH_RATINGS
from samepoint.measures import USEFUL_PER_REVIEW, USEFUL_SHARE, Measure
from samepoint.records import RATINGS, USEFUL
from samepoint.report.reasons import Namer
from samepoint.report.worded_table import WordedTable
from samepoint.stats.paired import TIE
from samepoint.wording import count, figure, listed, some, with_interval

NOTHING_RATED = "No finding is rated yet, so it is not known what they are worth."

_LEADS = {USEFUL_SHARE: "the highest useful share", USEFUL_PER_REVIEW: "the most useful findings a review"}


def headline(audit: Audit, name: Namer, makes_claims: bool) -> str:
    """Beside differences in these measures it makes no claim, since it rests on other tasks and another test."""
    if audit.basis is Basis.NONE:
        return "Too few findings are rated to say what each reviewer's are worth."
    parts = [_leader(audit, measure, name, makes_claims) for measure in _LEADS]
    if len(audit.rows) > 1:
        parts.append("The share favours quiet reviewers and the number wordy ones, so neither stands alone.")
    if not audit.same_tasks:
        parts.append("They reviewed different tasks, and the tasks may explain a difference.")
    return " ".join(parts)


def _leader(audit: Audit, measure: Measure, name: Namer, makes_claims: bool) -> str:
    placed = [worth for worth in audit.rows if worth.placings[measure].figure.value is not None]
    leader = max(placed, key=lambda worth: round(worth.placings[measure].figure.value or 0, 12))
    best = with_interval(*leader.placings[measure].figure)
    duels = [
        entry.duel
        for entry in audit.contrasts
        if entry.measure is measure and leader.row in (entry.duel.row, entry.duel.other)
    ]
    if not duels:
        own = f"a useful share of {best}" if measure is USEFUL_SHARE else f"{best} useful findings a review"
        return f"{name(leader.row)} has {own}."
    has = "shares" if any(abs(duel.delta or 0) < TIE for duel in duels) else "has"
    opening = f"{name(leader.row)} {has} {_LEADS[measure]}, {best}"
    if not makes_claims:
        return f"{opening}."
    beaten = [name(duel.other) for duel in duels if duel.separated and duel.row == leader.row]
    if not beaten:
        return f"{opening}, but is not shown to beat {'any other' if len(duels) > 1 else 'the other'}."
    only = "" if len(beaten) == len(duels) else "only "
    return f"{opening}, and is shown to beat {only}{listed(beaten, 'and', 4)}."


def basis(audit: Audit) -> str:
    rated_by = f" ({some(audit.rated_by)})" if audit.rated_by else ""
    if audit.basis is Basis.AUDIT:
        audited = count(audit.findings_audited, "finding")
        helped = f", helped by the source's ratings{rated_by}" if any(worth.opinions for worth in audit.rows) else ""
        return f"This rests on an audit of {audited}, drawn at random{helped}."
    if audit.basis is Basis.OPINION:
        return (
            f"This rests on the source's ratings alone{rated_by}, and on no audit: "
            f"the intervals leave out their errors.{_audit_so_far(audit)}"
        )
    if any(worth.opinions for worth in audit.rows):
        return (
            f"Only some findings have a rating from the source{rated_by}, and people choose what they react to. "
            "So a range counts all the others first against the reviewer, then for it."
        )
    return f"The figures need {ENOUGH_RATINGS} rated findings of each reviewer, or all of its own."


def _audit_so_far(audit: Audit) -> str:
    if (concord := audit.opinions_against_people) is None or concord.agreement.value is None:
        return ""
    return (
        f" People have rated {count(concord.findings, 'finding')}, which do not count yet, and differ from these "
        f"ratings on {1 - concord.agreement.value:.0%} of them."
    )


def ranks(placing: Placing) -> str:
    if placing.best is None:
        return "-"
    return str(placing.best) if placing.best == placing.worst else f"{placing.best}\u2013{placing.worst}"


def _shown(placing: Placing) -> str:
    return "-" if placing.figure.value is None else with_interval(*placing.figure)


def table(audit: Audit, name: Namer) -> WordedTable:
    if audit.basis is Basis.NONE:
        rows = [
            [name(worth.row), _range(worth), f"{worth.findings:,}", f"{worth.opinions:,}", f"{worth.audited:,}"]
            for worth in audit.rows
        ]
        return WordedTable(["Reviewer", "Useful share, by the source", "Findings", "With an opinion", "Audited"], rows)
    rows = [
        [
            name(worth.row),
            *(text for measure in _LEADS for text in (_shown(worth.placings[measure]), ranks(worth.placings[measure]))),
            f"{worth.audited:,} of {worth.findings:,}",
        ]
        for worth in audit.rows
    ]
    header = ["Reviewer", f"{USEFUL_SHARE.title} (95% interval)", "Rank", USEFUL_PER_REVIEW.title, "Rank", "Audited"]
    return WordedTable(header, rows)


def _range(worth: Worth) -> str:
    return f"{figure(worth.useful_share_min)} to {figure(worth.useful_share_max)}" if worth.opinions else "-"


def rest_table(audit: Audit, name: Namer) -> WordedTable:
    """What the findings that are not useful were, as shares of those that the figures rest on."""
    kinds = [kind for kind in RATINGS if kind != USEFUL and any(worth.ratings.get(kind) for worth in audit.rows)]
    has_unmatched = any(worth.unmatched for worth in audit.rows)
    rows = [
        [
            name(worth.row),
            *(f"{worth.ratings[kind]:.0%}" for kind in kinds),
            *([_unmatched(worth)] if has_unmatched else []),
        ]
        for worth in audit.rows
        if worth.ratings and (kinds or has_unmatched)
    ]
    title = "Of those audited" if audit.basis is Basis.AUDIT else "By the source"
    return WordedTable(
        [title, *map(str.capitalize, kinds), *(["Useful, of those that match no comment"] if has_unmatched else [])],
        rows,
    )


def _unmatched(worth: Worth) -> str:
    if not worth.unmatched or worth.unmatched_useful is None:
        return "-"
    return f"{round(worth.unmatched_useful * worth.unmatched, 1):g} of {worth.unmatched:,}"


def _agree(concord: Concord) -> str:
    beyond_chance = "" if concord.kappa is None else f", kappa {figure(concord.kappa)}"
    return f"at {with_interval(*concord.agreement)}{beyond_chance}, on {count(concord.findings, 'finding')}"


def remarks(audit: Audit, name: Namer) -> list[str]:
    """How well the ratings agree, what they lack, and what more would buy."""
    lines = []
    if concord := audit.opinions_against_people:
        lines.append(f"On useful or not, the source agrees with the audit {_agree(concord)}.")
    if concord := audit.people_against_each_other:
        lines.append(f"{listed(audit.people, 'and', 4)} agree with each other {_agree(concord)}.")
    if needing := [worth for worth in audit.rows if worth.ratings_needed]:
        left = _each(needing, audit, name)
        lines.append(f"An audit counts once each reviewer has {ENOUGH_RATINGS} ratings. Still to rate: {left}.")
    if behind := [name(worth.row) for worth in audit.rows if worth.past_gap]:
        waiting = count(sum(worth.past_gap for worth in audit.rows), "rating")
        lines.append(f"Not counted until a skipped finding is rated: {waiting}, of {some(behind, 6)}.")
    if ahead := audit.outlook:
        now, doubled = figure(ahead.width), figure(ahead.width_twice_ratings)
        if all(worth.audited == worth.findings for worth in audit.rows):
            lines.append(f"Every finding is rated. Only more tasks would narrow the shares' intervals, now {now} wide.")
        else:
            lines.append(f"The shares' intervals are {now} wide, and would be about {doubled} with twice the ratings.")
    return lines


def _each(needing: Sequence[Worth], audit: Audit, name: Namer) -> str:
    amounts = {worth.ratings_needed for worth in needing}
    if len(amounts) == 1 and len(needing) == len(audit.rows):
        return f"{min(amounts)} for each"
    return some([f"{name(worth.row)} {worth.ratings_needed}" for worth in needing], 12)
