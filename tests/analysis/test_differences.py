"""One answer for each treatment and measure, with all that it did not see."""

import random
import re
import shutil

import numpy as np
import pytest
from batches import NEW, OLD, Batch, bots, finding, imported, label_reviews, people, put, reviewed, thread, write_table
from scipy import stats

from samepoint import measures
from samepoint.errors import Refusal

WIDE = {"scope": "all", "ask": "review", "baseline": "old"}


def twins(tasks, arms=("old", "new"), **more):
    return [row for t in range(tasks) for arm in arms for row in reviewed(t, arm, range(1 + t % 2), 1, **more)]


def only(summary, treatment="new"):
    (difference,) = [entry for entry in summary["differences"] if entry["treatment"] == treatment]
    return difference


def test_a_difference_is_the_paired_difference_of_two_ratios_of_sums(judge, tmp_path):
    rng = np.random.default_rng(0)
    caught, noise = rng.integers(0, 4, (2, 15)), rng.integers(0, 4, (2, 15))
    rows = [
        r
        for a, arm in enumerate(("old", "new"))
        for t in range(15)
        for r in reviewed(t, arm, range(caught[a, t]), noise[a, t])
    ]
    difference = only(judge(imported(tmp_path / "b", people(15), rows), rank_by="f2", **WIDE))
    sizes = (4 * 3 + caught + noise) / 5
    ratios = caught.sum(axis=1) / sizes.sum(axis=1)
    before, after = (caught - ratios[:, None] * sizes) / sizes.mean(axis=1)[:, None]
    delta, half = ratios[1] - ratios[0], stats.sem(after - before) * stats.t.ppf(0.975, 14)
    assert [difference[key] for key in ("delta", "lo", "hi")] == pytest.approx(
        [delta, delta - half, delta + half], abs=1e-4
    )
    assert difference["lost"] == np.maximum(caught[0] - caught[1], 0).sum()
    assert difference["gained"] == np.maximum(caught[1] - caught[0], 0).sum()
    assert judge.table("differences")[0]["delta"] == difference["delta"]


def test_a_third_row_hides_no_task_and_the_ranking_makes_no_claim_against_it(judge, tmp_path):
    rows = twins(20, ["old"]) + [row for t in range(20) for row in reviewed(t, "new", [0, 1, 2] * (t < 10), 1)]
    summary = judge(imported(tmp_path / "b", people(20), rows + twins(10, ["rival"])), **WIDE)
    assert (only(summary)["n_tasks"], only(summary)["lost"], summary["ranking"]["n_tasks"]) == (20, 15, 10)
    assert summary["ranking"]["contrasts"][0]["separated"]
    assert "beat" not in summary["ranking"]["sentence"]


def test_under_credited_the_difference_is_the_released_comparison(judge, batch):
    for number, (old, new) in enumerate([("ss-", "s--"), ("s-", "su"), ("s", "-"), ("s---", "sss-")]):
        batch.pattern(f"t{number}", OLD, old)
        batch.pattern(f"t{number}", NEW, new)
    summary = judge(batch)
    keys = ("n_tasks", "delta", "lo", "hi")
    assert [only(summary, NEW)[key] for key in keys] == [summary["comparisons"][1][key] for key in keys]


def test_under_a_wider_scope_nothing_by_location_answers(judge, batch):
    for task in map(str, range(12)):
        batch.task(task, *(thread(k, 40 * k + 40, f"[topic {k}] {task}") for k in range(4)))
        batch.cell(task, "old", [finding(40 * k + 40, f"[same {k}] a") for k in range(1 + int(task) % 2)])
        batch.cell(task, "new", [finding(40 * k + 52, f"[same {k}] b") for k in range(4)])
    label_reviews(judge, batch, 10)
    screen = judge.screen(batch, rank_by="recall", **WIDE)
    assert "new is above old in recall: +0.625" in screen
    assert "-0.375" not in screen and "of the 10" not in screen and "--pairs" not in screen
    assert batch.summary["conclusions"][0]["sentence"].startswith("By location")


