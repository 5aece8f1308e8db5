"""Forgetting. A ticket's id, outcome and car digest stay for good, so that a repeat is still refused."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import Column, Connection, bindparam, delete, select, update

from app.store.service_tables import alerts
from app.store.tables import daily_writes, events, screenshots, tickets

BATCH = 1000  # Rows in a transaction, so that tickets are not kept waiting.


def prune(connection: Connection, *, evidence: timedelta, plates: timedelta) -> bool:
    """Says whether more is left."""
    now = datetime.now(UTC)
    connection.execute(delete(daily_writes).where(daily_writes.c.day < f"{now - timedelta(days=7):%Y-%m-%d}"))
    counts = [
        _delete_old(connection, events.c.id, events.c.at, now - evidence),
        _delete_old(connection, screenshots.c.id, screenshots.c.at, now - evidence),
        _delete_old(connection, alerts.c.digest, alerts.c.received_at, now - evidence),
        _forget_plates(connection, now - plates),
    ]
    return BATCH in counts


def _delete_old(connection: Connection, key: Column[object], at: Column[datetime], before: datetime) -> int:
    old = select(key).where(at < before).limit(BATCH)
    return connection.execute(delete(key.table).where(key.in_(old))).rowcount


def _forget_plates(connection: Connection, before: datetime) -> int:
    """The batch's error goes too, since it often quotes the plate."""
    old = select(tickets.c.ticket_id, tickets.c.details).where(
        tickets.c.plate.is_not(None), tickets.c.concluded_at < before, tickets.c.final
    )
    rows = [
        {"id": row.ticket_id, "details": {key: value for key, value in row.details.items() if key != "error"}}
        for row in connection.execute(old.limit(BATCH)).all()
    ]
    if rows:
        forget = update(tickets).filter_by(ticket_id=bindparam("id"))
        connection.execute(forget.values(plate=None, plate_last4=None, recheck_at=None), rows)
    return len(rows)
