"""Released outputs. Later releases may add keys and columns, and change no value."""

import shutil

import pytest
from batches import Batch, bots, get, label_reviews, read_table
from conftest import ROOT


def released_part(now, released):
    if isinstance(released, dict) and isinstance(now, dict):
        return {key: released_part(now[key], value) for key, value in released.items()}
    if isinstance(released, list) and isinstance(now, list) and len(now) == len(released):
        return list(map(released_part, now, released))
    return now


def assert_as_released(batch, name):
    for path in (ROOT / "tests/golden" / name).iterdir():
        read = get if path.suffix == ".json" else read_table
        assert released_part(read(batch.out / path.name), read(path)) == read(path), path.name


@pytest.mark.parametrize("labels", ["labelled", "unlabelled"])
@pytest.mark.parametrize("scope", ["credited", "all"])
def test_the_example_keeps_its_released_figures(judge, tmp_path, scope, labels):
    batch = Batch(shutil.copytree(ROOT / "examples/batch", tmp_path / "demo"))
    judge(batch, judge="local/words", scope=scope, labels="none" if labels == "unlabelled" else None)
    assert_as_released(batch, f"{scope}-{labels}")


def test_a_ranking_with_labels_keeps_its_released_figures(judge, tmp_path):
    batch = bots(tmp_path / "b", {"keen": 0.8, "fair": 0.5, "flattered": 0.2}, flattered="flattered")
    judge(batch, scope="all", ask="review")
    label_reviews(judge, batch, 14)
    judge(batch, scope="all", ask="review", baseline="fair", by="severity")
    assert_as_released(batch, "ranking-labelled")


def test_a_gate_keeps_its_released_decision(judge, tmp_path):
    batch = bots(tmp_path / "b", {"old": 0.7, "new": 0.4, "same": 0.7})
    judge(batch, scope="all", ask="review", baseline="old", gate="worse")
    assert_as_released(batch, "gate")
