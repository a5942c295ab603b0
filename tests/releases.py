"""An old release and a new one, for the tests of their difference."""

from batches import reviewed

WIDE = {"scope": "all", "ask": "review", "baseline": "old"}


def twins(tasks, arms=("old", "new"), **more):
    return [row for t in range(tasks) for arm in arms for row in reviewed(t, arm, range(1 + t % 2), 1, **more)]


def only(summary, treatment="new"):
    (difference,) = [entry for entry in summary["differences"] if entry["treatment"] == treatment]
    return difference
