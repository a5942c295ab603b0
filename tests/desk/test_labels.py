"""The sheet, reading labels back, and calibration."""

import json
from collections import Counter

import openpyxl
import pytest
from batches import MODEL, NEW, OLD, edit, filled_rows, finding, get, read_table, sized_batch, write_table
from hypothesis import given
from hypothesis import strategies as st

from samepoint.desk.sheets import draw_sheet, redraw_sheet
from samepoint.errors import Refusal
from samepoint.labelling.labels import label_store
from samepoint.storage import tabular

NAMES = {"s": "same point", "r": "related", "u": "unrelated"}


def fill(batch, label="related", note=""):
    rows = [{**row, "label": row["label"] or label, "note": note} for row in read_table(batch.out / "labels.tsv")]
    return write_table(batch.out / "labels.tsv", rows)


def ids(path):
    return [row["id"] for row in read_table(path)]


def test_the_draw_is_blind_even_seeded_and_can_grow(judge, provider, tmp_path):
    batch = sized_batch(tmp_path / "b", 24, 60)
    sheets = {}
    for name, config in {"ten": {}, "again": {}, "more": {"per_arm": 15}, "other": {"seed": 1}}.items():
        judge.target(draw_sheet, batch, sheet=tmp_path / f"{name}.tsv", **{"per_arm": 10} | config)
        sheets[name] = ids(tmp_path / f"{name}.tsv")
    assert sheets["ten"] == sheets["again"] and set(sheets["other"]) != set(sheets["ten"]) < set(sheets["more"])
    shown = (tmp_path / "other.tsv").read_text() + (batch.out / "label.html").read_text()
    assert provider.requests == [] and "guidance" not in shown and MODEL not in shown
    judge(batch)
    arms = [{pair["id"]: pair["arm"] for pair in judge.table("pairs")}[name] for name in sheets["ten"]]
    assert Counter(arms) == {OLD: 10, NEW: 10} and len(set(arms[:10])) == 2


@pytest.mark.parametrize(
    "content", [b"id\tlabel\np1\tmaybe\n", b"id\tlabel\tnote\np1\t\tunsure\n", b"\x00\xff notes", b"shopping list"]
)
def test_sheet_replaces_no_file_that_may_hold_work(judge, small, tmp_path, content):
    (tmp_path / "mine.tsv").write_bytes(content)
    with pytest.raises(Refusal, match=r"mine\.tsv"):
        judge.target(draw_sheet, small, sheet=tmp_path / "mine.tsv")
    assert (tmp_path / "mine.tsv").read_bytes() == content and not (small.out / "draw.json").exists()


def test_a_workbook_holds_no_formula_and_reads_back(judge, small, tmp_path):
    small.cell("a", OLD, [finding(30, "=SUM(A1)\x07")], rep=2)
    path = tmp_path / "sheet.xlsx"
    judge.target(draw_sheet, small, sheet=path)
    book = openpyxl.load_workbook(path)
    assert "f" not in {cell.data_type for row in book.active for cell in row} and book.active["K2"].alignment.wrap_text
    assert "same point" in book.active.data_validations.dataValidation[0].formula1
    book.active["B2"] = "Related"
    book.active.insert_rows(1, 2)
    book.save(path)
    assert sum(entry["labelled"] for entry in judge(small, labels=path)["calibration"]) == 1


def test_dokimis_sheet_reads_back_and_a_changed_entry_is_refused(judge, small, tmp_path):
    path = tmp_path / "sheet.json"
    judge.target(draw_sheet, small, sheet=path)
    assert {len(entry) for entry in get(path)} == {14}
    path.write_text(json.dumps([{**entry, "label": "same point"} for entry in get(path)]))
    assert [entry["agreement"] for entry in judge(small, labels=path)["calibration"]] == [0.5, 0.5]
    edit(path, '"thread": 7', '"thread": "7"')
    with pytest.raises(Refusal, match=r"entry \d: comment 7 .* resheet"):
        judge(small, labels=path)


