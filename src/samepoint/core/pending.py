"""What is still to ask of each model, once the journals and the cache have been consulted."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from samepoint.judging.asked import Asked
from samepoint.judging.cache import VerdictCache, rescue_folder
from samepoint.judging.duties import Duty
from samepoint.judging.identity import has_several_models
from samepoint.judging.journal import Entry
from samepoint.judging.order import Assignment
from samepoint.judging.prices import Prices
from samepoint.judging.requests import Subject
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
        prices = Prices(judge, settings.price_in, settings.price_out, settings.max_tokens, has_several_models(settings))
        resting = {key for key in unknown if not settings.retry and history.rests(key, prices.limit(key))}
        # Requests that went wrong before come last, where they cannot stop the others from being asked.
        unknown.sort(key=lambda key: (history.gave_no_verdict(key), history.had_setback(key)))
        submissions = history.open_submissions()
        assignment = Assignment(
            prices=_learnt(prices, member) if unknown else prices,
            requests=[member.requests[key] for key in unknown if key not in resting],
            submitted=frozenset(key for submission in submissions for key in submission.keys),
            collect=[submission.token for submission in submissions],
            journals=history.folder,
            rescue=rescue_folder(settings.cache, judge),
        )
        return cls(member, cache, from_cache, assignment, resting)

    def open_keys(self) -> set[str]:
        """Those that it was to ask and that have no answer yet."""
        return {request.key for request in self.assignment.requests} - self.member.history.verdicts.keys()

    def rest(self) -> Assignment:
        """What is still open after the jobs, priced by their replies too."""
        rest = self.narrowed_to(self.open_keys())
        return replace(rest, submitted=frozenset(), prices=_learnt(rest.prices, self.member))

    def narrowed_to(self, keys: Collection[str]) -> Assignment:
        return replace(self.assignment, requests=[one for one in self.assignment.requests if one.key in keys])


def _learnt(prices: Prices, member: Asked) -> Prices:
    return prices.learning_from(member.history.verdicts.values(), member.requests)


def count_subjects(pending: Sequence[Pending], keys: Sequence[Collection[str]]) -> Counter[Duty]:
    """The pairs and findings that these requests would answer. `keys` has a set for each of `pending`."""
    return +Counter({duty: len(own) for duty, own in _subjects(pending, keys).items()})


def count_distinct(pending: Sequence[Pending], keys: Sequence[Collection[str]]) -> Counter[Duty]:
    """The same, with those that read alike counted once."""
    # A hosted judge may be shown more, and so tell more apart. It comes last, and stands for its duty.
    readers = {one.member.judge.duty: one.member for one in sorted(pending, key=lambda one: one.member.judge.hosted)}
    return +Counter(
        {duty: len(set(map(readers[duty].content_of, own))) for duty, own in _subjects(pending, keys).items()}
    )


def _subjects(pending: Sequence[Pending], keys: Sequence[Collection[str]]) -> dict[Duty, set[Subject]]:
    subjects: dict[Duty, set[Subject]] = defaultdict(set)
    for member, wanted in zip((one.member for one in pending), keys, strict=True):
        if wanted:
            subjects[member.judge.duty] |= {subject for subject, slot in member.slots.items() if slot.key in wanted}
    return subjects


def in_words(subjects: Counter[Duty], adjective: str = "") -> str:
    """Such as `3 open pairs and 1 open finding`."""
    return " and ".join(duty.counted(number, adjective) for duty, number in subjects.items())
