"""Whole reviews, several labellers, and draws that only grow."""

import shutil

import pytest
from batches import OLD, Batch, bots, edit, get, person, read_table, sized_batch, write_table
from conftest import ROOT

from samepoint.desk.sheets import draw_sheet, redraw_sheet
from samepoint.errors import Refusal


def fill(batch, leave=()):
    rows = read_table(batch.out / "labels.tsv")
    write_table(batch.out / "labels.tsv", [row | {"label": "" if row["id"] in leave else person(row)} for row in rows])


def give(batch, name, labels, time=""):
    (batch.out / "labels").mkdir(exist_ok=True)
    return write_table(
        batch.out / "labels" / name, [{"id": id, "label": one, "time": time} for id, one in labels.items()]
    )


@pytest.fixture
def flattering(judge, tmp_path):
    batch = bots(tmp_path / "b", {"old": 0.6, "new": 0.1}, flattered="new")
    judge(batch, scope="all", ask="review")
    return batch


def ranking_of(judge, batch, **more):
    return judge(batch, scope="all", ask="review", **more)["ranking"]


def test_labelled_reviews_turn_the_ranking_and_the_difference(judge, flattering):
    assert ranking_of(judge, flattering)["rows"][0]["arm"] == "new"
    judge.target(draw_sheet, flattering, scope="all", reviews=25)
    fill(flattering)
    ranking = ranking_of(judge, flattering, baseline="old")
    assert (ranking["basis"], ranking["rows"][0]["arm"], ranking["rows"][0]["reviews_labelled"]) == (
        "labels",
        "old",
        25,
    )
    assert flattering.summary["differences"][0]["hi"] < 0


def test_rows_take_turns_in_the_sheet(judge, flattering):
    judge.target(draw_sheet, flattering, scope="all", reviews=6)
    ranking_of(judge, flattering)
    order = {line["cell"]: line["order"] for line in judge.table("reviews")}
    cell = {pair["id"]: pair["cell"] for pair in judge.table("pairs")}
    cells = dict.fromkeys(cell[row["id"]] for row in read_table(flattering.out / "labels.tsv"))
    assert [order[name] for name in cells] == sorted(2 * list(range(1, 7)))


def test_a_gap_ends_the_sample_and_the_report_says_what_closes_it(judge, flattering):
    judge.target(draw_sheet, flattering, scope="all", reviews=12)
    ranking_of(judge, flattering)
    (fourth,) = (line["cell"] for line in judge.table("reviews") if (line["arm"], line["order"]) == ("new", 4))
    fill(flattering, leave=[next(pair["id"] for pair in judge.table("pairs") if pair["cell"] == fourth)])
    judge(flattering, scope="all", ask="review")
    report = (flattering.out / "report.html").read_text()
    assert "new has 8 labelled reviews past a gap" in report and "Still to label: new 1." in report
    assert flattering.summary["ranking"]["basis"] == "judge"


def test_weights_and_order_stay_as_first_drawn(judge, flattering):
    judge.target(draw_sheet, flattering, scope="all", reviews=3)
    ranking_of(judge, flattering)
    before = [(line["cell"], line["disputed"]) for line in judge.table("reviews")]
    judge(flattering, scope="all", judge="local/words")
    judge.target(redraw_sheet, flattering, reviews=5)
    judge(flattering, scope="all", judge="local/words")
    assert [(line["cell"], line["disputed"]) for line in judge.table("reviews")] == before
    assert any(disputed for _, disputed in before)  # though local/words is now the judge, and cannot dispute itself
    with pytest.raises(Refusal, match="Leave seed out"):
        judge.target(redraw_sheet, flattering, seed=1)


def test_labels_of_whole_reviews_are_not_taken_for_a_random_draw_of_pairs(judge, tmp_path):
    batch = sized_batch(tmp_path / "b", 24, 60)
    judge(batch, scope="file")
    judge.target(draw_sheet, batch, scope="file", reviews=3)
    fill(batch)
    assert [entry["recall_corrected"] for entry in judge(batch, scope="file")["calibration"]] == [None, None]
    assert batch.summary["judge_quality_uncredited"]["labelled"] > batch.summary["judge_quality"]["labelled"]


