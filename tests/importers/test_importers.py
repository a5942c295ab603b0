import json

import pytest
from batches import get, put, write_table
from conftest import BIN, ROOT, execute

from samepoint.errors import Refusal

EXAMPLES = ROOT / "examples"
THREAD = {"task": "007", "file": "a.py", "line": "10", "comment": "[topic 1] naïve"}
FINDING = {"task": "007", "arm": "new", "model": "m", "file": "./a.py", "line": "12.0", "message": "[same 1] ```json"}


def test_tables_are_graded_by_location_and_a_row_with_no_message_is_a_zero(judge, tables):
    batch = tables([THREAD], [FINDING, {**FINDING, "arm": "old", "file": "", "line": "", "message": ""}])
    assert [row["recall_judged"] for row in judge(batch)["rows"]] == [1, 0]
    assert [judge.table("pairs")[0][key] for key in ("task", "comment", "finding_text")] == [
        "007",
        THREAD["comment"],
        FINDING["message"],
    ]
    assert judge(tables([THREAD], [FINDING], "--window", 1))["rows"][0]["recall"] == 0


def test_importing_again_rebuilds_only_what_changed(judge, tables):
    rows = [{**FINDING, "arm": arm} for arm in "abc"]
    judge(tables([THREAD], rows))
    summary = judge(tables([THREAD], [{**rows[1], "message": "new"}, rows[0]]))
    assert (summary["stale_cells"], summary["calls"], len(summary["rows"])) == (1, 1, 2)


def test_names_from_the_data_stay_inside_and_apart(judge, tables, tmp_path):
    names = ["../../x", "/etc/x", "..", "a/b", "a_b", "A_b", "x" * 300, "_eval"]
    batch = tables(
        [{**THREAD, "task": n} for n in names],
        [{**FINDING, "task": n, "arm": a} for n in names for a in ("../日", "../本")],
    )
    assert judge(batch)["unjudged_cells"] == [] and sorted(cell["task"] for cell in judge.table("cells")) == sorted(
        names * 2
    )
    assert {path.name for path in tmp_path.iterdir()} == {"out", "t.csv", "f.tsv", "cache"}


def test_a_directory_that_no_importer_wrote_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").touch()
    done = execute([BIN / "samepoint", "import", "pairs", EXAMPLES / "pairs/pairs.csv", "--out", tmp_path], code=2)
    assert "was not written by" in done.complaint and [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    "change, message",
    [
        ({"line": "1.000"}, "row 2: line is `1.000`"),
        ({"arm": ""}, "row 2: has no arm"),
        ({"task": "7"}, "none of its pull requests"),
    ],
)
def test_an_ambiguous_row_is_refused(tables, tmp_path, change, message):
    with pytest.raises(Refusal, match=message):
        tables([THREAD], [FINDING | change])
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("lost", [{}, {"line": ""}, {"file": "", "line": ""}])
@pytest.mark.parametrize("flag, row", [("--threads", THREAD), ("--findings", FINDING)])
def test_exports_that_overlap_are_refused_and_a_repeat_within_one_is_pointed_out(load, tmp_path, flag, row, lost):
    words = ["table", "--threads", write_table(tmp_path / "t.tsv", [THREAD])]
    words += ["--findings", write_table(tmp_path / "f.tsv", [FINDING])]
    other = row | {"task": "008"}
    with pytest.raises(Refusal, match=r"more\.tsv, row 3: is the same \w+ as in .*, row 2, and would count twice"):
        load(*words, flag, write_table(tmp_path / "more.tsv", [other, row | lost]))
    assert not (tmp_path / "out").exists()
    load(*words, flag, write_table(tmp_path / "more.tsv", [other, other | {"line": "99"}]))
    assert "Warning" not in load.said
    load(*words, flag, write_table(tmp_path / "more.tsv", [other, other | lost]))
    assert "word for word, as in" in load.said and "more.tsv, row 3." in load.said


def test_comments_that_only_their_ids_tell_apart_get_a_warning_at_import_and_in_each_run(judge, load, tmp_path):
    exports = [write_table(tmp_path / f"{name}.tsv", [THREAD | {"id": name}]) for name in "12"]
    batch = load("table", "--threads", *exports, "--findings", write_table(tmp_path / "f.tsv", [FINDING]))
    (warning,) = judge(batch)["warnings"]
    assert "repeats 1 comment" in load.said and "1 of the 2 comments of people repeat" in warning


