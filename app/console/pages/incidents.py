"""Incidents: what changed, what it cost, and the proposed fix."""

from sqlalchemy import Connection
from starlette.responses import Response

from app.console.visit import NotFound, Visit, link
from app.store.incidents import Incident, find_incident, list_incidents
from app.store.overview import views_by_id

PAGE = 25


async def recent(visit: Visit) -> Response:
    start = visit.number("start")
    found = await visit.console.count(_page, start)
    return await visit.page(
        "incidents",
        incidents=found[:PAGE],
        more=len(found) > PAGE and link("incidents", start=start + PAGE),
        back=start and link("incidents"),
    )


async def show(visit: Visit) -> Response:
    incident = await visit.console.count(find_incident, visit.query.get("id", ""))
    if incident is None:
        raise NotFound
    tickets = await visit.database.read(views_by_id, incident.ticket_ids[:PAGE])
    return await visit.page("incident", incident=incident, tickets=tickets)


def _page(connection: Connection, start: int) -> list[Incident]:
    return list_incidents(connection, limit=PAGE + 1, offset=start)
