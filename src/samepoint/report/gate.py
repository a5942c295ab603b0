"""The gate's line: what it decided, what that rested on, and what it could have seen."""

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
    checks = [check for check in gate.checks if check.fault] or gate.checks
    parts = [f"The gate {'passes' if gate.passed else 'fails'} (gate={rule})."]
    if not checks:
        return f"{parts[0]} No reviewer is left to compare with the baseline."
    # What is unseen is the same in each of a treatment's differences, and is said once.
    told = {_about(check, gate, name(check.difference.sides.treatment_row)): check for check in checks}
    parts += list(told)[:MOST_CHECKS]
    if rest := list(told.values())[MOST_CHECKS:]:
        rest.sort(key=lambda check: not differences.left_out(check.difference))  # since only the first are named
        named = [f"{name(check.difference.sides.treatment_row)} {_in_short(check)}" for check in rest]
        parts.append(f"It also {'passes' if gate.passed else 'fails'} {some(named, MOST_NAMED)}.")
    return " ".join(parts)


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
        f"{_tasks_needed(check)} {_reach(check)}"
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


def _tasks_needed(check: Check) -> str:
    if check.tasks_needed is None:
        return "At this difference, more pull requests would not bring a pass."
    labelled = ", with as large a share checked by people" if check.difference.corrected else ""
    return f"At this difference and spread, a pass needs about {count(check.tasks_needed, 'pull request')}{labelled}."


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
