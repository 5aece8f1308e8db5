"""A worker's chores: its files, deadlines, its sign of life, and forgetting."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from pydantic import Field

from app.recovery import turn_away
from app.service.outages import outlast_outage
from app.service.service import Service
from app.settings import Section
from app.store.due import overdue_tickets
from app.store.news import forget_news
from app.store.pruning import prune
from app.store.schedule import ACCOUNT_TROUBLE, BASELINE_TROUBLE, wake_tickets
from app.store.tables import tickets
from app.store.workers import report_alive
from app.telemetry.logs import log
from domain.errors import Requeue, Stop
from domain.outcome import Reason

_NEWS_WITH_NO_DESTINATION = timedelta(hours=1)


class Retention(Section):
    keep_evidence_days: float = Field(30, gt=0, le=36_500)
    keep_plates_days: float = Field(90, gt=0, le=36_500)


async def reload_files(service: Service) -> bool:
    """Wakes the tickets that a changed file may help. At the start, every file counts as changed."""
    catalog = service.catalog
    changed = await asyncio.to_thread(catalog.refresh)
    for path in changed:
        if problem := catalog.problems.get(path):
            log.error("file_broken", detail=f"{problem}. The last good version, if any, stays in use.")
            continue
        log.info("file_read", file=str(path))
        await outlast_outage("wake_tickets", partial(_wake_tickets_of, service, path))
    return bool(changed)


async def _wake_tickets_of(service: Service, path: Path) -> None:
    if path == service.settings.accounts:
        await service.database.write(wake_tickets, ACCOUNT_TROUBLE)
    else:
        in_shadow = path.stem in service.workshop.limits.shadow_vendors
        reasons = (*BASELINE_TROUBLE, *(() if in_shadow else (Reason.SHADOW_MODE,)))
        await service.database.write(wake_tickets, reasons, vendor=path.stem)


async def expire_overdue(service: Service) -> None:
    """Here and not in a site's turn, so that a hanging site does not hold a refund up."""
    for ticket_id in await service.database.read(overdue_tickets):
        with suppress(Requeue):
            stop = Stop(Reason.DEADLINE_PASSED, "The deadline passed.")
            result = await service.database.write(turn_away, ticket_id, stop)
            log.info("attempt_ended", step="end", **result.model_dump(include={"ticket_id", "outcome"}))


async def show_life(service: Service) -> None:
    pool, problems = service.workshop.browsers, list(service.catalog.problems.values())
    await service.database.write(
        report_alive, browsers=pool.in_use, browser_limit=pool.limit, problems=problems
    )


async def forget(service: Service, retention: Retention, *, calls_back: bool, tells: bool) -> None:
    evidence, plates = (
        timedelta(days=retention.keep_evidence_days),
        timedelta(days=retention.keep_plates_days),
    )
    while await service.database.write(prune, evidence=evidence, plates=plates):
        await asyncio.sleep(0.1)
    for has_destination, column in ((calls_back, tickets.c.callback_at), (tells, tickets.c.tell_at)):
        if not has_destination:
            await service.database.write(forget_news, column, datetime.now(UTC) - _NEWS_WITH_NO_DESTINATION)
