"""tests/stored/replay-v1 must never be written again: it stands for reviews that users have paid for.

Its reviewer has reviewed three invented pull requests, of which a later import set pr3 aside.
"""

import shutil

import pytest
from batches import get
from conftest import ROOT
from jsonschema import Draft202012Validator
from repositories import comment

import samepoint

STORED = ROOT / "tests/stored/replay-v1"


@pytest.fixture
def batch(tmp_path):
    return shutil.copytree(STORED, tmp_path / "copy") / "batch"


def replay(batch):
    done = samepoint.replay(batch, reviewers=batch.parent / "reviewers/reviewers.yaml", jobs=2)
    return done.releases["mine"], done.complete, done.finished


@pytest.mark.parametrize(
    "schema, pattern",
    [("benchmark", "_eval/benchmark.json"), ("releases", "_eval/releases.json"), ("ended", "pr1__*/ended.json")],
)
def test_a_stored_file_still_fits_its_schema(schema, pattern):
    (path,) = (STORED / "batch").glob(pattern)
    Draft202012Validator(get(ROOT / f"schemas/{schema}.schema.json")).validate(get(path))


def test_a_stored_batch_is_judged_and_needs_no_review_again(judge, batch):
    assert judge(batch)["missing_cells"] == []
    assert [(line["task"], line["arm"], line["recall"]) for line in judge.table("cells")] == [
        ("pr1", "mine@1", 1),
        ("pr2", "mine@1", 1),
    ]
    assert replay(batch) == ("mine@1", True, 0)


def test_a_stored_review_that_was_set_aside_comes_back(batch):
    (change,) = get(batch / "_eval/benchmark.json")["earlier"]
    row = comment("pr3", change["commit"], change["base"])
    (batch.parent / "pr3.csv").write_text(f"{','.join(row)}\n{','.join(map(str, row.values()))}\n")
    samepoint.import_history(threads=batch.parent / "pr3.csv", out=batch, add=True)
    assert replay(batch) == ("mine@1", True, 0)
    assert len(list(batch.glob("*/result.json"))) == 3


def test_a_new_release_is_replayed_on_the_stored_trees(batch):
    (batch.parent / "reviewers/review.sh").write_text("grep -q '^changed 20$' cart.py && echo []\n")
    assert replay(batch) == ("mine@2", True, 2)
