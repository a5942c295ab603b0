"""The report, in Chromium."""

import itertools
import re
from xml.etree import ElementTree

import pytest
from batches import NEW, OLD, Batch, bots, finding, imported, people, reviewed, thread, write_table
from browsing import cards, search, tabs, visit
from conftest import ROOT
from playwright.sync_api import expect

import samepoint
from samepoint.records import LABELS

HOSTILE = '=1+1 </script><!--<script><img src=x onerror="alert(1)"> {{ x }} $x^$\t"q"'
WHOLE = {"scope": "all", "ask": "review"}


@pytest.fixture
def rivals(tmp_path):
    """Of three comments in each pull request, `ours` catches none, and `late` has not reviewed the first."""
    caught = {"ours": [], "keen": [1, 2], "late": [2]}
    rows = [
        row
        for task, (arm, own), rep in itertools.product(range(6), caught.items(), (1, 2))
        for row in reviewed(task, arm, own, noise=2, rep=rep, rating="wrong")
        if (task, arm) != (0, "late")
    ]
    return imported(tmp_path / "rivals", people(6), rows)


def test_the_report_puts_the_conclusion_first_and_keeps_review_text_as_text(page, judge, small):
    small.cell("a", NEW, [finding(50, "[same 3] " + HOSTILE)], rep=2)
    small.cell("a", '<img src=y onerror="alert(2)"> $x^$', [])
    judge(small)
    visit(page, small)
    expect(page.locator("main > section").first).to_contain_text(f"{NEW} less {OLD} in recall is +0.000")
    assert page.locator("#recall svg").count() == 6 and page.locator("#by-location > details").count() == 2
    page.locator(".view:visible .chooser").select_option(NEW)
    page.get_by_role("link", name="Gained").click()
    expect(cards(page).filter(has_text=HOSTILE)).to_have_count(1)
    assert page.locator("img").count() == 0
    visit(page, small, f"#view=checks&list=pairs&of={NEW}")
    for query, found in (("DEADLOCK twice", 1), ("app.py:30", 0), ("app.py:50", 2), ("false", 0)):
        search(page, query)
        expect(cards(page)).to_have_count(found)


def test_it_follows_the_theme_and_prints_only_what_is_shown(page, judge, rivals):
    judge(rivals, **WHOLE)
    visit(page, rivals, "#view=fix&of=ours")
    expect(cards(page)).to_have_count(10)

    def ink():
        return page.locator("body").evaluate("node => getComputedStyle(node).color")

    light = ink()
    page.emulate_media(color_scheme="dark")
    assert ink() != light
    page.emulate_media(media="print")
    printed = page.inner_text("body")
    assert ink() == light and "ours · Misses" in printed
    assert "Side by side" not in printed and "What the others wrote" not in printed


def test_a_reviewers_view_has_its_misses_most_caught_first_and_each_unmatched_finding_once(page, judge, rivals):
    judge(rivals, **WHOLE)
    visit(page, rivals)
    page.locator("#ranking").get_by_role("link", name="ours").click()
    expect(tabs(page)).to_have_text(["Misses (18)", "Unmatched findings (12)", "Catches (0)"])
    for text in ("severity: Low", "Caught by 2 of 3: keen, late.", "noise", "Judge: unrelated. Scripted."):
        expect(cards(page).first).to_contain_text(text)
    cards(page).first.locator("summary").first.click()
    expect(cards(page).first).to_contain_text("[same 2]")
    tabs(page).nth(1).click()
    expect(cards(page).first).to_contain_text("Source: wrong")


def test_what_was_not_measured_is_no_miss(page, judge, rivals):
    judge(rivals, max_usd=0, **WHOLE)
    visit(page, rivals, "#view=fix&of=keen")
    expect(tabs(page).first).to_have_text("Misses (0)")
    judge(rivals, **WHOLE)
    visit(page, rivals, "#view=fix&of=late")
    page.reload()
    expect(tabs(page).first).to_have_text("Misses (10)")
    expect(page.locator(".view:visible")).to_contain_text("not measured on 3 other comments")


