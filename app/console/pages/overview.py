"""Today at a glance."""

from collections import Counter
from datetime import timedelta
from functools import partial

from starlette.responses import Response

from app.console.visit import Visit
from app.store.incidents import list_incidents
from app.store.overview import Overview, arrivals_between, hand_offs_by_reason, overview_of

SHOWN_VENDORS = 8
_NEWEST_INCIDENTS = partial(list_incidents, limit=4)


async def show(visit: Visit) -> Response:
    hour = visit.now.astimezone(visit.t.zone).replace(minute=0, second=0, microsecond=0)
    by_day = "days" in visit.query
    last, step, spans = (
        (hour.replace(hour=0), timedelta(days=1), 30) if by_day else (hour, timedelta(hours=1), 24)
    )
    edges = tuple(last + step * (number - spans + 1) for number in range(spans + 1))
    overview = await today(visit)
    return await visit.page(
        "overview",
        overview=overview,
        vendors=vendors_by_need(visit, overview)[:SHOWN_VENDORS],
        by_day=by_day,
        bars=list(zip(edges, await visit.console.count(arrivals_between, edges), strict=False)),
        reasons=await visit.console.count(hand_offs_by_reason),
        incidents=await visit.console.count(_NEWEST_INCIDENTS),
    )


async def today(visit: Visit) -> Overview:
    midnight = visit.now.astimezone(visit.t.zone).replace(hour=0, minute=0, second=0, microsecond=0)
    return await visit.console.count(overview_of, tuple(visit.service.catalog.vendors()), midnight)


def vendors_by_need(visit: Visit, overview: Overview) -> list[tuple[str, Counter[str]]]:
    """Only vendors with a baseline: a slip in a ticket is no vendor."""
    known = [(name, overview.vendors.get(name, Counter())) for name in visit.service.catalog.vendors()]
    return sorted(known, key=lambda each: (-each[1]["needs_person"], -each[1]["waiting"], -each[1].total()))
