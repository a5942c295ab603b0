"""What is still to ask of each judge, once the journals and the cache have been consulted."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from samepoint.judging.cache import VerdictCache, rescue_folder
from samepoint.judging.journal import Entry
from samepoint.judging.order import Assignment
from samepoint.judging.panel import Asked
from samepoint.judging.prices import Prices
from samepoint.settings import Settings


@dataclass(frozen=True)
class Pending:
    member: Asked
    cache: VerdictCache
    from_cache: list[Entry]
    assignment: Assignment
    resting: set[str]

    @classmethod
    def of(cls, member: Asked, settings: Settings, run: str) -> "Pending":
        judge, history = member.judge, member.history
        cache = VerdictCache(settings.cache, judge, settings.batch)
        from_cache = list(cache.look_up(member.requests.keys() - history.verdicts.keys()).values())
        for entry in from_cache:
            history.add(entry, run)
        unknown = [key for key in member.requests if key not in history.verdicts]
        resting = {key for key in unknown if not settings.retry and history.rests(key, settings.max_tokens)}
        # Requests that went wrong before come last, where they cannot stop the others from being asked.
        unknown.sort(key=lambda key: (history.gave_no_verdict(key), history.had_setback(key)))
        submissions = history.open_submissions()
        assignment = Assignment(
            prices=Prices(judge, settings.price_in, settings.price_out, settings.max_tokens),
            requests=[member.requests[key] for key in unknown if key not in resting],
            submitted=frozenset(key for submission in submissions for key in submission.keys),
            collect=[submission.token for submission in submissions],
            journals=history.folder,
            rescue=rescue_folder(settings.cache, judge),
        )
        return cls(member, cache, from_cache, assignment, resting)

    def open_keys(self) -> set[str]:
        """Those that it was to ask and that have no verdict yet."""
        return {request.key for request in self.assignment.requests} - self.member.history.verdicts.keys()

    def narrowed_to(self, keys: Collection[str]) -> Assignment:
        return replace(self.assignment, requests=[one for one in self.assignment.requests if one.key in keys])
