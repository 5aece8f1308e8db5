"""Tickets that share a cause are one incident."""

import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection, Row, func, select

from app.store.database import upsert
from app.store.proposal_tables import incident_tickets, incidents, proposals
from app.store.tables import tickets
from baselines.change import Change
from domain.diagnosis import Diagnosis, Difference, Kind
from domain.outcome import Outcome

# After this long with no ticket, the same cause is a new incident.
QUIET = timedelta(hours=6)
MAX_LISTED_TICKETS = 200


class Incident(BaseModel):
    id: str
    vendor: str
    cause: Kind
    reason: str  # The tickets' reason code. Empty for a change.
    summary: str
    first_at: datetime
    last_at: datetime
    sites: list[str] = []
    tickets: int = 0
    recovered: int = 0
    outcomes: dict[str, int] = {}
    model_calls: int = 0
    cost_usd: float = 0.0
    differences: list[Difference] = []
    diff: str = ""
    proposal: str | None = None  # The PR's URL, or the local folder.
    proposal_state: str | None = None  # open, merged, closed or superseded.
    proposal_error: str | None = None  # Why the PR has not been sent yet.
    ticket_ids: list[str] = []  # The newest. Only `find_incident` fills it.


def list_incidents(
    connection: Connection,
    *,
    vendor: str | None = None,
    since: datetime | None = None,
    limit: int = 50,
    offset: int = 0,
) -> list[Incident]:
    """The most recently active first."""
    query = select(incidents).order_by(incidents.c.last_at.desc(), incidents.c.id).limit(limit).offset(offset)
    if vendor:
        query = query.where(incidents.c.vendor == vendor)
    if since:
        query = query.where(incidents.c.last_at >= since)
    return _described(connection, connection.execute(query).all())


def find_incident(connection: Connection, incident_id: str) -> Incident | None:
    found = _described(connection, connection.execute(select(incidents).filter_by(id=incident_id)).all())
    if not found:
        return None
    newest = (
        select(tickets.c.ticket_id)
        .join_from(incident_tickets, tickets)
        .where(incident_tickets.c.incident_id == incident_id)
        .order_by(tickets.c.received_at.desc(), tickets.c.ticket_id)
        .limit(MAX_LISTED_TICKETS)
    )
    found[0].ticket_ids = list(connection.scalars(newest))
    return found[0]


def incident_of(connection: Connection, ticket_id: str) -> Incident | None:
    query = select(incidents).join(incident_tickets).where(incident_tickets.c.ticket_id == ticket_id)
    return next(iter(_described(connection, connection.execute(query).all())), None)


def touch_incident(
    connection: Connection, incident_id: str, vendor: str, diagnosis: Diagnosis, reason: str = ""
) -> None:
    now = datetime.now(UTC)
    values = {"kind": diagnosis.kind.value, "summary": diagnosis.summary, "last_at": now}
    insert = upsert(connection, incidents).values(
        id=incident_id, vendor=vendor, reason=reason, first_at=now, **values
    )
    connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_=values))


def join_incident(connection: Connection, incident_id: str, ticket_id: str) -> None:
    insert = upsert(connection, incident_tickets).values(ticket_id=ticket_id, incident_id=incident_id)
    connection.execute(
        insert.on_conflict_do_update(index_elements=["ticket_id"], set_={"incident_id": incident_id})
    )


def file_by_reason(
    connection: Connection, ticket_id: str, vendor: str, diagnosis: Diagnosis, reason: str
) -> None:
    """For a cause that has no proposal: an outage, an account, a rule of business, a fault."""
    if diagnosis.kind is Kind.NO_CHANGE:
        return
    now = datetime.now(UTC)
    going_on = (
        select(incidents.c.id)
        .filter_by(vendor=vendor, reason=reason, kind=diagnosis.kind.value)
        .where(incidents.c.last_at > now - QUIET)
    )
    # Workers that open it at once arrive at one id.
    name = f"{vendor}\n{diagnosis.kind}\n{reason}\n{now:%Y%m%d%H}"
    incident_id = connection.scalar(going_on) or hashlib.sha256(name.encode()).hexdigest()[:12]
    touch_incident(connection, incident_id, vendor, diagnosis, reason)
    join_incident(connection, incident_id, ticket_id)


def _described(connection: Connection, rows: Sequence[Row[Any]]) -> list[Incident]:
    found = {row.id: Incident.model_validate({**row._mapping, "cause": row.kind}) for row in rows}
    sites: dict[str, set[str]] = {each: set() for each in found}
    groups = (incident_tickets.c.incident_id, tickets.c.site, tickets.c.outcome)
    tallies = (
        select(*groups, func.count(), func.sum(tickets.c.model_calls), func.sum(tickets.c.cost_usd))
        .join_from(incident_tickets, tickets)
        .where(incident_tickets.c.incident_id.in_(found))
        .group_by(*groups)
    )
    for incident_id, site, outcome, count, calls, cost in connection.execute(tallies):
        incident = found[incident_id]
        sites[incident_id].add(site)
        incident.tickets += count
        incident.model_calls += calls
        incident.cost_usd += cost
        if outcome:
            incident.outcomes[outcome] = incident.outcomes.get(outcome, 0) + count
            incident.recovered += count * Outcome(outcome).succeeded
    for row in connection.execute(select(proposals).where(proposals.c.id.in_(found))):
        incident, change = found[row.id], Change.model_validate(row.change)
        sites[row.id].update(change.seen_at)
        incident.differences, incident.diff = change.differences, row.diff
        incident.proposal, incident.proposal_state = row.link, row.state
        incident.proposal_error = row.last_error
    for incident_id, incident in found.items():
        incident.sites = sorted(sites[incident_id])
    return list(found.values())
