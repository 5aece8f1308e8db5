"""One request to the console: who asks, in which language, and the ways to answer."""

import asyncio
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from sqlalchemy import Connection
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from app.console.door import Door
from app.console.settings import ConsoleSettings
from app.console.words import TERMS, Words
from app.service.service import Service
from app.settings import load
from app.store.listing import TicketView
from app.store.overview import count_hand_offs
from app.store.pauses import list_pauses
from domain.errors import BadInput, Stop

ROOT = "/console/"
SESSION_COOKIE, LANGUAGE_COOKIE = "parkmend_session", "parkmend_language"
# A count is kept for this many times as long as it took, so open pages use a small share of the database.
_KEPT_FOR = 20
Value = TypeVar("Value")


def link(page: str = "", **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{ROOT}{page}?{given}" if given else f"{ROOT}{page}"


_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(link=link, terms=TERMS)
_TEMPLATES.filters["number"] = "{:,}".format


class Refusal(Exception):
    """Shown as a page of its own."""

    def __init__(self, status: int, english: str, korean: str) -> None:
        self.status, self.sentences = status, (english, korean)


class NotFound(Refusal):
    def __init__(self) -> None:
        super().__init__(404, "There is nothing here. Check the address.", "주소가 맞는지 확인해 주세요.")


class Console:
    """What outlives a request."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self.zone = load(ConsoleSettings).console_zone
        self.door = Door(service.database, service.settings.home)
        self.one_file_at_a_time = asyncio.Lock()  # Reading or writing a large one takes much memory.
        self._counting = asyncio.Lock()
        self._counts: dict[Hashable, tuple[float, Any]] = {}

    async def count(self, work: Callable[..., Value], *arguments: Hashable) -> Value:
        """A read whose cost grows with the tickets. Pages share its result for a short while."""
        key = (work, arguments)
        async with self._counting:
            began = monotonic()
            self._counts = {each: kept for each, kept in self._counts.items() if kept[0] > began}
            if key not in self._counts:
                fresh = await self.service.database.read(work, *arguments)
                self._counts[key] = began + _KEPT_FOR * (monotonic() - began), fresh
            value: Value = self._counts[key][1]
            return value

    def at_the_portal(self, ticket: TicketView) -> tuple[str, str]:
        """Where a person would do the ticket by hand, and the coupon's name there, as far as they are known."""
        try:
            url = self.service.catalog.site(ticket.vendor, ticket.site).url
        except (Stop, BadInput):
            return "", ticket.coupon
        coupon = self.service.catalog.baseline(ticket.vendor).coupons_of(ticket.site).get(ticket.coupon)
        return url, coupon.label if coupon else ticket.coupon

    def changed(self) -> None:
        """An operator sees their own act at once."""
        self._counts = {}
        self.service.wake()


@dataclass
class Visit:
    console: Console
    request: Request
    operator: str = ""
    now: datetime = field(default_factory=lambda: datetime.now(UTC))

    def __post_init__(self) -> None:
        self.service = self.console.service
        self.database = self.service.database
        self.query = self.request.query_params
        wish = self.request.cookies.get(LANGUAGE_COOKIE) or self.request.headers.get("accept-language", "ko")
        self.t = Words("ko" if wish.lower().startswith("ko") else "en", self.console.zone)

    @property
    def here(self) -> str:
        """The page to come back to."""
        if self.request.method == "POST":
            return ROOT
        query = {name: value for name, value in self.query.items() if name not in ("done", "page")}
        return link(self.request.url.path.removeprefix(ROOT), **query)

    def number(self, name: str) -> int:
        given = self.query.get(name, "0")
        if not (given.isascii() and given.isdigit() and len(given) < 10):
            raise NotFound
        return int(given)

    async def form(self) -> dict[str, str]:
        async with self.request.form(max_files=0) as form:
            return {name: str(value).replace("\x00", "") for name, value in form.items()}

    async def page(self, template: str, *, status: int = 200, **values: object) -> Response:
        hand_offs, pauses = await self.database.read(_frame) if self.operator else (0, [])
        frame = {"visit": self, "t": self.t, "status": status, "hand_offs": hand_offs, "pauses": pauses}
        html = await asyncio.to_thread(_TEMPLATES.get_template(f"{template}.html").render, frame | values)
        return HTMLResponse(html, status)

    def keep(self, response: Response, name: str, value: str, seconds: float) -> Response:
        # The browser's own word on the scheme holds behind a proxy too.
        secure = (self.request.headers.get("origin") or str(self.request.url)).startswith("https:")
        response.set_cookie(
            name, value, int(seconds), path=ROOT, secure=secure, httponly=True, samesite="lax"
        )
        return response


def go_to(address: str | None, done: str = "") -> Response:
    """Only ever to a page of the console."""
    address = address if address and address.startswith(ROOT) else ROOT
    return RedirectResponse(f"{address}{'&' if '?' in address else '?'}done={done}" if done else address, 303)


def _frame(connection: Connection) -> tuple[int, list[Any]]:
    return count_hand_offs(connection), list_pauses(connection)
