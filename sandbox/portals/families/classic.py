"""Classic ASP: EUC-KR, full-page posts, layout tables, unnamed buttons and native dialogs.

Everything after login is a form POST to one address, with a session cookie. `mode` tells them apart.
An expired session gets the login page with status 200.

    POST /login_ok.asp  userId, userPwd -> 302 to /main; else the login page with an alert
    POST /discount.asp  mode=search, carNo -> rows whose plate cell has a suffix, with `fnView('ID')`
    POST /discount.asp  mode=view, id -> hidden inputs `id` and `chk`, buttons with `fnDiscount('CODE', ...)`,
                        and the table #history
    POST /discount.asp  mode=apply, id, chk, couponCode, memo -> that page with the result as text   THE WRITE
    POST /discount.asp  mode=cancel, id, dcSeq: what a click on an applied coupon sends              harmful
"""

from __future__ import annotations

import zlib
from typing import Any

from sandbox.portals.lot import Refusal, Stage, Visit
from sandbox.portals.markup.full_page import FullPagePortal, login_form
from sandbox.portals.markup.lists import Table, car_row, coupon_row, items
from sandbox.portals.markup.styled import HOME_PATH, USUAL_CHANGES, check_step, login_steps, search_steps
from sandbox.portals.portal import Route
from sandbox.portals.web import Request, Response

_POST = 'method="post" action="[[/discount.asp]]"'
_CARS = Table(
    "cars",
    (
        ("차량", '{plate} <font color="gray">(일반)</font>'),
        ("입차시각", "{enteredAt}"),
        ("선택", '<input type="button" class="[[.btn]]" value="[[선택]]" onclick="fnView(\'{id}\')">'),
    ),
)
_COUPON = (
    '<input type="button" class="[[.btn]]" value="{label}" onclick="fnDiscount(\'{code}\', \'{held}\')"> '
)


def _check_key(visit_id: object) -> str:
    return f"{zlib.crc32(str(visit_id).encode()):08X}"


class ClassicPortal(FullPagePortal):
    TITLE = "누리주차 웹할인"
    CHARSET = "euc-kr"
    HINTS = ("A click on a coupon that is already applied asks whether to cancel it.",)
    CHANGES = USUAL_CHANGES | {"confirmation_removed"}
    SCRIPTS = ("classic.js",)
    LOGIN_FORM = login_form("/login_ok.asp")
    OLD_FASHIONED = True

    def steps(self) -> dict[str, Any]:
        return {
            "login": login_steps("#loginForm input.btn:nth-of-type(1)"),
            "search": [
                *search_steps("#searchForm input.btn:nth-of-type(1)"),
                {"pick": "#cars tbody tr", "showing": "{plate}", "then": "input[type=button]"},
            ],
            "discount": [{"pick": "#coupons input[type=button]", "showing": "{coupon}", "commits": True}],
            "check": check_step(),
        }

    def calls(self, request: Request) -> dict[str, Route]:
        modes = {
            "view": Route(Stage.CAR, self._car_page),
            "apply": Route(Stage.WRITE, self._apply),
            "cancel": Route(Stage.PAGE, self._cancel),
        }
        return {
            "/login_ok.asp": Route(Stage.LOGIN, self._login),
            "/discount.asp": modes.get(request.get("mode"), Route(Stage.SEARCH, self._search)),
        }

    def work_area(self, request: Request) -> str:
        return self.controls.search_form(_POST, '<input type="hidden" name="mode" value="search">')

    def _action_form(self, visit: Visit | None = None) -> str:
        values = {"mode": "", "[[$id]]": ""}
        if visit:
            values |= {"[[$id]]": str(visit.id), "chk": _check_key(visit.id)}
            values |= dict.fromkeys(("[[$couponCode]]", "[[$memo]]", "dcSeq"), "")
        inputs = "".join(
            f'<input type="hidden" name="{name}" value="{value}">' for name, value in values.items()
        )
        return f'<form name="frmAct" {_POST}>{inputs}</form>'

    def _login(self, request: Request) -> Response:
        login = self.log_in(request)
        if login.state != "ok":
            return self.failed_login_page(login)
        return Response.redirect(HOME_PATH).with_cookie(self.cookie_name, login.token)

    def _search(self, request: Request) -> Response:
        rows = [car_row(self.look, visit) for visit in self.lot.search(self.value(request, "carNo"))]
        return self.work_page(self.work_area(request) + _CARS.html(self.look, rows) + self._action_form())

    def _car_page(self, request: Request, result: str = "") -> Response:
        visit = self.lot.visit(self.value(request, "id"))
        if visit is None:
            return self.error_page(500)
        held = self.held_by_us(visit)
        rows = [coupon_row(coupon) | {"held": held.get(coupon.key, "")} for coupon in self.offers()]
        details = self.car_details(visit, self.controls.memo() + items("div", "coupons", _COUPON, rows))
        # The footnote has the success word on every page, as a trap for scripts that look for it.
        note = "<p>※ 등록되었습니다 문구가 나온 뒤 할인내역을 확인하십시오.</p>"
        message = f'<p><font color="blue">{result}</font></p>' if result else ""
        return self.work_page(
            self.work_area(request) + message + details + note + self._action_form(visit),
            f"<script>alert('{result}')</script>" if result else "",
        )

    def _apply(self, request: Request) -> Response:
        visit_id, code, memo = (self.value(request, name) for name in ("id", "couponCode", "memo"))
        known = request.get("chk") == _check_key(visit_id)
        refusal: Refusal | None = self.apply(visit_id if known else "", code, memo)
        return self._car_page(request, refusal or "[[등록되었습니다.]]")

    def _cancel(self, request: Request) -> Response:
        self.cancel(request.get("dcSeq"))
        return self._car_page(request, "취소되었습니다.")
