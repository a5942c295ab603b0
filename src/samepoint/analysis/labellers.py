"""How well people agree with each other, which is the most that can be asked of a judge."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from samepoint.labelling.labels import Labels
from samepoint.records import SAME
from samepoint.stats.agreement import kappa
from samepoint.storage.marks import THREE_PLACES, Count


@dataclass(frozen=True)
class Labellers:
    """Both kappas are of `same point` against the rest, on the pairs that two or more people labelled."""

    names: list[str]
    shared_pairs: Count
    kappa: Annotated[float | None, THREE_PLACES]
    judge_kappa: Annotated[float | None, THREE_PLACES]
    ties: list[str]


def compare_labellers(labels: Labels, verdicts: Mapping[str, str | None]) -> Labellers | None:
    if len(labels.people) < 2:
        return None
    both = [
        (pair, first[pair] == SAME, second[pair] == SAME)
        for first, second in itertools.combinations(labels.people.values(), 2)
        for pair in first.keys() & second.keys()
    ]
    judged = [(said, verdicts[pair] == SAME) for pair, *two in both if verdicts.get(pair) for said in two]
    return Labellers(
        names=list(labels.people),
        shared_pairs=len({pair for pair, _, _ in both}),
        kappa=kappa([first for _, first, _ in both], [second for _, _, second in both]),
        judge_kappa=kappa([said for said, _ in judged], [verdict for _, verdict in judged]),
        ties=list(labels.decided.ties),
    )
