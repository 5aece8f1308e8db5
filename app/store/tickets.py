"""Taking tickets in, and giving their results out."""

import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, Row, insert, select, update

from app.store.database import upsert
from app.store.tables import events, tickets
from domain.diagnosis import Diagnosis
from domain.errors import BadInput
from domain.events import Event
from domain.outcome import Result
from domain.ticket import Ticket

DEFAULT_LIFE = timedelta(hours=24)
_CHUNK = 5000
_COLUMNS = {"ticket_id", "vendor", "site", "plate", "coupon"}


class Conflict(BadInput):
    """A ticket id came again, for something else."""


def car_key(ticket: Ticket) -> str:
    return hashlib.sha256(f"{ticket.vendor}\n{ticket.site}\n{ticket.plate}".encode()).hexdigest()[:32]


def add_tickets(
    connection: Connection, batch: Sequence[Ticket], zones: dict[tuple[str, str], str]
) -> list[str]:
    """Stores those that are new, and gives their ids. `zones` holds the sites' zones, by vendor and site."""
    now = datetime.now(UTC)
    rows = [
        {
            **ticket.model_dump(include=_COLUMNS),
            "car": car_key(ticket),
            "details": ticket.model_dump(mode="json", exclude=_COLUMNS, exclude_defaults=True),
            "received_at": now,
            "deadline": _deadline(ticket, zones, now),
        }
        for ticket in batch
    ]
    statement = upsert(connection, tickets).on_conflict_do_nothing().returning(tickets.c.ticket_id)
    added = list(connection.scalars(statement, rows)) if rows else []
    if len(added) < len(batch):
        _refuse_conflicts(connection, batch)
    return added


def ticket_of(row: Row[Any]) -> Ticket:
    return Ticket.model_validate({**{name: getattr(row, name) for name in _COLUMNS}, **row.details})


def result_of(row: Row[Any]) -> Result:
    return Result.model_validate({name: getattr(row, name) for name in Result.model_fields})


def find_result(connection: Connection, ticket_id: str) -> Result | None:
    row = connection.execute(select(tickets).where(tickets.c.ticket_id == ticket_id)).first()
    return result_of(row) if row else None


def record_findings(
    connection: Connection,
    ticket_id: str,
    *,
    diagnosis: Diagnosis | None,
    proposal: str | None = None,
    timeline: Sequence[Event] = (),
    model_calls: int = 0,
    cost_usd: float = 0,
    seconds: float = 0,
) -> Result:
    """What is learned after the outcome is stored."""
    if timeline:
        connection.execute(insert(events), [{"ticket_id": ticket_id, **vars(event)} for event in timeline])
    row = connection.execute(
        update(tickets)
        .where(tickets.c.ticket_id == ticket_id)
        .values(
            diagnosis=diagnosis.model_dump(mode="json") if diagnosis else tickets.c.diagnosis,
            proposal=proposal or tickets.c.proposal,
            model_calls=tickets.c.model_calls + model_calls,
            cost_usd=tickets.c.cost_usd + cost_usd,
            seconds=round(seconds, 3),
        )
        .returning(tickets)
    ).one()
    return result_of(row)


def _deadline(ticket: Ticket, zones: dict[tuple[str, str], str], now: datetime) -> datetime:
    if ticket.deadline:
        ticket = ticket.in_zone(ZoneInfo(zones.get((ticket.vendor, ticket.site), "Asia/Seoul")))
    return ticket.deadline or now + DEFAULT_LIFE


def _refuse_conflicts(connection: Connection, batch: Sequence[Ticket]) -> None:
    conflicts = []
    for start in range(0, len(batch), _CHUNK):
        chunk = batch[start : start + _CHUNK]
        query = select(tickets.c.ticket_id, tickets.c.car, tickets.c.coupon, tickets.c.details).where(
            tickets.c.ticket_id.in_([ticket.ticket_id for ticket in chunk])
        )
        stored = {
            r.ticket_id: (r.car, r.coupon, r.details.get("quantity", 1)) for r in connection.execute(query)
        }
        conflicts += [t.ticket_id for t in chunk if stored[t.ticket_id] != (car_key(t), t.coupon, t.quantity)]
    if conflicts:
        ids = ", ".join(list(dict.fromkeys(conflicts))[:20])
        raise Conflict(f"These ticket ids are in use for another plate, site, coupon or quantity: {ids}")
