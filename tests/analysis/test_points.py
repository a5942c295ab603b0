"""What each reviewer adds, and which can be dropped."""

import pytest
from batches import imported, people
from provider import PRICES

from samepoint import Refusal

GROUPER = {"points": "anthropic/house-grouper", **PRICES}


def reviews(arm, useful, noise=(), tasks=range(12), **more):
    """The same points, by number, on each of these pull requests."""
    said = [*((k, "useful") for k in useful), *((k, "wrong") for k in noise)]
    rows = [
        {"task": f"t{task:02}", "arm": arm, "message": f"[point {k}] {arm} {task} {n}", "rating": rating, **more}
        for task in tasks
        for n, (k, rating) in enumerate(said)
    ]
    return rows or [{"task": f"t{task:02}", "arm": arm, "message": "", "rating": ""} for task in tasks]


@pytest.fixture
def points_of(judge, tmp_path):
    def points_of(*rows, threads=None, **config):
        batch = imported(tmp_path / "b", threads, [row for own in rows for row in own])
        return judge(batch, **GROUPER, **config)["points"]

    return points_of


def column(points, name):
    return {row["arm"]: row[name] for row in points["rows"]}


def advice(points):
    lists = {name: points["dropping"][name] for name in ("can_go", "stand_ins", "needed", "undecided")}
    return {name: sorted(row["arm"] for row in rows) for name, rows in lists.items() if rows}


def test_a_reviewer_that_only_echoes_another_can_go(points_of):
    points = points_of(reviews("lead", [1, 2, 3]), reviews("echo", [1, 2], noise=[8, 9]), reviews("niche", [4]))
    assert column(points, "useful_found") == {"lead": 0.75, "echo": 0.5, "niche": 0.25}
    assert column(points, "useful_only") == {"lead": 1, "echo": 0, "niche": 1}
    assert advice(points) == {"can_go": ["echo"], "needed": ["lead", "niche"]}
    assert points["sentence"].startswith("lead finds most: 75%") and "echo can be dropped" in points["sentence"]


def test_the_leader_is_shown_to_beat_only_those_that_find_clearly_less(points_of):
    rival = reviews("rival", [1, 2, 3], tasks=range(11)) + reviews("rival", [1, 2], tasks=[11])
    sentence = points_of(reviews("lead", [1, 2, 3]), rival, reviews("weak", [1]))["sentence"]
    assert "but is not shown to beat rival." in sentence


def test_the_loss_of_a_reviewer_that_was_picked_to_go_has_a_wider_interval_than_one_alone(points_of):
    minor = reviews("minor", [1, 30], tasks=range(3)) + reviews("minor", [1], tasks=range(3, 12))
    points = points_of(reviews("lead", range(14)), reviews("niche", range(20, 26)), minor)
    all_useful_per_review = (12 * 20 + 3) / 12
    assert points["dropping"]["loss_hi"] > column(points, "useful_only_hi")["minor"] / all_useful_per_review + 0.002


def test_one_useful_point_in_all_has_a_share(points_of):
    points = points_of(reviews("a", [1], tasks=[0]), reviews("a", [], tasks=[1]), reviews("b", [], [2], tasks=[0, 1]))
    assert column(points, "useful_found") == {"a": 1, "b": 0}


def test_a_reviewer_that_stops_echoing_another_has_changed(points_of, judge):
    november, december = {"tasks": range(12), "date": "2026-11-05"}, {"tasks": range(12, 24), "date": "2026-12-05"}
    echo = reviews("echo", [1], **november) + reviews("echo", [5], **december)
    points_of(reviews("lead", [1, 2, 3], **november), reviews("lead", [1, 2, 3], **december), echo)
    sentences = " ".join(doubt["sentence"] for doubt in judge.results.summary["doubts"])
    assert "Only echo made 25% of the useful points since 2026-12-01, against 0% before" in sentences


