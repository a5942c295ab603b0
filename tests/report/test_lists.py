"""The report's lists and what it says beside them, in Chromium."""

import itertools
import random

import pytest
from batches import bots, imported, label_reviews, people, reviewed, write_table
from browsing import cards, search, tabs, visit
from playwright.sync_api import expect

from samepoint.report import texts

WHOLE = {"scope": "all", "ask": "review"}


def test_a_lost_comment_shows_what_the_release_wrote_further_away(page, judge, tmp_path):
    place = {"task": "t", "file": "a.py"}
    findings = [
        place | {"arm": arm, "line": line, "message": "[same 1] The lock leaks."}
        for arm, line in (("old", 10), ("new", 20))
    ]
    batch = imported(tmp_path / "b", [place | {"line": 10, "comment": "[topic 1] This lock leaks."}], findings)
    judge(batch, baseline="old")
    visit(page, batch)
    for text in ("Only nearby findings were compared", "a.py:20", "Not compared with this comment"):
        expect(cards(page).first).to_contain_text(text)


def test_steady_losses_come_first_with_the_runs_that_caught_each(page, judge, tmp_path):
    caught = {("old", 1): [0, 1, 2], ("old", 2): [1, 2], ("new", 1): [1], ("new", 2): [1]}
    rows = [row for task in range(3) for (arm, rep), own in caught.items() for row in reviewed(task, arm, own, rep=rep)]
    batch = imported(tmp_path / "b", people(3), rows)
    judge(batch, baseline="old", **WHOLE)
    visit(page, batch)
    expect(page.locator("#conclusion")).to_contain_text("Of the 6 lost, the baseline caught 3 in every run.")
    expect(cards(page).first).to_contain_text("Steady: old caught it in 2 of 2 runs, and new in 0 of 2.")
    expect(cards(page).last).to_contain_text("old caught it in 1 of 2 runs")


def test_a_proven_difference_is_said_though_the_leader_is_not_in_it(page, judge, tmp_path):
    batch = bots(tmp_path / "b", {"best": 0.95, "middle": 0.5, "worst": 0.05}, tasks=30)
    judge(batch, **WHOLE)
    visit(page, batch)
    expect(page.locator("#ranking")).to_contain_text("middle is shown to beat worst")


@pytest.mark.parametrize(
    "query, found",
    [
        ("language: Go", 2),
        ("LANGUAGE: java", 1),
        ("language: Java language: Go", 3),
        ("language: Rust", 0),
        ("wrote-4", 1),
    ],
)
def test_a_filter_takes_a_whole_value_and_words_are_sought_in_all_of_a_card(page, judge, tmp_path, query, found):
    languages = ["Go", "Go", "Java", "JavaScript", "Django"]
    threads = [row | {"language": language} for row, language in zip(people(5, 1), languages, strict=True)]
    findings = [
        {"task": row["task"], "arm": "a", "message": f"wrote-{n}, a good language"} for n, row in enumerate(threads)
    ]
    batch = imported(tmp_path / "b", threads, findings)
    judge(batch, **WHOLE)
    visit(page, batch, "#view=fix")
    expect(cards(page)).to_have_count(5)
    search(page, query)
    page.reload()
    expect(page.locator(".view:visible input")).to_have_value(query)
    expect(cards(page)).to_have_count(found)


def test_what_awaits_the_judge_is_not_called_caught_by_nobody(page, judge, tmp_path):
    batch = bots(tmp_path / "b", {"a": 0.5, "b": 0.5}, tasks=4)
    judge(batch, max_usd=0, **WHOLE)
    visit(page, batch, "#view=figures")
    expect(tabs(page).last).to_contain_text("Not judged yet")
    assert "nobody" not in page.locator(".view:visible").inner_text()


def test_a_cap_that_stops_only_the_rater_hides_no_finished_difference(page, judge, tmp_path):
    batch = bots(tmp_path / "b", {"old": 0.9, "new": 0.2}, tasks=12)
    sentence = judge(batch, baseline="old", **WHOLE)["differences"][0]["sentence"]
    assert judge(batch, baseline="old", rater="anthropic/claude-haiku-4-5", max_usd=0, **WHOLE)["stop"]
    visit(page, batch)
    expect(page.locator("#conclusion")).to_contain_text(sentence)


