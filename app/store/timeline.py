"""What happened to a ticket: the attempts' events, screenshots, and people's decisions."""

from collections.abc import Sequence
from datetime import UTC, datetime

from pydantic import BaseModel
from sqlalchemy import Connection, insert, select

from app.store.tables import decisions, events, screenshots
from domain.events import Event

MAX_ENTRIES = 500
MAX_SCREENSHOTS = 12  # The newest of a ticket are kept.
_ADD_EVENT = insert(events)


class Entry(BaseModel):
    at: datetime
    step: str  # `person` for a decision.
    action: str
    detail: str = ""
    actor: str | None = None
    screenshot: int | None = None  # For `find_screenshot`.


def add_events(connection: Connection, ticket_id: str, timeline: Sequence[Event]) -> None:
    # PostgreSQL stores no NUL, and a portal can send one.
    rows = [{**vars(e), "ticket_id": ticket_id, "detail": e.detail.replace("\x00", "")} for e in timeline]
    if rows:
        connection.execute(_ADD_EVENT, rows)


def add_screenshots(connection: Connection, ticket_id: str, shots: Sequence[tuple[str, bytes]]) -> None:
    if not shots:
        return
    now = datetime.now(UTC)
    rows = [{"ticket_id": ticket_id, "at": now, "step": step, "jpeg": jpeg} for step, jpeg in shots]
    connection.execute(insert(screenshots), rows)
    older = select(screenshots.c.id).filter_by(ticket_id=ticket_id).order_by(screenshots.c.id.desc())
    connection.execute(screenshots.delete().where(screenshots.c.id.in_(older.offset(MAX_SCREENSHOTS))))


def add_decision(connection: Connection, ticket_id: str | None, action: str, actor: str, detail: str) -> None:
    values = {"ticket_id": ticket_id, "action": action, "actor": actor, "detail": detail}
    connection.execute(insert(decisions).values(at=datetime.now(UTC), **values))


def timeline_of(connection: Connection, ticket_id: str) -> list[Entry]:
    """Oldest first. Of a very long one, the newest events."""
    newest = select(events).filter_by(ticket_id=ticket_id).order_by(events.c.id.desc()).limit(MAX_ENTRIES)
    entries = [Entry.model_validate(row._mapping) for row in connection.execute(newest).all()[::-1]]
    entries += [
        Entry.model_validate({**row._mapping, "step": "person"})
        for row in connection.execute(select(decisions).filter_by(ticket_id=ticket_id))
    ]
    shots = select(screenshots.c.id, screenshots.c.at, screenshots.c.step).filter_by(ticket_id=ticket_id)
    entries += [
        Entry(at=row.at, step=row.step, action="screenshot", screenshot=row.id)
        for row in connection.execute(shots.order_by(screenshots.c.id))
    ]
    return sorted(entries, key=lambda entry: entry.at)


def find_screenshot(connection: Connection, screenshot: int) -> bytes | None:
    """A JPEG, masked when it was taken."""
    jpeg: bytes | None = connection.scalar(select(screenshots.c.jpeg).filter_by(id=screenshot))
    return jpeg
