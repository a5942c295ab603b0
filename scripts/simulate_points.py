"""Points and months with a known truth. Run this to print the figures of docs/methods/points.md."""

import argparse
import math
import random
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from invented import Shape, review

from samepoint.analysis.by_rating.findings import list_findings
from samepoint.analysis.by_rating.points.additions import add_up
from samepoint.analysis.by_rating.points.dropping import BEARABLE_LOSS
from samepoint.analysis.changes import doubts_about_changes
from samepoint.analysis.evidence import Evidence, Source
from samepoint.batch.finding_ids import identify
from samepoint.batch.scan import Batch
from samepoint.doubts import DoubtKind
from samepoint.judging.requests import Subject
from samepoint.labelling.audit_items import audit_orders, finding_items
from samepoint.labelling.labels import Labels
from samepoint.labelling.ratings import Ratings
from samepoint.records import NOT_USEFUL, USEFUL, Details, Finding, FindingPlace, JudgedCell, Outcome
from samepoint.settings import Settings

PROBLEMS = range(13)  # that a reviewer could speak of, in a pull request


class Kind(NamedTuple):
    """Of problem."""

    share: float
    useful: float
    noticed: float  # by the most talkative row; the quietest has a third of that


KINDS = (Kind(0.3, 0.7, 0.9), Kind(0.7, 0.4, 0.3))  # the obvious ones, and the others


class Case(NamedTuple):
    rows: int = 3
    tasks: int = 50
    right: float | None = None  # how often an opinion is; None for no opinions
    misgrouped: float = 0.0  # the share of findings that are put in a wrong point, or in one of their own
    rated: int = 30
    latest: int = 0  # tasks in the latest month
    fall: float = 0.0  # the share of r0's useful findings that are wrong in that month


def _chance(row: int, kind: Kind, case: Case) -> float:
    return kind.noticed * (1 - 2 / 3 * row / (case.rows - 1))


def _useful_points(case: Case, by: set[int], not_by: set[int]) -> float:
    """In a review, those that some of `by` make and none of `not_by`."""

    def silent(rows: set[int], kind: Kind) -> float:
        return math.prod(1 - _chance(row, kind, case) for row in rows)

    return fmean(PROBLEMS) * sum(k.share * k.useful * (1 - silent(by, k)) * silent(not_by, k) for k in KINDS)


def _evidence(seed: int, case: Case) -> Evidence:
    rng, cells, grouped = random.Random(seed), [], dict[Subject, Outcome]()
    for task in range(case.tasks):
        kinds = rng.choices(KINDS, [kind.share for kind in KINDS], k=rng.choice(PROBLEMS))
        problems = [(kind, rng.random() < kind.useful) for kind in kinds]
        for row in range(case.rows):
            said = [point for point, (kind, _) in enumerate(problems) if rng.random() < _chance(row, kind, case)]
            fall = case.fall if row == 0 and task < case.latest else 0.0
            findings = [
                _finding(rng, n, problems[point][1] and rng.random() >= fall, case) for n, point in enumerate(said)
            ]
            cell = review(Shape(f"t{task}", f"r{row}", 0, len(findings)), [], set(), set()).judged.cell
            cells.append(replace(cell, findings=tuple(findings)))
            for number, point in enumerate(said):
                astray = rng.choice([rng.randrange(len(problems)), 100 * (row + 1) + number])
                put_in = astray if rng.random() < case.misgrouped else point
                grouped[FindingPlace(cell.name, number)] = Outcome(str(put_in), "")
    batch = Batch(Path(), tuple(cells), (), (), (), {})
    truth = {name: finding.text.split()[0] for own in identify(cells).values() for name, finding in own}
    asked = [item.ids[0] for item in finding_items(audit_orders(batch), case.rated)]
    ratings = Ratings({name: {"sam": truth[name]} for name in asked})
    source = Source(batch, [JudgedCell(cell, ()) for cell in cells], Labels(), None, ratings=ratings, grouped=grouped)
    days = {f"t{task}": date(2026, 12 if task < case.latest else 11, 1) for task in range(case.tasks)}
    return Evidence([source], Settings(batch=Path(), points="local/words", days=days))


def _finding(rng: random.Random, number: int, is_useful: bool, case: Case) -> Finding:
    rating = None if case.right is None else USEFUL if is_useful == (rng.random() < case.right) else NOT_USEFUL
    return Finding(
        "", None, f"{USEFUL if is_useful else 'wrong'} {rng.random()}", number=number, details=Details(rating)
    )


def simulate_points(runs: int, case: Case) -> dict[str, float]:
    every, wrongly_dropped = set(range(case.rows)), []
    seen: dict[tuple[str, str], list[tuple[bool, float]]] = defaultdict(list)  # whether covered, and the width
    in_all = _useful_points(case, every, set())
    for seed in range(runs):
        evidence = _evidence(seed, case)
        additions = add_up(evidence, list_findings(evidence))
        assert additions and additions.dropping
        for own in additions.rows:
            row = {int(own.row.arm[1:])}
            found, only = _useful_points(case, row, set()) / in_all, _useful_points(case, row, every - row)
            for name, truth, (_, lo, hi) in (("found", found, own.useful_found), ("only", only, own.useful_only)):
                seen[name, own.row.arm].append(((lo or 0) <= truth <= (hi or 0), (hi or 0) - (lo or 0)))
        gone = {int(row.arm[1:]) for row in additions.dropping.can_go}
        wrongly_dropped.append(_useful_points(case, gone, every - gone) / in_all > BEARABLE_LOSS)
    figures = {"wrongly dropped": fmean(wrongly_dropped)}
    for name in ("found", "only"):
        rows = [own for (measure, _), own in seen.items() if measure == name]
        covered = [fmean(is_covered for is_covered, _ in own) for own in rows]
        figures |= {f"{name} covered": fmean(covered), f"{name} worst row": min(covered)}
        figures[f"{name} width"] = fmean(width for own in rows for _, width in own)
    return {name: round(value, 3) for name, value in figures.items()}


def simulate_change(runs: int, case: Case) -> dict[str, float]:
    def is_raised(evidence: Evidence) -> bool:
        findings = list_findings(evidence)
        additions = add_up(evidence, findings)
        doubts = [*doubts_about_changes(evidence, findings.by_row, []), *(additions.doubts if additions else ())]
        return any(doubt.kind is DoubtKind.CHANGED for doubt in doubts)

    return {"changed": round(fmean(is_raised(_evidence(seed, case)) for seed in range(runs)), 3)}


def simulate(runs: int, case: Case) -> dict[str, float]:
    return simulate_change(runs, case) if case.latest else simulate_points(runs, case)


CASES = [
    *(Case(rows, tasks, right) for rows in (3, 12) for tasks, right in ((50, None), (50, 0.9), (300, None))),
    *(Case(rows, right=0.9, misgrouped=0.1) for rows in (3, 12)),
    *(Case(rows, 60, right=0.9, rated=0, latest=latest) for rows in (3, 12) for latest in (3, 20)),
    *(Case(rows, 60, latest=30) for rows in (3, 12)),
    Case(3, 60, right=0.9, rated=0, latest=20, fall=0.75),
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400, help="batches for each line")
    with ProcessPoolExecutor() as pool:
        for case, figures in zip(CASES, pool.map(partial(simulate, parser.parse_args().runs), CASES), strict=True):
            print(case, figures, flush=True)