def test_a_printed_gate_has_every_lost_comment(page, judge, tmp_path):
    batch = bots(tmp_path / "b", {"old": 0.9, "new": 0.1}, tasks=12)
    lost = judge(batch, baseline="old", gate="worse", **WHOLE)["differences"][0]["lost"]
    visit(page, batch)
    expect(cards(page)).to_have_count(10)
    page.emulate_media(media="print")
    expect(cards(page)).to_have_count(lost)


def test_the_chosen_reviewer_and_the_focus_outlast_a_page_and_a_view(page, judge, tmp_path):
    batch = bots(tmp_path / "b", {"a": 0.9, "b": 0.0}, tasks=12)
    judge(batch, **WHOLE)
    visit(page, batch, "#view=fix&of=b")
    page.get_by_role("button", name="Next").first.press("Enter")
    expect(page.locator(".view:visible .shown").first).to_contain_text("11 to 20")
    expect(page.get_by_role("button", name="Next").first).to_be_focused()
    for view in ("All the figures", "Checks and method"):
        page.get_by_role("link", name=view).click()
    expect(page.locator(".view:visible .chooser")).to_have_value("b")


def test_on_a_phone_the_warnings_are_folded_and_counted(page, judge, tmp_path):
    rows = [row for task, arm in itertools.product(range(4), "ab") for row in reviewed(task, arm, [0] * (arm == "a"))]
    batch = imported(tmp_path / "b", people(4), rows)
    judge(batch, **WHOLE)
    page.set_viewport_size({"width": 360, "height": 700})
    visit(page, batch)
    expect(page.locator("#warnings p").last).to_be_hidden()
    page.get_by_text("about these figures").click()
    expect(page.locator("#warnings p").last).to_contain_text("[silent]")


def test_a_persons_rating_and_note_reach_the_table_and_the_report(page, judge, tmp_path):
    batch = imported(tmp_path / "b", None, reviewed(0, "a", [0]))
    judge(batch)
    (batch.out / "ratings").mkdir()
    rating = {"id": judge.table("findings")[0]["id"], "rating": "trivial", "note": "Only a style <b>point"}
    write_table(batch.out / "ratings/sam.tsv", [rating])
    judge(batch)
    (row,) = judge.table("findings")
    assert (row["audited_by"], row["audit_rating"], row["audit_note"]) == ("sam", "trivial", rating["note"])
    visit(page, batch, "#view=fix")
    expect(cards(page).first).to_contain_text(f"sam: trivial. sam's note: {rating['note']}")


@pytest.mark.parametrize("room, are_cut", [(10**6, []), (40_000, [True]), (20_000, [False, True])])
def test_texts_are_cut_only_as_far_as_the_size_demands_and_the_asides_first(monkeypatch, room, are_cut):
    monkeypatch.setattr(texts, "MOST_BYTES", room)
    rng, packed = random.Random(0), texts.Texts()
    given = [(rng.randbytes(500).hex(), is_aside) for is_aside in (False, True) for _ in range(50)]
    for text, is_aside in given:
        packed.number(text, is_aside)
    fitted = packed.fitted()
    cut = {is_aside for (text, is_aside), shown in zip(given, fitted.texts, strict=True) if shown != text}
    assert (sorted(cut), bool(fitted.what_is_cut)) == (are_cut, bool(are_cut))


def test_once_every_review_is_labelled_only_more_pull_requests_are_advised(judge, tmp_path):
    batch = bots(tmp_path / "b", {"a": 0.7, "b": 0.3}, tasks=8)
    judge(batch, **WHOLE)
    label_reviews(judge, batch, 10)
    outlook = judge(batch, **WHOLE)["ranking"]["outlook"]
    assert outlook["width_twice_labels"] is None and outlook["width_twice_tasks"] < outlook["width"]
