"""Each doubt closes a gate, is shown wherever a figure is, and can be accepted by name."""

import re

import pandas as pd
import pytest
from batches import imported, people, reviewed, write_table
from conftest import ROOT
from releases import TASKS, WIDE, audit, kinds, on_github, only, rated, saying, twins

import samepoint
from samepoint.doubts import DoubtKind
from samepoint.errors import Refusal
from samepoint.wording import figure


def test_a_sound_batch_has_no_doubt(judge, tmp_path):
    summary = judge(imported(tmp_path / "b", people(TASKS), twins(TASKS)), gate="worse", **WIDE)
    assert (summary["doubts"], summary["gate"]["passed"]) == ([], True)


def test_only_a_doubt_words_a_warning():
    sources = [path for path in (ROOT / "src").rglob("*") if path.suffix in (".py", ".html", ".js", ".svg")]
    assert [path.name for path in sources if re.search(r"\b(Warning|WARNING):", path.read_text())] == ["doubts.py"]


def test_the_docs_have_a_line_for_each_kind():
    table = (ROOT / "docs/reference/gate.md").read_text().partition("## Doubts")[2].partition("\n## ")[0]
    assert sorted(re.findall(r"^\| `(\w+)` \|", table, re.MULTILINE)) == sorted(DoubtKind)


@pytest.mark.parametrize(
    "kind, threads, rows",
    [
        ("repeats", people(TASKS), twins(TASKS) + twins(TASKS, ["old"])),
        ("repeats", people(TASKS) * 2, twins(TASKS)),
        ("partial", people(TASKS), twins(9, ["old"]) + twins(TASKS, ["new"])),
        ("partial", people(9), twins(TASKS)),
        ("partial", people(TASKS), twins(9)),
        (
            "stock_text",
            people(TASKS),
            twins(14, ["old"]) + saying("old", "Error 502", range(14, 20)) + twins(20, ["new"]),
        ),
        (
            "stock_text",
            people(40),
            twins(34, ["old"])
            + saying("old", "Error 502", range(34, 37))
            + [row for task in range(37, 40) for row in saying("old", f"Over capacity (req_9f{task}c2)", [task])]
            + twins(40, ["new"]),
        ),
        ("lookalikes", people(TASKS), twins(TASKS, ["old", "new", "New"])),
        ("unsplit", people(TASKS), twins(TASKS) + saying("old", "Issues:\n\n1. The name is vague.\n2. It leaks.")),
        ("unread_texts", [*people(TASKS), {"task": "t00", "comment": "", "line": 3}], twins(TASKS)),
        (
            "rating_values",
            people(TASKS),
            twins(TASKS, ["old"], rating="useful") + twins(TASKS, ["new"], rating="usefull"),
        ),
    ],
)
def test_a_doubt_closes_the_gate_until_it_is_accepted_and_is_shown_either_way(judge, tmp_path, kind, threads, rows):
    batch = imported(tmp_path / "b", threads, rows)
    closed = judge(batch, gate="worse", accept="language", **WIDE)
    assert (kinds(closed), closed["gate"]["passed"]) == ({kind}, False)
    assert closed["gate"]["sentence"].endswith(f"accept={kind}.")
    opened = judge(batch, gate="worse", accept=kind, **WIDE)
    assert (kinds(opened), opened["gate"]["passed"]) == ({kind}, True)
    for name in ("summary.md", "report.html", "ranking.svg"):
        assert f"[{kind}]" in (batch.out / name).read_text(), name


@pytest.mark.parametrize("given, message", [("repets", "Did you mean repeats"), ("unseen", "cannot be accepted")])
def test_only_a_kind_of_doubt_can_be_accepted(judge, small, given, message):
    with pytest.raises(Refusal, match=message):
        judge(small, gate="worse", accept=given)


def test_a_doubt_about_a_reviewer_that_is_left_out_closes_nothing(judge, tmp_path):
    batch = imported(tmp_path / "b", people(TASKS), twins(TASKS) + twins(TASKS, ["rival"]) * 2)
    assert [judge(batch, gate="worse", arms=arms, **WIDE)["gate"]["passed"] for arms in (None, "new")] == [False, True]


@pytest.mark.parametrize("gate", ["worse", -0.05])
@pytest.mark.parametrize("measure", ["f1", "f2", "recall", "precision", "severity:Critical"])
def test_a_baseline_that_caught_nearly_nothing_cannot_pass_a_release(judge, tmp_path, gate, measure):
    old = [row for task in range(TASKS) for row in reviewed(task, "old", [0] if task == 0 else [], 1)]
    batch = imported(tmp_path / "b", people(TASKS), old + twins(TASKS, ["new"]))
    summary = judge(batch, gate=gate, gate_on=measure, **WIDE)
    assert (kinds(summary), summary["gate"]["passed"]) == ({"nothing_to_lose"}, False)


@pytest.mark.parametrize("measure", ["useful_share", "useful_per_review"])
@pytest.mark.parametrize("audited", [False, True])
def test_nor_can_one_with_nothing_useful(judge, tmp_path, measure, audited):
    batch = imported(tmp_path / "b", None, rated({"old": 0, "new": 0.5}))
    audit(judge, batch, 30 if audited else 0)
    assert kinds(judge(batch, baseline="old", gate="worse", gate_on=measure)) == {"nothing_to_lose"}


