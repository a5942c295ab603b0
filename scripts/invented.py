"""Judged reviews with a known truth, held in memory, for the simulations."""

from collections.abc import Sequence, Set
from pathlib import Path
from typing import NamedTuple

from samepoint.analysis.evidence import Evidence, Source
from samepoint.batch.scan import Batch
from samepoint.labelling.answers import Decided
from samepoint.labelling.draw import NO_DRAW, Draw, draw_reviews
from samepoint.labelling.items import in_turns
from samepoint.labelling.labels import Labels
from samepoint.records import NOT_SAME, SAME, UNRELATED, Cell, Finding, JudgedCell, Outcome, Pair, Thread
from samepoint.settings import Settings

Edge = tuple[int, int]  # the numbers of a thread and of a finding

_OUTCOMES = {True: Outcome(SAME), False: Outcome(UNRELATED)}


class Invented(NamedTuple):
    judged: JudgedCell
    truth: dict[str, str]  # each pair's right label
    disputed: bool = False


class Shape(NamedTuple):
    task: str
    arm: str
    threads: int
    findings: int


def review(shape: Shape, edges: Sequence[Edge], truth: Set[Edge], said: Set[Edge], located: bool = False) -> Invented:
    """`edges` are its pairs. Of those, `truth` make the same point, and `said` are the judge's."""
    name = f"{shape.task}-{shape.arm}"
    file, line = ("a.py", 1) if located else ("", None)  # with none, a review by location would count as unseen
    pairs = tuple(Pair(f"{name}-{k}-{n}", k, n, located, file, line, file, line, "", "") for k, n in edges)
    cell = Cell(
        path=Path(name),
        task=shape.task,
        arm=shape.arm,
        model="m",
        rep=1,
        n_threads=shape.threads,
        n_findings=shape.findings,
        recall=round(len(pairs) / shape.threads, 3) if located else None,
        parse_error=False,
        locations="lines" if located else "none",
        credited=pairs if located else (),
        cuts=(),
        threads=tuple(Thread(k, file, line, "") for k in range(shape.threads)),
        findings=(Finding(file, line, ""),) * shape.findings,
        gold_name="",
        attributes=(),
        window=5,
        model_resolved=None,
        harness_version=None,
        digest="",
        graded_at=0,
    )
    outcomes = [_OUTCOMES[edge in said] for edge in edges]
    labels = {pair.id: SAME if edge in truth else NOT_SAME for pair, edge in zip(pairs, edges, strict=True)}
    return Invented(JudgedCell(cell, tuple(zip(pairs, outcomes, strict=True))), labels)


def label_reviews(reviews: Sequence[Invented], seed: int, per_row: int) -> tuple[dict[str, str], Draw]:
    """The right labels of the reviews that the product's own draw asks for."""
    disputed = {made.judged.cell.name: made.disputed for made in reviews}
    drawable = [(made.judged.cell, [pair for pair, _ in made.judged.pairs]) for made in reviews if made.judged.pairs]
    truth = {name: label for made in reviews for name, label in made.truth.items()}
    labels = {pair.id: truth[pair.id] for _, pairs in in_turns(drawable, disputed, seed, per_row) for pair in pairs}
    return labels, draw_reviews(disputed, seed, per_row, "all", NO_DRAW)


def as_evidence(
    reviews: Sequence[Invented], settings: Settings, labels: dict[str, str] | None = None, draw: Draw | None = None
) -> Evidence:
    cells = [made.judged for made in reviews]
    batch = Batch(Path(), tuple(judged.cell for judged in cells), (), (), (), {})
    return Evidence([Source(batch, cells, Labels(Decided(labels or {})), draw)], settings)
