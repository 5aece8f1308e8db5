"""Works through one site's due tickets, for one turn."""

import asyncio
from collections import defaultdict
from contextlib import nullcontext
from time import monotonic
from typing import Any

from sqlalchemy import Row

from app.recovery import attempt, turn_away
from app.service.seller import Seller
from app.service.surplus import recheck
from app.store.database import UNAVAILABLE
from app.store.due import due_tickets, postpone_site
from app.store.tickets import ticket_of
from app.store.verdicts import was_sent
from app.telemetry.logs import log
from app.workshop import Workshop
from domain.errors import Requeue, Stop
from domain.outcome import Reason, Result

TURN_SECONDS = 5  # Then the site goes to the back of the queue.
BREAK_AFTER = 3  # Tickets in a row that found the site down.
_MAX_REQUEUES = 3
_REQUEUE_SECONDS = 0.2


class Drainer:
    def __init__(self, workshop: Workshop, seller: Seller) -> None:
        self._workshop = workshop
        self._database = workshop.database
        self._seller = seller
        self._failures: dict[tuple[str, str], list[Result]] = defaultdict(list)
        # Vendors whose last attempt found no site. However many they are, they share half of the browsers.
        self._ailing: set[str] = set()
        self._sick_bay = asyncio.Semaphore(max(workshop.browsers.limit // 2, 1))
        self.stopping = False

    async def drain(self, vendor: str, site: str, *, in_browser: bool) -> None:
        turn_ends, requeues = monotonic() + TURN_SECONDS, 0
        while due := await self._database.read(due_tickets, vendor, site):
            for ticket in due:
                if self.stopping or monotonic() > turn_ends or requeues >= _MAX_REQUEUES:
                    return
                try:
                    async with self._sick_bay if in_browser and vendor in self._ailing else nullcontext():
                        result = await self._work_on(ticket)
                except Requeue:
                    requeues += 1
                    await asyncio.sleep(_REQUEUE_SECONDS)
                    continue
                if result and await self._trips_breaker(vendor, site, result):
                    return

    async def _work_on(self, ticket: Row[Any]) -> Result | None:
        if ticket.final:
            await recheck(self._workshop, ticket)
            return None
        try:
            if ticket.quiet_until and not await self._database.read(was_sent, ticket.ticket_id):
                await self._seller.refuse_unless_owed(ticket)
            result = await attempt(self._workshop, ticket_of(ticket))
        except Stop as stop:
            result = await self._database.write(turn_away, ticket.ticket_id, stop)
        except (Requeue, *UNAVAILABLE):
            raise
        except Exception as error:
            # Left due, it would be first in every turn, and stop its whole site.
            log.error("own_fault", ticket_id=ticket.ticket_id, exc_info=error)
            fault = Stop(Reason.AGENT_FAULT, f"parkmend itself failed ({type(error).__name__}).")
            result = await self._database.write(turn_away, ticket.ticket_id, fault)
        told = result.model_dump(include={"ticket_id", "outcome", "reason_code", "seconds", "cost_usd"})
        log.info("attempt_ended", vendor=ticket.vendor, site=ticket.site, step="end", **told)
        return result

    async def _trips_breaker(self, vendor: str, site: str, result: Result) -> bool:
        if result.reason_code != Reason.SITE_DOWN:
            self._failures.pop((vendor, site), None)
            self._ailing.discard(vendor)
            return False
        self._ailing.add(vendor)
        self._failures[vendor, site].append(result)
        if len(self._failures[vendor, site]) < BREAK_AFTER:
            return False
        last = self._failures.pop((vendor, site))[-1]
        postponed = await self._database.write(postpone_site, vendor, site, like=last)
        log.warning("breaker_opened", vendor=vendor, site=site, tickets=postponed, until=last.next_attempt_at)
        return True