def test_among_many_bots_each_difference_has_its_figure(judge, tmp_path):
    batch = bots(tmp_path / "b", {"old": 0.5, **{f"bot{n}": n / 6 for n in range(6)}}, tasks=8)
    for text in (judge.screen(batch, **WIDE), (batch.out / "summary.md").read_text()):
        shown = [float(figure) for figure in re.findall(r"([+-]0\.\d+) \(", text)]
        assert shown == pytest.approx([entry["delta"] for entry in batch.summary["differences"]], abs=6e-4)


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
    assert "the export of crashed gives no review" in load.said
    summary = judge(batch, gate="worse", **WIDE)
    crashed = only(summary, "crashed")
    assert (crashed["unseen"], crashed["delta"], crashed["lost"]) == (unseen, None, None)
    assert not summary["gate"]["passed"]
    assert judge(batch, gate="worse", arms="new", **WIDE)["gate"]["passed"]


@pytest.mark.parametrize("failure", [{}, {"results": [], "invocations": [{"executionSuccessful": False}]}])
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


def test_the_gate_counts_the_tasks_with_no_comment_and_the_comments_with_no_value(judge, tmp_path):
    threads = [row | {"severity": ""} if row["task"] == "t00" else row for row in people(4)]
    batch = imported(tmp_path / "b", threads, twins(6))
    sentence = judge(batch, gate="worse", gate_on="severity:Critical", **WIDE)["gate"]["sentence"]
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


@pytest.mark.parametrize("scope", ["credited", "all"])
def test_a_slice_is_the_difference_of_its_recalls_and_what_was_lost_is_counted_by_value(judge, tmp_path, scope):
    threads = [row | {"file": "a.py", "line": 20 * int(row["comment"][7]) + 20} for row in people(8)]
    threads[1]["severity"] = "critical"
    caught = {"old": lambda t: [0, 1], "new": lambda t: [0, 2] if t < 3 else [1, 2]}
    rows = [
        row | {"file": "a.py", "line": 20 * int(row["message"][6]) + 20}
        for arm in caught
        for t in range(8)
        for row in reviewed(t, arm, caught[arm](t))
    ]
    batch = imported(tmp_path / "b", threads, rows)
    summary = judge(batch, scope=scope, baseline="old", by="severity", gate="worse", gate_on="Recall,Severity:CRITICAL")
    overall, critical = summary["differences"]
    recalls = {line["arm"]: line["recall_found"] for line in judge.table("slices") if line["value"] == "Critical"}
    assert (overall["delta"], critical["measure"]) == (0, "severity:Critical")
    assert (
        critical["delta"] == pytest.approx(recalls["new"] - recalls["old"], abs=1e-4) == pytest.approx(-6 / 9, abs=1e-4)
    )
    assert [list(part.values()) for part in overall["by"]] == [
        ["severity", "Critical", 9, 6, 0],
        ["severity", "Low", 15, 2, 8],
    ]
    assert "Critical lost 6 of 9" in (batch.out / "summary.md").read_text()
    assert not summary["gate"]["passed"]


def test_labels_correct_a_slice(judge, tmp_path):
    batch = bots(tmp_path / "b", {"old": 0.7, "new": 0.1}, tasks=14, flattered="new")
    label_reviews(judge, batch, 14)
    difference = only(judge(batch, gate_on="severity:high", **WIDE))
    found = [
        pair["arm"] for pair in judge.table("pairs") if pair["label"] == "same point" and "topic 0" in pair["comment"]
    ]
    assert difference["delta"] == pytest.approx((found.count("new") - found.count("old")) / 14, abs=1e-4)
    assert difference["uncorrected_delta"] > difference["hi"]


