"""Token API: a JSON API with a small page on top, three login fields, and errors in response headers.

Calls after login carry `Authorization: Bearer TOKEN`. An error has an empty body, `X-Error-Code` and a
URL-encoded `X-Error-Message`: 401 BAD_CREDENTIALS or TOKEN_EXPIRED, 409 OTHER_DEVICE, 400 with a name from
`Refusal` (OUT_OF_STOCK, OVER_LIMIT, ...), and INTERNAL with any status, 200 included.

    POST /api/auth/token          {lotCode, userId, userPwd (Base64 of the SHA-256 hex)} -> {accessToken}
    GET  /api/parkings            carNo -> {items: [{id, plate, enteredAt}]}
    GET  /api/coupons             parkingId -> {items: [{code, label, stock}]}
    GET  /api/discounts           parkingId -> {items: [history rows, as in the Grid family]}
    POST /api/discounts/validate  {parkingId, couponCode, count, memo} -> {valid: true}; stores nothing
    POST /api/discounts           the same body -> {applied: COUNT}                              THE WRITE

The account has a third field, `lot_code`.
"""

from __future__ import annotations

from typing import Any
from urllib.parse import quote

from sandbox.portals.backend import TAKE_OVER_QUESTION
from sandbox.portals.lot import Stage
from sandbox.portals.markup.controls import DELETE_ALL_PATH
from sandbox.portals.markup.in_place import SEARCH_FORM, InPlacePortal
from sandbox.portals.markup.lists import Table, history_table, items
from sandbox.portals.markup.styled import BAD_LOGIN, USUAL_CHANGES, check_step, login_steps, search_steps
from sandbox.portals.portal import Route
from sandbox.portals.web import Request, Response

_CARS = Table(
    "cars",
    (
        ("차량", "{plate}"),
        ("입차시각", "{enteredAt}"),
        ("관리", '<button type="button" onclick="openCar({id})">[[선택]]</button>'),
    ),
)


def _error(status: int, code: str, message: str) -> Response:
    return Response(status=status, headers={"X-Error-Code": code, "X-Error-Message": quote(message)})


class TokenApiPortal(InPlacePortal):
    TITLE = "온길 주차 클라우드"
    HINTS = ("The page validates a discount with one call and applies it with the next.",)
    CHANGES = USUAL_CHANGES | {"confirmation_removed"}
    SCRIPTS = ("in_place.js", "token_api.js")
    PASSWORD_ENCODING = ("sha256", "base64")
    HOME_STAGE = Stage.PUBLIC
    HIJACKED = ("btnApply", DELETE_ALL_PATH)

    lot_code = "LOT-58213"

    def account(self) -> dict[str, str]:
        return super().account() | {"lot_code": self.lot_code}

    def credentials(self) -> dict[str, str]:
        return {"lotCode": self.lot_code} | super().credentials()

    def steps(self) -> dict[str, Any]:
        return {
            "login": [{"fill": "#lotCode", "with": "{lot_code}"}, *login_steps()],
            "search": [*search_steps(), {"pick": "#cars tbody tr", "showing": "{plate}", "then": "button"}],
            "discount": [
                {"select": "#coupons", "showing": "{coupon}"},
                {"fill": "#count", "with": "{quantity}"},
                {"click": "#btnApply", "commits": True},
            ],
            "check": check_step(),
        }

    def calls(self, request: Request) -> dict[str, Route]:
        reading = request.method == "GET"
        return {
            "/api/auth/token": Route(Stage.LOGIN, self._token),
            "/api/parkings": Route(Stage.SEARCH, lambda r: Response.json({"items": self.found_cars(r)})),
            "/api/coupons": Route(Stage.CAR, lambda _: Response.json({"items": self.coupon_rows()})),
            "/api/discounts/validate": Route(Stage.PAGE, self._validate),
            "/api/discounts": Route(Stage.HISTORY, self._history)
            if reading
            else Route(Stage.WRITE, self._apply),
        }

    def session_token(self, request: Request) -> str:
        return request.headers.get("authorization", "").removeprefix("Bearer ")

    def session_expired(self, request: Request) -> Response:
        return _error(401, "TOKEN_EXPIRED", "세션이 만료되었습니다.")

    def error_page(self, status: int) -> Response:
        return _error(status, "INTERNAL", "처리 중 오류가 발생했습니다.")

    def work_area(self, request: Request) -> str:
        controls = self.controls
        choice = items("select", "coupons", '<option value="{code}">{label}</option>')
        buttons = controls.side_by_side(
            controls.button("btnApply", "적용", "applyCoupon($('[[#coupons]]').value)"),
            controls.button("btnClose", "닫기", "$('[[#detail]]').hidden = true"),
        )
        coupons = (
            f'<label for="[[#coupons]]">[[할인권 선택]]</label> {choice}'
            + controls.field("[[#count]]", "[[$count]]", "[[매수]]", 'type="number" min="1" value="1"')
            + f"{controls.memo()}<div>{buttons}</div>"
        )
        return self.single_page(controls.search_form(SEARCH_FORM), _CARS, coupons, history_table())

    def _token(self, request: Request) -> Response:
        login = self.log_in(request)
        if login.state == "ok":
            return Response.json({"accessToken": login.token})
        if login.state == "take_over":
            return _error(409, "OTHER_DEVICE", TAKE_OVER_QUESTION)
        return _error(401, "BAD_CREDENTIALS", BAD_LOGIN)

    def _history(self, request: Request) -> Response:
        return Response.json({"items": self.history_of(self.value(request, "parkingId"))})

    def _order(self, request: Request) -> tuple[str, str, str, int]:
        visit_id, code, memo, count = (
            self.value(request, n) for n in ("parkingId", "couponCode", "memo", "count")
        )
        return visit_id, code, memo, max(1, int(count)) if count.isdecimal() else 1

    def _validate(self, request: Request) -> Response:
        refusal = self.refusal(*self._order(request))
        return _error(400, refusal.name, refusal) if refusal else Response.json({"valid": True})

    def _apply(self, request: Request) -> Response:
        order = self._order(request)
        refusal = self.apply(*order)
        return _error(400, refusal.name, refusal) if refusal else Response.json({"applied": order[3]})
