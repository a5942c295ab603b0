import re

import numpy as np
import pytest
from batches import NEW, OLD, bots, imported, label_reviews, people, reviewed, write_table
from conftest import BIN, ROOT, execute
from provider import Says
from scipy import stats
from simulate_gate import CASES, MARGIN, passes

from samepoint.errors import Refusal


@pytest.mark.parametrize(
    "new, gate, passed", [(0.1, "worse", False), (0.7, "worse", True), (0.7, 0, False), (0.7, -0.4, True)]
)
def test_the_gate_decides_on_the_judge_alone(judge, tmp_path, new, gate, passed):
    result = judge(bots(tmp_path / "b", {"old": 0.7, "new": new}), scope="all", baseline="old", gate=gate)["gate"]
    assert (result["passed"], result["basis"]) == (passed, "judge")
    assert ("four times in five" in result["sentence"]) == (passed or gate == "worse")


@pytest.fixture
def releases(batch):
    for number in range(8):
        batch.pattern(f"t{number}", OLD, "ss" if number % 2 else "s-")
        batch.pattern(f"t{number}", NEW, "--")
    return batch


def test_a_failed_gate_exits_3_every_time_and_a_stop_keeps_1(run, releases):
    run(releases, gate="worse", max_usd=0, code=1)
    for _ in range(2):
        assert "is worse than" in run(releases, gate="worse", code=3).complaint


def test_a_failed_gate_fails_a_parent_workflow_once_all_is_written(releases, tmp_path):
    command = [
        BIN / "snakemake",
        "-j2",
        "--snakefile",
        ROOT / "examples/parent/Snakefile",
        "--directory",
        tmp_path / "p",
    ]
    settings = [f"batch={releases.root}", "judge=local/words", "gate=0.5", f"cache_dir={tmp_path / 'cache'}"]
    assert "The gate fails" in execute([*command, "--config", *settings], code=1).complaint
    assert releases.summary["gate"]["passed"] is False


def test_labels_correct_the_gate_and_more_treatments_widen_it(judge, releases):
    judge(releases)
    releases.label(lambda pair: "unrelated")
    summary = judge(releases, gate="worse", accept="nothing_to_lose,silent")
    assert (summary["gate"]["passed"], summary["gate"]["basis"], summary["differences"][0]["delta"]) == (
        True,
        "labels",
        0,
    )
    for number in range(8):
        releases.pattern(f"t{number}", "third", "--")
    assert "97.5% interval" in judge(releases, gate="worse", labels="none")["gate"]["sentence"]


def shifted(batch, losses, gains, ties, arm=NEW):
    """Tasks of two comments, in which the treatment catches one fewer, one more or as many. Returns the differences."""
    patterns = ["--"] * losses + ["ss"] * gains + ["s-"] * ties
    for number, pattern in enumerate(patterns):
        batch.pattern(f"t{number}", OLD, "s-")
        batch.pattern(f"t{number}", arm, pattern)
    return np.array([pattern.count("s") - 1 for pattern in patterns]) / 2


@pytest.mark.parametrize("scope", ["credited", "all"])
def test_worse_reads_the_interval_and_not_the_estimate(judge, batch, scope):
    shifted(batch, losses=5, gains=3, ties=4)
    assert judge(batch, scope=scope, gate="worse")["gate"]["passed"]


@pytest.mark.parametrize("scope", ["credited", "all"])
def test_a_margin_reads_the_interval_and_not_the_estimate(judge, batch, scope):
    shifted(batch, losses=3, gains=5, ties=4)
    assert not judge(batch, scope=scope, gate=-0.05)["gate"]["passed"]


def test_each_further_treatment_widens_the_interval_that_decides(judge, batch):
    differences = shifted(batch, losses=9, gains=2, ties=9)
    assert 0.05 / 2 < stats.ttest_1samp(differences, 0).pvalue < 0.05
    assert not judge(batch, gate="worse")["gate"]["passed"]
    shifted(batch, losses=0, gains=0, ties=20, arm="unchanged")
    assert judge(batch, gate="worse")["gate"]["passed"]


