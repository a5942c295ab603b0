"""One answer for each treatment and measure."""

import re
import shutil

import numpy as np
import pytest
from batches import NEW, OLD, bots, finding, imported, label_reviews, people, reviewed, thread, write_table
from releases import WIDE, only, twins
from scipy import stats

from samepoint import measures
from samepoint.errors import Refusal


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


def test_among_many_bots_each_difference_has_its_figure(judge, tmp_path):
    batch = bots(tmp_path / "b", {"old": 0.5, **{f"bot{n}": n / 6 for n in range(6)}}, tasks=8)
    for text in (judge.screen(batch, **WIDE), (batch.out / "summary.md").read_text()):
        shown = [float(figure) for figure in re.findall(r"([+-]0\.\d+) \(", text)]
        assert shown == pytest.approx([entry["delta"] for entry in batch.summary["differences"]], abs=6e-4)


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


def test_a_correction_that_overshoots_is_named(judge, tmp_path):
    batch, settings = bots(tmp_path / "b", {"new": 0.02}, tasks=24, flattered="new"), {"scope": "all", "ask": "review"}
    assert "past what is possible" not in judge.screen(batch, **settings)
    label_reviews(judge, batch, 10)
    assert "For new, a few labelled errors correct the matches past what is possible" in judge.screen(batch, **settings)
    assert batch.summary["ranking"]["rows"][0]["matched"] == 0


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
