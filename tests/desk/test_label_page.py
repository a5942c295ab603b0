"""The labelling page in a browser, served and offline, with the slips that people make."""

import contextlib
import errno
import http.client
import json
import os
import random
import re
import signal
import subprocess
import threading
import urllib.error
import urllib.request

import pytest
from batches import OLD, bots, finding, person, read_table, write_table
from conftest import BIN, wait_until
from playwright.sync_api import expect
from waitress.server import create_server

from samepoint.desk.labeller import Desk
from samepoint.desk.server import make_app
from samepoint.desk.sheets import draw_sheet, redraw_sheet
from samepoint.labelling.marks import read_marks

HOSTILE = '=1+1 </script><img src=x onerror="alert(1)"> {{ x }}'
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@pytest.fixture
def serve():
    servers = []

    def serve(batch, name=None):
        servers.append(create_server(make_app(Desk(batch.root, name, None, False), "token"), host="127.0.0.1", port=0))
        threading.Thread(target=servers[-1].run, daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].effective_port}/token/"

    return serve


def press(page, *keys):
    """As a person does: after a moment's reading."""
    for key in keys:
        wait_until(lambda: page.evaluate("!isBusy && performance.now() - shownAt > SETTLING_MS"))
        page.keyboard.press(key)
    wait_until(lambda: page.evaluate("!isBusy"))


def saved(batch, name="labels"):
    return [mark.label for mark in read_marks(batch.out / f"labels/{name}.tsv") if mark.label]


def test_whole_reviews_by_keyboard_become_a_corrected_ranking(page, judge, serve, tmp_path):
    batch = bots(tmp_path / "b", {"arm-one": 0.6, "arm-two": 0.1}, tasks=3, flattered="arm-two")
    judge(batch, scope="all")
    page.goto(serve(batch))
    assert not re.search("arm-(one|two)|Scripted", page.content())
    for _ in range(6):
        comments = page.locator("#threads .text").all_text_contents()
        for text in page.locator("#findings .text").all_text_contents():
            same = [
                n for n, one in enumerate(comments, 1) if person({"comment": one, "finding_text": text}) == "same point"
            ]
            press(page, *map(str, same), "ArrowDown")
        press(page, "Enter")
    expect(page.locator("#title")).to_have_text("All are answered")
    assert judge(batch, scope="all")["ranking"]["basis"] == "labels"
    assert all(pair["label"] == person(pair) for pair in judge.table("pairs"))


def test_a_review_works_by_touch_and_unconfirmed_marks_are_not_dropped_unasked(page, judge, serve, tmp_path):
    batch = bots(tmp_path / "b", {"one": 1}, tasks=12)
    judge(batch, scope="all")
    page.set_viewport_size({"width": 360, "height": 400})
    page.goto(serve(batch))
    page.locator(".chips button").first.click()
    page.click("#skip")
    expect(page.locator("#message")).to_contain_text("not confirmed")
    page.evaluate("show(at)")
    press(page, "1", "Enter")
    expect(page.locator("#message")).to_contain_text("More findings follow")
    page.set_viewport_size({"width": 360, "height": 2000})
    page.dblclick("#confirm")
    expect(page.locator("#progress")).to_contain_text("1 of 10 answered")
    assert saved(batch).count("same point") == 1 and page.evaluate("document.documentElement.scrollWidth") <= 360
    press(page, *["Enter"] * 9)
    page.click("#more")
    expect(page.locator("#progress")).to_contain_text("Review 11 of 12")


def test_typing_a_note_never_labels_and_a_label_can_be_taken_back(page, judge, serve, small):
    small.cell("a", OLD, [finding(30, HOSTILE)], rep=2)
    page.goto(serve(small))
    press(page, "n")
    page.keyboard.type("-see 1\n2 and\t3 ")
    press(page, "Escape", "2", "1", "u")
    ((label, note),) = [(m.label, m.note) for m in read_marks(small.out / "labels/labels.tsv") if m.label or m.note]
    assert (label, note) == ("related", "-see 1\n2 and 3")
    press(page, "ArrowLeft", "c")
    page.reload()
    expect(page.locator("#progress")).to_contain_text("0 of 5 answered")
    press(page, *"33333111")
    assert saved(small) == ["unrelated"] * 5 and page.locator("img").count() == 0


def test_the_same_two_texts_are_asked_once_and_kept_labels_are_passed_over(page, judge, serve, batch):
    for rep in (1, 2, 3):
        batch.pattern("a", OLD, "ssu", rep=rep)
    judge.target(draw_sheet, batch)
    rows = read_table(batch.out / "labels.tsv")
    write_table(batch.out / "labels.tsv", [row | {"label": "related" if row["thread"] == "t1" else ""} for row in rows])
    page.goto(serve(batch))
    press(page, *"1111")
    judge(batch)
    assert [pair["label"] for pair in judge.table("pairs")] == ["same point", "related", "same point"] * 3


def test_a_label_can_be_marked_as_a_models_in_the_page(page, judge, serve, small):
    page.goto(serve(small))
    page.fill("#note", "model-labelled")
    press(page, "Escape", "1")
    assert judge(small)["model_labelled"] == 1
    judge.target(redraw_sheet, small)
    assert judge(small)["model_labelled"] == 1


def test_a_second_tab_overwrites_nothing_unseen(page, serve, small):
    page.goto(address := serve(small))
    other = page.context.new_page()
    other.goto(address)
    press(page, "1")
    press(other, "3")
    expect(other.locator("#message")).to_contain_text("another tab")
    assert saved(small) == ["same point"]


