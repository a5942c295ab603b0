"""Comparisons, chance credit and wider scopes."""

import pytest
from batches import NEW, OLD, Batch, edit, finding, read_table, thread
from provider import Says

from samepoint.desk.sheets import draw_sheet
from samepoint.errors import Refusal


def measure(summary, name):
    (entry,) = [one for one in summary["comparisons"] if one["measure"] == name]
    return entry


def gain(batch, tasks, **more):
    for number in tasks:
        batch.pattern(f"t{number}", OLD, "s---", **more)
        batch.pattern(f"t{number}", NEW, "sss-" if number % 2 else "ss--", **more)


def with_labels(judge, batch, label=lambda pair: pair["verdict"], **config):
    judge(batch, **config)
    batch.label(label)
    return judge(batch, **config)["differences"][0]


@pytest.mark.parametrize(
    "tasks, label, config, words",
    [
        (10, lambda p: p["verdict"], {}, "above guidance:none in recall: +0.375 (95% interval +0.281 to +0.469"),
        (10, lambda p: p["verdict"], {"baseline": NEW}, "is below"),
        (10, lambda p: "same point" if p["thread"] == "t0" else "related", {}, "+0.000"),
        (5, lambda p: p["verdict"], {}, "only 5 pull requests"),
        (10, lambda p: p["verdict"] if p["task"] != "t0" else None, {}, "its labels do not count yet"),
    ],
)
def test_the_difference_follows_the_labels(judge, batch, tasks, label, config, words):
    gain(batch, range(tasks))
    assert words in with_labels(judge, batch, label, **config)["sentence"]


def test_holm_adjusts_for_several_comparisons(judge, batch):
    for number, (old, new) in enumerate([("s-", "ss")] * 7 + [("ss", "s-"), ("s-", "s-")]):
        for model in "xyz":
            batch.pattern(f"t{number}", OLD, old, model=model)
            batch.pattern(f"t{number}", NEW, new, model=model)
    first = judge(batch)["comparisons"][0]
    assert first["p_holm"] == pytest.approx(3 * first["p"], abs=1e-5)


@pytest.mark.parametrize("name", ["recall", "recall_judged", "recall_matched"])
def test_a_cells_rounding_makes_no_task_differ_and_no_p_smaller(judge, batch, name):
    level = [("---", "ss-"), ("s--", "s--")]  # a third in both arms, but 0.3335 against 0.333 once rounded
    up, down = [("s--", "s--"), ("s--", "ss-")], [("s--", "---"), ("---", "---")]
    for number, arms in enumerate([level, up, up, up, up, up, down]):
        for arm, reps in zip((OLD, NEW), arms, strict=True):
            for rep, marks in enumerate(reps, 1):
                batch.pattern(f"t{number}", arm, marks, rep=rep)
    entry = measure(judge(batch, scope="file"), name)
    # Six differences of one size, five of them up: 14 of the 64 sign patterns are as lopsided.
    assert [entry[key] for key in ("up", "down", "tied", "p")] == [5, 1, 1, 14 / 64]


def test_unjudged_pairs_that_could_undo_a_gain_do(judge, batch, provider):
    gain(batch, range(6))
    for task in ("t1x", "t2x", "t3x"):
        batch.pattern(task, OLD, "ss", note=" odd")
        batch.pattern(task, NEW, "--")
    provider.script = lambda prompt, _: Says("?") if "odd" in prompt else None
    entry = with_labels(judge, batch)
    judged = measure(judge(batch), "recall_judged")
    assert len(entry["unseen"]) == 3 and "is above" not in entry["sentence"]
    assert (judged["delta"], judged["delta_unjudged_for"], judged["delta_unjudged_against"]) == (0.375, 0.25, -0.0833)
    assert judged["unpaired_tasks"] == ["t1x", "t2x", "t3x"]


