"""Figures month by month, `since` and `until`, and the doubts about time."""

import random
from datetime import date

import pytest
from batches import imported, label_reviews, people, read_table, reviewed, write_table
from provider import PRICES
from releases import kinds

from samepoint import Refusal, cli
from samepoint.desk.desk import Desk
from samepoint.desk.label_agenda import LabelAgenda
from samepoint.desk.watch import Watch
from samepoint.stats.change import is_shown_to_differ

WIDE = {"scope": "all", "ask": "review"}
EACH = 12  # pull requests a month
DAYS = {"2026-11": ("2026-11-01", "2026-11-30"), "2026-12": ("2026-12-01", "2026-12-31")}
NOVEMBER, DECEMBER = DAYS


def tasks_of(month):
    """With their days, which are the month's first and last."""
    start = list(DAYS).index(month) * EACH
    return [(task, DAYS[month][task % 2]) for task in range(start, start + EACH)]


def month_of(month, rates, opinion=lambda is_good: is_good):
    """A GOOD finding is useful, and makes the point of a comment of `people`. `rates` is each arm's share of those."""
    rows = []
    for arm, rate in rates.items():
        rng = random.Random(month + arm)
        for task, day in tasks_of(month):
            for k in range(3):
                is_good = rng.random() < rate
                text = f"[same {k}] GOOD" if is_good else f"BAD {k}"
                rating = "useful" if opinion(is_good) else "wrong"
                rows.append(
                    {
                        "task": f"t{task:02}",
                        "arm": arm,
                        "message": f"{text} {arm} {task}",
                        "rating": rating,
                        "date": day,
                    }
                )
    return rows


def both_months(rates, **more):
    return month_of(NOVEMBER, rates, **more) + month_of(DECEMBER, rates, **more)


def sheet_of(batch, *words):
    path = batch.root.parent / "sheet.tsv"
    cli.audit([str(batch.root), "--sheet", str(path), *words])
    return read_table(path)


def audit_month(batch, month):
    since, until = DAYS[month]
    asked = sheet_of(batch, "--since", since, "--until", until, "--findings", "24")
    (batch.out / "ratings").mkdir(parents=True, exist_ok=True)
    ratings = [{"id": row["id"], "rating": "useful" if "GOOD" in row["text"] else "wrong"} for row in asked]
    write_table(batch.out / f"ratings/sam ({month[-2:]}).tsv", ratings)


def lines_of(summary, month):
    return {line["arm"]: line for line in summary["months"] if line["month"] == month}


def doubts(summary, kind):
    return [doubt for doubt in summary["doubts"] if doubt["kind"] == kind]


def test_a_month_has_the_figures_of_a_run_that_selects_only_it(judge, tmp_path):
    rows = month_of(NOVEMBER, {"a": 0.7, "b": 0.4}) + month_of(DECEMBER, {"a": 0.3, "b": 0.6, "newcomer": 0.5})
    batch, config = imported(tmp_path / "b", people(2 * EACH), rows), WIDE | PRICES | {"points": "anthropic/house"}
    audit_month(batch, NOVEMBER)
    whole = judge(batch, **config)
    assert [line["audit_basis"] for line in read_table(batch.out / "months.tsv")] == ["audit"] * 2 + ["opinion"] * 3
    figures = {
        "ranking": ["f1", "recall", "precision"],
        "audit": ["useful_share", "useful_per_review"],
        "points": ["useful_found", "useful_only"],
    }
    for month, (since, until) in DAYS.items():
        alone, lines = judge(batch, since=since, until=until, **config), lines_of(whole, month)
        for part, names in figures.items():
            keys = [name + end for name in names for end in ("", "_lo", "_hi")]
            expected = {row["arm"]: [row[key] for key in keys] for row in alone[part]["rows"]}
            assert None not in expected["a"]
            assert {arm: [line[key] for key in keys] for arm, line in lines.items()} == expected


def test_since_and_until_keep_their_own_days_and_cut_the_months_too(judge, tmp_path):
    batch = imported(tmp_path / "b", None, both_months({"a": 0.5}))
    summary = judge(batch, since=date(2026, 11, 30), until="2026-12-01")
    assert [(line["month"], line["n_tasks"]) for line in summary["months"]] == [(NOVEMBER, 6), (DECEMBER, 6)]
    assert summary["period"] == {"first": "2026-11-30", "last": "2026-12-01", "undated": 0}


