"""One attempt at a stored ticket: take the account and the car, run the graph, keep what was learned."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta
from time import monotonic
from typing import Any

from sqlalchemy import Connection, Row

from agents.graph import run_graph
from agents.state import State
from app.limits import Limits
from app.rehearsal import diagnosis_of, rehearse
from app.store.accounts import refuse_if_stopped
from app.store.bars import refuse_if_barred, refuse_if_over, take_turn
from app.store.database import UNAVAILABLE, Database
from app.store.incidents import file_by_reason
from app.store.leases import RENEW_EVERY, drop_lease, renew_lease, take_lease
from app.store.ledger import StoredLedger, standing_of
from app.store.overlays import lessons_of, load_overlays, store_lessons
from app.store.schedule import AWAITING_REPAIR, wake_tickets
from app.store.tickets import record_findings, result_of
from app.store.timeline import add_screenshots
from app.store.verdicts import store_verdict
from app.workshop import Workshop, login_of
from domain.errors import BadInput, Requeue, Stop
from domain.events import Event
from domain.intent import Standing
from domain.outcome import Outcome, Reason, Result, Verdict
from domain.ticket import Ticket
from tools.job import Job, Mode

_RELEASE_TRIES = 15
_ANALYSIS = timedelta(seconds=10)


async def attempt(workshop: Workshop, ticket: Ticket, *, dry_run: bool = False) -> Result:
    """Raises `Requeue` while another ticket holds the car, the account or the repair.

    A ticket that ended gets its result. A dry run needs no stored ticket, and leaves none.
    """
    with workshop.span("ticket", f"{ticket.vendor}/{ticket.site}") as tags:
        tags.update(ticket_id=ticket.ticket_id, vendor=ticket.vendor, site=ticket.site)
        result = await (rehearse if dry_run else _attempt)(workshop, ticket)
        tags.update(result.model_dump(include={"outcome", "reason_code", "model_calls", "cost_usd"}))
        return result


def turn_away(connection: Connection, ticket_id: str, stop: Stop) -> Result:
    """Ends an attempt that does not reach the site."""
    row = take_lease(connection, ticket_id)
    if row.final:
        return result_of(row)
    try:
        refuse_if_over(row)
    except Stop as over:
        stop = over
    return _end_unwalked(connection, row, standing_of(connection, row, ""), stop)


async def _attempt(workshop: Workshop, ticket: Ticket) -> Result:
    database, limits = workshop.database, workshop.limits
    mode = Mode.REHEARSE if ticket.vendor in limits.shadow_vendors else Mode.RECOVER
    try:
        job = workshop.catalog.job(ticket, mode)
    except Stop as stop:
        return await database.write(turn_away, ticket.ticket_id, stop)
    except BadInput as error:
        return await database.write(turn_away, ticket.ticket_id, Stop(Reason.BROKEN_BASELINE, str(error)))
    async with workshop.account_lock(job):
        began = monotonic()
        held = await database.jot(lambda connection: _take(connection, job, limits))
        if isinstance(held, Result):
            return held
        row, standing, wait = held
        ledger = StoredLedger(database, row, job, limits, standing)
        try:
            async with _holding(database, row, ledger):
                await asyncio.sleep(wait)
                state = await run_graph(workshop.context(job, ledger))
            seconds = monotonic() - began
            return await database.jot(lambda c: _keep_findings(c, workshop, job, state, seconds))
        except (Requeue, *UNAVAILABLE):
            raise
        except Exception as error:
            job.note("own_fault", f"{type(error).__name__}: {error}")
            fault = Stop(Reason.AGENT_FAULT, f"parkmend itself failed ({type(error).__name__}).")
            return await database.write(_keep_fault, job, fault, concluded=ledger.concluded)
        finally:
            workshop.on_walked(job)


def _take(connection: Connection, job: Job, limits: Limits) -> Result | tuple[Row[Any], Standing, float]:
    row = take_lease(connection, job.ticket.ticket_id, login_of(job))
    if row.final:
        if _is_being_analysed(row):
            raise Requeue
        return result_of(row)
    standing = standing_of(connection, row, job.coupon.label)
    try:
        if not standing.unproven:
            refuse_if_barred(connection, row, job, limits)
        refuse_if_stopped(connection, job.account)
    except Stop as stop:
        return _end_unwalked(connection, row, standing, stop)
    load_overlays(connection, job)
    job.received_at = row.received_at
    return row, standing, take_turn(connection, row.vendor, limits)


def _is_being_analysed(row: Row[Any]) -> bool:
    """Another process applied it a moment ago, and its result is worth more with the diagnosis."""
    just_applied = row.outcome == Outcome.APPLIED and datetime.now(UTC) - row.concluded_at < _ANALYSIS
    return bool(just_applied and not row.diagnosis)


def _end_unwalked(connection: Connection, row: Row[Any], standing: Standing, stop: Stop) -> Result:
    verdict = Verdict(stop.reason, str(stop))
    if standing.unproven or standing.verified:
        reason = Reason.UNPROVEN_WRITE if standing.unproven else Reason.PARTIAL_QUANTITY
        verdict = Verdict(reason, f"Something was sent for this ticket earlier. {stop}", standing.credited)
    store_verdict(connection, row, verdict)
    diagnosis = diagnosis_of(stop)
    is_news = not row.attempts or row.reason_code != verdict.reason
    if is_news:
        cause = Reason.LOGIN_REJECTED if stop.reason is Reason.ACCOUNT_STOPPED else stop.reason
        file_by_reason(connection, row.ticket_id, row.vendor, diagnosis, cause)
    return record_findings(
        connection,
        row.ticket_id,
        diagnosis=None if row.diagnosis and stop.reason.outcome.final else diagnosis,
        timeline=[Event("start", stop.reason.value, str(stop))] if is_news else [],
    )


@asynccontextmanager
async def _holding(database: Database, row: Row[Any], ledger: StoredLedger) -> AsyncIterator[None]:
    async def renew() -> None:
        while True:
            await asyncio.sleep(RENEW_EVERY.total_seconds())
            with suppress(*UNAVAILABLE):
                await database.write(renew_lease, row.ticket_id, row.lease)

    renewal = asyncio.create_task(renew())
    try:
        yield
    finally:
        renewal.cancel()
        # If the database is restarting, waiting for it frees the account sooner than the lease's end would.
        for _ in range(0 if ledger.concluded else _RELEASE_TRIES):
            with suppress(*UNAVAILABLE):
                await database.write(drop_lease, row.ticket_id, row.lease)
                break
            await asyncio.sleep(1)


def _keep_fault(connection: Connection, job: Job, stop: Stop, *, concluded: bool) -> Result:
    """A fault in the analysis leaves the outcome as it is."""
    if not concluded:
        turn_away(connection, job.ticket.ticket_id, stop)
    spent: dict[str, Any] = {"model_calls": job.model_calls, "cost_usd": job.cost_usd}
    return record_findings(
        connection, job.ticket.ticket_id, diagnosis=diagnosis_of(stop), timeline=job.events, **spent
    )


def _keep_findings(
    connection: Connection, workshop: Workshop, job: Job, state: State, seconds: float
) -> Result:
    verdict = state.verdict
    verified = bool(verdict and verdict.outcome is Outcome.APPLIED)
    lessons = lessons_of(job, verified=verified)
    store_lessons(connection, job, lessons)
    if verified and any(lessons.values()):
        wake_tickets(connection, AWAITING_REPAIR, vendor=job.ticket.vendor)
    workshop.proposals.note_attempt(connection, job, state)
    add_screenshots(connection, job.ticket.ticket_id, job.screenshots)
    return record_findings(
        connection,
        job.ticket.ticket_id,
        diagnosis=state.diagnosis,
        proposal=state.proposal,
        timeline=job.events,
        model_calls=job.model_calls,
        cost_usd=job.cost_usd,
        seconds=seconds,
    )
