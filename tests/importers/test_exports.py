"""Files as teams really export them."""

import csv
import json
import shutil

import openpyxl
import pytest
from batches import OLD, finding, get, put, read_table, write_table
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

from samepoint.errors import Refusal
from samepoint.storage import tabular

THREAD = {"task": "a", "file": "src/cart.py", "line": "10", "comment": "[topic 1] totals drift"}
FINDING = {
    "task": "a",
    "arm": "new",
    "model": "m",
    "file": "src/cart.py",
    "line": "10",
    "message": "[same 1] use cents",
}


def recalls(summary, measure="recall"):
    return {row["arm"]: row[measure] for row in summary["rows"]}


def test_each_file_is_an_arm_under_the_users_column_names(judge, load, tmp_path):
    words = ["--threads", write_table(tmp_path / "t.tsv", [THREAD]), "--column", "message=Body"]
    for name, lines in (("v1", "30-40"), ("v2", "L15\u2013L40")):
        row = {"task": "a", "file": "src/cart.py", "line": lines, "BODY": "x", "mood": "grim"}
        words += ["--findings", write_table(tmp_path / f"{name}.tsv", [row])]
    assert recalls(judge(load("table", *words))) == {"v1": 0, "v2": 1}
    assert "attributes, in findings.tsv: mood" in load.said


def test_names_that_differ_only_in_their_spelling_get_a_warning(tables, load):
    tables([THREAD], [FINDING, FINDING | {"arm": "New."}])
    assert "The reviewers New. and new count as different" in load.said


def test_two_files_of_one_name_are_not_merged_into_one_arm(load, tmp_path):
    (tmp_path / "v2").mkdir()
    paths = [write_table(folder / "f.tsv", [{"task": "a", "message": "x"}]) for folder in (tmp_path, tmp_path / "v2")]
    with pytest.raises(Refusal, match=r"v2/f\.tsv: holds a review of a by f"):
        load("table", "--threads", write_table(tmp_path / "t.tsv", [THREAD]), "--findings", *paths)


@pytest.mark.parametrize(
    "threads, findings, credited",
    [
        (["src/cart.py"], ["b/src/cart.py", "b/other.py"], 1),
        (["src/cart.py", "README.md"], ["/ci/shop/src/cart.py", "/ci/shop/README.md"], 2),
        (["src/cart.py"], ["C:\\dev\\src\\cart.py"], 1),
        (["src/cart.py"], ["cart.py"], 1),
        (["src/cart.py", "lib/cart.py"], ["cart.py"], 0),
        (["cart.py", "src/io.py"], ["tests/cart.py", "src/io.py"], 1),
        (["cart.py"], ["tests/cart.py"], 0),
        (["cart.py", "io.py"], ["/ci/shop/tests/cart.py", "/ci/shop/io.py"], 1),
        (["cart.py", "src/cart.py"], ["/ci/shop/src/cart.py"], 0),
    ],
)
def test_paths_are_mapped_only_where_that_is_no_guess(judge, tables, threads, findings, credited):
    batch = tables([THREAD | {"file": one} for one in threads], [FINDING | {"file": one} for one in findings])
    assert judge(batch)["pairs"] == credited


def test_an_arm_on_other_files_is_named_until_its_root_is_given(judge, tables, load):
    rows = [THREAD | {"file": "cart.py"}], [FINDING | {"file": "shop/cart.py"}]
    summary = judge(tables(*rows))
    assert all("writes shop/cart.py where people have cart.py" in text for text in (load.said, str(summary["notes"])))
    assert recalls(judge(tables(*rows, "--root", "shop"))) == {"new": 1}


@pytest.mark.parametrize("separator", "\t,")
@pytest.mark.parametrize("closing", ['says 5"', '"quoted" and more', "none"])
def test_a_stray_quotation_mark_is_refused_by_row(tmp_path, separator, closing):
    text = f'id|label|note\np1|related|"vague\np2|related|\np3|related|{closing}\n'
    (tmp_path / "t.csv").write_text(text.replace("|", separator))
    with pytest.raises(Refusal, match="row 2: a quotation mark"):
        tabular.read_table(tmp_path / "t.csv", ["id", "label"])


@pytest.mark.parametrize("separator", "\t,")
def test_a_text_of_several_lines_is_not_taken_for_rows(tmp_path, separator):
    text = 'Try this:\nHowever, it fails, too\n\tx\t:= f(a,b,c)\nsay "hi"'
    path = write_table(tmp_path / "t.csv", [{"task": "a", "line": 1, "comment": text}], separator)
    assert [line["comment"] for line in tabular.read_table(path, ["task", "comment"])] == [text]


