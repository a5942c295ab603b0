"""What a difference did not see is named, and fails the gate or is said beside it."""

import pytest
from batches import NEW, OLD, bots, imported, label_reviews, people, put, reviewed, write_table
from releases import WIDE, only, twins

from samepoint.errors import Refusal


@pytest.mark.parametrize(
    "rows, unseen",
    [
        (twins(4, ["old"]) + twins(3, ["new"]), ["t03"]),
        (twins(3, rep=1) + twins(2, ["new"], rep=2), ["t02 rep 2"]),
        (twins(3, rep=1) + twins(3, ["old"], rep=2), []),
        (twins(3, ["old"]) + twins(4, ["new"]), []),
        (twins(3, model="a") + twins(3, ["old"], model="b"), ["b"]),
        (twins(3, ["old"], model="a") + twins(3, ["new"], model="b"), []),
    ],
    ids=["a task", "a rep", "fewer reps throughout", "a task of its own", "a model", "a new model"],
)
def test_what_the_treatment_lacks_is_unseen_and_fails_the_gate(judge, tmp_path, rows, unseen):
    summary = judge(imported(tmp_path / "b", people(4), rows), gate="worse", **WIDE)
    assert (only(summary)["unseen"], summary["gate"]["passed"]) == (unseen, not unseen)


def test_a_further_batch_with_only_the_good_reps_is_unseen_and_one_with_other_tasks_is_not(judge, tmp_path):
    first = imported(tmp_path / "first", people(4), twins(3))
    picked = imported(tmp_path / "picked", people(4), twins(2))
    others = imported(tmp_path / "others", people(4), [row for row in twins(4) if row["task"] == "t03"])
    for batch in (picked, others):
        judge(batch, **WIDE)
    assert only(judge(first, also=picked.root, **WIDE))["unseen"] == ["t02 rep 1 in a further batch"]
    assert only(judge(first, also=others.root, **WIDE))["unseen"] == []


@pytest.mark.parametrize(
    "name, text, unseen",
    [
        ("crashed.csv", "task,message\n", ["t00", "t01"]),
        ("crashed/t00.sarif", '{"version": "2.1.0", "runs": [{}]}', ["crashed/t00", "t01"]),
    ],
)
def test_an_export_that_gives_no_review_is_an_arm_that_lacks_every_task(judge, load, tmp_path, name, text, unseen):
    (export := tmp_path / name).parent.mkdir(exist_ok=True)
    export.write_text(text)
    threads, findings = write_table(tmp_path / "t.tsv", people(2)), write_table(tmp_path / "f.tsv", twins(2))
    batch = load("table", "--threads", threads, "--findings", findings, export)
    assert "The export of crashed gives no review" in load.said
    summary = judge(batch, gate="worse", **WIDE)
    crashed = only(summary, "crashed")
    assert (crashed["unseen"], crashed["delta"], crashed["lost"]) == (unseen, None, None)
    assert not summary["gate"]["passed"]
    assert judge(batch, gate="worse", arms="new", accept="nothing_to_lose", **WIDE)["gate"]["passed"]


FAILED = {"invocations": [{"executionSuccessful": False}]}
FOUND = {"results": [{"message": {"text": "a"}}]}
ABORTED = {"invocations": [{"executionSuccessful": True, "toolExecutionNotifications": [{"level": "error"}]}]}


@pytest.mark.parametrize(
    "failure",
    [{}, FAILED | {"results": []}, ABORTED | {"results": []}, FAILED | {"results": [{"message": {"text": "a"}}]}],
)
def test_a_failed_run_of_the_baselines_tool_is_unseen(judge, load, tmp_path, failure):
    for arm in ("old", "new"):
        for task in range(3):
            run = failure if (arm, task) == ("old", 2) else {"results": []}
            put(tmp_path / arm / f"t{task:02}.sarif", {"version": "2.1.0", "runs": [run]})
    batch = load(
        "table", "--threads", write_table(tmp_path / "t.tsv", people(3)), "--findings", *tmp_path.glob("*/*.sarif")
    )
    assert only(judge(batch, **WIDE))["unseen"] == ["old/t02"]


def test_the_gate_says_how_many_tasks_only_the_treatment_has(judge, tmp_path):
    batch = imported(tmp_path / "b", people(5), twins(3, ["old"]) + twins(5, ["new"]))
    assert "leaves out 2 pull requests that old lacks" in judge(batch, gate="worse", **WIDE)["gate"]["sentence"]


def test_what_is_left_out_is_said_of_the_last_of_many_treatments(judge, tmp_path):
    batch = imported(tmp_path / "b", people(5), twins(3, ["old", *"abcdef"]) + twins(5, ["zed"]))
    judge(batch, gate="worse", gate_on="f1,recall", accept="nothing_to_lose", **WIDE)
    assert "zed in f1 (leaving out 2 pull requests that old lacks)" in (batch.out / "summary.md").read_text()


