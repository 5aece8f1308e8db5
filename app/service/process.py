"""`parkmend serve` and `parkmend worker` as processes: they run until a signal, and then end in good time."""

import asyncio
import os
import signal
import threading

from app.service.service import open_service
from app.settings import Settings
from app.telemetry.logs import log

# Past this, something is stuck, such as a database that does not answer. Leaving is as safe as a crash.
LEAVE_AFTER_SECONDS = 50


def stop_signal() -> asyncio.Event:
    stopping = asyncio.Event()

    def stop() -> None:
        log.info("stopping")
        stopping.set()
        last_resort = threading.Timer(LEAVE_AFTER_SECONDS, os._exit, [1])
        last_resort.daemon = True
        last_resort.start()

    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop)
    return stopping


async def work(settings: Settings) -> None:
    stopping = stop_signal()
    async with open_service(settings):
        log.info("working")
        await stopping.wait()