def test_a_text_that_quotes_the_tables_own_rows_is_told_from_them_by_its_line_ends(tmp_path):
    text = "These are misread:\nt2,40,rounding drifts\nt3,70,the gap is 5"
    with (tmp_path / "t.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("task", "line", "comment"), ("t1", 10, text)])
    assert [line["comment"] for line in tabular.read_table(tmp_path / "t.csv", ["task", "comment"])] == [text]


def test_a_carriage_return_that_a_writer_left_unquoted_ends_no_row(tmp_path):
    (tmp_path / "t.csv").write_bytes(b"task,comment\nt1,first\rsecond\n")
    assert [line["comment"] for line in tabular.read_table(tmp_path / "t.csv", ["task"])] == ["first\rsecond"]


ROWS = [
    "alice,30,NY,true",
    "\npull-1,a,b",
    "\npull-1\ta\tb",
    "alice\t30",
    "task;message",
    "task\tmessage",
    '"',
    "\n",
    "\r\n",
    ",",
    " ",
]
TEXTS = st.lists(st.one_of(st.text(), st.sampled_from(ROWS), st.just("\n"))).map("".join)


@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1), st.sampled_from(",\t;|"), st.sampled_from([0, 1, 2]))
def test_a_table_that_a_csv_writer_made_is_read(tmp_path_factory, texts, separator, quoting):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = [("task", "message", "note"), *((f"pull-{n}", *pair) for n, pair in enumerate(texts))]
        csv.writer(file, delimiter=separator, quoting=quoting).writerows(rows)
    read = tabular.read_table(path, ["task", "message"])
    assert [(row["message"], row["note"]) for row in read] == [(one.strip(), other.strip()) for one, other in texts]


def test_a_text_whose_lines_all_have_the_form_of_rows_is_read_with_a_doubt(load, tmp_path):
    (tmp_path / "f.csv").write_text('task,line,message\ncart,1,"totl is a typo\nbasket,4,the gap is 5"\n')
    load("table", "--findings", tmp_path / "f.csv")
    assert "1 finding" in load.said and "f.csv, row 2. If a stray quotation mark" in load.said


def test_a_json_list_is_a_table_and_another_shape_gets_its_true_reason(tmp_path):
    (path := tmp_path / "t.json").write_text(json.dumps([THREAD, THREAD], indent=2))
    assert [row["comment"] for row in tabular.read_table(path, ["task", "comment"])] == [THREAD["comment"]] * 2
    path.write_text(json.dumps({"comments": [THREAD]}, indent=2))
    with pytest.raises(Refusal, match="no column named task or comment"):
        tabular.read_table(path, ["task", "comment"])


def test_a_file_that_is_not_unicode_is_named_and_can_be_read(load, tmp_path):
    threads = write_table(tmp_path / "t.csv", [THREAD | {"comment": "请用整数"}], ",", "gbk")
    words = ["table", "--threads", threads, "--findings", write_table(tmp_path / "f.tsv", [FINDING | {"message": "é"}])]
    load(*words)
    assert "t.csv is not Unicode" in load.said and "f.tsv" not in load.said
    assert get(load(*words, "--encoding", "gbk").gold("a"))[0]["comment"] == "请用整数"
    with pytest.raises(Refusal, match="neither Unicode nor ascii"):
        load(*words, "--encoding", "ascii")


def test_a_workbook_is_read_as_a_spreadsheet_shows_it(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["task", "comment"])
    book.active.append(["a", "one_x000D_\ntwo _x005F_x000D_"])
    book.active.cell(2, 16384).number_format = "0.0"
    book.save(tmp_path / "t.xlsx")
    (line,) = tabular.read_table(tmp_path / "t.xlsx", ["task"])
    assert line.values == {"task": "a", "comment": "one\r\ntwo _x000D_"}


def test_importing_again_keeps_every_id_of_an_unchanged_text(judge, tables):
    threads = [THREAD | {"line": 20 * k, "comment": f"[topic {k}]"} for k in (1, 2, 3)]
    findings = [FINDING | {"arm": "基线", "line": 20 * k, "message": f"[same {k}]"} for k in (1, 2, 3)]
    judge(tables(threads, findings), scope="all")
    before = {pair["id"] for pair in judge.table("pairs") if pair["finding_text"] != "[same 1]"}
    again = tables(threads[::-1], [findings[0] | {"arm": "新版"}, findings[2], findings[1]])
    assert judge(again, scope="all")["calls"] == 0
    assert {pair["id"] for pair in judge.table("pairs") if pair["arm"] == "基线"} == before
    judge(tables([one | {"line": one["line"] + 1} for one in threads], findings[1:]), scope="all")
    assert {pair["id"] for pair in judge.table("pairs")} == before


def test_sorting_a_list_of_pairs_keeps_its_ids(load, tmp_path):
    rows = [{"comment": "a", "finding": text, "label": "related"} for text in "xyz"]
    before = read_table(load("pairs", write_table(tmp_path / "p.tsv", rows)).out / "labels.tsv")
    assert read_table(load("pairs", write_table(tmp_path / "p.tsv", rows[::-1])).out / "labels.tsv") == before


