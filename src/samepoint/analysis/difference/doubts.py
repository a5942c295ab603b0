"""What could bias one difference, though all of it was read."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from samepoint.analysis.attributes import NO_VALUE, value_of
from samepoint.analysis.by_location.calibration import ENOUGH_LABELS
from samepoint.analysis.by_matching.sample import Sample
from samepoint.analysis.by_rating.findings import RatedFinding, head_of
from samepoint.analysis.difference.criterion import Criterion
from samepoint.analysis.difference.flattery import (
    errors_of_the_judge,
    errors_of_the_opinions,
    errors_of_the_source,
    shows_flattery,
)
from samepoint.analysis.evidence import Evidence, Reviews, Scored
from samepoint.analysis.pairing import Sides
from samepoint.doubts import Doubt, DoubtKind, is_common
from samepoint.labelling.priority import ENOUGH_REVIEWS
from samepoint.labelling.ratings import ENOUGH_RATINGS
from samepoint.records import BLANKS, SAME, UNSURE
from samepoint.wording import count, some

_NEARLY_ALIKE = 0.87  # one slip in eight letters; `noncritical` is further from `critical`
_FEWEST_FOR_A_FILTER = 5  # answers that are out of turn, or missing

Both = tuple[Reviews, Reviews]  # the baseline's and the treatment's, of the tasks that they are compared on


def about_coverage(evidence: Evidence, sides: Sides, both: Both) -> Iterator[Doubt]:
    reviewed = len({scored.cell.task for scored in evidence.by_row.get(sides.treatment_row, ())})
    if 2 * len(both[1]) < reviewed:
        yield sides.doubt(
            DoubtKind.PARTIAL,
            f"{sides.treatment} and {sides.baseline} can be compared on only {len(both[1]):,} of the "
            f"{count(reviewed, 'pull request')} that {sides.treatment} reviewed. Complete the baseline's reviews and "
            "people's comments, or name the pull requests that count with tasks=.",
        )


def about_a_slice(
    sides: Sides, criterion: Criterion, reviews: Reviews, in_it: int, without_value: int
) -> Iterator[Doubt]:
    threads = sum(len(reps[0].cell.threads or ()) for reps in reviews.values())
    if without_value > in_it or is_common(without_value, threads):
        yield sides.doubt(
            DoubtKind.PARTIAL,
            f"{without_value:,} of {count(threads, 'comment')} have no {criterion.attribute}, so {criterion} may lack "
            "many of its own. Give each comment a value.",
        )


def about_lookalike_values(sides: Sides, criterion: Criterion, reviews: Reviews) -> Iterator[Doubt]:
    """Such as **Critical**, Critcal or `Critical, Security` beside Critical."""
    cells, own = [reps[0].cell for reps in reviews.values()], criterion.value.lower()
    values = {value_of(criterion.attribute or "", cell, thread) for cell in cells for thread in cell.threads or ()}
    if alike := sorted(value for value in values if value.lower() != own and _may_mean(value, own)):
        cause = f"The comments whose {criterion.attribute} is {some(alike)} are not in {criterion}."
        yield sides.doubt(DoubtKind.LOOKALIKES, f"{cause} If they belong there, spell them alike.")


def _may_mean(value: str, own: str) -> bool:
    parts = [_undressed(part) for part in (value, *re.split(r"[,;|]", value))]
    same_numbers = [part for part in parts if re.findall(r"\d+", part) == re.findall(r"\d+", own)]
    return bool(get_close_matches(_undressed(own), same_numbers, cutoff=_NEARLY_ALIKE))


def _undressed(value: str) -> str:
    return " ".join(re.findall(r"[^\W_]+[+#]*", value.lower()))


def count_without(attribute: str, reviews: Reviews) -> int:
    cells = (reps[0].cell for reps in reviews.values())
    values = (value_of(attribute, cell, thread).lower() for cell in cells for thread in cell.threads or ())
    return sum(value in (NO_VALUE, *BLANKS) and value != "none" for value in values)  # `none` can be a severity


def about_unlike_reviews(sides: Sides, both: Both, judged: bool) -> Iterator[Doubt]:
    """`judged` is whether the difference rests on verdicts."""
    reviews = [scored for side in both for scored in _each(side)]
    values: dict[str, set[object]] = {"harness_version": {scored.cell.harness_version for scored in reviews}}
    if judged:
        values["window"] = {scored.cell.window for scored in reviews}
        values["the model that the judge's replies name"] = {
            outcome.model for scored in reviews for _, outcome in scored.judged.pairs
        }
    if sides.model == sides.baseline_model:  # else the sentence says that the model changed
        values["model_resolved"] = {scored.cell.model_resolved for scored in reviews}
    for what, seen in values.items():
        if len(known := sorted(map(str, seen - {None}))) > 1:
            cause = f"The reviews of {sides.treatment} and {sides.baseline} differ in {what}: {some(known)}."
            yield sides.doubt(DoubtKind.UNLIKE, f"{cause} That may explain their difference, so run both alike.")


def about_people_who_saw_bots(evidence: Evidence, sides: Sides) -> Iterator[Doubt]:
    if evidence.people_saw_bots:
        yield sides.doubt(
            DoubtKind.PEOPLE_SAW_BOTS,
            f"People saw the comments of {sides.treatment} or {sides.baseline}, and seldom repeat what a bot has said, "
            "so a better bot can have a lower recall. Leave gate_on out, to compare what their findings were worth.",
        )


def about_uncounted_labels(evidence: Evidence, sides: Sides, both: Both, sample: Sample | None) -> Iterator[Doubt]:
    """For a difference that its labels do not correct. `sample` is None for one by location."""

    def has_enough(side: Reviews) -> bool:
        if sample is None:
            pairs = [(scored.source, pair) for scored in _each(side) for pair in scored.cell.credited]
            return sum(bool(source.counting_label(pair.id)) for source, pair in pairs) >= ENOUGH_LABELS
        lines = (sample.reviews.get(scored.name) for scored in _each(side))
        return sum(line.is_labelled for line in lines if line) >= ENOUGH_REVIEWS

    way_out = "Label what the run asks for, or give labels=none."
    # A judge that favours a reviewer in one month does so in the next.
    if shows_flattery(*(errors_of_the_judge(evidence.at_any_time.by_row[row]) for row in sides.rows)):
        cause = f"Labels that do not count yet show errors of the judge that favour {sides.treatment}."
        yield sides.doubt(DoubtKind.UNCOUNTED_ANSWERS, f"{cause} {way_out}")
    elif sample and sum(_is_labelled_in_part(scored) for side in both for scored in _each(side)) >= ENOUGH_REVIEWS:
        cause = "Many reviews are labelled only in part and do not count, as when a sheet is saved with a filter on."
        yield sides.doubt(DoubtKind.UNCOUNTED_ANSWERS, f"{cause} {way_out}")
    elif all(map(has_enough, both)):
        cause = f"{sides.treatment} and {sides.baseline} have enough labels, but a gap keeps them from counting."
        yield sides.doubt(DoubtKind.UNCOUNTED_ANSWERS, f"{cause} {way_out}")


def about_undrawn_labels(sides: Sides, both: Both) -> Iterator[Doubt]:
    """For a difference by location that its labels correct. Where every pair has one, there was nothing to choose."""
    undrawn = [scored for side in both for scored in _each(side) if scored.source.taken_as_random]
    if any(pair.id not in scored.source.labels for scored in undrawn for pair in scored.cell.credited):
        yield sides.doubt(
            DoubtKind.UNDRAWN_LABELS,
            f"The labels that correct {sides.treatment} against {sides.baseline} come from no recorded draw, so they "
            "may not be a random sample. Run the resheet target, and label the pairs that it draws.",
        )


def about_filtered_labels(sides: Sides, both: Both) -> Iterator[Doubt]:
    """For a difference by location that its labels correct."""
    drawn = [
        scored.source.labels.get(pair.id)
        for scored in (*_each(both[0]), *_each(both[1]))
        for pair in scored.cell.credited
        if scored.source.draw and pair.id in scored.source.draw.pairs
    ]
    if set(drawn) == {SAME, None} and drawn.count(None) >= _FEWEST_FOR_A_FILTER:
        cause = f"Every label is {SAME}, and {drawn.count(None):,} drawn pairs have none."
        yield sides.doubt(
            DoubtKind.UNCOUNTED_ANSWERS, f"{cause} If the sheet had a filter on, save it again; else label them."
        )


def about_opinions(sides: Sides, ours: Sequence[RatedFinding], theirs: Sequence[RatedFinding]) -> Iterator[Doubt]:
    """For a difference that no audit corrects. `ours` are the baseline's findings."""
    way_out = "Rate what `samepoint audit` asks for."
    if shows_flattery(errors_of_the_opinions(ours), errors_of_the_opinions(theirs)):
        cause = f"Ratings that do not count yet show errors of the opinions that favour {sides.treatment}."
        yield sides.doubt(DoubtKind.UNCOUNTED_ANSWERS, f"{cause} {way_out}")
    elif sum(map(_rated_past_a_gap, (ours, theirs))) >= _FEWEST_FOR_A_FILTER:
        cause = "Some ratings follow a gap in the sample and do not count, as when a sheet is saved with a filter on."
        yield sides.doubt(DoubtKind.UNCOUNTED_ANSWERS, f"{cause} {way_out}")
    elif all(sum(bool(finding.votes) for finding in own) >= ENOUGH_RATINGS for own in (ours, theirs)):
        cause = f"{sides.treatment} and {sides.baseline} have enough ratings, but a gap keeps them from counting."
        yield sides.doubt(DoubtKind.UNCOUNTED_ANSWERS, f"{cause} {way_out}")
    if shows_flattery(errors_of_the_source(ours), errors_of_the_source(theirs)):
        cause = f"The source's ratings count, and they favour {sides.treatment} more than the rater's do."
        yield sides.doubt(DoubtKind.MIXED_OPINIONS, f"{cause} An audit settles which are right.")
    if 2 * sum(finding.opinion == UNSURE for finding in ours) > len(ours):
        cause = f"The opinion of most of the findings of {sides.baseline} is unsure, so a loss has no room to show."
        yield sides.doubt(DoubtKind.UNSURE, f"{cause} Import their code, or audit them.")


def _is_labelled_in_part(scored: Scored) -> bool:
    """Although a sheet of whole reviews was drawn."""
    draw, labelled = scored.source.draw, sum(pair.id in scored.source.labels for pair, _ in scored.judged.pairs)
    return bool(draw and draw.reviews) and 0 < labelled < len(scored.judged.pairs)


def _rated_past_a_gap(findings: Sequence[RatedFinding]) -> int:
    return sum(bool(finding.votes) for finding in findings) - len(head_of(findings))


def _each(reviews: Reviews) -> Iterator[Scored]:
    return (scored for reps in reviews.values() for scored in reps)
