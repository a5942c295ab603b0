"""Which answer stands, whose it is, and what a run says where it cannot tell."""

import random
import re
import shutil
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import pytest
from batches import bots, filled_rows, get, label_reviews, read_table, write_table
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

from samepoint.desk.desk import Amendment, Desk, Said
from samepoint.desk.label_agenda import LabelAgenda
from samepoint.desk.sheets import draw_sheet, redraw_sheet
from samepoint.desk.watch import Watch
from samepoint.errors import Refusal
from samepoint.labelling.answer_files import Form, read_time, write_time
from samepoint.labelling.answers import Voice
from samepoint.labelling.labels import label_store
from samepoint.labelling.names import voice_of
from samepoint.labelling.store import Store
from samepoint.model_marks import marks_a_model

SAME, RELATED, UNRELATED = LABELS = "same point", "related", "unrelated"


@pytest.fixture
def ids(judge, small):
    judge.target(draw_sheet, small)
    (small.out / "labels").mkdir()
    return [row["id"] for row in read_table(small.out / "labels.tsv")]


def desk_of(batch):
    return Desk(Watch(batch.root), LabelAgenda(batch.root, None, False), None)


def in_page(desk, name, item, label, note=""):
    was = desk.given(desk.who(name)).answers.get(item, Said(None, ""))
    desk.record(desk.who(name), [Amendment(item, was, Said(label, note))])
    return was.label


def in_sheet(batch, item, **values):
    path = batch.out / "labels.tsv"
    write_table(path, [row | values if row["id"] == item else row for row in read_table(path)])


def give(batch, name, item, label, **more):
    return write_table(batch.out / "labels" / name, [{"id": item, "label": label, **more}])


def outcome(judge, batch, item):
    warnings = judge(batch)["warnings"]
    return next(pair["label"] for pair in judge.table("pairs") if pair["id"] == item), warnings


@pytest.mark.parametrize("correction", [UNRELATED, ""])
def test_the_later_of_the_page_and_the_sheet_stands_and_resheet_keeps_it(judge, small, ids, correction):
    in_sheet(small, ids[0], label=RELATED)
    in_page(desk_of(small), "labels", ids[0], SAME)
    assert outcome(judge, small, ids[0]) == (SAME, [])
    in_sheet(small, ids[0], label=correction)
    assert outcome(judge, small, ids[0]) == (correction or None, [])
    judge.target(redraw_sheet, small)
    assert outcome(judge, small, ids[0])[0] == (correction or None)


def test_where_nothing_shows_which_is_later_both_are_named_and_kept_until_it_is_answered_again(judge, small, ids):
    give(small, "labels.tsv", ids[0], SAME, time="2026-01-31T12:00:00.000Z")
    in_sheet(small, ids[0], label=RELATED)
    judge.target(redraw_sheet, small)
    label, (warning,) = outcome(judge, small, ids[0])
    assert label == SAME
    assert f"{SAME} in {small.out}/labels/labels.tsv" in warning and f"{RELATED} in {small.out}/labels.tsv" in warning
    in_page(desk_of(small), "labels", ids[0], SAME)
    assert outcome(judge, small, ids[0]) == (SAME, [])


def test_a_note_that_is_written_in_the_sheet_outlasts_an_answer_in_the_page(judge, small, ids):
    in_page(desk_of(small), "labels", ids[0], SAME, "clear")
    in_sheet(small, ids[0], note="ask kim")
    judge.target(redraw_sheet, small)
    assert [(row.value, row.note) for row in filled_rows(small.out / "labels.tsv")] == [(SAME, "clear / ask kim")]


def test_an_answer_outranks_one_from_a_clock_that_runs_ahead(judge, small, ids):
    give(small, "ann (1).tsv", ids[0], SAME, time="2099-01-01T00:00:00.000Z")
    in_page(desk_of(small), "ann", ids[0], RELATED)
    assert outcome(judge, small, ids[0]) == (RELATED, [])


@pytest.mark.parametrize(
    "name",
    [
        "SAM",
        "sam - Copy",
        "sam copy 2",
        "sam - Copy (2)",
        "Copy of sam",
        "sam (another copy)",
        "sam.2026-01-31-120000 (1)",
    ],
)
def test_a_copys_name_is_the_same_persons(name):
    assert voice_of(Path(f"{name}.tsv")) == Voice("sam")


