"""Audits with a known truth. `python scripts/simulate_audit.py` prints the figures of docs/methods/audit.md."""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from invented import Shape, review

from samepoint.analysis.by_rating.audit import Audit, take_audit
from samepoint.analysis.by_rating.findings import list_findings
from samepoint.analysis.evidence import Evidence, Source
from samepoint.batch.finding_ids import identify
from samepoint.batch.scan import Batch
from samepoint.labelling.audit_items import audit_orders, finding_items
from samepoint.labelling.labels import Labels
from samepoint.labelling.ratings import Ratings
from samepoint.measures import USEFUL_PER_REVIEW, USEFUL_SHARE
from samepoint.records import NOT_USEFUL, USEFUL, Cell, Details, Finding, JudgedCell
from samepoint.settings import Settings

FINDINGS = range(7)  # in a review
REPEATED = 0.5  # the chance that a later rep says again what the first one said


class Case(NamedTuple):
    """Two rows that are truly equal."""

    right: float | None = None  # how often an opinion is; None for no opinions
    flattery: float = 0.0  # the share of r0's findings that the opinions call useful, whatever they are
    tasks: int = 50
    reps: int = 1
    overlap: float = 1.0  # the share of the tasks that each row reviews
    share: float = 0.5  # of findings that are useful
    rated: int = 30
    floods: float = 0.0  # the share of reviews with 40 more findings


def _reviews(
    rng: random.Random, opinions: random.Random, task: int, row: int, ease: float, case: Case
) -> Iterator[Cell]:
    def finding() -> Finding:
        is_useful, chance, is_flattered = rng.random() < ease, opinions.random(), opinions.random() < case.flattery
        rating = None
        if case.right is not None:
            says_useful = (is_useful == (chance < case.right)) or (is_flattered and row == 0)
            rating = USEFUL if says_useful else NOT_USEFUL
        text = f"{USEFUL if is_useful else 'wrong'} {rng.random()}"
        return Finding("", None, text, details=Details(rating))

    first = [finding() for _ in range(rng.choice(FINDINGS) + 40 * (rng.random() < case.floods))]
    for rep in range(1, case.reps + 1):
        findings = tuple(earlier if rep == 1 or rng.random() < REPEATED else finding() for earlier in first)
        cell = review(Shape(f"t{task}", f"r{row}", 0, len(findings)), [], set(), set()).judged.cell
        yield replace(cell, path=Path(f"{cell.name}-{rep}"), rep=rep, findings=findings)


def audit(seed: int, case: Case) -> Audit | None:
    """The opinions have a generator of their own, so that cases which differ only in them share their batches."""
    rng, opinions, cells = random.Random(seed), random.Random(-seed - 1_000_000), list[Cell]()
    for task in range(case.tasks):
        ease = rng.betavariate(4 * case.share, 4 - 4 * case.share)
        for row in (0, 1):
            if rng.random() < case.overlap:
                cells += _reviews(rng, opinions, task, row, ease, case)
    batch = Batch(Path(), tuple(cells), (), (), (), {})
    truth = {name: finding.text.split()[0] for own in identify(cells).values() for name, finding in own}
    asked = [item.ids[0] for item in finding_items(audit_orders(batch), case.rated)]
    ratings = Ratings({name: {"sam": truth[name]} for name in asked})
    source = Source(batch, [JudgedCell(cell, ()) for cell in cells], Labels(), None, ratings=ratings)
    evidence = Evidence([source], Settings(batch=Path()))
    return take_audit(evidence, list_findings(evidence))


def simulate(runs: int, case: Case) -> dict[str, float]:
    truths = {USEFUL_SHARE: case.share, USEFUL_PER_REVIEW: case.share * (fmean(FINDINGS) + 40 * case.floods)}
    seen: dict[str, list[float]] = defaultdict(list)
    for result in filter(None, (audit(seed, case) for seed in range(runs))):
        for measure, truth in truths.items():
            for _, lo, hi in (worth.placings[measure].figure for worth in result.rows):
                seen[f"{measure} covered"].append(lo is not None and hi is not None and lo <= truth <= hi)
                seen[f"{measure} width"].append((hi or 0) - (lo or 0))
            duels = [entry.duel for entry in result.contrasts if entry.measure is measure]
            seen[f"{measure}: r0 better"].append(any(duel.separated and duel.row.arm == "r0" for duel in duels))
    return {name: round(fmean(values), 3) for name, values in seen.items()}


CASES = {
    "no opinions": Case(),
    "a coin": Case(right=0.5),
    "right nine times in ten": Case(right=0.9),
    "flattery": Case(right=0.9, flattery=0.35),
    "flattery, no audit": Case(right=0.9, flattery=0.35, rated=0),
    "three reps": Case(right=0.9, flattery=0.35, reps=3),
    "different tasks": Case(right=0.9, flattery=0.35, overlap=0.6),
    "60 rated": Case(right=0.9, rated=60),
    "nearly all useful": Case(share=0.95),
    "nearly none useful": Case(share=0.05),
    "8 tasks": Case(tasks=8),
    "floods": Case(floods=0.03),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000, help="batches for each line")
    with ProcessPoolExecutor() as pool:
        for title, figures in zip(
            CASES, pool.map(partial(simulate, parser.parse_args().runs), CASES.values()), strict=True
        ):
            print(title, figures, flush=True)
