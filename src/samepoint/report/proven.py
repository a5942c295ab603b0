"""The words for the proven differences that a headline leaves out, since it speaks only of the leader."""

from collections import defaultdict
from collections.abc import Iterable

from samepoint.analysis.duels import Duel
from samepoint.measures import Measure
from samepoint.records import Row
from samepoint.report.reasons import Namer
from samepoint.wording import count, listed

MOST_WINNERS = 8


def beyond_the_leader(duels: Iterable[Duel], leader: Row | None, measure: Measure, name: Namer) -> list[str]:
    """`leader` is None where the headline makes no claim."""
    beaten = defaultdict(list)
    for duel in duels:
        if duel.separated and duel.row != leader:
            beaten[name(duel.row)].append(name(duel.other))
    clauses = [f"{winner} is shown to beat {listed(losers, 'and', 6)}" for winner, losers in beaten.items()]
    if rest := clauses[MOST_WINNERS:]:
        clauses[MOST_WINNERS:] = [f"summary.json has the wins of {count(len(rest), 'more reviewer')}"]
    return [f"Among the others, in {measure.in_prose}, {'; '.join(clauses)}."] if clauses else []