def test_a_label_that_calls_a_miss_caught_shows(page, judge, rivals):
    judge(rivals, **WHOLE)
    rivals.label(lambda pair: "same point" * (pair["comment"] == "[topic 0] t3" and pair["arm"] == "ours"))
    judge(rivals, **WHOLE)
    visit(page, rivals, "#view=fix&of=ours&q=critical+t03")
    expect(cards(page)).to_contain_text(["A label says that ours caught it"])
    visit(page, rivals, "#view=figures")
    expect(tabs(page).last).to_have_text("Caught by nobody (5)")


def test_the_address_the_controls_and_the_list_agree_after_back_and_a_reload(page, judge, rivals):
    judge(rivals, **WHOLE)
    visit(page, rivals, "#view=fix&of=ours")
    page.get_by_role("button", name="Next").last.click()
    expect(cards(page)).to_have_count(8)
    page.locator(".view:visible .chooser").select_option("keen")
    expect(cards(page)).to_have_count(6)
    page.locator(".view:visible input").press_sequentially("t04")
    expect(cards(page)).to_have_count(1)
    page.reload()
    expect(page.locator(".view:visible input")).to_have_value("t04")
    page.go_back()
    expect(cards(page)).to_have_count(8)
    expect(page.locator(".view:visible .chooser")).to_have_value("ours")
    expect(page.locator(".view:visible input")).to_have_value("")
    visit(page, rivals, "#view=fix&of=nobody&list=constructor&page=-3")
    expect(page.locator(".view:visible")).to_contain_text("no such list for nobody")


def test_a_recorded_judges_other_pairs_are_not_called_unrelated(page, judge, load):
    martian = ROOT / "examples/martian"
    batch = load("martian", "--golden", martian / "golden_comments", "--candidates", martian / "candidates.json")
    judge(batch, scope="all", judge="local/words")
    (batch.out / "recorded").mkdir()
    batch.label(lambda _: "not same").rename(batch.out / "recorded/theirs.tsv")
    judge(batch, scope="all", judge="recorded/theirs")
    visit(page, batch, "#view=fix")
    expect(cards(page).first).to_contain_text("not the recorded match")


