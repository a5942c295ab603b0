"""How fast to go, how long to wait, and when a judge is failing and not just a request."""

import asyncio
import contextlib
import random
from collections.abc import AsyncIterator

FIRST_BACKOFF = 0.5
RETRY_AFTER_CEILING = 60.0
ALIKE_IN_A_ROW = 3


def backoff(setbacks: int, retry_after: float | None) -> float:
    """Seconds to wait after so many failed attempts. Never less than the provider asks, up to the ceiling."""
    own: float = FIRST_BACKOFF * 2 ** min(setbacks - 1, 6) * random.uniform(0.5, 1.0)
    return own if retry_after is None else min(retry_after + min(own / 2, 4.0), RETRY_AFTER_CEILING)


class Throttle:
    """A limit on requests and on calls that falls when the provider says 429, and creeps back while it does not."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._limit = float(most)
        self._held = {"request": 0, "call": 0}
        self._released = asyncio.Event()
        self.replies = 0

    @contextlib.asynccontextmanager
    async def slot(self, kind: str) -> AsyncIterator[None]:
        while self._held[kind] >= int(self._limit):
            self._released.clear()
            await self._released.wait()
        self._held[kind] += 1
        try:
            yield
        finally:
            self._held[kind] -= 1
            self._released.set()

    def throttled(self) -> None:
        """Called inside the refused call's slot: the provider is taking the others, and no more."""
        self._limit = max(1.0, min(self._limit, self._held["call"] - 1))

    def answered(self) -> None:
        self.replies += 1
        self._limit = min(self._most, self._limit + 0.5 / self._limit)


class Breaker:
    """Trips when three neighbours in the order of asking fail alike, and no later request has had a verdict.

    Failing requests retry and so finish late; by order of finishing, scattered ones would look like a run.
    """

    def __init__(self) -> None:
        self._failures: dict[int, str] = {}
        self._last_verdict = -1

    def succeeded(self, position: int) -> None:
        self._last_verdict = max(self._last_verdict, position)

    def trips(self, position: int, kind: str) -> bool:
        self._failures[position] = kind
        return any(
            all(self._failures.get(place) == kind for place in range(first, first + ALIKE_IN_A_ROW))
            for first in range(max(position - ALIKE_IN_A_ROW, self._last_verdict) + 1, position + 1)
        )
