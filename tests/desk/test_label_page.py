"""The labelling page as it is served, in a browser, with the slips that people make."""

import errno
import os
import re

from batches import (
    OLD,
    bots,
    filled_rows,
    finding,
    imported,
    long_reviews,
    people,
    person,
    read_table,
    reviewed,
    thread,
    write_table,
)
from browsing import HOSTILE, LAPTOP, PHONE, press, screens, serving
from conftest import wait_until
from playwright.sync_api import expect

from samepoint.desk.desk import Desk
from samepoint.desk.label_agenda import LabelAgenda
from samepoint.desk.sheets import draw_sheet, redraw_sheet
from samepoint.desk.watch import Watch
from samepoint.labelling.labels import label_store


def serve(batch, name=None, reviews=None):
    return serving(Desk(Watch(batch.root), LabelAgenda(batch.root, reviews, False), name))


def saved(batch, name="labels"):
    path = batch.out / f"labels/{name}.tsv"
    return [row.value for row in filled_rows(path) if row.value] if path.exists() else []


def marked(page):
    """The numbers of the finding and of the comment, for each mark."""
    return page.evaluate(
        """[...document.querySelectorAll(".chips [aria-pressed=true]")].map((chip) =>
        [[...byId("subject").children].indexOf(chip.closest(".side")) + 1, Number(chip.firstChild.textContent)])"""
    )


def test_whole_reviews_by_keyboard_become_a_corrected_ranking(page, judge, tmp_path):
    batch = bots(tmp_path / "b", {"arm-one": 0.6, "arm-two": 0.1}, tasks=3, flattered="arm-two")
    judge(batch, scope="all")
    page.set_viewport_size({"width": 1280, "height": 1000})
    page.goto(serve(batch))
    assert not re.search("arm-(one|two)|Scripted", page.content())
    for _ in range(6):
        comments = page.locator("#context .text").all_text_contents()
        for text in page.locator("#subject .text").all_text_contents():
            labels = [person({"comment": comment, "finding_text": text}) for comment in comments]
            press(page, *(str(number) for number, label in enumerate(labels, 1) if label == "same point"), "ArrowDown")
        press(page, "Enter")
    expect(page.locator("#title")).to_have_text("All are answered")
    assert judge(batch, scope="all")["ranking"]["basis"] == "labels"
    assert all(pair["label"] == person(pair) for pair in judge.table("pairs"))


@screens
def test_nothing_is_labelled_before_every_text_was_on_screen(page, tmp_path, screen):
    batch = long_reviews(tmp_path / "b", comments=5, findings=2)
    page.set_viewport_size(screen)
    page.goto(serve(batch, reviews=10))
    ends_in_view = """texts().flatMap((text, index) => {
        const { own, bottom, top } = visiblePart(text);
        return own.bottom <= bottom + 2 && own.bottom > top ? [index] : [] })"""
    seen = set(page.evaluate(ends_in_view))
    page.evaluate("for (const pane of document.querySelectorAll('.pane')) pane.scrollTop = 1e6")  # past the middle
    while not saved(batch):
        seen.update(page.evaluate(ends_in_view))
        press(page, "Enter")
    assert seen == set(range(7))
    assert page.evaluate("[byId('context').scrollTop, byId('subject').scrollTop]") == [0, 0]


def test_a_long_pair_is_not_labelled_unread(page, batch):
    batch.task("a", thread(1, 10, "word " * 2000))
    batch.cell("a", OLD, [finding(10, "short")])
    page.goto(serve(batch))
    press(page, "1")
    expect(page.locator("#read-on")).to_be_visible()
    expect(page.locator("#choices")).to_be_hidden()
    assert saved(batch) == []


def test_the_button_in_view_says_what_enter_will_do(page, tmp_path):
    batch = long_reviews(tmp_path / "b", comments=2, findings=6)
    page.goto(serve(batch, reviews=10))
    while page.locator("#read-on").is_visible():
        press(page, "Enter")
    expect(page.locator("#confirm")).to_contain_text("Confirm no match")
    assert saved(batch) == []
    press(page, "Enter")
    assert len(saved(batch)) == 12


def test_the_choice_follows_the_view(page, tmp_path):
    page.set_viewport_size(LAPTOP)
    page.goto(serve(long_reviews(tmp_path / "b", comments=2, findings=12), reviews=10))
    press(page, *["Enter"] * 4, "2")
    ((number, _),) = marked(page)
    assert number > 1
    expect(page.locator("#subject .side").nth(number - 1)).to_be_in_viewport()


def test_each_of_twelve_comments_has_its_keys(page, tmp_path):
    page.goto(serve(long_reviews(tmp_path / "b", comments=12, findings=2, words=1), reviews=10))
    press(page, *"12", *"03", "1", "ArrowDown", *"10")
    assert marked(page) == [[1, 3], [1, 12], [2, 10]]