def test_on_a_phone_nothing_lies_off_the_screen(page, judge, tmp_path):
    long = "a-reviewer-with-a-name-that-goes-on-and-on-and-on-and-ends-in-"
    batch = bots(tmp_path / "b", {long + "1": 0.7, long + "2": 0.1}, tasks=12)
    summary = judge(batch, by="severity", **WHOLE)
    page.set_viewport_size({"width": 360, "height": 700})
    visit(page, batch)
    expect(page.locator(".sentence")).to_have_text(summary["ranking"]["sentence"])
    assert page.locator("#ranking .line strong").all_text_contents() == [long + "1", long + "2"]
    visit(page, batch, "#view=figures")
    assert page.locator("#slices .best").count() == 2
    assert (
        max(page.locator("td:visible").evaluate_all("cells => cells.map(c => c.getBoundingClientRect().right)")) <= 360
    )
    for view in ("figures", "fix", "checks"):
        visit(page, batch, f"#view={view}")
        expect(cards(page).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_thirty_tied_reviewers_each_have_a_name_that_covers_no_other(page, judge, tmp_path):
    rows = [row for bot, task in itertools.product(range(30), range(2)) for row in reviewed(task, f"bot-{bot}", [0], 1)]
    batch = imported(tmp_path / "out", people(2), rows)
    judge(batch, **WHOLE)
    visit(page, batch, "#view=figures")
    boxes = [label.bounding_box() for label in page.locator(".scatter .label").all()]
    assert len(boxes) == 30 and all(box["width"] for box in boxes)
    for first, second in itertools.combinations(boxes, 2):
        across = min(box["x"] + box["width"] for box in (first, second)) - max(first["x"], second["x"])
        assert across <= 3 or abs(first["y"] - second["y"]) >= 11


def test_a_failed_gate_leads_with_one_signal_and_lists_what_was_lost(page, judge, tmp_path):
    batch = bots(tmp_path / "b", {"old": 0.9, "new": 0.2, "rival": 0.5}, tasks=12)
    difference = judge(batch, baseline="old", gate="worse", by="severity", **WHOLE)["differences"][0]
    visit(page, batch)
    expect(page.locator(".sentence").first).to_have_text(difference["sentence"])
    assert page.locator("#conclusion .better").count() == 0
    assert f"{-difference['delta']:+.3f}" not in page.locator("main").text_content()
    expect(tabs(page)).to_have_text([f"Lost ({difference['lost']})", f"Gained ({difference['gained']})"])
    expect(cards(page).first).to_contain_text("severity: High")


def test_a_stop_comes_first_with_one_count_and_a_command_that_finishes(page, judge, rivals):
    summary = judge(rivals, scope="all", max_usd=0.05)
    unjudged = sum(pair["verdict"] is None for pair in judge.table("pairs"))
    visit(page, rivals)
    assert page.inner_text("#conclusion > *").count(f"{unjudged} ") == 2
    cap = summary["next"][0]["command"].partition("max_usd=")[2].split()[0]
    assert judge(rivals, scope="all", max_usd=cap)["stop"] is None


def test_a_large_batch_is_compressed_and_puts_one_page_of_cards_in_the_document(page, judge, batch, monkeypatch):
    monkeypatch.setattr("samepoint.report.payload.LARGEST_PLAIN", 1000)
    batch.task("a", *(thread(n, n, f"thread{n}x é") for n in range(50)))
    batch.cell("a", OLD, [finding(n, f"finding{n}x " + "y" * 7000 * (n == 9), "b.py") for n in range(50)])
    judge(batch, scope="all", max_usd=0)
    visit(page, batch, "#view=checks")
    expect(page.locator(".shown").first).to_have_text("1 to 10 of 2,500")
    search(page, "thread7x é finding9x")
    expect(cards(page)).to_contain_text(["y [cut]"])
    assert page.evaluate("document.querySelectorAll('*').length") < 1000


def test_the_plot_is_a_file_of_its_own_and_a_notebook_shows_it(judge, tmp_path):
    batch = bots(tmp_path / "b", {"a & <b>": 0.7, "c\x07": 0.1}, tasks=6)
    summary = judge(batch, **WHOLE)
    words = " ".join(ElementTree.parse(batch.out / "ranking.svg").getroot().itertext())
    assert "a & <b>" in words and "uncalibrated" in words and f"{summary['ranking']['rows'][0]['f1']:.3f}" in words
    shown = judge.results._repr_html_()
    assert "a &amp; &lt;b&gt; leads" in shown and "data:image/svg+xml" in shown


def test_a_list_of_pairs_opens_on_the_judge_and_its_disagreements(page, judge, load, tmp_path):
    rows = [{"comment": f"[topic {n}]", "finding": f"[same {n}]", "label": LABELS[n % 2]} for n in range(6)]
    batch = load("pairs", write_table(tmp_path / "pairs.tsv", rows))
    judge(batch, scope="all")
    visit(page, batch)
    expect(page.locator("h1")).to_have_text("How good is the judge?")
    expect(cards(page)).to_have_count(3)
    assert not re.search("rank|location|run [12]", page.inner_text("body").lower())


@pytest.fixture
def example(judge, tmp_path):
    exports = sorted((ROOT / "examples/bots/comments").iterdir())
    samepoint.import_table(threads=ROOT / "examples/bots/people.csv", findings=exports, out=tmp_path / "b", split=True)
    judge(tmp_path / "b", judge="local/words", points="local/words", scope="all")
    return Batch(tmp_path / "b")


def test_one_printed_page_says_which_bot_to_drop_and_why_f1_disagrees(page, example):
    visit(page, example)
    for text in (
        "elm can be dropped, losing 0% (0% to",
        "alder comes first. That gives dogwood no credit",
        "errors of grouping",
    ):
        expect(page.locator("#conclusion")).to_contain_text(text)
    expect(page.locator("header")).to_contain_text("2026-09-02 to 2026-11-25")
    expect(page.locator(".view:visible .multiples svg")).to_have_count(5)
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="Letter"))) == 1


def test_the_points_are_listed_with_what_each_reviewer_wrote(page, judge, example):
    points = judge.table("points")
    visit(page, example, "#view=points")
    beyond = sum(point["reviewers"] > 1 and not point["same_point"] for point in points)
    expect(tabs(page)).to_have_text([f"Every point ({len(points)})", f"Made by several, and by no person ({beyond})"])
    expect(cards(page).first.locator(".side")).to_have_count(5)
    page.locator(".view:visible .chooser").select_option("elm")
    missed = sum("elm" not in point["arms"] and point["rated_useful"] >= 0.5 for point in points)
    expect(tabs(page)).to_have_text([f"Useful points that it missed ({missed})", "Points that only it made (0)"])