@pytest.mark.parametrize("name", ["copy", "samantha", "photocopy", "sam k"])
def test_another_name_stays_whole(name):
    assert voice_of(Path(f"{name}.tsv")).name == name


def test_a_name_in_another_letter_case_goes_on_in_the_same_file(small, ids):
    in_page(desk_of(small), "Ann", ids[0], SAME)
    assert in_page(desk_of(small), "ann", ids[0], RELATED) == SAME
    assert [path.name for path in (small.out / "labels").iterdir()] == ["Ann.tsv"]


@pytest.mark.parametrize("name, time", [("sam - Kopie", ""), ("sam2", ""), ("backup", "2026-01-31T12:00:00.123Z")])
def test_what_looks_like_a_copy_under_another_name_is_refused_with_both_names(judge, small, ids, name, time):
    shutil.copy(give(small, "sam.tsv", ids[0], SAME, time=time), small.out / f"labels/{name}.tsv")
    with pytest.raises(Refusal, match=rf"(?=.*/sam\.tsv)(?=.*/{name}\.tsv).*vote twice"):
        judge(small)


def test_like_names_that_disagree_get_a_warning_and_unlike_names_none(judge, small, ids):
    for name in ("rater1", "rater10", "sam", "samantha"):
        give(small, f"{name}.tsv", ids[0], SAME, time="2026-01-31T12:00:00Z")
    assert outcome(judge, small, ids[0]) == (SAME, [])
    give(small, "sam-old.tsv", ids[0], RELATED)
    assert "may be one person's" in outcome(judge, small, ids[0])[1][0]


@given(st.datetimes(datetime(2000, 1, 1), datetime(2100, 1, 1)), st.integers(-12, 12), st.sampled_from("T "))
def test_a_time_is_read_as_the_same_instant_in_any_zone(naive, hours, between):
    time = naive.replace(tzinfo=UTC)
    written = time.astimezone(timezone(timedelta(hours=hours))).isoformat(between)
    assert {read_time(text) for text in (written, naive.isoformat(between), write_time(time))} == {time}


def test_two_answers_whose_times_cannot_be_read_are_refused(judge, small, ids):
    give(small, "sam.tsv", ids[0], SAME, time="1/2/2026 12:00")
    give(small, "sam (1).tsv", ids[0], "", time="2/1/2026 12:00")
    with pytest.raises(Refusal, match=r"sam\.tsv, row 2.*sam \(1\)\.tsv, row 2, and nothing shows which is later"):
        judge(small)


@pytest.mark.parametrize(
    "note, by_model",
    [
        ("Model-labelled", True),
        ("invented, model-labelled", True),
        ("model-labeled by gpt-5.2. Close call", True),
        ("unsure (model-labelled)", True),
        ("this is model-labelled", True),
        ("I disagree with the model-labelled answer", False),
        ("model-labelled answer is wrong", False),
        ("not model-labelled", False),
    ],
)
def test_a_note_marks_a_models_answer_only_where_it_says_so(note, by_model):
    assert marks_a_model(note) == by_model


def test_a_note_that_only_mentions_a_model_is_pointed_out(judge, small, ids):
    give(small, "sam.tsv", ids[0], SAME, note="I disagree with the model-labelled answer")
    assert "taken as a person's" in outcome(judge, small, ids[0])[1][0]


def test_with_only_a_models_labels_every_answer_says_that_no_person_has_checked(judge, tmp_path):
    batch = bots(tmp_path / "b", {"old": 0.7, "new": 0.5}, tasks=10)
    label_reviews(judge, batch, 10)
    write_table(
        batch.out / "labels.tsv", [row | {"note": "model-labelled"} for row in read_table(batch.out / "labels.tsv")]
    )
    summary = judge(batch, scope="all", ask="review", baseline="old")
    assert "no person" in summary["differences"][0]["sentence"] and "label" in summary["next"][0]["command"]
    assert all("no person has checked" in (batch.out / name).read_text() for name in ("summary.md", "report.html"))