def test_a_batch_of_the_first_release_stays_raw_until_clean_is_given(judge, tables):
    rows = [THREAD], [FINDING | {"message": "[same 1] <!-- state -->"}]
    marker = tables(*rows, "--raw").root / "_eval/import.json"
    put(marker, {"schema_version": "samepoint_import.v1", "cells": get(marker)["imports"][0]["cells"], "labels": None})
    for words, text in (([], "[same 1] <!-- state -->"), (["--clean"], "[same 1]"), ([], "[same 1]")):
        judge(tables(*rows, *words))
        assert judge.table("pairs")[0]["finding_text"] == text


@pytest.mark.parametrize(
    "message, recall",
    [("LGTM", 0), ("<!-- state -->", None), ("Review in progress", None), ("🙂🔧", None), ("The review failed.", None)],
)
def test_a_review_with_no_finding_left_scores_zero_only_on_an_all_clear(judge, tables, load, message, recall):
    rows = [FINDING | {"message": message, "line": ""}, FINDING | {"arm": "old"}]
    assert recalls(judge(tables([THREAD], rows))).get("new") == recall
    assert ("not measured: 1 review: new (m)/a" in load.said) == (recall is None)


@pytest.mark.parametrize(
    "more, recall",
    [
        ({"status": "ok"}, 0),
        ({"status": "failed"}, None),
        ({"body": "It drifts"}, None),
        ({"message": "Error 429"}, None),
    ],
)
def test_a_row_with_no_finding_that_says_more_is_unfinished(judge, tables, more, recall):
    found = [FINDING | {"task": task, "status": "ok", "body": ""} for task in "bc"]
    rows = [dict.fromkeys(found[0], "") | {"task": "a", "arm": "new", "model": "m"} | more, *found]
    assert recalls(judge(tables([THREAD], [*rows, found[0] | {"task": "a", "arm": "old"}]))).get("new") == recall


def test_an_outdated_row_has_its_original_lines(judge, tables):
    outdated = FINDING | {"line": "", "originalLine": 30, "original_start_line": 12}
    assert recalls(judge(tables([THREAD], [outdated]))) == {"new": 1}


def test_a_copied_cell_is_refused_with_both_names(judge, small):
    shutil.copytree(small.old, f"{small.old} copy")
    with pytest.raises(Refusal, match=r"r1 and .*r1 copy"):
        judge(small)


def test_a_huge_text_is_not_carried_into_the_results(judge, small):
    small.cell("a", OLD, [finding(30, "x" * 2_000_000)], rep=2)
    assert len(judge(small)["unjudged_cells"]) == 1
    assert max(path.stat().st_size for path in small.out.glob("*.*")) < 200_000


def test_too_many_pairs_on_one_file_are_refused_before_any_write(tables, tmp_path):
    with pytest.raises(Refusal, match="250,000 pairs"):
        tables([THREAD] * 600, [FINDING] * 600)
    assert not (tmp_path / "out").exists()


@pytest.fixture
def scanned(load, tmp_path):
    def scanned(name, content):
        (tmp_path / "scan").mkdir(exist_ok=True)
        (tmp_path / "scan" / name).write_text(content if isinstance(content, str) else json.dumps(content))
        threads = write_table(tmp_path / "t.tsv", [THREAD])
        return load("table", "--threads", threads, "--findings", *sorted((tmp_path / "scan").iterdir()))

    return scanned


def test_sarif_is_read_through_its_indexes_and_bases(judge, scanned):
    place = {"physicalLocation": {"artifactLocation": {"index": 0}, "region": {"startLine": 1, "endLine": 5}}}
    result = {"ruleIndex": 0, "message": {"id": "m", "arguments": ["{1}"]}, "locations": [place]}
    run = {
        "tool": {"driver": {"rules": [{"id": "r", "messageStrings": {"m": {"text": "{0} [here](3) {{x}} {7}"}}}]}},
        "artifacts": [{"location": {"uri": "c%61rt.py", "uriBaseId": "SRC"}}],
        "originalUriBaseIds": {"SRC": {"uri": "src/", "uriBaseId": "TOP"}, "TOP": {"uriBaseId": "SRC"}},
        "results": [result, result | {"suppressions": [{}]}, result | {"baselineState": "absent"}],
    }
    judge(scanned("a.sarif", {"runs": [run]}))
    assert [pair["finding_text"] for pair in judge.table("pairs")] == ["{1} here {x} {7}"]


def test_a_tool_that_failed_is_not_a_tool_that_found_nothing(judge, scanned):
    assert recalls(judge(scanned("a.sarif", {"runs": [{"results": []}]}))) == {"scan": 0}
    with pytest.raises(Refusal, match="holds no review"):
        scanned("a.sarif", {"runs": [{"results": None}]})


