"""For hundreds of runs: a private browser and its MCP server pass from one ticket to the next.

Starting the two is most of a run's cost. Each ticket still has a context of its own, alone in its browser.
"""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from copy import copy
from unittest.mock import patch

from playwright.async_api import Browser

from agents.guided import portal
from tools.browser.pool import BrowserPool
from tools.browser.process import Chromium
from tools.browser.session import Session
from tools.job import Job
from tools.mcp.link import McpLink, open_link


@asynccontextmanager
async def kept_warm(browsers: BrowserPool) -> AsyncIterator[None]:
    """A kept browser keeps its place in the pool."""
    idle: list[Chromium] = []
    links: dict[Browser, McpLink] = {}
    launch = browsers.private_session

    @asynccontextmanager
    async def private_session(job: Job) -> AsyncIterator[tuple[Chromium, Session]]:
        if idle:
            chromium = idle.pop()
            session = await chromium.new_session(zone=job.site.zone)
        else:
            chromium, session = await kept.enter_async_context(launch(job))
        try:
            yield chromium, session
        finally:
            await session.close()
            idle.append(chromium)

    @asynccontextmanager
    async def link(job: Job, browser: Browser, seconds: float) -> AsyncIterator[McpLink]:
        if browser not in links:
            links[browser] = await kept.enter_async_context(open_link(job, browser, seconds))
        lent = copy(links[browser])
        lent.job, lent.seconds = job, seconds
        yield lent

    async with AsyncExitStack() as kept:
        with (
            patch.object(browsers, "private_session", private_session),
            patch.object(portal, "open_link", link),
        ):
            yield
