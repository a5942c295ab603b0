"""The gate's line: what it decided, what that rested on, and what it could have seen."""

from collections.abc import Sequence

from samepoint.analysis.difference.record import Direction
from samepoint.analysis.gate import Check, Fault, Gate
from samepoint.report import differences
from samepoint.report.reasons import Namer, amount, level
from samepoint.stats.paired import Estimate
from samepoint.wording import count, figure, some

MOST_CHECKS = 2  # that are told in full
MOST_NAMED = 4


def gate_sentence(gate: Gate, name: Namer) -> str:
    rule = "worse" if gate.margin is None else f"{gate.margin:g}"
    opening = f"The gate {'passes' if gate.passed else 'fails'} (gate={rule})."
    if not gate.checks:
        return f"{opening} No reviewer is left to compare with the baseline."
    # Beside a doubt, a figure that would pass is not told, since it would read as a pass.
    checks = gate.checks if gate.passed else [check for check in gate.checks if check.fault]
    return " ".join([opening, *_about_checks(checks, gate, name), *_about_doubts(gate)])


def _about_checks(checks: Sequence[Check], gate: Gate, name: Namer) -> list[str]:
    # What is unseen is the same in each of a treatment's differences, and is said once.
    told = {_about(check, gate, name(check.difference.sides.treatment_row)): check for check in checks}
    parts = list(told)[:MOST_CHECKS]
    if rest := list(told.values())[MOST_CHECKS:]:
        rest.sort(key=lambda check: not differences.left_out(check.difference))  # since only the first are named
        named = [f"{name(check.difference.sides.treatment_row)} {_in_short(check)}" for check in rest]
        parts.append(f"It also {'passes' if gate.passed else 'fails'} {some(named, MOST_NAMED)}.")
    return parts


def _about_doubts(gate: Gate) -> list[str]:
    kinds = list(dict.fromkeys(doubt.kind for doubt in gate.doubts))
    if not (closing := gate.closing_doubts):
        return [f"It accepts these doubts: {', '.join(kinds)}."] if kinds else []
    has_faults = any(check.fault for check in gate.checks)
    rest = f" The warnings give {count(len(closing) - 1, 'more doubt')}." if len(closing) > 1 else ""
    aim = "Once you have checked, a doubt can be let through" if has_faults else "If you have checked, it can pass"
    return [
        f"It {'also has' if has_faults else 'has'} a doubt: {closing[0].sentence}{rest}",
        f"{aim} with accept={','.join(kinds)}.",
    ]


def _in_short(check: Check) -> str:
    if check.fault is Fault.UNSEEN:
        return "for what it did not see"
    left_out = differences.what_is_left_out(check.difference)
    return f"in {check.difference.criterion}" + (f" (leaving out {left_out})" if left_out else "")


def _about(check: Check, gate: Gate, treatment: str) -> str:
    difference = check.difference
    baseline, measure = difference.sides.baseline, differences.measure_of(difference.criterion)
    if check.fault is Fault.UNSEEN:
        return f"It did not see all of {treatment} against {baseline}: {differences.unseen(difference)}."
    if check.estimate is None:
        why = differences.why_no_interval(difference)
        return f"{treatment} has no interval against {baseline} in {measure}: {why}."
    if gate.margin is None:
        return f"{treatment} {_worse(check, check.estimate, gate)} {_reach(check)}"
    finding = f"is {'not ' if check.fault else ''}shown to stay above {gate.margin:+g} against {baseline} in {measure}"
    lo, _ = check.estimate.interval(gate.alpha)
    return (
        f"{treatment} {finding}: the difference is {figure(check.estimate.value, signed=True)} on "
        f"{count(check.estimate.n_tasks, 'pull request')}, {differences.basis(difference)}, and could be as low as "
        f"{figure(lo, signed=True)} ({level(gate.alpha)} interval, padded). "
        f"{_what_a_pass_needs(check)}"
    )


def _worse(check: Check, estimate: Estimate, gate: Gate) -> str:
    difference = check.difference
    against = f"{difference.sides.baseline} in {differences.measure_of(difference.criterion)}"
    if difference.direction(gate.alpha) is Direction.BELOW_UNCORRECTED:
        measured = amount(estimate, gate.alpha)
        alone, checks = differences.terms(difference)
        return f"is worse than {against}: {measured}, on {alone} alone, and the {checks} do not overturn that."
    measured = f"{amount(estimate, gate.alpha)}, {differences.basis(difference)}"
    if check.fault:
        return f"is worse than {against}: {measured}."
    allowing = f", allowing for all {len(gate.checks):,} differences" if len(gate.checks) > 1 else ""
    return f"is not shown to be worse than {against}{allowing}: {measured}."


def _what_a_pass_needs(check: Check) -> str:
    if check.fault is None:
        return f"{_tasks_needed(check)} {_reach(check)}"
    return " ".join(
        filter(None, [_answers_needed(check), _tasks_needed(check), differences.left_out(check.difference)])
    )


def _answers_needed(check: Check) -> str | None:
    difference = check.difference
    if check.answers_needed is None or not (difference.shift and difference.shift.sampling):
        return None
    more, unit = check.answers_needed - difference.shift.sampling.depth, difference.shift.sampling.unit
    verb, page = ("rate", "audit") if difference.criterion.rests_on_ratings else ("label", "label")
    return (
        f"To pass at this difference, {verb} about {count(more, f'more {unit}')} of each reviewer, "
        f"{check.answers_needed:,} in all; `samepoint {page}` now draws them."
    )


def _tasks_needed(check: Check) -> str:
    if check.tasks_needed is None:
        return "At this difference, more pull requests would not bring a pass."
    labelled = ", with as large a share checked by people" if check.difference.corrected else ""
    opening = "Otherwise" if check.answers_needed else "At this difference and spread"
    return f"{opening}, a pass needs about {count(check.tasks_needed, 'pull request')}{labelled}."


def _reach(check: Check) -> str:
    return " ".join(filter(None, [_would_catch(check), differences.left_out(check.difference)]))


def _would_catch(check: Check) -> str:
    regression, shift = check.would_catch, check.difference.shift
    if regression is None:
        return "With no spread between pull requests, it cannot be told how large a regression this batch would catch."
    if not regression:
        return "On this batch even an unchanged release would fail four times in five."
    if shift and regression > shift.baseline and not check.fault:
        return "This batch is too small to be sure of catching any regression, even the loss of everything."
    return f"This batch would catch a regression of {figure(regression)} four times in five."
