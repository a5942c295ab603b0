"""Counts, limits and conditions, on cases small enough to work out on paper."""

import pytest
from batches import NEW, OLD, bots, get, imported, label_reviews, people, put, read_table, reviewed, write_table
from provider import PRICES
from releases import WIDE, audit, kinds, only, rated, twins
from repositories import Bench

from samepoint.analysis.by_matching.sample import Progress
from samepoint.analysis.by_rating.concord import check_rater
from samepoint.analysis.by_rating.findings import RatedFinding
from samepoint.analysis.difference.flattery import shows_flattery
from samepoint.analysis.evidence import Evidence, Source
from samepoint.analysis.pairing import counterpart
from samepoint.analysis.quality import JudgeRecord
from samepoint.analysis.quality import compare_judges as compare_records
from samepoint.batch.scan import scan_batch
from samepoint.core.judges import compare_judges
from samepoint.desk.sheets import draw_sheet, redraw_sheet
from samepoint.labelling.labels import Labels
from samepoint.records import JudgedCell, Outcome, Row


def by_arm(rows, key):
    return {row["arm"]: row[key] for row in rows}


@pytest.mark.parametrize("reviews, stops", [(4, False), (5, True)])
def test_five_flattered_reviews_stop_a_pass_though_none_of_the_baselines_is_labelled(reviews, stops):
    """The interval ends at -1 + 2.776 * sqrt(2 / 6 / 5) = -0.28."""
    assert shows_flattery([], [-1] * reviews) == stops


def test_five_reviews_of_the_treatment_show_that_an_error_is_common_to_both():
    assert not shows_flattery([1] * 9, [1] * 5)


def test_a_release_with_a_new_model_meets_the_baselines_only_row():
    old, new = Row("old", "small"), Row("new", "large")
    assert counterpart(new, "old", [old, new]) == old


def test_coverage_counts_an_unfinished_review_only_if_its_task_is_selected(judge, tmp_path):
    bench = Bench(tmp_path).pulls(3).reviewer()
    bench.replay(limit=1)
    assert judge(bench.root, tasks="pr1")["coverage"][0]["unfinished"] == 0
    assert judge(bench.root)["coverage"][0]["unfinished"] == 2


def test_coverage_tells_a_review_with_no_locations_from_one_that_is_unjudged(judge, tmp_path):
    (row,) = judge(imported(tmp_path / "b", people(2), twins(2, ["old"])), scope="all")["coverage"]
    assert (row["no_locations"], row["unjudged"]) == (2, 0)


def test_recall_by_location_is_compared_before_any_verdict(judge, batch):
    for task in "ab":
        batch.pattern(task, OLD, "s-")
        batch.pattern(task, NEW, "ss")
    comparisons = judge(batch, max_usd=0)["comparisons"]
    assert [one["delta"] for one in comparisons if one["measure"] == "recall"] == [1 - 1 / 2]


def test_a_review_that_catches_nothing_counts_as_zero_at_equal_volume(judge, batch):
    batch.pattern("a", OLD, "--")
    batch.pattern("a", NEW, "s-")
    assert judge(batch)["equal_volume"][0]["delta_as_graded"] == 1 / 2


def test_a_team_writes_the_findings_of_both_and_an_empty_review_adds_none(judge, tmp_path):
    rows = reviewed(0, "old", [0], 2) + reviewed(1, "old", []) + reviewed(0, "new", [1]) + reviewed(1, "new", [1])
    judge(imported(tmp_path / "b", people(2), rows), **WIDE)
    assert judge.table("teams")[0]["findings_per_review"] == 3 / 2 + 2 / 2


def test_a_judge_ranks_by_location_the_rows_that_have_half_the_tasks(judge, batch):
    for task in "abcd":
        batch.pattern(task, "whole", "su")
    for task in "ab":
        batch.pattern(task, "half", "ss")
    batch.pattern("a", "rare", "ss")
    judge(batch)
    rows = judge.target(compare_judges, batch, scope="credited")[0].rows
    assert {row.row.arm: (row.n_tasks, row.figure.value) for row in rows} == {"whole": (2, 0.5), "half": (2, 1)}


def test_a_finding_that_is_judged_against_every_comment_makes_a_point_or_makes_none(judge, tmp_path):
    judge(imported(tmp_path / "b", people(1), reviewed(0, "old", [0], 1)), scope="all")
    points = {line["text"]: line["same_point"] for line in judge.table("findings")}
    assert points == {"[same 0] 0": True, "noise 0 0": False}


