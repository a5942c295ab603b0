"""The words for the differences. A difference's sentence, like its figures, depends on its two rows alone."""

from collections import defaultdict
from collections.abc import Sequence

from samepoint.analysis.by_rating.survey import FEWEST_FINDINGS
from samepoint.analysis.difference.criterion import Criterion
from samepoint.analysis.difference.record import Difference, Direction
from samepoint.analysis.difference.unseen import Blank
from samepoint.analysis.evidence import Basis
from samepoint.report.reasons import Namer, about_models, amount
from samepoint.report.worded_table import WordedTable
from samepoint.stats.paired import UNTIED_TASKS
from samepoint.wording import count, listed, some, with_interval

MOST_SENTENCES = 3  # more would read alike, and stand in a table
MOST_NAMED = 8

# The noun that is counted, and a clause about so many of them.
_BLANKS = {
    Blank.UNJUDGED_REVIEW: ("review", "{some} not fully judged"),
    Blank.UNLOCATED_REVIEW: ("review", "{some} with no locations, which only scope=all can read"),
    Blank.UNLOCATED_THREAD: ("comment", "{some} with no location, which only scope=all can read"),
    Blank.UNREADABLE_REVIEW: ("review", "{some} whose findings cannot be read"),
    Blank.UNRATED_REVIEW: ("review", "{some} that the rater has not rated"),
    Blank.SKIPPED_REVIEW: ("review", "{some} with no usable grade"),
    Blank.UNFINISHED_REVIEW: ("review", "{some} left unfinished"),
    Blank.TASK: ("pull request", "{treatment} lacks {some} that {baseline} has"),
    Blank.REP: ("run", "{treatment} lacks {some} that it has in other pull requests"),
    Blank.MODEL: ("model", "{treatment} lacks {some} that {baseline} has"),
    Blank.BASELINE_MODEL: ("model", "{baseline} has no review with {some} of {treatment}"),
}


def measure_of(criterion: Criterion) -> str:
    return f"recall of {criterion}" if criterion.attribute else criterion.measure.in_prose


def sentence(difference: Difference) -> str:
    finding = _finding(difference)
    if models := about_models(difference.sides):
        finding = f"{models[0].upper()}{models[1:]}, {finding}"
    not_seen = f"Not seen: {unseen(difference)}." if difference.unseen else None
    return " ".join(filter(None, [finding, _losses(difference), left_out(difference), not_seen]))


def _finding(difference: Difference) -> str:
    treatment, baseline = difference.sides.treatment, difference.sides.baseline
    measure = measure_of(difference.criterion)
    shift, direction = difference.shift, difference.direction()
    if shift is None:
        return f"{treatment} is not measured against {baseline} in {measure}: {why_no_interval(difference)}."
    measured = f"{amount(shift.estimate)}, {basis(difference)}"
    if direction is Direction.BELOW_UNCORRECTED and difference.uncorrected and not difference.unseen:
        alone, check = terms(difference)
        return (
            f"{treatment} is below {baseline} in {measure} on {alone} alone: "
            f"{amount(difference.uncorrected.estimate)}. "
            f"The {check} do not overturn that: with them it is {amount(shift.estimate)}."
        )
    if difference.unseen or direction is Direction.UNKNOWN:
        return f"{treatment} less {baseline} in {measure} is {measured}."
    if difference.rests_on_silences():
        why = "That does not hold if their silences are reviews that found nothing."
        return f"{treatment} is not shown to differ from {baseline} in {measure}: {measured}. {why}"
    if direction is Direction.NOT_SHOWN:
        return f"{treatment} is not shown to differ from {baseline} in {measure}: {measured}."
    side = "above" if direction is Direction.ABOVE else "below"
    if shift.differing_tasks < UNTIED_TASKS:
        few = count(shift.differing_tasks, "pull request")
        verb = "looks to be" if direction is Direction.ABOVE else "is"  # the gate fails on such a loss
        return f"{treatment} {verb} {side} {baseline} in {measure}: {measured}. They differ in only {few}."
    return f"{treatment} is {side} {baseline} in {measure}: {measured}."


def terms(difference: Difference) -> tuple[str, str]:
    """What reads everything, and what people check that with."""
    return ("the opinions", "ratings") if difference.criterion.rests_on_ratings else ("the judge", "labels")


def basis(difference: Difference) -> str:
    alone, check = terms(difference)
    if difference.corrected is None:
        idle = f", since its {check} do not count yet" if difference.has_idle_labels else ""
        return f"on {alone} alone{idle}"
    if difference.basis is Basis.AUDIT:
        return "by the audit"
    whose = "the labels" if difference.by_a_person else "a model's labels, and by no person's"
    return f"corrected by {whose}"


def why_no_interval(difference: Difference) -> str:
    if difference.awaits:
        return "pairs still await a call"
    if difference.lacks_ratings:
        return "too few of their findings are rated; see `samepoint audit`"
    if difference.n_tasks == 0 and difference.criterion.rests_on_ratings:
        return "they have no pull request in common"
    if difference.n_tasks == 0:
        return "they have no fully judged pull request in common that holds such a comment"
    if difference.lacks_findings:
        return f"one of them has under {FEWEST_FINDINGS} findings"
    if difference.shift is None:
        return "one of them has no finding"
    if difference.n_tasks == 1:
        return "they have only one such pull request in common"
    if difference.shift.estimate.variance is None:
        return f"one of the {terms(difference)[1]} is too few"
    return "the baseline caught nothing, and every pull request differs alike"


