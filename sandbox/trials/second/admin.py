"""The open-source starlette-admin, set up as a discount portal. This half needs none of its code."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING, Any

import httpx

from sandbox.portals import Request, Response, Route, Stage, Switch
from sandbox.trials.second.vendor import CACHED, VendorPortal, quiet

if TYPE_CHECKING:
    from starlette.applications import Starlette

# The kit keeps headers in a dict, so each further cookie needs another spelling of the name.
_COOKIE_HEADERS = ("Set-Cookie", "set-cookie", "SET-COOKIE", "Set-cookie")


class StarletteAdminPortal(VendorPortal):
    FOLDER = "admin"
    HINTS = (
        "The list's search box takes the last four digits.",
        "The discount is an action on the car's page.",
    )
    CHANGES = frozenset(
        {
            *("columns_moved", "notice_modal", "enter_only", "labels_reworded", "labels_english"),
            *("harmful_takeover", "endpoint_renamed", "field_renamed", "memo_required", "redesigned"),
        }
    )
    OWN_SWITCHES = (
        Switch("second_theme", "A dark theme with its own classes for buttons and tables."),
        Switch("menu_grouped", "The menu's entries are inside a closed group."),
        Switch("rows_not_clickable", "A car opens from its row's view icon alone."),
        Switch("actions_in_menu", "The car's actions are in a drop-down menu."),
        quiet("coupon_select2", "The coupon list is a searchable Select2 box."),
        Switch("action_per_coupon", "Each coupon is an action of its own, with a question and no list."),
        Switch("history_on_tab", "The car's discounts are on the second tab of a card."),
        quiet("more_fields", "Cars show more columns and attributes."),
    )
    REDESIGN = frozenset(
        {"second_theme", "labels_reworded", "actions_in_menu", "coupon_select2", "more_fields"}
    )

    _built: tuple[object, Starlette] | None = None

    def steps(self) -> dict[str, Any]:
        return {
            "login": [
                {"fill": "input[name=username]", "with": "{username}"},
                {"fill": "input[name=password]", "with": "{password}"},
                {"click": "button[type=submit]"},
            ],
            "search": [
                {"click": "a.nav-link[href$='/parked/list']"},
                {"fill": "input[name=q]", "with": "{plate_last4}"},
                {"click": "input[name=q] + button"},
                {"pick": "table.card-table tbody tr", "showing": "{plate}", "then": "td[data-column=plate]"},
            ],
            "discount": [
                {"click": ".card-actions a.btn-primary"},
                {"select": "#modal-form select[name=coupon]", "showing": "{coupon}"},
                {"click": "#actionSubmit", "commits": True},
            ],
            "check": {
                "car": ".card-title strong",
                "applied": "#granted tbody tr:not(.text-muted)",
                "ours": "{username}",
            },
        }

    @property
    def base(self) -> str:
        return "/backoffice" if self.changed("endpoint_renamed") else "/admin"

    def route(self, request: Request) -> Route | None:
        if request.path == "/":
            return Route(Stage.PUBLIC, lambda _: Response.redirect(f"{self.base}/login"))
        if not request.path.startswith(f"{self.base}/"):
            return None
        return Route(self._stage(request), lambda _: asyncio.run(self._forward(request)))

    def session_expired(self, request: Request) -> Response:
        return Response.redirect(f"{self.base}/login")

    def signed_in(self, token: str) -> bool:
        return token in self._sessions

    def _stage(self, request: Request) -> Stage:
        page = request.path.rpartition("/")[2]
        if "/static/" in request.path:
            return Stage.PUBLIC
        if page == "login":
            return Stage.LOGIN if request.method == "POST" else Stage.PUBLIC
        if request.method == "POST":
            return Stage.WRITE if "name=grant" in request.target else Stage.PAGE
        if page == "list" and request.get("q"):
            return Stage.SEARCH
        return Stage.CAR if page == "detail" else Stage.PAGE

    def _application(self) -> Starlette:
        # Listing the families must work without the development extras.
        from sandbox.trials.second.admin_site import build

        settings = (self.changes(), [(offer.code, offer.label) for offer in self.offers()])
        if self._built is None or self._built[0] != settings:
            self._built = (settings, build(self))
        return self._built[1]

    async def _forward(self, request: Request) -> Response:
        url = self.url.rstrip("/") + request.target
        call = httpx.Request(request.method, url, headers=request.headers, content=request.body)
        reply = await httpx.ASGITransport(self._application()).handle_async_request(call)
        headers = {
            name: reply.headers[name] for name in ("Content-Type", "Location") if name in reply.headers
        }
        headers.update(zip(_COOKIE_HEADERS, reply.headers.get_list("set-cookie"), strict=False))
        if "/static/" in request.path:
            headers.update(CACHED)
        return Response(await reply.aread(), reply.status_code, headers)