def test_on_a_phone_the_comments_stay_within_reach(page, tmp_path):
    page.set_viewport_size(PHONE)
    page.goto(serve(long_reviews(tmp_path / "b", comments=5, findings=15, words=30), reviews=10))
    page.locator(".chips button").last.click()
    for part in (page.locator("#context .side").last, page.locator("#confirm"), page.locator("#clear")):
        expect(part).to_be_in_viewport()
    assert marked(page) == [[15, 5]]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_unconfirmed_marks_hold_the_page_and_undo_takes_back_only_the_last(page, tmp_path):
    batch = long_reviews(tmp_path / "b", comments=3, findings=1, words=1, tasks=3)
    page.goto(serve(batch, reviews=10))
    press(page, "Enter", "1", "2", "3", "Backspace", "ArrowLeft")
    expect(page.locator("#message")).to_contain_text("Confirm these marks first")
    assert (marked(page), len(saved(batch))) == ([[1, 1], [1, 2]], 3)
    wait_until(lambda: page.evaluate("performance.now() - shownAt > SETTLING_MS"))
    page.dblclick("#confirm", delay=200)
    press(page, "Backspace")
    assert (marked(page), len(saved(batch))) == ([[1, 1], [1, 2]], 3)


def test_a_note_is_on_the_review_that_is_shown(page, tmp_path):
    batch = long_reviews(tmp_path / "b", comments=1, findings=1, words=1)
    page.goto(serve(batch, reviews=10))
    press(page, "1", "Enter")
    page.keyboard.type("nclose 1 call")
    press(page, "Escape", "ArrowLeft")
    rows = [(row.value, row.note) for row in filled_rows(batch.out / "labels/labels.tsv")]
    assert rows == [("same point", ""), (None, "close 1 call")]


def test_an_open_review_cannot_be_passed(page, tmp_path):
    batch = long_reviews(tmp_path / "b", comments=1, findings=1, words=1, tasks=5)
    page.goto(serve(batch, reviews=10))
    press(page, "Enter", "Enter", "ArrowRight")
    expect(page.locator("#progress")).to_contain_text("Review 3 of 5")
    press(page, "ArrowLeft", "ArrowLeft")
    page.click("#clear")
    press(page, "ArrowRight")
    expect(page.locator("#progress")).to_contain_text("Review 1 of 5")
    expect(page.locator("#outlook")).to_have_text("The figures count 0 labelled reviews, and need 4 more.")


def test_no_key_on_the_last_screen_takes_an_answer_back_and_it_leads_to_the_new_report(page, judge, tmp_path):
    batch = long_reviews(tmp_path / "b", comments=1, findings=1, words=1, tasks=2)
    judge(batch, scope="all")
    page.goto(serve(batch))
    press(page, "Enter", "Enter", *"nunsure c1", "Backspace", "Enter")
    assert len(saved(batch)) == 2
    with page.expect_popup() as report:
        page.click("#report")
    expect(report.value.locator("#conclusion")).to_contain_text("corrected by 2 labelled reviews")


def test_a_reload_keeps_the_number_and_a_further_round_adds_five(page, tmp_path):
    batch = long_reviews(tmp_path / "b", comments=1, findings=1, words=1, tasks=12)
    page.goto(serve(batch, reviews=1))
    expect(page.locator("#outlook")).to_contain_text("need 10 more")
    press(page, "Enter")
    page.click("#more")
    press(page, "Enter")
    page.reload()
    expect(page.locator("#progress")).to_contain_text("Review 3 of 6")


def test_the_page_asks_only_about_the_reviewers_of_the_last_run(page, judge, tmp_path):
    batch = bots(tmp_path / "b", dict.fromkeys(("old", "new", "third", "fourth"), 0.5), tasks=3)
    judge(batch, scope="all", baseline="old", arms="new")
    page.goto(serve(batch))
    expect(page.locator("#outlook")).to_contain_text("need 6 more")


def test_a_new_name_is_asked_whether_the_answers_with_no_name_are_its_own(page, judge, small):
    page.goto(serve(small))
    press(page, "1")
    page.goto(serve(small, "O'Neil"))
    page.get_by_role("button", name="They are mine").click()
    expect(page.locator("#progress")).to_contain_text("1 of 4 answered")
    page.goto(serve(small, "सीता"))
    page.get_by_role("button", name="someone else's").click()
    press(page, "1")
    assert judge(small)["labellers"]["names"] == ["labels", "सीता"]


def test_typing_a_note_never_labels_and_a_label_can_be_taken_back(page, judge, small):
    small.cell("a", OLD, [finding(30, HOSTILE)], rep=2)
    page.goto(serve(small))
    press(page, "n")
    page.keyboard.type("-see 1\n2 and\t3 ")
    press(page, "Escape", "2", "1", "Backspace")
    assert [(row.value, row.note) for row in filled_rows(small.out / "labels/labels.tsv")] == [
        ("related", "-see 1\n2 and 3")
    ]
    press(page, "ArrowLeft")
    page.click("#clear")
    expect(page.locator("#progress")).to_contain_text("0 of 5 answered")
    page.reload()
    expect(page.locator("#progress")).to_contain_text("0 of 5 answered")
    press(page, *"33333111")
    assert saved(small) == ["unrelated"] * 5 and page.locator("img").count() == 0