def test_texts_under_another_heading_do_not_pass_for_silence(judge, tables, load):
    unread = [FINDING | {"message": "", "body": text} for text in ("[same 1]", "[same 2]")]
    with pytest.raises(Refusal, match=r"whose message is blank.*--column message=NAME"):
        tables([THREAD], unread)
    (warning,) = judge(tables([THREAD], [unread[0] | {"file": "", "line": ""}, FINDING | {"arm": "old"}]))["warnings"]
    assert "The export of new gives no review" in warning and warning in load.said


def test_a_review_that_is_joined_from_two_files_is_pointed_out(tables, load, tmp_path):
    later = write_table(tmp_path / "later.tsv", [FINDING | {"message": "another"}])
    tables([THREAD], [FINDING], later)
    assert "2 findings" in load.said and "For 1 review of new, rows of several files are joined" in load.said


def test_a_missing_column_is_named_with_the_option_that_maps_one(tables):
    with pytest.raises(Refusal, match=r"no column named message\. .* --column"):
        tables([THREAD], [{"task": "007", "arm": "new", "body": "[same 1]"}])


def test_with_no_locations_recall_is_null_even_for_a_silent_review(judge, tables, load):
    bare = {"task": "007", "arm": "new", "model": "m", "rep": 1, "message": "[same 1]"}
    batch = tables([THREAD], [bare, {**bare, "rep": 2, "message": ""}])
    summary = judge(batch, scope="file")
    assert [summary["rows"][0][key] for key in ("recall", "recall_judged", "recall_found")] == [None] * 3
    assert "scope=all" in load.said and "scope=all" in str(summary["notes"])
    assert judge(batch, scope="all")["rows"][0]["recall_found"] == 0.5


def test_martians_tools_are_arms_and_a_missing_entry_is_no_findings(judge, load):
    folder = EXAMPLES / "martian"
    batch = load("martian", "--golden", folder / "golden_comments", "--candidates", folder / "candidates.json")
    summary = judge(batch, judge="local/words", scope="all", baseline="terse")
    assert [(row["cells"], row["recall"], row["recall_matched"]) for row in summary["rows"]] == [
        (2, None, 0.25),
        (2, None, 0.5),
    ]
    assert "in F1: +0." in summary["differences"][0]["sentence"]
    assert "on the judge alone" in summary["differences"][0]["sentence"]


def test_github_leaves_out_replies_commands_and_the_author(judge, load, tmp_path):
    comments = get(EXAMPLES / "github/comments.json")
    person = comments[2]
    more = [
        {**person, "id": 7, "body": "@bot review"},
        {**person, "id": 8, "user": {"login": "Example-Author"}},
        {**person, "id": 9, "body": "@example-author is this needed?", "line": 200, "original_line": 200, "user": None},
        {"number": 412, "url": person["pull_request_url"], "user": {"login": "example-author"}},
    ]
    (tmp_path / "pages.json").write_text(json.dumps(comments) + json.dumps(comments[:2] + more))
    batch = load("github", tmp_path / "pages.json")
    assert "replies: 1; commands to a bot: 2; comments by the pull request's author: 1" in load.said
    judge(batch)
    assert [(pair["thread"], pair["thread_line"]) for pair in judge.table("pairs")] == [("3", 48), ("4", 73)]
    assert [(cell["task"], cell["n_threads"], cell["n_findings"]) for cell in judge.table("cells")] == [
        ("example/shop#412", 3, 2)
    ]


def test_the_example_batch_is_the_example_tables_imported(load):
    batch = load("table", "--threads", EXAMPLES / "table/threads.csv", "--findings", EXAMPLES / "table/findings.csv")
    for path in [*batch.root.rglob("*.json"), *batch.root.rglob("*.txt")]:
        assert path.read_bytes() == (EXAMPLES / "batch" / path.relative_to(batch.root)).read_bytes()


def test_martians_bug_types_become_attributes_of_the_threads(load, tmp_path):
    golden = get(next((EXAMPLES / "martian/golden_comments").iterdir()))[0]
    kinds = [{"bug_type": f"kind{n}", "reasoning": "Invented."} for n, _ in enumerate(golden["comments"])]
    words = ["martian", "--golden", EXAMPLES / "martian/golden_comments", "--pr-labels", tmp_path / "labels.json"]
    for given in (kinds, [*kinds, *kinds]):
        put(tmp_path / "labels.json", {golden["url"]: {"comment_bug_types": given}})
        root = load(*words, "--candidates", EXAMPLES / "martian/candidates.json").root
        found = [one["bug_type"] for path in root.rglob("gold.json") for one in get(path) if "bug_type" in one]
        assert found == [kind["bug_type"] for kind in kinds if given is kinds]
    assert "bug types that do not match" in load.said
