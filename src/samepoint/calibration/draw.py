"""The random draw of pairs to label, and its record."""

from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path

from samepoint import files, schemas
from samepoint.batch.layout import DRAW_FILE
from samepoint.batch.pairs import pairs_in_scope
from samepoint.batch.scan import Batch

VERSION = "samepoint_draw.v1"


@dataclass(frozen=True)
class Draw:
    seed: int
    per_arm: int
    scope: str
    pairs: frozenset[str]
    population: frozenset[str]  # the credited pairs that it was drawn from
    awaited: frozenset[str]  # drawn pairs that the labels kept from before could not have covered

    def write(self, root: Path) -> None:
        record = {"schema_version": VERSION, "seed": self.seed, "per_arm": self.per_arm, "scope": self.scope}
        ids = {name: sorted(getattr(self, name)) for name in ("pairs", "population", "awaited")}
        files.write_json(root / DRAW_FILE, record | ids)


def read_draw(root: Path) -> Draw | None:
    path = root / DRAW_FILE
    if not path.exists():
        return None
    record = files.read_json(path)
    schemas.check_version(record, VERSION, path)
    lists = ("pairs", "population", "awaited")
    # The validator takes seconds over a large population, so it is shown a few ids of each list.
    if isinstance(record, dict):
        schemas.check("draw", {k: v[:5] if k in lists and isinstance(v, list) else v for k, v in record.items()}, path)
    else:
        raise files.Unreadable(path, "not a JSON object")
    return Draw(record["seed"], record["per_arm"], record["scope"], *(frozenset(map(str, record[k])) for k in lists))


def make_draw(batch: Batch, seed: int, per_arm: int, scope: str, labelled: Set[str], earlier: Draw | None) -> Draw:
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
