"""Kept HTTP sessions, one for each account and site."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from tools.job import Job
from tools.portal import Portal


class ApiSessions:
    @asynccontextmanager
    async def open(self, job: Job) -> AsyncIterator[Portal]:
        raise NotImplementedError
        yield

    async def close(self) -> None:
        pass
