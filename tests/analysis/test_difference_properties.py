"""What holds of a difference on any batch, tried on seeded ones."""

import random
import shutil

import pytest
from batches import NEW, OLD, Batch


def random_batch(rng, root):
    batch, reps, cells = Batch(root), range(1, rng.randint(1, 2) + 1), []
    weights = {OLD: [6, 2, 2], NEW: rng.choice([[6, 2, 2], [2, 4, 4]])}
    for task in range(rng.randint(2, 8)):
        size = rng.randint(1, 3)
        for arm in (OLD, NEW):
            made = [
                batch.pattern(f"t{task}", arm, "".join(rng.choices("su-", weights[arm], k=size)), rep=rep)
                for rep in reps
            ]
            cells += made * (arm == NEW)
    return batch, cells


def random_settings(rng):
    scope = rng.choice(["credited", "all"])
    gate_on = rng.choice(["recall", "kind:unknown"] + ["f1", "precision,f2"] * (scope == "all"))
    return {"scope": scope, "gate": rng.choice(["worse", -0.5]), "gate_on": gate_on}


@pytest.mark.parametrize("seed", range(12))
def test_adding_an_unrelated_row_never_changes_a_difference(judge, tmp_path, seed):
    rng = random.Random(seed)
    (batch, _), settings = random_batch(rng, tmp_path / "b"), random_settings(rng)
    judge(batch, **settings)
    if seed % 2:
        batch.label(lambda _: rng.choice(["same point", "not same"]))
    before = judge(batch, **settings)["differences"]
    model = rng.choice(["claude-sonnet-5-5", "another"])
    for task in rng.sample(sorted(batch.threads), rng.randint(1, len(batch.threads))):
        pattern = "".join(rng.choices("su-", k=len(batch.threads[task])))
        batch.pattern(task, "rival", pattern, model=model, status=rng.choice(["graded", "graded", "grader_failure"]))
    batch.pattern("its-own", "rival", "s", model=model)
    assert [entry for entry in judge(batch, **settings)["differences"] if entry["treatment"] == NEW] == before


DAMAGE = [
    shutil.rmtree,
    lambda cell: (cell / "result.json").unlink(),
    lambda cell: (cell / "grade.json").unlink(),
    lambda cell: (cell / "grade.json").write_text("{"),
    lambda cell: (cell / "grade.json").write_text("{}"),
    lambda cell: (cell / "grade.json").write_text('{"grader": "dokimi:review_replay", "details": {"matches": []}}'),
    lambda cell: (cell / "answer.txt").write_text(""),
    lambda cell: (cell / "task.json").unlink(),
]


@pytest.mark.parametrize("seed", range(12))
def test_damaging_or_removing_a_review_never_turns_a_failure_into_a_pass(judge, tmp_path, seed):
    rng = random.Random(seed)
    (batch, cells), settings = random_batch(rng, tmp_path / "b"), random_settings(rng)
    whole = judge(batch, **settings)
    for number, damage in enumerate(DAMAGE):
        copy = shutil.copytree(batch.root, tmp_path / str(number))
        damage(copy / rng.choice(cells).name)
        damaged = judge(copy, **settings)
        # Under `credited`, a review with no credited pair has the same figure without its texts.
        is_harmless = damaged["differences"] == whole["differences"]
        assert is_harmless or (damaged["differences"][0]["unseen"] and not damaged["gate"]["passed"])
