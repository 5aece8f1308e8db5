"""`parkmend serve`: the API, the console and a worker in one process."""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from app.http.api import create_api
from app.service.process import stop_signal
from app.service.service import open_service
from app.settings import Settings
from app.telemetry.logs import log
from domain.errors import BadInput


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Uvicorn would raise the signal again when it is done, and end the worker unfinished."""
        yield


async def serve(settings: Settings, host: str, port: int) -> None:
    stopping = stop_signal()
    with _listen(host, port) as listener:  # First, so that a port in use starts no worker.
        async with open_service(settings) as service:
            # No access log: a search puts a plate into the address.
            options = uvicorn.Config(
                create_api(service), log_config=None, access_log=False, timeout_graceful_shutdown=5
            )
            server = _Server(options)
            stopped = asyncio.create_task(stopping.wait())
            stopped.add_done_callback(lambda _: setattr(server, "should_exit", True))
            log.info("serving", host=host, port=listener.getsockname()[1])
            await server.serve([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise BadInput(f"Cannot listen on {host}:{port}: {error.strerror}") from None
    # Connections inherit it. Without it, each reply on a kept connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
