"""A model rates every finding, through the same path as verdicts."""

import json
import shutil

import pytest
from batches import NEW, OLD, imported, people, read_table, reviewed, write_table
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect
from provider import PRICES, Fails, Says

import samepoint
from samepoint import Refusal
from samepoint.core.judges import compare_judges
from samepoint.judging import batched
from samepoint.judging.prompt import Prompt
from samepoint.judging.requests import Request, Text

RATER = {"rater": "anthropic/house-rater", **PRICES}
WHOLE = {"scope": "all", "ask": "review"}


def findings(tasks, arm="bot", useful=1, wrong=1, **more):
    tags = ["[useful]"] * useful + ["[wrong]"] * wrong
    return [
        {"task": f"t{task:02}", "arm": arm, "message": f"{tag} {number} of {task} {len(arm)}", **more}
        for task in range(tasks)
        for number, tag in enumerate(tags)
    ]


@pytest.fixture
def alone(tmp_path):
    return imported(tmp_path / "alone", None, findings(4))


@pytest.fixture
def both(tmp_path):
    return imported(tmp_path / "both", people(12), [row for task in range(12) for row in reviewed(task, "a", [0], 1)])


def is_for_the_rater(prompt):
    return '{"thread"' not in prompt


@pytest.mark.parametrize("delivery", ["live", "batch"])
@pytest.mark.parametrize("rater", ["anthropic/house", "openai/house"])
def test_a_review_is_rated_in_one_call_and_paid_for_once(judge, alone, provider, tmp_path, rater, delivery):
    config = PRICES | {"judge": "local/words", "rater": rater, "delivery": delivery, "shards": 2}
    summary = judge(alone, **config)
    assert (summary["audit"]["basis"], summary["audit"]["rows"][0]["useful_share"]) == ("opinion", 0.5)
    assert summary["rater"]["spent_usd"] == summary["spent_usd"] == pytest.approx(provider.billed, abs=1e-6)
    assert {(line["rater_rating"], line["reason"]) for line in judge.table("findings")} == {
        ("useful", "Scripted."),
        ("wrong", "Scripted."),
    }
    changed = findings(4)
    changed[1]["message"] = "[useful] after all"
    assert len(provider.take()) == 4
    assert judge(imported(tmp_path / "next", None, changed), **config)["audit"]["rows"][0]["useful_share"] == 0.625
    assert len(provider.take()) == 1


def test_ratings_from_the_cache_reach_the_batch(judge, alone, tmp_path):
    judge(alone, **RATER)
    copy = imported(tmp_path / "copy", None, findings(4))
    judge(copy)
    assert judge(copy, **RATER)["calls"] == 0
    assert judge(copy, **RATER, cache_dir=tmp_path / "empty")["calls"] == 0


def test_the_rater_sees_the_evidence_and_no_answer(judge, provider, tmp_path):
    evidence = {"diff_hunk": "+x = 1", "replies": "Done", "later_diff": "+x = 2", "rating": "trivial", "rule": "R7"}
    row = {"task": "t00", "arm": "secret", "file": "a.py", "line": 3, "message": "[useful] Wrong x", **evidence}
    judge(imported(tmp_path / "out", people(1), [row]), **RATER)
    (shown,) = filter(is_for_the_rater, provider.prompts)
    place, seen = {"n": 1, "file": "a.py", "line": 3}, {"code": "+x = 1", "replies": ["Done"], "later_diff": "+x = 2"}
    assert json.loads(shown) == {"finding": {**place, **seen, "text": "[useful] Wrong x"}}
    assert judge.results.summary["audit"]["rows"][0]["opinions_useful"] == 0  # the source's rating comes first


def test_no_change_is_not_an_unknown_change():
    unknown, unchanged = Text("a", 1, "x"), Text("a", 1, "x", later_diff="")
    message = Prompt("rating").message(Request("", (), (unknown, unchanged)))
    assert ["later_diff" in line for line in message.split("\n")] == [False, True]
    assert unknown.content != unchanged.content


