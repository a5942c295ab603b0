"""The audit's page and its sheet."""

import re

import pytest
from batches import imported, read_table, write_table
from browsing import HOSTILE, press, screens, serving
from playwright.sync_api import expect

from samepoint.cli import audit
from samepoint.desk.audit_agenda import AuditAgenda
from samepoint.desk.desk import Desk
from samepoint.desk.watch import Watch
from samepoint.errors import Refusal


def serve(batch, findings=30):
    return serving(Desk(Watch(batch.root), AuditAgenda(batch.root, findings), None))


@pytest.fixture
def two_bots(tmp_path):
    rows = [
        {"task": f"t{task}", "arm": arm, "message": f"{word} {task}", "rating": "repeat", "reactions": "thumbs-up"}
        for arm, word in (("arm-one", "GOOD"), ("arm-two", "BAD"))
        for task in range(4)
    ]
    return imported(tmp_path / "b", None, rows)


def test_one_key_rates_a_finding_blind_with_the_rows_in_turns_and_no_earlier_run(page, judge, two_bots):
    page.goto(serve(two_bots))
    assert not re.search("arm-(one|two)|thumbs-up|repeat", page.locator("#data").text_content())
    expect(page.locator("#subject")).to_contain_text("no code")
    words = []
    for _ in range(8):
        words.append(page.locator("#context .text").text_content().split()[0])
        press(page, "1" if words[-1] == "GOOD" else "3")
    assert all(set(words[at : at + 2]) == {"GOOD", "BAD"} for at in range(0, 8, 2))
    expect(page.locator("#outlook")).to_have_text("The figures count 8 rated findings.")
    audit = judge(two_bots)["audit"]
    assert (audit["basis"], [row["useful_share"] for row in audit["rows"]]) == ("audit", [1, 0])


def test_the_page_counts_as_the_run_does_after_a_models_rating(page, judge, two_bots):
    page.goto(serve(two_bots))
    press(page, "1", "1", "1")
    page.fill("#note", "model-labelled")
    press(page, "Escape", *"11111")
    counted = judge(two_bots)["audit"]["findings_audited"]
    assert counted == 5
    expect(page.locator("#outlook")).to_have_text("The figures count 5 rated findings, and need 1 more.")


def test_load_refuses_a_sheet_whose_ids_were_sorted_alone(page, two_bots, tmp_path):
    audit([str(two_bots.root), "--sheet", str(path := tmp_path / "mine.tsv")])
    rows = read_table(path)
    ids = sorted(row["id"] for row in rows)
    write_table(path, [row | {"id": id, "rating": "wrong"} for row, id in zip(rows, ids, strict=True)])
    page.goto(serve(two_bots))
    page.set_input_files("#file", path)
    expect(page.locator("#message")).to_contain_text("one column was sorted alone")
    assert not list(two_bots.out.glob("ratings/*.tsv"))


def test_a_bots_name_is_hidden_but_a_word_that_another_uses_is_not(judge, tmp_path):
    said = {"coderabbitai[bot]": "CodeRabbit: close the cursor.", "cursor[bot]": "Cursor says so. Ask @cursor."}
    rows = [
        {"task": "a", "arm": arm, "message": text, "replies": "Thanks, coderabbitai!"} for arm, text in said.items()
    ]
    batch = imported(tmp_path / "b", None, rows)
    audit([str(batch.root), "--sheet", str(path := batch.out / "ratings/sam.tsv")])
    sheet = read_table(path)
    assert {(row["text"], row["replies"]) for row in sheet} == {
        ("[reviewer]: close the cursor.", "Thanks, [reviewer]!"),
        ("[reviewer] says so. Ask [reviewer].", "Thanks, [reviewer]!"),
    }
    write_table(path, [row | {"rating": "useful"} for row in sheet])
    assert judge(batch)["audit"]["findings_audited"] == 2


@screens
def test_the_code_the_replies_the_later_change_and_the_earlier_findings_are_shown_as_text(page, tmp_path, screen):
    more = {"diff_hunk": f"+{HOSTILE}" + "x" * 300, "replies": f"reply {HOSTILE}", "later_diff": "-gone"}
    batch = imported(
        tmp_path / "b", None, [{"task": "a", "message": f"{n} {HOSTILE}", **more} for n in ("first", "second")]
    )
    page.set_viewport_size(screen)
    page.goto(serve(batch))
    if "second" not in page.locator("#context").text_content():
        press(page, "1")
    for text in (f"+{HOSTILE}", f"reply {HOSTILE}", "-gone"):
        expect(page.locator("#subject")).to_contain_text(text)
    press(page, "e")
    expect(page.locator("#subject details .text")).to_be_in_viewport()
    expect(page.locator("#subject details .text")).to_have_text(f"first {HOSTILE}")
    assert page.locator(".diff").first.evaluate("code => code.scrollWidth <= code.clientWidth")
    assert page.locator("img").count() == 0 and page.evaluate("document.documentElement.scrollWidth") <= screen["width"]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_sheet_is_written_in_the_format_of_its_name(two_bots, tmp_path, suffix):
    audit([str(two_bots.root), "--sheet", str(tmp_path / f"sheet{suffix}"), "--findings", "3"])
    assert len(AuditAgenda(two_bots.root, 3).store.rows(tmp_path / f"sheet{suffix}")) == 6


def test_a_filled_sheet_counts_and_is_never_replaced(judge, two_bots):
    words = [str(two_bots.root), "--sheet", str(path := two_bots.out / "ratings/sam.tsv")]
    audit(words)
    assert not re.search("arm-(one|two)|thumbs-up|repeat", path.read_text())
    write_table(path, [row | {"rating": "Trivial"} for row in read_table(path)])
    with pytest.raises(Refusal, match="holds ratings"):
        audit(words)
    assert [row["ratings"]["trivial"] for row in judge(two_bots)["audit"]["rows"]] == [1, 1]


@screens
def test_the_report_of_findings_alone_leads_with_the_audit(page, judge, two_bots, screen):
    summary = judge(two_bots)
    page.set_viewport_size(screen)
    page.goto((two_bots.out / "report.html").as_uri())
    expect(page.locator(".sentence")).to_have_text(summary["audit"]["sentence"])
    assert page.locator("#audit .scatter circle").count() == 2 and "ecall" not in page.inner_text("body")
    assert page.evaluate("document.documentElement.scrollWidth") <= screen["width"]
