"""A worker: the queue of sites, and the chores that keep it fed."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import timedelta
from functools import partial
from time import monotonic

import httpx

from app.service.drain import Drainer
from app.service.log_reader import read_logs
from app.service.notices import Notices, NoticeSettings
from app.service.outages import outlast_outage
from app.service.queue import SiteQueue, running_dbos
from app.service.rounds import Rounds, RoundSettings
from app.service.seller import Seller, SellerSettings
from app.service.service import Service
from app.service.upkeep import Retention, expire_overdue, forget, reload_files, show_life
from app.settings import load
from app.store.database import UNAVAILABLE
from app.store.workers import report_gone
from app.telemetry.logs import log_events, logging_faults

GRACE = timedelta(seconds=25)
_LOOK_EVERY_SECONDS = 0.3
_LONGEST_REST_SECONDS = 2
Chore = Callable[[], Awaitable[object]]


@asynccontextmanager
async def working(service: Service) -> AsyncIterator[None]:
    database, workshop = service.database, service.workshop
    workshop.on_walked = log_events
    async with AsyncExitStack() as stack:
        client = await stack.enter_async_context(httpx.AsyncClient())
        seller = Seller(load(SellerSettings), database, client)
        notices = Notices(load(NoticeSettings), database, client)
        retention, round_settings = load(Retention), load(RoundSettings)
        await reload_files(service)
        await _start_browser_if_needed(service)
        stack.push_async_callback(_sign_off, service)
        queue = await outlast_outage(
            "start", lambda: stack.enter_async_context(_joined(service, seller, round_settings))
        )

        async def follow_files() -> None:
            if await reload_files(service):
                await outlast_outage("follow_files", queue.register)

        destinations = {
            "calls_back": bool(seller.settings.callback_url),
            "tells": bool(notices.settings.notify_url),
        }
        chores: list[tuple[str, float, Chore]] = [
            ("show_life", 5, partial(show_life, service)),
            ("free_abandoned", 2, queue.free_abandoned),
            ("follow_files", 1, follow_files),
            ("expire_overdue", 1, partial(expire_overdue, service)),
            ("send_callbacks", 0.5, seller.send_callbacks),
            ("send_notices", 1, notices.send_due),
            ("send_proposals", 10, workshop.proposals.send_due),
            ("forget", 600, partial(forget, service, retention, **destinations)),
            ("prune_queue", 600, queue.prune),
        ]
        if service.log_settings.datadog_query:
            chores.append(("read_logs", 0.5, partial(read_logs, service, client)))
        tasks = [asyncio.create_task(_repeat(*chore)) for chore in chores]
        tasks.append(asyncio.create_task(_feed(service, queue)))
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)


@asynccontextmanager
async def _joined(service: Service, seller: Seller, settings: RoundSettings) -> AsyncIterator[SiteQueue]:
    await show_life(service)  # First, or another worker would take over this one's first turns.
    queue, rounds = SiteQueue(service, Drainer(service.workshop, seller)), Rounds(settings, service.workshop)
    async with running_dbos(service.database), AsyncExitStack() as stack:
        stack.push_async_callback(rounds.stop)
        stack.push_async_callback(queue.finish, GRACE)
        await queue.register()
        await rounds.register()
        yield queue


async def _repeat(name: str, seconds: float, chore: Chore) -> None:
    while True:
        async with logging_faults(name):
            await chore()
        await asyncio.sleep(seconds)


async def _feed(service: Service, queue: SiteQueue) -> None:
    while True:
        service.work_is_due.clear()
        began = monotonic()
        async with logging_faults("enqueue_due"):
            await queue.enqueue_due()
        # However often it is woken, looking for work leaves most of the time to doing it.
        await asyncio.sleep(min(4 * (monotonic() - began), _LONGEST_REST_SECONDS))
        with suppress(TimeoutError):
            async with asyncio.timeout(_LOOK_EVERY_SECONDS):
                await service.work_is_due.wait()


async def _start_browser_if_needed(service: Service) -> None:
    """So that a missing Chromium stops the start, and not each ticket."""
    if any(baseline.system_type == "browser" for baseline in service.catalog.loaded()):
        await service.workshop.browsers.start()


async def _sign_off(service: Service) -> None:
    with suppress(*UNAVAILABLE):
        await service.database.write(report_gone)