def test_findings_that_only_the_rater_has_rated_are_not_unseen(judge, tmp_path):
    rows = [row | {"message": f"[useful] {row['message']}"} for row in twins(3)]
    batch = imported(tmp_path / "b", None, rows)
    summary = judge(batch, rater="anthropic/house-rater", baseline="old", gate_on="useful_share", **PRICES)
    assert only(summary)["unseen"] == []


def test_a_task_that_only_another_grader_graded_is_not_unseen(judge, batch):
    for arm in (OLD, NEW):
        batch.pattern("a", arm, "s")
        put(batch.pattern("b", arm, "s") / "grade.json", {"grader": "dokimi:tests"})
    assert only(judge(batch), NEW)["unseen"] == []


def test_one_model_that_resolved_to_two_is_a_doubt(judge, batch):
    for arm, resolved in ((OLD, "sonnet-in-may"), (NEW, "sonnet-in-june")):
        batch.pattern("a", arm, "s", model_resolved=resolved)
    assert "unlike" in kinds(judge(batch))


def test_a_review_that_cannot_be_read_is_no_silence(judge, batch):
    for task in "abc":
        batch.pattern(task, OLD, "s")
    batch.pattern("a", NEW, "s")
    put(batch.pattern("b", NEW, "s") / "grade.json", {})
    scanned = scan_batch(batch.root)
    source = Source(scanned, [JudgedCell(cell, ()) for cell in scanned.cells], Labels(), None)
    evidence = judge.target(lambda settings: Evidence([source], settings), batch)
    assert {row.arm: evidence.silences(row) for row in evidence.rows} == {OLD: set(), NEW: {"c"}}


@pytest.mark.parametrize("findings, order", [(9, ["old", "new"]), (10, ["new", "old"])])
def test_a_row_with_under_ten_findings_stands_last_whatever_its_share(judge, tmp_path, findings, order):
    rows = rated({"old": 0.5}, tasks=12, each=1) + rated({"new": 1}, tasks=findings, each=1)
    assert [row["arm"] for row in judge(imported(tmp_path / "b", None, rows))["audit"]["rows"]] == order


def test_the_rater_is_disputed_only_where_a_person_differs_on_useful(batch):
    batch.pattern("a", OLD, "s")
    (finding,) = scan_batch(batch.root).cells[0].findings
    findings = [
        RatedFinding(vote, None, finding, None, {"sam": vote}, 1, Outcome("useful"), "useful", False)
        for vote in ("useful", "wrong")
    ]
    assert [one.id for one in check_rater("rater", findings, findings).disputed] == ["wrong"]


def test_labels_on_all_of_a_rows_pairs_count_though_only_some_reviews_were_drawn(judge, batch):
    for task in "abcd":
        batch.pattern(task, OLD, "ssu")
    judge(batch)
    judge.target(draw_sheet, batch, scope="all", reviews=1)
    batch.label(lambda _: "same point")
    assert by_arm(judge(batch)["calibration"], "counted") == {OLD: 12}


def test_a_new_row_is_corrected_without_all_its_drawn_pairs_though_another_row_has_older_labels(judge, batch):
    def add(arm, draw):
        for task in "abcdefgh":
            batch.pattern(task, arm, "sss")
        judge(batch)
        judge.target(draw, batch, per_arm=24)
        rows = read_table(sheet := batch.out / "labels.tsv")
        left_blank = next(row for row in rows if not row["label"])
        write_table(sheet, [row if row is left_blank else row | {"label": "same point"} for row in rows])

    add(OLD, draw_sheet)
    batch.label(lambda _: "same point")
    add(NEW, redraw_sheet)
    assert by_arm(judge(batch)["calibration"], "recall_corrected") == {OLD: 1, NEW: 1}


def test_a_review_is_not_disputed_where_the_wording_agrees_with_the_judge(judge, tmp_path):
    said = "the cache is not cleared when a request fails, so later calls read stale rows"
    threads = [{"task": "a", "comment": f"[topic 0] {said}"}]
    batch = imported(tmp_path / "b", threads, [{"task": "a", "message": f"[same 0] {said}"}])
    judge(batch, scope="all")
    judge.target(draw_sheet, batch, scope="all", reviews=1)
    judge(batch, scope="all")
    assert [line["disputed"] for line in judge.table("reviews")] == [False]