def test_a_save_that_fails_is_shown_and_the_page_stays(page, serve, small, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    page.goto(serve(small))
    press(page, "1")
    monkeypatch.setattr("os.fsync", full)
    press(page, "2")
    expect(page.locator("#message")).to_contain_text("No space left")
    expect(page.locator("#progress")).to_contain_text("Pair 2 of 4")
    assert saved(small) == ["same point"]


def test_a_second_labeller_is_blind_and_a_tie_is_settled_in_the_page(page, judge, serve, small):
    for name, key in (("ann", "1"), ("bo", "3")):
        page.goto(serve(small, name))
        press(page, key)
    assert len(judge(small)["labellers"]["ties"]) == 1
    page.reload()
    page.click("#ties")
    press(page, "2")
    assert judge(small)["labellers"]["ties"] == [] and saved(small, "bo") == ["unrelated"]


def test_a_loaded_sheet_adds_labels_and_its_dead_rows_are_shown(page, judge, serve, small, tmp_path):
    page.goto(serve(small))
    press(page, "2")
    rows = [{"id": row["id"], "label": "Same_Point", "note": "naïve"} for row in read_table(small.out / "labels.tsv")]
    page.set_input_files("#file", write_table(tmp_path / "old.csv", [*rows, rows[0] | {"id": "p0"}], "|", "cp1252"))
    expect(page.locator("#message")).to_contain_text("text has changed: p0")
    judge(small)
    assert sorted(pair["label"] for pair in judge.table("pairs")) == ["related", *["same point"] * 3]


def download(page, batch):
    with page.expect_download() as started:
        page.click("#save")
    name = started.value.suggested_filename
    started.value.save_as(
        batch.out / "labels" / name.replace(".tsv", f" ({len(list(batch.out.glob('labels/*')))}).tsv")
    )


def test_the_offline_page_saves_files_of_which_the_latest_answer_stands(page, judge, small):
    judge.target(draw_sheet, small)
    page.goto((small.out / "label.html").as_uri())
    press(page, "1", "1")
    download(page, small)
    press(page, "u", "ArrowLeft", "2")
    download(page, small)
    judge(small)
    assert [pair["label"] for pair in judge.table("pairs") if pair["label"]] == ["related"]
    assert judge.target(redraw_sheet, small).kept == 1 and not list(small.out.glob("labels/*.tsv"))


def test_the_offline_page_brings_a_draft_back_only_when_asked(page, judge, small):
    judge.target(draw_sheet, small)
    page.goto((small.out / "label.html").as_uri())
    press(page, "1")
    page.reload()
    expect(page.locator("#progress")).to_contain_text("0 of 4 answered")
    page.fill("#name", "bo")
    page.keyboard.press("Escape")
    expect(page.locator("#restore")).to_be_hidden()
    page.reload()
    page.fill("#name", "")
    page.click("#restore")
    expect(page.locator("#progress")).to_contain_text("1 of 4 answered")


@contextlib.contextmanager
def started(batch):
    with subprocess.Popen(
        [BIN / "samepoint", "label", batch.root, "--no-browser"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield server, re.search(r"http\S+", server.stdout.readline())[0]
        finally:
            server.kill()


def test_the_server_answers_only_at_its_token_and_its_own_name(judge, small):
    with started(small) as (server, address):
        assert DIRECT.open(address).status == 200 and judge(small)["calls"] == 4
        root = address.rsplit("/", 2)[0]
        for url, headers in [
            (address, {"Host": "example.org"}),
            *((one, {}) for one in (root, f"{root}/x/", f"{address}../draw.json")),
        ]:
            with pytest.raises(urllib.error.HTTPError):
                DIRECT.open(urllib.request.Request(url, headers=headers))
        server.send_signal(signal.SIGINT)
        assert server.wait(20) == 0


def test_a_kill_at_any_moment_loses_no_confirmed_answer(judge, small):
    """SERVER_KILLS=100 gives the figure in the docs."""
    judge.target(draw_sheet, small)
    rng, path, confirmed = random.Random(0), small.out / "labels/labels.tsv", 0
    notes = dict.fromkeys((row["id"] for row in read_table(small.out / "labels.tsv")), 0)

    def answer(number):
        return {"label": "related" if number else None, "note": str(number or "")}

    def send(address, id):
        with contextlib.suppress(OSError, http.client.HTTPException):
            while True:
                change = json.dumps([{"id": id, "was": answer(notes[id]), "now": answer(notes[id] + 1)}]).encode()
                DIRECT.open(
                    urllib.request.Request(address + "answers", change, {"Content-Type": "application/json"})
                ).read()
                notes[id] += 1

    for _ in range(int(os.environ.get("SERVER_KILLS", 4))):
        with started(small) as (server, address):
            senders = [threading.Thread(target=send, args=(address, id)) for id in notes]
            threading.Timer(rng.uniform(0.05, 0.5), server.kill).start()
            for step in ("start", "join"):
                for sender in senders:
                    getattr(sender, step)()
        on_disk = dict.fromkeys(notes, 0) | {
            mark.id: int(mark.note) for mark in (read_marks(path) if path.exists() else ())
        }
        assert all(on_disk[id] - notes[id] in (0, 1) for id in notes)
        confirmed, notes = sum(notes.values()), notes | on_disk
    assert confirmed > 0
