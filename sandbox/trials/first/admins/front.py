"""The kit's server in front of an admin product, so that the product gets the kit's faults and log."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any

from sandbox.portals import Portal, Request, Response, Route, Stage, Switch, noise_html
from sandbox.trials.first.admins.desk import Desk


class AdminPortal(Portal):
    """The product keeps its own session in one signed cookie; this ties each value to a kit session."""

    def __init__(self, *args: Any, **options: Any) -> None:
        self.desk = Desk(self)
        self._tokens: dict[str, str] = {}
        super().__init__(*args, **options)

    @classmethod
    def catalogue(cls) -> dict[str, Switch]:
        # Neither product has a notion of another device's session.
        return {name: switch for name, switch in super().catalogue().items() if name != "take_over"}

    @property
    def root(self) -> str:
        return "/backoffice/" if self.on("endpoint_renamed") else "/admin/"

    @property
    def configuration(self) -> frozenset[str]:
        """The active switches that the product's settings implement."""
        return frozenset(self._active & {*self.CHANGES, *(switch.name for switch in self.OWN_SWITCHES)})

    @abstractmethod
    def stage(self, request: Request) -> Stage:
        """What a request under `root` is for."""

    @abstractmethod
    def car_id(self, request: Request) -> str:
        """The car whose page is asked for."""

    @abstractmethod
    def forward(self, request: Request, *, signed_in: bool) -> Response:
        """The product's own answer. Without `signed_in` it must treat the client as logged out."""

    def route(self, request: Request) -> Route | None:
        if request.path == "/":
            return Route(Stage.PUBLIC, lambda _: Response.redirect(self.root))
        if "/static/" in request.path:
            return Route(Stage.PUBLIC, self._static)
        return Route(self.stage(request), self._page) if request.path.startswith(self.root) else None

    def session_token(self, request: Request) -> str:
        return self._tokens.get(request.cookie(self.cookie_name), "")

    def session_expired(self, request: Request) -> Response:
        return self.forward(request, signed_in=False)

    def _static(self, request: Request) -> Response:
        response = self.forward(request, signed_in=False)
        response.headers["Cache-Control"] = "max-age=600"
        return response

    def _page(self, request: Request) -> Response:
        if self.stage(request) is Stage.CAR and (visit := self.lot.visit(self.car_id(request))):
            self.history(visit)  # raises under the history faults
        self.desk.token = self.session_token(request)
        response = self.forward(request, signed_in=self.desk.token in self._sessions)
        if cookie := response.headers.get("Set-Cookie", "").partition(";")[0].partition("=")[2]:
            self._tokens[cookie] = self.desk.token
        response.body = response.body.replace(b"</body>", noise_html(self).encode() + b"</body>")
        return response