def test_the_run_names_a_tie_and_leads_to_it(judge, small, ids):
    give(small, "ann.tsv", ids[0], SAME)
    give(small, "bo.tsv", ids[0], RELATED)
    assert f"ann and bo tie on {ids[0]}" in outcome(judge, small, ids[0])[1][0]
    assert "settle 1 tie" in small.summary["next"][0]["why"]


@pytest.mark.parametrize("column", ["Notes", "labeller"])
def test_a_models_mark_counts_under_another_heading(judge, small, ids, column):
    give(small, "sam.tsv", ids[0], SAME, **{column: "Model-labelled"})
    assert judge(small)["model_labelled"] == 1


def test_load_refuses_what_a_colleague_saved_and_what_runs_already_read(small, ids, tmp_path):
    sent = write_table(tmp_path / "sent.tsv", [{"id": ids[0], "label": SAME, "time": "2026-01-31T12:00:00.123Z"}])
    in_sheet(small, ids[0], label=RELATED)
    desk = desk_of(small)
    with pytest.raises(Refusal, match="would become yours"):
        desk.load(desk.who("kim"), "sam.2026-01-31-120000.tsv", sent.read_bytes())
    with pytest.raises(Refusal, match="count twice"):
        desk.load(desk.who("kim"), "labels.tsv", (small.out / "labels.tsv").read_bytes())
    assert "Took 1 row" in desk.load(desk.who("Sam"), "sam.2026-01-31-120000.tsv", sent.read_bytes())


def test_two_names_that_never_differ_in_many_answers_are_both_named(judge, tmp_path):
    batch = bots(tmp_path / "b", {"a": 0.6, "b": 0.3}, tasks=12)
    judge(batch, scope="all")
    (batch.out / "labels").mkdir()
    for name in ("kim", "sam"):
        write_table(
            batch.out / f"labels/{name}.tsv", [{"id": pair["id"], "label": SAME} for pair in judge.table("pairs")]
        )
    assert re.search(r"kim\.tsv and .*sam\.tsv: agree on all", judge(batch, scope="all")["warnings"][0])


def test_a_sheet_named_by_labels_may_be_the_owners_and_hides_their_own(judge, small, ids, tmp_path):
    in_page(desk_of(small), "labels", ids[0], SAME)
    mine = write_table(tmp_path / "mine.tsv", [{"id": ids[0], "label": UNRELATED}])
    summary = judge(small, labels=mine)
    assert "count as two people's" in summary["warnings"][-1]
    assert f"move {mine}" in summary["next"][0]["why"]
    judge.target(redraw_sheet, small)
    assert any(
        "labels.tsv: holds 1 label that this run does not read" in note for note in judge(small, labels=mine)["notes"]
    )


def test_labels_that_a_stale_spreadsheet_overwrote_are_named_and_can_be_loaded(judge, small, ids):
    sheet = small.out / "labels.tsv"
    open_in_a_spreadsheet = sheet.read_bytes()
    in_page(desk := desk_of(small), "labels", ids[0], SAME)
    judge.target(redraw_sheet, small)
    sheet.write_bytes(open_in_a_spreadsheet)
    (copy,) = (Path(doubt["sentence"].partition(": was set aside")[0]) for doubt in judge(small)["doubts"])
    desk.load(desk.who(None), copy.name, copy.read_bytes())
    assert outcome(judge, small, ids[0]) == (SAME, [])


def test_a_folder_among_the_labellers_files_is_pointed_out(judge, small, ids):
    (small.out / "labels/from-sam").mkdir()
    give(small, "from-sam/sam.tsv", ids[0], SAME)
    assert "from-sam/sam.tsv: holds 1 label that this run does not read" in judge(small)["warnings"][0]


def test_the_store_keeps_any_kind_of_answer(tmp_path):
    store = Store(tmp_path / "colours", Form("colour", lambda text, _: text or None))
    for name, colour in (("ann", "red"), ("bo", "red"), ("ann", "blue")):
        path = store.file_of(Voice(name))
        store.add(path, [store.read(store.files()).given_now(Voice(name), "sky", colour, "", path)])
    assert store.read(store.files()).people == {"ann": {"sky": "blue"}, "bo": {"sky": "red"}}


