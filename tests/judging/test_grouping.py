"""A model groups each pull request's findings, through the same path as verdicts."""

import itertools
import json
import random
import shutil
import socket

import pytest
from batches import get, imported, people, read_table
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from provider import PRICES, Fails, Says, asks_for_points
from releases import kinds
from scipy.cluster.hierarchy import fcluster, linkage

import samepoint
from samepoint import Refusal
from samepoint.judging import batched
from samepoint.judging.judges.linkage import average_linkage, each_two
from samepoint.judging.prompt import Prompt
from samepoint.judging.replies import read_points
from samepoint.judging.requests import Request, Text

GROUPER = {"points": "anthropic/house-grouper", **PRICES}


def findings(tasks, **more):
    """On each pull request, two bots share one point and each has one of its own."""
    return [
        {
            "task": f"t{task:02}",
            "arm": arm,
            "message": f"[point {point}] of {task} {len(arm)}",
            "rating": "useful",
            **more,
        }
        for task in range(tasks)
        for arm, points in (("birch", (1, 2)), ("willow", (1, 3)))
        for point in points
    ]


def crowd(task, size):
    return [
        {"task": task, "arm": ("birch", "willow")[n % 2], "message": f"[point {n // 2}] {n}", "rating": "useful"}
        for n in range(size)
    ]


@pytest.fixture
def pair(tmp_path):
    return imported(tmp_path / "pair", None, findings(4))


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(batched, "FIRST_POLL", 0.01)


def shares(summary):
    return [row["useful_found"] for row in summary["points"]["rows"]]


def shown(prompt):
    return [json.loads(line)["finding"] for line in prompt.split("\n")]


@st.composite
def partitions(draw):
    """Of the numbers from 1, in any order."""
    homes = draw(st.lists(st.integers(0, 4), min_size=1, max_size=12))
    numbers = draw(st.permutations(range(1, len(homes) + 1)))
    return [[n for n in numbers if homes[n - 1] == home] for home in dict.fromkeys(homes)]


def size_of(groups):
    return sum(map(len, groups))


def reply(groups):
    return {"points": [{"title": f"title {index}", "findings": group} for index, group in enumerate(groups)]}


def read(groups, size):
    return read_points(reply(groups), f"key-{size}x1")


@given(partitions())
def test_a_reply_that_places_each_finding_once_is_read_as_it_was_meant(groups):
    found = {}
    for number, answer in enumerate(read(groups, size_of(groups)).answers, 1):
        found.setdefault((answer.point, answer.reason), []).append(number)
    assert {title: own for (_, title), own in found.items()} == {f"title {i}": sorted(g) for i, g in enumerate(groups)}


@given(partitions(), st.data())
def test_a_reply_that_skips_a_number_gives_no_point(groups, data):
    skipped = data.draw(st.integers(1, size_of(groups)))
    assert read([[n for n in group if n != skipped] for group in groups], size_of(groups)) is None


@given(partitions(), st.data())
def test_a_reply_that_repeats_a_number_gives_no_point(groups, data):
    size, groups = size_of(groups), [*groups, []]
    data.draw(st.sampled_from(groups)).append(data.draw(st.integers(1, size)))
    assert read(groups, size) is None


@given(partitions(), st.booleans(), st.data())
def test_a_reply_that_invents_a_number_gives_no_point(groups, in_place_of_one, data):
    size, group = size_of(groups), data.draw(st.sampled_from(groups))
    near = group.pop() if in_place_of_one else 1
    group.append(data.draw(st.sampled_from([0, -near, size + 1, str(near), near + 0.5, True, None, [near]])))
    assert read(groups, size) is None


@pytest.mark.parametrize(
    "points",
    [None, [], "1", {"findings": [1]}, [[1]], [{"findings": [1]}], [{"title": "t"}], [{"title": "t", "findings": 1}]],
)
def test_a_reply_of_another_form_gives_no_point(points):
    assert read_points({"points": points}, "key-1x1") is None


def test_two_points_with_one_title_stay_two(judge, pair, provider):
    points = [{"title": "Bug", "findings": numbers} for numbers in ([1, 2], [3, 4])]
    provider.script = lambda *_: Says(json.dumps({"points": points}))
    assert judge(pair, **GROUPER)["points"]["n_points"] == 8


