"""Chromium, its kept sessions, and the cap on tickets in it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from tools.job import Job
from tools.portal import Portal


class BrowserPool:
    def __init__(self, *, executable: Path | None, limit: int | None) -> None:
        self.limit = limit or 4
        self.in_use = 0

    async def start(self) -> None:
        pass

    @asynccontextmanager
    async def open(self, job: Job) -> AsyncIterator[Portal]:
        raise NotImplementedError
        yield

    async def close(self) -> None:
        pass
