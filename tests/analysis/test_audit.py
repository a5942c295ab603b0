"""What the findings were worth."""

import itertools
import random

import numpy as np
import pytest
from batches import NEW, OLD, finding, imported, people, read_table, reviewed, thread, write_table
from hypothesis import given
from hypothesis import strategies as st
from releases import kinds
from simulate_audit import CASES, simulate

from samepoint.errors import Refusal
from samepoint.stats.audit import Unit, as_count, as_share, by_audit, trust
from samepoint.stats.ranking import Ratios


def tagged(rates, tasks=30, opinion=None, **more):
    """`rates` is each arm's share of findings that begin with GOOD. `opinion` gets a row and gives its rating."""
    rng = random.Random(3)
    rows = [
        {"task": f"t{task:02}", "arm": arm, "message": f"{'GOOD' if rng.random() < rate else 'BAD'} {rng.random()}"}
        for arm, rate in rates.items()
        for task in range(tasks)
        for _ in range(rng.randint(1, 3))
    ]
    return [row | more | ({"rating": opinion(row)} if opinion else {}) for row in rows]


def truly(line):
    return "useful" if line.get("text", line.get("message")).startswith("GOOD") else "wrong"


def rate(judge, batch, first, choose=truly, name="sam", **more):
    judge(batch)
    head = {line["id"]: line for line in judge.table("findings") if line["order"] <= first}
    (batch.out / "ratings").mkdir(exist_ok=True)
    rows = [{"id": id, "rating": choose(line) or "", **more} for id, line in head.items()]
    return write_table(batch.out / f"ratings/{name}.tsv", rows)


def rows_of(summary):
    return {row["arm"]: row for row in summary["audit"]["rows"]}


@pytest.mark.parametrize(
    "wholes, bounded, expected",
    [
        (
            [[2, 2, 1, 1], [1, 2, 3, 0]],
            as_share,
            [0.7222, 0.1371, 0.9770, 0.3056, 0.0386, 0.8284, -0.4167, -1.1822, 0.3488, 0.1817],
        ),
        ([[1] * 4] * 2, as_count, [1.0833, 0, 2.4554, 0.4583, 0, 1.8443, -0.6250, -2.2829, 1.0329, 0.3163]),
    ],
)
def test_a_small_example_gives_its_worked_figures(wholes, bounded, expected):
    first = [(0, 1, 1), (0, 0, 0), (1, 1, None), (1, 0.5, 1), (2, 1, 1), (3, 0, None)]
    second = [(0, 1, 0), (1, 0, 0), (1, 1, None), (2, 1, 1), (2, 0, 0), (2, 0.5, None)]
    rows = [[Unit(task, 1, opinion, audited) for task, opinion, audited in row] for row in (first, second)]
    fits = [by_audit(units, 4, trust(rows)) for units in rows]
    ratios = Ratios(np.array([f.by_task for f in fits]), np.array(wholes), np.array([f.padding for f in fits]), [4, 4])
    gap = ratios.difference(1, 0)
    found = [*bounded(ratios.estimate(0)), *bounded(ratios.estimate(1)), *gap.bounded(), gap.p()]
    assert found == pytest.approx(expected, abs=2e-4)


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from([0, 0.5, 1]), st.booleans()), min_size=1), st.floats(0, 1))
def test_with_every_finding_audited_the_opinions_change_nothing(findings, weight):
    fit = by_audit([Unit(task, 1, opinion, useful) for task, opinion, useful in findings], 4, weight)
    assert list(fit.by_task) == pytest.approx([sum(u for t, _, u in findings if t == task) for task in range(4)])
    assert fit.padding == 0


@pytest.mark.parametrize("case", ["three reps", "different tasks"])
def test_intervals_cover_and_a_flattered_row_is_seldom_called_better(case):
    result, chance = simulate(120, CASES[case]), 2 * (0.05 * 0.95 / 120) ** 0.5
    assert min(result["useful_share covered"], result["useful_per_review covered"]) >= 0.93 - chance
    assert result["useful_share: r0 better"] <= 0.05


def test_opinions_from_a_coin_cost_little_and_good_ones_help():
    none, coin, good = (simulate(60, CASES[case])["useful_share width"] for case in list(CASES)[:3])
    assert coin <= 1.05 * none and good < 0.9 * none


