"""A batch remembers how it was read, takes more with --add, and loses nothing that a person or a judge made."""

import shutil

import pandas as pd
import pytest
from batches import Batch, get, people, put, read_table, write_table
from conftest import ROOT
from github import PullRequest
from releases import WIDE, kinds, rated, twins

import samepoint
from samepoint.batch.scan import scan_batch
from samepoint.errors import Refusal

MARTIAN = ROOT / "examples/martian"


def ratings(batch):
    return [finding.details.rating for cell in scan_batch(batch.root).cells for finding in cell.findings]


def contents(batch):
    return {path: path.read_bytes() for path in batch.root.rglob("*") if path.is_file()}


DECIDED = [{"task": "a", "text": word, "decision": word} for word in ("accepted", "fixed", "useful", "trivial")]


OPTIONS = ("--column", "message=text", "--column", "rating=decision", "--useful", "accepted")


@pytest.mark.parametrize(
    "words, expected",
    [
        ((), ["useful", "not useful", "useful", "trivial"]),
        (("--useful", "fixed"), ["not useful", "useful", "useful", "trivial"]),
        (("--column", "message=text"), ["useful", "not useful", "useful", "trivial"]),
        (("--forget", "useful"), [None] * 4),
    ],
)
def test_an_option_is_remembered_until_it_is_replaced_or_forgotten(table, load, words, expected):
    table(DECIDED, *OPTIONS)
    assert ratings(table(DECIDED, *words)) == expected
    assert ratings(table(DECIDED)) == expected
    assert "imported before: --column" in load.said


def test_what_is_only_remembered_need_not_fit_the_next_file(table):
    table(DECIDED, *OPTIONS)
    assert ratings(table([{"task": "a", "message": "m", "rating": "wrong"}])) == ["wrong"]


def test_a_remembered_useful_that_fits_no_value_of_a_reviewer_is_a_doubt(table, judge):
    table(DECIDED, *OPTIONS)
    assert kinds(judge(table([{"task": "a", "text": "m", "decision": "approved"}]))) == {"rating_values"}


@pytest.mark.parametrize("words, message", [(("--forget", "usefull"), "mean useful"), (("--useful", "trivial"), "six")])
def test_an_option_that_could_do_nothing_is_refused(table, words, message):
    with pytest.raises(Refusal, match=message):
        table(twins(1), *words)


def test_from_python_none_remembers_and_an_empty_value_clears(tmp_path):
    def cell(**options):
        rows = pd.DataFrame([{"task": "a", "message": "m", "file": "/ci/a.py"}])
        samepoint.import_table(findings=rows, out=tmp_path / "b", **options)
        (made,) = scan_batch(tmp_path / "b").cells
        return made.window, made.findings[0].file

    assert [cell(window=2, root="/ci"), cell(), cell(root="", forget="window")] == [(2, "a.py")] * 2 + [(5, "ci/a.py")]


def test_github_remembers_bots_authors_and_silences(load, tmp_path):
    first, second = PullRequest(1), PullRequest(2)
    for login in ("acme", "kim", "lee"):
        first.comment(login, f"A point of {login}")
    put(tmp_path / "r.json", [*first.records, *second.records])
    load("github", tmp_path / "r.json", "--bot", "acme", "--author", "kim", "--silence-is-a-review")
    cells = scan_batch(load("github", tmp_path / "r.json").root).cells
    assert [(cell.arm, cell.n_threads) for cell in cells] == [("acme", 1), ("acme", 0)]


def test_one_useful_comment_gives_no_opinion_of_its_parts(table):
    text = "Issues:\n\n1. The total of the cart drifts.\n2. The log line has a typo."
    rows = [{"task": task, "message": text, "rating": rating} for task, rating in (("a", "useful"), ("b", "wrong"))]
    assert ratings(table(rows, "--split")) == [None, None, "wrong", "wrong"]


def test_adding_gives_the_batch_that_one_import_would(table, judge, tmp_path):
    threads = [row | {"file": "src/a.py", "line": 5, "diff_hunk": "+x"} for row in people(6)]
    old, new = (
        twins(n, [arm], file="b/src/a.py", line="5-7", rating="useful", cost_usd=1)
        for arm, n in (("old", 4), ("new", 6))
    )
    together = Batch(shutil.move(table(old + new, threads=threads).root, tmp_path / "together"))
    batch = table(old, threads=threads)
    judge(batch, **WIDE)
    table(new, "--add")
    for path in [*together.root.glob("t*/*"), *together.root.rglob("gold.json")]:
        assert (batch.root / path.relative_to(together.root)).read_bytes() == path.read_bytes()
    assert judge(batch, **WIDE)["stale_cells"] == 6


def test_adding_comments_grades_the_reviews_that_were_there(table, judge):
    table(twins(3, ["old"]))
    summary = judge(table(twins(2, ["new"]), "--add", threads=people(3)), scope="all")
    assert [(row["arm"], row["cells_matched"]) for row in summary["rows"]] == [("new", 2), ("old", 3)]


