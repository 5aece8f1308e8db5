"""Taking a ticket file, and following it to its end."""

import asyncio
from collections import Counter

from starlette.datastructures import UploadFile
from starlette.responses import Response

from app.console.visit import NotFound, Visit, go_to, link
from app.intake import arrivals_of
from app.spreadsheets.faults import BadFile, Problem
from app.spreadsheets.files import MAX_BYTES
from app.store.tickets import Conflict
from app.store.uploads import add_upload, find_upload, progress_of, recent_uploads, uploaded_tickets
from app.ticket_files import COLUMNS, TicketFile, parse_tickets

PAGE = 50


async def show(visit: Visit, status: int = 200, **report: object) -> Response:
    uploads = await visit.database.read(recent_uploads)
    return await visit.page(
        "upload", status=status, uploads=uploads, columns=COLUMNS.names, report=report, max_bytes=MAX_BYTES
    )


async def take(visit: Visit) -> Response:
    """With `check`, it only says what the file holds."""
    async with visit.request.form(max_files=1) as form, visit.console.one_file_at_a_time:
        try:
            name, file = await _read(form.get("file"))
        except BadFile as error:
            return await show(visit, 422, faults=error.faults)
        arrivals = await asyncio.to_thread(arrivals_of, visit.service.catalog, file.tickets)
        if "check" in form:
            strangers = Counter(
                f"{each.ticket.vendor}/{each.ticket.site}" for each in arrivals if each.objection
            )
            # Identical rows are one ticket.
            coupons = sum({each.ticket_id: each.quantity for each in file.tickets}.values())
            return await show(visit, file=file, coupons=coupons, strangers=strangers)
        try:
            upload_id = await visit.database.write(add_upload, name, visit.operator, arrivals)
        except Conflict as error:
            return await show(visit, 409, conflict=str(error).partition(": ")[2])
    visit.console.changed()
    return go_to(link("uploaded", id=upload_id))


async def follow(visit: Visit) -> Response:
    upload, start = await visit.database.read(find_upload, visit.number("id")), visit.number("start")
    if upload is None:
        raise NotFound
    return await visit.page(
        "uploaded",
        upload=upload,
        counts=await visit.console.count(progress_of, upload.id),
        tickets=await visit.database.read(uploaded_tickets, upload.id, start=start, limit=PAGE),
        more=start + PAGE < upload.total and link("uploaded", id=upload.id, start=start + PAGE),
        back=start and link("uploaded", id=upload.id),
    )


async def _read(part: UploadFile | str | None) -> tuple[str, TicketFile]:
    if not isinstance(part, UploadFile):
        raise BadFile.whole("", Problem.EMPTY)
    name = "".join(filter(str.isprintable, part.filename or ""))[:200] or "-"
    file = await asyncio.to_thread(parse_tickets, await part.read(), name)
    if not file.tickets:
        raise BadFile.whole(name, Problem.NO_TICKETS)
    return name, file