def test_findings_alone_show_no_recall_and_lead_to_the_audit(judge, run, tmp_path):
    batch = imported(tmp_path / "b", None, tagged({"sharp": 0.9, "noisy": 0.1}))
    before = run(batch, judge=None, base_url=None).stdout
    assert batch.summary["audit"] is None and "samepoint audit" in before
    rate(judge, batch, 20)
    after = judge.screen(batch, scope="all")
    assert "sharp has the highest useful share" in after and "shown to beat noisy" in after
    for text in (before, after, (batch.out / "summary.md").read_text()):
        assert "ecall" not in text and "null" not in text
    assert read_table(batch.out / "audit.tsv")[1]["useful_share_rank_lo"] == "2"


@pytest.mark.parametrize("first, opinion, basis", [(19, None, "none"), (19, truly, "opinion"), (20, None, "audit")])
def test_an_audit_counts_from_the_twentieth_rating_of_each_row(judge, tmp_path, first, opinion, basis):
    batch = imported(tmp_path / "b", None, tagged({"a": 0.5, "b": 0.5}, opinion=opinion))
    rate(judge, batch, first)
    assert judge(batch)["audit"]["basis"] == basis


def test_ratings_past_a_gap_do_not_enter_the_estimate(judge, tmp_path):
    def share(later):
        batch = imported(tmp_path / later, None, tagged({"a": 0.5}))
        rate(judge, batch, 40, lambda line: None if line["order"] == 21 else later if line["order"] > 21 else "useful")
        return rows_of(judge(batch))["a"]["useful_share"]

    assert share("wrong") == share("useful") == 1


def test_a_gap_ends_the_sample_and_the_run_says_what_waits(judge, tmp_path):
    batch = imported(tmp_path / "b", None, tagged({"a": 0.5}))
    rate(judge, batch, 30, lambda line: None if line["order"] == 5 else "trivial")
    judge(batch)
    assert "are rated: 25 ratings" in (batch.out / "report.html").read_text()
    assert [rows_of(batch.summary)["a"][key] for key in ("audited", "ratings_needed", "useful_share")] == [4, 1, None]


def test_a_small_row_needs_only_its_own_and_a_silent_one_has_no_share(judge, tmp_path):
    rows = tagged({"a": 0.5}, tasks=7) + [{"task": f"t0{task}", "arm": "silent", "message": ""} for task in range(3)]
    batch = imported(tmp_path / "b", None, rows)
    rate(judge, batch, 20)
    summary = judge(batch)
    silent = rows_of(summary)["silent"]
    assert (summary["audit"]["basis"], silent["useful_share"], silent["useful_per_review"]) == ("audit", None, 0)
    assert "different pull requests, and those may explain" in summary["audit"]["sentence"]


def test_people_who_differ_share_a_finding_and_their_agreement_is_given(judge, tmp_path):
    batch = imported(tmp_path / "b", None, tagged({"a": 1}, tasks=5, opinion=truly))
    rate(judge, batch, 99, name="ann")
    rate(judge, batch, 99, lambda _: "trivial", name="bo")
    audit = judge(batch)["audit"]
    assert (audit["rows"][0]["useful_share"], audit["rows"][0]["ratings"]["trivial"]) == (0.5, 0.5)
    assert (audit["people_against_each_other"]["agreement"], audit["opinions_against_people"]["agreement"]) == (0, 0.5)


def test_copying_each_rep_is_no_new_evidence(judge, tmp_path):
    def figures(reps):
        batch = imported(tmp_path / str(reps), None, [r for rep in range(reps) for r in tagged({"a": 0.5}, rep=rep)])
        rate(judge, batch, 20 * reps)
        return {key: value for key, value in rows_of(judge(batch))["a"].items() if key.startswith("useful")}

    assert figures(3) == figures(1)


def test_a_models_ratings_are_no_audit(judge, tmp_path):
    batch = imported(tmp_path / "b", None, tagged({"a": 0.5}))
    rate(judge, batch, 30, note="invented, model-labelled")
    summary = judge(batch)
    assert summary["audit"] is None and "30 ratings as model-labelled" in str(summary["notes"])