def test_reviews_that_are_labelled_in_their_order_leave_no_gap(judge, tmp_path):
    batch = bots(tmp_path / "b", {"old": 0.5, "new": 0.7}, tasks=12)
    judge(batch, **WIDE)
    label_reviews(judge, batch, 12)
    judge(batch, **WIDE)
    assert "past a gap" not in (batch.out / "report.html").read_text()


@pytest.mark.parametrize("tasks, ranked", [(4, ["all"]), (5, ["all", "some"])])
def test_a_reviewer_needs_half_of_the_pull_requests_to_be_ranked(judge, tmp_path, tasks, ranked):
    batch = imported(tmp_path / "b", people(10), twins(10, ["all"]) + twins(tasks, ["some"]))
    assert sorted(row["arm"] for row in judge(batch, scope="all", ask="review")["ranking"]["rows"]) == ranked


def test_an_audits_outlook_starts_from_its_own_interval_and_narrows(judge, tmp_path):
    batch = imported(tmp_path / "b", None, rated({"a": 0.5}, tasks=100, right=0.6))
    audit(judge, batch, 30)
    result = judge(batch)["audit"]
    (row,), outlook = result["rows"], result["outlook"]
    assert outlook["width"] == pytest.approx(row["useful_share_hi"] - row["useful_share_lo"], abs=2e-3)
    assert 0.5 < outlook["width_twice_ratings"] / outlook["width"] < 0.9


def test_with_no_comment_in_the_batch_no_finding_is_said_to_miss_a_point(judge, tmp_path):
    judge(imported(tmp_path / "b", None, reviewed(0, "old", [0])))
    assert [line["same_point"] for line in judge.table("findings")] == [None]


def test_judges_are_measured_on_the_labelled_pairs_that_all_of_them_have_judged():
    groups, labels = dict.fromkeys("abc", "task"), dict.fromkeys("abc", "same point")
    judged = {"x": "abc", "y": "ab", "idle": ""}
    records = {name: JudgeRecord(dict.fromkeys(pairs, "same point"), None) for name, pairs in judged.items()}
    comparison = compare_records(records, groups, labels)
    assert (comparison.labels_in_common, [one.quality.labelled for one in comparison.judges]) == (2, [2, 2, 0])


def test_a_run_that_awaits_every_verdict_has_a_range_of_the_comments_in_reach(judge, batch):
    batch.pattern("a", OLD, "s---")
    (row,) = judge(batch, max_usd=0, **PRICES)["rows"]
    assert (row["recall_judged_min"], row["recall_judged_max"]) == (0, 0.25)


def test_a_gate_that_could_not_fail_gives_the_baselines_figure(judge, tmp_path):
    summary = judge(imported(tmp_path / "b", people(20), twins(20)), gate=-0.55, rank_by="recall", **WIDE)
    assert "old has 0.500 in recall" in summary["doubts"][0]["sentence"]


def test_labels_of_the_baseline_alone_do_not_close_the_gate_of_a_new_release(judge, tmp_path):
    batch = imported(tmp_path / "b", people(20), twins(20, ["old"]))
    label_reviews(judge, batch, 12)
    reworded = [row | {"message": f"{row['message']} anew"} for row in twins(20, ["new"])]
    imported(batch.root, people(20), twins(20, ["old"]) + reworded)
    assert judge(batch, gate="worse", **WIDE)["gate"]["passed"]


def test_the_progress_of_two_batches_adds_up():
    assert Progress(1, 2, 3, 4, 5) + Progress(10, 20, 30, 40, 50) == Progress(11, 22, 33, 44, 50)


def test_a_review_that_the_host_could_not_make_is_named(judge, small):
    put(small.root / "b__x__y__r1/unsupported.json", {})
    assert judge(small)["unsupported_cells"] == ["b__x__y__r1"]


def test_a_review_with_no_comment_to_catch_is_not_said_to_be_unjudged(judge, tmp_path):
    judge(imported(tmp_path / "b", people(2), twins(3, ["old"])), scope="all")
    screen = " ".join(get(tmp_path / "b/_judged/run/figures.json")["screen"])
    assert "were not read: 1 with no person's comment." in screen


def test_a_finding_has_an_opinion_if_any_run_that_says_it_has_one(judge, tmp_path):
    first = [row | {"rep": 1} for row in rated({"old": 0.9, "new": 0.1})]
    batch = imported(tmp_path / "b", None, first + [row | {"rep": 2, "rating": ""} for row in first])
    audit(judge, batch, 60)
    assert only(judge(batch, baseline="old", gate_on="useful_share"))["uncorrected_delta"] < -0.3
