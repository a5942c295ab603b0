"""One finding for one thread."""

from collections.abc import Hashable, Sequence


def largest_matching(edges: Sequence[tuple[Hashable, Hashable]]) -> int:
    threads = {thread: index for index, thread in enumerate({thread for thread, _ in edges})}
    findings = {finding: index for index, finding in enumerate({finding for _, finding in edges})}
    if len(edges) in (len(threads), len(findings)):  # one side has no choice to make
        return min(len(threads), len(findings))

    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    ends = [threads[thread] for thread, _ in edges], [findings[finding] for _, finding in edges]
    return int((maximum_bipartite_matching(csr_array(([1] * len(edges), ends))) >= 0).sum())