def test_an_unknown_rating_is_refused_by_row_before_any_call(judge, small, provider):
    (small.out / "ratings").mkdir(parents=True)
    write_table(
        small.out / "ratings/sam.csv", [{"ID": "f1", "Rating": "Not_Useful"}, {"ID": "f2", "Rating": "good"}], ";"
    )
    with pytest.raises(Refusal, match=r"sam\.csv, row 3: `good` is not a rating"):
        judge(small)
    assert provider.requests == []


def test_a_rating_outlives_its_arm_and_a_nearby_line_and_is_noted_when_its_text_is_gone(judge, tmp_path):
    rows = tagged({"v1": 0.5}, file="a.py", line=1)
    batch = imported(tmp_path / "b", None, rows)
    before = (path := rate(judge, batch, 25)).read_bytes()
    imported(tmp_path / "b", None, [row | {"arm": "v2", "line": 6} for row in rows[::-1]])
    assert rows_of(judge(batch))["v2"]["audited"] == 25
    imported(tmp_path / "b", None, [row | {"file": "b.py"} for row in rows])
    assert "25 findings that the batch no longer has" in str(judge(batch)["notes"])
    assert path.read_bytes() == before


def test_dokimis_findings_are_listed_with_what_is_known_of_their_points(judge, batch):
    batch.task("a", thread(1, 10, "[topic 1]"), thread(2, 90, "[topic 2]"))
    batch.cell(
        "a", OLD, [finding(10, "[same 1]"), finding(90, "twice"), finding(200, "twice")], agent={"cost_usd": 0.2}
    )
    batch.cell("a", NEW, None)

    def points(scope):
        judge(batch, scope=scope)
        return {line["line"]: line["same_point"] for line in judge.table("findings")}

    assert points("credited") == {10: True, 90: None, 200: None}
    assert points("all") == {10: True, 90: False, 200: False}
    assert len({line["id"] for line in judge.table("findings")}) == 3
    assert [line["cost_usd"] for line in judge.table("cells")] == [0.2, None]


def test_the_audit_says_what_the_findings_that_match_no_comment_were_worth(judge, tmp_path):
    batch = imported(tmp_path / "b", people(4), [row for task in range(4) for row in reviewed(task, "a", [0], 2)])
    rate(judge, batch, 99, lambda line: "wrong" if "noise 1" in line["text"] else "useful")
    row = rows_of(judge(batch, scope="all"))["a"]
    assert (row["unmatched"], row["unmatched_useful"]) == (8, 0.5)
    assert "4 of 8" in (batch.out / "report.html").read_text()


def test_only_the_selected_tasks_findings_count_and_the_run_says_how_far_to_go(judge, tmp_path):
    batch, some = imported(tmp_path / "b", None, tagged({"a": 0.5}, tasks=60)), [f"t{task:02}" for task in range(15)]
    rate(judge, batch, 20)
    summary = judge(batch, tasks=some)
    assert summary["audit"]["basis"] == "none"
    rate(judge, batch, int(summary["next"][-1]["command"].rpartition(" ")[2]))
    assert rows_of(judge(batch, tasks=some))["a"]["audited"] == 20


def flattering(row):
    return "useful" if row["arm"] == "new" else truly(row)


def test_an_audit_takes_back_a_pass_that_only_the_opinions_gave_even_before_it_counts(judge, tmp_path):
    batch = imported(tmp_path / "b", None, tagged({"old": 0.8, "new": 0.1}, opinion=flattering))

    def gate():
        summary = judge(batch, baseline="old", gate="worse")
        return summary["gate"]["basis"], summary["gate"]["passed"], kinds(summary)

    assert gate() == ("opinion", True, set())
    rate(judge, batch, 15)
    assert gate() == ("opinion", False, {"uncounted_answers"})
    rate(judge, batch, 30)
    assert gate() == ("audit", False, set())
    assert [entry["measure"] for entry in batch.summary["differences"]] == ["useful_share", "useful_per_review"]
    assert batch.summary["differences"][0]["uncorrected_delta"] > 0


