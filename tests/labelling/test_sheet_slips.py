"""A slip in a sheet must not pass for a batch that nobody has labelled."""

import pytest
from batches import imported, label_reviews, people, read_table, write_table
from releases import WIDE, kinds, twins

from samepoint.desk.sheets import redraw_sheet
from samepoint.errors import Refusal


@pytest.fixture
def labelled(judge, tmp_path):
    batch = imported(tmp_path / "b", people(12), twins(12))
    label_reviews(judge, batch, 10)
    return batch


def edit(batch, change):
    write_table(batch.out / "labels.tsv", change(read_table(batch.out / "labels.tsv")))


@pytest.mark.parametrize(
    "change, refusal",
    [
        (lambda rows: [row | {"label": "", "note": row["label"]} for row in rows], "stand in the column note"),
        (lambda rows: [row | {"id": other["id"]} for row, other in zip(rows, rows[::-1], strict=True)], "sorted alone"),
    ],
)
def test_answers_in_the_wrong_cells_are_refused(judge, labelled, change, refusal):
    edit(labelled, change)
    with pytest.raises(Refusal, match=refusal):
        judge(labelled, **WIDE)


def test_a_sheet_that_marks_only_the_matches_is_a_doubt(judge, labelled):
    edit(labelled, lambda rows: [row | {"label": row["label"] * (row["label"] == "same point")} for row in rows])
    assert "marks only what is same point" in " ".join(judge(labelled, **WIDE)["warnings"])


def test_a_run_writes_over_no_sheet_and_passes_over_no_dead_link(judge, labelled):
    (labelled.out / "labels.tsv").rename(labelled.out / "pairs.tsv")
    with pytest.raises(Refusal, match=r"pairs\.tsv: is a sheet"):
        judge(labelled, **WIDE)
    (labelled.out / "pairs.tsv").unlink()
    (labelled.out / "labels").mkdir(exist_ok=True)
    (labelled.out / "labels/sam.tsv").symlink_to("unmounted.tsv")
    with pytest.raises(Refusal, match=r"sam\.tsv: no such file"):
        judge(labelled, **WIDE)


def test_labels_outlast_new_ids_and_those_that_a_new_text_voids_are_a_doubt(judge, labelled):
    imported(labelled.root, [row | {"id": f"c{n}"} for n, row in enumerate(people(12))], twins(12))
    assert judge(labelled, **WIDE)["differences"][0]["basis"] == "labels"
    imported(labelled.root, people(12), [row | {"message": f"{row['message']}!"} for row in twins(12)])
    judge.target(redraw_sheet, labelled)
    assert "lost_ratings" in kinds(judge(labelled, **WIDE))
