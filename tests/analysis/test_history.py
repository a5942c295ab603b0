"""A reviewer's releases, each against its first."""

import shutil

import pytest
from batches import imported, people, reviewed
from repositories import Bench

WIDE = {"scope": "all", "ask": "review"}
WORSE = "Against its first release"


def released(out, misses, tasks=12):
    """Of two threads on each pull request, each arm misses the first on so many pull requests."""
    rows = [
        row
        for arm, missed in misses.items()
        for task in range(tasks)
        for row in reviewed(task, arm, range(task < missed, 2))
    ]
    return imported(out, people(tasks, 2), rows)


def column(judge, name):
    return {line["arm"]: line[name] for line in judge.table("history")}


@pytest.fixture
def slipping(tmp_path):
    return released(tmp_path / "batch", {"bot@1.10": 9, "bot@1.2": 0, "bot@1.9": 6, "other": 0})


def test_releases_stand_in_their_natural_order_with_their_values_whatever_arms_says(judge, slipping):
    """With no false finding, recalls of 18 and 15 in 24 give an F1 of 6/7 and 10/13."""
    judge(slipping, **WIDE)
    judge(slipping, **WIDE, arms="other")
    assert list(column(judge, "value").items()) == [("bot@1.2", 1), ("bot@1.9", 0.8571), ("bot@1.10", 0.7692)]
    assert column(judge, "delta") == {"bot@1.2": None, "bot@1.9": -0.1429, "bot@1.10": -0.2308}
    last = judge.table("history")[-1]
    assert last["lo"] < last["value"] < last["hi"] and last["delta_lo"] < last["delta"] < last["delta_hi"] < 0


def test_the_screen_says_when_the_latest_is_worse_than_the_first_and_the_report_shows_them_all(judge, slipping):
    (sentence,) = [line for line in judge.screen(slipping, **WIDE, baseline="bot@1.9").split("\n") if WORSE in line]
    assert sentence.startswith(f"{WORSE}, bot@1.2, bot@1.10 is shown to be worse: f1 differs by -0.231")
    assert "Against the first" in (slipping.out / "report.html").read_text()


@pytest.mark.parametrize("misses", [(0, 9, 0), (0, 0, 1), (9, 9, 0)], ids=["mended", "not shown", "better"])
def test_the_screen_is_silent_unless_the_latest_is_shown_to_be_worse(judge, tmp_path, misses):
    batch = released(tmp_path / "batch", {f"bot@{number}": missed for number, missed in enumerate(misses)})
    assert WORSE not in judge.screen(batch, **WIDE)


def test_the_measure_is_the_first_of_gate_on(judge, slipping):
    judge(slipping, **WIDE, baseline="bot@1.2", gate_on="severity:Critical,recall")
    assert column(judge, "value") == {"bot@1.2": 1, "bot@1.9": 0.5, "bot@1.10": 0.25}


def test_the_tables_hold_the_release_that_was_replayed_last_and_the_baseline(judge, tmp_path):
    def arms(**settings):
        judge(bench.root, **WIDE, **settings)
        return {line["arm"] for line in judge.table("summary")}

    bench = Bench(tmp_path).pulls(1)
    for version in "abcb":
        bench.reviewer(version=version).replay()
    assert arms() == {"mine@2"}
    assert list(column(judge, "value")) == ["mine@1", "mine@2", "mine@3"]
    assert arms(baseline="mine@1") == {"mine@1", "mine@2"}
    assert arms(arms="mine@3") == {"mine@3"}


def test_another_batch_cannot_hide_the_release_that_this_one_replayed_last(judge, tmp_path):
    bench = Bench(tmp_path).pulls(2)
    for version in ("a", "b", "c"):
        bench.reviewer(version=version).replay()
    other = shutil.copytree(bench.root, tmp_path / "other")
    bench.reviewer(version="b").replay(jobs=1)
    judge(other, **WIDE)
    summary = judge(bench.root, **WIDE, also=other, baseline="mine@1")
    assert [difference["treatment"] for difference in summary["differences"]] == ["mine@2"]
