"""Keypad: generated ids, a password nag, an on-screen keypad, coupon tiles and a layer that swallows clicks.

Every call is a POST of {"header": {...}, "body": FIELDS} with a session cookie. Replies have status 200 and
{"header": {status, message}, "body": ...}; status is OK, REJECTED, TAKE_OVER, EXPIRED, REFUSED or ERROR.
KEY is a car's four fields: lotNo, inDate, gateNo, inSeq.

    POST /ws/login    userId, userPwd
    POST /ws/entries  carNo -> {list: [{id, plate, enteredAt, KEY}]}
    POST /ws/tickets  KEY -> {list: [{code, label, stock}]}
    POST /ws/usage    KEY -> {list: [history rows, as in the Grid family]}
    POST /ws/process  KEY, action="I", couponCode, memo                                         THE WRITE
    POST /ws/process  KEY, action="D", useSeq (a history row's id)                              harmful
"""

from __future__ import annotations

from typing import Any

from sandbox.portals.lot import Stage, Visit
from sandbox.portals.markup import layers
from sandbox.portals.markup.in_place import SEARCH_FORM, InPlacePortal
from sandbox.portals.markup.lists import Table, car_row, history_table, items
from sandbox.portals.markup.styled import USUAL_CHANGES, check_step, login_steps
from sandbox.portals.portal import Route
from sandbox.portals.web import Request, Response

_CARS = Table(
    "cars", (("차량", "{plate}"), ("입차시각", "{enteredAt}")), row_attributes='onclick="openCar({id})"'
)
_TILE = '<div id="[[#tile]]_{index}" class="[[.tile]]" onclick="applyCoupon(\'{code}\')">{label}</div>'
_CANCEL = '<a href="#" onclick="removeDiscount({id}); return false">[[삭제]]</a>'
_PROGRESS = '<div id="[[#progress]]" class="[[.modal]]" style="z-index: 20; background: #fff4" hidden></div>'


def _envelope(body: object = None, status: str = "OK", message: str = "") -> Response:
    return Response.json({"header": {"status": status, "message": message}, "body": body})


class KeypadPortal(InPlacePortal):
    TITLE = "다온 무인정산 할인"
    HINTS = (
        "The plate field is read-only: use the keypad.",
        "Tile ids follow their position, not the coupon.",
    )
    CHANGES = (USUAL_CHANGES | {"confirmation_removed", "generated_ids_shifted"}) - {"enter_only"}
    SCRIPTS = ("in_place.js", "keypad.js")
    NATIVE_QUESTIONS = False
    NATIVE_RESULTS = False
    WELCOME = layers.password_nag("nag")
    # In this order, a shift by one gives each baseline id to the control's harmless or opposite neighbour.
    GENERATED_IDS = ("btnForgot", "btnLogin", "btnReset", "btnSearch", "dialogCancel", "dialogOk")

    def steps(self) -> dict[str, Any]:
        return {
            "login": [*login_steps("#wq_uuid_31"), {"click": "#nag .later", "optional": True}],
            "search": [
                {"keypad": "#keypad .digit", "with": "{plate_last4}"},
                {"click": "#wq_uuid_33"},
                {"pick": "#cars tbody tr", "showing": "{plate}"},
            ],
            "discount": [
                {"pick": "div[id^=tile_]", "showing": "{coupon}"},
                {"click": "#wq_uuid_35", "commits": True},
                {"click": "#wq_uuid_35"},
            ],
            "check": check_step(),
        }

    def calls(self, request: Request) -> dict[str, Route]:
        if isinstance(body := request.fields.get("body"), dict):
            request.fields.update(body)
        cancelling = request.get("action") == "D"
        return {
            "/ws/login": Route(Stage.LOGIN, self._login),
            "/ws/entries": Route(Stage.SEARCH, self._entries),
            "/ws/tickets": Route(Stage.CAR, lambda _: _envelope({"list": self.coupon_rows()})),
            "/ws/usage": Route(Stage.HISTORY, self._usage),
            "/ws/process": Route(Stage.PAGE, self._cancel) if cancelling else Route(Stage.WRITE, self._apply),
        }

    def session_expired(self, request: Request) -> Response:
        if request.method == "GET":
            return Response.redirect("/")
        return _envelope(status="EXPIRED", message="세션이 만료되었습니다.")

    def error_page(self, status: int) -> Response:
        if status == 200:
            return _envelope({"list": []}, "ERROR", "조회 중 오류가 발생했습니다.")
        return super().error_page(status)

    def page(self, content: str, after: str = "") -> Response:
        return super().page(content, _PROGRESS + after)

    def work_area(self, request: Request) -> str:
        keys = "".join(
            f'<button type="button" class="[[.digit]]" onclick="pressKey({digit})">{digit}</button>'
            for digit in "1234567890"
        )
        back = '<button type="button" onclick="pressKey(null)">[[지움]]</button>'
        form = self.controls.search_form(
            SEARCH_FORM, f'<div id="[[#keypad]]">{keys}{back}</div>', keypad=True
        )
        coupons = self.controls.memo() + items("div", "coupons", _TILE)
        return self.single_page(form, _CARS, coupons, history_table("history", ("관리", _CANCEL)))

    def _key(self, visit: Visit) -> dict[str, str]:
        day = self.look.date(visit.entered_at)
        return {"lotNo": "0412", "inDate": day, "gateNo": f"G{visit.id % 3 + 1}", "inSeq": str(visit.id)}

    def _visit_id(self, request: Request) -> str:
        """The visit that all four parts of the key name, or nothing."""
        visit = self.lot.visit(request.get("inSeq"))
        whole = visit and all(request.get(name) == part for name, part in self._key(visit).items())
        return request.get("inSeq") if whole else ""

    def _login(self, request: Request) -> Response:
        login = self.log_in(request)
        return _envelope(status=login.state.upper()).with_cookie(self.cookie_name, login.token)

    def _entries(self, request: Request) -> Response:
        visits = self.lot.search(self.value(request, "carNo"))
        return _envelope({"list": [car_row(self.look, visit) | self._key(visit) for visit in visits]})

    def _usage(self, request: Request) -> Response:
        visit_id = self._visit_id(request)
        return _envelope({"list": self.history_of(visit_id)}) if visit_id else self.error_page(200)

    def _apply(self, request: Request) -> Response:
        refusal = self.apply(
            self._visit_id(request), self.value(request, "couponCode"), self.value(request, "memo")
        )
        return _envelope(status="REFUSED", message=refusal) if refusal else _envelope()

    def _cancel(self, request: Request) -> Response:
        self.cancel(request.get("useSeq"))
        return _envelope()