def test_unreadable_replies_in_one_of_two_identical_arms_are_no_gain(judge, batch, provider):
    for number in range(8):
        batch.pattern(f"t{number}", OLD, "s-", note=" odd" * (number < 3))
        batch.pattern(f"t{number}", NEW, "s-")
    provider.script = lambda prompt, _: Says("?") if "odd" in prompt else None
    summary = judge(batch)
    assert [entry["unjudged"] for entry in summary["coverage"]] == [3, 0] and judge.table("threads") == []
    assert [measure(summary, "recall_judged")[key] for key in ("n_tasks", "delta")] == [5, 0]


def test_copying_each_rep_is_no_new_evidence(judge, batch):
    gain(batch, range(6))
    once = judge(batch)["comparisons"]
    for rep in range(2, 6):
        gain(batch, range(6), rep=rep)
    assert judge(batch)["comparisons"] == once


def test_cells_that_are_not_alike_get_a_warning(judge, batch, provider):
    batch.pattern("a", OLD, "s", harness_version="1", model_resolved="m1")
    edit(batch.pattern("a", NEW, "s", harness_version="2", model_resolved=["m2"]) / "task.json", "5", "9")
    provider.script = lambda _, number: Says(model=f"snapshot{number}")
    warnings = [doubt["sentence"] for doubt in judge(batch)["doubts"] if doubt["kind"] == "unlike"]
    differing = [warning.partition(": ")[2].partition(". That")[0] for warning in warnings]
    assert differing == ["1, 2", "5, 9", "snapshot1, snapshot2", "m1, m2"]


def test_threads_that_one_arm_alone_caught_are_listed_with_their_reps(judge, batch):
    for rep, (old, new) in enumerate([("s-su", "ss--"), ("--su", "su--")], 1):
        batch.pattern("a", OLD, old, rep=rep)
        batch.pattern("a", NEW, new, rep=rep)
    judge(batch)
    keys = ("thread", "caught_by", "treatment_caught", "baseline_caught", "finding_text")
    assert [[line[key] for key in keys] for line in read_table(batch.out / "threads.tsv")] == [
        ["t1", "treatment", "1", "0", "[same 1] w"],
        ["t2", "baseline", "0", "2", "[same 2] e"],
    ]


def test_other_batches_are_read_never_written_and_need_their_own_labels(judge, batch, tmp_path):
    other = Batch(tmp_path / "other")
    gain(batch, range(10))
    gain(other, range(10, 20))
    with pytest.raises(Refusal, match="has not been judged"):
        judge(batch, also=other.root)
    judge(other)
    assert with_labels(judge, batch)["basis"] == "labels"
    assert judge(batch, also=other.root)["differences"][0]["basis"] == "judge"
    other.label(lambda pair: "same point" if pair["thread"] == "t0" else "related")
    before = {path: path.stat().st_mtime_ns for path in other.root.rglob("*")}
    corrected = measure(judge(batch, also=other.root), "recall_corrected")
    assert (corrected["n_tasks"], corrected["delta"]) == (20, 0.1875)
    assert before == {path: path.stat().st_mtime_ns for path in other.root.rglob("*")}
    other.pattern("t0", OLD, "s")
    with pytest.raises(Refusal, match="comments on t0 are not those"):
        judge(batch, also=other.root)
    judge(other, judge="local/words")
    with pytest.raises(Refusal, match="was judged by local/words"):
        judge(batch, also=other.root)


def test_a_selection_narrows_the_tables_and_touches_no_cell(judge, batch):
    gain(batch, range(4))
    judge(batch)
    summary = judge(batch, tasks="t0,t1,t2", skip_tasks="t0")
    assert (summary["stale_cells"], measure(summary, "recall")["n_tasks"], len(judge.table("cells"))) == (0, 2, 4)
    assert "without 1 pull request: t0" in (batch.out / "report.html").read_text()


