"""Everything that one process needs to walk portals, opened and closed together."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import timedelta

from agents.context import Context
from agents.ledger import Ledger
from agents.route import Route
from app.catalog import Catalog
from app.model_access import ModelAccess
from app.proposals import Proposals
from app.settings import Settings
from app.store.database import Database
from tools.api.sessions import ApiSessions
from tools.browser.pool import BrowserPool
from tools.calls import origin_of
from tools.job import Job, Mode
from tools.portal import Way


class Workshop:
    def __init__(self, settings: Settings, catalog: Catalog, database: Database) -> None:
        self.settings = settings
        self.catalog = catalog
        self.database = database
        self.browsers = BrowserPool(executable=settings.browser, limit=settings.max_browsers)
        self.api = ApiSessions()
        self.models = ModelAccess(settings, database, self.browsers)
        self.proposals = Proposals(settings, database, catalog)
        self._accounts: dict[tuple[str, str], asyncio.Lock] = defaultdict(asyncio.Lock)

    def account_lock(self, job: Job) -> asyncio.Lock:
        """One user at a time. Take it before the car, and the car before a browser."""
        return self._accounts[origin_of(job.site.url), job.account.fields.get("username", job.account.key)]

    def ways(self, job: Job) -> list[Way]:
        ways: list[Way] = [self.api.open] if job.baseline.system_type == "api" else []
        if job.baseline.has_browser_steps(job.ticket.site):
            ways += [self.browsers.open] if job.mode is Mode.CAPTURE else self.models.browser_ways(job)
        return ways

    def context(self, job: Job, ledger: Ledger) -> Context:
        return Context(
            job,
            Route(job, self.ways(job)),
            ledger,
            proposer=self.proposals,
            consultant=self.models.consultant(job),
            read_pause=timedelta(seconds=self.settings.read_pause_seconds),
        )


@asynccontextmanager
async def open_workshop(settings: Settings, catalog: Catalog | None = None) -> AsyncIterator[Workshop]:
    async with AsyncExitStack() as stack:
        catalog = catalog or Catalog(settings)
        database = Database(settings)
        stack.callback(database.close)
        workshop = Workshop(settings, catalog, database)
        stack.push_async_callback(workshop.browsers.close)
        stack.push_async_callback(workshop.api.close)
        yield workshop
