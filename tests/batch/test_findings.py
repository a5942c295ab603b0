import json
import re

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

from samepoint.batch.findings import cut, graders_cut, normalise_path, parse_findings, parse_line
from samepoint.batch.matching import accept, candidates
from samepoint.batch.models import same_model
from samepoint.records import Finding, Thread
from samepoint.storage.files import too_deep

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)
objects = st.dictionaries(st.sampled_from(["file", "line", "message", "rule", "evidence"]), values)
prose = st.text().filter(lambda text: "`" not in text)


def fenced(value):
    return "```json\n" + json.dumps(value).replace("`", "\\u0060") + "\n```"


def depth(value):
    if not isinstance(value, list | dict):
        return 0
    return 1 + max(map(depth, value.values() if isinstance(value, dict) else value), default=0)


@given(prose, st.lists(objects | values), prose)
def test_findings_are_the_objects_of_the_last_block_in_order(before, items, after):
    found = parse_findings(fenced([{"message": "earlier"}]) + before + fenced(items) + after)
    assert [graders_cut(one) for one in found] == [cut(item.get("message")) for item in items if isinstance(item, dict)]


@given(st.lists(st.sampled_from(["```json", "```", "[", "]", "{", "}", '"', "\\", "1", ",", " "])).map("".join))
def test_a_sound_last_block_is_read_whatever_closed_blocks_precede_it(junk):
    found = parse_findings(f"```json {junk.replace('`', '')}``` " + fenced([{"message": "m"}]))
    assert [one.text for one in found] == ["m"]
    assert parse_findings(junk) is None or "```json" in junk


@given(values, st.integers(95, 102))
def test_depth_counts_brackets_outside_strings_only(value, wrapping):
    assert too_deep("[" * wrapping + json.dumps(value) + "]" * wrapping) == (wrapping + depth(value) > 100)


@pytest.mark.parametrize(
    "answer",
    [
        "[]",
        "```\n[]\n```",
        "```JSON\n[]\n```",
        "```json\n[]",
        fenced([]) + fenced({}),
        '```json\n[{"message": "```"}]\n```',
    ],
)
def test_what_the_grader_cannot_parse_is_a_parse_error_here_too(answer):
    assert parse_findings(answer) is None


def test_a_block_nested_too_deep_is_skipped():
    assert len(parse_findings(fenced([{}]) + "```json" + "[" * 5000 + "]" * 5000 + "```")) == 1


def test_the_full_text_has_message_rule_and_evidence():
    first, second = parse_findings(fenced([{"message": "m", "rule": "r", "evidence": 0}, {"message": 0, "rule": ""}]))
    assert (first.text, second.text, graders_cut(second)) == ("m\nrule: r\nevidence: 0", "", "0")


def test_paths_and_lines_are_read_as_the_grader_reads_them():
    paths = ["a/repo/b.py", "repo/b.py", "/./b.py", " ././x\\y ", "/eval/run/workspace/z", None]
    assert list(map(normalise_path, paths)) == ["b.py", "repo/b.py", "./b.py", "x/y", "z", ""]
    assert list(map(parse_line, [" 7 ", 5.9, True, "0", "1_0"])) == [7, 5, 1, 0, 10]
    assert set(map(parse_line, [0, None, "5.0", "L12", [3], float("nan"), float("inf")])) == {None}


def credited(threads, lines):
    threads = [Thread(name, "a", line, "") for name, line in threads]
    accepted = accept(candidates(threads, [Finding("a", line, "") for line in lines], 5))
    return [(threads[one.thread].id, one.finding) for one in accepted]


def test_matching_is_greedy_and_orders_numbers_before_strings():
    assert credited([(1, 10), (2, 15)], [11, 6]) == [(1, 0)]
    assert credited([("2", 10), ("10", 10), (10, 10), (2, 10)], [10, 10, 10, 10**400]) == [(2, 0), (10, 1), ("10", 2)]


@pytest.mark.parametrize(
    "first, second, same",
    [
        ("opus", "eu.anthropic.claude-opus-4-1-20250805-v1:0", True),
        ("opus[1m]", "claude-3-opus-20240229", True),
        ("claude-opus-4-1", "vertex_ai/claude-opus-4-1@20250805", True),
        ("claude-opus-4-1", "arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-opus-4-1-v1:0", True),
        ("claude-opus-4-6", "us.anthropic.claude-opus-4-6-v1", True),
        ("gpt-4o", "openrouter/openai/gpt-4o-2024-08-06", True),
        ("claude-opus-4.1", "claude-opus-4-1", True),
        ("foo-latest", "foo:free", True),
        ("gpt-4o-2024-05-13", "gpt-4o-2024-08-06", False),
        ("claude-opus-4-1", "claude-opus-4-5", False),
        ("acme/opus", "opus", False),
        ("sonnet", "claude-opus-4-1", False),
        ("acme/coder-7b", "coder-7b", False),
    ],
)
def test_names_of_one_model_are_recognised(first, second, same):
    assert same_model(first, second) is same_model(second, first) is same


def test_no_pattern_repeats_a_group_possessively():
    """Before 3.11.5 Python matches those wrongly, and Debian 12 has 3.11.2. An atomic group does the same job."""
    sources = (ROOT / "src").rglob("*.py")
    assert [path.name for path in sources if re.search(r"\)[*+?]\+", path.read_text())] == []
