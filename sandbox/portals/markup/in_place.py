"""Families whose one page is updated in place by `in_place.js`."""

from __future__ import annotations

from sandbox.portals.markup.lists import Row, Table, car_row, coupon_row
from sandbox.portals.markup.styled import StyledPortal
from sandbox.portals.web import Request

SEARCH_FORM = 'onsubmit="search(this); return false"'


class InPlacePortal(StyledPortal):
    LOGIN_FORM = 'method="post" onsubmit="signIn(this); return false"'

    def single_page(self, search_form: str, cars: Table, coupons: str, history: Table) -> str:
        detail = (
            '<h2>[[선택 차량]] <strong id="[[#selectedCar]]"></strong></h2>'
            f"{self.controls.coupon_section(coupons)}<h3>[[할인내역]]</h3>{history.html(self.look)}"
        )
        return f'{search_form}{cars.html(self.look)}<div id="[[#detail]]" hidden>{detail}</div>'

    def found_cars(self, request: Request) -> list[Row]:
        return [car_row(self.look, visit) for visit in self.lot.search(self.value(request, "carNo"))]

    def coupon_rows(self) -> list[Row]:
        return [coupon_row(coupon) for coupon in self.offers()]

    def history_of(self, visit_id: str) -> list[Row]:
        visit = self.lot.visit(visit_id)
        return self.history_rows(visit) if visit else []
