"""Every shape in which a reviewer can answer."""

import contextlib
import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samepoint.errors import Refusal
from samepoint.replaying.answers import MOST_FINDINGS, read_answer, reported_cost


def lines(*documents):
    return "".join(f"{json.dumps(document)}\n" for document in documents)


def fenced(findings):
    example = '```json\n[{"message": "An example"}]\n```'
    return f"The form is\n{example}\nand I found:\n```json\n{json.dumps(findings, indent=1)}\n```\nThat is all."


def sarif(findings):
    def result(one):
        place = {"artifactLocation": {"uri": one["file"]}, "region": {"startLine": one["line"]}}
        return {"message": {"text": one["message"]}, "locations": [{"physicalLocation": place}]}

    return {"version": "2.1.0", "runs": [{"results": list(map(result, findings))}]}


def diagnostics(findings):
    return [
        {"message": one["message"], "location": {"path": one["file"], "range": {"start": {"line": one["line"]}}}}
        for one in findings
    ]


def envelope(**inside):
    return {"type": "result", "subtype": "success", "is_error": False, **inside}


SHAPES = {
    "object": lambda found: json.dumps({"findings": found}, ensure_ascii=False),
    "list": lambda found: json.dumps(found, indent=2),
    "fenced block": fenced,
    "sarif": lambda found: lines(sarif(found)),
    "rdjson": lambda found: lines({"source": {"name": "lint"}, "diagnostics": diagnostics(found)}),
    "rdjsonl": lambda found: lines(*diagnostics(found)) or "[]",
    "structured output": lambda found: lines(envelope(result="Done.", structured_output={"findings": found})),
    "text of a result": lambda found: lines(envelope(result=fenced(found))),
    "response": lambda found: lines({"response": json.dumps(found), "stats": {}}),
    "events on lines": lambda found: lines({"type": "system"}, envelope(result=json.dumps(found))),
    "events in a list": lambda found: lines([{"type": "system"}, envelope(result=json.dumps(found))]),
}
PIECES = ["```json", "```", "\n", '"', "\\", "{0}", "{{", "[", "]", "}", " ", "é", "\u2028", "😀", "error"]
MESSAGES = st.lists(st.sampled_from(PIECES), max_size=6).map(lambda pieces: f"A{''.join(pieces)}z")
FINDING = {"file": st.sampled_from(["a.py", "src/é 1.py"]), "line": st.integers(1, 9999), "message": MESSAGES}
FINDINGS = st.lists(st.fixed_dictionaries(FINDING), max_size=3)


def read(text):
    return [{"file": one.file, "line": one.line, "message": one.text} for one in read_answer(text).findings]


@given(FINDINGS)
def test_every_shape_gives_the_findings_that_were_written(findings):
    assert {name: read(shape(findings)) for name, shape in SHAPES.items()} == dict.fromkeys(SHAPES, findings)


@given(FINDINGS, st.floats(0, 1, exclude_max=True))
def test_an_answer_that_is_cut_short_is_never_a_review(findings, share):
    for name in sorted(SHAPES.keys() - {"rdjsonl", "fenced block"}):  # what begins these is an answer too
        text = SHAPES[name](findings).rstrip()
        with pytest.raises(Refusal):
            read_answer(text[: int(share * len(text))])


def test_an_example_does_not_stand_in_for_a_last_block_that_is_cut_short():
    text = fenced([{"message": "Real"}])
    for end in range(text.rindex("```json") + len("```json"), text.rindex("```") + 2):
        with pytest.raises(Refusal, match="not whole"):
            read_answer(text[:end])


KEYS = """findings message file line start_line end_line cost_usd total_cost_usd runs results diagnostics location
source result response structured_output is_error subtype error""".split()
ODD = st.sampled_from([None, True, False, 0, 7, -1, 2.5, 10**400, math.inf, math.nan, "", "7", "\n", "x", "[]"])
ANYTHING = st.recursive(
    ODD,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=5,
)
NEARLY = st.dictionaries(st.sampled_from(KEYS[2:6]), ODD, max_size=2).map(lambda odd: {"message": "m", **odd})