def test_a_gate_on_the_audit_fails_with_no_rating_or_with_a_task_lacking(judge, tmp_path):
    rows = tagged({"old": 0.5, "new": 0.5})
    settings = {"baseline": "old", "gate": "worse", "gate_on": "useful_share"}
    assert "too few" in judge(imported(tmp_path / "b", None, rows), **settings)["gate"]["sentence"]
    rated = [row | {"rating": "useful"} for row in rows if (row["arm"], row["task"]) != ("new", "t03")]
    assert judge(imported(tmp_path / "b", None, rated), **settings)["differences"][0]["unseen"] == ["t03"]
    with pytest.raises(Refusal, match="no person's comment"):
        judge(tmp_path / "b", **settings | {"gate_on": "f1"})


def test_a_rival_changes_no_difference_in_the_audit(judge, tmp_path):
    rows = tagged(
        {"old": 0.7, "new": 0.5, "rival": 0.5}, opinion=lambda row: "useful" if row["message"][-1] < "5" else truly(row)
    )
    batch = imported(tmp_path / "b", None, rows)
    rate(judge, batch, 25, lambda line: None if line["arm"] == "rival" else truly(line))
    assert judge(batch, baseline="old")["differences"][:2] == judge(batch, baseline="old", arms="new")["differences"]
    assert batch.summary["differences"][0]["basis"] == "audit"


def test_a_rating_from_another_batch_counts_only_for_the_same_code(judge, tmp_path):
    def said(arm, line):
        rows = [{"task": "a", "arm": arm, "file": "a.py", "line": line, "message": "GOOD null"}]
        return imported(tmp_path / arm, None, rows)

    rate(judge, batch := said("old", 10), 9)
    judge(batch, also=[said("near", 12).root, said("far", 400).root])
    assert {line["arm"]: line["audited"] for line in judge.table("findings")} == {"old": 1, "near": 1, "far": None}


def test_a_sheet_with_one_column_sorted_alone_is_refused(judge, tmp_path):
    batch = imported(tmp_path / "b", None, tagged({"a": 0.5}, tasks=3))
    path = rate(judge, batch, 9)
    rows = [{"id": line["id"], "rating": "useful", "text": line["text"]} for line in judge.table("findings")]
    write_table(path, [rows[0] | {"text": "translated"}, *rows[1:]])
    assert judge(batch)["audit"]["basis"] == "audit"
    write_table(path, [row | {"id": other["id"]} for row, other in itertools.pairwise(rows)])
    with pytest.raises(Refusal, match="row 2: its text is another finding's"):
        judge(batch)


def test_ratings_past_a_gap_are_among_those_that_differ_from_the_opinions(judge, tmp_path):
    batch = imported(tmp_path / "b", None, tagged({"a": 0.5}, opinion=lambda _: "useful"))
    judge(batch)
    first, _, *later = judge.table("findings")[:5]
    rows = [{"id": first["id"], "rating": "useful"}, *({"id": line["id"], "rating": "wrong"} for line in later)]
    write_table(batch.out / "ratings.tsv", rows)
    assert "differ from these on 75% of the 4 findings rated so far" in judge.screen(batch)


def test_a_figure_that_falls_back_on_the_opinions_says_what_people_had_rated(judge, tmp_path):
    rows = tagged({"a": 0.2}, opinion=lambda _: "useful")
    batch = imported(tmp_path / "b", None, rows)
    rate(judge, batch, 30)
    judge(imported(batch.root, None, rows + tagged({"b": 0.5}, tasks=40, opinion=truly)))
    assert "do not count yet. They differ from these on" in (batch.out / "summary.md").read_text()
    judge(imported(batch.root, None, [row | {"message": row["message"] + "."} for row in rows]))
    assert "lost_ratings" in (batch.out / "summary.md").read_text()


@pytest.mark.parametrize(
    "more, counts, warns", [({"note": "Model-rated by X"}, False, False), ({"rated_by": "gpt-5"}, True, True)]
)
def test_a_models_ratings_in_the_audits_own_words_do_not_pass_in_silence(judge, tmp_path, more, counts, warns):
    batch = imported(tmp_path / "b", None, tagged({"a": 0.5}, tasks=3))
    rate(judge, batch, 9, **more)
    summary = judge(batch)
    assert (summary["audit"] is not None, bool(summary["warnings"])) == (counts, warns)
