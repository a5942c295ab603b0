"""Labels and ratings that a run does not read, or cannot count, are a doubt."""

import shutil

import pandas as pd
import pytest
from batches import NEW, OLD, imported, label_reviews, people, person, read_table, write_table
from releases import PLACE, TASKS, WIDE, audit, changed, kinds, rated, twins

import samepoint
from samepoint.desk.desk import Desk
from samepoint.desk.label_agenda import LabelAgenda
from samepoint.desk.sheets import draw_sheet
from samepoint.desk.watch import Watch
from samepoint.errors import Refusal


@pytest.mark.parametrize("name", ["ratings.csv", "ratings.txt"])
def test_a_sheet_of_ratings_is_read_in_any_format(judge, tmp_path, name):
    batch = imported(tmp_path / "b", None, rated({"a": 0.5}))
    saved = audit(judge, batch, 30)
    write_table(batch.out / name, read_table(saved), ",")
    saved.unlink()
    summary = judge(batch)
    assert (summary["audit"]["rows"][0]["audited"], summary["doubts"]) == (30, [])


@pytest.mark.parametrize(
    "place",
    [
        *("_judged/ratings (1).tsv", "_judged/ratings/old/sam.tsv", "_judged/done/a.tsv", "_judged/recorded/sam.tsv"),
        *("sam.tsv", "_judged/sam.tab", "_judged/sam.ods", "_eval/sam.tsv", "done/sam/.ratings.tsv"),
    ],
)
def test_a_file_of_answers_that_is_not_read_is_a_doubt_unless_it_is_a_mere_copy(judge, tmp_path, place):
    batch = imported(tmp_path / "b", None, rated({"a": 0.5}))
    saved = audit(judge, batch, 30)
    (batch.root / place).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(saved, batch.root / place)
    assert kinds(judge(batch)) == ({"unread_answers"} if place.endswith((".ods", ".tab")) else set())
    saved.unlink()
    assert kinds(judge(batch)) == {"unread_answers"}


def test_an_audit_that_a_gap_has_stopped_is_a_doubt(judge, tmp_path):
    batch = imported(tmp_path / "b", None, rated({"old": 0.5, "new": 0.5}))
    saved = audit(judge, batch, 30)
    write_table(saved, read_table(saved)[1:])
    assert kinds(judge(batch, baseline="old", gate="worse")) == {"uncounted_answers"}


def test_a_margin_that_ten_labels_cannot_pass_says_how_many_would_and_the_page_draws_them(judge, tmp_path):
    batch, settings = imported(tmp_path / "b", people(90), twins(90)), WIDE | {"gate": -0.05}
    assert judge(batch, **settings)["gate"]["passed"]
    label_reviews(judge, batch, 10)
    gate = judge(batch, **settings)["gate"]
    assert not gate["passed"] and "regression" not in gate["sentence"]
    assert f"label about {gate['labels_needed'] - 10} more reviews" in gate["sentence"] and gate["labels_needed"] < 60
    desk = Desk(Watch(batch.root), LabelAgenda(batch.root, None, False), None)
    assert desk.standing(None).deeper == gate["labels_needed"] + 5
    (batch.out / "labels.tsv").unlink()
    label_reviews(judge, batch, gate["labels_needed"])
    assert judge(batch, **settings)["gate"]["passed"]


def test_labels_that_nobody_drew_are_a_doubt_unless_every_pair_has_one(judge, batch):
    for task in map(str, range(14)):
        for arm in (OLD, NEW):
            batch.pattern(task, arm, "s-")
    judge(batch)
    batch.label(lambda pair: pair["task"] != "0" and "same point")
    assert kinds(judge(batch)) == {"undrawn_labels"}
    batch.label(lambda pair: "same point")
    assert kinds(judge(batch)) == set()


def test_a_sheet_with_another_name_and_another_heading_is_still_a_doubt(judge, tmp_path):
    batch = imported(tmp_path / "b", None, rated({"a": 0.5}))
    saved = audit(judge, batch, 30)
    (batch.out / "done.csv").write_text(saved.read_text().replace("rating", "verdict"))
    saved.unlink()
    assert kinds(judge(batch)) == {"unread_answers"}


