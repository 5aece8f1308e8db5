"""Jump: a single match goes straight to that car, even if it is another car, and the write is a GET.

There is no cookie: every path after login ends in `;jsessionid=TOKEN`. An expired session is a 302 to `/`.

    POST /auth/login.do    userId (Base64), userPwd -> 302 to /main;jsessionid=TOKEN; else the login page
    GET  /car/search.do    carNo -> one match: 302 to the car's page; else a photo list of links to it
    GET  /car/view.do      id -> buttons `LABEL(STOCK)` with `giveDiscount('CODE')`, and the table #history.
                           A button is disabled once we have applied it, or with no stock.
    GET  /car/discount.do  id, couponCode, memo -> 302 to the car's page with `result=ok`, or with
                           `result=fail&reason=OUT_OF_STOCK` (a name from `Refusal`)              THE WRITE
"""

from __future__ import annotations

from typing import Any

from sandbox.portals.lot import Refusal, Stage
from sandbox.portals.markup.full_page import FullPagePortal, login_form
from sandbox.portals.markup.lists import car_row, coupon_row, items
from sandbox.portals.markup.styled import HOME_PATH, USUAL_CHANGES, check_step, login_steps, search_steps
from sandbox.portals.portal import Route
from sandbox.portals.web import Request, Response

_SESSION = ";jsessionid="
_PHOTO = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' style='background:gray'/%3E"
_CAR = (
    f'<li><a href="{{address}}"><img src="{_PHOTO}" width="96" height="54"> <b>{{plate}}</b></a> '
    "<span>{enteredAt}</span></li>"
)
_COUPON = (
    '<button type="button" class="[[.coupon]]" onclick="giveDiscount(\'{code}\')" {disabled}>'
    "{label}({stock})</button> "
)


class JumpPortal(FullPagePortal):
    TITLE = "바로파크 방문할인"
    HINTS = (
        "One match opens that car at once, even when its plate is another.",
        "Labels end with the stock.",
    )
    CHANGES = USUAL_CHANGES | {"confirmation_added"}
    SCRIPTS = ("jump.js",)
    LOGIN_FORM = login_form("/auth/login.do")
    USERNAME_ENCODING = ("base64",)
    ASKS_FIRST = False

    def steps(self) -> dict[str, Any]:
        return {
            "login": login_steps(),
            "search": [*search_steps(), {"pick": "ul.photos li", "showing": "{plate}", "then": "a"}],
            "discount": [{"pick": "button.coupon", "showing": "{coupon}", "commits": True}],
            "check": check_step(),
        }

    def calls(self, request: Request) -> dict[str, Route]:
        return {
            "/auth/login.do": Route(Stage.LOGIN, self._login),
            "/car/search.do": Route(Stage.SEARCH, self._search),
            "/car/view.do": Route(Stage.CAR, self._view),
            "/car/discount.do": Route(Stage.WRITE, self._discount),
        }

    def session_token(self, request: Request) -> str:
        return request.path.partition(_SESSION)[2]

    def session_expired(self, request: Request) -> Response:
        return Response.redirect("/")

    def link(self, request: Request, path: str) -> str:
        return path + _SESSION + self.session_token(request)

    def work_area(self, request: Request) -> str:
        return self.controls.search_form(f'action="{self.link(request, "[[/car/search.do]]")}"')

    def _car_address(self, request: Request, visit_id: int, path: str = "/car/view.do") -> str:
        return f"{self.link(request, self.look.call(path))}?{self.look.field('id')}={visit_id}"

    def _login(self, request: Request) -> Response:
        login = self.log_in(request)
        if login.state != "ok":
            return self.failed_login_page(login)
        return Response.redirect(HOME_PATH + _SESSION + login.token)

    def _search(self, request: Request) -> Response:
        visits = self.lot.search(self.value(request, "carNo"))
        if len(visits) == 1:
            return Response.redirect(self._car_address(request, visits[0].id))
        rows = [car_row(self.look, v) | {"address": self._car_address(request, v.id)} for v in visits]
        photos = items("ul", "photos", _CAR, rows, "<li>[[검색 결과가 없습니다]]</li>")
        return self.work_page(self.work_area(request) + photos)

    def _view(self, request: Request) -> Response:
        visit = self.lot.visit(self.value(request, "id"))
        if visit is None:
            return self.error_page(404)
        held = self.held_by_us(visit)
        rows = [
            coupon_row(coupon) | {"disabled": "disabled" if coupon.key in held or not coupon.stock else ""}
            for coupon in self.offers()
        ]
        details = self.car_details(visit, self.controls.memo() + items("div", "coupons", _COUPON, rows))
        script = f"const APPLY_ADDRESS = '{self._car_address(request, visit.id, '/car/discount.do')}';"
        if refusal := Refusal.__members__.get(request.get("reason")):
            script += f"alert('{refusal}')"
        return self.work_page(self.work_area(request) + details, f"<script>{script}</script>")

    def _discount(self, request: Request) -> Response:
        visit_id, code, memo = (self.value(request, name) for name in ("id", "couponCode", "memo"))
        refusal = self.apply(visit_id, code, memo)
        result = f"fail&reason={refusal.name}" if refusal else "ok"
        visit = self.lot.visit(visit_id)
        return Response.redirect(f"{self._car_address(request, visit.id if visit else 0)}&result={result}")