@pytest.mark.parametrize("labelled, basis, passed", [(9, "judge", False), (10, "labels", True)])
def test_labels_of_pairs_count_from_the_tenth(judge, batch, labelled, basis, passed):
    shifted(batch, losses=20, gains=0, ties=1)
    judge(batch)
    chosen = {f"t{number}" for number in range(labelled)}
    batch.label(lambda pair: "unrelated" if pair["arm"] == NEW or pair["task"] in chosen else None)
    gate = judge(batch, gate="worse", accept="nothing_to_lose,undrawn_labels")["gate"]
    assert (gate["basis"], gate["passed"]) == (basis, passed)


@pytest.mark.parametrize("reviews, basis", [(9, "judge"), (10, "labels")])
def test_labelled_reviews_count_from_the_tenth(judge, tmp_path, reviews, basis):
    batch = bots(tmp_path / "b", {"old": 0.5, "new": 0.5}, tasks=14)
    label_reviews(judge, batch, reviews)
    assert judge(batch, scope="all", ask="review", baseline="old", gate="worse")["gate"]["basis"] == basis


def test_the_regression_that_would_be_caught_is_that_of_a_t_test_with_power_of_four_in_five(judge, batch):
    differences = shifted(batch, losses=4, gains=4, ties=4)
    caught = stats.sem(differences) * stats.t.ppf([0.975, 0.8], 11).sum()
    assert f"a regression of {caught:.3f} four times in five" in judge(batch, gate="worse")["gate"]["sentence"]


def test_a_margin_is_held_against_the_interval_padded_with_two_lost_tasks(judge, batch):
    differences = shifted(batch, losses=2, gains=1, ties=17)
    error = np.sqrt(stats.sem(differences) ** 2 + 2 * 0.5**2 / 20**2)
    lowest = differences.mean() - stats.t.ppf(0.975, 19) * error
    assert [judge(batch, gate=lowest + step)["gate"]["passed"] for step in (-1e-4, 1e-4)] == [True, False]


def test_an_unchanged_release_passes_a_margin_with_the_tasks_that_its_line_asks_for(judge, batch):
    def gate(tasks):
        shifted(batch, losses=0, gains=0, ties=tasks)
        return judge(batch, gate=-0.1)["gate"]

    needed = int(re.search(r"a pass needs about (\d+) pull requests", gate(2)["sentence"])[1])
    assert [gate(needed - 1)["passed"], gate(needed)["passed"]] == [False, True]


@pytest.mark.parametrize("losses, gains, ties, passed", [(0, 0, 3, True), (3, 0, 0, False), (0, 3, 0, True)])
def test_tasks_that_all_differ_alike_give_no_interval_and_worse_reads_their_sign(
    judge, batch, losses, gains, ties, passed
):
    shifted(batch, losses, gains, ties)
    summary = judge(batch, scope="all", rank_by="recall", gate="worse")
    (difference,), (contrast,) = summary["differences"], summary["ranking"]["contrasts"]
    assert (difference["lo"], contrast["lo"], contrast["p"]) == (None, None, 1 if ties else 0.25)
    assert summary["gate"]["passed"] == passed


def test_each_item_of_gate_on_counts_as_a_difference(judge, batch):
    shifted(batch, losses=9, gains=2, ties=9)
    summaries = [judge(batch, scope="all", gate="worse", gate_on=items) for items in ("recall", "recall,kind:unknown")]
    assert [summary["gate"]["passed"] for summary in summaries] == [False, True]


def test_labels_that_agree_with_the_judge_do_not_open_the_gate(judge, tmp_path):
    rng = np.random.default_rng(1)
    rates = {"old": 0.55, "new": 0.42}
    rows = [
        r for arm in rates for t in range(90) for r in reviewed(t, arm, np.flatnonzero(rng.random(3) < rates[arm]), 1)
    ]
    batch = imported(tmp_path / "b", people(90), rows)
    label_reviews(judge, batch, 10)
    summary = judge(batch, scope="all", ask="review", baseline="old", gate="worse")
    assert summary["differences"][0]["hi"] > 0
    assert (summary["gate"]["basis"], summary["gate"]["passed"]) == ("labels", False)
    assert "do not overturn" in summary["differences"][0]["sentence"]


