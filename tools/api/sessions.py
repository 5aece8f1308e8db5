"""Kept HTTP sessions, one for each account and site."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from tools.job import Job
from tools.portal import Portal

if TYPE_CHECKING:
    from httpx import AsyncHTTPTransport

    from tools.api.wire import Session

MAX_IDLE_SESSIONS = 2000
MAX_IDLE_CONNECTIONS = 64


class ApiSessions:
    """A session is only cookies and tokens. All of them share one pool of connections."""

    def __init__(self, max_idle: int = MAX_IDLE_SESSIONS) -> None:
        self._max_idle = max_idle
        self._idle: dict[tuple[str, ...], Session] = {}  # The longest unused comes first.
        self._transport: AsyncHTTPTransport | None = None

    @asynccontextmanager
    async def open(self, job: Job) -> AsyncIterator[Portal]:
        # A run on browser baselines alone loads none of this.
        import httpx

        from tools.api.portal import ApiPortal
        from tools.api.wire import Session, Wire, codec_of

        api = job.baseline.api
        assert api, "the schema requires it of an API baseline"
        if self._transport is None:
            limits = httpx.Limits(max_connections=None, max_keepalive_connections=MAX_IDLE_CONNECTIONS)
            self._transport = httpx.AsyncHTTPTransport(limits=limits)
        key = (job.baseline.digest, job.ticket.site, job.account.key, job.account.version)
        session = self._idle.pop(key, None) or Session()
        try:
            yield ApiPortal(
                job, api, Wire(self._transport, session, codec_of(api.charset), api.timeout_seconds)
            )
        finally:
            if session.logged_in:
                self._idle[key] = session
            if len(self._idle) > self._max_idle:
                del self._idle[next(iter(self._idle))]

    async def close(self) -> None:
        self._idle.clear()
        if self._transport:
            await self._transport.aclose()
