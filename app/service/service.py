"""What the HTTP API and the console share: the workshop, and the way in for tickets."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from app.intake import arrivals_of
from app.service.logged_tickets import LogSettings
from app.settings import Settings, load
from app.store.tickets import add_tickets
from app.workshop import Workshop, open_workshop
from domain.ticket import Ticket


class Service:
    """Run store functions through `database.read` and `database.write`. Call `wake` after making work due."""

    def __init__(self, workshop: Workshop) -> None:
        self.workshop = workshop
        self.settings = workshop.settings
        self.database = workshop.database
        self.catalog = workshop.catalog
        self.log_settings = load(LogSettings)
        self.work_is_due = asyncio.Event()

    async def accept(self, tickets: Sequence[Ticket]) -> int:
        """Stores all of them durably, or raises `Conflict` and stores none. Gives the number of new ones."""
        arrivals = await asyncio.to_thread(arrivals_of, self.catalog, tickets)
        added = await self.database.write(add_tickets, arrivals)
        self.wake()
        return added

    def wake(self) -> None:
        """Only saves time: workers also look for due tickets by themselves."""
        self.work_is_due.set()


@asynccontextmanager
async def open_service(settings: Settings, *, with_worker: bool = True) -> AsyncIterator[Service]:
    async with open_workshop(settings) as workshop:
        service = Service(workshop)
        if not with_worker:
            yield service
            return
        from app.service.worker import working

        async with working(service):
            yield service
