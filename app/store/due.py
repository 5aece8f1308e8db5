"""The work that is due. The queue holds only the names of sites; these rows are the truth."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, exists, func, or_, select, text, update

from app.store.tables import intents, tickets
from app.store.verdicts import COUNTS_AS_SENT
from domain.outcome import Outcome, Reason, Result

BATCH = 50


def due_sites(connection: Connection) -> list[tuple[str, str]]:
    """Vendor and site, those that have waited longest first."""
    now, place = datetime.now(UTC), (tickets.c.vendor, tickets.c.site)
    oldest = func.min(tickets.c.next_attempt_at)
    attempts = select(*place).where(tickets.c.next_attempt_at <= now).group_by(*place).order_by(oldest)
    rechecks = select(*place).where(tickets.c.recheck_at <= now)
    return list(dict.fromkeys((v, s) for query in (attempts, rechecks) for v, s in connection.execute(query)))


def due_tickets(connection: Connection, vendor: str, site: str) -> list[Row[Any]]:
    """Tickets to attempt. When there are none, ended tickets whose site is to be read again."""
    now, at_site = datetime.now(UTC), select(tickets).filter_by(vendor=vendor, site=site).limit(BATCH)
    attempts = at_site.where(tickets.c.next_attempt_at <= now).order_by("next_attempt_at", "attempts")
    rechecks = at_site.where(tickets.c.recheck_at <= now)
    return list(connection.execute(attempts).all() or connection.execute(rechecks).all())


def overdue_tickets(connection: Connection) -> list[str]:
    """Past their deadline, with nothing sent."""
    now = datetime.now(UTC)
    query = select(tickets.c.ticket_id).where(
        text("NOT final"),  # Word for word the condition of the index.
        tickets.c.deadline <= now,
        or_(tickets.c.lease.is_(None), tickets.c.lease_until < now),
        ~exists().where(intents.c.ticket_id == tickets.c.ticket_id, COUNTS_AS_SENT),
    )
    return list(connection.scalars(query.limit(10 * BATCH)))


def postpone_site(connection: Connection, vendor: str, site: str, *, like: Result) -> int:
    """The circuit breaker: the site's due tickets wait as long as one that found it down, and say why."""
    due = update(tickets).filter_by(vendor=vendor, site=site, lease=None, cancel_requested=False)
    due = due.where(
        tickets.c.next_attempt_at <= datetime.now(UTC),
        or_(tickets.c.outcome.is_(None), tickets.c.outcome == Outcome.WAITING),
    )
    values = {
        "outcome": Outcome.WAITING,
        "reason_code": Reason.SITE_DOWN,
        "reason": "The site is down for other tickets, so this one waits for it.",
        "diagnosis": like.diagnosis and like.diagnosis.model_dump(mode="json"),
        "next_attempt_at": like.next_attempt_at,
    }
    return connection.execute(due.values(values)).rowcount
