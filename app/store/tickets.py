"""Taking tickets in, and giving their results out."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, Row, bindparam, select, update

from app.store.database import upsert
from app.store.leases import UPDATE_TICKET
from app.store.tables import tickets
from app.store.timeline import add_events
from domain.diagnosis import Diagnosis
from domain.errors import BadInput, Stop
from domain.events import Event
from domain.outcome import Result
from domain.ticket import Ticket

DEFAULT_LIFE = timedelta(hours=24)
_CHUNK = 5000
_COLUMNS = {"ticket_id", "vendor", "site", "plate", "coupon"}
_ADD_FINDINGS = UPDATE_TICKET.values(
    model_calls=tickets.c.model_calls + bindparam("calls"), cost_usd=tickets.c.cost_usd + bindparam("cost")
)


class Conflict(BadInput):
    """What is asked does not fit what is stored, such as a ticket id that came again for another car."""


class UnknownTicket(BadInput):
    def __init__(self, ticket_id: str) -> None:
        super().__init__(f'There is no ticket "{ticket_id}".')


def car_key(ticket: Ticket) -> str:
    return hashlib.sha256(f"{ticket.vendor}\n{ticket.site}\n{ticket.plate}".encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Arrival:
    ticket: Ticket
    zone: str = "Asia/Seoul"  # Of its site.
    objection: Stop | None = None  # Known at the door, such as a site with no baseline.
    quiet_until: datetime | None = None  # For a ticket that was taken from a log.


def add_tickets(connection: Connection, batch: Sequence[Arrival], *, wait: timedelta = timedelta()) -> int:
    """Stores tickets that were handed over, all or none, and counts the new ones. Workers leave them for `wait`."""
    added = _insert_new(connection, batch, wait)
    known = [each.ticket for each in batch] if len(added) < len(batch) else []
    if conflicts := _conflicts(connection, known):
        ids = ", ".join(conflicts[:20])
        raise Conflict(f"These ticket ids are in use for another plate, site, coupon or quantity: {ids}")
    for chunk in _chunks([ticket.ticket_id for ticket in known]):
        logged = tickets.c.ticket_id.in_(chunk) & tickets.c.quiet_until.is_not(None) & ~tickets.c.final
        handed_over = {"quiet_until": None, "next_attempt_at": datetime.now(UTC) + wait}
        connection.execute(update(tickets).where(logged).values(handed_over))
    return len(added)


def add_logged_tickets(connection: Connection, batch: Sequence[Arrival]) -> int:
    """A later failure of a known ticket makes its quiet period longer, and starts nothing."""
    added = _insert_new(connection, batch, timedelta())
    later = update(tickets).where(
        tickets.c.ticket_id == bindparam("id"), tickets.c.quiet_until < bindparam("until"), ~tickets.c.final
    )
    now = datetime.now(UTC)
    running = [
        {"id": each.ticket.ticket_id, "until": each.quiet_until}
        for each in batch
        if each.quiet_until and each.quiet_until > now
    ]
    if running:
        connection.execute(later.values(quiet_until=bindparam("until")), running)
    return len(added)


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
    add_events(connection, ticket_id, timeline)
    values: dict[str, object] = {"calls": model_calls, "cost": cost_usd, "seconds": round(seconds, 3)}
    if diagnosis:
        values["diagnosis"] = diagnosis.model_dump(mode="json")
    if proposal:
        values["proposal"] = proposal
    return result_of(connection.execute(_ADD_FINDINGS, {"id": ticket_id, **values}).one())


def _insert_new(connection: Connection, batch: Sequence[Arrival], wait: timedelta) -> list[str]:
    now = datetime.now(UTC)
    # In one order, so that two lists that overlap cannot wait for each other.
    rows = [_row(each, now, wait) for each in sorted(batch, key=lambda each: each.ticket.ticket_id)]
    statement = upsert(connection, tickets).on_conflict_do_nothing().returning(tickets.c.ticket_id)
    return list(connection.scalars(statement, rows)) if rows else []


def _row(arrival: Arrival, now: datetime, wait: timedelta) -> dict[str, object]:
    ticket, objection = arrival.ticket, arrival.objection
    deadline = ticket.deadline and ticket.in_zone(ZoneInfo(arrival.zone)).deadline
    return {
        **ticket.model_dump(include=_COLUMNS),
        "plate_last4": ticket.plate[-4:],
        "car": car_key(ticket),
        "details": ticket.model_dump(mode="json", exclude=_COLUMNS, exclude_defaults=True),
        "received_at": now,
        "deadline": deadline or now + DEFAULT_LIFE,
        "quiet_until": arrival.quiet_until,
        "next_attempt_at": max(now + wait, arrival.quiet_until or now),
        "outcome": objection and objection.reason.outcome,
        "reason_code": objection and objection.reason,
        "reason": objection and str(objection),
    }


def _conflicts(connection: Connection, batch: Sequence[Ticket]) -> list[str]:
    query = select(tickets.c.ticket_id, tickets.c.car, tickets.c.coupon, tickets.c.details)
    stored = {
        row.ticket_id: (row.car, row.coupon, row.details.get("quantity", 1))
        for chunk in _chunks([ticket.ticket_id for ticket in batch])
        for row in connection.execute(query.where(tickets.c.ticket_id.in_(chunk)))
    }
    differing = (t.ticket_id for t in batch if stored[t.ticket_id] != (car_key(t), t.coupon, t.quantity))
    return list(dict.fromkeys(differing))


def _chunks(ids: list[str]) -> list[list[str]]:
    return [ids[start : start + _CHUNK] for start in range(0, len(ids), _CHUNK)]
