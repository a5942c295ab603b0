"""The words for the audit."""

from collections.abc import Sequence

from samepoint.analysis.by_rating.audit import Audit, Placing, Worth
from samepoint.analysis.by_rating.concord import Concord, RaterCheck
from samepoint.analysis.by_rating.survey import FEWEST_FINDINGS
from samepoint.analysis.duels import Duel
from samepoint.analysis.evidence import Basis
from samepoint.labelling.ratings import ENOUGH_RATINGS
from samepoint.measures import USEFUL_PER_REVIEW, USEFUL_SHARE, Measure
from samepoint.records import RATINGS, USEFUL
from samepoint.report import proven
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
    contenders = [worth for worth in audit.rows if worth.can_be_compared or len(audit.rows) == 1]
    if not contenders:
        return f"No reviewer has {FEWEST_FINDINGS} findings, so they are too few to compare."
    parts = [_leader(audit, contenders, measure, name, makes_claims) for measure in _LEADS]
    if few := [name(worth.row) for worth in audit.rows if worth not in contenders]:
        parts.append(f"With under {FEWEST_FINDINGS} findings, and so not compared: {some(few, 6)}.")
    if len(contenders) > 1:
        parts.append("The share favours quiet reviewers and the number wordy ones, so neither stands alone.")
    if not audit.same_tasks:
        parts.append("They reviewed different pull requests, and those may explain a difference.")
    return " ".join(parts)


def _best(contenders: Sequence[Worth], measure: Measure) -> Worth:
    return max(contenders, key=lambda worth: round(worth.placings[measure].figure.value or 0, 12))


def beyond_the_leaders(audit: Audit, name: Namer) -> list[str]:
    contenders, lines = [worth for worth in audit.rows if worth.can_be_compared], []
    for measure in _LEADS if contenders else ():
        duels = [entry.duel for entry in audit.contrasts if entry.measure is measure]
        lines += proven.beyond_the_leader(duels, _best(contenders, measure).row, measure, name)
    return lines


def _leader(audit: Audit, contenders: Sequence[Worth], measure: Measure, name: Namer, makes_claims: bool) -> str:
    leader = _best(contenders, measure)
    rivals = {frozenset((leader.row, worth.row)) for worth in contenders}
    duels = [
        entry.duel
        for entry in audit.contrasts
        if entry.measure is measure and {entry.duel.row, entry.duel.other} in rivals
    ]
    claim = _claim(leader, duels, measure, name, makes_claims)
    if measure is USEFUL_PER_REVIEW and leader.silences:
        silent = f"It was silent on {count(leader.silences, 'more pull request')}"
        return f"{claim} {silent}; if it found nothing there, it has {figure(leader.useful_per_review_with_silences)}."
    return claim


def _claim(leader: Worth, duels: Sequence[Duel], measure: Measure, name: Namer, makes_claims: bool) -> str:
    best = with_interval(*leader.placings[measure].figure)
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


def _opinions(audit: Audit) -> str:
    """Whose they are."""
    rated_by = f" ({some(audit.rated_by)})" if audit.rated_by else ""
    of_source = [f"the source's ratings{rated_by}"] if audit.from_source else []
    of_rater = [f"the ratings of the model {audit.rater.model}"] if audit.rater and audit.from_rater else []
    return " and ".join([*of_source, *of_rater])


def _givers(audit: Audit) -> str:
    givers = {"the source": audit.from_source or not audit.from_rater, "the rater": audit.from_rater}
    return " and ".join(giver for giver, gave in givers.items() if gave)


def basis(audit: Audit) -> str:
    opinions = _opinions(audit)
    if audit.basis is Basis.AUDIT:
        helped = f", helped by {opinions}" if opinions else ""
        return f"This rests on an audit of {count(audit.findings_audited, 'finding')}, drawn at random{helped}."
    if audit.basis is Basis.OPINION:
        return (
            f"This rests on {opinions} alone, and on no audit: "
            f"the intervals leave out their errors.{_audit_so_far(audit)}"
        )
    if opinions:
        why = "the rater has not rated the rest" if audit.rater else "people choose what they react to"
        return (
            f"Only some findings are covered by {opinions}, and {why}. "
            "So a range counts all the others first against the reviewer, then for it."
        )
    return f"The figures need {ENOUGH_RATINGS} rated findings of each reviewer, or all of its own."


