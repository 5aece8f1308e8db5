"""Which tickets came in which uploaded file, so that an operator can follow that file to its end."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, func, insert, select

from app.store.listing import TicketView, views_of
from app.store.operator_tables import upload_tickets, uploads
from app.store.overview import QUEUED
from app.store.tables import tickets
from app.store.tickets import Arrival, add_tickets


def add_upload(connection: Connection, file_name: str, operator: str, arrivals: Sequence[Arrival]) -> int:
    added = add_tickets(connection, arrivals)
    ids = list(dict.fromkeys(each.ticket.ticket_id for each in arrivals))
    values = {
        "file_name": file_name,
        "operator": operator,
        "at": datetime.now(UTC),
        "total": len(ids),
        "added": added,
    }
    upload_id: int = connection.execute(insert(uploads).returning(uploads.c.id), values).scalar_one()
    rows = [{"upload_id": upload_id, "place": place, "ticket_id": each} for place, each in enumerate(ids)]
    connection.execute(insert(upload_tickets), rows)
    return upload_id


def recent_uploads(connection: Connection) -> Sequence[Row[Any]]:
    return connection.execute(select(uploads).order_by(uploads.c.id.desc()).limit(10)).all()


def find_upload(connection: Connection, upload_id: int) -> Row[Any] | None:
    return connection.execute(select(uploads).filter_by(id=upload_id)).first()


def progress_of(connection: Connection, upload_id: int) -> Counter[str]:
    query = select(tickets.c.outcome, func.count()).join_from(upload_tickets, tickets)
    query = query.where(upload_tickets.c.upload_id == upload_id).group_by(tickets.c.outcome)
    return Counter({outcome or QUEUED: count for outcome, count in connection.execute(query)})


def uploaded_tickets(connection: Connection, upload_id: int, *, start: int, limit: int) -> list[TicketView]:
    """In the file's order."""
    place = upload_tickets.c.place
    query = select(tickets).join(upload_tickets).where(upload_tickets.c.upload_id == upload_id)
    return views_of(
        connection,
        connection.execute(query.where(place.between(start, start + limit - 1)).order_by(place)).all(),
    )
