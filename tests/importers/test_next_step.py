"""The command that an import ends with gives a figure."""

import pytest
from batches import label_reviews, people, write_table
from releases import twins


@pytest.mark.parametrize("ending, has_resheet", [("", False), (" Reworded.", True)])
def test_the_next_step_begins_with_resheet_where_a_labelled_text_has_changed(table, load, judge, ending, has_resheet):
    batch = table(twins(3), threads=people(3))
    label_reviews(judge, batch, 3)
    table([row | {"message": row["message"] + ending} for row in twins(3)], threads=people(3))
    assert (" resheet " in load.said.splitlines()[-1]) == has_resheet


@pytest.mark.parametrize(
    "arms, words, kept",
    [
        (["old", "new"], [], "baseline=old arms=new"),
        (["first", "new"], [], "arms=new"),
        (["old", "newer"], [], "baseline=old"),
        (["third"], ["--add"], "baseline=old arms=new,third"),
    ],
)
def test_the_next_step_keeps_only_the_settings_that_still_fit(table, load, judge, arms, words, kept):
    judge(table(twins(3), threads=people(3)), baseline="old", arms="new")
    table(twins(3, arms), *words, threads=people(3))
    assert [
        word for word in load.said.splitlines()[-1].split() if word.startswith(("baseline=", "arms="))
    ] == kept.split()


def test_the_next_step_resheets_the_file_that_the_last_run_named(table, load, judge, tmp_path):
    batch = table(twins(3), threads=people(3))
    label_reviews(judge, batch, 3)
    judge(batch, labels=(sheet := (batch.out / "labels.tsv").rename(tmp_path / "sam.tsv")))
    table([row | {"message": f"{row['message']} Reworded."} for row in twins(3)], threads=people(3))
    assert f"resheet -j8 --config batch={batch.root} labels={sheet} &&" in load.said.splitlines()[-1]


def test_the_next_step_keeps_a_name_with_a_comma(table, load, judge):
    rows = twins(3, ["old, terse", "new", "third"])
    judge(table(rows, threads=people(3)), arms=["old, terse", "new"])
    table(rows, threads=people(3))
    assert 'arms=["old, terse", "new"]' in load.said.splitlines()[-1]


def test_a_list_of_pairs_goes_on_with_its_judge(load, judge, tmp_path):
    listed = write_table(tmp_path / "pairs.tsv", [{"comment": "It leaks.", "finding": "Free it."}])
    judge(load("pairs", listed), judge="local/words", base_url=None)
    load("pairs", listed)
    assert load.said.endswith(" judge=local/words")