def test_the_same_month_of_two_years_is_two_months(judge, tmp_path):
    rows = [{"task": day, "message": "x", "date": day} for day in ("2024-02-29", "2025-02-28", "2023-12-31")]
    summary = judge(imported(tmp_path / "b", None, rows))
    assert [line["month"] for line in summary["months"]] == ["2023-12", "2024-02", "2025-02"]


def test_novembers_ratings_and_labels_still_count_for_it_when_december_arrives(judge, tmp_path):
    rates = {"a": 0.7, "b": 0.4}
    batch = imported(tmp_path / "b", people(EACH), month_of(NOVEMBER, rates))
    judge(batch, **WIDE)
    audit_month(batch, NOVEMBER)
    label_reviews(judge, batch, 10)
    before = lines_of(judge(batch, **WIDE), NOVEMBER)
    after = judge(imported(batch.root, people(2 * EACH), both_months(rates)), **WIDE)
    bases = [(line["ranking_basis"], line["audit_basis"]) for line in after["months"]]
    assert bases == [("labels", "audit")] * 2 + [("judge", "opinion")] * 2
    assert lines_of(after, NOVEMBER) == before


def test_a_sheet_since_a_day_asks_each_reviewers_number_from_those_days_and_they_count(judge, tmp_path):
    batch = imported(tmp_path / "b", None, both_months({"a": 0.5, "b": 0.5}))
    asked = sheet_of(batch, "--since", "2026-12-01", "--findings", "20")
    assert (len(asked), min(row["task"] for row in asked) >= f"t{EACH}") == (40, True)
    audit_month(batch, DECEMBER)
    assert judge(batch, since="2026-12-01")["audit"]["basis"] == "audit"


@pytest.mark.parametrize(
    "of_the_run, of_the_page", [(None, "2026-12-01"), ("2026-12-01", None), ("2026-11-01", "2026-12-01")]
)
def test_labelling_since_a_day_asks_each_reviewers_number_from_those_days(judge, tmp_path, of_the_run, of_the_page):
    batch = imported(tmp_path / "b", people(2 * EACH), both_months({"a": 0.5}))
    judge(batch, since=of_the_run, **WIDE)
    agenda = LabelAgenda(batch.root, 10, False, since=of_the_page)
    desk = Desk(Watch(batch.root), agenda, "sam")
    tasks = [item.task for item in desk.items(desk.who(None), None)]
    assert (len(tasks), min(tasks) >= f"t{EACH}") == (10, True)


@pytest.mark.parametrize("has_comments, basis", [(False, "the opinions"), (True, "the judge")])
def test_only_the_reviewer_that_collapsed_is_said_to_have_changed(judge, tmp_path, has_comments, basis):
    rows = month_of(NOVEMBER, {"fell": 0.9, "steady": 0.5}) + month_of(DECEMBER, {"fell": 0.1, "steady": 0.5})
    batch = imported(tmp_path / "b", people(2 * EACH) if has_comments else None, rows)
    (doubt,) = doubts(judge(batch, **WIDE), "changed")
    assert doubt["arms"] == ["fell"]
    assert doubt["sentence"].startswith(f"By {basis}") and "2026-12-01" in doubt["sentence"]
    assert "changed" not in kinds(judge(batch, since="2026-12-01", **WIDE))


def test_a_change_is_told_with_each_periods_own_figure(judge, tmp_path):
    fell = month_of(NOVEMBER, {"a": 1}) + month_of(DECEMBER, {"a": 0})
    (doubt,) = judge(imported(tmp_path / "b", None, fell))["doubts"]
    assert "has 0.000 in useful share since 2026-12-01, and had 1.000" in doubt["sentence"]


def test_a_change_in_number_alone_is_told_in_findings_a_review(judge, tmp_path):
    quieter = month_of(NOVEMBER, {"a": 1}) + month_of(DECEMBER, {"a": 1})[::3]
    assert "has 1.000 in useful" in str(judge(imported(tmp_path / "b", None, quieter))["doubts"])


def test_a_change_closes_a_gate_that_the_average_would_open(judge, tmp_path):
    rows = both_months({"old": 0.5}) + month_of(NOVEMBER, {"new": 1}) + month_of(DECEMBER, {"new": 0.2})
    batch, gated = imported(tmp_path / "b", None, rows), {"baseline": "old", "gate": "worse"}
    gate = judge(batch, **gated)["gate"]
    assert not gate["passed"] and "accept=changed" in gate["sentence"]
    assert judge(batch, accept="changed", **gated)["gate"]["passed"]


