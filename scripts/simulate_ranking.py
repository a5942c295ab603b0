"""Rankings with a known truth, from the draw on. `python scripts/simulate_ranking.py` prints the docs' figures."""

import random
from dataclasses import replace
from pathlib import Path

from samepoint.analysis.by_matching.ranking import rank
from samepoint.analysis.by_matching.sample import take_sample
from samepoint.analysis.evidence import Evidence, Source
from samepoint.labelling.draw import NO_DRAW, draw_reviews
from samepoint.labelling.items import in_turns
from samepoint.labelling.labels import Labels
from samepoint.records import NOT_SAME, SAME, UNRELATED, Cell, Finding, JudgedCell, Outcome, Pair, Thread
from samepoint.settings import Settings

SETTINGS = Settings(batch=Path(), scope="all")
THREADS, RECALL, NOISE = range(1, 6), 0.4, range(5)
TRUE_F1 = 2 * 3 * RECALL / (3 + 3 * RECALL + 2)
SLIPS, SECOND_OPINIONS_SLIPS, FLATTERY = 0.05, 0.15, 0.35


def review(rng, task, arm, size, ease, slips, flattery):
    """The judged cell, its true labels, and whether a second opinion disputes it."""
    caught = [k for k in range(size) if rng.random() < ease]
    findings = len(caught) + rng.choice(NOISE)
    truth = {(k, place) for place, k in enumerate(caught)}

    def opinion(slips, flattery):
        said = {edge for edge in sorted(truth) if rng.random() >= slips}
        spare = [k for k in range(size) if k not in caught]
        if spare and findings > len(caught) and rng.random() < slips + flattery:
            said.add((spare[0], len(caught)))
        return said

    said, name = opinion(slips, flattery), f"{task}-{arm}"
    edges = [(k, n) for k in range(size) for n in range(findings)]
    pairs = [Pair(f"{name}-{k}-{n}", k, n, False, "", None, "", None, "", "") for k, n in edges]
    threads, found = tuple(Thread(k, "", None, "") for k in range(size)), (Finding("", None, "", ""),) * findings
    unlocated = None, False, "none", (), (), threads, found, "", (), 5, None, None, "", 0
    cell = Cell(Path(name), str(task), arm, "m", 1, size, findings, *unlocated)
    outcomes = [Outcome(SAME if edge in said else UNRELATED) for edge in edges]
    labels = {pair.id: SAME if edge in truth else NOT_SAME for pair, edge in zip(pairs, edges, strict=True)}
    disputed = len(opinion(SECOND_OPINIONS_SLIPS, 0)) != len(said)
    return JudgedCell(cell, tuple(zip(pairs, outcomes, strict=True))), labels, disputed


def evidence(seed, rows, tasks, labelled=0, slips=0.0, flattery=0.0):
    """Equal rows, of which the judge flatters r0."""
    rng, made = random.Random(seed), []
    for task in range(tasks):
        size, ease = rng.choice(THREADS), rng.betavariate(4 * RECALL, 4 - 4 * RECALL)
        made += [review(rng, task, f"r{row}", size, ease, slips, 0 if row else flattery) for row in range(rows)]
    drawable = [(judged.cell, [pair for pair, _ in judged.pairs]) for judged, _, _ in made if judged.pairs]
    draw = draw_reviews({judged.cell.name: flag for judged, _, flag in made}, seed, labelled, "all", NO_DRAW)
    truth = {name: label for _, labels, _ in made for name, label in labels.items()}
    given = {
        pair.id: truth[pair.id]
        for _, pairs in in_turns(drawable, draw.reviews.disputed, seed, labelled)
        for pair in pairs
    }
    return Evidence(
        [Source(None, [judged for judged, _, _ in made], Labels(given), draw)], replace(SETTINGS, seed=seed)
    )


def ranked(found):
    return rank(found, take_sample(found), list(found.by_row))


def simulate(runs, rows, tasks, **more):
    covered, own, differences, separated, flattered = [], [], [], [], []
    for seed in range(runs):
        ranking = ranked(evidence(seed, rows, tasks, **more))
        inside = {
            one.row.arm: lo <= TRUE_F1 <= hi for one in ranking.rows for _, lo, hi in [one.figures[ranking.measure]]
        }
        covered += inside.values()
        own.append(inside["r0"])
        differences += [duel.lo <= 0 <= duel.hi for duel in ranking.contrasts]
        separated.append(any(duel.separated for duel in ranking.contrasts))
        flattered.append(any(duel.separated and duel.row.arm == "r0" for duel in ranking.contrasts))
    shares = {"coverage": covered, "r0 coverage": own, "difference coverage": differences}
    shares |= {"any separated": separated, "r0 better": flattered}
    return {name: round(sum(hits) / len(hits), 3) for name, hits in shares.items()}


CASES = {
    "a right judge, 2 rows, 30 tasks": {"rows": 2, "tasks": 30},
    "a right judge, 12 rows, 30 tasks": {"rows": 12, "tasks": 30},
    "flattery, no labels, 50 tasks": {"rows": 2, "tasks": 50, "slips": SLIPS, "flattery": FLATTERY},
    "flattery, 10 reviews, 50 tasks": {"rows": 2, "tasks": 50, "labelled": 10, "slips": SLIPS, "flattery": FLATTERY},
    "flattery alone, 15 reviews, 8 rows, 400 tasks": {"rows": 8, "tasks": 400, "labelled": 15, "flattery": FLATTERY},
}

if __name__ == "__main__":
    for title, case in CASES.items():
        print(title, simulate(2000 if case["tasks"] < 100 else 300, **case), flush=True)
