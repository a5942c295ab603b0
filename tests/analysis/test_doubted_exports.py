"""Damage that an export shows is a doubt."""

import pandas as pd
import pytest
from batches import NEW, OLD, imported, people, reviewed, write_table
from releases import PLACE, TASKS, WIDE, changed, kinds, on_github, rated, saying, twins

import samepoint


@pytest.mark.parametrize("elsewhere, expected", [(TASKS, {"paths", "nothing_to_lose"}), (3, {"paths"}), (0, set())])
def test_a_baseline_with_other_paths_does_not_pass_by_location(judge, tmp_path, elsewhere, expected):
    old = [
        row | {"file": "SRC/A.PY"} if int(row["task"][1:]) < elsewhere else row
        for row in twins(TASKS, ["old"], **PLACE)
    ]
    batch = imported(tmp_path / "b", [row | PLACE for row in people(TASKS)], old + twins(TASKS, ["new"], **PLACE))
    assert kinds(judge(batch, baseline="old", gate="worse")) == expected


@pytest.mark.parametrize("scope, expected", [("credited", {"unplaced"}), ("file", set())])
def test_findings_that_the_scope_cannot_pair_are_a_doubt(judge, tmp_path, scope, expected):
    rows = [
        row | {"line": ""} if row["arm"] == "old" and "noise" in row["message"] else row
        for row in twins(TASKS, **PLACE)
    ]
    batch = imported(tmp_path / "b", [row | PLACE for row in people(TASKS)], rows)
    assert kinds(judge(batch, baseline="old", scope=scope)) == expected


def test_a_baseline_whose_answers_could_not_be_parsed_is_a_doubt(judge, batch):
    for task in map(str, range(12)):
        batch.pattern(task, NEW, "s-")
        batch.cell(task, OLD, None) if int(task) < 4 else batch.pattern(task, OLD, "s-")
    assert kinds(judge(batch, gate="worse")) == {"unread_texts"}


@pytest.mark.parametrize("lost", [{"file": "src/a.py"}, {"line": 5}, {"rating": "useful"}, {}])
@pytest.mark.parametrize("tasks", [6, TASKS])
def test_rows_that_lost_their_messages_are_unfinished_reviews(judge, tmp_path, lost, tasks):
    old = [row | lost | {"message": ""} if int(row["task"][1:]) < tasks else row for row in twins(TASKS, ["old"])]
    summary = judge(imported(tmp_path / "b", people(TASKS), old + twins(TASKS, ["new"])), gate="worse", **WIDE)
    assert (len(summary["missing_cells"]), summary["gate"]["passed"]) == (tasks, False)


def test_a_notice_of_a_limit_in_a_table_is_an_unfinished_review(judge, tmp_path):
    rows = twins(3, ["new"]) + twins(2, ["old"]) + saying("old", "Rate limit exceeded", [2])
    assert judge(imported(tmp_path / "b", people(3), rows), **WIDE)["missing_cells"] == ["old/t02"]


@pytest.mark.parametrize(
    "change, every, kind",
    [
        (lambda row: {"rep": 2}, 2, "joined"),
        (lambda row: {"release": "older"}, 2, "joined"),
        (lambda row: {"tool_name": "lint"}, 2, "joined"),
        (lambda row: {"task": f"shop/{row['task']}"}, 9, "lookalikes"),
        (lambda row: {"message": "Err:509"}, 3, "unread_texts"),
        (lambda row: {"file": "src/a.py:5"}, 2, "paths"),
        (lambda row: {"file": "src%2Fa.py"}, 2, "paths"),
        (lambda row: {"file": "`src/a.py`"}, 2, "paths"),
        (lambda row: {"file": "N/A"}, 2, "unplaced"),
        (lambda row: {"message": "?" * 60}, 3, "unread_texts"),
        (lambda row: {"task": row["task"].replace("pr-", "shop#")}, 2, "lookalikes"),
    ],
)
def test_damage_to_part_of_the_baselines_rows_is_a_doubt(judge, tmp_path, change, every, kind):
    def named(rows):
        return [row | PLACE | {"task": row["task"].replace("t", "pr-")} for row in rows]

    old = changed([row | {"rep": "", "release": ""} for row in named(twins(12, ["old"]))], change, every)
    batch = imported(tmp_path / "b", named(people(12)), old + named(twins(12, ["new"])))
    assert kind in kinds(judge(batch, **WIDE | {"scope": "file"}))


def test_a_copy_of_an_export_in_another_encoding_is_repeats(judge, tmp_path):
    rows = changed(twins(12), lambda row: {"message": f"{row['message']}, which isn\u2019t handled here"})
    copy = changed(rows, lambda row: {"message": row["message"].encode().decode("cp1252")})
    assert "repeats" in kinds(judge(imported(tmp_path / "b", people(12), rows + copy), **WIDE))


