"""label.html, which needs no server and saves by downloading."""

import pytest
from batches import filled_rows, long_reviews, read_table, write_table
from browsing import press, screens
from playwright.sync_api import expect

from samepoint.desk.sheets import draw_sheet, redraw_sheet


def open_offline(page, batch, name):
    page.goto((batch.out / "label.html").as_uri())
    page.fill("#name", name)
    page.keyboard.press("Enter")


def download(page, batch):
    with page.expect_download() as started:
        page.click("#save")
    name = started.value.suggested_filename.replace(".tsv", f" ({len(list(batch.out.glob('labels/*')))}).tsv")
    started.value.save_as(batch.out / "labels" / name)
    return batch.out / "labels" / name


def test_the_offline_page_saves_files_of_which_the_latest_answer_stands(page, judge, small):
    judge.target(draw_sheet, small)
    open_offline(page, small, "sam")
    press(page, "1", "1")
    download(page, small)
    press(page, "Backspace", "ArrowLeft", "2")
    download(page, small)
    judge(small)
    assert [pair["label"] for pair in judge.table("pairs") if pair["label"]] == ["related"]


@pytest.mark.parametrize("name", ["", "  ", "labels", "Settled", "!?"])
def test_the_offline_page_takes_no_answer_without_a_name(page, judge, small, name):
    judge.target(draw_sheet, small)
    open_offline(page, small, name)
    expect(page.locator("#desk")).to_be_hidden()


def test_the_offline_page_saves_only_what_was_answered_in_it(page, judge, small):
    judge.target(draw_sheet, small)
    sheet = small.out / "labels.tsv"
    write_table(sheet, [row | {"label": "related" * (n < 2)} for n, row in enumerate(read_table(sheet))])
    judge.target(redraw_sheet, small)
    page.goto((small.out / "label.html").as_uri())
    page.click("#as-owner")
    press(page, "1")
    write_table(sheet, [row | {"label": "unrelated" * (n == 0)} for n, row in enumerate(read_table(sheet))])
    assert len(filled_rows(download(page, small))) == 1
    assert [doubt["kind"] for doubt in judge(small)["doubts"]] == ["unread_answers"]  # the label that was erased
    assert sorted(pair["label"] for pair in judge.table("pairs") if pair["label"]) == ["same point", "unrelated"]


def test_the_offline_page_offers_a_draft_under_any_letter_case_before_anything_can_be_saved(page, judge, small):
    judge.target(draw_sheet, small)
    open_offline(page, small, "sam")
    page.click("#save")
    expect(page.locator("#message")).to_contain_text("nothing to save")
    press(page, "1")
    open_offline(page, small, "bo")
    expect(page.locator("#progress")).to_contain_text("0 of 4 answered")
    open_offline(page, small, "Sam")
    expect(page.locator("#save")).to_be_hidden()
    page.click("#restore")
    assert len(filled_rows(download(page, small))) == 1


@screens
def test_the_offline_page_saves_from_within_a_tall_review(page, judge, tmp_path, screen):
    batch = long_reviews(tmp_path / "b", comments=5, findings=15)
    judge.target(draw_sheet, batch, scope="all", reviews=10)
    page.set_viewport_size(screen)
    open_offline(page, batch, "sam")
    page.fill("#note", "half way")
    assert {row.note for row in filled_rows(download(page, batch))} == {"half way"}


def test_a_note_alone_from_another_browser_takes_no_label_back(page, judge, small):
    judge.target(draw_sheet, small)
    open_offline(page, small, "O'Neil")
    press(page, "1")
    download(page, small)
    page.evaluate("localStorage.clear()")
    open_offline(page, small, "O'Neil")
    page.fill("#note", "look again")
    assert [row.note for row in filled_rows(download(page, small))] == ["look again"]
    judge(small)
    assert [pair["label"] for pair in judge.table("pairs") if pair["label"]] == ["same point"]


def test_a_page_with_no_pair_gives_the_reason(page, judge, tmp_path):
    batch = long_reviews(tmp_path / "b", comments=1, findings=1)
    judge.target(draw_sheet, batch)
    open_offline(page, batch, "सीता")
    expect(page.locator("#title")).to_have_text("This page has nothing to answer")
    expect(page.locator("#end")).to_contain_text("scope=all")
