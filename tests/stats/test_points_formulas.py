"""A run's figures for points, against the same formulas in plain Python."""

import itertools
import math
import random
from collections import defaultdict
from statistics import fmean, variance
from typing import NamedTuple

import pytest
from batches import imported, write_table
from provider import PRICES
from scipy.stats import t as student

ARMS = {"ash": 0.7, "elm": 0.5, "oak": 0.4}  # each one's chance of making a point
GROUPER = {"points": "anthropic/house-grouper", **PRICES}


class Case(NamedTuple):
    tasks: int = 20
    rated: int = 0  # of each row's findings
    opinions: bool = True
    reps: int = 1
    missed: int = 0  # tasks that the last row did not review


CASES = {
    "opinions alone": Case(),
    "a partial audit": Case(rated=22, opinions=False, tasks=26),
    "a partial audit beside opinions": Case(rated=24),
    "a whole audit": Case(rated=1000),
    "reps": Case(rated=25, reps=2),
    "reps and opinions alone": Case(reps=2),
    "tasks that one row missed": Case(rated=22, missed=4),
}


def invent(case):
    """Some reviews make a point twice, and a second rep says some things in the words of the first."""
    rng, rows = random.Random(5), []
    for task in range(case.tasks):
        worths = [rng.choice([0.1, 0.9]) for _ in range(5)]
        for (arm, rate), rep in itertools.product(ARMS.items(), range(1, case.reps + 1)):
            if arm == "oak" and task < case.missed:
                continue
            made = [(k, n) for k in range(5) if rng.random() < rate for n in range(rng.choice([1, 1, 1, 2]))]
            rng.shuffle(made)
            review = {"task": f"t{task:02}", "arm": arm, "rep": rep, "message": "", "rating": ""}
            for point, number in made:
                words = f"[point {point}] {arm} {task} {number} {rng.randrange(rep)}"
                own = random.Random(words)
                is_good = own.random() < worths[point]
                opinion = "useful" if is_good == (own.random() < 0.8) else "wrong"
                rows.append(review | {"message": f"{words} {is_good}", "rating": opinion if case.opinions else ""})
            rows += [] if made else [review]
    return rows


class Audited(NamedTuple):
    values: dict  # by text
    errors: dict  # by text, of the sample


def audit_values(rows, sampled):
    def opinion(row):
        return {"useful": 1, "wrong": 0, "": 0.5}[row["rating"]]

    opinions = {arm: {r["message"]: opinion(r) for r in rows if r["arm"] == arm and r["message"]} for arm in ARMS}
    if not sampled:
        return {arm: Audited(own, {}) for arm, own in opinions.items()}
    samples = {arm: {text: text.endswith("True") for text in own if text in sampled} for arm, own in opinions.items()}
    centred = [
        (opinions[arm][text] - fmean(opinions[arm][other] for other in sample), y - fmean(sample.values()))
        for arm, sample in samples.items()
        for text, y in sample.items()
    ]
    spread = sum(x * x for x, _ in centred)
    slope = min(max(sum(x * y for x, y in centred) / spread, 0), 1) if spread else 0
    audited = {}
    for arm, own in opinions.items():
        base = fmean(y - slope * own[text] for text, y in samples[arm].items())
        errors = {text: y - base - slope * own[text] for text, y in samples[arm].items()}
        scale = len(own) / len(errors)
        audited[arm] = Audited(
            {text: base + slope * x + errors.get(text, 0) * scale for text, x in own.items()}, errors
        )
    return audited


def expected(rows, audited, counts, is_share):
    """`counts` gets the arms that made a point. Returns the figure and its interval."""
    tasks = sorted(set.intersection(*({row["task"] for row in rows if row["arm"] == arm} for arm in ARMS)))
    points = defaultdict(dict)
    for row in rows:
        if row["message"] and row["rep"] == 1 and row["task"] in tasks:
            points[row["task"], row["message"].partition("]")[0]].setdefault(row["arm"], row["message"])
    a, b, parts, wholes = {}, {}, dict.fromkeys(tasks, 0), dict.fromkeys(tasks, 0 if is_share else 1)
    for (task, _), leaders in points.items():
        for arm, text in leaders.items():
            a[text], b[text] = 1 / len(leaders), counts(set(leaders)) / len(leaders)
            parts[task] += b[text] * audited[arm].values[text]
            wholes[task] += a[text] * audited[arm].values[text] if is_share else 0
    theta = sum(parts.values()) / sum(wholes.values())
    c = {text: b[text] - theta * a[text] if is_share else b[text] for text in a}
    padding, size = 1, len(tasks)
    for values, errors in (own for own in audited.values() if own.errors):
        population, n = len(values), len(errors)
        k = population**2 * (1 - n / population) / n
        floor = fmean(c.get(text, 0) ** 2 for text in values) * (sum(e * e for e in errors.values()) + 1) / (n + 1)
        plain = fmean((c.get(text, 0) * e) ** 2 for text, e in errors.items())
        padding, size = padding + k * max(0, floor - plain), min(size, n)
    between = variance([(parts[task] - theta * wholes[task]) / fmean(wholes.values()) for task in tasks]) / len(tasks)
    half = student.ppf(0.975, size - 1) * math.sqrt(between + padding / sum(wholes.values()) ** 2)
    return [min(max(x, 0), 1 if is_share else math.inf) for x in (theta, theta - half, theta + half)]


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_every_figure_and_interval_is_what_the_formulas_give(judge, tmp_path, case):
    rows, sampled = invent(case), {}
    batch = imported(tmp_path / "b", None, rows)
    if case.rated:
        judge(batch)
        sampled = {
            line["text"]: line["id"] for line in judge.table("findings") if line["order"] <= case.rated * case.reps
        }
        (batch.out / "ratings").mkdir()
        ratings = [{"id": id, "rating": "useful" if text.endswith("True") else "wrong"} for text, id in sampled.items()]
        write_table(batch.out / "ratings/sam.tsv", ratings)
    points, audited = judge(batch, **GROUPER)["points"], audit_values(rows, sampled)
    assert (points["basis"], len(points["rows"]), len(points["teams"])) == ("audit" if case.rated else "opinion", 3, 3)
    for row in points["rows"]:
        own = {row["arm"]}
        for name, counts in (
            ("useful_found", own.issubset),
            ("useful_only", own.issuperset),
            ("useful_lost", own.issuperset),
        ):
            figures = expected(rows, audited, counts, is_share=name != "useful_only")
            assert [row[name], row[f"{name}_lo"], row[f"{name}_hi"]] == pytest.approx(figures, abs=1e-4), name
    for team in points["teams"]:
        two = {team["arm"], team["other_arm"]}
        figures = expected(rows, audited, lambda arms, two=two: bool(arms & two), is_share=True)
        assert [team["useful_found"], team["lo"], team["hi"]] == pytest.approx(figures, abs=1e-4)
