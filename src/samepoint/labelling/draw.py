"""The random draw of what to label, and its record. A draw only grows, so no label stops counting."""

from collections import defaultdict
from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from samepoint.batch.layout import DRAW_FILE
from samepoint.batch.pairs import pairs_in_scope
from samepoint.batch.scan import Batch
from samepoint.settings import Scope
from samepoint.storage import files, stored
from samepoint.storage.marks import Count


@dataclass(frozen=True)
class ReviewDraw:
    """The order of the reviews follows from the seed and from which were disputed when they were first seen."""

    seed: int
    per_row: Count
    scope: Scope
    disputed: dict[str, bool]  # by cell name


@dataclass(frozen=True)
class Draw:
    """_judged/draw.json. Version 1 has pairs only, drawn with one seed."""

    seed: int
    per_arm: Count
    scope: Scope
    pairs: frozenset[str]
    population: frozenset[str]  # the credited pairs that it was drawn from
    awaited: frozenset[str]  # drawn pairs that the labels kept from before could not have covered
    rounds: dict[int, Count] = field(default_factory=dict)  # the largest per_arm of each seed
    reviews: ReviewDraw | None = None
    latest: Literal["pairs", "reviews"] = "pairs"
    schema_version: Literal["samepoint_draw.v1", "samepoint_draw.v2"] = "samepoint_draw.v2"


NO_DRAW = Draw(0, 0, "credited", frozenset(), frozenset(), frozenset())


def read_draw(root: Path) -> Draw | None:
    return stored.read(Draw, root / DRAW_FILE) if (root / DRAW_FILE).exists() else None


def draw_pairs(
    batch: Batch, seed: int, per_arm: int, scope: Scope, labelled: Set[str], earlier: Draw
) -> tuple[Draw, set[str]]:
    """Each row's first pairs by a hash of the seed and the id. Also returns those that this sheet is to hold."""
    strata = defaultdict(list)
    for cell in batch.cells:
        for pair in pairs_in_scope(cell, scope):
            if not pair.problem:
                strata[cell.row, pair.credited].append(pair.id)

    def first(seed: int, number: int) -> set[str]:
        return {
            name
            for ids in strata.values()
            for name in sorted(ids, key=lambda name: files.digest([seed, name]))[:number]
        }

    rounds = {}
    if earlier.per_arm:  # version 1 has no rounds, only its one seed
        rounds = {earlier.seed: earlier.per_arm} | earlier.rounds
    rounds[seed] = max(per_arm, rounds.get(seed, 0))
    drawn = {name for round_seed, number in rounds.items() for name in first(round_seed, number)}
    population = {name for (_, credited), ids in strata.items() if credited for name in ids}
    covered = earlier.population - earlier.awaited
    awaited = (drawn & population) - covered - set(labelled) if labelled else set()
    draw = Draw(
        seed=seed,
        per_arm=rounds[seed],
        scope=scope,
        pairs=frozenset(drawn),
        population=frozenset(population),
        awaited=frozenset(awaited),
        rounds=rounds,
        reviews=earlier.reviews,
    )
    return draw, first(seed, per_arm) | awaited


def draw_reviews(disputed: Mapping[str, bool], seed: int, per_row: int, scope: Scope, earlier: Draw) -> Draw:
    reviews = ReviewDraw(seed, per_row, scope, dict(sorted(disputed.items())))
    return replace(earlier, reviews=reviews, latest="reviews", schema_version="samepoint_draw.v2")