def _losses(difference: Difference) -> str | None:
    if difference.losses is None:
        return None
    lost, gained = len(difference.losses.lost), len(difference.losses.gained)
    whose = "of those comments" if difference.criterion.attribute else "of people's comments"
    opening = "It" if difference.basis is Basis.JUDGE else "By the judge, it"
    return f"{opening} lost {lost:,} {whose} and gained {gained:,}."


def left_out(difference: Difference) -> str | None:
    what = what_is_left_out(difference)
    return what and f"That leaves out {what}."


def what_is_left_out(difference: Difference) -> str | None:
    """Where this is most of the batch, it is also a doubt."""
    kinds = [
        (difference.extra_tasks, "pull request", f"that {difference.sides.baseline} lacks"),
        (difference.tasks_without_threads, "pull request", "with no person's comment"),
        (difference.threads_without_value, "comment", f"with no {difference.criterion.attribute}"),
    ]
    parts = [f"{count(number, noun)} {which}" for number, noun, which in kinds if number]
    return listed(parts, "and", len(parts)) if parts else None


def unseen(difference: Difference) -> str:
    names = defaultdict(list)
    for blank, name in difference.unseen:
        names[blank].append(name)

    def clause(blank: Blank) -> str:
        sides = difference.sides
        noun, words = _BLANKS[blank]
        said = words.format(some=count(len(names[blank]), noun), treatment=sides.treatment, baseline=sides.baseline)
        return f"{said}: {some(names[blank], MOST_NAMED if blank is Blank.TASK else 3)}"

    return "; ".join(map(clause, names))


def table(differences: Sequence[Difference], name: Namer) -> WordedTable:
    """Empty where the sentences are few enough to be shown."""
    if len(differences) <= MOST_SENTENCES:
        return WordedTable([], [])
    rows = [
        [
            name(difference.sides.treatment_row),
            str(difference.criterion),
            difference.basis.value,
            with_interval(*difference.shift.estimate.bounded(), signed=True) if difference.shift else "-",
            f"{difference.n_tasks:,}",
            f"{len(difference.losses.lost):,}" if difference.losses else "-",
            f"{len(difference.losses.gained):,}" if difference.losses else "-",
            f"{len(difference.unseen):,}",
        ]
        for difference in differences
    ]
    header = [
        "Reviewer",
        "Measure",
        "Basis",
        "Less the baseline (95% interval)",
        "Pull requests",
        "Lost",
        "Gained",
        "Unseen",
    ]
    return WordedTable(header, rows, names=3)


def lead(differences: Sequence[Difference]) -> list[str]:
    """The sentences, or what stands above their table."""
    if len(differences) <= MOST_SENTENCES:
        lines = list(map(sentence, differences))
    else:
        lines = [f"Each reviewer against the baseline, {differences[0].sides.baseline}, on the pull requests of both."]
    if len(differences) > 1:
        lines.append(f"Each interval stands by itself: among {len(differences):,}, one may exclude 0 by chance.")
    return [*lines, *_runs_differ(overall(differences))]


def _runs_differ(differences: Sequence[Difference]) -> list[str]:
    """An unchanged reviewer also loses and gains comments, so those counts are not all the release's doing."""
    counted = [difference.losses for difference in differences if difference.losses and difference.losses.runs]
    if not counted:
        return []
    caution = "Runs of an unchanged reviewer differ too, so a loss or a gain may be chance."
    lost = [counted[0].runs[key] for key in counted[0].lost] if len(differences) == 1 else []
    if not any(runs.of > 1 and runs.missed > 1 for runs in lost):
        return [caution]
    steady = sum(runs.is_steady for runs in lost)
    return [f"{caution} Of the {len(lost):,} lost, the baseline caught {steady:,} in every run."]


def overall(differences: Sequence[Difference]) -> list[Difference]:
    """For each treatment, a difference that counts all the comments, or else those of its slices."""
    counted = [difference for difference in differences if difference.losses]
    whole = {difference.sides: difference for difference in counted if not difference.criterion.attribute}
    return list(whole.values()) or counted


def slice_lines(differences: Sequence[Difference], name: Namer) -> list[str]:
    """What each treatment lost and gained, by each attribute of `by`."""
    lines = []
    for difference in overall(differences):
        changes = defaultdict(list)
        for part in difference.losses.slices if difference.losses else ():
            if part.lost or part.gained:
                changes[part.by].append(f"{part.value} lost {part.lost:,} of {part.threads:,}, gained {part.gained:,}")
        whose = name(difference.sides.treatment_row)
        if difference.criterion.attribute:
            whose += f", within {difference.criterion}"
        for attribute, parts in changes.items():
            rest = f"; {len(parts) - MOST_NAMED:,} more are in summary.json" if len(parts) > MOST_NAMED else ""
            lines.append(f"{whose}, by {attribute}: {'; '.join(parts[:MOST_NAMED])}{rest}.")
    return lines