def test_a_blank_comment_beside_others_is_a_doubt_that_adding_reviews_does_not_clear(judge, load, tmp_path):
    threads = write_table(tmp_path / "t.tsv", changed(people(12), lambda row: {"comment": ""}, 2))
    findings = write_table(tmp_path / "f.tsv", twins(12))
    load("table", "--threads", threads, "--findings", findings)
    assert "unread_texts" in kinds(judge(load("table", "--findings", findings, "--add"), **WIDE))


@pytest.mark.parametrize(
    "value, kind", [("**high**", "lookalikes"), ("High, Security", "lookalikes"), ("#N/A", "partial")]
)
def test_a_slices_value_that_is_dressed_or_lost_is_a_doubt(judge, tmp_path, value, kind):
    threads = changed([row | {"severity": value} for row in people(12)], lambda row: {"severity": "High"}, 3)
    assert kind in kinds(judge(imported(tmp_path / "b", threads, twins(12)), gate_on="severity:High", **WIDE))


def test_a_whole_run_with_no_finding_is_a_doubt(judge, tmp_path):
    rows = (
        twins(12, rep=1) + twins(12, ["new"], rep=2) + [row for t in range(12) for row in reviewed(t, "old", [], rep=2)]
    )
    assert kinds(judge(imported(tmp_path / "b", people(12), rows), **WIDE)) == {"silent"}


def test_comments_and_a_review_that_share_only_a_number_are_lookalikes(judge, tmp_path):
    threads = [row | {"task": "shop#03"} if row["task"] == "t03" else row for row in people(12)]
    assert kinds(judge(imported(tmp_path / "b", threads, twins(12)), **WIDE)) == {"lookalikes"}


@pytest.mark.parametrize("garbled, expected", [("rejected", set()), ("acceptÃ©", {"rating_values"})])
def test_a_common_rating_that_only_one_reviewer_has_is_a_doubt(judge, tmp_path, garbled, expected):
    values = {"old": ["accepté", "rejected", garbled], "new": ["accepté", "rejected", "rejected"]}
    rows = [row | {"rating": values[row["arm"]][n % 3]} for n, row in enumerate(rated({"old": 0, "new": 0}))]
    samepoint.import_table(findings=pd.DataFrame(rows), out=tmp_path / "b", useful="accepté")
    assert kinds(judge(tmp_path / "b")) == expected


@pytest.mark.parametrize("nameless, expected", [(3, set()), (30, {"possible_bot"})])
def test_many_comments_with_no_account_may_be_a_bots(judge, tmp_path, nameless, expected):
    def commented(pull):
        pull.comment("helper[bot]", "It drifts.", in_reply_to_id=0)
        pull.comment("kim", "Why from zero?", **{"user": None} if pull.number < nameless else {})

    assert kinds(judge(on_github(tmp_path, commented))) == expected


@pytest.mark.parametrize("gate", ["worse", -0.05])
@pytest.mark.parametrize("caught, expected", [(1, {"fruitless"}), (3, set())])
@pytest.mark.parametrize("settings", [WIDE, {"baseline": "old"}, WIDE | {"gate_on": "useful_share"}])
def test_a_baselines_garbled_reviews_hide_no_loss_in_the_others(judge, tmp_path, settings, gate, caught, expected):
    def row(task, arm, k, is_right):
        text, rating = (f"[same {k}] {arm}", "useful") if is_right else (f"garbled {k} {arm}", "wrong")
        return {
            "task": f"t{task:02}",
            "arm": arm,
            "message": text,
            "rating": rating,
            "file": "a.py",
            "line": 20 * k + 1,
        }

    rows = [row(task, "old", k, task % 3 == 0) for task in range(30) for k in range(3)]
    rows += [row(task, "new", k, k < caught + task % 2) for task in range(30) for k in range(3)]
    threads = [one | {"file": "a.py", "line": 20 * (n % 3) + 1} for n, one in enumerate(people(30))]
    summary = judge(imported(tmp_path / "b", threads, rows), gate=gate, **settings)
    assert (kinds(summary), summary["gate"]["passed"]) == (expected, not expected)


def test_fewer_comments_than_github_counts_are_a_doubt(judge, tmp_path):
    def cut(pull):
        pull.comment("helper[bot]", "It drifts.")
        pull.own["review_comments"] = 1 + pull.number % 2

    assert kinds(judge(on_github(tmp_path, cut))) == {"unread_texts"}


def test_pull_requests_that_are_only_renamed_are_not_dropped(judge, tmp_path):
    imported(tmp_path / "b", None, changed(twins(12), lambda row: {"task": f"draft {row['task']}"}))
    assert kinds(judge(imported(tmp_path / "b", None, twins(12)))) == set()


def test_a_baseline_that_is_imported_again_without_some_reviews_is_dropped(judge, tmp_path):
    imported(tmp_path / "b", people(TASKS), twins(TASKS))
    batch = imported(tmp_path / "b", people(TASKS), twins(12, ["old"]) + twins(TASKS, ["new"]))
    assert kinds(judge(batch, **WIDE)) == {"dropped"}