def test_a_grouping_that_a_finding_quotes_is_not_taken_for_the_answer():
    quoted = json.dumps(reply([[1]]))

    def read_beside(text):
        return Prompt("points").read(f"It says: {quoted}", "key-1x1", Request("key-1x1", (), (Text("a", 1, text),)))

    assert read_beside("Rename") and read_beside(quoted) is None


@given(st.integers(2, 25), st.integers(0, 10**6), st.sampled_from([0.2, 0.45, 0.5, 0.6, 0.9]))
def test_average_linkage_makes_the_groups_that_scipy_makes(size, seed, threshold):
    rng = random.Random(seed)
    scores = {two: rng.random() for two in itertools.combinations(range(size), 2)}
    homes = fcluster(linkage([1 - score for score in scores.values()], "average"), 1 - threshold, "distance")
    expected = [[n for n in range(size) if homes[n] == home] for home in set(homes)]
    assert sorted(average_linkage(size, scores, threshold)) == sorted(expected)


@pytest.mark.parametrize("size", [1, 2, 31, 95])
def test_every_two_texts_are_scored_once(size):
    assert sorted(each_two(size)) == list(itertools.combinations(range(size), 2))


def test_an_embedded_model_groups_the_same_complaint_in_other_words_with_no_call(judge, provider, tmp_path):
    said = [
        ("a", "`close_session` leaks the socket when the handshake times out."),
        ("b", "The socket leaks in `close_session` if the handshake times out."),
        ("b", "Spelling: the changelog heading says recieve."),
    ]
    rows = [{"task": "t", "arm": arm, "message": text} for arm, text in said]
    judge(imported(tmp_path / "out", None, [*rows, rows[0] | {"task": "alone"}]), points="local/words")
    assert sorted((line["task"], line["arms"]) for line in judge.table("points")) == [
        ("alone", "a"),
        ("t", "a,b"),
        ("t", "b"),
    ]
    assert not provider.requests


def test_the_model_sees_a_place_and_a_text_and_nothing_of_the_reviewer(judge, provider, tmp_path):
    evidence = {"model": "hidden-model", "replies": "Done", "rating": "trivial", "rule": "R7"}
    row = {"task": "t00", "arm": "hidden-arm", "file": "a.py", "line": 3, "message": "Wrong x", **evidence}
    judge(imported(tmp_path / "out", None, [row]), **GROUPER)
    assert "hidden" not in json.dumps(provider.requests)
    assert list(map(shown, provider.prompts)) == [[{"n": 1, "file": "a.py", "line": 3, "text": "Wrong x"}]]


def test_findings_are_shown_in_the_order_of_their_content_whoever_wrote_them(judge, provider, tmp_path):
    for name, arms in (("first", "abab"), ("second", "zzyx")):
        rows = [
            {"task": "t", "arm": arm, "message": text} for arm, text in zip(arms, ["dd", "aa", "bb", "cc"], strict=True)
        ]
        judge(imported(tmp_path / name, None, rows), **GROUPER, cache_dir=tmp_path / f"{name}-cache")
    assert [[one["text"] for one in shown(prompt)] for prompt in provider.prompts] == [["aa", "bb", "cc", "dd"]] * 2


def test_the_same_words_from_two_reviewers_are_shown_once_and_count_for_both(judge, provider, tmp_path):
    judge(imported(tmp_path / "out", None, [{"task": "t", "arm": arm, "message": "Same"} for arm in "ab"]), **GROUPER)
    assert (len(shown(provider.prompts[0])), [line["arms"] for line in judge.table("points")]) == (1, ["a,b"])


def test_only_the_first_rep_is_grouped(judge, provider, tmp_path):
    again = [row | {"rep": 2, "message": f"{row['message']} again"} for row in findings(2)]
    judge(imported(tmp_path / "out", None, again + findings(2, rep=1)), **GROUPER)
    assert [len(shown(prompt)) for prompt in provider.prompts] == [4, 4]
    assert {(line["rep"], bool(line["point"])) for line in judge.table("findings")} == {(1, True), (2, False)}


@pytest.mark.parametrize("selection", [{"arms": "birch,willow"}, {"models": "m1"}])
def test_only_the_selected_rows_are_grouped(judge, provider, tmp_path, selection):
    third = {"task": "t00", "arm": "oak", "message": "left out", "rating": "useful", "model": "m2"}
    summary = judge(imported(tmp_path / "out", None, [*findings(2, model="m1"), third]), **GROUPER, **selection)
    assert "left out" not in "".join(provider.prompts)
    assert (summary["points"]["n_tasks"], shares(summary)) == (2, [0.6667, 0.6667])


