"""Both pages, in Chromium."""

from batches import NEW, OLD, finding, read_table, thread, write_table
from playwright.sync_api import expect

HOSTILE = '=1+1 </script><img src=x onerror="alert(1)"> {{ x }} $x^$\t"q"'


def save(page, path):
    with page.expect_download() as download:
        page.get_by_text("Save labels.tsv").click()
    download.value.save_as(path)
    return read_table(path)


def test_key_presses_become_a_calibrated_run(page, run, small):
    small.cell("a", OLD, [finding(30, HOSTILE)], rep=2)
    run(small, "sheet")
    page.goto((small.out / "label.html").as_uri())
    for key in ("1", "1", "ArrowLeft", "2", "n"):
        page.keyboard.press(key)
    page.keyboard.type("-3 is text\n")
    page.keyboard.press("3")
    page.reload()
    expect(page.locator("#progress")).to_contain_text("Pair 4 of 5 · 3 labelled")
    page.keyboard.type("33")
    expect(page.locator("#message")).to_contain_text("Every pair has a label")
    rows = save(page, small.out / "labels.tsv")
    assert [row["label"] for row in rows] == ["same point", "related", *["unrelated"] * 3] and rows[2][
        "note"
    ] == "'-3 is text"
    assert "'" + HOSTILE in [row["finding_text"] for row in rows] and str(small.out / "labels.tsv") in page.inner_text(
        "body"
    )
    run(small)
    summary = small.summary
    assert summary["uncalibrated_rows"] == [] and [entry["labelled"] for entry in summary["calibration"]] == [3, 2]


def test_an_earlier_file_is_loaded_and_none_of_its_labels_is_lost(page, run, small, tmp_path):
    run(small, "sheet")
    first, *_ = read_table(small.out / "labels.tsv")
    rows = [{**first, "label": "Related", "note": 'a;\n"b"'}, {**first, "id": "p0", "label": "unrelated"}]
    page.goto((small.out / "label.html").as_uri())
    page.set_input_files("#file", write_table(tmp_path / "old.csv", rows, ";", "utf-16"))
    expect(page.locator("#progress")).to_contain_text("Pair 2 of 4 · 1 labelled")
    saved = [(row["id"], row["label"], row["note"]) for row in save(page, tmp_path / "new.tsv") if row["label"]]
    assert saved == [(first["id"], "related", 'a;\n"b"'), ("p0", "unrelated", "")]


def test_the_report_puts_the_conclusion_first_and_keeps_review_text_as_text(page, run, small):
    small.cell("a", NEW, [finding(50, "[same 3] " + HOSTILE)], rep=2)
    small.cell("a", '<img src=y onerror="alert(2)"> $x^$', [])
    run(small)
    page.goto((small.out / "report.html").as_uri())
    expect(page.locator("main > section").first).to_contain_text("it is not known whether")
    assert page.locator("img").count() == 0 and page.locator("#recall svg").count() == 1
    assert page.locator("#differences h3").count() == 2
    assert page.locator("#differences svg").count() == 1  # the other contrast has only a tie to draw
    assert "[same 3] " + HOSTILE in page.locator("#threads .text").all_text_contents()
    page.select_option("#arm", NEW)
    page.select_option("#verdict", "same point")
    expect(page.locator("#found article")).to_have_count(2)
    page.fill("#search", "DEADLOCK twice")
    expect(page.locator("#found article")).to_have_count(1)

    def ink():
        return page.locator("svg text").first.evaluate("node => getComputedStyle(node).fill")

    light = ink()
    page.emulate_media(color_scheme="dark")
    assert ink() != light
    page.emulate_media(media="print")
    assert ink() == light
    page.emulate_media(media="screen")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    difference = page.get_by_role("columnheader", name="95% interval").first.bounding_box()
    assert difference["x"] + difference["width"] <= 360


def test_twenty_thousand_pairs_put_one_page_of_cards_in_the_document(page, run, batch):
    for task in "ab":
        batch.task(task, *(thread(n, n, f"thread{n}x") for n in range(100)))
        batch.cell(task, OLD, [finding(n, f"finding{n}x", "b.py") for n in range(100)])
    run(batch, scope="all", max_usd=0, code=1)
    page.goto((batch.out / "report.html").as_uri())
    expect(page.locator("#shown")).to_have_text("1 to 20 of 20000")
    page.fill("#search", "thread7x finding9x")
    expect(page.locator("#shown")).to_have_text("1 to 2 of 2")
    assert page.evaluate("document.querySelectorAll('*').length") < 2000
