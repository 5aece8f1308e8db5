"""Reads the site again after a logged ticket was applied, since the batch may have applied it as well."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, select

from agents.scratch_ledger import ScratchLedger
from agents.steps.search import fresh_read
from app.store.accounts import refuse_if_stopped, stop_account
from app.store.leases import UPDATE_TICKET
from app.store.ledger import standing_of
from app.store.overlays import load_overlays
from app.store.pauses import refuse_if_paused
from app.store.schedule import LATEST
from app.store.tables import intents
from app.store.tickets import ticket_of
from app.store.timeline import add_events
from app.workshop import Workshop
from domain.errors import BadInput, SessionExpired, Stop
from domain.events import Event
from domain.history import Row as SiteRow
from domain.history import added_rows, claim_rows, names_another
from domain.intent import IntentState
from domain.outcome import Outcome, Reason
from tools.job import Job, Mode


async def recheck(workshop: Workshop, ticket: Row[Any]) -> None:
    """The outcome is final and stays. A surplus lists the ticket for review, and tells people."""
    database, now = workshop.database, datetime.now(UTC)
    # Put off first, so that whatever goes wrong here is not repeated at once, nor for ever.
    await database.write(_change, ticket, recheck_at=now + LATEST if now < ticket.deadline else None)
    try:
        job = workshop.catalog.job(ticket_of(ticket), Mode.REHEARSE)
    except (Stop, BadInput):
        return
    try:
        await database.read(_prepare, job)
        async with workshop.account_lock(job):
            read = await _read(workshop, job)
    except Stop as stop:
        if stop.reason is Reason.LOGIN_REJECTED:
            await database.write(stop_account, job.account)
        if stop.reason.outcome is not Outcome.WAITING or stop.reason is Reason.CAR_NOT_FOUND:
            await database.write(_end, ticket, "recheck_failed", job.redact(str(stop)))
        return
    await database.write(_judge, ticket, job, read["rows"], read["visit"])


def _prepare(connection: Connection, job: Job) -> None:
    refuse_if_paused(connection, job.ticket.vendor, job.ticket.site, job.account.key)
    refuse_if_stopped(connection, job.account)
    load_overlays(connection, job)


async def _read(workshop: Workshop, job: Job, *, again: bool = False) -> dict[str, Any]:
    context = workshop.context(job, ScratchLedger())
    try:
        try:
            job.step = "login"
            await (await context.route.portal()).login(again=again)
            job.step = "search"
            return await fresh_read(context)
        finally:
            await context.route.close()
    except SessionExpired:
        if again:
            raise
    return await _read(workshop, job, again=True)


def _judge(connection: Connection, ticket: Row[Any], job: Job, rows: list[SiteRow], visit: str) -> None:
    verified = select(intents).filter_by(ticket_id=ticket.ticket_id, state=IntentState.VERIFIED)
    ours = connection.execute(verified.order_by(intents.c.id.desc())).first()
    if ours is None or (ours.visit and visit and ours.visit != visit):
        return _end(connection, ticket, "recheck_failed", "The car is on another visit now.")
    added = added_rows([row for row in rows if not names_another(row, ticket.ticket_id)], ours.keys_before)
    later = [c for c in standing_of(connection, ticket, job.coupon.label).others if c.at > ours.opened_at]
    greedy = job.ticket.model_copy(update={"quantity": len(added), "expected_total": None, "sold_at": None})
    surplus = len(claim_rows(greedy, added, later, visit=visit, now=job.now()).rows) - ours.units
    if surplus <= 0:
        return _end(connection, ticket, "rechecked", "A later read shows no surplus.")
    why = f"A later read shows {surplus} more of this coupon than the tickets account for."
    _change(connection, ticket, review=why, tell_at=datetime.now(UTC))
    return _end(connection, ticket, Reason.SURPLUS_ROWS, why)


def _end(connection: Connection, ticket: Row[Any], action: str, detail: str) -> None:
    _change(connection, ticket, recheck_at=None)
    add_events(connection, ticket.ticket_id, [Event("check", action, detail)])


def _change(connection: Connection, ticket: Row[Any], /, **values: object) -> None:
    connection.execute(UPDATE_TICKET, {"id": ticket.ticket_id, **values}).one()
