"""Each vendor's health, and pausing and resuming."""

import asyncio
from typing import get_args

from starlette.responses import Response

from app.console.pages.overview import today, vendors_by_need
from app.console.visit import NotFound, Visit, go_to
from app.store.overview import recent_pauses
from app.store.pauses import Scope, pause, resume
from domain.errors import BadInput, Stop


async def show(visit: Visit) -> Response:
    # By name, so that a row does not move from under the pointer.
    vendors = sorted(vendors_by_need(visit, await today(visit)), key=lambda each: each[0])
    return await visit.page("vendors", vendors=vendors, history=await visit.database.read(recent_pauses))


async def sites(visit: Visit) -> Response:
    name = visit.query.get("name", "")
    try:
        baseline = await asyncio.to_thread(visit.service.catalog.baseline, name)
    except Stop:
        raise NotFound from None
    except BadInput as error:
        return await visit.page(
            "refusal", status=500, message=f"{visit.t.reason('broken_baseline', 'why')} {error}"
        )
    return await visit.page("vendor", baseline=baseline)


async def switch(visit: Visit) -> Response:
    form = await visit.form()
    scope = next((each for each in get_args(Scope) if each == form.get("scope")), None)
    work = {"pause": pause, "resume": resume}.get(form.get("action", ""))
    if scope is None or work is None:
        raise NotFound
    try:
        await visit.database.write(work, scope, form.get("name", "")[:500], actor=visit.operator)
    except BadInput:
        raise NotFound from None
    visit.console.changed()
    return go_to(form.get("next"))
