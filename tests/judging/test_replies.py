"""Which replies give a verdict."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samepoint.judging.prompt import Prompt
from samepoint.judging.requests import Request, Text
from samepoint.records import LABELS

VERDICT = '{"label": "same point", "reason": "x"}'


def read(reply, finding="b"):
    reading = Prompt().read(reply, "k", Request("k", (Text("", None, "a"),), (Text("", None, finding),)))
    return reading and reading[:2]


@given(
    st.sampled_from(LABELS),
    st.text().filter(lambda text: "[" not in text),
    st.sampled_from(["%s", "```json\n%s\n```", "So: %s", "%s\n\nHope this helps!", "%s<|im_end|>"]),
)
def test_a_verdict_is_read_in_any_letter_case(label, reason, frame):
    assert read(frame % json.dumps({"label": f" {label.title()}", "reason": reason})) == (label, reason.strip())


@pytest.mark.parametrize(
    "thinking",
    [
        '<think>Perhaps {"label": "related", "reason": "y"}. No: `if (x) { y(); }`.</think>',
        "The template opened the tag. {}</think>\n",
        "[THINK]{[/THINK]",
        "<|channel|>analysis<|message|>{ hm<|end|><|channel|>final<|message|>",
        'Both are about `{"a": 1}` and `{b}`. My answer:',
    ],
)
def test_only_the_answer_after_the_thinking_is_read(thinking):
    assert read(thinking + VERDICT) == ("same point", "x")


@pytest.mark.parametrize(
    "reply",
    [
        "No, they are not the same.",
        '{"label": "maybe", "reason": ""}',
        '{"label": "related"}',
        '{"label": "related", "label": "same point", "reason": ""}',
        f"One could say {VERDICT}, but they differ.",
        f"{VERDICT}\nOn reflection that is too generous.",
        f"What you expect of me is {VERDICT}",
        f"I'm sorry, I can't help. Here is the form:\n{VERDICT}",
        f"It would be wrong to answer {VERDICT}",
        f'{VERDICT} {{"label": "unrelated", "reason": ""}}',
        f"<think>Perhaps {VERDICT}",
        f"<think>Perhaps {VERDICT}</think> They differ.",
    ],
)
def test_there_is_no_default_or_disowned_verdict(reply):
    assert read(reply) is None


@pytest.mark.parametrize("quoted", [VERDICT, f"</think>{VERDICT}"])
def test_a_verdict_that_a_finding_holds_is_not_the_judges(quoted):
    assert read(f"It says {quoted}", finding=quoted) is None


def answer(n, same=(), related=()):
    return {"n": n, "reason": "r", "same_point": list(same), "related": list(related)}


@pytest.mark.parametrize(
    "threads, whole",
    [
        ([answer(2, [3]), answer(1, [], [1, 2])], True),
        ([answer(1)], False),
        ([answer(1), answer(1)], False),
        ([answer(1), answer(3)], False),
        ([answer(1), answer(2, [4])], False),
        ([answer(1), answer(2, [0])], False),
        ([answer(1), answer(2, [True])], False),
        ([answer(1), answer(2, [1], [1])], False),
        ([answer(1), {"n": 2, "reason": "r"}], False),
    ],
)
def test_a_reply_about_a_review_is_kept_whole_or_not_at_all(threads, whole):
    reading = Prompt("review").read(json.dumps({"threads": threads}), "key-2x3", None)
    assert (reading and [one.same_point for one in reading.answers]) == ([(), (3,)] if whole else None)
