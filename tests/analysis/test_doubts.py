"""Each doubt closes a gate, is shown wherever a figure is, and can be accepted by name."""

import re
import shutil

import pandas as pd
import pytest
from batches import NEW, OLD, imported, label_reviews, people, person, put, read_table, reviewed, write_table
from conftest import ROOT
from github import PullRequest
from releases import WIDE, audit, kinds, only, rated, twins

import samepoint
from samepoint.desk.desk import Desk
from samepoint.desk.label_agenda import LabelAgenda
from samepoint.desk.sheets import draw_sheet
from samepoint.desk.watch import Watch
from samepoint.doubts import DoubtKind
from samepoint.errors import Refusal
from samepoint.wording import figure

TASKS = 20
PLACE = {"file": "src/a.py", "line": 5}


def saying(arm, text, tasks=range(TASKS), **more):
    return [{"task": f"t{task:02}", "arm": arm, "message": text, **more} for task in tasks]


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


def on_github(tmp_path, each_pull):
    pulls = [PullRequest(number) for number in range(60)]
    for pull in pulls:
        each_pull(pull)
    put(tmp_path / "records.json", [record for pull in pulls for record in pull.records])
    samepoint.import_github(files=tmp_path / "records.json", out=tmp_path / "b")
    return tmp_path / "b"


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


def test_a_figure_near_zero_keeps_its_sign():
    assert [figure(value, signed=True) for value in (-0.0002, 0.00004, -1e-17)] == ["-0.0002", "+0.00004", "+0.000"]


def test_the_examples_raise_no_doubt(judge, tmp_path):
    exports = [ROOT / f"examples/bots/comments/{name}.csv" for name in ("alder", "elm")]
    samepoint.import_table(threads=ROOT / "examples/bots/people.csv", findings=exports, out=tmp_path / "b")
    summary = judge(tmp_path / "b", judge="local/words", scope="all", baseline="alder", gate="worse")
    assert (summary["doubts"], summary["gate"]["passed"]) == ([], False)


def changed(rows, change, every=1):
    return [row | change(row) if number % every == 0 else row for number, row in enumerate(rows)]


PLACED = {"file": "src/a.py", "line": 5}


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
        return [row | PLACED | {"task": row["task"].replace("t", "pr-")} for row in rows]

    old = changed([row | {"rep": "", "release": ""} for row in named(twins(12, ["old"]))], change, every)
    batch = imported(tmp_path / "b", named(people(12)), old + named(twins(12, ["new"])))
    assert kind in kinds(judge(batch, **WIDE | {"scope": "file"}))


def test_a_copy_of_an_export_in_another_encoding_is_repeats(judge, tmp_path):
    rows = changed(twins(12), lambda row: {"message": f"{row['message']}, which isn\u2019t handled here"})
    copy = changed(rows, lambda row: {"message": row["message"].encode().decode("cp1252")})
    assert "repeats" in kinds(judge(imported(tmp_path / "b", people(12), rows + copy), **WIDE))


def test_a_sheet_with_another_name_and_another_heading_is_still_a_doubt(judge, tmp_path):
    batch = imported(tmp_path / "b", None, rated({"a": 0.5}))
    saved = audit(judge, batch, 30)
    (batch.out / "done.csv").write_text(saved.read_text().replace("rating", "verdict"))
    saved.unlink()
    assert kinds(judge(batch)) == {"unread_answers"}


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


def test_a_loss_whose_interval_reaches_from_nothing_to_everything_does_not_pass(judge, tmp_path):
    rows = [row for t in range(2) for row in reviewed(t, "old", [0, 1]) + reviewed(t, "new", range(2 * t))]
    summary = judge(imported(tmp_path / "b", people(2), rows), gate="worse", **WIDE)
    assert (summary["gate"]["passed"], kinds(summary)) == (False, {"nothing_to_lose"})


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


def test_a_whole_run_with_no_finding_is_a_doubt(judge, tmp_path):
    rows = (
        twins(12, rep=1) + twins(12, ["new"], rep=2) + [row for t in range(12) for row in reviewed(t, "old", [], rep=2)]
    )
    assert kinds(judge(imported(tmp_path / "b", people(12), rows), **WIDE)) == {"silent"}


@pytest.mark.parametrize("skipped", [0, 2])
def test_ratings_that_show_a_loss_close_a_gate_whose_default_measure_passes(judge, tmp_path, skipped):
    rows = twins(30) + rated({"old": 0.95, "new": 0.05})
    batch = imported(tmp_path / "b", people(30), rows)
    saved = audit(judge, batch, 80)
    write_table(saved, read_table(saved)[skipped:])
    assert kinds(judge(batch, gate="worse", **WIDE)) == {"uncounted_answers"}
    assert judge(batch, gate="worse", gate_on="f1", **WIDE)["gate"]["passed"]


def test_comments_and_a_review_that_share_only_a_number_are_lookalikes(judge, tmp_path):
    threads = [row | {"task": "shop#03"} if row["task"] == "t03" else row for row in people(12)]
    assert kinds(judge(imported(tmp_path / "b", threads, twins(12)), **WIDE)) == {"lookalikes"}


def test_a_release_that_is_added_again_under_another_name_does_not_shed_its_labels(judge, tmp_path):
    flattered = changed(twins(TASKS, ["new"]), lambda row: {"message": f"{row['message']} is fine"})
    batch = imported(tmp_path / "b", people(TASKS), twins(TASKS, ["old"]) + flattered)
    label_reviews(judge, batch, TASKS, lambda row: "unrelated" if "fine" in row["finding_text"] else person(row))
    again = pd.DataFrame(changed(flattered, lambda row: {"arm": "newer"}))
    samepoint.import_table(findings=again, out=batch.root, add=True)
    assert kinds(judge(batch, gate="worse", arms="newer", **WIDE)) == {"uncounted_answers"}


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


def test_ratings_stay_when_only_one_reviewers_paths_get_a_prefix(judge, tmp_path):
    rows = [row | PLACE for row in rated({"old": 0.5, "new": 0.5})]
    audit(judge, imported(tmp_path / "b", None, rows), 30)
    moved = [row | {"file": "/ci/src/a.py"} if row["arm"] == "new" else row for row in rows]
    assert [row["audited"] for row in judge(imported(tmp_path / "b", None, moved))["audit"]["rows"]] == [30, 30]


def test_a_baseline_that_is_imported_again_without_some_reviews_is_dropped(judge, tmp_path):
    imported(tmp_path / "b", people(TASKS), twins(TASKS))
    batch = imported(tmp_path / "b", people(TASKS), twins(12, ["old"]) + twins(TASKS, ["new"]))
    assert kinds(judge(batch, **WIDE)) == {"dropped"}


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
