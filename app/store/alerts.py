"""Alerts that came in, and how far the logs behind them are read."""

from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Row, case, select, update

from app.store.database import upsert
from app.store.service_tables import alerts, log_reading

_CLAIM = timedelta(minutes=1)


def add_alert(connection: Connection, digest: str, *, title: str, transition: str, carried: int) -> bool:
    """False for one that came before."""
    values = {"title": title, "transition": transition, "carried": carried, "received_at": datetime.now(UTC)}
    insert = upsert(connection, alerts).values(digest=digest, **values).on_conflict_do_nothing()
    return connection.scalar(insert.returning(alerts.c.digest)) is not None


def want_logs(connection: Connection, since: datetime) -> None:
    now = datetime.now(UTC)
    insert = upsert(connection, log_reading).values(id=1, since=since, alerted_at=now, due_at=now)
    going_on = log_reading.c.due_at.is_not(None)
    earlier = case(
        (going_on & (log_reading.c.since < since), log_reading.c.since), else_=insert.excluded.since
    )
    # A reading under way keeps its time, so that an alert for each of 50 vendors is not 50 searches.
    due = case((going_on, log_reading.c.due_at), else_=insert.excluded.due_at)
    changes = {"since": earlier, "alerted_at": now, "due_at": due}
    connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_=changes))


def claim_reading(connection: Connection) -> Row[Any] | None:
    now = datetime.now(UTC)
    claim = update(log_reading).where(log_reading.c.due_at <= now).values(due_at=now + _CLAIM)
    return connection.execute(claim.returning(log_reading)).first()


def put_off_reading(connection: Connection, wait: timedelta, error: str) -> None:
    connection.execute(update(log_reading).values(due_at=datetime.now(UTC) + wait, error=error))


def finish_reading(
    connection: Connection, claim: Row[Any], *, since: datetime, again: datetime, last: bool
) -> None:
    """An alert that came meanwhile keeps the stretch that it asked for."""
    connection.execute(update(log_reading).values(due_at=again, error=None))
    unchanged = update(log_reading).filter_by(alerted_at=claim.alerted_at)
    connection.execute(unchanged.values(since=since, due_at=None if last else again))


def reading_error(connection: Connection) -> str | None:
    error: str | None = connection.scalar(select(log_reading.c.error))
    return error
