"""Labels and ratings stay with their findings from one import to the next."""

import random
import shutil

import pytest
from batches import Batch, get, people, write_table
from conftest import ROOT
from releases import PLACE, audit, kinds, rated, twins

from samepoint.batch.scan import scan_batch


def rated_places(judge, batch):
    judge(batch)
    return {(line["arm"], line["task"], line["line"]): line["audited"] for line in judge.table("findings")}


@pytest.mark.parametrize("written", ["b/src/a.py", "/ci/7/src/a.py", "a.py"])
@pytest.mark.parametrize("first, then", [(None, "mapped"), ("mapped", None)])
def test_ratings_stay_through_any_mapping_of_paths(table, judge, written, first, then):
    rows = [row | {"file": written, "line": 5} for row in rated({"a": 0.5})]
    threads = {None: None, "mapped": [row | {"file": "src/a.py", "line": 5} for row in people(30, each=1)]}
    audit(judge, table(rows, threads=threads[first]), 30)
    before = [(line["id"], line["file"]) for line in judge.table("findings")]
    assert judge(table(rows, threads=threads[then]))["audit"]["rows"][0]["audited"] == 30
    after = [(line["id"], line["file"]) for line in judge.table("findings")]
    assert after != before and [name for name, _ in after] == [name for name, _ in before]


def fixed(arm, *lines, **more):
    return [{"task": "a", "arm": arm, "file": "a.py", "line": line, "message": "GOOD null", **more} for line in lines]


@pytest.mark.parametrize(
    "rows, still_rated",
    [
        (fixed("old", 500), []),
        (fixed("old", 90), [90]),
        (fixed("new", 12, 300), [12]),
        (fixed("old", 300, 90, 10), [10, 90]),
        (fixed("old", 10, file="tests/a.py"), []),
    ],
)
def test_a_rating_never_passes_to_the_same_words_about_other_code(table, judge, rows, still_rated):
    audit(judge, table(fixed("old", 10, 90)), 9)
    assert sorted(line for (_, _, line), good in rated_places(judge, table(rows)).items() if good) == still_rated
    assert all(rated_places(judge, table(fixed("old", 10, 90))).values())


def test_a_rating_comes_back_with_its_finding_after_small_moves(table, judge):
    audit(judge, table(fixed("old", 10)), 9)
    for line in (14, 18):
        table(fixed("old", line))
    assert list(rated_places(judge, table(fixed("old", 10))).values()) == [1]


@pytest.mark.parametrize("meanwhile", [[], [{"task": "t01", "arm": "old", "message": "Another run."}]])
def test_labels_come_back_with_their_findings_in_any_order(table, judge, meanwhile):
    def pair_ids(rows):
        judge(table(rows, threads=people(2)), scope="all")
        return {pair["id"] for pair in judge.table("pairs")}

    first = pair_ids(rows := twins(2))
    pair_ids([row for row in rows if (row["task"], row["arm"]) != ("t01", "old")] + meanwhile)
    assert pair_ids(rows[::-1]) == first


@pytest.mark.parametrize("seed", range(5))
def test_a_pair_has_one_id_whatever_comes_and_goes_beside_it(table, judge, seed):
    rng, ids = random.Random(seed), {}
    for _ in range(5):
        texts = rng.sample(["It leaks.", "It drifts.", "It hangs.", "It is vague."], rng.randint(1, 3))
        judge(table([{"task": "t00", "message": text} for text in texts], threads=people(1, each=1)), scope="all")
        for pair in judge.table("pairs"):
            assert ids.setdefault(pair["finding_text"], pair["id"]) == pair["id"]


def test_a_tie_follows_the_export_unless_only_the_order_of_its_rows_has_changed(table, judge):
    def credited(*texts, **moved):
        rows = [{"task": "t00", "message": text, **PLACE, **moved} for text in texts]
        judge(table(rows, threads=[row | PLACE for row in people(1, each=1)]))
        return [pair["finding_text"] for pair in judge.table("pairs")]

    assert credited("It leaks.", "It is vague.") == credited("It is vague.", "It leaks.") == ["It leaks."]
    assert credited("It leaks!", "It is vague.") == ["It leaks!"]
    assert credited("It is vague.", "It leaks!", line=6) == ["It is vague."]


def test_findings_with_the_same_words_do_not_swap_their_labels(table, judge):
    def files_by_id(rows):
        judge(table(rows, threads=people(1)), scope="all")
        return {pair["id"]: pair["file"] for pair in judge.table("pairs")}

    rows = [{"task": "t00", "message": "It leaks.", "file": file, "line": 9} for file in ("a.py", "b.py")]
    first = files_by_id(rows)
    for alone in rows:
        files_by_id([alone])
    assert files_by_id(rows) == first


def test_a_rating_does_not_pass_to_other_code_on_the_same_line(table, judge):
    audit(judge, table(fixed("old", 10, diff_hunk="+import os")), 9)
    assert list(rated_places(judge, table(fixed("old", 10, diff_hunk="+import re"))).values()) == [None]


def test_two_releases_with_the_same_words_about_other_code_are_rated_apart(table, judge):
    batch = table(fixed("old", 10) + fixed("new", 400))
    judge(batch)
    first, second = (line["id"] for line in judge.table("findings"))
    write_table(batch.out / "ratings.tsv", [{"id": first, "rating": "useful"}])
    assert list(rated_places(judge, batch).values()) == [1, None]
    write_table(batch.out / "ratings.tsv", [{"id": second.partition("-")[0], "rating": "useful"}])  # as 0.2 named both
    assert (list(rated_places(judge, batch).values()), kinds(batch.summary)) == ([1, 1], {"shared_ratings"})


def test_ratings_that_the_last_release_stored_keep_counting_in_the_same_order(judge, load, tmp_path):
    """It was imported with a --root and a --window, which that release did not remember."""
    stored = ROOT / "tests/stored/ratings-v1"
    batch, expected = Batch(shutil.copytree(stored / "batch", tmp_path / "out")), get(stored / "expected.json")
    for _ in range(2):
        (row,) = judge(batch)["audit"]["rows"]
        assert [[line["id"], line["task"], line["line"]] for line in judge.table("findings")] == expected["in_order"]
        assert (row["audited"], row["useful_share"]) == (22, expected["useful_share"])
        load("table", "--findings", stored / "findings.csv")
    assert scan_batch(batch.root).cells[0].window == 2
