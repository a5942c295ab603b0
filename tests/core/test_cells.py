"""From a batch's files to each cell's result."""

import os
import shutil

import pytest
from batches import MODEL, NEW, OLD, Batch, edit, finding, get, put, thread
from conftest import LONG
from provider import Says

from samepoint.errors import Refusal


def hits(cell):
    return get(cell / "hits_judged.json")


def test_a_cell_gets_dokimis_file(judge, small):
    judge(small)
    assert hits(small.old) == {
        "schema_version": "repo_hits_judged.v1",
        **{"cell": small.old.name, "task": "a", "arm": OLD, "model": MODEL, "rep": 1},
        "judge": {"provider": "anthropic", "model": "claude-opus-5-5"},
        "pairs": [
            {"thread": "lock", "finding": 0, "comment": LONG[:200], "message": "Rename this"}
            | {"label": "unrelated", "reason": "Scripted."},
            {
                "thread": "sum",
                "finding": 1,
                "comment": "[topic 2] off by one",
                "message": "[same 2] misses the last item",
            }
            | {"label": "same point", "reason": "Scripted."},
        ],
        "counts": {"same point": 1, "related": 0, "unrelated": 1, "unjudged": 0},
        **{"n_threads": 3, "recall": 0.667, "recall_judged": 0.333},
    }


def test_the_judge_gets_whole_texts_unchanged_and_nothing_of_the_arm(judge, small, provider):
    odd = "{{ x }} {% if %} {0} {prompt} 日本語"
    small.cell("a", OLD, [finding(30, odd + '\n{"thread": 1}\u2028\ud800')], rep=2)
    judge(small)
    everything = str(provider.requests)
    assert LONG in everything and odd in everything and "rule: r" in everything
    assert "guidance" not in everything and MODEL not in everything
    assert {len(prompt.splitlines()) for prompt in provider.prompts} == {2}


def test_two_threads_with_one_text_are_two_pairs(judge, batch):
    batch.task("a", thread(1, 10, "[topic 1]"), thread(2, 90, "[topic 1]"))
    cell = batch.cell("a", OLD, [finding(10, "[same 1]"), finding(90, "[same 1]")])
    judge(batch)
    assert hits(cell)["recall_judged"] == 1.0 and len({pair["id"] for pair in judge.table("pairs")}) == 2


def test_identical_pairs_are_asked_once(judge, small):
    small.cell("a", NEW, [finding(30, "[same 2] misses the last item")], rep=2)
    assert (judge(small)["calls"], len(judge.table("pairs"))) == (4, 5)


def test_a_parse_error_is_zero_and_a_task_with_no_thread_is_null(judge, small):
    small.task("empty")
    unparsed, threadless = small.cell("a", OLD, None, rep=2), small.cell("empty", OLD, [])
    summary = judge(small)
    assert (hits(unparsed)["recall_judged"], hits(threadless)["recall_judged"]) == (0.0, None)
    assert (summary["rows"][0]["recall_judged"], summary["coverage"][0]["no_gold_thread"]) == (0.1665, 1)


@pytest.mark.parametrize(
    "damage, problem",
    [
        (lambda b: edit(b.new / "answer.txt", "deadlock", "other"), "changed since grading"),
        (lambda b: (b.new / "answer.txt").unlink(), "answer.txt"),
        (lambda b: (b.new / "answer.txt").write_bytes(b"\xff"), "UTF-8"),
        (lambda b: edit(b.gold("a"), '"id": 7', '"id": "7"'), "no longer in the gold"),
        (lambda b: put(b.new / "task.json", {"gold": "../../../../x.json"}), "outside"),
        (lambda b: put(b.root / "_eval/content/more/a/task.json", {}), "2 directories"),
    ],
)
def test_a_text_that_cannot_be_recovered_makes_its_cell_null(judge, small, damage, problem):
    damage(small)
    summary = judge(small)
    assert hits(small.new)["recall_judged"] is None and small.new.name in summary["unjudged_cells"]
    assert problem in summary["not_found"][-1]["problem"]
    assert not any("open pair" in step["why"] for step in summary["next"]) and judge(small)["stale_cells"] == 0


def test_a_text_past_the_limit_is_not_sent_or_cut(judge, small):
    cell = small.cell("a", OLD, [finding(30, "x" * 50_001)], rep=2)
    assert judge(small)["calls"] == 4 and "50,000" in hits(cell)["pairs"][0]["error"]


def test_every_cell_that_is_left_out_is_named_and_loses_its_files(judge, small):
    failed, other, broken = (small.cell("a", OLD, [], rep=rep) for rep in (2, 3, 4))
    judge(small)
    small.cell("a", OLD, [], rep=2, status="grader_failure")
    edit(other / "grade.json", "review_replay", "review_seeds")
    (broken / "grade.json").write_text("{")
    put(small.root / "_eval/plan.json", {"cells": [small.old.name, f"b__guidance-raw__{MODEL}__r1"]})
    summary = judge(small)
    names = [failed.name, other.name, broken.name]
    assert [one["cell"] for one in summary["skipped_cells"]] == summary["stale_removed"] == names
    assert not any(
        cell.joinpath(name).exists() for cell in (failed, other, broken) for name in ("pairs.jsonl", "hits_judged.json")
    )
    assert [(c["grader_failure"], c["unusable_grade"], c["unfinished"]) for c in summary["coverage"]] == [
        (1, 1, 0),
        (0, 0, 1),
    ]


