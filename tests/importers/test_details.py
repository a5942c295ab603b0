"""The findings' further columns."""

import json

import pandas as pd
import pytest
from batches import put, write_table

import samepoint
from samepoint.batch.scan import scan_batch
from samepoint.errors import Refusal

THREAD = {"task": "a", "file": "a.py", "line": 10, "comment": "[topic 1]"}
FINDING = {"task": "a", "arm": "bot", "file": "a.py", "line": 10, "message": "[same 1]"}


@pytest.fixture
def alone(load, tmp_path):
    def alone(rows, *words):
        return scan_batch(load("table", "--findings", write_table(tmp_path / "f.tsv", rows), *words).root).cells

    return alone


def with_values(column, *values):
    return [FINDING | {"message": f"m{number}", column: value} for number, value in enumerate(values)]


def details(cells):
    return [finding.details for cell in cells for finding in cell.findings]


@pytest.mark.parametrize(
    "values, words, ratings",
    [
        (["Useful", "NOT_USEFUL", ""], [], ["useful", "not useful", None]),
        (["useful", "4", ""], [], [None, None, None]),
        (["Yes", "y", "no", ""], ["--useful", "yes", "--useful", "Y"], ["useful", "useful", "not useful", None]),
    ],
)
def test_a_rating_is_read_or_kept_as_an_attribute(alone, load, values, words, ratings):
    found = details(alone(with_values("Rating", *values), *words))
    assert [known.rating for known in found] == ratings
    assert (
        (found[0].attributes == (("rating", "useful"),)) == ("kept as an attribute" in load.said) == (not any(ratings))
    )


@pytest.mark.parametrize("column, message", [("rating", "Did you mean accepted"), ("status", "--column rating=")])
def test_a_useful_value_that_no_finding_has_is_refused(alone, column, message):
    with pytest.raises(Refusal, match=message):
        alone(with_values(column, "accepted", "rejected"), "--useful", "acepted")


@pytest.mark.parametrize(
    "values, cost",
    [
        (["0.25", "", "0.250"], 0.25),
        (["$0,25"], 0.25),
        (["0.1", "0.2"], None),
        (["1,000"], None),
        (["-1"], None),
        ([""], None),
    ],
)
def test_a_reviews_cost_is_one_number_or_an_attribute(alone, values, cost):
    (cell,) = alone(with_values("Cost USD", *values))
    assert cell.cost_usd == cost
    assert bool(cell.findings[0].details.attributes) == (cost is None and any(values))


def test_long_texts_are_cut_with_a_mark(alone):
    long = "start " + "x" * 9000 + " end"
    more = {"diff_hunk": long, "later_diff": long, "replies": json.dumps([long] * 12), "why": long}
    (known,) = details(alone([FINDING | more]))
    assert known.code.startswith("[cut]") and known.code.endswith(" end") and len(known.code) < 4010
    assert all(
        text.endswith("[cut]") and len(text) < 4010
        for text in (known.later_diff, *known.replies, known.attributes[0][1])
    )
    assert len(known.replies) == 11


def test_further_columns_cost_no_verdict_and_go_when_the_source_drops_them(judge, tables):
    batch = tables([THREAD], [FINDING])
    judge(batch)
    tables([THREAD], [FINDING | {"rule": "R1", "evidence": "e", "id": "007", "diff_hunk": "+x", "seconds": "12"}])
    summary = judge(batch)
    (line,) = judge.table("findings")
    assert (summary["stale_cells"], line["text"], line["rule"], line["id (source)"]) == (0, "[same 1]", "R1", "007")
    tables([THREAD], [FINDING])
    judge(batch)
    assert "rule" not in judge.table("findings")[0]


def test_a_task_with_no_thread_is_kept_and_named_and_changes_no_recall(judge, tables, load):
    threads = [THREAD, THREAD | {"task": "b"}]
    findings = [FINDING | {"task": task, "arm": arm} for task in "ab" for arm in ("old", "new")]
    batch = tables(threads, [*findings, FINDING | {"task": "quiet", "arm": "old"}])
    assert "1 pull request: quiet" in load.said
    for scope in ("credited", "file", "all"):
        summary = judge(batch, scope=scope, baseline="old", gate="worse")
        assert (summary["gate"]["passed"], summary["rows"][1]["recall_judged"], summary["unjudged_cells"]) == (
            True,
            1,
            [],
        )
    assert len(judge.table("findings")) == 5


def test_from_python_findings_stand_alone_with_lists_of_replies(tmp_path):
    frame = pd.DataFrame({"task": "a", "message": ["m1", "m2"], "ok": [True, False], "replies": [["yes", "done"], []]})
    samepoint.import_table(findings=frame, out=tmp_path / "b", columns={"rating": "ok"}, useful=True)
    found = details(scan_batch(tmp_path / "b").cells)
    assert [(known.rating, known.replies) for known in found] == [("useful", ("yes", "done")), ("not useful", ())]


def test_sarifs_and_rdjsons_rule_and_severity_are_attributes(load, tmp_path):
    put(
        tmp_path / "one/a.sarif",
        {"runs": [{"results": [{"ruleId": "E1", "level": "error", "message": {"text": "m"}}]}]},
    )
    put(tmp_path / "two/a.rdjson", {"severity": "INFO", "diagnostics": [{"message": "m", "code": {"value": "W2"}}]})
    batch = load("table", "--findings", tmp_path / "one/a.sarif", tmp_path / "two/a.rdjson")
    assert [dict(known.attributes) for known in details(scan_batch(batch.root).cells)] == [
        {"rule": "E1", "severity": "error"},
        {"rule": "W2", "severity": "INFO"},
    ]


def test_useful_takes_a_whole_number_as_pandas_writes_it_and_names_the_rest(alone, load):
    found = details(alone(with_values("rating", "1.0", "1", "0.0", "Useful"), "--useful", "1"))
    assert [known.rating for known in found] == ["useful", "useful", "not useful", "useful"]
    assert "Warning: " not in load.said and "taken as not useful: 0.0." in load.said


def test_replies_do_not_give_the_reviewer_away(alone):
    replies = [
        {"user": "x[bot]", "body": "<!-- by SecretBot -->@SecretBot-ai is right, @kim"},
        "other[bot] too; @property",
    ]
    (known,) = details(alone([FINDING | {"arm": "secretbot", "replies": json.dumps(replies)}]))
    assert known.replies == ("@reviewer is right, @kim", "@reviewer too; @property")
