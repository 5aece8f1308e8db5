"""`parkmend recover`: one attempt at each ticket of a file, with no server."""

import asyncio
import importlib
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Sequence
from datetime import timedelta
from functools import partial

from app.catalog import Catalog
from app.intake import arrivals_of
from app.settings import Settings
from app.store.database import UNAVAILABLE, cause_of
from app.store.tickets import add_tickets
from app.workshop import open_workshop
from domain.errors import BadInput, Requeue, Stop
from domain.outcome import Reason, Result
from domain.ticket import Ticket
from tools.browser.pool import MAX_IDLE_SESSIONS

MAX_SITES_AT_ONCE = MAX_IDLE_SESSIONS  # With more, sites would push each other's logins out.
# Another process, or another site's repair, gives no signal when it is done.
REQUEUE_SECONDS = 0.2
# A service on the same ledger takes over what this command leaves undone.
LEFT_TO_US = timedelta(minutes=2)


async def recover_all(
    settings: Settings, tickets: Sequence[Ticket], report: Callable[[Result], None], *, dry_run: bool = False
) -> None:
    catalog = Catalog(settings)
    needs_browser = _check_before_sending(catalog, tickets)
    by_site: dict[tuple[str, str], deque[Ticket]] = defaultdict(deque)
    for ticket in {ticket.ticket_id: ticket for ticket in tickets}.values():
        by_site[ticket.vendor, ticket.site].append(ticket)
    async with open_workshop(settings, catalog) as workshop:
        # LangGraph takes as long to import as Chromium takes to start, so they overlap.
        importing = asyncio.create_task(asyncio.to_thread(importlib.import_module, "app.recovery"))
        if needs_browser:
            await workshop.browsers.start()
        attempt = partial((await importing).attempt, workshop, dry_run=dry_run)
        room = asyncio.Semaphore(MAX_SITES_AT_ONCE)
        try:
            if not dry_run:
                await workshop.database.write(add_tickets, arrivals_of(catalog, tickets), wait=LEFT_TO_US)
            async with asyncio.TaskGroup() as sites:
                for queue in by_site.values():
                    sites.create_task(_work_through(attempt, queue, room, report))
        except* UNAVAILABLE as errors:
            cause = cause_of(errors.exceptions[0])
            raise BadInput(f"The database failed: {cause}. Run this again; nothing is sent twice.") from None
        if not dry_run:
            await workshop.proposals.send_due()


def _check_before_sending(catalog: Catalog, tickets: Sequence[Ticket]) -> bool:
    """Raises `BadInput` for a broken baseline or a missing account. Says whether a browser is needed."""
    needs_browser = False
    for ticket in {(t.vendor, t.site, t.coupon): t for t in tickets}.values():
        try:
            needs_browser |= catalog.job(ticket).baseline.system_type == "browser"
        except Stop as stop:
            if stop.reason is Reason.NO_ACCOUNT:
                raise BadInput(str(stop)) from None
    return needs_browser


async def _work_through(
    attempt: Callable[[Ticket], Awaitable[Result]],
    queue: deque[Ticket],
    room: asyncio.Semaphore,
    report: Callable[[Result], None],
) -> None:
    async with room:
        while queue:
            try:
                report(await attempt(queue[0]))
                queue.popleft()
            except Requeue:
                await asyncio.sleep(REQUEUE_SECONDS)
