"""Finding tickets. Every filter has an index, and pages follow a cursor, so a million rows cost nothing."""

import base64
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel, Field, field_validator
from sqlalchemy import Connection, FromClause, Row, Select, literal, select, tuple_

from app.store.tables import Moment, intents, tickets
from domain.errors import BadInput
from domain.intent import IntentState
from domain.outcome import Outcome, Reason, Result
from domain.plate import normalize
from domain.ticket import Name

MAX_PAGE = 1000
_OF_MOST_TICKETS = (("outcome", Outcome.APPLIED), ("reason_code", Reason.VERIFIED))


class TicketFilter(BaseModel):
    outcome: Outcome | Literal["queued"] | None = Field(None, description="`queued` has no outcome yet.")
    reason_code: Reason | None = None
    vendor: Name | None = None
    site: Name | None = None
    search: Name | None = Field(None, description="A ticket id, a whole plate, or its last four digits.")
    review: bool = Field(False, description="Only ended tickets that a person should look at.")
    since: datetime | None = Field(None, description="Received at or after this. UTC if it has no zone.")
    until: datetime | None = Field(None, description="Received before this.")
    cursor: str | None = Field(None, description="The `next_cursor` of the page before.")
    limit: int = Field(50, ge=1, le=MAX_PAGE)

    @field_validator("since", "until", mode="before")
    @classmethod
    def _written_out(cls, moment: object) -> object:
        """Pydantic would read `2027` as seconds since 1970."""
        return datetime.fromisoformat(moment) if isinstance(moment, str) else moment


class TicketView(Result):
    """A result, with the ticket that it is about."""

    vendor: str
    site: str
    plate: str | None  # None once it is pruned.
    coupon: str
    quantity: int = 1
    error: str | None = None
    received_at: datetime
    deadline: datetime
    concluded_at: datetime | None
    attempts: int
    review: str | None
    unproven_units: int = 0  # Sent, with no proof either way.
    unproven_since: datetime | None = None


class TicketPage(BaseModel):
    tickets: list[TicketView]
    next_cursor: str | None = None


def find_ticket(connection: Connection, ticket_id: str) -> TicketView | None:
    rows = connection.execute(select(tickets).filter_by(ticket_id=ticket_id)).all()
    return next(iter(views_of(connection, rows)), None)


def list_tickets(connection: Connection, wanted: TicketFilter) -> TicketPage:
    """Newest first."""
    rows = connection.execute(_matching(wanted).limit(wanted.limit + 1)).all()
    page = TicketPage(tickets=views_of(connection, rows[: wanted.limit]))
    if len(rows) > wanted.limit:
        last = page.tickets[-1]
        place = f"{last.received_at.isoformat()} {last.ticket_id}"
        page.next_cursor = base64.urlsafe_b64encode(place.encode()).decode()
    return page


def views_of(connection: Connection, rows: Sequence[Row[Any]]) -> list[TicketView]:
    views = {row.ticket_id: TicketView.model_validate({**row.details, **row._mapping}) for row in rows}
    if unended := [view.ticket_id for view in views.values() if not view.final]:
        sent = select(intents).filter_by(state=IntentState.SENT).where(intents.c.ticket_id.in_(unended))
        for intent in connection.execute(sent):
            view = views[intent.ticket_id]
            view.unproven_units, view.unproven_since = intent.units, intent.sent_at
    return list(views.values())


def _matching(wanted: TicketFilter) -> Select[Any]:
    among = _among(wanted)
    query = select(among).order_by(among.c.received_at.desc(), among.c.ticket_id.desc())
    values = wanted.model_dump(include={"reason_code", "vendor", "site", "outcome"}, exclude_none=True)
    for name, value in values.items():
        # At one site, a value that most tickets have is kept from its index, or a planner may walk through them all.
        is_common = wanted.site and (name == "vendor" or (name, value) in _OF_MOST_TICKETS)
        column = among.c[name].concat("") if is_common else among.c[name]
        query = query.where(column == (None if (name, value) == ("outcome", "queued") else value))
    if wanted.review:
        query = query.where(among.c.review.is_not(None))
    if wanted.since:
        query = query.where(among.c.received_at >= _in_utc(wanted.since))
    if wanted.until:
        query = query.where(among.c.received_at < _in_utc(wanted.until))
    if wanted.cursor:
        moment, ticket_id = _place_of(wanted.cursor)
        before = tuple_(literal(moment, Moment), literal(ticket_id))
        query = query.where(tuple_(among.c.received_at, among.c.ticket_id) < before)
    return query


def _among(wanted: TicketFilter) -> FromClause:
    """A search finds few, so it goes first. Left to choose, SQLite walks through all tickets of an outcome."""
    if not wanted.search:
        return tickets
    plate = normalize(wanted.search)
    by_plate = (tickets.c.plate_last4 == plate[-4:]) & tickets.c.plate.endswith(plate, autoescape=True)
    found = select(tickets).where((tickets.c.ticket_id == wanted.search) | by_plate)
    return found.cte().prefix_with("MATERIALIZED")


def _place_of(cursor: str) -> tuple[datetime, str]:
    try:
        moment, ticket_id = base64.urlsafe_b64decode(cursor).decode().replace("\x00", "").split(" ", 1)
        return _in_utc(datetime.fromisoformat(moment)), ticket_id
    except ValueError:
        raise BadInput("cursor: not one that a page of tickets gave") from None


def _in_utc(moment: datetime) -> datetime:
    """The calendar's first and last day cannot be converted, and no ticket is near them."""
    aware = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return min(max(aware, datetime(1970, 1, 1, tzinfo=UTC)), datetime(9000, 1, 1, tzinfo=UTC))