def test_two_rows_labels_correct_their_difference_whatever_a_third_has(judge, tmp_path):
    batch = bots(tmp_path / "b", {"old": 0.6, "new": 0.3}, flattered="new")
    judge(batch, **WIDE)
    label_reviews(judge, batch, 12)
    alone = only(judge(batch, **WIDE))
    for task in range(30):
        shutil.copytree(old := next(batch.root.glob(f"t{task:02}__old*")), copy := batch.root / f"t{task:02}__rival")
        (copy / "result.json").write_text((old / "result.json").read_text().replace('"old"', '"rival"'))
    summary = judge(batch, **WIDE)
    assert (only(summary), alone["basis"], summary["ranking"]["basis"]) == (alone, "labels", "judge")


def test_only_the_labels_within_the_selected_tasks_count(judge, tmp_path):
    batch = bots(tmp_path / "b", {"new": 0.1}, tasks=40, flattered="new")
    judge(batch, scope="all", ask="review")
    label_reviews(judge, batch, 10)
    judge(batch, scope="all", ask="review")
    labelled = sorted({pair["task"] for pair in judge.table("pairs") if pair["label"]})
    assert judge(batch, scope="all", ask="review", skip_tasks=labelled)["ranking"]["basis"] == "judge"
    (row,) = judge(batch, scope="all", ask="review", tasks=labelled[:3])["ranking"]["rows"]
    assert (row["reviews_labelled"], row["matched"]) == (
        3,
        [pair["label"] for pair in judge.table("pairs")].count("same point"),
    )
    summary = judge(batch, scope="all", ask="review", skip_tasks=labelled[:2])
    label_count = int(summary["next"][0]["command"].rpartition(" ")[2])
    assert (summary["ranking"]["basis"], label_count) == ("judge", 12)


def test_a_new_measure_is_corrected_through_its_own_numerator(judge, tmp_path, monkeypatch):
    spare = measures.Measure(
        "spare", "Spare", "", lambda tally: tally.findings - tally.matched, lambda size: size.findings,
        measures.Use.RANKING, measures.CorrectedBy.REVIEWS,
    )  # fmt: skip
    monkeypatch.setattr(measures, "MEASURES", (*measures.MEASURES, spare))
    batch = bots(tmp_path / "b", {"new": 0.1}, tasks=12, flattered="new")
    label_reviews(judge, batch, 12)
    (row,) = judge(batch, scope="all", ask="review")["ranking"]["rows"]
    assert row["spare"] == pytest.approx(1 - row["precision"], abs=1e-4) and row["spare"] > 0.8


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"arms": "old,nwe"}, "no such reviewer. Did you mean new"),
        ({"arms": "old", "gate": "worse"}, "keeps only the baseline"),
        ({"baseline": "Old"}, "Did you mean old"),
        ({"rank_by": "recal"}, "Did you mean recall"),
        ({"by": "severty"}, "Did you mean severity"),
        ({"gate_on": "precison"}, "Did you mean precision"),
        ({"gate_on": "severty:Low"}, "Did you mean severity"),
        ({"gate_on": "severity:Critcal"}, "Did you mean Critical"),
        ({"gate_on": ""}, "is empty"),
        ({"gate_on": "f1", "scope": "credited"}, "Add scope=all"),
        ({"gate_on": "f1", "baseline": None}, "needs a baseline"),
    ],
)
def test_an_unknown_name_is_refused_before_any_call(judge, tmp_path, provider, settings, message):
    with pytest.raises(Refusal, match=message):
        judge(imported(tmp_path / "b", people(2), twins(2)), **WIDE | settings)
    assert provider.requests == []


def test_recorded_verdicts_of_several_batches_get_a_warning(judge, tmp_path):
    batches = [imported(tmp_path / name, people(2), twins(2)) for name in "ab"]
    for batch in batches:
        judge(batch, **WIDE)
        (batch.out / "recorded").mkdir()
        verdicts = [{"id": pair["id"], "label": pair["verdict"]} for pair in judge.table("pairs")]
        write_table(batch.out / "recorded/theirs.tsv", verdicts)
    (warning,) = judge(batches[0], judge="recorded/theirs", scope="all", also=batches[1].root)["warnings"]
    assert "one judge" in warning


