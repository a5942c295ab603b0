"""`import pairs`: a list that measures the judge."""

import random

import pytest
from batches import edit, get, imported, read_table, write_table

from samepoint.batch.scan import scan_batch
from samepoint.core.judges import compare_judges
from samepoint.desk.audit_agenda import AuditAgenda
from samepoint.desk.sheets import draw_sheet
from samepoint.errors import Refusal


def test_labelled_pairs_measure_judges_side_by_side(judge, load, provider, tmp_path):
    kinds = [("same", "same point")] * 3 + [("other", "same point"), ("same", "not same")] + [("near", "Not Same")] * 3
    rows = [
        {"group": n % 4, "comment": f"[topic {n}]", "finding": f"[{kind} {n}]", "label": label}
        for n, (kind, label) in enumerate(kinds)
    ]
    batch = load("pairs", write_table(tmp_path / "pairs.tsv", rows))
    summary = judge(batch, scope="all")
    quality = summary["judge_quality"]
    assert [quality[key] for key in ("labelled", "groups", "kappa", "false_credit", "missed_credit")] == [
        8,
        4,
        0.5,
        0.25,
        0.25,
    ]
    assert quality["usd_per_1000"] == pytest.approx(provider.billed / 8 * 1000) and summary["rows"][0]["recall"] is None
    judge(batch, judge="local/words")
    judge.target(compare_judges, batch, judge=None)
    assert [line["kappa"] for line in read_table(batch.out / "judges.tsv")] == ["0.5", "0.0"] and len(
        provider.requests
    ) == 8
    assert [get(batch.out / "judges.json")["between_judges"][0][key] for key in ("pairs", "agreement")] == [8, 0.5]


@pytest.mark.parametrize("scope", ["credited", "file", "all"])
def test_a_list_of_pairs_measures_the_judge_and_ranks_nobody(judge, load, tmp_path, scope):
    rows = [{"comment": f"[topic {n}]", "finding": f"[same {n}]", "label": "same point" * (n < 3)} for n in range(8)]
    batch = load("pairs", write_table(tmp_path / "pairs.tsv", rows))
    assert "Read 8 pairs, 8 groups, 3 labels." in load.said and "scope=all" not in load.said
    summary = judge(batch, scope=scope)
    assert read_table(batch.out / "ranking.tsv") == [] and summary["next"] == summary["unjudged_cells"] == []
    brief = (batch.out / "summary.md").read_text()
    assert "The judge against 3 labels" in brief and "F1" not in brief and "scope=all" not in str(summary["notes"])


@pytest.fixture
def listed(load, tmp_path):
    def listed(*rows):
        rows = [{"comment": f"[topic {n}]", "finding": f"[same {n}]", "label": ""} | row for n, row in enumerate(rows)]
        return load("pairs", write_table(tmp_path / "pairs.tsv", rows))

    return listed


def test_a_list_of_pairs_never_stands_in_for_a_reviewer(judge, listed, provider, tmp_path):
    pairs = listed({})
    bots = imported(tmp_path / "bots", [{"task": "a", "comment": "x"}], [{"task": "a", "arm": "pairs", "message": "y"}])
    for batch in (pairs, bots):
        judge(batch, scope="all")
    provider.take()
    for batch, settings in [
        (bots, {"also": str(pairs.root)}),
        (pairs, {"also": str(bots.root)}),
        (pairs, {"gate": 0}),
        (pairs, {"rater": "anthropic/claude-haiku-4-5"}),
    ]:
        with pytest.raises(Refusal, match="out: is a list of pairs"):
            judge(batch, scope="all", **settings)
    with pytest.raises(Refusal, match="no reviewer to audit"):
        AuditAgenda(pairs.root, 30).write_sheet(scan_batch(pairs.root), tmp_path / "sheet.tsv")
    assert provider.requests == []


@pytest.mark.parametrize("column", ["note", "Labeller"])
def test_a_models_labels_stay_a_models_and_give_way_to_a_persons(judge, listed, column):
    batch = listed(*[{"label": "same point", column: "model-labelled"}] * 3)
    first = read_table(batch.out / "labels.tsv")[0]
    (batch.out / "labels").mkdir()
    write_table(batch.out / "labels/sam.tsv", [{"id": first["id"], "label": "unrelated"}])
    summary = judge(batch)
    assert (summary["model_labelled"], summary["judge_quality"]["labelled"]) == (2, 3)


def test_labels_that_a_column_credits_to_a_model_draw_a_warning(judge, listed):
    (warning,) = judge(listed({"label": "related", "rated_by": "gpt-5"}))["warnings"]
    assert "model" in warning


def test_a_text_that_reads_model_labelled_marks_no_label(judge, listed):
    batch = listed({"label": "related", "finding": "model-labelled"})
    write_table(batch.out / "labels.tsv", [read_table(batch.out / "labels.tsv")[0] | {"comment": "model-labelled"}])
    assert judge(batch)["model_labelled"] == 0