def _audit_so_far(audit: Audit) -> str:
    if (concord := audit.opinions_against_all_ratings) is None or concord.agreement.value is None:
        return ""
    return (
        f" People's ratings do not count yet. They differ from these on {1 - concord.agreement.value:.0%} of the "
        f"{count(concord.findings, 'finding')} rated so far."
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
        header = ["Reviewer", f"Useful share, by {_givers(audit)}", "Findings", "With an opinion", "Audited"]
        return WordedTable(header, rows)
    has_silences = any(worth.silences for worth in audit.rows)
    rows = [
        [
            name(worth.row),
            *(text for measure in _LEADS for text in (_shown(worth.placings[measure]), ranks(worth.placings[measure]))),
            *([f"{worth.silences:,} of {worth.silences + worth.n_tasks:,}"] if has_silences else []),
            f"{worth.audited:,} of {worth.findings:,}",
        ]
        for worth in audit.rows
    ]
    header = ["Reviewer", f"{USEFUL_SHARE.title} (95% interval)", "Rank", USEFUL_PER_REVIEW.title, "Rank"]
    return WordedTable([*header, *(["Silent on"] if has_silences else []), "Audited"], rows)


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
    title = "Of those audited" if audit.basis is Basis.AUDIT else f"By {_givers(audit)}"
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


def _about_rater(rater: RaterCheck) -> list[str]:
    lines = [
        f"On useful or not, the rater agrees with {whom} {_agree(concord)}."
        for whom, concord in (("the audit", rater.against_people), ("the source", rater.against_source))
        if concord
    ]
    if not rater.against_people:
        lines.append("No audit has checked the rater, so it is not known how good it is.")
    if rater.unsure:
        lines.append(f"The rater was unsure of {rater.unsure:,} of {count(rater.rated, 'finding')}.")
    if rater.unrated:
        lines.append(f"The rater has not rated {count(rater.unrated, 'finding')}.")
    return lines


def remarks(audit: Audit, name: Namer) -> list[str]:
    """How well the ratings agree, what they lack, and what more would buy."""
    lines = _about_rater(audit.rater) if audit.rater else []
    if audit.from_source and (concord := audit.opinions_against_people):
        who = "the opinions agree" if audit.from_rater else "the source agrees"
        lines.append(f"On useful or not, {who} with the audit {_agree(concord)}.")
    if concord := audit.people_against_each_other:
        lines.append(f"{listed(audit.people, 'and', 4)} agree with each other {_agree(concord)}.")
    if needing := [worth for worth in audit.rows if worth.ratings_needed]:
        left = _each(needing, audit, name)
        lines.append(f"An audit counts once each reviewer has {ENOUGH_RATINGS} ratings. Still to rate: {left}.")
    if behind := [name(worth.row) for worth in audit.rows if worth.past_gap]:
        waiting = count(sum(worth.past_gap for worth in audit.rows), "rating")
        lines.append(f"Not counted until the findings before them are rated: {waiting}, of {some(behind, 6)}.")
    if ahead := audit.outlook:
        now, doubled = figure(ahead.width), figure(ahead.width_twice_ratings)
        if all(worth.audited == worth.findings for worth in audit.rows):
            lines.append(
                f"Every finding is rated. Only more pull requests would narrow the shares' intervals, now {now} wide."
            )
        else:
            lines.append(f"The shares' intervals are {now} wide, and would be about {doubled} with twice the ratings.")
    return lines


def _each(needing: Sequence[Worth], audit: Audit, name: Namer) -> str:
    amounts = {worth.ratings_needed for worth in needing}
    if len(amounts) == 1 and len(needing) == len(audit.rows):
        return f"{min(amounts)} for each"
    return some([f"{name(worth.row)} {worth.ratings_needed}" for worth in needing], 12)
