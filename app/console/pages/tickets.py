"""Finding tickets, and one ticket's timeline."""

from datetime import date, datetime, time, timedelta

from starlette.responses import Response

from app.console.case import find_case
from app.console.timeline import lines_of
from app.console.visit import NotFound, Refusal, Visit, link
from app.store.incidents import incident_of
from app.store.listing import TicketFilter, list_tickets
from app.store.timeline import find_screenshot, timeline_of
from domain.errors import BadInput

_FILTERS = ("search", "outcome", "vendor", "since", "until")


async def search(visit: Visit) -> Response:
    given = _given(visit)
    try:
        page = await visit.database.read(list_tickets, filter_of(visit, cursor=visit.query.get("cursor")))
    except BadInput:
        raise NotFound from None
    return await visit.page(
        "tickets",
        tickets=page.tickets,
        given=given,
        more=page.next_cursor and link("tickets", **given, cursor=page.next_cursor),
        back="cursor" in visit.query and link("tickets", **given),
    )


async def show(visit: Visit) -> Response:
    case = await visit.database.read(find_case, visit.query.get("id", ""))
    lines = lines_of(case, await visit.database.read(timeline_of, case.ticket.ticket_id))
    incident = await visit.console.count(incident_of, case.ticket.ticket_id)
    return await visit.page("ticket", case=case, lines=lines, incident=incident)


async def screenshot(visit: Visit) -> Response:
    if jpeg := await visit.database.read(find_screenshot, visit.number("id")):
        return Response(jpeg, media_type="image/jpeg")
    raise NotFound


def _given(visit: Visit) -> dict[str, str]:
    return {name: value for name in _FILTERS if (value := visit.query.get(name, "").strip())}


def filter_of(visit: Visit, **more: object) -> TicketFilter:
    given = _given(visit)
    try:
        days = {
            name: datetime.combine(date.fromisoformat(given[name]) + timedelta(after), time(), visit.t.zone)
            for name, after in (("since", 0), ("until", 1))
            if name in given
        }
        return TicketFilter.model_validate({**given, **days, **more})
    except (ValueError, OverflowError):
        raise Refusal(422, "Check the search's words and dates.", "검색어와 날짜를 확인해 주세요.") from None
