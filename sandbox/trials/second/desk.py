"""A front-desk page in plain semantic HTML, whose parts htmx swaps for fragments from REST-like addresses."""

from __future__ import annotations

from functools import partial
from typing import Any

from sandbox.portals import TAKE_OVER_QUESTION, Request, Response, Route, Stage, Switch, Visit
from sandbox.trials.second.vendor import VendorPortal, quiet


class HtmxDeskPortal(VendorPortal):
    FOLDER = "desk"
    HINTS = ("Search takes the last four digits.", "A coupon's button saves at once, with no question.")
    CHANGES = frozenset(
        {
            *("ids_renamed", "login_fields_renamed", "columns_moved", "table_to_cards", "notice_modal"),
            *("confirmation_added", "collapsed_section", "enter_only", "labels_reworded", "labels_english"),
            *("harmful_takeover", "endpoint_renamed", "memo_required", "redesigned"),
        }
    )
    OWN_SWITCHES = (
        quiet("icon_buttons", "Buttons show an icon, and keep their words as a tooltip."),
        Switch("web_components", "The search field is a custom element with a shadow root."),
        Switch("basket", "A coupon's button puts it in a basket, and another button submits the basket."),
        quiet("lazy_history", "The car's discounts arrive in a call of their own, a moment later."),
    )
    REDESIGN = frozenset(
        {"ids_renamed", "table_to_cards", "labels_reworded", "web_components", "lazy_history"}
    )

    def steps(self) -> dict[str, Any]:
        return {
            "login": [
                {"fill": "input[name='session[login]']", "with": "{username}"},
                {"fill": "input[name='session[secret]']", "with": "{password}"},
                {"click": "form button[type=submit]"},
            ],
            "search": [
                {"fill": "#lookup input[name=suffix]", "with": "{plate_last4}"},
                {"click": "#lookup button"},
                {"pick": "#matches tbody tr", "showing": "{plate}", "then": "td:first-child a"},
            ],
            "discount": [
                {
                    "pick": "#vouchers tbody tr",
                    "showing": "{coupon}",
                    "then": "td:last-child button",
                    "commits": True,
                }
            ],
            "check": {
                "car": "#stay hgroup h2",
                "applied": "#ledger tbody tr:not([data-state=revoked])",
                "ours": "{username}",
            },
        }

    @property
    def stays(self) -> str:
        return "/tenant/visits" if self.changed("endpoint_renamed") else "/stays"

    @property
    def login_fields(self) -> tuple[str, str]:
        renamed = self.changed("login_fields_renamed")
        return ("identifier", "credential") if renamed else ("session[login]", "session[secret]")

    def route(self, request: Request) -> Route | None:
        if request.path.startswith(f"{self.stays}/"):
            visit_id, _, rest = request.path.removeprefix(f"{self.stays}/").partition("/")
            visit = self.lot.visit(visit_id)
            return self._stay_route(request.method, rest, visit) if visit else None
        return {
            ("GET", "/"): Route(Stage.PUBLIC, lambda _: self._part("sign_in")),
            ("POST", "/session"): Route(Stage.LOGIN, self._login),
            ("GET", "/desk"): Route(Stage.PAGE, lambda _: self._part("desk")),
            ("GET", self.stays): Route(Stage.SEARCH, self._search),
        }.get((request.method, request.path)) or self.static(request.path)

    def session_expired(self, request: Request) -> Response:
        if "hx-request" in request.headers:
            return Response(status=401, headers={"HX-Redirect": "/"})
        return Response.redirect("/")

    def _stay_route(self, method: str, rest: str, visit: Visit) -> Route | None:
        found = {
            ("GET", ""): (Stage.CAR, self._stay),
            ("GET", "grants"): (Stage.HISTORY, self._ledger),
            ("GET", "grants/new"): (Stage.PAGE, self._preview),
            ("POST", "grants"): (Stage.WRITE, self._grant),
            ("DELETE", "grants"): (Stage.PAGE, self._revoke),
            ("PUT", "grants"): (Stage.PAGE, self._replace),
        }.get((method, rest))
        return Route(found[0], partial(found[1], visit)) if found else None

    def _part(self, template: str, **values: object) -> Response:
        return Response.html(self.fill(template, **values))

    def _login(self, request: Request) -> Response:
        username, password = map(request.get, self.login_fields)
        login = self.try_login(username, password, request.get("evict"))
        if login.state == "ok":
            return Response.redirect("/desk").with_cookie(self.cookie_name, login.token)
        in_use = login.state == "take_over"
        problem = TAKE_OVER_QUESTION if in_use else "계정 또는 비밀번호가 올바르지 않습니다."
        return self._part("sign_in", problem=problem, in_use=in_use)

    def _search(self, request: Request) -> Response:
        return self._part("matches", cars=self.lot.search(request.get("suffix").strip()))

    def _stay(self, visit: Visit, request: Request, message: str = "") -> Response:
        rows = None if self.changed("lazy_history") else self.history(visit)
        return self._part("stay", visit=visit, offers=self.offers(), rows=rows, message=message)

    def _ledger(self, visit: Visit, request: Request) -> Response:
        return self._part("ledger", visit=visit, rows=self.history(visit))

    def _preview(self, visit: Visit, request: Request) -> Response:
        if not (offer := self._offer(request.get("voucher"))):
            return self.error_page(404)
        in_basket = self.changed("basket") and not request.get("checkout")
        return self._part("preview", visit=visit, offer=offer, in_basket=in_basket)

    def _grant(self, visit: Visit, request: Request) -> Response:
        refusal = self.apply(visit.id, request.get("voucher"), request.get("reason"))
        return self._stay(visit, request, refusal or self.word("발급했습니다.", "반영했습니다.", "Issued."))

    def _revoke(self, visit: Visit, request: Request) -> Response:
        self.void(request.get("grant"))
        return self._stay(visit, request, "회수했습니다.")

    def _replace(self, visit: Visit, request: Request) -> Response:
        self.lot.delete_discounts(visit)
        return self._grant(visit, request)
