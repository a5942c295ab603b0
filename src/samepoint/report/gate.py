"""The gate's line: what it decided, what that rested on, and what it could have seen."""

from samepoint.analysis.by_matching.ranking import Basis
from samepoint.analysis.gate import Check, Fault, Gate
from samepoint.report.reasons import Namer, amount
from samepoint.wording import count, figure, some

MOST_CHECKS = 3
MOST_NAMED = 8


def gate_sentence(gate: Gate, name: Namer) -> str:
    rule = "worse" if gate.margin is None else f"{gate.margin:g}"
    checks = [check for check in gate.checks if check.fault] or gate.checks
    parts = [f"The gate {'passes' if gate.passed else 'fails'} (gate={rule})."]
    parts += [_about(check, gate, name(check.treatment)) for check in checks[:MOST_CHECKS]]
    if rest := len(checks[MOST_CHECKS:]):
        parts.append(f"So too for {count(rest, 'more arm')}.")
    return " ".join(parts if checks else [*parts, "No arm is left to compare with the baseline."])


def _about(check: Check, gate: Gate, treatment: str) -> str:
    baseline, names = gate.baseline, some(check.names, MOST_NAMED)
    if check.fault is Fault.NOT_COMPARED:
        return f"{treatment} cannot be compared: {baseline} has no cell with its model."
    if check.fault is Fault.UNJUDGED:
        return f"{treatment} and {baseline} have {count(len(check.names), 'review')} not fully judged: {names}."
    if check.fault is Fault.LACKS_TASKS:
        return f"{treatment} lacks {count(len(check.names), 'task')} that {baseline} has: {names}."
    if check.fault is Fault.NO_INTERVAL or not check.difference or not check.measure:
        return (
            f"{treatment} has no interval against {baseline}: that needs two shared tasks, and locations or scope=all."
        )
    if gate.margin is None:
        finding = "is worse than" if check.fault else "is not shown to be worse than"
    else:
        finding = f"is {'not ' if check.fault else ''}shown to stay above {gate.margin:+g} against"
    basis = "on the judge and the labels" if check.basis is Basis.LABELS else "on the judge alone"
    measured = f"{check.measure.in_prose} differs by {amount(check.difference, gate.alpha)}, {basis}"
    return f"{treatment} {finding} {baseline}: {measured}. {_reach(check.would_catch)}"


def _reach(regression: float | None) -> str:
    if regression is None:
        return "With no spread between tasks, it cannot be told how large a regression this batch would catch."
    if not regression:
        return "On this batch even an unchanged release would fail four times in five."
    return f"This batch would catch a regression of {figure(regression)} four times in five."