def test_a_margin_that_is_wider_than_all_the_baseline_has_could_not_fail(judge, tmp_path):
    batch = imported(tmp_path / "b", people(TASKS), twins(TASKS))
    assert [kinds(judge(batch, gate=gate, rank_by="recall", **WIDE)) for gate in (-0.45, -0.55)] == [
        set(),
        {"nothing_to_lose"},
    ]


def test_where_people_saw_the_bots_the_gate_is_on_what_findings_were_worth(judge, tmp_path):
    def alike(pull):
        pull.comment("kim", "[topic 1] Why from zero?")
        for bot in ("old[bot]", "new[bot]"):
            pull.comment(bot, f"[same 1] {bot[0]}", up=pull.number % 2, down=1 - pull.number % 2)

    batch, settings = on_github(tmp_path, alike), WIDE | {"baseline": "old[bot]", "gate": "worse"}
    summary = judge(batch, **settings)
    assert [entry["measure"] for entry in summary["differences"]] == ["useful_share", "useful_per_review"]
    assert summary["gate"]["passed"]
    assert kinds(judge(batch, gate_on="f1", **settings)) == {"people_saw_bots"}


def steady_and_quiet(pull):
    for bot, findings in (("steady[bot]", 1 + pull.number % 2), ("quiet[bot]", 3 + pull.number % 2)):
        for number in range(findings if bot == "steady[bot]" or pull.number < 24 else 0):
            pull.comment(bot, f"Point {number} of {bot[0]}", line=20 * number + 1, up=1)


def test_a_bot_does_not_win_by_its_silences_and_they_are_counted_beside_it(judge, tmp_path):
    result = judge(on_github(tmp_path, steady_and_quiet))["audit"]
    quiet = next(row for row in result["rows"] if row["arm"] == "quiet[bot]")
    assert (quiet["useful_per_review"], quiet["silences"], quiet["useful_per_review_with_silences"]) == (3.5, 36, 1.4)
    assert not any(contrast["separated"] for contrast in result["contrasts"])
    assert "silent on 36 more pull requests" in result["sentence"]


def test_a_difference_that_rests_on_silences_is_not_shown_and_opens_no_gate(judge, tmp_path):
    batch = on_github(tmp_path, steady_and_quiet)
    summary = judge(batch, baseline="quiet[bot]", gate="worse", gate_on="useful_per_review", accept="partial")
    assert "is not shown to differ" in summary["differences"][0]["sentence"]
    assert (kinds(summary), summary["gate"]["passed"]) == ({"partial", "silences"}, False)


@pytest.mark.parametrize("share", [0, 1])
def test_a_row_with_under_ten_findings_differs_from_none_and_takes_no_headline(judge, tmp_path, share):
    rows = rated({"few": share}, tasks=9, each=1) + rated({"many": 0.5}, tasks=40, each=1)
    batch = imported(tmp_path / "b", None, rows)
    result = judge(batch)["audit"]
    assert [(one["separated"], one["p"]) for one in result["contrasts"]] == [(False, None)] * 2
    assert result["sentence"].startswith("many has") and result["rows"][0]["arm"] == "many"
    assert not judge(batch, baseline="few", gate="worse", accept=list(DoubtKind))["gate"]["passed"]


@pytest.mark.parametrize("spoke", [4, 8])
def test_a_quiet_bot_with_no_verdict_is_unranked_and_moves_no_figure(judge, tmp_path, spoke):
    batch = imported(tmp_path / "b", people(TASKS), twins(TASKS))
    before = judge(batch, scope="all")["ranking"]["rows"]
    (batch.out / "recorded").mkdir()
    write_table(
        batch.out / "recorded/theirs.tsv", [{"id": p["id"], "label": p["verdict"]} for p in judge.table("pairs")]
    )
    quiet = twins(spoke, ["quiet"]) + saying("quiet", "", range(spoke, TASKS))
    samepoint.import_table(findings=pd.DataFrame(quiet), out=batch.root, add=True)
    summary = judge(batch, scope="all", judge="recorded/theirs", baseline="old")
    assert summary["ranking"]["rows"] == before
    assert (only(summary, "quiet")["delta"], summary["rows"][-1]["recall_found"]) == (None, None)
    assert [doubt["arms"] for doubt in summary["doubts"]] == [["quiet"]]


def test_a_figure_near_zero_keeps_its_sign():
    assert [figure(value, signed=True) for value in (-0.0002, 0.00004, -1e-17)] == ["-0.0002", "+0.00004", "+0.000"]


def test_the_examples_raise_no_doubt(judge, tmp_path):
    exports = [ROOT / f"examples/bots/comments/{name}.csv" for name in ("alder", "elm")]
    samepoint.import_table(threads=ROOT / "examples/bots/people.csv", findings=exports, out=tmp_path / "b")
    summary = judge(tmp_path / "b", judge="local/words", scope="all", baseline="alder", gate="worse")
    assert (summary["doubts"], summary["gate"]["passed"]) == ([], False)


def test_a_loss_whose_interval_reaches_from_nothing_to_everything_does_not_pass(judge, tmp_path):
    rows = [row for t in range(2) for row in reviewed(t, "old", [0, 1]) + reviewed(t, "new", range(2 * t))]
    summary = judge(imported(tmp_path / "b", people(2), rows), gate="worse", **WIDE)
    assert (summary["gate"]["passed"], kinds(summary)) == (False, {"nothing_to_lose"})
