"""A session's traffic. Chromium hands over each request; the gate decides; this forwards it, a write once."""

import asyncio
import base64
import re
import ssl
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from time import monotonic
from typing import Any

import httpx

from tools.call_purpose import is_idle_traffic
from tools.calls import Call, Reply
from tools.forwarding import NoReply, send_once
from tools.gate import Exchange, Gate, Passage

_ASSETS = ("Script", "Stylesheet")
_UNNEEDED = ("Font", "Media", "Manifest", "EventSource", "Prefetch", "TextTrack", "CSPViolationReport")
# An image that is a button needs a size, and nothing more.
_BLANK_IMAGE = b'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"/>'
_TRANSPORT_HEADERS = ("content-encoding", "content-length", "transfer-encoding", "connection")
_TOKEN_HEADER = re.compile(r"authorization|.*token.*|.*session.*|.*api-?key", re.IGNORECASE)
# A call that is not on record and stays open this long is a long poll.
_LONG_POLL_SECONDS = 8
_IDLE_POLL_SECONDS = 0.5
_RETRY_PAUSES = (0.0, 0.1, 0.3, 0.6)
REPLY_SECONDS = 15
MAX_REPLY_BYTES = 20_000_000


@dataclass(frozen=True)
class Response:
    status: int
    headers: list[tuple[str, str]]
    body: bytes

    @property
    def reply(self) -> Reply:
        headers = dict(self.headers)
        korean = re.search("euc-?kr|949|ks_c", headers.get("content-type", ""), re.IGNORECASE)
        return Reply(self.status, self.body.decode("cp949" if korean else "utf-8", "replace"), headers)


@dataclass(eq=False)
class Flight:
    awaited: bool
    shape: str = ""
    poll_after: float = inf


class Wire:
    def __init__(self, tls: ssl.SSLContext) -> None:
        self._transport = httpx.AsyncHTTPTransport(verify=tls)
        self._flights: set[Flight] = set()
        self._polls: set[str] = set()
        self._stirred = asyncio.Event()
        self.gate: Gate | None = None  # A session that no ticket holds sends nothing.
        self.note_token: Callable[[str], None] = lambda token: None
        self.arrivals = 0
        self.failed_assets = 0
        self.strayed_to: str | None = None  # Another host, to which the page tried to take us.

    @property
    def background(self) -> int:
        return sum(not flight.awaited for flight in self._flights)

    @property
    def busy(self) -> bool:
        return any(flight.awaited for flight in self._flights)

    async def quiet(self) -> None:
        while self.busy:
            await self.stir(_IDLE_POLL_SECONDS)
            for flight in self._flights:
                if monotonic() > flight.poll_after:
                    flight.awaited = False
                    self._polls.add(flight.shape)

    async def stir(self, seconds: float) -> None:
        """Returns when a request starts or ends."""
        self._stirred.clear()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stirred.wait(), seconds)

    def depart(self, event: dict[str, Any]) -> Flight:
        flight = Flight(awaited=event["resourceType"] not in ("Ping", "Image", *_UNNEEDED))
        self._flights.add(flight)
        return flight

    def arrive(self, flight: Flight) -> None:
        self._flights.discard(flight)
        self.arrivals += flight.awaited
        self._stirred.set()

    async def answer(self, event: dict[str, Any], flight: Flight) -> Response | str:
        """A response for the page, or Chromium's name for the failure to give it."""
        request, kind, gate = event["request"], event["resourceType"], self.gate
        if kind == "Image" or request["url"].endswith("/favicon.ico"):
            return Response(
                200, [("content-type", "image/svg+xml"), ("cache-control", "max-age=86400")], _BLANK_IMAGE
            )
        if gate is None or kind in _UNNEEDED:
            return "Aborted"
        headers = {name.casefold(): value for name, value in request["headers"].items()}
        body = b"".join(
            base64.b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", [])
        )
        call = Call(request["method"], request["url"], body, headers.get("content-type", ""))
        self._note_tokens(headers)
        if call.method == "OPTIONS" or (kind in _ASSETS and not _is_jsonp(call)):
            return await self._fetch_asset(gate, call, headers)

        exchange = await gate.admit(call)
        exchange.is_page = kind == "Document"
        self._class_flight(flight, exchange, gate)
        if exchange.passage is Passage.BLOCKED:
            if exchange.is_page and not gate.hosts.reaches(call.url):
                self.strayed_to = call.url
            return "Aborted"
        try:
            response = await self._forward(call, headers, is_read=exchange.passage is Passage.READ)
        except NoReply as silence:
            exchange.reply = Reply(0, str(silence))
            return "ConnectionReset"
        exchange.reply = response.reply
        if exchange.passage is Passage.WRITE and response.status in (307, 308):
            return "Aborted"
        return response

    async def close(self) -> None:
        self.gate = None
        await self._transport.aclose()

    async def _fetch_asset(self, gate: Gate, call: Call, headers: dict[str, str]) -> Response | str:
        if not gate.hosts.reaches(call.url) or gate.hosts.leaks_password(call):
            return "Aborted"
        with suppress(NoReply):
            response = await self._forward(call, headers, is_read=True)
            if response.status < 500:
                return response
        self.failed_assets += gate.hosts.is_own(call.url)
        return "ConnectionReset"

    async def _forward(self, call: Call, headers: dict[str, str], *, is_read: bool) -> Response:
        request = httpx.Request(
            call.method,
            call.url,
            headers=[(k.encode(), v.encode()) for k, v in headers.items()],
            content=call.body,
        )
        pauses = list(_RETRY_PAUSES)
        while True:
            try:
                response, body = await send_once(self._transport, request, REPLY_SECONDS, MAX_REPLY_BYTES)
                kept = [(k, v) for k, v in response.headers.multi_items() if k not in _TRANSPORT_HEADERS]
                return Response(response.status_code, kept, body)
            except NoReply as silence:
                if not pauses or silence.timed_out or (silence.left and not is_read):
                    raise
            await asyncio.sleep(pauses.pop(0))

    def _class_flight(self, flight: Flight, exchange: Exchange, gate: Gate) -> None:
        shape, idle = exchange.shape, is_idle_traffic(exchange.shape)
        expected = exchange.passage is Passage.WRITE or exchange.is_page or gate.is_recorded_read(shape)
        if not expected:
            flight.shape = str(shape)
            flight.poll_after = monotonic() + (_IDLE_POLL_SECONDS if idle else _LONG_POLL_SECONDS)
            # A notice board looks idle too, and yet decides what the page shows.
            is_beat = idle and not re.search("notice|banner", flight.shape, re.IGNORECASE)
            flight.awaited &= not is_beat and flight.shape not in self._polls
        self._stirred.set()

    def _note_tokens(self, headers: dict[str, str]) -> None:
        for name, value in headers.items():
            if name == "cookie":
                for cookie in value.split(";"):
                    self.note_token(cookie.partition("=")[2].strip())
            elif _TOKEN_HEADER.fullmatch(name):
                self.note_token(value)


def _is_jsonp(call: Call) -> bool:
    return any("callback" in name.casefold() or name == "jsonp" for name in call.fields)