def test_a_flattering_rater_beside_an_audit_of_one_month_is_no_change(judge, tmp_path):
    rows = [row | {"message": f"[useful] {row['message']}", "rating": ""} for row in both_months({"a": 0.2})]
    batch = imported(tmp_path / "b", None, rows)
    audit_month(batch, NOVEMBER)
    summary = judge(batch, rater="anthropic/house-rater", **PRICES)
    audited, flattered = summary["months"]
    assert (audited["basis"], flattered["basis"]) == ("audit", "opinion")
    assert audited["useful_share_hi"] < flattered["useful_share_lo"] and "changed" not in kinds(summary)


def test_audits_show_a_change_that_the_opinions_miss(judge, tmp_path):
    rows = month_of(NOVEMBER, {"a": 1}, lambda _: True) + month_of(DECEMBER, {"a": 0.05}, lambda _: True)
    batch = imported(tmp_path / "b", None, rows)
    for month in DAYS:
        audit_month(batch, month)
    assert [doubt["sentence"][:12] for doubt in doubts(judge(batch), "changed")] == ["By the audit"]


@pytest.mark.parametrize("latest", [2, 15])
def test_steady_months_are_shown_to_differ_no_more_often_than_the_level_allows(latest):
    rng, alarms = random.Random(0), 0
    for _ in range(400):
        tasks = [(sum(rng.random() < 0.4 for _ in range(size)), size) for size in rng.choices([1, 2, 8], k=40)]
        alarms += is_shown_to_differ(tasks[:latest], tasks[latest:], 0.05)
    assert 0 < alarms <= 400 * 0.07


def test_months_with_no_spread_differ_only_if_chance_could_not_have_ordered_them_so():
    assert is_shown_to_differ([(0, 1)] * 6, [(1, 1)] * 6, 0.02)
    assert not is_shown_to_differ([(0, 1)] * 2, [(1, 1)] * 6, 0.02)


def test_a_large_latest_period_is_shown_to_differ_at_a_modest_distance():
    assert is_shown_to_differ([(1, 1)] * 48 + [(0, 1)] * 32, [(1, 1)] * 5 + [(0, 1)] * 15, 0.02)


@pytest.fixture
def partly_dated(tmp_path):
    return imported(tmp_path / "b", None, [*both_months({"a": 0.5}), *reviewed(99, "a", [0], date="", rating="useful")])


def test_an_undated_pull_request_counts_in_the_whole_and_in_no_month(judge, partly_dated):
    summary = judge(partly_dated)
    assert (summary["audit"]["rows"][0]["n_tasks"], [line["n_tasks"] for line in summary["months"]]) == (25, [12, 12])
    assert (summary["period"]["undated"], kinds(summary)) == (1, set())


@pytest.mark.parametrize("days", [{"since": "2026-11-01"}, {"until": "2026-12-31"}])
def test_an_undated_pull_request_that_the_days_leave_out_is_named_until_it_is_skipped(judge, partly_dated, days):
    summary = judge(partly_dated, **days)
    assert summary["audit"]["rows"][0]["n_tasks"] == 24 and "t99" in doubts(summary, "undated")[0]["sentence"]
    assert not judge(partly_dated, skip_tasks="t99", **days)["doubts"]


BAD_DAYS = [
    *(({"since": day}, "Give a day as YEAR-MONTH-DAY") for day in ("November", "2026-11", "20261101", "1/11/2026", "")),
    ({"until": "2026-11-31"}, "until=2026-11-31 is not valid"),
    ({"since": "2026-12-02", "until": "2026-12-01"}, "Swap them"),
    ({"since": "2027-01-01"}, "Give days from 2026-11-01 to 2026-12-31"),
]


@pytest.mark.parametrize("days, refusal", BAD_DAYS)
def test_a_run_and_an_audit_refuse_days_that_are_not_days_or_hold_nothing(judge, tmp_path, days, refusal):
    rows = [{"task": day, "message": "x", "date": day} for day in ("2026-11-01", "2026-12-31")]
    batch = imported(tmp_path / "b", None, rows)
    with pytest.raises(Refusal, match=refusal):
        judge(batch, **days)
    with pytest.raises(Refusal, match=refusal):
        sheet_of(batch, *(f"--{key}={day}" for key, day in days.items()))


def test_a_batch_with_no_dates_has_no_months_and_refuses_since(judge, tmp_path):
    batch = imported(tmp_path / "b", None, reviewed(0, "a", [0]))
    summary = judge(batch)
    assert (summary["months"], summary["period"]) == ([], None)
    with pytest.raises(Refusal, match="no pull request has a date"):
        judge(batch, since="2026-11-01")
