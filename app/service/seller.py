"""The seller's backend: it hears each final outcome, and is asked whether a logged ticket is still owed."""

import asyncio
import hashlib
import hmac
import json
import time
from datetime import UTC, datetime, timedelta
from typing import Any, Self

import httpx
from pydantic import BaseModel, HttpUrl, Secret, SecretStr, StrictBool, ValidationError, model_validator
from sqlalchemy import Row

from app.settings import Section
from app.store.database import Database
from app.store.news import claim_callbacks, settle_callbacks
from app.store.tickets import result_of
from app.telemetry.logs import log
from domain.errors import Stop
from domain.outcome import Reason

TIMEOUT_SECONDS = 5
_AT_ONCE = 10
_SOONEST = timedelta(seconds=2)
_LATEST = timedelta(minutes=10)


class SellerSettings(Section):
    callback_url: Secret[HttpUrl] | None = None
    owed_url: Secret[HttpUrl] | None = None
    callback_secret: SecretStr | None = None

    @model_validator(mode="after")
    def _signed(self) -> Self:
        if (self.callback_url or self.owed_url) and not self.callback_secret:
            raise ValueError("set PARKMEND_CALLBACK_SECRET too; requests to the seller are signed with it")
        return self


class _Owed(BaseModel):
    owed: StrictBool


class Seller:
    def __init__(self, settings: SellerSettings, database: Database, client: httpx.AsyncClient) -> None:
        self.settings = settings
        self._database = database
        self._client = client
        self._room = asyncio.Semaphore(_AT_ONCE)

    async def refuse_unless_owed(self, ticket: Row[Any]) -> None:
        """Only a clear yes lets the ticket go on."""
        if not self.settings.owed_url:
            return
        question = {name: getattr(ticket, name) for name in ("ticket_id", "vendor", "site", "coupon")}
        try:
            reply = await self._post(self.settings.owed_url, json.dumps(question).encode())
            owed = _Owed.model_validate_json(reply.content).owed
        except (httpx.HTTPError, TimeoutError, ValidationError) as error:
            message = f"The seller did not say whether the ticket is still owed ({failure_of(error)})."
            raise Stop(Reason.SELLER_SILENT, message) from None
        if not owed:
            raise Stop(Reason.NOT_OWED, "The seller says that the ticket is no longer owed.")

    async def send_callbacks(self) -> None:
        while (url := self.settings.callback_url) and (due := await self._database.write(claim_callbacks)):
            next_tries = await asyncio.gather(*(self._call_back(url, ticket) for ticket in due))
            ids = (ticket.ticket_id for ticket in due)
            await self._database.write(settle_callbacks, dict(zip(ids, next_tries, strict=True)))
            if all(next_tries):
                return

    async def _call_back(self, url: Secret[HttpUrl], ticket: Row[Any]) -> datetime | None:
        """When to try again, if it was not taken."""
        try:
            async with self._room:
                await self._post(url, result_of(ticket).model_dump_json().encode())
        except (httpx.HTTPError, TimeoutError) as error:
            log.warning("callback_not_taken", ticket_id=ticket.ticket_id, detail=failure_of(error))
            now = datetime.now(UTC)
            return now + min(max((now - ticket.concluded_at) / 2, _SOONEST), _LATEST)
        return None

    async def _post(self, url: Secret[HttpUrl], body: bytes) -> httpx.Response:
        secret = self.settings.callback_secret.get_secret_value() if self.settings.callback_secret else ""
        moment = str(int(time.time()))
        signature = hmac.new(secret.encode(), f"{moment}.".encode() + body, hashlib.sha256).hexdigest()
        headers = {"Parkmend-Timestamp": moment, "Parkmend-Signature": f"sha256={signature}"}
        return await post_json(self._client, url, body, headers)


async def post_json(
    client: httpx.AsyncClient, url: Secret[HttpUrl], body: bytes, headers: dict[str, str]
) -> httpx.Response:
    """Only a 2xx counts. A redirect is not followed: destinations come from settings alone."""
    async with asyncio.timeout(TIMEOUT_SECONDS):
        headers = {"Content-Type": "application/json", **headers}
        reply = await client.post(str(url.get_secret_value()), content=body, headers=headers)
    return reply.raise_for_status()


def failure_of(error: Exception) -> str:
    """Without the address, which can be a secret."""
    return (
        f"status {error.response.status_code}"
        if isinstance(error, httpx.HTTPStatusError)
        else type(error).__name__
    )