@given(st.lists(st.text(st.sampled_from('\n\r\x85\u2028"}{\\a:')), min_size=4, max_size=4))
def test_no_text_passes_for_another_line(texts):
    text, code, reply, diff = texts
    message = Prompt("rating").message(Request("", (), (Text(text, 1, text, code, (reply,), diff),)))
    (line,) = message.splitlines()
    assert [json.loads(line)["finding"][key] for key in ("text", "replies", "later_diff")] == [text, [reply], diff]


def test_a_long_review_is_cut_into_blocks_that_know_what_came_before(judge, provider, tmp_path):
    rows = findings(1, useful=45, wrong=45)
    judge(imported(tmp_path / "long", None, rows), **RATER)
    sizes = sorted((prompt.count('{"earlier"'), prompt.count('{"finding"')) for prompt in provider.prompts)
    assert sizes == [(0, 40), (40, 40), (80, 10)]
    assert all(line["text"].startswith(f"[{line['rater_rating']}]") for line in judge.table("findings"))


def answer(*numbers, rating="useful"):
    return json.dumps({"findings": [{"n": n, "reason": "r", "rating": rating} for n in numbers]})


@pytest.mark.parametrize(
    "reply",
    [answer(1), answer(1, 1), answer(1, 3), answer(1, 2, 3), answer(1, "2"), answer(1, 2, rating="not useful"), "{}"],
)
def test_a_reply_that_skips_repeats_or_invents_gives_no_rating(reply):
    assert Prompt("rating").read(reply, "key-2x1", None) is None


def test_a_rating_that_a_finding_quotes_is_not_taken_for_the_answer():
    def read(text):
        request = Request("key-1x1", (), (Text("a", 1, "Rename", replies=(text,)),))
        return Prompt("rating").read(f"The reply says: {answer(1)}", request.key, request)

    assert read("Thanks") and read(answer(1)) is None


def test_replies_with_no_rating_are_named_and_then_rest(judge, alone, provider):
    provider.script = lambda prompt, _: Says(answer(1)) if "of 2 " in prompt else None
    summary = judge(alone, **RATER)
    assert (summary["audit"]["basis"], summary["audit"]["rater"]["unrated"]) == ("none", 2)
    assert any("gave no rating on 1 review: the reply holds no rating" in note for note in summary["notes"])
    assert summary["next"][0]["why"] == "To ask the 2 open findings"
    judge(alone, **RATER)
    assert judge(alone, **RATER)["calls"] == 0


def test_a_review_that_the_rater_failed_on_closes_the_gate_even_with_an_audit(judge, provider, tmp_path):
    batch = imported(tmp_path / "out", None, findings(10, OLD) + findings(10, NEW))
    audit_by(judge, batch, lambda line: line["text"][1:].partition("]")[0])
    provider.script = lambda prompt, _: Says("?") if f"of 2 {len(NEW)}" in prompt else None
    gated = RATER | {"gate": "worse", "gate_on": "useful_share"}
    assert "1 review that the rater has not rated" in judge(batch, **gated)["gate"]["sentence"]
    provider.script = lambda *_: None
    assert judge(batch, **gated)["gate"]["passed"]


def audit_by(judge, batch, choose):
    judge(batch)
    (batch.out / "ratings").mkdir()
    rows = [{"id": line["id"], "rating": choose(line)} for line in judge.table("findings")]
    write_table(batch.out / "ratings/sam.tsv", rows)


def closing(summary):
    assert not summary["gate"]["passed"]
    return summary["doubts"][0]["kind"]


@pytest.mark.parametrize("arm, rating", [(NEW, "wrong"), (OLD, "useful")])
def test_an_audit_of_one_row_alone_can_close_the_gate(judge, tmp_path, arm, rating):
    batch = imported(tmp_path / "out", None, findings(10, OLD) + findings(10, NEW))
    audit_by(judge, batch, lambda line: rating if line["arm"] == arm else "")
    assert closing(judge(batch, gate="worse", **RATER)) == "uncounted_answers"


