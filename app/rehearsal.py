"""A dry run: finds the car and the coupon, sends nothing, and stores no ticket."""

from datetime import UTC, datetime
from time import monotonic

from sqlalchemy import Connection, select

from agents.graph import run_graph
from agents.scratch_ledger import ScratchLedger
from app.limits import Limits
from app.store.accounts import refuse_if_stopped, stop_account
from app.store.bars import refuse_if_too_many
from app.store.ledger import credits_of_others, standing_of
from app.store.overlays import load_overlays
from app.store.pauses import refuse_if_paused
from app.store.tables import credits, tickets
from app.store.tickets import car_key, find_result
from app.workshop import Workshop
from domain.diagnosis import Diagnosis
from domain.errors import Stop
from domain.intent import Standing
from domain.outcome import Reason, Result, Verdict
from domain.ticket import Ticket
from tools.job import Job, Mode


async def rehearse(workshop: Workshop, ticket: Ticket) -> Result:
    began, database = monotonic(), workshop.database
    stored = await database.read(find_result, ticket.ticket_id)
    if stored and stored.final:
        return stored
    try:
        job = workshop.catalog.job(ticket, Mode.REHEARSE)
        async with workshop.account_lock(job):
            standing = await database.read(_prepare, job, workshop.limits)
            context = workshop.context(job, ScratchLedger(standing))
            context.proposer = None
            state = await run_graph(context)
            verdict = state.verdict or Verdict(Reason.AGENT_FAULT, "The walk ended with no verdict.")
            if Reason.LOGIN_REJECTED in (verdict.reason, verdict.cause):
                await database.write(stop_account, job.account)
    except Stop as stop:
        return _unstored(ticket, Verdict(stop.reason, str(stop)), diagnosis_of(stop))
    spent = {
        "model_calls": job.model_calls,
        "cost_usd": job.cost_usd,
        "seconds": round(monotonic() - began, 3),
    }
    return _unstored(ticket, verdict, state.diagnosis).model_copy(update=spent)


def diagnosis_of(stop: Stop) -> Diagnosis:
    """For an attempt that ended with nothing to analyse."""
    return Diagnosis(kind=stop.reason.suggests, confidence=0.95, summary=str(stop))


def _prepare(connection: Connection, job: Job, limits: Limits) -> Standing:
    ticket, now = job.ticket, datetime.now(UTC)
    if ticket.deadline and ticket.deadline <= now:
        raise Stop(Reason.DEADLINE_PASSED, "The deadline passed.")
    refuse_if_too_many(job, limits)
    refuse_if_paused(connection, ticket.vendor, ticket.site, job.account.key)
    refuse_if_stopped(connection, job.account)
    load_overlays(connection, job)
    if row := connection.execute(select(tickets).filter_by(ticket_id=ticket.ticket_id)).first():
        standing = standing_of(connection, row, job.coupon.label)
        if standing.unproven:
            raise Stop(
                Reason.UNPROVEN_WRITE, "A write for this ticket is unproven; a real run would only read."
            )
        return standing
    given = connection.execute(select(credits).filter_by(car=car_key(ticket))).all()
    return Standing(now, others=credits_of_others(given, ticket.ticket_id, ticket.coupon, job.coupon.label))


def _unstored(ticket: Ticket, verdict: Verdict, diagnosis: Diagnosis | None) -> Result:
    """Never final, whatever it found: the ticket can still be recovered."""
    return Result(
        ticket_id=ticket.ticket_id,
        outcome=verdict.outcome,
        reason_code=verdict.reason,
        reason=verdict.message,
        applied_quantity=verdict.applied_quantity,
        diagnosis=diagnosis,
    )
