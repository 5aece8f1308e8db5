"""A single-page app made of divs, with utility and hashed class names, over a JSON API with a token."""

from __future__ import annotations

import hashlib
import re
from typing import Any

from sandbox.portals import TAKE_OVER_QUESTION, Request, Response, Route, Stage, Switch, Visit
from sandbox.trials.first.agency import ASSETS, AgencyPortal

_NEW_FIELDS = {"entryId": "sessionNo", "ticketId": "productNo", "memo": "note", "digits": "q"}
_COMPONENTS = re.findall(r'\bc\("(\w+)"', (ASSETS / "spa" / "views.js").read_text(encoding="utf-8"))


def _module_class(name: str, build: str = "first") -> str:
    return f"{name}__{hashlib.sha256((build + name).encode()).hexdigest()[:5]}"


def _selector(name: str) -> str:
    return "." + _module_class(name)


class SpaPortal(AgencyPortal):
    FOLDER = "spa"
    HINTS = ("Search takes the last four digits.", "Choose a coupon, press the button below, then confirm.")
    CHANGES = frozenset(
        {
            *("classes_renamed", "table_to_cards", "columns_moved", "button_moved", "notice_modal"),
            *("password_nag", "terms_prompt", "confirmation_added", "confirmation_removed", "behind_tab"),
            *("collapsed_section", "enter_only", "labels_reworded", "labels_english", "harmful_takeover"),
            *("endpoint_renamed", "field_renamed", "memo_required", "redesigned"),
        }
    )
    OWN_SWITCHES = (
        Switch("css_in_js", "Class names are generated and carry no words."),
        Switch("two_step_login", "The password is asked for on a second screen."),
        Switch("search_as_you_type", "The search button is gone; the fourth digit searches."),
        Switch("plates_styled", "Plates are spaced and split into parts.", also=("no_change",)),
        Switch("coupon_dropdown", "The coupons are in a custom drop-down."),
        Switch("quantity_stepper", "A quantity control appears, set to one.", also=("no_change",)),
        Switch("history_on_tab", "The car's discounts are on a second tab."),
        Switch("single_endpoint", "Every call is a POST to one address.", diagnosis="api_changed"),
    )
    REDESIGN = frozenset(
        {"css_in_js", "table_to_cards", "labels_reworded", "plates_styled", "quantity_stepper"}
    )

    def steps(self) -> dict[str, Any]:
        return {
            "login": [
                {"fill": _selector("Login_id"), "with": "{username}"},
                {"fill": _selector("Login_pw"), "with": "{password}"},
                {"click": _selector("Login_submit")},
            ],
            "search": [
                {"fill": _selector("Search_input"), "with": "{plate_last4}"},
                {"click": _selector("Search_icon")},
                {"pick": _selector("Entry_row"), "showing": "{plate}"},
            ],
            "discount": [
                {"pick": _selector("Ticket_chip"), "showing": "{coupon}"},
                {"click": _selector("Footer_primary")},
                {"click": _selector("Sheet_primary"), "commits": True},
            ],
            "check": {
                "car": _selector("Detail_plate"),
                "applied": _selector("Usage_row"),
                "ours": "{username}",
            },
        }

    def build(self) -> dict[str, Any]:
        """What a bundler would have baked into the script."""
        flags = [name for name in (*self.CHANGES, *(s.name for s in self.OWN_SWITCHES)) if self.has(name)]
        return {
            "flags": sorted(flags),
            "api": self._api,
            "fields": _NEW_FIELDS if self.has("field_renamed") else {},
            "classes": {name: self._class(name) for name in _COMPONENTS},
        }

    def route(self, request: Request) -> Route | None:
        if request.path == "/":
            return Route(Stage.PUBLIC, lambda _: self.render("index"))
        if self.has("single_endpoint"):
            operation = request.get("op") if request.path == f"{self._api}/rpc" else ""
        else:
            operation = request.path.removeprefix(f"{self._api}/")
        return {
            "auth/token": Route(Stage.LOGIN, self._login),
            "me": Route(Stage.PAGE, lambda _: _ok({"name": self.username})),
            "me/password": Route(Stage.PAGE, self._password),
            "me/terms": Route(Stage.PAGE, self._terms),
            "entries": Route(Stage.SEARCH, self._search),
            "entry": Route(Stage.CAR, self._car),
            "entry/exit": Route(Stage.PAGE, self._exit),
            "usages": Route(Stage.HISTORY, self._history),
            "usages/create": Route(Stage.WRITE, self._discount),
            "usages/revoke": Route(Stage.PAGE, self._cancel),
        }.get(operation)

    def session_token(self, request: Request) -> str:
        return request.headers.get("authorization", "").removeprefix("Bearer ")

    def session_expired(self, request: Request) -> Response:
        return _failure("UNAUTHORIZED", "로그인이 만료되었어요.", 401)

    @property
    def _api(self) -> str:
        return "/gateway/biz/v2" if self.has("endpoint_renamed") else "/api/v1"

    def _class(self, name: str) -> str:
        hashed = _module_class(name, "second" if self.has("classes_renamed") else "first")
        return f"css-{hashed[-5:]}" if self.has("css_in_js") else hashed

    def _value(self, request: Request, name: str) -> str:
        return request.get(_NEW_FIELDS.get(name, name) if self.has("field_renamed") else name)

    def _visit(self, request: Request) -> Visit | None:
        return self.lot.visit(self._value(request, "entryId"))

    def _login(self, request: Request) -> Response:
        login = self.log_in(
            request.get("account"), request.get("secret"), take_over=bool(request.get("force"))
        )
        if login.state == "take_over":
            return _failure("IN_USE", TAKE_OVER_QUESTION, 409)
        if login.state == "rejected":
            return _failure("BAD_CREDENTIALS", "아이디나 비밀번호가 맞지 않아요.", 400)
        return _ok({"accessToken": login.token})

    def _password(self, request: Request) -> Response:
        self.change_password()
        return _ok(None)

    def _terms(self, request: Request) -> Response:
        self.accept_terms()
        return _ok(None)

    def _search(self, request: Request) -> Response:
        return _ok([_entry(visit) for visit in self.lot.search(self._value(request, "digits"))])

    def _car(self, request: Request) -> Response:
        if not (visit := self._visit(request)):
            return self.error_page(404)
        tickets = [{"id": offer.code, "name": offer.label, "left": offer.stock} for offer in self.offers()]
        return _ok(_entry(visit) | {"tickets": tickets})

    def _history(self, request: Request) -> Response:
        if not (visit := self._visit(request)):
            return self.error_page(404)
        return _ok(
            [
                {
                    "id": row.id,
                    "name": row.label,
                    "by": row.account,
                    "memo": row.memo,
                    "at": f"{row.at:%H:%M}",
                }
                for row in self.live_rows(visit)
            ]
        )

    def _discount(self, request: Request) -> Response:
        visit_id, code, memo = (self._value(request, name) for name in ("entryId", "ticketId", "memo"))
        count = request.get("count")
        refusal = self.apply(visit_id, code, memo, int(count) if count.isdecimal() else 1)
        return _failure(refusal.name, refusal, 422) if refusal else _ok(None)

    def _cancel(self, request: Request) -> Response:
        self.cancel_row(request.get("usageId"))
        return _ok(None)

    def _exit(self, request: Request) -> Response:
        if visit := self._visit(request):
            self.lot.exit_car(visit)
        return _ok(None)


def _entry(visit: Visit) -> dict[str, object]:
    return {"id": visit.id, "plate": visit.plate, "enteredAt": f"{visit.entered_at:%Y.%m.%d %H:%M}"}


def _ok(data: object) -> Response:
    return Response.json({"success": True, "data": data})


def _failure(code: str, message: str, status: int) -> Response:
    return Response.json({"success": False, "error": {"code": code, "message": message}}, status)