@given(
    notes=st.lists(st.text(st.sampled_from("ab=-+@'\",;\t\né€ ")).map(str.strip), min_size=1, max_size=4),
    separator=st.sampled_from("\t,;"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    title=st.sampled_from(["", "Labels, week 2\n\n", "sep=;\n"]),
)
def test_labels_and_notes_survive_any_way_of_saving(tmp_path_factory, notes, separator, encoding, title):
    rows = [{"Note": note, "LABEL ": "Same  Point", "Id": f"P{number}"} for number, note in enumerate(notes)]
    text = tabular.format_table(rows, list(rows[0]), separator)
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    path.write_bytes((title + text + separator * 2 + "\n").encode(encoding))
    assert [(m.item, m.value, m.note) for m in filled_rows(path)] == [
        (f"p{n}", "same point", note) for n, note in enumerate(notes)
    ]
    assert not any(line["note"].startswith(tuple("=+-@")) for line in tabular.read_table(path, ["note"]))


@pytest.mark.parametrize(
    "text, message",
    [
        ("id,label\np1,related\np2,maybe\n", "row 3: `maybe`"),
        ("id,label\np1,related\np1,unrelated\n", "row 3: p1 is unrelated here and related in row 2"),
        ("id,label\n,related\n", "row 2: has a label and no id"),
        ('id,label,note\np1,related,"oops\np2,related,\n', "row 2: a quotation mark"),
        ("id,label,label\np1,,related\n", "two columns"),
        ("id,verdict\np1,related\n", "no column named label"),
    ],
)
def test_labels_that_cannot_be_trusted_are_refused_by_row(tmp_path, text, message):
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(Refusal, match=message):
        label_store(tmp_path).read([tmp_path / "labels.csv"])


def test_an_edit_past_the_cut_orphans_its_labels_and_resheet_keeps_the_rest(judge, small, provider):
    judge(small)
    judge.target(draw_sheet, small)
    before = fill(small, note="-see above").read_bytes()
    edit(small.gold("a"), "calling out", "returning")
    with pytest.raises(Refusal, match=r"labels\.tsv, row \d.*resheet.*labels=none"):
        judge(small)
    assert len(provider.take()) == 4
    result = judge.target(redraw_sheet, small)
    assert (result.kept, result.dropped, result.to_label) == (2, 2, 2)
    assert [path.read_bytes() for path in small.out.glob("labels.20*.tsv")] == [before]
    assert [mark.note for mark in filled_rows(small.out / "labels.tsv")] == ["-see above"] * 2
    summary = judge(small)
    assert summary["calls"] == 2 and [entry["labelled"] for entry in summary["calibration"]] == [1, 1]


def test_the_tables_follow_labels_and_cells_with_no_call(judge, small):
    extra = small.cell("a", OLD, [], rep=2)
    assert judge(small)["calibration"] is None
    path = small.label(lambda pair: "same point" if pair["arm"] == OLD else None)
    summary = judge(small)
    assert summary["uncalibrated_rows"] == [{"arm": NEW, "model": MODEL}] and summary["calls"] == 0
    assert [(one["verdict"], one["reason"]) for one in read_table(small.out / "disagreements.tsv")] == [
        ("unrelated", "Scripted.")
    ]
    (extra / "result.json").unlink()
    assert judge(small)["calibration"][0]["recall_corrected"] == 0.6667 != summary["calibration"][0]["recall_corrected"]
    assert judge(small, labels="none")["calibration"] is None
    path.unlink()
    assert judge(small)["calibration"] is None


def test_agreement_is_given_three_ways_and_two_ways_for_each_model(judge, batch):
    for model in (MODEL, "other"):
        batch.pattern("a", OLD, "ssssrrruuu", model=model)
    judge(batch)
    batch.label(lambda pair: NAMES["sssssrrruu"[int(pair["thread"][1])]] if pair["model"] == MODEL else None)
    summary = judge(batch)
    (entry,) = summary["calibration"]
    assert [entry[key] for key in ("agreement", "kappa", "same_point_agreement", "same_point_kappa")] == [
        0.8,
        0.692,
        0.9,
        0.8,
    ]
    assert entry["confusion"]["same point"] == {"same point": 4, "related": 1, "unrelated": 0}
    assert summary["uncalibrated_rows"] == [{"arm": OLD, "model": "other"}]


def test_full_agreement_on_one_label_leaves_doubt(judge, batch):
    for task in "abcde":
        batch.pattern(task, OLD, "sssss")
    judge(batch)
    batch.label(lambda _: "same point")
    (entry,) = judge(batch)["calibration"]
    assert (entry["agreement"], entry["agreement_lo"], entry["kappa"]) == (1, 0.867, None) and entry[
        "corrected_lo"
    ] < 0.5


def test_only_labels_of_the_draw_correct_recall(judge, batch):
    for task in "abcd":
        batch.pattern(task, OLD, "ssss")
    judge(batch)
    judge.target(draw_sheet, batch, per_arm=6)
    drawn = ids(batch.out / "labels.tsv")
    batch.label(lambda pair: "same point" if pair["id"] in drawn else "unrelated")
    (entry,) = judge(batch)["calibration"]
    assert (entry["labelled"], entry["counted"], entry["recall_corrected"]) == (16, 6, 1.0)


def test_old_labels_vouch_for_new_pairs_only_once_the_topped_up_draw_is_labelled(judge, batch):
    def note():
        (entry,) = judge(batch)["calibration"]
        assert (entry["recall_corrected"] is None) == bool(entry["corrected_note"])
        return entry["corrected_note"]

    for task in "ab":
        batch.pattern(task, OLD, "ssss")
    judge.target(draw_sheet, batch, per_arm=12)
    fill(batch)
    assert note() is None
    for task in "cd":
        batch.pattern(task, OLD, "ssss")
    assert "gained 8 pairs" in note()
    for _ in range(2):
        judge.target(redraw_sheet, batch)
        assert "still needs labels" in note() and get(batch.out / "draw.json")["per_arm"] == 12
    fill(batch)
    assert note() is None
