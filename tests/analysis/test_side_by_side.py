"""What each reviewer adds to the others, and what it costs."""

import itertools
import random
from statistics import fmean

import pytest
from batches import imported, people, read_table, reviewed

from samepoint.core.judges import compare_judges

WHOLE = {"scope": "all", "ask": "review"}


def column(summary, key):
    return {row["arm"]: row[key] for row in summary["ranking"]["rows"]}


@pytest.mark.parametrize("seed", range(3))
def test_the_figures_are_those_of_plain_counting(judge, tmp_path, seed):
    rng, tasks, reps = random.Random(seed), range(5), {"a": 1, "b": 2, "c": 3}
    caught = {
        (arm, task): [{k for k in range(3) if rng.random() < 0.4} for _ in range(reps[arm])]
        for arm, task in itertools.product(reps, tasks)
    }
    rows = [
        row
        for (arm, task), runs in caught.items()
        for rep, own in enumerate(runs, 1)
        for row in reviewed(task, arm, sorted(own), 1, rep=rep)
    ]
    summary = judge(imported(tmp_path / "out", people(5), rows), **WHOLE)
    ever = {arm: {(task, k) for task in tasks for k in set.union(*caught[arm, task])} for arm in reps}
    always = {arm: sum(len(set.intersection(*caught[arm, task])) for task in tasks) for arm in reps}
    alone = {arm: len(ever[arm].difference(*(ever[other] for other in reps if other != arm))) for arm in reps}
    assert column(summary, "only_found") == alone
    steady = {arm: pytest.approx(always[arm] / len(ever[arm]), abs=1e-4) if reps[arm] > 1 else None for arm in reps}
    assert column(summary, "steady") == steady
    teams = judge.table("teams")
    for team in teams:
        meetings = (itertools.product(caught[team["arm"], task], caught[team["other_arm"], task]) for task in tasks)
        together = sum(fmean(len(ours | theirs) for ours, theirs in runs) for runs in meetings) / 15
        better = sum(fmean(map(len, caught[team["arm"], task])) for task in tasks) / 15
        assert (team["recall_found"], team["gain"]) == pytest.approx((together, together - better), abs=1e-4)
    assert len(teams) == 3 and teams == sorted(teams, key=lambda team: -team["recall_found"])


def test_cost_is_null_unless_every_ranked_review_has_one(judge, tmp_path):
    rows = [row for task in range(4) for row in reviewed(task, "priced", [0], 2, cost_usd=0.1 * task, seconds=9)]
    rows += [row for task in range(4) for row in reviewed(task, "partly", [0], cost_usd=task or "", seconds="")]
    summary = judge(imported(tmp_path / "out", people(4), rows), **WHOLE)
    assert column(summary, "usd_per_review") == {"priced": 0.15, "partly": None}
    assert column(summary, "seconds_per_review") == {"priced": 9, "partly": None}


def test_judges_gives_each_reviewers_figure_and_rank_under_each_judge(judge, tmp_path):
    rows = [row for task in range(8) for arm, own in (("a", [0, 1]), ("b", [0])) for row in reviewed(task, arm, own)]
    batch = imported(tmp_path / "out", people(8), rows)
    by_the_model = column(judge(batch, **WHOLE), "f1")
    (batch.out / "recorded").mkdir()
    batch.label(lambda pair: "same point" if pair["arm"] == "b" else "not same").rename(
        batch.out / "recorded/other.tsv"
    )
    found = {
        (row.judge[:9], row.row.arm): (row.figure.value, row.rank)
        for row in judge.target(compare_judges, batch)[0].rows
    }
    assert found == {
        ("anthropic", "a"): (pytest.approx(by_the_model["a"]), 1),
        ("anthropic", "b"): (pytest.approx(by_the_model["b"]), 2),
        ("recorded/", "b"): (0.5, 1),
        ("recorded/", "a"): (0, 2),
    }
    assert len(read_table(batch.out / "judges_rows.tsv")) == 4
