"""Two people press keys at random, and reload. PAGE_ROUNDS=10 runs more sittings."""

import os
import random
import re

import pytest
from batches import bots
from browsing import press, serving

from samepoint.desk.audit_agenda import AuditAgenda
from samepoint.desk.desk import Desk
from samepoint.desk.label_agenda import LabelAgenda
from samepoint.desk.watch import Watch
from samepoint.labelling.answers import SETTLER, Voice

STEPS = 30
KEYS = [*["Enter"] * 5, *"11233", "ArrowLeft", "ArrowRight", "ArrowRight", "ArrowDown", "Backspace", "t", "u", "c"]
ON_SCREEN = """() => [...asked, ...standing.ties].flatMap((item) =>
    item.ids.map((id) => [item.settles, id, answerOf(item, id).label]))"""


def by_the_run(summary, kind):
    if kind == "audit":
        return (summary["audit"] or {}).get("findings_audited", 0)
    return sum(row["reviews_labelled"] for row in summary["ranking"]["rows"])


def step(tab, rng):
    chance = rng.random()
    if chance < 0.08:
        tab.reload()
    elif chance < 0.16:
        press(tab, "n")
        tab.keyboard.type("hm")
        press(tab, "Escape")
    elif chance < 0.2 and tab.locator("#clear").is_enabled():
        tab.click("#clear")
    else:
        tab.evaluate("shownAt = 0")  # as if it had been read
        press(tab, rng.choice(KEYS))
    tab.evaluate("saveNote().then(() => queue)")


@pytest.mark.parametrize("seed", range(int(os.environ.get("PAGE_ROUNDS", 1))))
@pytest.mark.parametrize("kind", ["label", "audit"])
def test_the_files_hold_what_was_shown_as_answered_and_the_counts_are_a_runs(page, judge, tmp_path, kind, seed):
    batch, rng = bots(tmp_path / "b", {"arm-one": 0.6, "arm-two": 0.3}, tasks=3), random.Random(seed)
    judge(batch, scope="all", judge="local/words")
    agenda = AuditAgenda(batch.root, 30) if kind == "audit" else LabelAgenda(batch.root, None, False)
    address, store = serving(Desk(Watch(batch.root), agenda, None)), agenda.store
    tabs = {"ann": page, "bo": page.context.new_page()}
    tabs["bo"].on("dialog", lambda dialog: dialog.accept())
    for name, tab in tabs.items():
        tab.goto(f"{address}?who={name}")
    counts, before = set(), {}
    for _ in range(STEPS):
        name, tab = rng.choice(list(tabs.items()))
        step(tab, rng)
        answers = store.read(store.files())
        for settles, id, label in tab.evaluate(ON_SCREEN):
            kept = answers.of(SETTLER if settles else Voice(name)).get(id)
            assert settles or label == (kept and kept.value), (name, id)
        # A page hears of the other person's answers when it next saves or loads.
        now = {path: path.read_bytes() for path in store.files()}
        if now != before:
            shown = int(re.search(r"count (\d+)", tab.text_content("#outlook"))[1])
            assert shown == by_the_run(judge(batch, scope="all", judge="local/words"), kind)
            counts.add(shown)
        before = now
    assert len(counts) > 1