@pytest.mark.parametrize(
    "rows, threads, message",
    [
        ([row | {"message": "another"} for row in twins(1, ["old"])[:1]], None, "another review of t00 by old"),
        (twins(3, ["new"]), people(3, each=2), "which this source lacks"),
        ([row | {"task": "pr-1"} for row in twins(1, ["new"])], None, "none of these pull requests"),
    ],
)
def test_adding_what_would_mix_or_lose_something_is_refused(table, rows, threads, message):
    before = contents(batch := table(twins(3, ["old"]), threads=people(3)))
    with pytest.raises(Refusal, match=message):
        table(rows, "--add", threads=threads)
    assert contents(batch) == before


def test_a_reviewer_that_is_added_again_whole_replaces_itself_and_its_doubts(table, judge, tmp_path):
    table(twins(6, ["old"], rating="wrong"), threads=people(6))
    rows = twins(6, ["new"], rating="useful")
    assert kinds(judge(table([*rows, rows[0] | {"message": "m", "rating": "?"}], "--add"), **WIDE)) == {"rating_values"}
    summary = judge(table(rows, "--add"), **WIDE)
    assert (summary["doubts"], summary["differences"][0]["delta"]) == ([], 0)


@pytest.fixture
def martian(load, tmp_path):
    golden = get(next((MARTIAN / "golden_comments").iterdir()))[0]

    def martian(matched):
        decision = {"golden_comment": golden["comments"][0]["comment"], "matched_candidate": "A point"}
        decided = {"true_positives" if matched else "false_negatives": [decision]}
        put(tmp_path / "c.json", {golden["url"]: {"tool": [{"text": "A point"}]}})
        put(tmp_path / "e.json", {golden["url"]: {"tool": decided}})
        files = "--candidates", tmp_path / "c.json", "--evaluations", tmp_path / "e.json"
        return load("martian", "--golden", MARTIAN / "golden_comments", *files)

    return martian


@pytest.mark.parametrize("version", ["today's", "the last"])
def test_another_importer_may_only_add_and_what_it_added_outlives_the_first(table, martian, version):
    batch = martian(matched=True)
    if version == "the last":
        cells = [cell.name for cell in scan_batch(batch.root).cells]
        put(batch.root / "_eval/import.json", {"schema_version": "samepoint_import.v3", "cells": cells, "labels": None})
    before, newcomer = contents(batch), [{"task": scan_batch(batch.root).cells[0].task, "arm": "mine", "message": "m"}]
    with pytest.raises(Refusal, match="--add"):
        table(newcomer)
    assert contents(batch) == before
    table(newcomer, "--add")
    martian(matched=True)
    assert {cell.arm for cell in scan_batch(batch.root).cells if cell.threads} == {"tool", "mine"}
    assert (batch.out / "recorded/martian.tsv").read_bytes() == before[batch.out / "recorded/martian.tsv"]


def test_recorded_verdicts_that_an_import_replaces_are_kept(martian):
    before = (martian(matched=True).out / "recorded/martian.tsv").read_bytes()
    (copy,) = martian(matched=False).out.glob("recorded/earlier/*")
    assert copy.read_bytes() == before


def test_pairs_are_added_with_their_labels(load, tmp_path):
    for text, words in (("x", ()), ("y", ("--add",)), ("y", ("--add",))):
        rows = [{"comment": "a", "finding": text, "label": "related"}]
        batch = load("pairs", write_table(tmp_path / "p.tsv", rows), *words)
    assert (len(scan_batch(batch.root).cells), len(read_table(batch.out / "labels.tsv"))) == (2, 2)


def test_a_reviewer_that_an_import_drops_closes_the_gate_unless_arms_leaves_it_out(table, judge):
    table(twins(8, ["old", "new", "worse"]), threads=people(8))
    batch = table(twins(8), threads=people(8))
    assert [kinds(judge(batch, gate="worse", arms=arms, **WIDE)) for arms in (None, "new")] == [{"dropped"}, set()]


@pytest.mark.parametrize("smaller", [twins(8), twins(6, ["old", "new", "worse"])])
@pytest.mark.parametrize("is_meant", [True, False])
def test_what_an_import_drops_is_a_doubt_until_it_is_back_or_forgotten(table, load, smaller, is_meant):
    whole = twins(8, ["old", "new", "worse"])
    for rows in (whole, smaller, smaller):
        table(rows, threads=people(8))
    assert load.said.count("[dropped]") == 1
    table(*([smaller, "--forget", "dropped"] if is_meant else [whole]), threads=people(8))
    table(smaller if is_meant else whole, threads=people(8))
    assert "[dropped]" not in load.said


@pytest.mark.parametrize("cut", ["comments", "findings"])
def test_an_export_that_is_cut_when_it_comes_again_is_a_doubt(table, load, cut):
    table(twins(8), threads=people(8))
    for _ in range(2):
        findings = [row | {"model": "m"} for row in twins(8) if cut != "findings" or row not in twins(8, ["old"])[::4]]
        table(findings, threads=people(8, each=1) if cut == "comments" else people(8))
        assert "[dropped]" in load.said
    table(twins(8), threads=people(8))
    assert "[dropped]" not in load.said