def random_batch(rng, root):
    batch, reps, cells = Batch(root), range(1, rng.randint(1, 2) + 1), []
    weights = {OLD: [6, 2, 2], NEW: rng.choice([[6, 2, 2], [2, 4, 4]])}
    for task in range(rng.randint(2, 8)):
        size = rng.randint(1, 3)
        for arm in (OLD, NEW):
            made = [
                batch.pattern(f"t{task}", arm, "".join(rng.choices("su-", weights[arm], k=size)), rep=rep)
                for rep in reps
            ]
            cells += made * (arm == NEW)
    return batch, cells


def random_settings(rng):
    scope = rng.choice(["credited", "all"])
    gate_on = rng.choice(["recall", "kind:unknown"] + ["f1", "precision,f2"] * (scope == "all"))
    return {"scope": scope, "gate": rng.choice(["worse", -0.5]), "gate_on": gate_on}


@pytest.mark.parametrize("seed", range(12))
def test_adding_an_unrelated_row_never_changes_a_difference(judge, tmp_path, seed):
    rng = random.Random(seed)
    (batch, _), settings = random_batch(rng, tmp_path / "b"), random_settings(rng)
    judge(batch, **settings)
    if seed % 2:
        batch.label(lambda _: rng.choice(["same point", "not same"]))
    before = judge(batch, **settings)["differences"]
    model = rng.choice(["claude-sonnet-5-5", "another"])
    for task in rng.sample(sorted(batch.threads), rng.randint(1, len(batch.threads))):
        pattern = "".join(rng.choices("su-", k=len(batch.threads[task])))
        batch.pattern(task, "rival", pattern, model=model, status=rng.choice(["graded", "graded", "grader_failure"]))
    batch.pattern("its-own", "rival", "s", model=model)
    assert [entry for entry in judge(batch, **settings)["differences"] if entry["treatment"] == NEW] == before


DAMAGE = [
    shutil.rmtree,
    lambda cell: (cell / "result.json").unlink(),
    lambda cell: (cell / "grade.json").unlink(),
    lambda cell: (cell / "grade.json").write_text("{"),
    lambda cell: (cell / "grade.json").write_text("{}"),
    lambda cell: (cell / "grade.json").write_text('{"grader": "dokimi:review_replay", "details": {"matches": []}}'),
    lambda cell: (cell / "answer.txt").write_text(""),
    lambda cell: (cell / "task.json").unlink(),
]


@pytest.mark.parametrize("seed", range(12))
def test_damaging_or_removing_a_review_never_turns_a_failure_into_a_pass(judge, tmp_path, seed):
    rng = random.Random(seed)
    (batch, cells), settings = random_batch(rng, tmp_path / "b"), random_settings(rng)
    whole = judge(batch, **settings)
    for number, damage in enumerate(DAMAGE):
        copy = shutil.copytree(batch.root, tmp_path / str(number))
        damage(copy / rng.choice(cells).name)
        damaged = judge(copy, **settings)
        # Under `credited`, a review with no credited pair has the same figure without its texts.
        is_harmless = damaged["differences"] == whole["differences"]
        assert is_harmless or (damaged["differences"][0]["unseen"] and not damaged["gate"]["passed"])


@pytest.mark.parametrize("scope", ["credited", "file"])
def test_a_review_whose_findings_all_lack_a_place_is_unseen_and_misses_nothing(judge, tmp_path, scope):
    place = {"file": "a.py", "line": 1}
    rows = [row for task in range(1, 4) for arm in ("old", "new") for row in reviewed(task, arm, [0], **place)]
    rows += [*reviewed(0, "old", [0], file="", line=""), *reviewed(0, "new", [], **place)]
    batch = imported(tmp_path / "out", [thread | place for thread in people(4, each=1)], rows)
    summary = judge(batch, scope=scope, baseline="old", gate="worse")
    assert not summary["gate"]["passed"] and "1 review with no locations" in summary["gate"]["sentence"]
