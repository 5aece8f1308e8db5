"""One attempt at a stored ticket: take the account and the car, run the graph, keep what was learned."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from time import monotonic
from typing import Any

from sqlalchemy import Connection, Row
from sqlalchemy.exc import DBAPIError

from agents.graph import run_graph
from agents.state import State
from app.store.accounts import refuse_if_stopped, stop_account
from app.store.leases import RENEW_EVERY, drop_lease, renew_leases, take_lease
from app.store.ledger import StoredLedger, refuse_if_barred, standing_of, store_verdict
from app.store.overlays import lessons_of, load_overlays, store_lessons
from app.store.tickets import record_findings, result_of
from app.workshop import Workshop
from domain.diagnosis import Diagnosis
from domain.errors import Stop
from domain.events import Event
from domain.intent import Standing
from domain.outcome import Outcome, Reason, Result, Verdict
from domain.ticket import Ticket
from tools.job import Job


async def attempt(workshop: Workshop, ticket: Ticket) -> Result:
    """Raises `Requeue` while another ticket holds the car or the repair. A ticket that ended gets its result."""
    database = workshop.database
    try:
        job = workshop.catalog.job(ticket)
    except Stop as stop:
        return await database.write(_turn_away, ticket.ticket_id, stop)
    async with workshop.account_lock(job):
        began = monotonic()
        held = await database.write(_take, job)
        if isinstance(held, Result):
            return held
        row, standing = held
        ledger = StoredLedger(database, row, job.coupon.label, standing)
        async with _holding(workshop, row, ledger):
            state = await run_graph(workshop.context(job, ledger))
        return await database.write(_keep_findings, workshop, job, state, monotonic() - began)


def _take(connection: Connection, job: Job) -> Result | tuple[Row[Any], Standing]:
    row = take_lease(connection, job.ticket.ticket_id)
    if row.final:
        return result_of(row)
    standing = standing_of(connection, row, job.coupon.label)
    try:
        if not standing.unproven:
            refuse_if_barred(connection, row)
        refuse_if_stopped(connection, job.account)
    except Stop as stop:
        return _end_unwalked(connection, row, standing, stop)
    load_overlays(connection, job)
    return row, standing


def _turn_away(connection: Connection, ticket_id: str, stop: Stop) -> Result:
    row = take_lease(connection, ticket_id)
    if row.final:
        return result_of(row)
    try:
        refuse_if_barred(connection, row)
    except Stop as barred:
        stop = barred if barred.reason.outcome.final else stop
    return _end_unwalked(connection, row, standing_of(connection, row, ""), stop)


def _end_unwalked(connection: Connection, row: Row[Any], standing: Standing, stop: Stop) -> Result:
    verdict = Verdict(stop.reason, str(stop))
    if standing.unproven or standing.verified:
        reason = Reason.UNPROVEN_WRITE if standing.unproven else Reason.PARTIAL_QUANTITY
        verdict = Verdict(reason, f"Something was sent for this ticket earlier. {stop}", standing.credited)
    store_verdict(connection, row, verdict)
    diagnosis = Diagnosis(kind=stop.reason.suggests, confidence=0.95, summary=str(stop))
    return record_findings(
        connection,
        row.ticket_id,
        diagnosis=None if row.diagnosis and stop.reason.outcome.final else diagnosis,
        timeline=[Event("start", stop.reason.value, str(stop))],
    )


@asynccontextmanager
async def _holding(workshop: Workshop, row: Row[Any], ledger: StoredLedger) -> AsyncIterator[None]:
    async def renew() -> None:
        while True:
            await asyncio.sleep(RENEW_EVERY.total_seconds())
            with suppress(DBAPIError):
                await workshop.database.write(renew_leases, [row.lease])

    renewal = asyncio.create_task(renew())
    try:
        yield
    finally:
        renewal.cancel()
        if not ledger.concluded:
            with suppress(DBAPIError):
                await workshop.database.write(drop_lease, row.ticket_id, row.lease)


def _keep_findings(
    connection: Connection, workshop: Workshop, job: Job, state: State, seconds: float
) -> Result:
    verdict = state.verdict
    if verdict and Reason.LOGIN_REJECTED in (verdict.reason, verdict.cause):
        stop_account(connection, job.account)
    store_lessons(
        connection, job, lessons_of(job, verified=bool(verdict and verdict.outcome is Outcome.APPLIED))
    )
    workshop.proposals.note_attempt(connection, job, state)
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
