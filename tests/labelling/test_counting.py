"""Which of several rows is a voice's answer, and whose answers are people's."""

from datetime import UTC, datetime
from pathlib import Path

import pytest

from samepoint.labelling.answers import SETTLER, Answer, Answers, Origin, Seen, Voice

SAM, NOON = Voice("sam"), datetime(2026, 1, 5, 12, tzinfo=UTC)


def row(value, voice=SAM, is_sheet=False, **more):
    return Answer(voice, "p1", value, "", Origin(Path("labels.tsv"), "labels.tsv, row 2", "p1", is_sheet), **more)


@pytest.mark.parametrize("is_sheet", [False, True])
def test_a_blank_row_does_not_hide_an_answer_that_follows_it(is_sheet):
    assert Answers([row(None, is_sheet=is_sheet), row("related")]).people == {"sam": {"p1": "related"}}


def test_a_file_that_no_page_reads_does_not_overrule_an_answer_given_on_a_page():
    on_the_page = row("same point", time=NOON, seen=Seen(None, NOON))
    assert Answers([on_the_page, row("related")]).people == {"sam": {"p1": "same point"}}


@pytest.mark.parametrize("value, takes_back", [(None, True), ("related", False)])
def test_only_an_answer_given_with_no_value_takes_back(value, takes_back):
    assert Answers([]).given_now(SAM, "p1", value, "", Path("sam.tsv")).takes_back == takes_back


@pytest.mark.parametrize("voice", [Voice("a model", by_model=True), SETTLER])
def test_neither_a_model_nor_a_settlement_is_among_the_people(voice):
    assert list(Answers([row("related"), row("same point", voice)]).people) == ["sam"]
