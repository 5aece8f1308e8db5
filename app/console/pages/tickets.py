"""Finding tickets, one ticket's timeline, and exports."""

import asyncio
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from itertools import islice

from starlette.responses import Response

from app.console.export import MAX_EXPORTED, XLSX, export_results
from app.console.pages.decisions import find_case
from app.console.timeline import lines_of
from app.console.visit import NotFound, Refusal, Visit, link
from app.store.incidents import incident_of
from app.store.listing import MAX_PAGE, TicketFilter, TicketView, list_tickets
from app.store.timeline import find_screenshot, timeline_of
from app.store.uploads import find_upload, uploaded_tickets
from domain.errors import BadInput

_FILTERS = ("search", "outcome", "vendor", "since", "until")


async def search(visit: Visit) -> Response:
    given = _given(visit)
    try:
        page = await visit.database.read(list_tickets, _wanted(visit, cursor=visit.query.get("cursor")))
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


async def export(visit: Visit) -> Response:
    def build() -> bytes:
        tickets = _of_upload(visit) if "upload" in visit.query else _within_limit(_matching(visit))
        return export_results(map(vars, tickets), visit.t)

    async with visit.console.one_file_at_a_time:
        workbook = await asyncio.to_thread(build)
    return download(workbook, f"parkmend-{visit.now.astimezone(visit.t.zone):%Y%m%d-%H%M}")


def download(workbook: bytes, name: str) -> Response:
    return Response(
        workbook, media_type=XLSX, headers={"Content-Disposition": f'attachment; filename="{name}.xlsx"'}
    )


def _given(visit: Visit) -> dict[str, str]:
    return {name: value for name in _FILTERS if (value := visit.query.get(name, "").strip())}


def _wanted(visit: Visit, **more: object) -> TicketFilter:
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


def _matching(visit: Visit) -> Iterator[TicketView]:
    wanted = _wanted(visit, limit=MAX_PAGE)
    while True:
        with visit.database.engine.connect() as connection:
            page = list_tickets(connection, wanted)
        yield from page.tickets
        if not page.next_cursor:
            return
        wanted.cursor = page.next_cursor


def _within_limit(tickets: Iterable[TicketView]) -> list[TicketView]:
    """An export that stopped short would pass for a whole one."""
    found = list(islice(tickets, MAX_EXPORTED + 1))
    if len(found) > MAX_EXPORTED:
        raise Refusal(
            422,
            f"More than {MAX_EXPORTED:,} tickets match. Choose fewer days, or one vendor.",
            f"{MAX_EXPORTED:,}건이 넘습니다. 기간이나 장비사를 좁혀서 내려받아 주세요.",
        )
    return found


def _of_upload(visit: Visit) -> Iterator[TicketView]:
    with visit.database.engine.connect() as connection:
        upload = find_upload(connection, visit.number("upload"))
    if upload is None:
        raise NotFound
    for start in range(0, upload.total, MAX_PAGE):
        with visit.database.engine.connect() as connection:
            tickets = uploaded_tickets(connection, upload.id, start=start, limit=MAX_PAGE)
        yield from tickets
