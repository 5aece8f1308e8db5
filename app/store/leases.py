"""One worker at a time holds a ticket and its car."""

import socket
import uuid
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any

import psutil
from sqlalchemy import Connection, Row, select, update
from sqlalchemy.exc import IntegrityError

from app.store.tables import intents, tickets
from domain.errors import Requeue
from domain.intent import IntentState

LEASE = timedelta(seconds=45)
RENEW_EVERY = timedelta(seconds=10)
NO_LEASE = {"lease": None, "lease_worker": None, "lease_until": None}


@cache
def this_worker() -> str:
    process = psutil.Process()
    return f"{socket.gethostname()}/{process.pid}/{process.create_time():.0f}"


def take_lease(connection: Connection, ticket_id: str) -> Row[Any]:
    """The ticket's row, leased unless it has ended. Raises `Requeue` while another holds it or its car."""
    now = datetime.now(UTC)
    row = connection.execute(select(tickets).where(tickets.c.ticket_id == ticket_id).with_for_update()).one()
    if row.final:
        return row
    holder = connection.execute(
        select(tickets).where(tickets.c.car == row.car, tickets.c.lease.is_not(None))
    ).first()
    if holder:
        if holder.lease_until > now and not _is_dead(holder.lease_worker):
            raise Requeue
        drop_lease(connection, holder.ticket_id, holder.lease)
    lease = {"lease": uuid.uuid4().hex, "lease_worker": this_worker(), "lease_until": now + LEASE}
    try:
        return connection.execute(
            update(tickets).where(tickets.c.ticket_id == ticket_id).values(lease).returning(tickets)
        ).one()
    except IntegrityError:
        raise Requeue from None


def drop_lease(connection: Connection, ticket_id: str, lease: str) -> None:
    """An intent that was never marked sent goes with it."""
    held = (tickets.c.ticket_id == ticket_id) & (tickets.c.lease == lease)
    if connection.execute(update(tickets).where(held).values(NO_LEASE)).rowcount:
        unsent = (intents.c.ticket_id == ticket_id) & (intents.c.state == IntentState.OPEN)
        connection.execute(update(intents).where(unsent).values(state=IntentState.RELEASED))


def renew_leases(connection: Connection, leases: list[str]) -> None:
    """A lease that has run out stays so: whoever was frozen for that long has read a stale page."""
    now = datetime.now(UTC)
    live = tickets.c.lease.is_not(None) & tickets.c.lease.in_(leases) & (tickets.c.lease_until > now)
    connection.execute(update(tickets).where(live).values(lease_until=now + LEASE))


def _is_dead(worker: str) -> bool:
    """On its own machine, a killed worker need not be waited for."""
    host, pid, started = worker.split("/")
    if host != socket.gethostname():
        return False
    try:
        process = psutil.Process(int(pid))
        return process.status() == psutil.STATUS_ZOMBIE or abs(process.create_time() - float(started)) > 2
    except psutil.NoSuchProcess:
        return True
