"""Everything that one process needs to walk portals, opened and closed together."""

import asyncio
import hashlib
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import timedelta

from agents.context import Context
from agents.ledger import Ledger
from agents.route import Route
from app.catalog import Catalog
from app.limits import Limits
from app.model_access import ModelAccess
from app.proposals import Proposals
from app.settings import Settings, load
from app.store.database import Database
from app.telemetry.spans import open_tracer
from tools.api.sessions import ApiSessions
from tools.browser.pool import BrowserPool
from tools.calls import origin_of
from tools.job import Job, Mode, Tracer
from tools.portal import Way


def login_of(job: Job) -> str:
    """The same for entries of the accounts file that are one login at one portal."""
    name = job.account.fields.get("username", job.account.key)
    return hashlib.sha256(f"{origin_of(job.site.url)}\n{name}".encode()).hexdigest()[:32]


class Workshop:
    def __init__(self, settings: Settings, catalog: Catalog, database: Database) -> None:
        self.settings = settings
        self.catalog = catalog
        self.database = database
        self.limits = load(Limits)
        self.span: Tracer = open_tracer()
        self.on_walked: Callable[[Job], None] = lambda job: None  # The service logs each attempt's events.
        self.browsers = BrowserPool(executable=settings.browser, limit=settings.max_browsers)
        self.api = ApiSessions()
        self.models = ModelAccess(settings, database, self.browsers)
        self.proposals = Proposals(settings, database, catalog)
        self._accounts: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def account_lock(self, job: Job) -> asyncio.Lock:
        """One user at a time. Take it before the car, and the car before a browser."""
        return self._accounts[login_of(job)]

    def ways(self, job: Job) -> list[Way]:
        ways: list[Way] = [self.api.open] if job.baseline.system_type == "api" else []
        if job.baseline.has_browser_steps(job.ticket.site):
            ways += [self.browsers.open] if job.mode is Mode.CAPTURE else self.models.browser_ways(job)
        return ways

    def context(self, job: Job, ledger: Ledger) -> Context:
        job.span = self.span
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
