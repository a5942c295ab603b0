"""The example batch's released outputs. Later releases may add keys and columns, and change no value."""

import shutil

import pytest
from batches import Batch, get, read_table
from conftest import ROOT


def released_part(now, released):
    if isinstance(released, dict) and isinstance(now, dict):
        return {key: released_part(now[key], value) for key, value in released.items()}
    if isinstance(released, list) and isinstance(now, list) and len(now) == len(released):
        return list(map(released_part, now, released))
    return now


@pytest.mark.parametrize("labels", ["labelled", "unlabelled"])
@pytest.mark.parametrize("scope", ["credited", "all"])
def test_the_example_keeps_its_released_figures(judge, tmp_path, scope, labels):
    batch, golden = Batch(shutil.copytree(ROOT / "examples/batch", tmp_path / "demo")), ROOT / "tests/golden"
    judge(batch, judge="local/words", scope=scope, labels="none" if labels == "unlabelled" else None)
    for path in (golden / f"{scope}-{labels}").iterdir():
        read = get if path.suffix == ".json" else read_table
        assert released_part(read(batch.out / path.name), read(path)) == read(path), path.name
