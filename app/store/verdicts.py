"""Storing how an attempt ended. Whoever must hear of it is noted in the same row, so no news is lost."""

from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Row, select

from app.store.leases import NO_LEASE, UPDATE_TICKET
from app.store.schedule import REMIND_EVERY, next_attempt
from app.store.tables import intents
from domain.intent import IntentState
from domain.outcome import Outcome, Reason, Verdict

COUNTS_AS_SENT = intents.c.state.in_((IntentState.SENT, IntentState.VERIFIED))


def store_verdict(
    connection: Connection, ticket: Row[Any], verdict: Verdict, *, recheck_after: timedelta | None = None
) -> Row[Any]:
    now = datetime.now(UTC)
    outcome = verdict.outcome
    message = verdict.message.replace("\x00", "")
    values = {
        **NO_LEASE,
        "attempts": ticket.attempts + 1,
        "outcome": outcome,
        "final": outcome.final,
        "reason_code": verdict.reason,
        "reason": message,
        "applied_quantity": verdict.applied_quantity,
        "concluded_at": now,
        "next_attempt_at": next_attempt(ticket, verdict.reason, now),
        "review": message if verdict.reason is Reason.UNATTRIBUTED_ROW else None,
        "callback_at": now if outcome.final else None,
        "tell_at": None,
    }
    if outcome is Outcome.NEEDS_PERSON:
        values["tell_at"] = now if _is_news(ticket, verdict.reason, now) else ticket.tell_at
    if outcome is Outcome.APPLIED and ticket.quiet_until and recheck_after is not None:
        values["recheck_at"] = now + recheck_after
    return connection.execute(UPDATE_TICKET, {"id": ticket.ticket_id, **values}).one()


def was_sent(connection: Connection, ticket_id: str) -> bool:
    """Did anything leave that the site has not refused?"""
    query = select(intents.c.id).filter_by(ticket_id=ticket_id).where(COUNTS_AS_SENT)
    return connection.scalar(query) is not None


def _is_news(ticket: Row[Any], reason: Reason, now: datetime) -> bool:
    """An unproven write is news again every few hours, until a person settles it."""
    if not ticket.attempts or ticket.reason_code != reason:
        return True
    before, since = ((at - ticket.received_at) // REMIND_EVERY for at in (ticket.concluded_at, now))
    return reason is Reason.UNPROVEN_WRITE and bool(since > before)
