"""The ways of reaching a portal, cheapest first."""

from collections.abc import Sequence
from contextlib import AsyncExitStack

from tools.job import Job
from tools.portal import Portal, Way


class Route:
    """Opens one way at a time, when a step first needs it."""

    def __init__(self, job: Job, ways: Sequence[Way]) -> None:
        self._job = job
        self._ways = list(ways)
        self._stack = AsyncExitStack()
        self._portal: Portal | None = None

    async def portal(self) -> Portal:
        if self._portal is None:
            self._portal = await self._stack.enter_async_context(self._ways[0](self._job))
        return self._portal

    async def advance(self) -> bool:
        """Gives up the present way, if there is another."""
        if len(self._ways) == 1:
            return False
        await self.close()
        del self._ways[0]
        return True

    async def close(self) -> None:
        self._portal = None
        await self._stack.aclose()
