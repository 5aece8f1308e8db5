"""When a ticket is tried next. A ticket is due once its `next_attempt_at` has passed."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Row, update

from app.store.tables import tickets
from domain.outcome import Outcome, Reason

SOONEST = timedelta(seconds=10)
LATEST = timedelta(minutes=5)
HOUR = timedelta(hours=1)
REMIND_EVERY = timedelta(hours=6)

ACCOUNT_TROUBLE = (Reason.NO_ACCOUNT, Reason.LOGIN_REJECTED, Reason.ACCOUNT_STOPPED)
AWAITING_REPAIR = (Reason.PAGE_CHANGED, Reason.API_CHANGED, Reason.COOLDOWN)
BASELINE_TROUBLE = (
    *AWAITING_REPAIR,
    Reason.UNKNOWN_VENDOR,
    Reason.UNKNOWN_SITE,
    Reason.UNKNOWN_COUPON,
    Reason.BROKEN_BASELINE,
    Reason.COUPON_MISSING,
    Reason.HOST_MOVED,
    Reason.NO_ACCOUNT,
)
_WAITS = {
    Reason.COOLDOWN: timedelta(minutes=15),
    Reason.PAUSED: timedelta(minutes=15),  # Resuming wakes them sooner.
    Reason.PAGE_CHANGED: HOUR,
    Reason.API_CHANGED: HOUR,
    Reason.SHADOW_MODE: None,  # Until the service starts with the vendor out of shadow mode.
}
_PARTLY_DONE = (Reason.PARTIAL_QUANTITY, Reason.SURPLUS_ROWS)


def next_attempt(ticket: Row[Any], reason: Reason, now: datetime) -> datetime | None:
    """None where only a person, or a changed file, can help. Waits grow with the ticket's age."""
    backoff = max((now - ticket.received_at) / 4, SOONEST)
    if reason is Reason.UNPROVEN_WRITE:  # To read, not to send. The first read often settles it.
        longest = SOONEST if ticket.reason_code != reason else HOUR if now < ticket.deadline else REMIND_EVERY
        return now + min(backoff, longest)
    if ticket.cancel_requested and reason not in _PARTLY_DONE and not reason.outcome.final:
        return now
    if reason is Reason.AGENT_FAULT:
        return now + min(4 * backoff, HOUR)
    if reason is Reason.QUIET_PERIOD:
        return max(ticket.quiet_until or now, now)
    wait = _WAITS.get(reason, min(backoff, LATEST) if reason.outcome is Outcome.WAITING else None)
    return now + wait if wait else None


def wake_tickets(connection: Connection, reasons: Collection[Reason], *, vendor: str | None = None) -> None:
    """What held these tickets back has changed."""
    held_back = update(tickets).where(tickets.c.reason_code.in_(reasons), tickets.c.lease.is_(None))
    if vendor:
        held_back = held_back.where(tickets.c.vendor == vendor)
    connection.execute(held_back.values(next_attempt_at=datetime.now(UTC)))
