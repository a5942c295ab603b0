"""The command that an import ends with gives a figure."""

import pytest
from batches import label_reviews, people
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
