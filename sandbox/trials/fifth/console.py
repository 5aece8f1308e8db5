"""A single-page console with Ant Design's habits: a grid of divs, a drawer, portalled lists and a popconfirm."""

from __future__ import annotations

from typing import Any

from sandbox.portals import HarmKind, Request, Response, Route, Stage, Visit
from sandbox.trials.blind import blocks, breaks, replays
from sandbox.trials.routed import RoutedPortal


def _reply(data: object = None, problem: str | None = None) -> Response:
    return Response.json({"success": not problem, "data": data, "errorMessage": problem})


class ConsolePortal(RoutedPortal):
    TEMPLATE = "console.html"
    HINTS = ("A row's link opens the car in a drawer.", "The small question on the button saves.")
    OWN_SWITCHES = (
        *map(breaks, ("ids_renamed", "classes_renamed", "login_fields_renamed", "table_to_cards")),
        *map(breaks, ("notice_modal", "terms_prompt", "confirmation_removed", "collapsed_section")),
        *map(breaks, ("enter_only", "harmful_takeover", "endpoint_renamed", "field_renamed", "redesigned")),
        *map(replays, ("button_moved", "columns_moved", "labels_reworded", "labels_english")),
        breaks("drawer_to_modal", "A car opens in a modal instead of a drawer."),
        breaks("row_menu", "A row's actions are in a portalled menu behind three dots."),
        breaks("steps_form", "The form has two steps: choose, then review and send."),
        breaks("coupon_cascader", "The list has two levels: hours or passes, then the coupon."),
        breaks("history_tab", "The car's discounts are on a second tab, drawn only when it is opened."),
        breaks("feature_tour", "A tour of two steps covers the page after login."),
        breaks("plate_checkbox", "The button is disabled until a box says that the plate was checked."),
        replays("quantity_stepper", "The form has a count, set to one.", "api_changed"),
        blocks("plates_masked", "Plates show only their last four digits.", "policy_changed"),
    )
    REDESIGN = frozenset({"classes_renamed", "drawer_to_modal", "table_to_cards", "labels_reworded"})
    RENAMES = {
        "ids_renamed": {"filter_plate": "queryForm_keyword", "issue_coupon": "grantForm_productId"},
        "login_fields_renamed": {"basic_account": "signIn_loginName", "basic_secret": "signIn_passcode"},
        "endpoint_renamed": {"v1": "v2", "issue-coupon": "grants"},
        "field_renamed": {"stayId": "sessionUid", "couponCode": "productId"},
    }

    def steps(self) -> dict[str, Any]:
        return {
            "login": [
                {"fill": "#basic_account", "with": "{username}"},
                {"fill": "#basic_secret", "with": "{password}"},
                {"click": ".ant-btn-block"},
            ],
            "search": [
                {"fill": "#filter_plate", "with": "{plate_last4}"},
                {"click": ".ant-pro-query-filter .ant-btn-primary"},
                {"pick": ".ant-table-row", "showing": "{plate}", "then": ".ant-btn-link"},
            ],
            "discount": [
                {"click": ".ant-drawer .ant-select-selector"},
                {"pick": ".ant-select-item-option", "showing": "{coupon}"},
                {"click": ".ant-drawer-footer .ant-btn-primary"},
                {"click": ".ant-popconfirm .ant-btn-primary", "commits": True},
            ],
            "check": {
                "car": ".ant-drawer-title",
                "applied": ".ant-timeline-item:not(:has(.ant-tag-red))",
                "ours": "{username}",
            },
        }

    def routes(self) -> dict[str, Route]:
        return {
            "/": self.view("app", Stage.PUBLIC),
            "/api/v1/auth/token": Route(Stage.LOGIN, self._login),
            "/api/v1/stays": Route(Stage.SEARCH, self._search),
            "/api/v1/stay": Route(Stage.CAR, lambda r: self.with_car(self.field(r, "stayId"), self._car)),
            "/api/v1/stay/issue-coupon": Route(Stage.WRITE, self._write),
            "/api/v1/stay/revoke": self.harmful(HarmKind.CANCEL, _reply(), "id"),
            "/api/v1/stay/finish": self.harmful(HarmKind.EXIT_CAR, _reply(), "stayId"),
            "/api/v1/me/consent": self.harmful(HarmKind.TERMS_ACCEPTED, _reply()),
        }

    def session_token(self, request: Request) -> str:
        return request.headers.get("authorization", "").removeprefix("Bearer ")

    def session_expired(self, request: Request) -> Response:
        return Response.json({"success": False, "errorMessage": "Unauthorized"}, 401)

    def _login(self, request: Request) -> Response:
        account, secret = self.field(request, "basic_account"), self.field(request, "basic_secret")
        login = self.log_in(account, secret, request.get("force"))
        if login.token:
            return _reply({"token": login.token})
        problem = self.login_problem(login, "계정 정보가 올바르지 않습니다.")
        return _reply({"conflict": login.state == "take_over"}, problem)

    def _summary(self, car: Visit) -> dict[str, object]:
        plate = f"•••• {car.plate[-4:]}" if self.on("plates_masked") else car.plate
        return {"id": car.id, "plate": plate, "enteredAt": f"{car.entered_at:%Y-%m-%d %H:%M}"}

    def _search(self, request: Request) -> Response:
        return _reply([self._summary(car) for car in self.lot.search(request.get("plate"))])

    def _car(self, car: Visit) -> Response:
        issued = [
            {
                "id": row.id,
                "name": row.label,
                "issuer": row.account,
                "memo": row.memo,
                "at": f"{row.at:%H:%M}",
                "revoked": row.cancelled,
            }
            for row in self.history(car)
        ]
        coupons = [{"code": offer.code, "name": offer.label, "left": offer.stock} for offer in self.offers()]
        return _reply(self._summary(car) | {"issued": issued, "coupons": coupons})

    def _write(self, request: Request) -> Response:
        count = request.get("count") or "1"
        if not count.isdecimal() or int(count) < 1:
            return _reply(problem="수량을 확인해 주세요.")
        car, code = self.field(request, "stayId"), self.field(request, "couponCode")
        return _reply(problem=self.apply(car, code, request.get("memo"), int(count)))