def test_the_gate_counts_the_tasks_with_no_comment_and_the_comments_with_no_value(judge, tmp_path):
    threads = [row | {"severity": ""} if row["task"] == "t00" else row for row in people(4)]
    batch = imported(tmp_path / "b", threads, twins(6))
    sentence = judge(batch, gate="worse", gate_on="severity:Critical", accept="partial", **WIDE)["gate"]["sentence"]
    assert "leaves out 2 pull requests with no person's comment and 3 comments with no severity." in sentence


def test_no_selection_makes_a_treatment_vanish(judge, tmp_path):
    late = [row for row in twins(4, ["late"], model="b") if row["task"] > "t01"]
    batch = imported(tmp_path / "b", people(4), twins(4, model="a") + late)
    assert only(judge(batch, tasks="t00,t01", **WIDE), "late")["unseen"] == ["t00", "t01"]
    with pytest.raises(Refusal, match="arms=late: models= leaves it no review"):
        judge(batch, models="a", arms="new,late", **WIDE)


def test_a_grade_that_names_no_grader_in_both_arms_is_unseen(judge, batch):
    for arm in (OLD, NEW):
        batch.pattern("a", arm, "s")
        put(batch.pattern("b", arm, "s") / "grade.json", {})
    assert len(only(judge(batch), NEW)["unseen"]) == 2


@pytest.mark.parametrize("scope", ["credited", "file"])
def test_a_slice_that_the_scope_cannot_pair_is_null_and_unseen(judge, tmp_path, scope):
    threads = [row | {"file": "a.py" if row["severity"] == "Low" else "", "line": 1} for row in people(3)]
    batch = imported(tmp_path / "b", threads, twins(3, file="a.py", line=1))
    difference = only(judge(batch, scope=scope, baseline="old", gate_on="severity:Critical"))
    assert (difference["delta"], len(difference["unseen"])) == (None, 3)


@pytest.mark.parametrize("flattered, passed", [("new", False), (None, True)])
def test_labels_that_stopped_counting_fail_the_gate_only_if_they_show_flattery(judge, tmp_path, flattered, passed):
    batch = bots(tmp_path / "b", {"old": 0.7, "new": 0.05 if flattered else 0.7}, flattered=flattered)
    label_reviews(judge, batch, 10)
    judge(batch, **WIDE)
    labelled = next(pair["task"] for pair in judge.table("pairs") if pair["label"])
    gate = judge(batch, gate="worse", skip_tasks=labelled, **WIDE)["gate"]
    assert (gate["basis"], gate["passed"]) == ("judge", passed)
    assert "do not count yet" in gate["sentence"]


def test_an_arm_that_was_planned_and_never_ran_fails_the_gate(judge, batch):
    for task in "ab":
        batch.pattern(task, OLD, "s")
        batch.pattern(task, NEW, "s")
    put(batch.root / "_eval/plan.json", {"cells": [f"{task}__third__claude-sonnet-5-5__r1" for task in "ab"]})
    summary = judge(batch, gate="worse")
    assert (len(only(summary, "third")["unseen"]), summary["gate"]["passed"]) == (2, False)


def test_a_task_of_another_grader_or_with_no_thread_is_not_unseen(judge, batch):
    for arm in (OLD, NEW):
        for task, pattern in (("a", "s"), ("b", "s"), ("empty", "")):
            batch.pattern(task, arm, pattern)
        put(batch.pattern("seeded", arm, "s") / "grade.json", {"grader": "dokimi:review_seeds"})
    assert only(judge(batch), NEW)["unseen"] == []


def test_under_credited_a_task_with_no_locations_is_unseen(judge, tmp_path):
    threads = [row | {"file": "a.py" if row["task"] != "t02" else "", "line": 1} for row in people(3, each=1)]
    summary = judge(imported(tmp_path / "b", threads, twins(3, file="a.py", line=1)), baseline="old", gate="worse")
    assert "only scope=all can read" in summary["gate"]["sentence"]


def test_a_stopped_run_has_no_difference(judge, tmp_path):
    rows = twins(3) + [row for t in (3, 4) for arm in ("old", "new") for row in reviewed(t, arm, [])]
    difference = only(judge(imported(tmp_path / "b", people(5), rows), max_usd=0, **WIDE))
    assert (difference["delta"], difference["lost"], len(difference["unseen"])) == (None, None, 6)
    assert "await a call" in difference["sentence"]


@pytest.mark.parametrize("scope", ["credited", "file"])
def test_a_review_whose_findings_all_lack_a_place_is_unseen_and_misses_nothing(judge, tmp_path, scope):
    place = {"file": "a.py", "line": 1}
    rows = [row for task in range(1, 4) for arm in ("old", "new") for row in reviewed(task, arm, [0], **place)]
    rows += [{"task": "t00", "arm": "old", "message": "[same 0] in `total()`"}, *reviewed(0, "new", [], **place)]
    batch = imported(tmp_path / "out", [thread | place for thread in people(4, each=1)], rows)
    summary = judge(batch, scope=scope, baseline="old", gate="worse")
    assert not summary["gate"]["passed"] and "1 review with no locations" in summary["gate"]["sentence"]
