"""Workbooks to download: the results of a search or of an upload, and an empty one to fill in."""

import asyncio
from collections.abc import Iterable, Iterator
from itertools import islice

from starlette.responses import Response

from app.console.export import export_results
from app.console.pages.tickets import filter_of
from app.console.visit import NotFound, Refusal, Visit
from app.spreadsheets.export import write_workbook
from app.store.listing import MAX_PAGE, TicketView, list_tickets
from app.store.uploads import find_upload, uploaded_tickets
from app.ticket_files import COLUMNS

MAX_EXPORTED = 100_000
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


async def export(visit: Visit) -> Response:
    def build() -> bytes:
        tickets = _of_upload(visit) if "upload" in visit.query else _within_limit(_matching(visit))
        return export_results(map(vars, tickets), visit.t)

    async with visit.console.one_file_at_a_time:
        workbook = await asyncio.to_thread(build)
    return _download(workbook, f"parkmend-{visit.now.astimezone(visit.t.zone):%Y%m%d-%H%M}")


async def template(visit: Visit) -> Response:
    names = (*COLUMNS.required, "quantity", "entered_at")
    columns = [(visit.t(name, COLUMNS.names[name][0]), 20) for name in names]
    return _download(write_workbook(visit.t("Tickets", "주차권"), columns, []), "parkmend-tickets")


def _download(workbook: bytes, name: str) -> Response:
    return Response(
        workbook, media_type=_XLSX, headers={"Content-Disposition": f'attachment; filename="{name}.xlsx"'}
    )


def _matching(visit: Visit) -> Iterator[TicketView]:
    wanted = filter_of(visit, limit=MAX_PAGE)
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
