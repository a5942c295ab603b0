"""One finding for one thread."""

from collections.abc import Hashable, Sequence
from functools import lru_cache


def largest_matching(edges: Sequence[tuple[Hashable, Hashable]]) -> int:
    threads: dict[Hashable, int] = {}
    findings: dict[Hashable, int] = {}
    rows = tuple([threads.setdefault(thread, len(threads)) for thread, _ in edges])
    columns = tuple([findings.setdefault(finding, len(findings)) for _, finding in edges])
    if len(edges) in (len(threads), len(findings)):  # one side has no choice to make
        return min(len(threads), len(findings))
    return _largest(rows, columns)


@lru_cache(maxsize=4096)  # once they are numbered, most reviews have one of a few shapes
def _largest(rows: tuple[int, ...], columns: tuple[int, ...]) -> int:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    return int((maximum_bipartite_matching(csr_array(([1] * len(rows), (rows, columns)))) >= 0).sum())
