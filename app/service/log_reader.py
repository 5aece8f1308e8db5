"""Pages through Datadog's Logs API for the failures that an alert stands for."""

import asyncio
from datetime import UTC, datetime, timedelta
from typing import Any

import httpx
from pydantic import AwareDatetime, BaseModel, ValidationError

from app.service.service import Service
from app.store.alerts import claim_reading, finish_reading, put_off_reading
from app.store.tickets import add_logged_tickets
from app.telemetry.logs import log

PAGE = 1000  # The most that Datadog gives.
EVERY = timedelta(seconds=20)
# An open alert does not fire again, so the logs are followed for this long after the last one.
FOLLOW = timedelta(minutes=15)
INDEXING_LAG = timedelta(minutes=2)
_LONGEST_WAIT = 3600


class _Attributes(BaseModel):
    timestamp: AwareDatetime | None = None
    message: str | None = None
    attributes: dict[str, Any] | None = None


class _Log(BaseModel):
    attributes: _Attributes


class _Cursor(BaseModel):
    after: str | None = None


class _Meta(BaseModel):
    page: _Cursor | None = None
    status: str | None = None
    warnings: list[Any] | None = None


class _Page(BaseModel):
    data: list[_Log] | None
    meta: _Meta = _Meta()


class _Unread(Exception):
    """The stretch of logs was not read whole, and will be read again."""


async def read_logs(service: Service, client: httpx.AsyncClient) -> None:
    claim = await service.database.write(claim_reading)
    if claim is None:
        return
    until = datetime.now(UTC)
    try:
        await _read_stretch(service, client, claim.since, until)
    except _Unread as error:
        log.error("logs_unread", detail=str(error))
        await service.database.write(put_off_reading, EVERY, str(error))
        return
    since, last = max(claim.since, until - INDEXING_LAG), until > claim.alerted_at + FOLLOW
    await service.database.write(finish_reading, claim, since=since, again=until + EVERY, last=last)


async def _read_stretch(
    service: Service, client: httpx.AsyncClient, since: datetime, until: datetime
) -> None:
    settings = service.log_settings
    times = {"from": str(int(since.timestamp() * 1000)), "to": str(int(until.timestamp() * 1000))}
    # Newest first: a ticket's last failure must be known before its first one makes it due.
    search = {"filter": {"query": settings.datadog_query, **times}, "sort": "-timestamp"}
    cursor: dict[str, str] = {}
    partial = False
    while True:
        page = await _fetch(service, client, {**search, "page": {"limit": PAGE, **cursor}})
        await _store(service, page.data or [], until)
        partial |= page.meta.status == "timeout" or bool(page.meta.warnings)
        after = page.meta.page and page.meta.page.after
        if not after or after == cursor.get("cursor"):
            break
        cursor = {"cursor": after}
    if partial:
        raise _Unread("Datadog gave only a part of the logs.")


async def _fetch(service: Service, client: httpx.AsyncClient, search: dict[str, object]) -> _Page:
    settings = service.log_settings
    keys = {"DD-API-KEY": settings.datadog_api_key, "DD-APPLICATION-KEY": settings.datadog_app_key}
    headers = {name: key.get_secret_value() for name, key in keys.items() if key}
    url = f"{str(settings.datadog_api_url).rstrip('/')}/api/v2/logs/events/search"
    try:
        while (reply := await client.post(url, json=search, headers=headers, timeout=30)).status_code == 429:
            reset = reply.headers.get("X-RateLimit-Reset", "")
            wait = timedelta(seconds=min(int(reset) + 1, _LONGEST_WAIT)) if reset.isdecimal() else EVERY
            await service.database.write(put_off_reading, wait + EVERY, "Datadog's rate limit is reached.")
            await asyncio.sleep(wait.total_seconds())
        if not reply.is_success:
            raise _Unread(f"Datadog answered {reply.status_code}; check its keys, address and query.")
        return await asyncio.to_thread(_Page.model_validate_json, reply.content)
    except (httpx.HTTPError, ValidationError) as error:
        raise _Unread(f"Datadog gave no page of logs ({type(error).__name__}).") from None


async def _store(service: Service, logs: list[_Log], until: datetime) -> None:
    settings = service.log_settings

    def parse() -> list[Any]:
        entries = (each.attributes for each in logs)
        return [
            (ticket, entry.timestamp or until)
            for entry in entries
            if (ticket := settings.ticket_in({"message": entry.message, **(entry.attributes or {})}))
        ]

    failures = await asyncio.to_thread(parse)
    arrivals = await asyncio.to_thread(settings.arrivals, service.catalog, failures)
    if new := await service.database.write(add_logged_tickets, arrivals):
        log.info("logs_read", logs=len(logs), new=new)
    if unreadable := len(logs) - len(failures):
        log.warning("logs_without_ticket", logs=unreadable, detail="Check PARKMEND_DATADOG_FIELDS.")
