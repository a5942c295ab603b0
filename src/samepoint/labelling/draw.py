"""The random draw of pairs to label, and its record."""

from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from samepoint import files, stored
from samepoint.batch.layout import DRAW_FILE
from samepoint.batch.pairs import pairs_in_scope
from samepoint.batch.scan import Batch
from samepoint.settings import Scope
from samepoint.stored import Count


@dataclass(frozen=True)
class Draw:
    """_judged/draw.json."""

    seed: int
    per_arm: Count
    scope: Scope
    pairs: frozenset[str]
    population: frozenset[str]  # the credited pairs that it was drawn from
    awaited: frozenset[str]  # drawn pairs that the labels kept from before could not have covered
    schema_version: Literal["samepoint_draw.v1"] = "samepoint_draw.v1"


def read_draw(root: Path) -> Draw | None:
    return stored.read(Draw, root / DRAW_FILE) if (root / DRAW_FILE).exists() else None


def make_draw(batch: Batch, seed: int, per_arm: int, scope: Scope, labelled: Set[str], earlier: Draw | None) -> Draw:
    """Each row's first pairs by a hash of the seed and the id, so a larger `per_arm` gives a superset."""
    strata = defaultdict(list)
    for cell in batch.cells:
        for pair in pairs_in_scope(cell, scope):
            if not pair.problem:
                strata[cell.row, pair.credited].append(pair.id)
    drawn = {
        name for ids in strata.values() for name in sorted(ids, key=lambda name: files.digest([seed, name]))[:per_arm]
    }
    population = {name for (_, credited), ids in strata.items() if credited for name in ids}
    covered = earlier.population - earlier.awaited if earlier else frozenset()
    awaited = (drawn & population) - covered - set(labelled) if labelled else set()
    return Draw(seed, per_arm, scope, frozenset(drawn), frozenset(population), frozenset(awaited))
