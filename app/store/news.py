"""What is still to be told. A claim only puts the next try off, so a sender that dies loses nothing."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Column, Connection, Row, func, or_, select, update

from app.store.database import put, upsert
from app.store.incidents import Incident, find_incident
from app.store.listing import TicketView, views_of
from app.store.proposal_tables import incidents
from app.store.service_tables import told_incidents
from app.store.tables import tickets
from domain.outcome import Reason

CLAIM = timedelta(minutes=1)
MAX_CALLBACKS = 50
MAX_HAND_OFFS = 1000
_STILL_NEWS = timedelta(days=1)
# These happen all day to single cars, and nobody can act on them.
_ORDINARY = (Reason.CAR_NOT_FOUND, Reason.CAR_LEFT, Reason.CAR_BLOCKED)


def claim_callbacks(connection: Connection) -> list[Row[Any]]:
    return _claim(connection, tickets.c.callback_at, MAX_CALLBACKS)


def settle_callbacks(connection: Connection, next_tries: dict[str, datetime | None]) -> None:
    """None for a callback that was taken."""
    for ticket_id, next_try in next_tries.items():
        connection.execute(update(tickets).filter_by(ticket_id=ticket_id).values(callback_at=next_try))


def claim_hand_offs(connection: Connection, gather: timedelta) -> tuple[list[TicketView], datetime | None]:
    """Nothing until the oldest has waited for `gather`, so that a burst makes few messages."""
    oldest = connection.scalar(select(func.min(tickets.c.tell_at)).where(tickets.c.tell_at.is_not(None)))
    if not oldest or oldest > datetime.now(UTC) - gather:
        return [], None
    rows = _claim(connection, tickets.c.tell_at, MAX_HAND_OFFS)
    return views_of(connection, rows), rows[0].tell_at if rows else None


def settle_hand_offs(connection: Connection, told: Sequence[TicketView], claim: datetime | None) -> None:
    """A ticket that has had more news since the claim is told again."""
    ours = tickets.c.ticket_id.in_([each.ticket_id for each in told]) & (tickets.c.tell_at == claim)
    connection.execute(update(tickets).where(ours).values(tell_at=None))


def claim_incident(connection: Connection, gather: timedelta) -> Incident | None:
    now = datetime.now(UTC)
    untold = (
        select(incidents.c.id)
        .outerjoin(told_incidents, told_incidents.c.incident_id == incidents.c.id)
        .where(incidents.c.last_at > now - _STILL_NEWS, incidents.c.first_at <= now - gather)
        .where(incidents.c.reason.not_in(_ORDINARY))
        .where(or_(told_incidents.c.incident_id.is_(None), told_incidents.c.retry_at <= now))
    )
    incident_id = connection.scalar(untold.order_by(incidents.c.first_at).limit(1))
    if incident_id is None:
        return None
    claim = upsert(connection, told_incidents).values(incident_id=incident_id, retry_at=now + CLAIM)
    claim = claim.on_conflict_do_update(
        index_elements=["incident_id"], set_={"retry_at": now + CLAIM}, where=told_incidents.c.retry_at <= now
    )
    won = connection.scalar(claim.returning(told_incidents.c.incident_id))
    return find_incident(connection, incident_id) if won else None


def settle_incident(connection: Connection, incident_id: str) -> None:
    put(connection, told_incidents, {"incident_id": incident_id}, {"retry_at": None})


def forget_news(connection: Connection, column: Column[datetime], before: datetime) -> None:
    """With no destination set. One that is set next month must not hear of today's tickets."""
    connection.execute(update(tickets).where(column < before).values({column: None}))


def _claim(connection: Connection, due_at: Column[datetime], limit: int) -> list[Row[Any]]:
    now = datetime.now(UTC)
    due = select(tickets.c.ticket_id).where(due_at <= now).order_by(due_at).limit(limit)
    ids = list(connection.scalars(due.with_for_update(skip_locked=True, key_share=True)))
    claim = update(tickets).where(tickets.c.ticket_id.in_(ids)).values({due_at: now + CLAIM})
    return list(connection.execute(claim.returning(tickets))) if ids else []
