"""An old release and a new one, for the tests of their difference."""

import random

from batches import put, reviewed, write_table
from github import PullRequest

import samepoint

WIDE = {"scope": "all", "ask": "review", "baseline": "old"}
TASKS = 20
PLACE = {"file": "src/a.py", "line": 5}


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


def saying(arm, text, tasks=range(TASKS), **more):
    return [{"task": f"t{task:02}", "arm": arm, "message": text, **more} for task in tasks]


def changed(rows, change, every=1):
    return [row | change(row) if number % every == 0 else row for number, row in enumerate(rows)]


def on_github(tmp_path, each_pull):
    pulls = [PullRequest(number) for number in range(60)]
    for pull in pulls:
        each_pull(pull)
    put(tmp_path / "records.json", [record for pull in pulls for record in pull.records])
    samepoint.import_github(files=tmp_path / "records.json", out=tmp_path / "b")
    return tmp_path / "b"