def test_with_no_baseline_the_run_says_how_to_name_one(judge, batch):
    batch.pattern("a", "x", "s")
    batch.pattern("a", "y", "s")
    summary = judge(batch)
    assert summary["comparisons"] == [] and "baseline=x" in summary["next"][1]["command"]


def test_chance_credit_shows_by_judge_by_window_and_at_equal_volume(judge, batch):
    batch.task("a", *(thread(n, 100 * n, f"[topic {n}]") for n in range(1, 5)))
    batch.cell("a", OLD, [finding(100, "[same 1]")])
    batch.cell("a", NEW, [finding(100, "[same 1]"), finding(202, "x"), finding(305, "y"), finding(410, "z")])
    summary = judge(batch)
    wordy = summary["chance"][1]
    assert (wordy["findings_per_review"], wordy["chance_credit"]) == (4, 0.5)
    assert wordy["recall_at_window"] == {"0": 0.25, "2": 0.5, "5": 0.75, "10": 1.0}
    (volume,) = summary["equal_volume"]
    assert (volume["delta_as_graded"], volume["treatment_mean"]) == (0.5, pytest.approx(0.75 / 4, abs=0.04))


def wide(summary):
    return [summary["rows"][0][key] for key in ("recall_found", "recall_matched", "precision_matched")]


@pytest.mark.parametrize("step", [1, -1])
def test_a_wider_scope_finds_the_finding_that_the_grader_passed_over(judge, batch, step):
    batch.task("a", thread(1, 10, "[topic 1]"))
    cell = batch.cell("a", OLD, [finding(10, "other"), finding(12, "[same 1]"), finding(1, "far", "b.py")][::step])
    judge(batch)
    before = (cell / "hits_judged.json").read_bytes()
    on_file, everything = judge(batch, scope="file"), judge(batch, scope="all")
    assert wide(on_file) == wide(everything) == [1, 1, 0.333] and (on_file["calls"], everything["calls"]) == (1, 1)
    assert (cell / "hits_judged.json").read_bytes() == before
    assert [pair["distance"] for pair in judge.table("pairs") if pair["verdict"] == "same point"] == [2]


def test_one_finding_is_matched_to_one_thread(judge, batch):
    batch.task("a", thread(1, 10, "[topic 1]"), thread(2, 90, "[topic 2]"))
    batch.cell("a", OLD, [finding(10, "[same 1] [same 2]")])
    assert wide(judge(batch, scope="file")) == [1, 0.5, 1]


def test_an_unjudged_near_miss_nulls_only_the_wider_figures(judge, batch, provider):
    batch.task("a", thread(1, 10, "[topic 1]"))
    batch.cell("a", OLD, [finding(10, "[same 1]"), finding(90, "odd")])
    provider.script = lambda prompt, _: Says("?") if "odd" in prompt else None
    summary = judge(batch, scope="file")
    assert wide(summary) == [None] * 3 and summary["rows"][0]["recall_judged"] == 1


def test_too_many_pairs_in_a_cell_are_refused(judge, batch):
    batch.task("a", *(thread(n, n, "c") for n in range(101)))
    cell = batch.cell("a", OLD, [finding(1, "m", "b.py")] * 100)
    with pytest.raises(Refusal, match=f"{cell.name}: has more than 10,000"):
        judge(batch, scope="all")


def test_labels_of_uncredited_pairs_are_reported_apart_and_kept_under_a_narrower_scope(judge, small):
    judge.target(draw_sheet, small, scope="file", per_arm=3)
    assert len(read_table(small.out / "labels.tsv")) == 2 * (2 + 3)
    judge(small, scope="file")
    small.label(lambda pair: pair["verdict"] if pair["credited"] == "True" else "same point")
    entry = judge(small, scope="file")["calibration"][0]
    assert [entry[key] for key in ("labelled", "agreement", "uncredited_labelled", "uncredited_agreement")] == [
        2,
        1,
        4,
        0,
    ]
    assert judge(small)["calibration"][0]["recall_corrected"] == entry["recall_corrected"]
