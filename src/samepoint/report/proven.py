"""The words for the proven differences that a headline leaves out, since it speaks only of the leader."""

from collections import defaultdict
from collections.abc import Iterable

from samepoint.analysis.duels import Duel
from samepoint.measures import Measure
from samepoint.records import Row
from samepoint.report.reasons import Namer
from samepoint.wording import listed

MOST_CLAUSES = 8


def beyond_the_leader(duels: Iterable[Duel], leader: Row | None, measure: Measure, name: Namer) -> list[str]:
    """`leader` is None where the headline makes no claim."""
    beaten = defaultdict(list)
    for duel in duels:
        if duel.separated and duel.row != leader:
            beaten[name(duel.row)].append(name(duel.other))
    beating = defaultdict(list)
    for winner, losers in beaten.items():
        beating[tuple(losers)].append(winner)
    clauses = [
        f"{listed(winners, 'and', 6)} {'are' if winners[1:] else 'is'} shown to beat {listed(losers, 'and', 6)}"
        for losers, winners in beating.items()
    ]
    if clauses[MOST_CLAUSES:]:
        clauses[MOST_CLAUSES:] = ["summary.json has the rest"]
    return [f"Among the others, in {measure.in_prose}, {'; '.join(clauses)}."] if clauses else []