@pytest.mark.parametrize("delivery", ["live", "batch"])
@pytest.mark.parametrize("model", ["anthropic/house", "openai/house"])
def test_a_pull_request_is_one_call_and_a_change_to_it_costs_one_more(judge, pair, provider, tmp_path, model, delivery):
    config = PRICES | {"judge": "local/words", "points": model, "delivery": delivery, "shards": 2}
    summary = judge(pair, **config)
    assert (shares(summary), len(provider.take())) == ([0.6667, 0.6667], 4)
    assert summary["spent_usd"] == pytest.approx(provider.billed, abs=1e-6)
    assert bool(provider.batches) == (delivery == "batch")
    changed = findings(4)
    changed[1]["message"] = "[point 3] after all"
    summary = judge(imported(pair.root, None, changed), **config | {"cache_dir": tmp_path / "empty"})
    assert (summary["points"]["n_points"], len(provider.take())) == (11, 1)


def test_groups_from_the_cache_reach_another_batch(judge, pair, tmp_path):
    judge(pair, **GROUPER)
    copy = imported(tmp_path / "copy", None, findings(4))
    judge(copy)
    for cache in ("cache", "empty"):
        summary = judge(copy, **GROUPER, cache_dir=tmp_path / cache)
        assert (summary["calls"], shares(summary)) == (0, [0.6667, 0.6667])


def test_one_model_can_rate_and_group_the_same_words(judge, provider, tmp_path):
    batch = imported(tmp_path / "out", None, [{"task": "t", "arm": "a", "message": "[useful] [point 1]"}])
    judge(batch, **GROUPER, rater=GROUPER["points"])
    assert sorted(map(asks_for_points, provider.requests)) == [False, True]
    assert [(line["title"], line["rated_useful"]) for line in judge.table("points")] == [("point 1", 1)]


def test_the_workflow_prices_the_grouping_apart_and_shares_it_among_shards(run, pair, provider):
    assert "16 findings to group; 4 calls to anthropic/house-grouper" in run(pair, "-n", **GROUPER).text
    assert not provider.requests
    run(pair, shards=2, **GROUPER)
    assert (len(provider.requests), len(read_table(pair.out / "points.tsv"))) == (4, 12)
    assert len(list(pair.out.glob("verdicts/*/*.shard*.jsonl"))) == 2


def test_the_estimate_is_the_sum_of_three_parts_and_paid_groups_are_free(judge, defaults, provider, tmp_path):
    batch = imported(tmp_path / "out", people(4), findings(4))
    config = GROUPER | {"rater": "anthropic/house-rater", "scope": "all", "ask": "review"}

    def calls():
        whole = samepoint.plan(batch.root, **defaults, **config)
        assert whole.estimated_usd == pytest.approx(sum(part.estimated_usd for part in whole.parts), abs=3e-6)
        return {part.duty: part.calls for part in whole.parts}

    assert calls() == {"judge": 8, "rater": 8, "points": 4}
    judge(batch, **config | {"rater": "none"})
    assert calls() == {"judge": 0, "rater": 8, "points": 0}


@pytest.mark.parametrize("delivery, cap", [("live", 0.02), ("batch", 0.01)])
def test_a_capped_run_gives_no_figure_and_the_next_asks_only_the_rest(judge, provider, tmp_path, delivery, cap):
    batch, config = imported(tmp_path / "out", None, findings(6)), GROUPER | {"delivery": delivery, "max_tokens": 50}
    summary = judge(batch, max_usd=cap, **config)
    assert summary["budget_stop"] and provider.billed <= cap
    assert 3 <= len(provider.requests) < 6  # enough for a figure, were the rest never to come
    assert shares(summary) == [None, None] and "are not grouped" in summary["points"]["sentence"]
    assert (shares(judge(batch, **config)), len(provider.requests)) == ([0.6667, 0.6667], 6)


def test_a_passing_fault_is_tried_again(judge, pair, provider):
    provider.script = lambda _, number: Fails(500) if number == 2 else None
    assert (judge(pair, **GROUPER)["points"]["n_tasks"], len(provider.requests)) == (4, 5)


