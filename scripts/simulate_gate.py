"""How often the gate passes a release with a known loss. `python scripts/simulate_gate.py` prints the docs' figures."""

import argparse
import random
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from invented import Invented, Shape, as_evidence, label_reviews, review

from samepoint.analysis.by_matching.sample import take_sample
from samepoint.analysis.by_rating.findings import Findings
from samepoint.analysis.difference.criterion import read_criteria
from samepoint.analysis.difference.measuring import measure_differences, measure_worst_cases
from samepoint.analysis.difference.record import Difference
from samepoint.analysis.evidence import Evidence
from samepoint.analysis.gate import check_gate
from samepoint.labelling.draw import NO_DRAW
from samepoint.settings import Settings

MARGIN, LOSS = -0.05, 0.0525
THREADS, NOISE = range(1, 6), range(5)
SLIPS, LABELLED_REVIEWS, LABELLED_PAIRS = 0.05, 10, 25
FLOOD = 50  # findings
SIZES = (3, 10, 20, 50, 100, 200)


class Loss(Enum):
    NONE = auto()
    RARE = auto()  # every catch of a few tasks
    THIN = auto()  # a few catches anywhere
    LARGEST = auto()  # as RARE, but only in the tasks with the most threads
    FLOOD = auto()  # no catch is lost, but a few reviews drown in findings


class Case(NamedTuple):
    loss: Loss
    measure: str = "recall"
    located: bool = False
    rerun: bool = False  # the treatment draws its catches anew, as a bot that is run again does
    labels: bool = False  # the judge then slips, on both arms alike
    recall: float = 0.6

    @property
    def size(self) -> float:
        """Threads and findings in a review of the baseline, on average."""
        return fmean(THREADS) * (1 + self.recall) + fmean(NOISE)

    @property
    def truth(self) -> float:
        """The baseline's figure."""
        return self.recall if self.measure == "recall" else 2 * fmean(THREADS) * self.recall / self.size


def _damaged(rng: random.Random, caught: list[int], findings: int, size: int, case: Case) -> tuple[list[int], int]:
    """The catches and the number of findings, after a loss that takes LOSS from the measure on average."""
    share = LOSS / case.truth
    if case.loss is Loss.THIN:
        return [k for k in caught if rng.random() >= share], findings
    if case.loss is Loss.RARE and rng.random() < share:
        return [], findings
    if case.loss is Loss.LARGEST and size == max(THREADS) and rng.random() < share * sum(THREADS) / size:
        return [], findings
    if case.loss is Loss.FLOOD and rng.random() < case.size * share / (1 - share) / FLOOD:
        return caught, findings + FLOOD
    return caught, findings


def _judged(rng: random.Random, shape: Shape, caught: list[int], case: Case) -> Invented:
    truth = {(k, place) for place, k in enumerate(caught)}
    slips = SLIPS if case.labels else 0
    said = {edge for edge in sorted(truth) if rng.random() >= slips}
    spare = [k for k in range(shape.threads) if k not in caught]
    if spare and shape.findings > len(caught) and rng.random() < slips:
        said.add((spare[0], len(caught)))
    edges = sorted(truth | said)  # the other pairs change no count
    if not edges and shape.findings and not case.located:
        edges = [(0, 0)]  # but a review needs one to be drawn
    return review(shape, edges, truth, said, case.located)


def _two_releases(rng: random.Random, task: str, case: Case) -> list[Invented]:
    size, ease = rng.choice(THREADS), rng.betavariate(4 * case.recall, 4 - 4 * case.recall)

    def run() -> tuple[list[int], int]:
        caught = [k for k in range(size) if rng.random() < ease]
        return caught, len(caught) + rng.choice(NOISE)

    before = run()
    after = _damaged(rng, *(run() if case.rerun else before), size, case)
    return [
        _judged(rng, Shape(task, arm, size, findings), caught, case)
        for arm, (caught, findings) in (("old", before), ("new", after))
    ]


def evidence(seed: int, n_tasks: int, case: Case) -> Evidence:
    rng = random.Random(f"{seed} {n_tasks}")
    reviews = [made for task in range(n_tasks) for made in _two_releases(rng, f"t{task}", case)]
    settings = Settings(batch=Path(), scope="credited" if case.located else "all", rank_by=case.measure, seed=seed)
    if not case.labels:
        return as_evidence(reviews, settings)
    if not case.located:
        return as_evidence(reviews, settings, *label_reviews(reviews, seed, LABELLED_REVIEWS))
    labels: dict[str, str] = {}
    for own in (reviews[::2], reviews[1::2]):
        pairs = [pair for made in own for pair in made.truth.items()]
        labels.update(rng.sample(pairs, min(LABELLED_PAIRS, len(pairs))))
    return as_evidence(reviews, settings, labels, replace(NO_DRAW, pairs=frozenset(labels)))


def differences(found: Evidence) -> tuple[list[Difference], list[Difference]]:
    """As they are, and had the treatment got nothing right."""
    arguments = found, take_sample(found), Findings({}, 0), "old", read_criteria(found.settings, {})
    return measure_differences(*arguments), measure_worst_cases(*arguments)


def passes(case: Case, runs: int, n_tasks: int) -> dict[str | float, float]:
    """The share of batches that each gate passes."""
    passed: dict[str | float, int] = {MARGIN: 0, "worse": 0}
    for seed in range(runs):
        measured = differences(evidence(seed, n_tasks, case))
        for gate in passed:
            passed[gate] += check_gate(*measured, gate).passed
    return {gate: times / runs for gate, times in passed.items()}


CASES = {
    "rare": Case(Loss.RARE),
    "rare, F1": Case(Loss.RARE, "f1"),
    "rare, by location": Case(Loss.RARE, located=True),
    "rare, labels": Case(Loss.RARE, labels=True),
    "thin": Case(Loss.THIN),
    "thin, run again, F1": Case(Loss.THIN, "f1", rerun=True),
    "thin, labels": Case(Loss.THIN, labels=True),
    "rare, low recall": Case(Loss.RARE, recall=0.3),
    "only the largest tasks": Case(Loss.LARGEST),
    "a flood, F1": Case(Loss.FLOOD, "f1"),
    "unchanged": Case(Loss.NONE),
    "unchanged, labels": Case(Loss.NONE, labels=True),
    "equal, run again, F1": Case(Loss.NONE, "f1", rerun=True),
    "equal, run again, F1, labels": Case(Loss.NONE, "f1", rerun=True, labels=True),
    "equal, run again, by location, labels": Case(Loss.NONE, located=True, rerun=True, labels=True),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000, help="batches for each figure")
    parser.add_argument("--tasks", type=int, nargs="+", default=SIZES)
    args = parser.parse_args()
    for measure in ("recall", "f1"):
        unchanged = differences(evidence(0, 5000, Case(Loss.NONE, measure)))
        needed = {margin: check_gate(*unchanged, margin).checks[0].tasks_needed for margin in (-0.1, -0.05, -0.02)}
        print(f"Tasks that an unchanged release needs in {measure}:", needed)
    print("Percent of batches, for these numbers of tasks:", *args.tasks)
    with ProcessPoolExecutor() as pool:
        for title, case in CASES.items():
            shares = list(pool.map(partial(passes, case, args.runs), args.tasks[::-1]))[::-1]
            print(f"{title}: gate={MARGIN} passes", *(f"{100 * share[MARGIN]:.1f}" for share in shares), flush=True)
            if case.loss is Loss.NONE:
                print(f"{title}: gate=worse fails", *(f"{100 * (1 - share['worse']):.1f}" for share in shares))


if __name__ == "__main__":
    main()
