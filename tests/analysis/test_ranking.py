import numpy as np
import pytest
from batches import NEW, OLD, bots, get, imported, people, put, read_table, reviewed, write_table
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from provider import Says
from simulate_ranking import CASES, Case, simulate

from samepoint.core.judges import compare_judges
from samepoint.errors import Refusal
from samepoint.stats.paired import wilson
from samepoint.stats.ranking import Correction, Drawable, Ratios

RATES = {"keen": 0.9, "fair": 0.5, "like": 0.5, "poor": 0.05}


@pytest.mark.parametrize(
    "corrected, first, second, difference",
    [
        (False, (0.5714, 0.2249, 0.8597), (0.5556, 0.1517, 0.8973), (-0.0159, -0.9664, 0.9346, 0.961)),
        (True, (0.8571, 0.1481, 0.9952), (0.4074, 0.0679, 0.8665), (-0.4497, -1.4746, 0.5751, 0.2569)),
    ],
)
def test_a_small_example_gives_its_worked_figures(corrected, first, second, difference):
    sampled = [(0, 0, 0.5, True, 1), (0, 1, 0.25, False, None), (0, 2, 0.25, False, 0), (1, 0, 0.75, True, -1)]
    sampled += [(1, 1, 0.25, False, 0), (1, 2, 0.25, False, None), (1, 3, 0.25, False, None)]
    correction = Correction([Drawable(row, task, 1, *rest) for row, task, *rest in sampled if corrected], (2, 4))
    sizes = np.array([[2.5, 1.5, 2.5, 0.5], [2, 3, 3, 1]])
    ratios = Ratios(np.array([[1, 1, 2, 0], [2, 1, 1, 1]]) + correction.added, sizes, correction.padding)
    gap = ratios.difference(1, 0)
    found = (*ratios.estimate(0).as_share(), *ratios.estimate(1).as_share(), gap.value, *gap.interval(), gap.p())
    assert found == pytest.approx((*first, *second, *difference), abs=3e-4)


@given(st.integers(0, 10_000), st.integers(2, 6), st.integers(1, 40))
def test_every_rows_range_of_ranks_holds_its_place(seed, rows, tasks):
    rng = np.random.default_rng(seed)
    ratios = Ratios(rng.binomial(3, rng.random((rows, 1)), (rows, tasks)), np.full((rows, tasks), 3.0), np.zeros(rows))
    for place, row in enumerate(ratios.order, 1):
        best, worst = ratios.ranks(row)
        assert best <= place <= worst and (tasks >= 6 or (best, worst) == (1, rows))


def test_intervals_cover_and_equal_rows_are_seldom_separated():
    runs = 300
    result, chance = simulate(runs, Case(rows=4, tasks=30)), 2 * (0.05 * 0.95 / runs) ** 0.5
    assert result["coverage"] >= 0.93 and result["any separated"] <= 0.05 + chance


def test_labels_take_back_a_lead_that_only_the_judge_gives():
    alone, labelled = (simulate(150, CASES[f"flattery, {labels}, 50 tasks"]) for labels in ("no labels", "10 reviews"))
    assert alone["r0 better"] > 0.1 and labelled["r0 better"] <= 0.05 and labelled["coverage"] >= 0.93


def test_the_screen_is_the_ranking(run, tmp_path):
    batch = bots(tmp_path / "b", RATES, tasks=12)
    screen = run(batch, scope="all", judge="anthropic/claude-opus-5-5", ask="review").stdout
    ranking = batch.summary["ranking"]
    order = [line.split()[0] for line in screen.splitlines() if line[:5].strip() in RATES and "leads" not in line]
    assert order == [row["arm"] for row in read_table(batch.out / "ranking.tsv")] and order[0] == "keen"
    assert ranking["sentence"] in screen and "one judge's opinion" in screen and "null" not in screen


def test_ratios_are_of_sums_with_reps_averaged(judge, batch):
    for task, verdicts, rep in (("a", "s---", 1), ("a", "ss-u", 2), ("b", "s", 1)):
        batch.pattern(task, OLD, verdicts, rep=rep)
    (row,) = judge(batch, scope="all")["ranking"]["rows"]
    assert [row[key] for key in ("threads", "findings", "matched", "recall", "f1")] == [5, 3, 2.5, 0.5, 0.625]
    assert judge(batch)["ranking"] is None and judge.table("ranking") == []


def test_f2_counts_recall_four_times(judge, tmp_path):
    rows = [row for task in range(2) for row in reviewed(task, "wordy", [0, 1, 2], 7) + reviewed(task, "quiet", [0])]
    ranking = judge(imported(tmp_path / "b", people(2), rows), scope="all", ask="review", rank_by="f2")["ranking"]
    assert [row["arm"] for row in ranking["rows"]] == ["wordy", "quiet"]
    for row in ranking["rows"]:
        precision, recall = row["precision"], row["recall"]
        assert row["f2"] == pytest.approx(5 * precision * recall / (4 * precision + recall), abs=1e-4)