@pytest.mark.parametrize("version", ["v2", "v3"])
def test_stored_files_of_labellers_keep_their_labels(judge, small, version):
    """Neither folder may be written again."""
    stored = ROOT / f"tests/stored/labellers-{version}"
    shutil.copytree(stored, small.out, ignore=shutil.ignore_patterns("expected.json"))
    judge(small)
    assert {pair["id"]: pair["label"] for pair in judge.table("pairs")} == get(stored / "expected.json")


class Office:
    """Several people at work on one batch, beside a plain record of what each said last."""

    def __init__(self, judge, batch, rng):
        self.judge, self.batch, self.rng, self.desk = judge, batch, rng, desk_of(batch)
        self.items = [row["id"] for row in read_table(batch.out / "labels.tsv")]
        self.last_said, self.undoable, self.saves = {}, [], 0
        self.seen_in_sheet = {}

    def says(self, name, item, label):
        self.last_said[name.lower(), item] = label

    def expected(self):
        people = {}
        for (name, item), label in self.last_said.items():
            if label:
                people.setdefault(name, {})[item] = label
        return people

    def in_the_sheet(self, item):
        return next(row["label"] or None for row in read_table(self.batch.out / "labels.tsv") if row["id"] == item)

    def answer(self, name=None, item=None, label=None):
        if name is None:
            name, item = self.rng.choice(["labels", "labels", "ann", "Ann", "bo"]), self.rng.choice(self.items)
            label = self.rng.choice([*LABELS, None])
            self.undoable.append((name, item, self.last_said.get((name.lower(), item))))
        in_page(self.desk, name, item, label)
        self.says(name, item, label)
        if name == "labels":
            self.seen_in_sheet[item] = self.in_the_sheet(item)

    def undo(self):
        if self.undoable:
            self.answer(*self.undoable.pop())

    def edit_the_sheet(self):
        """An edit that puts back what the page saw leaves no trace, so it is no edit."""
        item = self.rng.choice(self.items)
        traceless = {self.in_the_sheet(item), self.seen_in_sheet.get(item, "never seen")}
        label = self.rng.choice([label for label in (*LABELS, None) if label not in traceless])
        in_sheet(self.batch, item, label=label or "")
        self.says("labels", item, label)

    def save_offline(self):
        name, item, label = (
            self.rng.choice(["ann", "BO", "cy"]),
            self.rng.choice(self.items),
            self.rng.choice([*LABELS, None]),
        )
        store = label_store(self.batch.root)
        times = [row.time for path in store.own_files() for row in store.rows(path)]
        time, self.saves = max([datetime.now(UTC), *times]) + timedelta(milliseconds=1), self.saves + 1
        give(self.batch, f"{name} ({self.saves}).tsv", item, label, time=write_time(time))
        self.says(name, item, label)

    def copy_a_file(self):
        if paths := label_store(self.batch.root).own_files():
            path = self.rng.choice(paths)
            shutil.copy(path, path.with_stem(f"{path.stem} - Copy"))

    def resheet(self):
        self.judge.target(redraw_sheet, self.batch)
        self.seen_in_sheet.clear()


@pytest.mark.parametrize("seed", range(25))
def test_after_any_sequence_of_acts_what_each_person_said_last_stands(judge, small, ids, seed):
    office, store = Office(judge, small, random.Random(seed)), label_store(small.root)
    acts = [office.answer] * 3 + [
        office.undo,
        office.edit_the_sheet,
        office.save_offline,
        office.copy_a_file,
        office.resheet,
    ]
    for _ in range(40):
        office.rng.choice(acts)()
        answers = store.read(store.files())
        assert {name.lower(): own for name, own in answers.people.items()} == office.expected()
        assert answers.conflicts == []


def test_a_model_has_no_vote_beside_a_person(judge, small, ids):
    give(small, "sam.tsv", ids[0], SAME)
    for name in ("first", "second"):
        give(small, f"{name}.tsv", ids[0], UNRELATED, note="model-labelled")
    assert outcome(judge, small, ids[0]) == (SAME, [])
    assert small.summary["model_labelled"] == 0
