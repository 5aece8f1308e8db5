"""Chromium, its kept sessions, and the cap on tickets in it."""

import asyncio
import os
from collections import Counter
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import psutil
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Playwright, async_playwright

from domain.errors import BadInput
from tools.browser.chromium import HOW_TO_INSTALL, find_chromium
from tools.browser.portal import BrowserPortal
from tools.browser.process import Chromium
from tools.browser.session import Session
from tools.calls import origin_of
from tools.job import Job
from tools.portal import Portal

MAX_IDLE_SESSIONS = 24
MAX_MEGABYTES = 900
# A page leaks a little with each load, so a session does not live for ever.
MAX_TICKETS_A_SESSION = 500
_WEIGH_EVERY = 50


def default_limit() -> int:
    """A ticket mostly waits for the portal, so a core serves several."""
    return max(1, min(4 * (os.cpu_count() or 1), int(psutil.virtual_memory().total / 500e6), 16))


class BrowserPool:
    def __init__(self, *, executable: Path | None, limit: int | None) -> None:
        self.limit = limit or default_limit()
        self.in_use = 0
        self._executable = executable
        self._room = asyncio.Semaphore(self.limit)
        self._starting = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._chromium: Chromium | None = None
        self._users: Counter[Chromium] = Counter()
        self._idle: dict[Hashable, Session] = {}  # By account, the longest unused first.
        self._served = 0

    async def start(self) -> None:
        await self._running()

    @asynccontextmanager
    async def open(self, job: Job) -> AsyncIterator[Portal]:
        async with self._slot():
            chromium = await self._running()
            self._users[chromium] += 1
            try:
                account = origin_of(job.site.url), job.account.fields.get("username", job.account.key)
                session = await self._take(chromium, account, job)
                try:
                    with BrowserPortal(job, session) as portal:
                        yield portal
                finally:
                    await self._put_back(chromium, account, session)
            finally:
                await self._let_go(chromium)

    @asynccontextmanager
    async def private_session(self, job: Job) -> AsyncIterator[tuple[Chromium, Session]]:
        """A browser that holds this ticket's context alone, for an agent to look into."""
        async with self._slot():
            chromium = await self._launch()
            try:
                session = await chromium.new_session(zone=job.site.zone)
                try:
                    yield chromium, session
                finally:
                    await session.close()
            finally:
                await chromium.close()

    async def close(self) -> None:
        for session in self._idle.values():
            await session.wire.close()
        self._idle.clear()
        for chromium in {*self._users, self._chromium}:
            if chromium:
                await chromium.close()
        if self._playwright:
            await self._playwright.stop()
        self._chromium = self._playwright = None

    @asynccontextmanager
    async def _slot(self) -> AsyncIterator[None]:
        async with self._room:
            self.in_use += 1
            try:
                yield
            finally:
                self.in_use -= 1

    async def _running(self) -> Chromium:
        async with self._starting:
            if not (self._chromium and self._chromium.browser.is_connected()):
                await self._retire()
                self._chromium = await self._launch()
            return self._chromium

    async def _launch(self) -> Chromium:
        executable = find_chromium(self._executable)
        if self._playwright:
            # This fails if the driver has died, and then a new one is started.
            with suppress(Exception):
                return await Chromium.launch(self._playwright, executable)
        self._playwright = await async_playwright().start()
        try:
            return await Chromium.launch(self._playwright, executable)
        except PlaywrightError as error:
            raise BadInput(
                f"{executable} does not start ({error.message.splitlines()[0]}); {HOW_TO_INSTALL}"
            ) from None

    async def _take(self, chromium: Chromium, account: Hashable, job: Job) -> Session:
        identity = job.site.url, job.baseline.digest, job.account.version, _own_login(job)
        if kept := self._idle.pop(account, None):
            if kept.identity == identity and not kept.broken:
                return kept
            await kept.close()
        session = await chromium.new_session(zone=job.site.zone)
        session.identity = identity
        return session

    async def _put_back(self, chromium: Chromium, account: Hashable, session: Session) -> None:
        session.tickets += 1
        worn = session.broken or session.tickets >= MAX_TICKETS_A_SESSION or session.wire.busy
        if worn or not session.home or chromium is not self._chromium or account in self._idle:
            await session.close()
            return
        self._idle[account] = session
        if len(self._idle) > MAX_IDLE_SESSIONS:
            await self._idle.pop(next(iter(self._idle))).close()

    async def _let_go(self, chromium: Chromium) -> None:
        self._served += 1
        if chromium is self._chromium and self._served % _WEIGH_EVERY == 0:
            with suppress(PlaywrightError):
                if await chromium.megabytes() > MAX_MEGABYTES and chromium is self._chromium:
                    await self._retire()
        self._users[chromium] -= 1
        if chromium is not self._chromium and not self._users[chromium]:
            del self._users[chromium]
            await chromium.close()

    async def _retire(self) -> None:
        """New tickets get a new browser. The old one closes after its last ticket."""
        old, sessions = self._chromium, list(self._idle.values())
        self._chromium, self._idle = None, {}
        for session in sessions:
            await session.close()
        if old and not self._users[old]:
            del self._users[old]
            await old.close()


def _own_login(job: Job) -> str:
    """Sites with one address and one account can still log in to different lots."""
    return job.ticket.site if job.baseline.is_own_step(job.ticket.site, "login") else ""