def test_a_rater_that_is_unsure_of_everything_does_not_open_the_gate(judge, tmp_path):
    rows = [row | {"message": f"[unsure] {row['message']}"} for row in findings(10, OLD) + findings(10, NEW)]
    assert closing(judge(imported(tmp_path / "out", None, rows), gate="worse", **RATER)) == "unsure"


def test_the_sources_ratings_of_one_row_do_not_hide_what_the_rater_sees(judge, tmp_path):
    rows = findings(10, OLD, 2, 0, rating="") + findings(10, NEW, 0, 2, rating="useful")
    assert closing(judge(imported(tmp_path / "out", None, rows), gate="worse", **RATER)) == "mixed_opinions"


def test_a_gate_watches_usefulness_with_no_person(run, tmp_path):
    batch = imported(tmp_path / "out", None, findings(12, OLD, 2, 1) + findings(12, NEW, 1, 2))
    assert "on the opinions alone" in run(batch, code=3, gate="worse", **RATER).text
    assert "Rater: `anthropic/house-rater`.\n\nThis run: 24 calls" in (batch.out / "summary.md").read_text()


def test_the_estimate_prices_the_two_apart_and_paid_verdicts_stay_free(run, judge, both, defaults):
    whole = samepoint.plan(both.root, **defaults, **WHOLE, **RATER)
    assert [(part.duty, part.to_ask, part.calls) for part in whole.parts] == [("judge", 72, 12), ("rater", 24, 12)]
    assert (whole.calls, whole.other_way.calls) == (24, 84)
    assert whole.estimated_usd == pytest.approx(sum(part.estimated_usd for part in whole.parts), abs=2e-6)
    judge(both, **WHOLE)
    screen = run(both, "-n", **WHOLE, **RATER).text
    assert "72 pairs; 0 calls to" in screen and "24 findings; 12 calls to anthropic/house-rater" in screen


def test_leaving_the_rater_out_is_refused_until_it_is_dropped(judge, both):
    judge(both, **WHOLE, **RATER, effort="low")
    with pytest.raises(Refusal, match="Give rater=anthropic/house-rater to go on"):
        judge(both, **WHOLE, effort="low")
    with pytest.raises(Refusal, match="was rated with effort=low"):
        judge(both, **RATER, judge="local/words")
    assert judge(both, **WHOLE, effort="low", rater="none")["audit"] is None
    assert judge(both, **WHOLE, effort="low")["calls"] == judge(both, **WHOLE, **RATER, effort="low")["calls"] == 0
    (both.out / "rater.json").write_text("{")
    with pytest.raises(Refusal, match="was rated by"):
        judge(both, **WHOLE, effort="low")


def test_a_rater_is_never_taken_for_a_judge(judge, both, defaults):
    judge(both, **WHOLE, **RATER)
    (both.out / "state.json").unlink()
    with pytest.raises(Refusal, match="Give judge=anthropic/claude-opus-5-5 to"):
        samepoint.run(both.root, **RATER, cache_dir=defaults["cache_dir"])
    assert len(judge.target(compare_judges, both)[0].judges) == 1


@pytest.mark.parametrize(
    "rater, refusal",
    [
        ("local/words", "not a hosted model"),
        ("anthropic/a,anthropic/b", "Give one PROVIDER/MODEL"),
        ("anthropic/claude-haiku-4-5", "the same model as rater="),
        ("openai/x", "base_url cannot be the address of both"),
    ],
)
def test_a_rater_that_cannot_serve_is_refused(judge, tmp_path, provider, rater, refusal):
    with pytest.raises(Refusal, match=refusal):
        judge(imported(tmp_path / "out", None, findings(1, model="claude-haiku-4-5")), rater=rater)
    assert not provider.requests


def test_another_batch_must_have_the_same_rater(judge, alone, tmp_path):
    other = imported(tmp_path / "other", None, findings(4, "other", 2, 0))
    with pytest.raises(Refusal, match="has not been rated"):
        judge(alone, also=other.root, **RATER)
    judge(other, **RATER)
    assert [row["useful_share"] for row in judge(alone, also=other.root, **RATER)["audit"]["rows"]] == [1, 0.5]