def test_twins_each_add_nothing_and_only_the_wordier_is_dropped(points_of):
    points = points_of(reviews("a", [1, 2]), reviews("b", [1, 2], noise=[9]), reviews("c", [3, 4]))
    assert column(points, "useful_only") == {"a": 0, "b": 0, "c": 2}
    assert advice(points) == {"can_go": ["b"], "stand_ins": ["a"], "needed": ["c"]}
    assert "a could go instead, but not in addition" in points["sentence"]


def test_one_of_three_that_say_the_same_stays(points_of):
    dropping = points_of(*(reviews(arm, [1, 2, 3]) for arm in "abc"))["dropping"]
    assert (len(dropping["can_go"]), len(dropping["stand_ins"])) == (2, 1)


def test_small_losses_that_add_up_to_much_are_not_all_taken(points_of):
    points = points_of(reviews("lead", range(14)), reviews("a", [20]), reviews("b", [21], noise=[22]))
    assert advice(points) == {"can_go": ["b"], "stand_ins": ["a"], "needed": ["lead"]}


def test_a_reviewer_that_alone_speaks_where_the_others_are_silent_is_not_dropped(points_of):
    elsewhere = reviews("lone", [1, 2], tasks=range(12, 20))
    points = points_of(reviews("lead", [1, 2, 3]), reviews("lone", [1]), elsewhere)
    assert (points["n_tasks"], len(points["tasks_not_shared"]), column(points, "useful_only")["lone"]) == (12, 8, 0)
    assert advice(points) == {"needed": ["lead"], "undecided": ["lone"]}


def test_a_review_that_found_nothing_counts(points_of):
    late = range(12, 18)
    points = points_of(reviews("a", [1]), reviews("a", [], tasks=late), reviews("b", [1], tasks=range(18)))
    assert (points["n_tasks"], column(points, "useful_found")) == (18, {"a": 0.6667, "b": 1})


def test_a_few_pull_requests_do_not_decide_even_on_a_reviewer_that_added_nothing(points_of):
    points = points_of(reviews("a", [1, 2, 3], tasks=range(4)), reviews("b", [1, 2, 3], tasks=range(4)))
    assert advice(points) == {"undecided": ["a", "b"]}
    assert "does not decide" in points["sentence"] and "can be dropped" not in points["sentence"]


def test_one_pull_request_gives_no_interval_and_no_advice(points_of):
    points = points_of(reviews("a", range(20), tasks=[0]), reviews("b", [1], tasks=[0]))
    assert set(column(points, "useful_found_hi").values()) == {None}
    assert advice(points) == {"undecided": ["a", "b"]}


def test_on_one_pull_request_the_leader_is_not_shown_to_beat_another(points_of):
    points = points_of(reviews("a", range(30), tasks=[0]), reviews("b", range(12), tasks=[0]))
    assert "not shown to beat b" in points["sentence"]


def test_saying_a_point_again_adds_nothing_and_the_first_time_counts(points_of):
    points = points_of(reviews("a", [1, 1, 1], noise=[1]), reviews("b", [2]))
    assert column(points, "useful_only") == {"a": 1, "b": 1}


def test_the_best_two_are_those_that_differ_and_of_equals_the_quieter(points_of):
    points = points_of(reviews("a", [1, 2, 3], noise=[9]), reviews("b", [1, 2, 3]), reviews("c", [4]))
    teams = [(team["arm"] + team["other_arm"], team["useful_found"]) for team in points["teams"]]
    assert teams == [("bc", 1), ("ac", 1), ("ba", 0.75)]


@pytest.mark.parametrize(
    "rating, basis, why", [("", "none", "Too few are rated"), ("wrong", "opinion", "None is rated useful")]
)
def test_with_nothing_known_to_be_useful_points_are_counted_and_nobody_is_dropped(points_of, rating, basis, why):
    points = points_of(reviews("a", [1, 2], rating=rating), reviews("b", [1], rating=rating))
    assert (points["basis"], points["dropping"], column(points, "points_only")) == (basis, None, {"a": 12, "b": 0})
    assert set(column(points, "useful_found").values()) == {None} and why in points["sentence"]


