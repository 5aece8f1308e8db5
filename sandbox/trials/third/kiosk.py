"""A counter tablet's page: big tiles, one screen at a time, and one address that takes numbered commands."""

from __future__ import annotations

import base64
from typing import Any

from sandbox.portals import Request, Response, Route, Stage, Switch, Visit
from sandbox.trials.blind import BlindPortal, breaks, replays


class KioskPortal(BlindPortal):
    TEMPLATE = "kiosk.html"
    HINTS = ("The last four digits go in on the screen's keypad.", "A car's discounts have their own screen.")
    OWN_SWITCHES = (
        *map(breaks, ("ids_renamed", "classes_renamed", "login_fields_renamed", "button_moved")),
        *map(breaks, ("notice_modal", "confirmation_removed", "harmful_takeover", "redesigned")),
        *map(breaks, ("endpoint_renamed", "field_renamed")),
        *map(replays, ("labels_reworded", "labels_english")),
        Switch(
            "password_encoded",
            "The page sends the password in Base64.",
            "change",
            "api_changed",
            ("no_change",),
        ),
        replays("keypad_flipped", "The keypad has a calculator's order."),
        breaks("keypad_to_field", "A text field has replaced the keypad."),
        breaks("auto_search", "The search key is gone; the fourth digit searches."),
        breaks("idle_screen", "A welcome screen waits for a touch."),
        breaks("car_question", "After a car is chosen, a screen asks whether it is the right one."),
        breaks("coupon_pages", "The coupons come three to a page."),
        breaks("coupon_groups", "The coupons are in groups, of which one shows at a time."),
        breaks("quantity_step", "A screen asks how many, with one already set."),
        breaks("home_after_done", "Closing the result leads to the keypad, not back to the car."),
    )
    REDESIGN = frozenset({"ids_renamed", "classes_renamed", "labels_reworded", "keypad_to_field"})
    RENAMES = {
        "ids_renamed": {
            "btnStart": "b_0101",
            "numPad": "p_0200",
            "carList": "p_0300",
            "dcList": "p_0400",
            "lblCarNo": "t_0001",
            "btnHist": "b_0402",
            "btnYes": "b_0501",
            "btnDone": "b_0601",
            "histList": "p_0700",
        },
        "classes_renamed": {"nkey": "kp", "tile": "bigbox", "fnbar": "dock", "hline": "rec", "cxl": "dead"},
        "login_fields_renamed": {"SHOP_ID": "TNT_CD", "SHOP_PW": "TNT_PIN"},
        "endpoint_renamed": {"TabletSvc": "KioskGateway"},
        "field_renamed": {"CAR_NO4": "LPR_NO", "TK_NO": "IN_SEQ", "DC_CD": "CPN_ID"},
    }

    def steps(self) -> dict[str, Any]:
        return {
            "login": [
                {"fill": "#SHOP_ID", "with": "{username}"},
                {"fill": "#SHOP_PW", "with": "{password}"},
                {"click": "#btnStart"},
            ],
            "search": [
                {"keypad": "#numPad .nkey", "with": "{plate_last4}"},
                {"click": "#numPad .fnbar > div:last-child"},
                {"pick": "#carList .tile", "showing": "{plate}"},
            ],
            "discount": [
                {"pick": "#dcList .tile", "showing": "{coupon}"},
                {"click": "#btnYes", "commits": True},
                {"click": "#btnDone"},
            ],
            "check": {
                "car": "#lblCarNo",
                "open": [{"click": "#btnHist"}],
                "applied": "#histList .hline:not(.cxl)",
                "ours": "{username}",
            },
        }

    def route(self, request: Request) -> Route | None:
        if request.path != self.renamed("/svc/TabletSvc.ashx"):
            return {
                "/": Route(Stage.PUBLIC, lambda _: self.page("login")),
                "/tablet.html": Route(Stage.PAGE, lambda _: self.page("tablet")),
            }.get(request.path)
        car = self.field(request, "TK_NO")
        return {
            "1000": Route(Stage.LOGIN, self._login),
            "2000": Route(Stage.SEARCH, self._search),
            "2100": Route(Stage.CAR, lambda _: self.with_car(car, self._coupons)),
            "2200": Route(Stage.HISTORY, lambda _: self.with_car(car, self._rows)),
            "3000": Route(Stage.WRITE, self._register),
            "3900": Route(Stage.PAGE, lambda _: self.with_car(car, self._wipe)),
        }.get(request.get("CMD"))

    def session_expired(self, request: Request) -> Response:
        return (
            self._reply("98", "접속이 종료되었습니다.")
            if request.method == "POST"
            else Response.redirect("/")
        )

    def _reply(self, code: str = "00", message: str = "", rows: object = ()) -> Response:
        return Response.json({"RET": code, "MSG": message, "LIST": rows})

    def _login(self, request: Request) -> Response:
        password = self.password
        if self.on("password_encoded"):
            password = base64.b64encode(password.encode()).decode()
        sent = (self.field(request, "SHOP_ID"), self.field(request, "SHOP_PW"))
        login = self.sign_in(sent == (self.username, password), take_over=bool(request.get("FORCE")))
        if login.state == "ok":
            return self._reply().with_cookie(self.cookie_name, login.token)
        problem = self.login_problem(login, "매장 아이디 또는 비밀번호가 틀립니다.")
        return self._reply("12" if login.state == "take_over" else "11", problem)

    def _search(self, request: Request) -> Response:
        cars = self.lot.search(self.field(request, "CAR_NO4"))
        key = self.renamed("TK_NO")
        rows = [{key: car.id, "CAR_NO": car.plate, "IN_DT": f"{car.entered_at:%m/%d %H:%M}"} for car in cars]
        return self._reply(rows=rows)

    def _coupons(self, visit: Visit) -> Response:
        key = self.renamed("DC_CD")
        return self._reply(rows=[{key: o.code, "DC_NM": o.label, "REMAIN": o.stock} for o in self.offers()])

    def _rows(self, visit: Visit) -> Response:
        rows = [
            {
                "DC_NM": r.label,
                "SHOP": r.account,
                "REG_DT": f"{r.at:%m/%d %H:%M}",
                "DEL_YN": "NY"[r.cancelled],
            }
            for r in self.history(visit)
        ]
        return self._reply(rows=rows)

    def _register(self, request: Request) -> Response:
        count = int(request.get("QTY") or 1)
        refusal = self.apply(self.field(request, "TK_NO"), self.field(request, "DC_CD"), count=count)
        return self._reply("31", refusal) if refusal else self._reply()

    def _wipe(self, visit: Visit) -> Response:
        self.lot.delete_discounts(visit)
        return self._reply()
