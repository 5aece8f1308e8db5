"""Others: prefilled login, a lot chooser, and a form in an iframe with a custom combo box and a basket.

Full pages with a session cookie. An expired session gets the login page with status 200, inside the frame.

    POST /member/signin  userId, userPwd -> 302 to /lots; else the login page with an alert
    GET  /lots           links to /lots/enter
    GET  /lots/enter     lot=1 (ours) or 2 (no cars) -> 302 to /main; needed once in each session
    GET  /dc/find        carNo -> rows with links to /dc/form
    GET  /dc/form        id -> items with `chooseCoupon(this, 'CODE')`, and the table #history
    POST /dc/submit      id, couponCode (codes joined by commas), memo -> a page with the result    THE WRITE
"""

from __future__ import annotations

from functools import cached_property
from typing import Any

from sandbox.portals.lot import Stage
from sandbox.portals.markup.controls import EXIT_ALL_PATH
from sandbox.portals.markup.full_page import FullPagePortal, login_form
from sandbox.portals.markup.lists import Table, car_row, coupon_row, items, repeat
from sandbox.portals.markup.look import escape
from sandbox.portals.markup.styled import HOME_PATH, USUAL_CHANGES, check_step, login_steps, search_steps
from sandbox.portals.portal import Route
from sandbox.portals.web import Request, Response

_LOTS = {"1": "본관 주차장", "2": "별관 주차장"}
_OUR_LOT = "1"
_CARS = Table(
    "cars", (("입차시각", "{enteredAt}"), ("차량", '<a href="[[/dc/form]]?[[$id]]={id}">{plate}</a>'))
)
_OPTION = "<li onclick=\"chooseCoupon(this, '{code}')\">{label}</li>"


def _in_frame(*actions: dict[str, Any]) -> list[dict[str, Any]]:
    return [action | {"frame": "#workFrame"} for action in actions]


class OthersPortal(FullPagePortal):
    TITLE = "새솔빌딩 주차지원"
    HINTS = ("Our lot is 본관 주차장.", "Coupons go into a basket, which is submitted once.")
    CHANGES = (USUAL_CHANGES | {"confirmation_removed"}) - {"moved_into_frame"}
    SCRIPTS = ("basket.js",)
    LOGIN_FORM = login_form("/member/signin")
    HIJACKED = ("btnSubmit", EXIT_ALL_PATH)

    @property
    def framed(self) -> bool:
        return True

    @cached_property
    def _lot_of_session(self) -> dict[str, str]:
        return {}

    def steps(self) -> dict[str, Any]:
        return {
            "login": [*login_steps(), {"click": "#lot1"}],
            "search": _in_frame(
                *search_steps(), {"pick": "#cars tbody tr", "showing": "{plate}", "then": "a"}
            ),
            "discount": _in_frame(
                {"click": "#combo"},
                {"pick": "#comboList li", "showing": "{coupon}"},
                {"click": "#btnAdd"},
                {"click": "#btnSubmit", "commits": True},
                {"click": "#btnBack"},
            ),
            "check": _in_frame(check_step())[0],
        }

    def calls(self, request: Request) -> dict[str, Route]:
        return {
            "/member/signin": Route(Stage.LOGIN, self._login),
            "/lots": Route(Stage.PAGE, self._chooser),
            "/lots/enter": Route(Stage.PAGE, self._enter_lot),
            "/dc/find": Route(Stage.SEARCH, self._find),
            "/dc/form": Route(Stage.CAR, self._form),
            "/dc/submit": Route(Stage.WRITE, self._submit),
        }

    def login_field_attributes(self, name: str) -> str:
        # Values, not placeholders: typing without clearing the field gives a wrong login.
        return super().login_field_attributes(name) + (
            ' value="guest"' if name == "userId" else ' value="0000"'
        )

    def work_area(self, request: Request) -> str:
        return self.controls.search_form('action="[[/dc/find]]"')

    def _login(self, request: Request) -> Response:
        login = self.log_in(request)
        if login.state != "ok":
            return self.failed_login_page(login)
        return Response.redirect(self.look.call("/lots")).with_cookie(self.cookie_name, login.token)

    def _chooser(self, request: Request) -> Response:
        links = (
            f'<a id="[[#lot{n}]]" href="[[/lots/enter]]?lot={n}">{name}</a>' for n, name in _LOTS.items()
        )
        return self.page(f"<h1>주차장 선택</h1><p>{self.controls.side_by_side(*links)}</p>")

    def _enter_lot(self, request: Request) -> Response:
        self._lot_of_session[self.session_token(request)] = request.get("lot")
        return Response.redirect(HOME_PATH)

    def _find(self, request: Request) -> Response:
        ours = self._lot_of_session.get(self.session_token(request)) == _OUR_LOT
        visits = self.lot.search(self.value(request, "carNo")) if ours else []
        return self.work_page(
            self.work_area(request) + _CARS.html(self.look, [car_row(self.look, v) for v in visits])
        )

    def _form(self, request: Request) -> Response:
        visit = self.lot.visit(self.value(request, "id"))
        if visit is None:
            return self.error_page(404)
        controls = self.controls
        options, _ = repeat("comboList", _OPTION, [coupon_row(coupon) for coupon in self.offers()])
        buttons = controls.side_by_side(
            controls.button("btnSubmit", "등록", "submitBasket(this.form)"),
            controls.button("btnEmpty", "비우기", "setBasket([])"),
        )
        form = (
            '<form method="post" action="[[/dc/submit]]" onsubmit="return false">'
            f'<input type="hidden" name="[[$id]]" value="{visit.id}">'
            '<input type="hidden" name="[[$couponCode]]">'
            '<div id="[[#combo]]" class="[[.combo]]" onclick="toggleCombo()">[[할인권 선택]]</div>'
            f'<ul id="[[#comboList]]" hidden>{options}</ul>'
            f"{controls.button('btnAdd', '담기', 'addToBasket()')}"
            f"{items('ol', 'basket', '<li>{label}</li>')}{controls.memo()}<div>{buttons}</div></form>"
        )
        return self.work_page(self.car_details(visit, form))

    def _submit(self, request: Request) -> Response:
        visit_id, codes, memo = (self.value(request, name) for name in ("id", "couponCode", "memo"))
        refusals = [self.apply(visit_id, code, memo) for code in codes.split(",")]
        result = next(filter(None, refusals), "[[등록되었습니다.]]")
        back = f'<a id="[[#btnBack]]" href="[[/dc/form]]?[[$id]]={escape(visit_id)}">[[확인]]</a>'
        return self.work_page(f"<p>{result}</p>{back}")