def test_three_tasks_that_look_alike_are_worth_no_more_than_their_findings(judge, tmp_path):
    rows = [row for task, noise in enumerate((3, 3, 4)) for row in reviewed(task, "bot", [0, 1], noise)]
    (row,) = judge(imported(tmp_path / "b", people(3), rows), scope="all", ask="review")["ranking"]["rows"]
    assert (row["precision_lo"], row["precision_hi"]) == pytest.approx(wilson(6 / 16, 16, 4.3027), abs=1e-4)


def test_rows_and_tasks_that_cannot_be_ranked_are_named(judge, batch, provider):
    for task in "abcde":
        batch.pattern(task, OLD, "s")
        batch.pattern(task, "silent", "-")
        batch.pattern(task, NEW, "s", note=task)
    batch.pattern("a", "rare", "s")
    provider.script = lambda prompt, _: Says("?") if "] we" in prompt else None
    summary = judge(batch, scope="all", rank_by="precision")
    ranking = summary["ranking"]
    assert (ranking["tasks_left_out"], [row["arm"] for row in ranking["unranked"]]) == (["e"], ["rare", "silent"])
    assert summary["coverage"][2]["tasks_lacking"] == list("bcde")


def test_a_stopped_run_gives_ranges_and_no_figure_that_reads_low(judge, batch):
    batch.pattern("a", OLD, "s")
    batch.pattern("b", OLD, "-")
    summary = judge(batch, scope="all", max_usd=0)
    keys = ("recall_judged", "recall_found", "recall_judged_min", "recall_judged_max", "recall_found_max")
    assert [summary["rows"][0][key] for key in keys] == [None, None, 0, 0.5, 0.5]
    assert (summary["ranking"]["rows"], summary["chance"][0]["recall_judged"]) == ([], None)


def test_slices_add_up_to_the_threads_found(judge, tmp_path):
    batch = bots(tmp_path / "b", {"one": 0.6}, tasks=8)
    judge(batch, scope="all", by="Severity")
    high, low = judge.table("slices")
    assert (high["value"], high["threads"]) == ("High", 8) and high["lo"] < high["recall_found"] < high["hi"]
    assert high["found"] + low["found"] == sum(cell["found"] for cell in judge.table("cells"))
    with pytest.raises(Refusal, match=r"by=mood.*severity"):
        judge(batch, scope="all", by="mood")


def test_a_release_with_another_model_meets_the_baselines_only_row(judge, batch):
    for task in "abc":
        batch.pattern(task, "v1", "s-", model="one")
        batch.pattern(task, "v2", "ss", model="two")
    assert "model changed from one to two" in judge(batch, baseline="v1")["differences"][0]["sentence"]
    batch.pattern("a", "v1", "s-", model="three")
    assert judge(batch, baseline="v1")["comparisons"] == []


def test_what_only_one_arm_caught_follows_the_scope(judge, small):
    small.cell("a", NEW, [{"file": "far.py", "line": 1, "message": "[same 2]"}], rep=2)
    judge(small)
    assert "sum" in [line["thread"] for line in judge.table("threads")]
    judge(small, scope="all")
    assert "sum" not in [line["thread"] for line in judge.table("threads")]


def test_martians_decisions_are_a_judge_and_its_labels_slice(judge, load, provider, tmp_path):
    folder = ROOT / "examples/martian"
    pulls, candidates = get(folder / "golden_comments/shop.json"), get(folder / "candidates.json")
    evaluations = {pull["url"]: {} for pull in pulls}
    for pull in pulls:
        first, *rest = ({"golden_comment": one["comment"]} for one in pull["comments"])
        for tool, found in candidates[pull["url"]].items():
            hit = first | {"matched_candidate": found[0]["text"], "reasoning": "Invented."}
            evaluations[pull["url"]][tool] = {"true_positives": [hit], "false_negatives": rest}
    put(tmp_path / "e.json", evaluations)
    put(tmp_path / "l.json", {pull["url"]: {"derived": {"language": "Python"}} for pull in pulls})
    words = ["--golden", folder / "golden_comments", "--candidates", folder / "candidates.json"]
    batch = load("martian", *words, "--evaluations", tmp_path / "e.json", "--pr-labels", tmp_path / "l.json")
    summary = judge(batch, judge="recorded/martian", scope="all", by="language")
    assert sum(line["found"] for line in judge.table("slices")) == sum(map(len, evaluations.values()))
    assert (summary["calibration"], provider.requests) == (None, []) and "lower bound" in str(summary["notes"])
    write_table(batch.out / "labels.tsv", [{"id": pair["id"], "label": "not same"} for pair in judge.table("pairs")])
    assert judge.target(compare_judges, batch)[0].judges[0].judge == "recorded/martian"
