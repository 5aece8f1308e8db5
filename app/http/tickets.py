"""Routes for tickets."""

import asyncio
from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StrictBool

from app.http.bodies import (
    MAX_LIST_BYTES,
    MAX_SMALL_BYTES,
    MAX_TICKETS,
    documented,
    parse_model,
    parse_tickets,
    read_body,
)
from app.service.service import Service
from app.store import decisions
from app.store.listing import TicketFilter, TicketPage, list_tickets
from app.store.tickets import UnknownTicket, find_result
from app.store.timeline import Entry, timeline_of
from domain.outcome import Result
from domain.ticket import Name, Ticket

_TICKET = Ticket.model_json_schema()
_ONE_OR_MANY = {"anyOf": [_TICKET, {"type": "array", "items": _TICKET, "maxItems": MAX_TICKETS}]}


class Receipt(BaseModel):
    accepted: int
    new: int = Field(description="Those whose ids had not come before.")


class Decision(BaseModel):
    model_config = ConfigDict(extra="forbid")

    actor: Name = Field("api", description="Who decided. It is kept with the decision.")
    note: Annotated[str, Field(max_length=2000), AfterValidator(lambda note: note.replace("\x00", ""))] = ""


class Retry(Decision):
    send_again: StrictBool = Field(False, description="Declares that an unproven write did not land.")


def _storable(ticket_id: str) -> str:
    if "\x00" in ticket_id:
        raise UnknownTicket(ticket_id)
    return ticket_id


TicketId = Annotated[str, Depends(_storable)]


def ticket_routes(service: Service) -> APIRouter:
    router, database = APIRouter(tags=["tickets"]), service.database

    @router.post("/tickets", status_code=202, openapi_extra=documented(_ONE_OR_MANY))
    async def post_tickets(request: Request) -> Receipt:
        """Hand over one ticket or a list. All are stored durably, or none is."""
        tickets = await asyncio.to_thread(parse_tickets, await read_body(request, MAX_LIST_BYTES))
        return Receipt(accepted=len(tickets), new=await service.accept(tickets))

    @router.get("/tickets")
    async def get_tickets(wanted: Annotated[TicketFilter, Query()]) -> TicketPage:
        """A page of tickets, newest first."""
        return await database.read(list_tickets, wanted)

    @router.get("/tickets/{ticket_id:path}")
    async def get_ticket(ticket_id: TicketId) -> Result:
        """The ticket's result. `outcome` is null until its first attempt ends."""
        if result := await database.read(find_result, ticket_id):
            return result
        raise UnknownTicket(ticket_id)

    @router.get("/timelines/{ticket_id:path}")
    async def get_timeline(ticket_id: TicketId) -> list[Entry]:
        """What happened to the ticket, with people's decisions."""
        await get_ticket(ticket_id)
        return await database.read(timeline_of, ticket_id)

    def offer(action: str, decide: Callable[..., Result], form: type[Decision] = Decision) -> None:
        @router.post(
            f"/tickets/{{ticket_id:path}}/{action}",
            name=decide.__name__,
            description=decide.__doc__,
            openapi_extra=documented(form.model_json_schema(), required=False),
        )
        async def route(ticket_id: TicketId, request: Request) -> Result:
            decision = parse_model(form, await read_body(request, MAX_SMALL_BYTES) or b"{}")
            result = await database.write(decide, ticket_id, **decision.model_dump())
            service.wake()
            return result

    offer("cancel", decisions.cancel)
    offer("retry", decisions.retry, Retry)
    offer("resolve", decisions.resolve_by_hand)
    offer("give-up", decisions.give_up)
    offer("reviewed", decisions.mark_reviewed)
    return router