@pytest.mark.parametrize("runs", [None, [{"results": [], "externalPropertyFileReferences": {"results": [{}]}}]])
def test_a_log_without_its_results_is_one_review_that_is_not_measured(judge, scanned, runs):
    scanned("a.sarif", {"runs": [{"results": []}]})
    assert judge(scanned("b.sarif", {"runs": runs}))["missing_cells"] == ["scan/b"]


def test_braces_are_unescaped_only_in_a_message_that_has_arguments(judge, scanned):
    judge(scanned("a.sarif", {"runs": [{"results": [{"message": {"text": '{"a": {"b": 1}}'}}]}]}))
    assert judge.table("findings")[0]["text"] == '{"a": {"b": 1}}'


@pytest.mark.parametrize("end, recall", [({"line": "5"}, 1), ({"line": 5, "column": 1}, 0)])
def test_an_rdjson_range_with_columns_ends_before_its_end(judge, scanned, end, recall):
    diagnostic = {"message": "x", "location": {"path": "src/cart.py", "range": {"start": {"line": 1}, "end": end}}}
    assert recalls(judge(scanned("a.rdjsonl", json.dumps(diagnostic) + "\n"))) == {"scan": recall}


@pytest.mark.parametrize(
    "name, content, place",
    [
        ("b.sarif", {"runs": [{"results": [{"message": 3}]}]}, r"runs\[0\]\.results\[0\]\.message"),
        ("b.rdjson", {"runs": []}, "has runs at its top"),
        ("b.rdjsonl", '{"message": "x"}\n{"mess', "line 2"),
    ],
)
def test_a_malformed_log_is_refused_by_place_and_changes_nothing(scanned, name, content, place):
    root = scanned("a.rdjson", {}).root
    before = {path: path.read_bytes() for path in root.rglob("*.*")}
    with pytest.raises(Refusal, match=rf"{name}.*{place}"):
        scanned(name, content)
    assert {path: path.read_bytes() for path in root.rglob("*.*")} == before


def test_the_github_example_is_dressed(load):
    load("github", ROOT / "examples/github/comments.json")
    assert "Cleaned 2 comments" in load.said


def test_an_import_shared_among_processes_writes_the_same_batch(tables, monkeypatch):
    threads = [THREAD | {"task": f"t{n}"} for n in range(6)]
    findings = [FINDING | {"task": f"t{n % 6}", "message": f"**High Severity**\n\npoint {n}"} for n in range(30)]
    monkeypatch.setattr("os.cpu_count", lambda: 3)

    def written():
        root = tables(threads, findings).root
        contents = {path.relative_to(root): path.read_bytes() for path in root.rglob("*") if path.is_file()}
        shutil.rmtree(root)
        return contents

    alone = written()
    monkeypatch.setattr("samepoint.importers.processes._FEWEST_ITEMS", 2)
    assert written() == alone


def tools_run(name, **result):
    return {"tool": {"driver": {"name": name}}, "results": [{"message": {"text": f"{name} objects"}, **result}]}


@pytest.mark.parametrize(
    "name, content, expected",
    [
        ("b.sarif", {"runs": [tools_run("scan")]}, []),
        ("b.sarif", {"runs": [tools_run("scan"), tools_run("lint")]}, ["joined"]),
        ("b.sarif", {"runs": [tools_run("scan", suppressions=[{}])]}, ["suppressed"]),
        ("b.sarif", {"runs": [tools_run("scan") | {"tool": {"driver": {"name": "scan", "version": "2"}}}]}, ["joined"]),
        ("b.rdjsonl", "", ["silent"]),
        ("b.rdjson", {}, []),
    ],
)
def test_a_file_of_one_review_that_may_not_be_that_review_is_a_doubt(judge, scanned, name, content, expected):
    scanned("a.sarif", {"runs": [tools_run("scan")]})
    assert [doubt["kind"] for doubt in judge(scanned(name, content), scope="all")["doubts"]] == expected


def test_a_review_whose_comment_has_changed_is_counted_as_changed(tables, load):
    for comment in ("It drifts.", "It overflows."):
        tables([THREAD | {"comment": comment, "line": 90}], [FINDING])
    assert "1 new or changed" in load.said


def test_an_rdjson_file_that_says_that_it_failed_is_not_measured(judge, scanned):
    scanned("a.rdjson", {})
    assert judge(scanned("b.rdjson", {"status": "failed", "diagnostics": [{"message": "x"}]}))["missing_cells"] == [
        "scan/b"
    ]


def test_an_empty_file_is_read_without_a_complaint(tmp_path, caplog):
    (tmp_path / "empty").touch()
    assert (tabular.read_text(tmp_path / "empty"), caplog.text) == ("", "")
