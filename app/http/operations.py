"""Routes for alerts, incidents, pauses and the service's own state."""

import asyncio
from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import Field

from app.http.bodies import MAX_LIST_BYTES, MAX_SMALL_BYTES, documented, parse_model, read_body
from app.http.tickets import Decision
from app.service.alerts import Alert, AlertReceipt, take_alert
from app.service.service import Service
from app.store.incidents import Incident, find_incident, list_incidents
from app.store.pauses import Pause, Scope, list_pauses, pause, resume
from app.store.workers import WorkerStatus, live_workers
from app.telemetry.metrics import render_metrics
from domain.errors import BadInput
from domain.ticket import Name


class Switch(Decision):
    scope: Scope
    name: Name | None = Field(None, description="VENDOR, VENDOR/SITE or an account's key. None for `all`.")


def operation_routes(service: Service) -> APIRouter:
    router, database = APIRouter(tags=["operations"]), service.database

    @router.post("/alerts/datadog", status_code=202, openapi_extra=documented(Alert.model_json_schema()))
    async def post_alert(request: Request) -> AlertReceipt:
        """A Datadog monitor's webhook. It is stored at once, and the logs are read afterwards."""
        body = await read_body(request, MAX_LIST_BYTES)
        return await take_alert(service, await asyncio.to_thread(parse_model, Alert, body), body)

    @router.get("/incidents")
    async def get_incidents(
        vendor: Annotated[Name | None, Query()] = None,
        limit: Annotated[int, Query(ge=1, le=200)] = 50,
        offset: Annotated[int, Query(ge=0, le=1_000_000)] = 0,
    ) -> list[Incident]:
        """Tickets grouped by cause, the most recently active first."""
        return await database.read(list_incidents, vendor=vendor, limit=limit, offset=offset)

    @router.get("/incidents/{incident_id}")
    async def get_incident(incident_id: str) -> Incident:
        if "\x00" not in incident_id and (incident := await database.read(find_incident, incident_id)):
            return incident
        raise HTTPException(404, "There is no such incident.")

    @router.get("/pauses")
    async def get_pauses() -> list[Pause]:
        """What is paused, and the accounts that a site has rejected."""
        return await database.read(list_pauses)

    def offer(change: Callable[..., None]) -> None:
        @router.post(
            f"/{change.__name__}",
            name=change.__name__,
            description=change.__doc__,
            openapi_extra=documented(Switch.model_json_schema()),
        )
        async def route(request: Request) -> list[Pause]:
            switch = parse_model(Switch, await read_body(request, MAX_SMALL_BYTES))
            # A misspelt name would pause nothing, and look as if it had.
            named = change is pause and switch.scope != "all"
            if named and switch.name and not service.catalog.knows(switch.scope, switch.name):
                raise BadInput(f'name: there is no {switch.scope} "{switch.name}"')
            await database.write(
                change, switch.scope, switch.name or "", actor=switch.actor, note=switch.note
            )
            service.wake()
            return await get_pauses()

    offer(pause)
    offer(resume)

    @router.get("/workers")
    async def get_workers() -> list[WorkerStatus]:
        """The live workers, with any of their files that are broken."""
        return await database.read(live_workers)

    @router.get("/metrics", responses={200: {"content": {"text/plain": {}}}})
    async def get_metrics() -> PlainTextResponse:
        """For Prometheus, or Datadog's OpenMetrics check."""
        return PlainTextResponse(await database.read(render_metrics), media_type=CONTENT_TYPE_LATEST)

    return router
