"""A ticket as an operator sees it to decide."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row

from app.console.visit import NotFound
from app.store.listing import TicketView, find_ticket
from app.store.overview import sends_of
from domain.outcome import Reason


@dataclass(frozen=True)
class Case:
    """A ticket, with every write that left for it."""

    ticket: TicketView
    sends: list[Row[Any]]

    @property
    def choices(self) -> list[str]:
        ticket = self.ticket
        if ticket.final:
            return ["reviewed"] if ticket.review else []
        unproven = ticket.unproven_units and ticket.reason_code == Reason.UNPROVEN_WRITE
        may_send = unproven and ticket.deadline > datetime.now(UTC)
        return ["retry", "resolve_by_hand", *(["send_again"] if may_send else []), "give_up"]

    @property
    def seen(self) -> str:
        """A form carries this, so that a decision about one send cannot settle a later one."""
        return " ".join(
            [str(self.ticket.applied_quantity), *(f"{send.id}{send.state}" for send in self.sends)]
        )


def cases_of(connection: Connection, tickets: Sequence[TicketView]) -> list[Case]:
    sends = sends_of(connection, [ticket.ticket_id for ticket in tickets])
    return [Case(ticket, sends[ticket.ticket_id]) for ticket in tickets]


def find_case(connection: Connection, ticket_id: str) -> Case:
    if ticket := find_ticket(connection, ticket_id):
        return cases_of(connection, [ticket])[0]
    raise NotFound
