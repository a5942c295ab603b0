"""The cap: reserve an attempt's worst case before it is sent, and settle when its cost is known."""

import asyncio


class Budget:
    def __init__(self, cap: float | None) -> None:
        self._left = float("inf") if cap is None else cap
        self._open = 0
        self._closed = False
        self._settled = asyncio.Event()

    def deduct(self, spent: float) -> None:
        self._left -= spent

    def try_reserve(self, worst: float) -> bool:
        if worst > max(self._left, 0):
            return False
        self.commit(worst)
        return True

    def commit(self, worst: float) -> None:
        """Reserve for an attempt that is already under way, whether or not it fits."""
        self._left -= worst
        self._open += 1

    async def reserve(self, worst: float) -> bool:
        """False only when the attempt does not fit and nothing in flight could make room."""
        while not self.try_reserve(worst):
            if not await self.room_may_have_come():
                return False
        return True

    async def room_may_have_come(self) -> bool:
        """Waits until an attempt is settled. False at once if none will be."""
        if self._closed or not self._open:
            return False
        self._settled.clear()
        await self._settled.wait()
        return True

    def close(self) -> None:
        """After a halt, a provider's batch is not collected, so nothing may wait for it to be settled."""
        self._closed = True
        self._settled.set()

    def settle(self, worst: float, cost: float | None) -> None:
        """An unknown cost keeps its reservation."""
        self._left += 0 if cost is None else worst - cost
        self._open -= 1
        self._settled.set()
