"""One worker at a time holds a ticket, its car and its account."""

import socket
import uuid
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any

import psutil
from sqlalchemy import Connection, Row, bindparam, select, union_all, update
from sqlalchemy.exc import IntegrityError

from app.store.tables import intents, tickets
from domain.errors import Requeue
from domain.intent import IntentState

LEASE = timedelta(seconds=45)
RENEW_EVERY = timedelta(seconds=10)
NO_LEASE = {"lease": None, "lease_account": None, "lease_worker": None, "lease_until": None}

# Statements that every ticket runs are built once: building one costs more than running it.
UPDATE_TICKET = update(tickets).where(tickets.c.ticket_id == bindparam("id")).returning(tickets)
_LOCKED = select(tickets).where(tickets.c.ticket_id == bindparam("id")).with_for_update(key_share=True)
_LEASES = select(tickets.c.ticket_id, tickets.c.lease, tickets.c.lease_worker, tickets.c.lease_until)
_HOLDERS = union_all(
    _LEASES.where(tickets.c.car == bindparam("car"), tickets.c.lease.is_not(None)),
    _LEASES.where(tickets.c.lease_account == bindparam("account")),
)


@cache
def this_worker() -> str:
    process = psutil.Process()
    return f"{socket.gethostname()}/{process.pid}/{process.create_time():.0f}"


def take_lease(connection: Connection, ticket_id: str, account: str | None = None) -> Row[Any]:
    """The ticket's row, leased unless it has ended. Raises `Requeue` while another holds a part of it."""
    row = connection.execute(_LOCKED, {"id": ticket_id}).one()
    if row.final:
        return row
    for holder in connection.execute(_HOLDERS, {"car": row.car, "account": account}).all():
        if is_held(holder):
            raise Requeue
        drop_lease(connection, holder.ticket_id, holder.lease)
    lease = {
        "lease": uuid.uuid4().hex,
        "lease_account": account,
        "lease_worker": this_worker(),
        "lease_until": datetime.now(UTC) + LEASE,
    }
    try:
        return connection.execute(UPDATE_TICKET, {"id": ticket_id, **lease}).one()
    except IntegrityError:
        raise Requeue from None


def lock_ticket(connection: Connection, ticket_id: str) -> Row[Any] | None:
    return connection.execute(_LOCKED, {"id": ticket_id}).first()


def is_held(ticket: Row[Any]) -> bool:
    return bool(ticket.lease) and ticket.lease_until > datetime.now(UTC) and not is_dead(ticket.lease_worker)


def drop_lease(connection: Connection, ticket_id: str, lease: str) -> None:
    """An intent that was never marked sent goes with it."""
    held = (tickets.c.ticket_id == ticket_id) & (tickets.c.lease == lease)
    if connection.execute(update(tickets).where(held).values(NO_LEASE)).rowcount:
        unsent = (intents.c.ticket_id == ticket_id) & (intents.c.state == IntentState.OPEN)
        connection.execute(update(intents).where(unsent).values(state=IntentState.RELEASED))


def renew_lease(connection: Connection, ticket_id: str, lease: str) -> None:
    """A lease that has run out stays so: whoever was frozen for that long has read a stale page."""
    now = datetime.now(UTC)
    live = (tickets.c.ticket_id == ticket_id) & (tickets.c.lease == lease) & (tickets.c.lease_until > now)
    connection.execute(update(tickets).where(live).values(lease_until=now + LEASE))


def is_dead(worker: str) -> bool:
    """On its own machine, a killed worker need not be waited for."""
    host, pid, started = worker.split("/")
    if host != socket.gethostname():
        return False
    try:
        process = psutil.Process(int(pid))
        return process.status() == psutil.STATUS_ZOMBIE or abs(process.create_time() - float(started)) > 2
    except psutil.NoSuchProcess:
        return True