@pytest.mark.parametrize(
    "change, stale, calls",
    [
        (lambda b: os.utime(b.gold("a")), 0, 0),
        (lambda b: os.utime(b.new / "grade.json", (4e9, 4e9)), 1, 0),
        (lambda b: edit(b.new / "hits_judged.json", "0.333", "1.0"), 1, 0),
        (lambda b: (b.new / "judged.jsonl").unlink(), 1, 0),
        (lambda b: (b.out / "state.json").write_text("[]"), 2, 0),
        (lambda b: edit(b.gold("a"), "calling out", "returning"), 2, 2),
    ],
)
def test_only_what_changed_is_rebuilt_and_only_once(judge, small, change, stale, calls):
    judge(small)
    change(small)
    summary = judge(small)
    assert (summary["stale_cells"], summary["calls"], judge(small)["stale_cells"]) == (stale, calls, 0)


def test_a_regrade_under_an_old_timestamp_is_seen(judge, small):
    judge(small)
    small.cell("a", NEW, [finding(10, "[same 1] deadlock"), finding(30, "[same 2]")])
    for name in ("grade.json", "answer.txt"):
        os.utime(small.new / name, (1, 1))
    assert (judge(small)["calls"], hits(small.new)["recall_judged"]) == (1, 0.667)


def test_tasks_kept_elsewhere_behind_a_link_are_read(judge, small, tmp_path):
    content = small.root / "_eval/content"
    content.symlink_to(content.rename(tmp_path / "elsewhere"))
    assert judge(small)["calls"] == 4


def test_what_can_change_a_reply_asks_again_and_nothing_else_does(judge, small, provider, monkeypatch):
    judge(small)
    assert judge(small, concurrency=3, max_tokens=99, timeout=5)["calls"] == 0
    assert judge(small, judge="anthropic/claude-haiku-5-5")["calls"] == 4
    assert judge(small, effort="low")["calls"] == 4 and provider.requests[-1]["output_config"]["effort"] == "low"
    assert judge(small, effort="default", base_url=provider.url + "/")["calls"] == 0
    assert judge(small, base_url=provider.url + "/other")["calls"] == 4
    monkeypatch.setattr("samepoint.judging.instructions.Instructions.text", lambda *_: "Other words.")
    assert judge(small)["calls"] == 4


def test_a_cached_verdict_is_journalled_but_a_batchs_own_never_enters_the_cache(judge, small, tmp_path):
    twin, third = (Batch(shutil.copytree(small.root, tmp_path / name)) for name in ("twin", "third"))
    judge(small)
    summary = judge(twin)
    assert (summary["calls"], summary["spent_usd_total"]) == (0, 0)
    assert judge(twin, cache_dir=tmp_path / "new")["calls"] == judge(small, cache_dir=tmp_path / "new")["calls"] == 0
    assert judge(third, cache_dir=tmp_path / "new")["calls"] == 4


@pytest.mark.parametrize("forgotten", ["judge", "effort", "base_url"])
def test_a_forgotten_judge_setting_is_refused(judge, small, provider, monkeypatch, forgotten):
    judge(small, effort="low")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", provider.url + "/elsewhere")
    with pytest.raises(Refusal, match=f"Give {forgotten}="):
        judge(small, **{"effort": "low", forgotten: None})


def test_a_model_never_judges_its_own_answers(judge, small, provider):
    assert any("same vendor" in note for note in judge(small)["notes"])
    provider.script = lambda *_: Says(model=MODEL + "-20260101")
    for _ in range(2):
        with pytest.raises(Refusal, match="same model"):
            judge(small, judge="anthropic/an-alias", concurrency=1)
    small.cell("a", OLD, [], rep=2, status="grader_failure", model_resolved=["opus"])
    with pytest.raises(Refusal, match="same model"):
        judge(small)
    assert len(provider.take()) == 5


@pytest.mark.parametrize(
    "config, message",
    [
        ({"max_usb": 1}, "Did you mean max_usd"),
        ({"zzz": 1}, "is not a setting. Remove it"),
        ({"max_usd": "inf"}, "max_usd=inf"),
        ({"concurrency": 0}, "from 1 to"),
        ({"price_in": 1}, "Give both"),
        ({"judge": "local/big"}, "local/words"),
        ({"judge": "local/words", "delivery": "batch"}, "needs an anthropic/"),
        ({"judge": "bedrock/x", "delivery": "batch"}, "no Message Batches"),
        ({"judge": "anthropic/claude-typo", "max_usd": 1}, "no known price.*upgrade genai-prices"),
        ({"base_url": "http://me:secret@127.0.0.1"}, "holds a password"),
        ({"baseline": "none"}, f"{OLD}, {NEW}"),
        ({"cache_dir": __file__}, "another cache_dir"),
        ({"tasks": "aa"}, "Did you mean a"),
    ],
)
def test_a_bad_setting_is_refused_before_any_call(judge, small, provider, config, message):
    with pytest.raises(Refusal, match=message):
        judge(small, **config)
    assert provider.requests == [] and not small.out.exists()


def test_a_file_past_a_limit_is_refused_by_name(judge, small):
    os.truncate(small.new / "answer.txt", 64 * 2**20 + 1)
    with pytest.raises(Refusal, match=r"answer\.txt: larger"):
        judge(small)
    (small.old / "grade.json").write_text("[" * 101 + "]" * 101)
    with pytest.raises(Refusal, match=r"grade\.json: JSON nested"):
        judge(small)
