"""Rankings with a known truth, from the draw on. `python scripts/simulate_ranking.py` prints the docs' figures."""

import random
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from invented import Edge, Invented, Shape, as_evidence, label_reviews, review

from samepoint.analysis.by_matching.ranking import Ranking, rank
from samepoint.analysis.by_matching.sample import take_sample
from samepoint.analysis.evidence import Evidence
from samepoint.settings import Settings

THREADS, RECALL, NOISE = range(1, 6), 0.4, range(5)
TRUE_F1 = 2 * 3 * RECALL / (3 + 3 * RECALL + 2)
SLIPS, SECOND_OPINIONS_SLIPS, FLATTERY = 0.05, 0.15, 0.35


class Case(NamedTuple):
    """Equal rows, of which the judge flatters r0."""

    rows: int
    tasks: int
    labelled: int = 0
    slips: float = 0.0
    flattery: float = 0.0


def _review(rng: random.Random, task: int, row: int, size: int, ease: float, case: Case) -> Invented:
    caught = [k for k in range(size) if rng.random() < ease]
    findings = len(caught) + rng.choice(NOISE)
    truth = {(k, place) for place, k in enumerate(caught)}

    def opinion(slips: float, flattery: float) -> set[Edge]:
        said = {edge for edge in sorted(truth) if rng.random() >= slips}
        spare = [k for k in range(size) if k not in caught]
        if spare and findings > len(caught) and rng.random() < slips + flattery:
            said.add((spare[0], len(caught)))
        return said

    said = opinion(case.slips, 0 if row else case.flattery)
    disputed = len(opinion(SECOND_OPINIONS_SLIPS, 0)) != len(said)
    edges = [(k, n) for k in range(size) for n in range(findings)]
    return review(Shape(str(task), f"r{row}", size, findings), edges, truth, said)._replace(disputed=disputed)


def evidence(seed: int, case: Case) -> Evidence:
    rng, made = random.Random(seed), []
    for task in range(case.tasks):
        size, ease = rng.choice(THREADS), rng.betavariate(4 * RECALL, 4 - 4 * RECALL)
        made += [_review(rng, task, row, size, ease, case) for row in range(case.rows)]
    return as_evidence(made, Settings(batch=Path(), scope="all", seed=seed), *label_reviews(made, seed, case.labelled))


def ranked(found: Evidence) -> Ranking:
    return rank(found, take_sample(found))


def simulate(runs: int, case: Case) -> dict[str, float]:
    hits: dict[str, list[bool]] = defaultdict(list)
    for seed in range(runs):
        ranking = ranked(evidence(seed, case))
        for standing in ranking.rows:
            _, lo, hi = standing.figures[ranking.measure]
            hits["coverage"].append(lo is not None and hi is not None and lo <= TRUE_F1 <= hi)
            if standing.row.arm == "r0":
                hits["r0 coverage"].append(hits["coverage"][-1])
        for duel in ranking.contrasts:
            hits["difference coverage"].append(duel.lo is None or duel.hi is None or duel.lo <= 0 <= duel.hi)
        hits["any separated"].append(any(duel.separated for duel in ranking.contrasts))
        hits["r0 better"].append(any(duel.separated and duel.row.arm == "r0" for duel in ranking.contrasts))
    return {name: round(fmean(events), 3) for name, events in hits.items()}


CASES = {
    "a right judge, 2 rows, 30 tasks": Case(rows=2, tasks=30),
    "a right judge, 12 rows, 30 tasks": Case(rows=12, tasks=30),
    "flattery, no labels, 50 tasks": Case(rows=2, tasks=50, slips=SLIPS, flattery=FLATTERY),
    "flattery, 10 reviews, 50 tasks": Case(rows=2, tasks=50, labelled=10, slips=SLIPS, flattery=FLATTERY),
    "flattery alone, 15 reviews, 8 rows, 400 tasks": Case(rows=8, tasks=400, labelled=15, flattery=FLATTERY),
}

if __name__ == "__main__":
    for title, case in CASES.items():
        print(title, simulate(2000 if case.tasks < 100 else 300, case), flush=True)
