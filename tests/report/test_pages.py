"""The report, in Chromium."""

from batches import NEW, OLD, bots, finding, thread
from playwright.sync_api import expect

HOSTILE = '=1+1 </script><img src=x onerror="alert(1)"> {{ x }} $x^$\t"q"'


def test_the_report_puts_the_conclusion_first_and_keeps_review_text_as_text(page, run, small):
    small.cell("a", NEW, [finding(50, "[same 3] " + HOSTILE)], rep=2)
    small.cell("a", '<img src=y onerror="alert(2)"> $x^$', [])
    run(small)
    page.goto((small.out / "report.html").as_uri())
    expect(page.locator("main > section").first).to_contain_text(f"{NEW} less {OLD} in recall is +0.000")
    assert page.locator("img").count() == 0 and page.locator("#recall svg").count() == 6
    assert page.locator("#by-location > details").count() == 2
    assert page.locator("#by-location svg").count() == 1  # the other contrast has only a tie to draw
    assert "[same 3] " + HOSTILE in page.locator("#differences .text").all_text_contents()
    page.select_option("#arm", NEW)
    page.select_option("#verdict", "same point")
    expect(page.locator("#pair-found article")).to_have_count(2)
    page.fill("#search", "DEADLOCK twice")
    expect(page.locator("#pair-found article")).to_have_count(1)
    for query, found in (("app.py:30", 0), ("app.py:50", 1), ("a lock", 1)):
        page.fill("#search", query)
        expect(page.locator("#pair-found article")).to_have_count(found)

    def ink():
        return page.locator("svg circle").first.evaluate("node => getComputedStyle(node).fill")

    light = ink()
    page.emulate_media(color_scheme="dark")
    assert ink() != light
    page.emulate_media(media="print")
    assert ink() == light
    page.emulate_media(media="screen")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator("#by-location .scroll").first.evaluate("node => node.scrollLeft = 999")
    assert page.locator("#by-location tbody th").first.bounding_box()["x"] >= 0


def test_a_ranking_opens_with_its_sentence_and_shows_who_said_what(page, judge, tmp_path):
    long = "a-reviewer-with-a-name-that-goes-on-and-on-and-on-and-ends-in-"
    batch = bots(tmp_path / "b", {long + "1": 0.7, long + "2": 0.1}, tasks=12)
    summary = judge(batch, scope="all", by="severity")
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((batch.out / "report.html").as_uri())
    expect(page.locator(".sentence")).to_have_text(summary["ranking"]["sentence"])
    assert page.locator("#ranking .line strong").all_text_contents() == [long + "1", long + "2"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    expect(page.locator("#left-out")).to_contain_text("Nothing")
    caught = {(pair["task"], pair["thread"]) for pair in judge.table("pairs") if pair["verdict"] == "same point"}
    page.select_option("#catcher", "nobody")
    expect(page.locator("#thread-shown")).to_contain_text(
        f"of {summary['ranking']['rows'][0]['threads'] - len(caught)}"
    )
    page.select_option("#catcher", label=f"Caught by {long}2")
    page.locator("#thread-found summary").first.click()
    expect(page.locator("#thread-found details").first).to_contain_text("[same")


def test_a_failed_gate_leads_with_one_signal_and_lists_what_was_lost(page, judge, tmp_path):
    batch = bots(tmp_path / "b", {"old": 0.9, "new": 0.2, "rival": 0.5}, tasks=12)
    summary = judge(batch, scope="all", ask="review", baseline="old", gate="worse", by="severity")
    difference = summary["differences"][0]
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((batch.out / "report.html").as_uri())
    expect(page.locator(".sentence").first).to_have_text(difference["sentence"])
    expect(page.locator("#conclusion")).to_contain_text("new, by severity: High lost")
    assert page.locator("#conclusion .better").count() == 0
    assert f"{-difference['delta']:+.3f}" not in page.locator("main").text_content()
    page.locator("#differences summary").first.click()
    expect(page.locator("#differences details").first.locator("article")).to_have_count(difference["lost"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_stop_comes_first_with_the_command_that_goes_on(page, judge, small):
    judge(small, max_usd=0)
    page.goto((small.out / "report.html").as_uri())
    expect(page.locator("#conclusion > *").first).to_contain_text("--config")
    assert "Only " not in page.inner_text("body") and "0.000 to 0.667" in page.inner_text("#recall")


def test_twenty_thousand_pairs_put_one_page_of_cards_in_the_document(page, run, batch):
    for task in "ab":
        batch.task(task, *(thread(n, n, f"thread{n}x") for n in range(100)))
        batch.cell(task, OLD, [finding(n, f"finding{n}x", "b.py") for n in range(100)])
    run(batch, scope="all", max_usd=0, code=1)
    page.goto((batch.out / "report.html").as_uri())
    expect(page.locator("#pair-shown")).to_have_text("1 to 10 of 20000")
    page.fill("#search", "thread7x finding9x")
    expect(page.locator("#pair-shown")).to_have_text("1 to 2 of 2")
    assert page.evaluate("document.querySelectorAll('*').length") < 2000
