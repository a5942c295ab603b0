"""An old release and a new one, for the tests of their difference."""

import random

from batches import reviewed, write_table

WIDE = {"scope": "all", "ask": "review", "baseline": "old"}


def twins(tasks, arms=("old", "new"), **more):
    return [row for t in range(tasks) for arm in arms for row in reviewed(t, arm, range(1 + t % 2), 1, **more)]


def only(summary, treatment="new"):
    (difference,) = [entry for entry in summary["differences"] if entry["treatment"] == treatment]
    return difference


def kinds(summary):
    return {doubt["kind"] for doubt in summary["doubts"]}


def rated(shares, tasks=30, each=2, right=1, seed=3):
    """Findings that begin with GOOD in each arm's share, with opinions of which the share `right` agree with that."""
    rng, rows = random.Random(seed), []
    for arm, share in shares.items():
        for number in range(tasks * each):
            is_good = rng.random() < share
            rating = "useful" if is_good == (rng.random() < right) else "wrong"
            message = f"{'GOOD' if is_good else 'BAD'} {arm} {number}"
            rows.append({"task": f"t{number // each:02}", "arm": arm, "message": message, "rating": rating})
    return rows


def audit(judge, batch, first):
    """Rate each row's first findings of a batch from `rated`, and return the file."""
    judge(batch)
    lines = [line for line in judge.table("findings") if line["order"] <= first]
    (batch.out / "ratings").mkdir(exist_ok=True)
    rows = [{"id": line["id"], "rating": "useful" if "GOOD" in line["text"] else "wrong"} for line in lines]
    return write_table(batch.out / "ratings/sam.tsv", rows or [{"id": "", "rating": ""}])