def test_a_smaller_sheet_or_another_seed_discounts_no_label(judge, tmp_path):
    batch = sized_batch(tmp_path / "b", 24, 60)
    judge.target(draw_sheet, batch, per_arm=12)
    fill(batch)
    before = judge(batch)["calibration"]
    judge.target(draw_sheet, batch, per_arm=3, seed=5, sheet=tmp_path / "second.tsv")
    assert judge(batch)["calibration"] == before


def test_the_majority_stands_and_a_tie_waits_to_be_settled(judge, small):
    judge(small)
    a, b, c, d = (pair["id"] for pair in judge.table("pairs"))
    give(small, "ann.tsv", {a: "same point", b: "same point", c: "related"})
    give(small, "bo.tsv", {a: "same point", b: "unrelated", c: "unrelated"})
    give(small, "cy.tsv", {a: "related"})
    write_table(small.out / "labels.tsv", [{"id": id, "label": "related", "note": "Model-labelled"} for id in (b, d)])
    labellers = judge(small)["labellers"]
    assert (labellers["names"], labellers["shared_pairs"], labellers["ties"]) == (["ann", "bo", "cy"], 3, [b])
    assert [pair["label"] for pair in judge.table("pairs")] == ["same point", None, "not same", "related"]
    give(small, "settled.tsv", {b: "same point", a: "unrelated"})
    assert judge(small)["labellers"]["ties"] == []
    assert [pair["label"] for pair in judge.table("pairs")][:2] == ["same point", "same point"]


def test_among_one_persons_files_the_later_answer_stands(judge, small):
    judge(small)
    a, b, *_ = (pair["id"] for pair in judge.table("pairs"))
    give(small, "ann.tsv", {a: "related", b: "related"}, "2026-01-01T10:00:00Z")
    give(small, "ann (1).tsv", {a: "same point", b: ""}, "2026-01-01T11:00:00Z")
    assert judge(small)["labellers"] is None
    assert [pair["label"] for pair in judge.table("pairs")][:2] == ["same point", None]


def test_resheet_sets_aside_a_labellers_dead_labels(judge, small):
    judge(small)
    before = give(small, "ann.tsv", {pair["id"]: "related" for pair in judge.table("pairs")}).read_bytes()
    edit(small.gold("a"), "calling out", "returning")
    with pytest.raises(Refusal, match=r"ann\.tsv, row \d.*resheet"):
        judge(small)
    result = judge.target(redraw_sheet, small)
    assert (result.dropped, result.in_other_files) == (2, 2)
    assert [path.read_bytes() for path in small.out.glob("labels/earlier/*")] == [before]
    assert sum(entry["labelled"] for entry in judge(small)["calibration"]) == 2


def test_a_newcomer_can_label_the_example_and_is_not_called_a_model(judge, tmp_path):
    batch = Batch(shutil.copytree(ROOT / "examples/batch", tmp_path / "demo"))
    before = judge(batch, judge="local/words")["calibration"]
    assert judge.target(draw_sheet, batch).to_label == 50
    assert judge(batch, judge="local/words")["calibration"] == before
    write_table(batch.out / "labels.tsv", [row | {"label": "related"} for row in read_table(batch.out / "labels.tsv")])
    assert "model-labelled" not in str(judge(batch, judge="local/words")["notes"])
    assert {pair["label"] for pair in judge.table("pairs")} == {"related", None}


def test_a_stored_draw_of_reviews_keeps_its_figures(judge, tmp_path):
    """tests/stored/v2/reviews must never be written again."""
    stored, batch = ROOT / "tests/stored/v2/reviews", bots(tmp_path / "b", {OLD: 0.6, "new": 0.1}, 14, flattered="new")
    shutil.copytree(stored, batch.out, ignore=shutil.ignore_patterns("ranking.json"))
    rows = ranking_of(judge, batch)["rows"]
    assert [[row[key] for key in ("f1", "f1_lo", "f1_hi", "reviews_labelled")] for row in rows] == get(
        stored / "ranking.json"
    )
