"""A Datadog monitor's webhook: a few tickets, and the news that there are more in the logs."""

import asyncio
import hashlib
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import BaseModel, Field
from pydantic_core import from_json
from sqlalchemy import Connection

from app.service.logged_tickets import LogSettings
from app.service.service import Service
from app.store.alerts import add_alert, want_logs
from app.store.tickets import add_logged_tickets
from app.telemetry.logs import log
from domain.plate import replace_plates
from domain.ticket import Ticket

# Datadog retries for minutes. An older date is a replay, whose tickets were long since dealt with.
_OLDEST = timedelta(hours=1)


class Alert(BaseModel):
    """Datadog does not retry a 4xx, so nothing in it is required, and what cannot be read is passed over."""

    title: Any = Field(None, description="$EVENT_TITLE")
    transition: Any = Field(None, description="$ALERT_TRANSITION. `Recovered` starts nothing.")
    date: Any = Field(None, description="$DATE, in milliseconds since 1970.")
    logs_sample: Any = Field(None, description="$LOGS_SAMPLE. Rows whose message is a JSON ticket are taken.")
    tickets: Any = Field(None, description="Tickets, under their own field names or the mapped ones.")


class AlertReceipt(BaseModel):
    new: int = Field(description="Carried tickets that were not known.")
    unreadable: int = Field(description="Carried entries that are no ticket.")
    reads_logs: bool


async def take_alert(service: Service, alert: Alert, body: bytes) -> AlertReceipt:
    settings, now = service.log_settings, datetime.now(UTC)
    recovered = _text(alert.transition).casefold() == "recovered"
    entries = [] if recovered else await asyncio.to_thread(_carried, alert, settings)
    failures = [(ticket, now) for ticket in entries if ticket]
    arrivals = await asyncio.to_thread(settings.arrivals, service.catalog, failures)
    reads_logs = bool(settings.datadog_query) and not recovered

    def store(connection: Connection) -> int:
        about = {"title": _text(alert.title), "transition": _text(alert.transition)}
        is_new = add_alert(connection, hashlib.sha256(body).hexdigest(), **about, carried=len(arrivals))
        if reads_logs:
            want_logs(
                connection, _raised_at(alert, now) - timedelta(minutes=settings.datadog_lookback_minutes)
            )
        return add_logged_tickets(connection, arrivals) if is_new else 0

    new = await service.database.write(store)
    receipt = AlertReceipt(new=new, unreadable=entries.count(None), reads_logs=reads_logs)
    level = (
        log.info if reads_logs or recovered else log.warning
    )  # Without the logs, most failures are missed.
    level("alert_taken", transition=_text(alert.transition), **receipt.model_dump())
    return receipt


def _carried(alert: Alert, settings: LogSettings) -> list[Ticket | None]:
    sample = _parsed(alert.logs_sample)
    rows = _as_list(sample.get("rows")) if isinstance(sample, dict) else []
    entries = [
        *_as_list(_parsed(alert.tickets)),
        *(row.get("message") for row in rows if isinstance(row, dict)),
    ]
    unmapped = settings.model_copy(update={"datadog_fields": {}})
    return [
        settings.ticket_in(entry) or unmapped.ticket_in(entry) if isinstance(entry, dict) else None
        for entry in map(_parsed, entries)
    ]


def _raised_at(alert: Alert, now: datetime) -> datetime:
    with suppress(TypeError, ValueError, OverflowError, OSError):
        return min(max(datetime.fromtimestamp(float(alert.date) / 1000, UTC), now - _OLDEST), now)
    return now


def _parsed(value: object) -> object:
    """A template can put JSON into a string."""
    with suppress(ValueError):
        return from_json(value) if isinstance(value, str) else value
    return None


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _text(value: object) -> str:
    return replace_plates(value[:300].replace("\x00", "")).strip() if isinstance(value, str) else ""