def test_ratings_saved_with_a_filter_on_are_a_doubt(judge, tmp_path):
    batch = imported(tmp_path / "b", None, rated({"old": 0.5, "new": 0.5}))
    saved = audit(judge, batch, 30)
    write_table(saved, [row for row in read_table(saved) if row["rating"] == "wrong"])
    assert "uncounted_answers" in kinds(judge(batch, baseline="old"))


def test_a_gate_that_leaves_out_the_last_runs_labels_is_refused(judge, tmp_path):
    batch = imported(tmp_path / "b", people(12), twins(12))
    judge(batch, labels=write_table(tmp_path / "mine.tsv", [{"id": "", "label": ""}]), **WIDE)
    judge(batch, **WIDE)
    with pytest.raises(Refusal, match="was run with labels="):
        judge(batch, gate="worse", **WIDE)
    assert judge(batch, gate="worse", labels="none", **WIDE)["gate"]["passed"]


@pytest.mark.parametrize("skipped", [0, 2])
def test_ratings_that_show_a_loss_close_a_gate_whose_default_measure_passes(judge, tmp_path, skipped):
    rows = twins(30) + rated({"old": 0.95, "new": 0.05})
    batch = imported(tmp_path / "b", people(30), rows)
    saved = audit(judge, batch, 80)
    write_table(saved, read_table(saved)[skipped:])
    assert kinds(judge(batch, gate="worse", **WIDE)) == {"uncounted_answers"}
    assert judge(batch, gate="worse", gate_on="f1", **WIDE)["gate"]["passed"]


def test_a_release_that_is_added_again_under_another_name_does_not_shed_its_labels(judge, tmp_path):
    flattered = changed(twins(TASKS, ["new"]), lambda row: {"message": f"{row['message']} is fine"})
    batch = imported(tmp_path / "b", people(TASKS), twins(TASKS, ["old"]) + flattered)
    label_reviews(judge, batch, TASKS, lambda row: "unrelated" if "fine" in row["finding_text"] else person(row))
    again = pd.DataFrame(changed(flattered, lambda row: {"arm": "newer"}))
    samepoint.import_table(findings=again, out=batch.root, add=True)
    assert kinds(judge(batch, gate="worse", arms="newer", **WIDE)) == {"uncounted_answers"}


def test_ratings_stay_when_only_one_reviewers_paths_get_a_prefix(judge, tmp_path):
    rows = [row | PLACE for row in rated({"old": 0.5, "new": 0.5})]
    audit(judge, imported(tmp_path / "b", None, rows), 30)
    moved = [row | {"file": "/ci/src/a.py"} if row["arm"] == "new" else row for row in rows]
    assert [row["audited"] for row in judge(imported(tmp_path / "b", None, moved))["audit"]["rows"]] == [30, 30]


def test_a_judge_that_flattered_a_release_in_november_is_doubted_in_december(judge, tmp_path):
    threads = [row | {"date": "2026-11-01" if row["task"] < "t15" else "2026-12-01"} for row in people(30)]
    flattered = changed(twins(30, ["new"]), lambda row: {"message": f"{row['message']} is fine"})
    batch = imported(tmp_path / "b", threads, twins(30, ["old"]) + flattered)
    label_reviews(judge, batch, 30, lambda row: "unrelated" if "fine" in row["finding_text"] else person(row))
    november = [row for row in read_table(batch.out / "labels.tsv") if int(row["comment"].rpartition("t")[2]) < 15]
    write_table(batch.out / "labels.tsv", november)
    assert kinds(judge(batch, since="2026-12-01", **WIDE)) == {"uncounted_answers"}


def test_a_sheet_of_pairs_that_lost_all_but_its_matches_is_a_doubt(judge, batch):
    for task in map(str, range(14)):
        for arm in (OLD, NEW):
            batch.pattern(task, arm, "su")
    judge.target(draw_sheet, batch, per_arm=28)
    sheet = batch.out / "labels.tsv"
    write_table(sheet, [row | {"label": "same point"} for row in read_table(sheet) if person(row) == "same point"])
    assert kinds(judge(batch)) == {"uncounted_answers"}