def test_small_losses_add_up(table, load):
    rows = rated({"a": 0.5}, tasks=1, each=40)
    for left in (40, 37, 34):
        assert left == 40 or "[dropped]" not in load.said
        table(rows[:left])
    assert "took 6 of the 40 texts" in load.said


def rows_of(arm, tasks, message="It leaks", **more):
    return [{"task": f"t{task}", "arm": arm, "message": f"{message} {task}", **more} for task in tasks]


LISTS = "Two issues:\n\n1. A leak\n2. A typo"


@pytest.mark.parametrize(
    "first, then", [(["--useful", "fixed"], ["--useful", "fixed", "--useful", "seen"]), (["--no-split"], ["--split"])]
)
def test_rows_that_were_read_under_other_options_are_a_doubt_until_they_are_read_alike(table, load, first, then):
    old, new = (rows_of(arm, range(3), LISTS, rating="fixed") for arm in ("old", "new"))
    table(old, *first)
    table(new, "--add", *then)
    assert "[unlike]" in load.said
    table(old, "--add")
    assert "[unlike]" not in load.said and "Replaced all that old had" in load.said


def test_one_added_review_does_not_tell_how_its_row_is_written(table, load):
    table(rows_of("new", range(12), rating="yes"), "--useful", "yes")
    table(rows_of("new", [12], LISTS, rating="no"), "--add")
    assert "Warning" not in load.said


def test_a_forgotten_add_is_a_doubt(table, load):
    table(rows_of("new", range(6)))
    table(rows_of("new", range(3, 9)))
    assert "took 3 pull requests out of the batch" in load.said


def test_comments_that_are_added_again_keep_their_attributes(table):
    thread = {"task": "t0", "comment": "It leaks"}
    table(rows_of("old", [0]), threads=[thread | {"severity": "high"}])
    batch = table(rows_of("new", [0]), "--add", threads=[thread])
    assert [dict(cell.threads[0].attributes)["severity"] for cell in scan_batch(batch.root).cells] == ["high"] * 2


def test_comments_that_lost_their_lines_are_a_doubt_where_lines_are_needed(table, judge):
    threads = [{"task": f"t{task}", "comment": "It leaks", "file": "a.py", "line": task or ""} for task in range(5)]
    batch = table(rows_of("new", range(5), file="a.py", line=1), threads=threads)
    assert [[doubt["kind"] for doubt in judge(batch, scope=scope)["doubts"]] for scope in ("credited", "file")] == [
        ["unplaced"],
        [],
    ]


def test_a_call_of_martians_judge_that_failed_is_no_miss(load, judge, tmp_path):
    def decided(errors):
        tool = {"false_negatives": [{"golden_comment": "It leaks"}], "errors": errors}
        put(tmp_path / "golden/a.json", [{"url": "u", "comments": [{"comment": "It leaks"}]}])
        put(tmp_path / "c.json", {"u": {"lint": [{"text": "Free it"}]}})
        put(tmp_path / "e.json", {"u": {"lint": tool}})
        files = ["--candidates", tmp_path / "c.json", "--evaluations", tmp_path / "e.json"]
        batch = load("martian", "--golden", tmp_path / "golden", *files)
        return judge(batch, scope="all", judge="recorded/martian", base_url=None)["unjudged_cells"] == []

    assert decided([]) and not decided([{"error": "Timed out"}])


@pytest.mark.parametrize(
    "damage, kind",
    [
        (lambda n: {"message": "#NAME?"} if n % 3 == 0 else {}, "unread_texts"),
        (lambda n: {"message": "-"} if n % 3 == 0 else {}, "unread_texts"),
        (lambda n: {"rep": n + 1}, "joined"),
        (lambda n: {"run": n % 2}, "joined"),
        (lambda n: {"task": "1.0"} if n == 2 else {}, "lookalikes"),
        (lambda n: {"rating": "TRUE"} if n % 2 else {}, "rating_values"),
    ],
)
def test_what_a_spreadsheet_does_to_an_export_is_a_doubt(table, load, damage, kind):
    plain = {"arm": "old", "file": "a.py", "rep": 1, "run": 1, "rating": "yes"}
    rows = [plain | {"task": n // 2, "message": f"Leak {n}", "line": n + 1} for n in range(12)]
    table(rows, "--useful", "yes")
    assert "Warning" not in load.said
    table([row | damage(n) for n, row in enumerate(rows)])
    assert f"[{kind}]" in load.said


@pytest.mark.parametrize("side, recall", [("RIGHT", 1.0), ("LEFT", 0.0)])
def test_a_tables_finding_meets_githubs_comments_on_the_new_side(table, load, judge, tmp_path, side, recall):
    pull = PullRequest(7)
    pull.comment("kim", "Why from zero?", side=side)
    pull.comment("helper[bot]", "It drifts.", side=side)
    put(tmp_path / "records.json", pull.records)
    load("github", tmp_path / "records.json")
    mine = {"task": "example/shop#7", "arm": "mine", "message": "It drifts.", "file": "cart.py", "line": 21}
    assert [row["recall"] for row in judge(table([mine], "--add"))["rows"]] == [1.0, recall]
