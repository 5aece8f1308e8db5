"""`parkmend recover`: one attempt at each ticket of a file, with no server."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable, Sequence

from app.catalog import Catalog
from app.recovery import attempt
from app.settings import Settings
from app.store.tickets import add_tickets
from app.workshop import Workshop, open_workshop
from domain.errors import BadInput, Requeue, Stop
from domain.outcome import Reason, Result
from domain.ticket import Ticket

MAX_SITES_AT_ONCE = 32
# Another process, or another site's repair, gives no signal when it is done.
REQUEUE_SECONDS = 0.2


async def recover_all(
    settings: Settings, tickets: Sequence[Ticket], report: Callable[[Result], None]
) -> None:
    catalog = Catalog(settings)
    zones, needs_browser = _check_before_sending(catalog, tickets)
    async with open_workshop(settings, catalog) as workshop:
        if needs_browser:
            await workshop.browsers.start()
        await workshop.database.write(add_tickets, tickets, zones)
        by_site: dict[tuple[str, str], deque[Ticket]] = defaultdict(deque)
        for ticket in {ticket.ticket_id: ticket for ticket in tickets}.values():
            by_site[ticket.vendor, ticket.site].append(ticket)
        room = asyncio.Semaphore(MAX_SITES_AT_ONCE)
        await asyncio.gather(*(_work_through(workshop, queue, room, report) for queue in by_site.values()))
        await workshop.proposals.send_due()


def _check_before_sending(
    catalog: Catalog, tickets: Sequence[Ticket]
) -> tuple[dict[tuple[str, str], str], bool]:
    zones, needs_browser = {}, False
    for ticket in {(t.vendor, t.site, t.coupon): t for t in tickets}.values():
        try:
            job = catalog.job(ticket)
        except Stop as stop:
            if stop.reason is Reason.NO_ACCOUNT:
                raise BadInput(str(stop)) from None
            continue
        zones[ticket.vendor, ticket.site] = job.site.zone
        needs_browser |= job.baseline.system_type == "browser"
    return zones, needs_browser


async def _work_through(
    workshop: Workshop, queue: deque[Ticket], room: asyncio.Semaphore, report: Callable[[Result], None]
) -> None:
    async with room:
        while queue:
            try:
                report(await attempt(workshop, queue[0]))
                queue.popleft()
            except Requeue:
                await asyncio.sleep(REQUEUE_SECONDS)
