"""Request bodies: bounded in size, and refused with the cause."""

from typing import Any, TypeVar

from fastapi import HTTPException, Request
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import from_json

from domain.errors import BadInput, explain
from domain.ticket import Ticket

MAX_LIST_BYTES = 32_000_000
MAX_SMALL_BYTES = 64_000
MAX_TICKETS = 50_000
_NAMED_ROWS = 100
_MAX_CAUSE = 500
Model = TypeVar("Model", bound=BaseModel)


class BadRow(BaseModel):
    row: int = Field(description="Its place in the list. The first is 1.")
    index: int = Field(description="The same, counted from 0.")
    ticket_id: str | None
    cause: str


class Problem(BaseModel):
    detail: str
    rows: list[BadRow] = []


class BadRows(BadInput):
    def __init__(self, rows: list[BadRow]) -> None:
        more = "; there may be more" if len(rows) == _NAMED_ROWS else ""
        super().__init__("Nothing was stored. " + "; ".join(f"row {e.row}: {e.cause}" for e in rows) + more)
        self.rows = rows


async def read_body(request: Request, limit: int) -> bytes:
    too_large = HTTPException(413, f"The body is over {limit:,} bytes; send it in parts.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
    return bytes(body)


def parse_json(body: bytes) -> Any:
    try:
        return from_json(body.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)
    except ValueError as error:
        raise BadInput(f"The body is not JSON in UTF-8: {error}.") from None


def parse_model(model: type[Model], body: bytes) -> Model:
    if not isinstance(document := parse_json(body), dict):
        raise BadInput("The body must be a JSON object.")
    try:
        return model.model_validate(document)
    except ValidationError as error:
        raise BadInput(explain(error)[:_MAX_CAUSE]) from None


def parse_tickets(body: bytes) -> list[Ticket]:
    document = parse_json(body)
    entries = document if isinstance(document, list) else [document]
    if len(entries) > MAX_TICKETS:
        raise HTTPException(413, f"The list has over {MAX_TICKETS:,} tickets; send it in parts.")
    tickets, bad = [], []
    for index, entry in enumerate(entries):
        try:
            tickets.append(Ticket.model_validate(entry))
        except ValidationError as error:
            given = entry.get("ticket_id") if isinstance(entry, dict) else None
            cause = explain(error)[:_MAX_CAUSE] if isinstance(entry, dict) else "not a ticket; send an object"
            ticket_id = given[:200] if isinstance(given, str) else None
            bad.append(BadRow(row=index + 1, index=index, ticket_id=ticket_id, cause=cause))
            if len(bad) == _NAMED_ROWS:
                break
    if bad:
        raise BadRows(bad)
    return tickets


def documented(schema: dict[str, Any], *, required: bool = True) -> dict[str, Any]:
    """Routes read their own bodies, to stop at the limit, so the OpenAPI document has to be told of them."""
    return {"requestBody": {"required": required, "content": {"application/json": {"schema": schema}}}}
