"""Work that a worker does only once, and so must not lose to an outage of the database."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from app.store.database import UNAVAILABLE
from app.telemetry.logs import log_outage

Value = TypeVar("Value")


async def outlast_outage(name: str, work: Callable[[], Awaitable[Value]]) -> Value:
    while True:
        try:
            return await work()
        except UNAVAILABLE as error:
            log_outage(name, error)
            await asyncio.sleep(1)
