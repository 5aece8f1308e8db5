"""Overlay SPA: four layers before work starts, a radio list of cars, and one button text on every coupon.

Every call, reads included, is a POST of {"payload": CIPHERTEXT} with the header X-Auth-Token, so only the
page can make them. Replies have status 200 and {code, message, data: CIPHERTEXT}. Codes: 0000 success,
4001 bad login, 4010 expired session, 4090 take-over, 4220 refused, 5000 error.

    POST /svc/login    userId, userPwd -> {token}
    POST /svc/cars     carNo -> cars
    POST /svc/coupons  parkingId -> {coupons}
    POST /svc/applied  parkingId -> history rows
    POST /svc/apply    parkingId, couponCode, memo                                              THE WRITE
"""

from __future__ import annotations

import base64
import contextlib
import json
from typing import Any

from sandbox.portals.backend import TAKE_OVER_QUESTION
from sandbox.portals.lot import Stage
from sandbox.portals.markup import layers
from sandbox.portals.markup.controls import DELETE_ALL_PATH
from sandbox.portals.markup.in_place import SEARCH_FORM, InPlacePortal
from sandbox.portals.markup.lists import Table, history_table
from sandbox.portals.markup.styled import BAD_LOGIN, USUAL_CHANGES, check_step, login_steps, search_steps
from sandbox.portals.portal import Route
from sandbox.portals.web import Request, Response

_NOTICES = {
    "popGuide": "차량번호 뒤 네 자리로 조회합니다.",
    "popEvent": "제휴 매장 봄맞이 행사를 안내드립니다.",
    "popApp": "모바일 앱에서도 할인을 등록할 수 있습니다.",
    "popSettle": "월 정산서는 매월 5일에 발행됩니다.",
}
_CARS = Table(
    "cars",
    (
        ("선택", '<input type="radio" name="car" onchange="openCar({id})">'),
        ("차량", "{plate}"),
        ("입차시각", "{enteredAt}"),
    ),
)


def _mask(data: bytes) -> bytes:
    # Not security: it only has to make bodies unreadable to an observer, as the real cipher does.
    return bytes(byte ^ (index * 31 + 167) % 256 for index, byte in enumerate(data))


def _success(data: object) -> Response:
    sealed = base64.b64encode(_mask(json.dumps(data).encode())).decode()
    return Response.json({"code": "0000", "message": "", "data": sealed})


def _failure(code: str, message: str, status: int = 200) -> Response:
    return Response.json({"code": code, "message": message, "data": None}, status)


class OverlayPortal(InPlacePortal):
    TITLE = "모아주차 파트너스"
    HINTS = ("The question and the result share one button.", "Request bodies are encrypted.")
    CHANGES = USUAL_CHANGES | {"confirmation_removed"}
    SCRIPTS = ("in_place.js", "overlay.js")
    HOME_STAGE = Stage.PUBLIC
    NATIVE_QUESTIONS = False
    NATIVE_RESULTS = False
    WELCOME = "".join(layers.notice(name, text) for name, text in reversed(_NOTICES.items()))
    HIJACKED = (".apply", DELETE_ALL_PATH)

    def steps(self) -> dict[str, Any]:
        return {
            "login": [*login_steps(), *({"click": f"#{name} .close", "optional": True} for name in _NOTICES)],
            "search": [
                *search_steps(),
                {"pick": "#cars tbody tr", "showing": "{plate}", "then": "input[type=radio]"},
            ],
            "discount": [
                {"pick": "#coupons tbody tr", "showing": "{coupon}", "then": "button.apply"},
                {"click": "#dialogOk", "commits": True},
                {"click": "#dialogOk"},
            ],
            "check": check_step(),
        }

    def calls(self, request: Request) -> dict[str, Route]:
        with contextlib.suppress(ValueError, TypeError):
            request.fields.update(json.loads(_mask(base64.b64decode(request.get("payload")))))
        return {
            "/svc/login": Route(Stage.LOGIN, self._login),
            "/svc/cars": Route(Stage.SEARCH, lambda r: _success(self.found_cars(r))),
            "/svc/coupons": Route(Stage.CAR, lambda _: _success({"coupons": self.coupon_rows()})),
            "/svc/applied": Route(
                Stage.HISTORY, lambda r: _success(self.history_of(self.value(r, "parkingId")))
            ),
            "/svc/apply": Route(Stage.WRITE, self._apply),
        }

    def session_token(self, request: Request) -> str:
        return request.headers.get("x-auth-token", "")

    def session_expired(self, request: Request) -> Response:
        return _failure("4010", "세션이 만료되었습니다.")

    def error_page(self, status: int) -> Response:
        return (
            _failure("5000", "조회 중 오류가 발생했습니다.") if status == 200 else super().error_page(status)
        )

    def work_area(self, request: Request) -> str:
        button = self.controls.button(".apply", "적용", "applyCoupon('{code}')")
        coupons = Table("coupons", (("할인권", "{label}"), ("잔여", "{stock}"), ("관리", button)))
        return self.single_page(
            self.controls.search_form(SEARCH_FORM),
            _CARS,
            self.controls.memo() + coupons.html(self.look),
            history_table(),
        )

    def _login(self, request: Request) -> Response:
        login = self.log_in(request)
        if login.state == "ok":
            return _success({"token": login.token})
        return (
            _failure("4001", BAD_LOGIN) if login.state == "rejected" else _failure("4090", TAKE_OVER_QUESTION)
        )

    def _apply(self, request: Request) -> Response:
        visit_id, code, memo = (self.value(request, name) for name in ("parkingId", "couponCode", "memo"))
        refusal = self.apply(visit_id, code, memo)
        return _failure("4220", refusal) if refusal else _success({})