def test_the_import_says_what_became_of_each_label(listed, load):
    pair = {"comment": "a", "finding": "b"}
    listed(pair | {"label": "same point"}, pair | {"label": "unrelated"}, {"finding": "LGTM", "label": "unrelated"})
    assert "pairs.tsv, row 3." in load.said and "which --raw keeps: 1" in load.said
    listed(pair)
    assert "labels.tsv stay, and still count" in load.said
    with pytest.raises(Refusal, match=r"pairs\.tsv: holds no pair"):
        listed({"finding": ""})


def test_importing_pairs_again_loses_no_label_of_a_persons(load, tmp_path):
    rows = [{"comment": "a", "finding": "b", "label": "related"}]
    labels = load("pairs", write_table(tmp_path / "pairs.tsv", rows)).out / "labels.tsv"
    edit(labels, "related", "same point")
    edited = labels.read_bytes()
    assert load("pairs", tmp_path / "pairs.tsv") and labels.read_bytes() == edited
    load("pairs", write_table(tmp_path / "pairs.tsv", [*rows, {**rows[0], "finding": "c"}]))
    assert [path.read_bytes() for path in labels.parent.glob("labels.20*")] == [edited] and "kept as" in load.said


def test_a_persons_labels_in_the_sheet_outlast_an_import_that_has_only_a_models_there(judge, listed, load):
    source = [{"label": "same point", "note": "model-labelled"}, {}, {"label": "same point"}]
    batch = listed(*source)
    judge(batch)
    write_table(batch.out / "labels.tsv", [{"id": pair["id"], "label": "Unrelated"} for pair in judge.table("pairs")])
    listed(*source, {"label": "related"})
    assert "2 still count" in load.said and "Warning: For 1 pair, the source's label replaces" in load.said
    assert judge(batch)["model_labelled"] == 0
    labels = {pair["comment"]: pair["label"] for pair in judge.table("pairs")}
    assert [labels[f"[topic {n}]"] for n in range(4)] == ["unrelated", "unrelated", "same point", "related"]


def test_a_sheet_that_cannot_be_read_is_copied_before_an_import_replaces_it(listed, load):
    labels = listed({"label": "related"}).out / "labels.tsv"
    edit(labels, "related", "relatde")
    listed({"label": "related"}, {"label": "unrelated"})
    (copy,) = labels.parent.glob("labels.20*")
    assert "relatde" in copy.read_text() and f"None of the labels in {copy} counts now" in load.said


def test_a_label_that_the_source_drops_is_kept_in_a_copy_and_a_further_one_needs_none(listed, load):
    labelled = {"label": "related"}
    listed(labelled, {})
    labels = listed(labelled, labelled).out / "labels.tsv"
    both = labels.read_bytes()
    assert list(labels.parent.glob("labels.20*")) == []
    listed(labelled, {})
    assert [path.read_bytes() for path in labels.parent.glob("labels.20*")] == [both] and "kept as" in load.said


def test_a_models_labels_from_an_earlier_import_are_pointed_out(judge, listed, load):
    judge.target(draw_sheet, listed({"label": "related", "note": "model-labelled"}))
    listed({"label": "same point", "note": "model-labelled"})
    assert "model-labelled.tsv still count" in load.said


@pytest.mark.parametrize("seed", range(5))
def test_a_pair_keeps_its_id_however_the_groups_change(listed, seed):
    rng, ids = random.Random(seed), {}
    for _ in range(12):
        present = rng.sample(range(6), 5)
        texts = [{"comment": "c", "finding": f"f{n}", "note": f"n{n}"} for n in present]
        batch = listed(*(text | {"group": rng.choice("aAb"), "label": "related"} for text in texts))
        now = {row["note"]: row["id"] for row in read_table(batch.out / "labels.tsv")}
        assert len({(cell.task, cell.rep) for cell in scan_batch(batch.root).cells}) == len(now) == 5
        assert all(now[note] == ids[note] for note in now.keys() & ids.keys())
        ids = now


def test_groups_that_would_narrow_the_intervals_do_not_pass_unsaid(listed, load):
    with pytest.raises(Refusal, match="row 3: has no group"):
        listed({"group": "a"}, {"group": ""})
    listed({"group": "a"}, {"group": "A"}, {"group": "a", "comment": "[topic 0]", "finding": "[same 0]"})
    assert "The groups A and a count as different" in load.said and "repeats 1 pair" in load.said


def test_a_runs_own_table_of_pairs_is_not_read_by_its_numbers(listed):
    with pytest.raises(Refusal, match="has both finding and finding_text"):
        listed({"finding": "0", "finding_text": "[same 0]"})
