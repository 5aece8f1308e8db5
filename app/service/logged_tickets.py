"""Tickets as the batch's logs show them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any, Self

import jmespath
from jmespath.exceptions import JMESPathError
from pydantic import Field, HttpUrl, SecretStr, ValidationError, field_validator, model_validator

from app.catalog import Catalog
from app.intake import arrivals_of
from app.settings import Section
from app.store.tickets import DEFAULT_LIFE, Arrival
from domain.ticket import Ticket

_DEFAULT_FIELDS = {name: name for name in Ticket.model_fields} | {
    "error": "error.message || error || message"
}


class LogSettings(Section):
    datadog_api_key: SecretStr | None = None
    datadog_app_key: SecretStr | None = None
    datadog_query: str | None = None
    datadog_api_url: HttpUrl = HttpUrl("https://api.datadoghq.com")
    datadog_fields: dict[str, str] = {}  # A ticket's field, and the JMESPath to it in a log's attributes.
    datadog_lookback_minutes: float = Field(15, gt=0, le=1440)
    quiet_seconds: float = Field(30, ge=0, le=86_400)

    @field_validator("datadog_fields")
    @classmethod
    def _usable(cls, fields: dict[str, str]) -> dict[str, str]:
        for name, path in fields.items():
            if name not in Ticket.model_fields:
                raise ValueError(f'a ticket has no field "{name}"')
            try:
                jmespath.compile(path)
            except JMESPathError:
                raise ValueError(f'the path of "{name}" is not JMESPath; write it like order.id') from None
        return fields

    @model_validator(mode="after")
    def _all_or_none(self) -> Self:
        given = [bool(each) for each in (self.datadog_api_key, self.datadog_app_key, self.datadog_query)]
        if any(given) != all(given):
            raise ValueError("set PARKMEND_DATADOG_API_KEY, _APP_KEY and _QUERY together")
        return self

    def ticket_in(self, attributes: dict[str, Any]) -> Ticket | None:
        with suppress(ValidationError, JMESPathError):
            paths = _DEFAULT_FIELDS | self.datadog_fields
            found = {name: jmespath.search(path, attributes) for name, path in paths.items()}
            if not isinstance(found["error"], str):
                del found["error"]
            return Ticket.model_validate(
                {name: each for name, each in found.items() if each not in (None, "")}
            )
        return None

    def arrivals(self, catalog: Catalog, failures: Sequence[tuple[Ticket, datetime]]) -> list[Arrival]:
        """Each ticket once, with the time of its last failure. Its day starts then, not when the log is read."""
        last = {ticket.ticket_id: (ticket, at) for ticket, at in sorted(failures, key=lambda each: each[1])}
        now, quiet = datetime.now(UTC), timedelta(seconds=self.quiet_seconds)
        dated = [(ticket, min(at, now)) for ticket, at in last.values()]
        tickets = [t.model_copy(update={"deadline": t.deadline or at + DEFAULT_LIFE}) for t, at in dated]
        return [
            replace(arrival, quiet_until=at + quiet)
            for arrival, (_, at) in zip(arrivals_of(catalog, tickets), dated, strict=True)
        ]