def test_the_same_two_texts_are_asked_once_and_kept_labels_are_passed_over(page, judge, batch):
    for rep in (1, 2, 3):
        batch.pattern("a", OLD, "ssu", rep=rep)
    judge.target(draw_sheet, batch)
    rows = read_table(batch.out / "labels.tsv")
    write_table(batch.out / "labels.tsv", [row | {"label": "related" if row["thread"] == "t1" else ""} for row in rows])
    page.goto(serve(batch))
    press(page, *"1111")
    judge(batch)
    assert [pair["label"] for pair in judge.table("pairs")] == ["same point", "related", "same point"] * 3


def test_a_note_in_the_page_marks_a_whole_review_as_a_models(page, judge, tmp_path):
    batch = long_reviews(tmp_path / "b", comments=2, findings=2, words=1)
    page.goto(serve(batch, reviews=10))
    page.fill("#note", "model-labelled")
    press(page, "Escape", "Enter")
    assert judge(batch, scope="all")["model_labelled"] == 4
    judge.target(redraw_sheet, batch)
    assert judge(batch, scope="all")["model_labelled"] == 4


def test_a_second_tab_overwrites_nothing_unseen(page, small):
    page.goto(address := serve(small))
    other = page.context.new_page()
    other.goto(address)
    press(page, "1")
    press(other, "3")
    expect(other.locator("#message")).to_contain_text("another tab")
    expect(other.locator("#choices [aria-pressed=true]")).to_contain_text("same point")
    assert saved(small) == ["same point"]


def test_a_save_that_fails_is_shown_and_the_page_stays(page, small, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    page.goto(serve(small))
    press(page, "1")
    monkeypatch.setattr("os.fsync", full)
    press(page, "2")
    expect(page.locator("#message")).to_contain_text("No space left")
    expect(page.locator("#progress")).to_contain_text("Pair 2 of 4")
    assert saved(small) == ["same point"]


def test_a_server_that_hangs_and_an_old_address_each_say_so(page, small):
    page.goto(address := serve(small))
    with label_store(small.root).locked():
        wait_until(lambda: page.evaluate("performance.now() - shownAt > SETTLING_MS"))
        page.keyboard.press("1")
        expect(page.locator("#message")).to_contain_text("slow to answer")
    expect(page.locator("#progress")).to_contain_text("1 of 4 answered")
    page.goto(address.replace("token", "earlier"))
    expect(page.locator("body")).to_contain_text("changes each time")


def test_the_page_says_that_the_batch_has_changed_and_saves_no_answer_to_a_text_that_is_gone(page, tmp_path):
    batch = long_reviews(tmp_path / "b", comments=1, findings=1, words=1)
    page.goto(serve(batch, reviews=10))
    press(page, "Enter")
    long_reviews(tmp_path / "b", comments=1, findings=1, words=2)
    press(page, "Enter")
    expect(page.locator("#message")).to_contain_text("The batch has changed")
    assert len(saved(batch)) == 1
    page.reload()
    expect(page.locator("#notice")).to_contain_text("1 earlier label")
    expect(page.locator("#subject")).to_contain_text("word word")


def test_among_named_labellers_the_page_asks_who_is_there_and_a_settled_tie_can_be_changed(page, judge, small):
    for name, key in (("ann", "1"), ("bo", "3")):
        page.goto(serve(small, name))
        press(page, key)
    page.goto(serve(small))
    page.click("button[value=bo]")
    expect(page.locator("#outlook")).to_have_text("The figures count 0 labelled pairs.")
    press(page, "t")
    expect(page.locator("#destination")).to_contain_text("settled.tsv")
    press(page, "2")
    page.reload()
    press(page, "t")
    expect(page.locator("#choices [aria-pressed=true]")).to_have_attribute("value", "related")
    press(page, "1")
    assert judge(small)["labellers"]["names"] == ["ann", "bo"]
    assert (saved(small, "settled"), saved(small, "bo")) == (["same point"], ["unrelated"])


def test_a_loaded_sheet_adds_labels_and_its_dead_rows_are_shown(page, judge, small, tmp_path):
    page.goto(serve(small))
    press(page, "2")
    rows = [{"id": row["id"], "label": "Same_Point", "note": "naïve"} for row in read_table(small.out / "labels.tsv")]
    page.set_input_files("#file", write_table(tmp_path / "old.csv", [*rows, rows[0] | {"id": "p0"}], "|", "cp1252"))
    expect(page.locator("#message")).to_contain_text("text has changed: p0")
    judge(small)
    assert sorted(pair["label"] for pair in judge.table("pairs")) == ["related", *["same point"] * 3]


def test_a_finding_that_two_releases_share_comes_marked_as_it_was_before(page, judge, tmp_path):
    batch = imported(tmp_path / "b", people(1, 2), [*reviewed(0, "old", [0]), *reviewed(0, "new", [0], noise=1)])
    judge(batch, scope="all")
    page.goto(serve(batch))
    press(page, "1", "Enter")
    expect(page.locator("#progress")).to_contain_text("Review 2 of 2")
    assert marked(page) == [[1, 1]]
    press(page, "Enter")
    expect(page.locator("#title")).to_have_text("All are answered")
    assert saved(batch).count("same point") == 2
