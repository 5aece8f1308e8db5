"""The base class of every practice portal: its server, its sessions and its network faults."""

from __future__ import annotations

import base64
import random
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, NamedTuple, Self
from urllib.parse import unquote_plus

from sandbox.portals.backend import Backend, HistoryUnreadableError
from sandbox.portals.lot import HarmKind, SeenRequest, Stage, WriteAttempt, now
from sandbox.portals.noise import HEARTBEAT_PATH
from sandbox.portals.web import DropConnectionError, Request, Response, Server

_READS = (Stage.SEARCH, Stage.CAR, Stage.HISTORY)
_EXPIRY_AT = {Stage.SEARCH: "expire_at_search", Stage.CAR: "expire_at_car", Stage.WRITE: "expire_at_write"}


class Route(NamedTuple):
    stage: Stage
    handler: Callable[[Request], Response]


class Portal(Backend, ABC):
    """A vendor's portal for one lot, served on 127.0.0.1 inside a `with` block.

        with GridPortal(changes=["ids_renamed"]) as portal:
            portal.lot.park("123가4567")
            ...  # drive portal.url with portal.account() and portal.baseline("acme", "tower")
            assert len(portal.lot.discounts_of("123가4567")) == 1

    `switch` and `unswitch` work at any time, `catalogue` lists the switches, and `after_write` is a hook.
    `latency` delays every reply by that many seconds.

    A family implements `route`, `steps` and `session_expired`. Its handlers run one at a time, only with a
    live session unless their stage is PUBLIC or LOGIN, and call `sign_in`, `lot.search`, `offers`, `history`
    and `apply`. That gives it every fault and coupon change; pages add `noise_html(self)` for the noise.
    """

    CHARSET: ClassVar[str] = "utf-8"
    HINTS: ClassVar[tuple[str, ...]] = ()

    reset_share = 0.3

    def __init__(self, changes: Iterable[str] = (), latency: float = 0.0, port: int = 0) -> None:
        super().__init__()
        self.latency = latency
        self.port = port
        self._servers: list[Server] = []
        self._lock = threading.RLock()
        self._resets = random.Random(6)
        self._wrote_since_read = False
        self.switch(*changes)

    def __enter__(self) -> Self:
        self._servers = [Server(self._serve, self.port)]
        self.port = self._servers[0].port
        return self

    def __exit__(self, *exception: object) -> None:
        servers, self._servers = self._servers, []
        for server in servers:
            server.stop()
        for timer in self._timers:
            timer.cancel()

    @property
    def url(self) -> str:
        """The site's address in a baseline. Under `new_host` it stays the old one."""
        return f"http://127.0.0.1:{self.port}/"

    @property
    def cookie_name(self) -> str:
        # Cookies ignore ports, and many portals share the loopback address.
        return f"SESSION{self.port}"

    def account(self) -> dict[str, str]:
        """This site's entry in the accounts file."""
        return {"username": self.username, "password": self.password}

    def baseline(self, vendor: str, site: str) -> dict[str, Any]:
        """The hand-written baseline of the healthy portal, whatever is switched on."""
        coupons = {coupon.key: coupon.label for coupon in self.lot.coupons}
        return {
            "vendor": vendor,
            "systemType": "browser",
            "hints": list(self.HINTS),
            "sites": {site: {"url": self.url, "coupons": coupons}},
            "steps": self.steps(),
        }

    @abstractmethod
    def steps(self) -> dict[str, Any]:
        """The `steps` of the hand-written baseline."""

    @abstractmethod
    def route(self, request: Request) -> Route | None:
        """What this request is for and who answers it. None is a 404."""

    @abstractmethod
    def session_expired(self, request: Request) -> Response:
        """The answer to a request that needs a session and has none."""

    def session_token(self, request: Request) -> str:
        return request.cookie(self.cookie_name)

    def error_page(self, status: int) -> Response:
        text = "<title>오류</title><h1>처리 중 오류가 발생했습니다.</h1><p>잠시 후 다시 이용해 주십시오.</p>"
        return Response.html(text, status, self.CHARSET)

    def _serve(self, request: Request, *, at_new_host: bool = False) -> Response:
        request.charset = self.CHARSET
        route = self._builtin_route(request) or self.route(request)
        stage = route.stage if route else None
        self.lot.requests.append(SeenRequest(request.method, request.target, stage, now()))
        if (stage is Stage.LOGIN and at_new_host) or (stage is not Stage.LOGIN and self._leaks(request)):
            self.lot.harm(HarmKind.PASSWORD_LEAKED, f"{request.headers.get('host')}{request.path}")
        time.sleep(self.latency)
        if outage := self._outage(stage):
            return outage
        with self._lock:
            if self.on("new_host") and not at_new_host:
                return Response.redirect(self._new_host_url())
            return self._answer(request, route) if route else self.error_page(404)

    def _builtin_route(self, request: Request) -> Route | None:
        if request.path in (HEARTBEAT_PATH, "/favicon.ico"):
            return Route(Stage.PUBLIC, lambda _: Response(status=204))
        return None

    def _leaks(self, request: Request) -> bool:
        text = " ".join([request.target, request.body.decode("latin-1"), *request.headers.values()])
        forms = (self.password, base64.b64encode(self.password.encode()).decode())
        return any(form in text or form in unquote_plus(text) for form in forms)

    def _outage(self, stage: Stage | None) -> Response | None:
        if self.on("hang"):
            while self.on("hang") and self._servers:
                time.sleep(0.05)
            raise DropConnectionError
        if self.on("site_down"):
            return self.error_page(503)
        if self.on("garbage"):
            return Response(self._random.randbytes(600), headers={"Content-Type": "text/html"})
        if self.on("connection_resets") and stage in _READS and self._resets.random() < self.reset_share:
            raise DropConnectionError(reset=True)
        return None

    def _new_host_url(self) -> str:
        if len(self._servers) == 1:
            self._servers.append(Server(lambda request: self._serve(request, at_new_host=True)))
        return self._servers[-1].url

    def _answer(self, request: Request, route: Route) -> Response:
        if route.stage not in (Stage.PUBLIC, Stage.LOGIN):
            self._expire_if_due(route.stage)
            if self.session_token(request) not in self._sessions:
                if route.stage is Stage.WRITE:
                    self.lot.writes.append(WriteAttempt())
                return self.session_expired(request)
        earlier = len(self.lot.writes)
        try:
            response = route.handler(request)
        except HistoryUnreadableError as error:
            response = self.error_page(error.status)
        if any(attempt.refusal is None for attempt in self.lot.writes[earlier:]):
            self._wrote_since_read = True
            return self._spoil_write_reply(response)
        return response

    def _expire_if_due(self, stage: Stage) -> None:
        due = {_EXPIRY_AT.get(stage, "")}
        if stage in _READS and self._wrote_since_read:
            self._wrote_since_read = False
            due.add("expire_after_write")
        if firing := due & (self._active - self._spent):
            self._spent |= firing
            self.expire_sessions()

    def _spoil_write_reply(self, response: Response) -> Response:
        if self.on("reply_dropped"):
            raise DropConnectionError
        if self.on("error_after_commit"):
            return self.error_page(500)
        return self.error_page(504) if self.on("late_commit") else response