@pytest.mark.parametrize("case, tasks", [("rare", 10), ("rare", 50), ("rare, by location", 20), ("thin, labels", 30)])
def test_a_release_just_past_the_margin_seldom_passes(case, tasks):
    assert passes(CASES[case], 300, tasks)[MARGIN] <= 0.05 + 2 * (0.05 * 0.95 / 300) ** 0.5


@pytest.mark.parametrize("case", [case for case in CASES if case.startswith("equal")])
def test_an_equal_release_is_seldom_called_worse(case):
    assert passes(CASES[case], 300, 20)["worse"] >= 0.95


def test_a_gate_never_passes_on_what_it_did_not_see(judge, batch, provider):
    def failure():
        gate = judge(batch, gate="worse")["gate"]
        return None if gate["passed"] else gate["sentence"]

    for arm in (OLD, NEW):
        batch.pattern("a", arm, "s")
    assert "no interval" in failure()
    batch.pattern("b", OLD, "s")
    assert "lacks 1 pull request that guidance:none has: b" in failure()
    batch.pattern("b", NEW, "s")
    assert failure() is None
    provider.script = lambda *_: Says("?")
    batch.pattern("b", NEW, "s", note="again", rep=2)
    assert "not fully judged" in failure()


@pytest.mark.parametrize(
    "gate, message", [("worse", "needs a baseline"), ("bad", "not valid"), ("", "is empty"), (-5, "not valid")]
)
def test_a_gate_that_could_not_work_is_refused_before_any_call(judge, tmp_path, provider, gate, message):
    with pytest.raises(Refusal, match=message):
        judge(bots(tmp_path / "b", {"old": 1, "new": 1}, tasks=2), scope="all", gate=gate)
    assert provider.requests == []


def test_the_brief_says_what_a_pass_was_made_without(judge, tmp_path):
    batch = bots(tmp_path / "b", {"old": 1, "new": 1}, tasks=8)
    settings = {"scope": "all", "baseline": "old", "gate": "worse"}
    judge(batch, **settings)
    skipped = sorted({row["task"] for row in judge.table("cells")})[:5]
    assert judge(batch, skip_tasks=",".join(skipped), labels="none", **settings)["gate"]["passed"]
    brief = (batch.out / "summary.md").read_text()
    assert f"without any labels; without 5 pull requests: {', '.join(skipped[:3])} and 2 more" in brief
    write_table(batch.out / "labels.2026-01-01-000000.tsv", [{"id": judge.table("pairs")[0]["id"], "label": "related"}])
    (batch.out / "labels.tsv").write_text("id\tlabel\n")
    judge(batch, **settings)
    assert "was set aside, and holds 1 label" in (batch.out / "summary.md").read_text()


def test_a_baseline_whose_export_was_joined_to_itself_is_named_beside_the_gate(judge, tmp_path):
    old, new = ([row for task in range(6) for row in reviewed(task, arm, [0], 1)] for arm in ("old", "new"))
    batch = imported(tmp_path / "b", people(6), old + [row | {"line": 3} for row in old] + new + new[:1])
    (warning,) = judge(batch, scope="all", baseline="old", gate="worse")["warnings"]
    assert "12 of the 24 findings of old repeat" in warning and warning in (batch.out / "summary.md").read_text()


def test_the_brief_is_short_and_no_name_in_it_is_markup(judge, tmp_path):
    hostile = "@team `x` |[a](https://example.org)\n<img src=x> #1 "
    batch = bots(tmp_path / "b", {f"{hostile * 3}{number}": 0.5 for number in range(40)}, tasks=2)
    judge(batch, judge="local/words", scope="all", baseline=f"{hostile * 3}0", gate="worse")
    text = (batch.out / "summary.md").read_text()
    assert len(text) < 3000 and "more are in the report" in text
    assert not re.search(r"[@<\[`]|https|#1", re.sub(r"`[^`\n]*`", "", text))