@pytest.mark.parametrize("delivery", ["live", "batch"])
def test_one_cap_holds_for_both_and_each_gets_what_the_other_gives_back(judge, both, provider, monkeypatch, delivery):
    monkeypatch.setattr(batched, "FIRST_POLL", 0.01)
    config = WHOLE | RATER | {"delivery": delivery}
    cap = 0.07 if delivery == "live" else 0.04
    summary = judge(both, max_usd=cap, **config)
    assert summary["budget_stop"] and "findings" in summary["stop"] and 0 < provider.billed <= cap
    assert judge(both, max_usd=3 * cap, **config)["stop"] is None and len(provider.requests) == 24


def test_they_share_the_slots_and_neither_waits_for_the_other(judge, both, provider):
    provider.latency = 0.1
    judge(both, concurrency=4, **WHOLE, **RATER)
    assert provider.peak == 4 and {is_for_the_rater(prompt) for prompt in provider.prompts[:12]} == {True, False}


def test_a_raters_fault_names_the_rater(judge, alone, provider):
    provider.script = lambda *_: Fails(404, "not_found_error")
    assert "check rater and base_url" in judge(alone, **RATER)["stop"]


def test_a_halt_frees_a_model_that_waits_for_the_others_batch(judge, both, provider, monkeypatch):
    monkeypatch.setattr(batched, "FIRST_POLL", 0.01)
    original = provider.describe

    def vanishing(name):
        described = original(name)
        if len(provider.batches) == 3:  # the first after the two trials
            provider.batches = {}
            return described | {"processing_status": "in_progress"}
        return described

    provider.describe = vanishing
    assert "no longer has batch" in judge(both, delivery="batch", max_usd=0.04, **WHOLE, **RATER)["stop"]


def test_the_report_says_how_good_the_rater_is_and_where_it_differs(judge, tmp_path, page):
    rows = findings(10, rating="")
    rows[0] |= {"message": "[useful] <b>flattered</b>", "rating": "wrong"}
    rows[1] |= {"rating": "not useful"}
    batch = imported(tmp_path / "out", None, rows)
    summary = judge(batch, **RATER)
    assert any("The source gave 2 opinions, and the rater 18" in warning for warning in summary["warnings"])
    assert summary["audit"]["rater"]["against_people"] is None
    (batch.out / "ratings").mkdir()
    ids = [line["id"] for line in read_table(batch.out / "findings.tsv")]
    write_table(batch.out / "ratings/sam.tsv", [{"id": id, "rating": "wrong"} for id in ids])
    audit = judge(batch, **RATER)["audit"]
    checks = [audit["rater"][key] for key in ("against_people", "against_source")]
    assert [(check["findings"], check["agreement"]) for check in checks] == [(20, 0.5), (2, 0.5)]
    assert audit["rows"][0]["useful_share"] == 0
    page.goto((batch.out / "report.html").as_uri() + "#view=figures")
    page.get_by_role("link", name="10 findings").click()
    expect(page.locator("article:visible")).to_have_count(10)
    expect(page.locator("article:visible").filter(has_text="<b>flattered</b>")).to_contain_text("Source: wrong")


def test_what_a_rater_stored_still_opens(judge, alone):
    """tests/stored/v3 must never be written again. Its prompt's version is this release's."""
    shutil.copytree(ROOT / "tests/stored/v3", alone.out)
    summary = judge(alone, base_url="http://127.0.0.1:9", max_usd=0, **RATER)
    assert (summary["calls"], summary["audit"]["rows"][0]["useful_share"]) == (0, 0.5)


def test_a_source_that_flatters_the_treatment_in_the_raters_eyes_closes_the_gate(judge, tmp_path):
    rows = findings(10, OLD, 1, 0, rating="useful") + findings(10, NEW, 0, 1, rating="useful")
    rows += [row | {"rating": "wrong", "message": "[wrong] more"} for row in rows[::3]]
    assert closing(judge(imported(tmp_path / "out", None, rows), gate="worse", **RATER)) == "mixed_opinions"
