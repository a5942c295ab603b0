"""Batches with a known truth. `python scripts/simulate_location.py` prints the figures of docs/methods/location.md."""

import numpy as np

from samepoint.stats.correction import Credit, correct

TASKS, REPS, LABELS = 26, 3, 25
TRUE_RECALL, CHANCE_CREDIT = 0.2, 0.15

# For each arm: how often a true catch is confirmed, and how often a chance credit is.
JUDGES = {
    "good": ((0.97, 0.03), (0.97, 0.03)),
    "poor": ((0.75, 0.25), (0.75, 0.25)),
    "one-sided": ((0.9, 0.05), (0.97, 0.35)),
}


def simulate(rng, judge):
    """Two arms with the same true recall. For each: the corrected figures, and the judge's own."""
    threads, ease = rng.integers(2, 8, TASKS), rng.beta(2, 2 / TRUE_RECALL - 2, TASKS)
    tasks = np.repeat(np.arange(TASKS), threads * REPS)
    for confirms, excuses in judge:
        caught = rng.random(tasks.size) < ease[tasks]
        credited = np.flatnonzero(caught | (rng.random(tasks.size) < CHANCE_CREDIT / (1 - TRUE_RECALL)))
        said = rng.random(tasks.size) < np.where(caught, confirms, excuses)
        sample = set(rng.choice(credited, LABELS, replace=False))
        credits = [
            Credit(tasks[n], 1 / (REPS * threads[tasks[n]]), bool(said[n]), bool(caught[n]) if n in sample else None)
            for n in credited
        ]
        yield correct(credits, TASKS), correct([one._replace(label=None, stratum=None) for one in credits], TASKS)


def coverage(judge, runs):
    rng, hits = np.random.default_rng(1), []
    for _ in range(runs):
        (baseline, raw_baseline), (treatment, raw_treatment) = simulate(rng, judge)
        lo, hi = treatment.estimate().share_interval()
        differences = [one.estimate().interval() for one in (treatment - baseline, raw_treatment - raw_baseline)]
        hits.append([lo <= TRUE_RECALL <= hi, *(low <= 0 <= high for low, high in differences)])
    return dict(zip(("recall", "difference", "raw difference"), np.mean(hits, axis=0).tolist(), strict=True))


def false_wins(runs):
    rng, wins = np.random.default_rng(2), []
    for _ in range(runs):
        (baseline, raw_baseline), (treatment, raw_treatment) = simulate(rng, JUDGES["one-sided"])
        difference, raw_lo = treatment - baseline, (raw_treatment - raw_baseline).estimate().interval()[0]
        wins.append([difference.estimate().interval()[0] > 0, raw_lo > 0])
    return dict(zip(("corrected", "raw"), np.mean(wins, axis=0).tolist(), strict=True))


if __name__ == "__main__":
    for name, rates in JUDGES.items():
        print(f"coverage, {name} judge: {coverage(rates, 4000)}")
    print(f"A gain is shown, with no true effect: {false_wins(4000)}")