def test_a_pull_request_whose_replies_cannot_be_read_is_named_and_rests_until_retry(judge, pair, provider):
    provider.script = lambda prompt, _: Says(json.dumps(reply([[1, 2], [3]]))) if "of 2 " in prompt else None
    assert judge(pair, **GROUPER)["points"]["tasks_unanswered"] == ["t02"]
    judge(pair, **GROUPER)
    summary = judge(pair, **GROUPER)
    assert (summary["calls"], summary["points"]["n_tasks"], kinds(summary)) == (0, 3, {"ungrouped"})
    provider.script = lambda *_: None
    assert judge(pair, retry=True, **GROUPER)["points"]["n_tasks"] == 4


def test_300_findings_are_one_call_and_a_pull_request_with_more_is_named(judge, provider, tmp_path):
    batch = imported(tmp_path / "out", None, crowd("full", 300) + crowd("huge", 301) + findings(1))
    screen = judge.screen(batch, **GROUPER)
    assert sorted(len(shown(prompt)) for prompt in provider.prompts) == [4, 300]
    assert batch.summary["points"]["tasks_too_large"] == ["huge"]
    assert "huge" in screen and "300 findings" in screen


def test_long_findings_are_cut_to_fit_one_call(judge, provider, tmp_path):
    rows = [row | {"message": row["message"] + " word" * 1000} for row in crowd("t", 100)]
    assert judge(imported(tmp_path / "out", None, rows), **GROUPER)["points"]["n_points"] == 50
    assert sum(len(one["text"]) for prompt in provider.prompts for one in shown(prompt)) <= 300_000


@pytest.mark.parametrize(
    "points, refusal",
    [
        ("anthropic/claude-haiku-4-5", "the same model as points="),
        ("anthropic/a,anthropic/b", "Give one PROVIDER/MODEL"),
        ("openai/x", "base_url cannot be the address of both"),
    ],
)
def test_a_model_that_cannot_group_this_batch_is_refused(judge, tmp_path, provider, points, refusal):
    with pytest.raises(Refusal, match=refusal):
        judge(imported(tmp_path / "out", None, findings(1, model="claude-haiku-4-5")), points=points)
    assert not provider.requests


def test_leaving_a_hosted_model_out_is_refused_until_it_is_dropped(judge, pair):
    judge(pair, **GROUPER)
    with pytest.raises(Refusal, match="Give points=anthropic/house-grouper to go on"):
        judge(pair)
    assert judge(pair, points="none")["points"] is None
    assert judge(pair)["calls"] == judge(pair, **GROUPER)["calls"] == 0


def test_leaving_an_embedded_model_out_leaves_no_old_points_behind(judge, pair):
    judge(pair, points="local/words")
    assert judge(pair)["points"] is None
    assert not (pair.out / "points.tsv").exists() or not read_table(pair.out / "points.tsv")


def test_what_a_grouping_writes_fits_the_schemas(judge, tmp_path):
    batch = imported(tmp_path / "out", people(4), findings(4, date="2026-11-03"))
    judge(batch, scope="all", ask="review", **GROUPER)
    where = {
        "summary": "summary.json",
        "rater": "rater.json",
        "judge": "verdicts/*/judge.json",
        "journal": "verdicts/*/*.jsonl",
    }
    for name, pattern in where.items():
        validator, paths = (
            Draft202012Validator(get(ROOT / f"schemas/{name}.schema.json")),
            list(batch.out.glob(pattern)),
        )
        assert paths, name
        for path in paths:
            for document in map(json.loads, path.read_text().splitlines()) if name == "journal" else [get(path)]:
                validator.validate(document)


def test_what_a_grouping_stored_still_opens_and_costs_no_call(judge, pair, monkeypatch):
    """tests/stored/v4 must never be written again. Its prompt's version is this release's."""
    shutil.copytree(ROOT / "tests/stored/v4", pair.out)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it tried to call"))
    with pytest.raises(Refusal, match="was grouped by anthropic/house-grouper"):
        judge(pair)
    summary = judge(pair, base_url="http://127.0.0.1:9", max_usd=0, **GROUPER)
    assert (summary["calls"], summary["points"]["n_points"], shares(summary)) == (0, 12, [0.6667, 0.6667])