@given(ANYTHING, NEARLY, ODD)
def test_any_json_is_read_or_refused_and_a_cost_is_a_sum_of_money(anything, finding, cost):
    for document in (anything, [finding], {"findings": [], "cost_usd": cost}, envelope(total_cost_usd=cost)):
        text = json.dumps(document).replace("Infinity", "1e999")
        costs = [reported_cost(text)]
        with contextlib.suppress(Refusal):
            costs.append(read_answer(text).cost_usd)
        assert all(one is None or (math.isfinite(one) and one >= 0) for one in costs)


@pytest.mark.parametrize(
    "text, cause",
    [
        (" \n", "no answer"),
        ("No problems found.", "not JSON: `No problems found"),
        ("{}", "does not fit"),
        ("null", "does not fit"),
        ('{"findings": null}', "does not fit"),
        ('[{"file": "a.py", "line": 3}]', "at findings.0, 'message'"),
        ('[{"message": "m", "line": "near the top"}]', "at findings.0.line"),
        ("[]\n[]", "several JSON values"),
        ('{"findings": [], "error": "quota"}', "the error `quota`"),
        ('{"error": {"message": "quota"}}', "the error .*quota"),
        ('{"is_error": true, "subtype": "success", "result": "[]"}', "it failed"),
        ('{"subtype": "error_max_turns", "result": "[]"}', "error_max_turns"),
        ('{"status": "Timed_out", "findings": []}', "the status `Timed_out`"),
        ('{"findings": [], "errors": ["busy"]}', "the errors .*busy"),
        ('{"findings": [{"message": "m"}], "success": false}', "the success `False`"),
        ('{"is_error": 1, "result": "[]"}', "it failed"),
        ('{"subtype": "errored", "result": "[]"}', "the subtype `errored`"),
        ('{"findings": [], "status": "skipped"}', "the status `skipped`"),
        ('{"findings": [], "n_findings": 3}', "the n_findings `3`"),
        ('{"is_error": false, "result": ""}', "no answer"),
        ('{"runs": [{"results": [], "invocations": [{"executionSuccessful": false}]}]}', "the tool failed"),
        pytest.param("[" * 100_000, "nested deeper", id="deep"),
        pytest.param(json.dumps([{"message": "m"}] * (MOST_FINDINGS + 1)), "limit of 10,000", id="too many"),
    ],
)
def test_a_failure_is_refused_with_its_cause_and_is_no_empty_review(text, cause):
    with pytest.raises(Refusal, match=cause):
        read_answer(text)


@pytest.mark.parametrize(
    "place, line, spans",
    [
        ({"line": "12"}, 12, []),
        ({"line": 0}, None, []),
        ({"line": None}, None, []),
        ({"line": "\n"}, None, []),
        ({"start_line": 3, "end_line": 9}, 3, [(3, 9)]),
        ({"start_line": 3, "line": 9}, 9, [(3, 9)]),
    ],
)
def test_a_finding_is_on_a_line_a_range_or_neither(place, line, spans):
    (finding,) = read_answer(lines([{"message": "m", **place}])).findings
    assert (finding.line, [span[1:] for span in finding.spans]) == (line, spans)


def test_further_keys_of_a_finding_are_its_attributes():
    (finding,) = read_answer(lines([{"message": "m", "Severity": "high", "fix": {"text": "x"}}])).findings
    assert dict(finding.details.attributes) == {"severity": "high"}


@pytest.mark.parametrize(
    "answer, cost",
    [
        ([], None),
        ({"findings": [], "cost_usd": 10**400}, None),
        ({"findings": [], "cost_usd": 0}, 0),
        (envelope(structured_output={"findings": [], "cost_usd": 9}, total_cost_usd=0.25), 0.25),
        (envelope(structured_output={"findings": [], "cost_usd": 0.5}), 0.5),
    ],
)
def test_the_cost_is_the_agents_own_or_else_the_answers(answer, cost):
    assert read_answer(lines(answer)).cost_usd == cost