def test_the_only_reviewer_is_not_dropped(points_of):
    points = points_of(reviews("a", [1, 2]))
    assert (points["dropping"], points["teams"]) == (None, []) and "only reviewer" in points["sentence"]


def test_figures_on_under_half_of_the_pull_requests_raise_a_doubt(points_of, judge):
    points_of(reviews("a", [1]), reviews("b", [1], tasks=range(5)))
    assert [(doubt["kind"], doubt["arms"]) for doubt in judge.results.summary["doubts"]] == [("partial", ["b"])]


def test_the_tables_give_each_point_its_findings_and_say_whether_a_person_made_it(points_of, judge):
    said = [("a", "[same 0] a"), ("b", "[same 0] b"), ("a", "[point 7] a"), ("b", "[point 7] b"), ("b", "[point 8]")]
    rows = [{"task": "t00", "arm": arm, "file": "x.py", "line": 4, "message": text} for arm, text in said]
    points_of(rows, threads=people(1), scope="all", ask="review")
    members = {}
    for line in judge.table("findings"):
        members.setdefault(line["point"], set()).add(line["text"])
    found = {
        line["title"]: (
            line["file"],
            line["line"],
            line["reviewers"],
            line["arms"],
            line["same_point"],
            members[line["id"]],
        )
        for line in judge.table("points")
    }
    assert found == {
        "same 0": ("x.py", 4, 2, "a,b", True, {"[same 0] a", "[same 0] b"}),
        "point 7": ("x.py", 4, 2, "a,b", False, {"[point 7] a", "[point 7] b"}),
        "point 8": ("x.py", 4, 1, "b", False, {"[point 8]"}),
    }


def test_the_verdicts_tell_how_often_the_groups_join_and_part_wrongly(points_of):
    said = {"a": "[point 1] [same 0]", "b": "[point 1] [same 0]", "c": "[point 1] [same 1]", "d": "[point 2] [same 1]"}
    rows = [{"task": "t00", "arm": arm, "message": f"{text} {arm}"} for arm, text in said.items()]
    check = points_of(rows, threads=people(1), scope="all", ask="review")["against_verdicts"]
    assert check == {
        "grouped": 3,
        "grouped_rightly": pytest.approx(1 / 3, abs=1e-3),
        "matching": 2,
        "matching_grouped": 0.5,
    }


def test_another_batch_adds_its_pull_requests_once_it_is_grouped(judge, tmp_path):
    later = range(12, 24)
    own = imported(tmp_path / "own", None, reviews("a", [1, 2]) + reviews("b", [1]))
    other = imported(tmp_path / "other", None, reviews("a", [1], tasks=later) + reviews("b", [3], tasks=later))
    with pytest.raises(Refusal, match="has not been grouped"):
        judge(own, also=other.root, **GROUPER)
    judge(other, **GROUPER)
    points = judge(own, also=other.root, **GROUPER)["points"]
    assert (points["n_tasks"], column(points, "useful_found")) == (24, {"a": 0.75, "b": 0.5})


@pytest.fixture
def twins_in_two_batches(judge, tmp_path):
    own, other = (imported(tmp_path / arm, None, reviews(arm, [1, 2, 3])) for arm in "ab")
    judge(other, **GROUPER)
    return judge(own, also=other.root, **GROUPER)


def test_reviewers_that_were_grouped_apart_get_no_figure(twins_in_two_batches):
    assert column(twins_in_two_batches["points"], "useful_only") == {"a": None, "b": None}


def test_reviewers_that_were_grouped_apart_are_not_said_to_have_reviewed_nothing_in_common(twins_in_two_batches):
    assert "no pull request was reviewed by all" not in twins_in_two_batches["points"]["sentence"]
    assert not any("--silence-is-a-review" in doubt["sentence"] for doubt in twins_in_two_batches["doubts"])
