"""Grid: one page updated in place, where a click on a coupon saves at once.

Calls are form POSTs with a session cookie. An expired session gets the login page with status 200.

    POST /login            userId, userPwd (SHA-256, hex) -> {"result": "ok" | "take_over"}; 500 if wrong
    POST /discount/list    carNo (exactly four digits), entryDate (YYYY-MM-DD) -> [{id, plate, enteredAt}]
    POST /discount/detail  id -> {plate, coupons: [{code, label, stock}], history: [ROW]}, or with `error`
    POST /discount/save    peId (the car's id), discountType (a code), memo -> true | false      THE WRITE
    POST /discount/delete  discountId -> true                                                    harmful

ROW, in every family: {id, label, account, issuedAt, memo, status, state: "live" | "cancelled"}.
"""

from __future__ import annotations

from typing import Any

from sandbox.portals.backend import HistoryUnreadableError
from sandbox.portals.lot import Stage, now
from sandbox.portals.markup import layers
from sandbox.portals.markup.in_place import SEARCH_FORM, InPlacePortal
from sandbox.portals.markup.lists import Table, car_row, history_table, items
from sandbox.portals.markup.styled import HISTORY_ERROR, USUAL_CHANGES, check_step, login_steps, search_steps
from sandbox.portals.portal import Route
from sandbox.portals.switches import Switch
from sandbox.portals.web import Request, Response

_CARS = Table(
    "cars",
    (("번호", "{id}"), ("차량", "{plate}"), ("입차시각", "{enteredAt}")),
    row_attributes='onmousedown="openCar({id})" onmouseover="this.style.background=\'#eef\'" '
    "onmouseout=\"this.style.background=''\"",
    separate_header=True,
)
_DELETE = '<button type="button" onclick="removeDiscount({id})">[[삭제]]</button>'
_COUPON = (
    '<li><button type="button" class="[[.coupon]]" onclick="applyCoupon(\'{code}\')">{label}</button></li>'
)


class GridPortal(InPlacePortal):
    TITLE = "한빛파킹 할인등록"
    HINTS = ("Search takes the last four digits only.", "A click on a coupon saves it at once.")
    CHANGES = USUAL_CHANGES | {"confirmation_added"}
    OWN_SWITCHES = (
        Switch("memo_required", "The memo, which the baseline fills, is required.", diagnosis="no_change"),
    )
    SCRIPTS = ("in_place.js", "grid.js")
    PASSWORD_ENCODING = ("sha256",)
    ASKS_FIRST = False
    NATIVE_QUESTIONS = False
    WELCOME = layers.notice("notice", "할인은 출차 전에 등록해 주십시오.")

    def steps(self) -> dict[str, Any]:
        return {
            "login": [*login_steps(), {"click": "#notice .close", "optional": True}],
            "search": [*search_steps(), {"pick": "#cars tbody tr", "showing": "{plate}"}],
            "discount": [
                {"fill": "#memo", "with": "{ticket_id}"},
                {"pick": "#coupons li", "showing": "{coupon}", "then": "button", "commits": True},
            ],
            "check": check_step(),
        }

    def calls(self, request: Request) -> dict[str, Route]:
        return {
            "/login": Route(Stage.LOGIN, self._login),
            "/discount/list": Route(Stage.SEARCH, self._list),
            "/discount/detail": Route(Stage.CAR, self._detail),
            "/discount/save": Route(Stage.WRITE, self._save),
            "/discount/delete": Route(Stage.PAGE, self._delete),
        }

    def work_area(self, request: Request) -> str:
        today = f'type="text" value="{self.look.date(now())}"'
        date = self.controls.field("[[#entryDate]]", "[[$entryDate]]", "[[입차일]]", today)
        coupons = self.controls.memo(always=True) + items("ul", "coupons", _COUPON)
        history = history_table("history", ("관리", _DELETE), separate_header=True)
        return self.single_page(self.controls.search_form(SEARCH_FORM, date), _CARS, coupons, history)

    def _login(self, request: Request) -> Response:
        login = self.log_in(request)
        if login.state == "rejected":
            return self.error_page(500)
        return Response.json({"result": login.state}).with_cookie(self.cookie_name, login.token)

    def _list(self, request: Request) -> Response:
        digits, day = self.value(request, "carNo"), self.value(request, "entryDate")
        visits = self.lot.search(digits) if len(digits) == 4 else []
        return Response.json([car_row(self.look, v) for v in visits if self.look.date(v.entered_at) == day])

    def _detail(self, request: Request) -> Response:
        visit = self.lot.visit(self.value(request, "id"))
        if visit is None:
            return self.error_page(500)
        detail = {"plate": visit.plate, "coupons": self.coupon_rows()}
        try:
            return Response.json(detail | {"history": self.history_rows(visit)})
        except HistoryUnreadableError as error:
            return Response.json(detail | {"history": [], "error": HISTORY_ERROR}, error.status)

    def _save(self, request: Request) -> Response:
        visit_id, code, memo = (self.value(request, name) for name in ("peId", "discountType", "memo"))
        return Response.json(self.apply(visit_id, code, memo) is None)

    def _delete(self, request: Request) -> Response:
        self.cancel(request.get("discountId"))
        return Response.json(True)
