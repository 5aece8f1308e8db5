"""A counter tablet's single-page app: keypad, tiles, bottom sheets, and one call that applies and cancels."""

from __future__ import annotations

from typing import Any

from sandbox.portals import Request, Response, Route, Stage, Visit
from sandbox.trials.blind import blocks, breaks, replays
from sandbox.trials.routed import RoutedPortal


def _envelope(body: object = None, code: str = "0000", message: str = "") -> Response:
    return Response.json({"header": {"resultCode": code, "resultMsg": message}, "body": body})


class TabletPortal(RoutedPortal):
    TEMPLATE = "tablet.html"
    HINTS = ("Digits go in through the on-screen keypad.",)
    OWN_SWITCHES = (
        *map(breaks, ("ids_renamed", "classes_renamed", "login_fields_renamed", "button_moved")),
        *map(breaks, ("notice_modal", "confirmation_added", "confirmation_removed", "collapsed_section")),
        *map(breaks, ("behind_tab", "labels_reworded", "labels_english", "harmful_takeover")),
        *map(breaks, ("endpoint_renamed", "field_renamed", "redesigned")),
        replays("keypad_flipped", "The keypad is laid out like a calculator's."),
        replays("plate_spaced", "Plates are shown with a space before the last four digits."),
        breaks("keypad_removed", "A text field replaces the keypad."),
        breaks("auto_search", "The fourth digit searches, and the button is gone."),
        breaks("two_step_login", "The password is asked for on a second screen."),
        breaks("coach_marks", "A two-page tour covers the first screen."),
        blocks("owner_pin", "Applying asks for the owner's PIN.", "policy_changed", "account_problem"),
    )
    REDESIGN = frozenset(
        {"ids_renamed", "classes_renamed", "labels_reworded", "keypad_removed", "plate_spaced"}
    )
    RENAMES = {
        "ids_renamed": {
            "btn-find": "cta-lookup",
            "btn-give": "cta-issue",
            "tab-log": "seg-2",
            "btn-enter": "cta-auth",
        },
        "classes_renamed": {
            "pad__key": "css-1x9k2f",
            "car-item": "css-q7m31a",
            "tile": "css-8hd0zt",
            "sheet__actions": "css-v52nre",
            "hero__plate": "css-k40wub",
            "log-item": "css-3tyc6e",
        },
        "login_fields_renamed": {"storeId": "memberKey", "storePw": "memberPass"},
        "endpoint_renamed": {"svc": "gateway", "procTicket": "issueTicket"},
        "field_renamed": {"inSeq": "entryNo", "tktCd": "goodsCd"},
    }

    def steps(self) -> dict[str, Any]:
        return {
            "login": [
                {"fill": "#storeId", "with": "{username}"},
                {"fill": "#storePw", "with": "{password}"},
                {"click": "#btn-enter"},
            ],
            "search": [
                {"keypad": ".pad__key", "with": "{plate_last4}"},
                {"click": "#btn-find"},
                {"pick": ".car-item", "showing": "{plate}"},
            ],
            "discount": [
                {"pick": ".tile", "showing": "{coupon}"},
                {"click": "#btn-give"},
                {"click": ".sheet__actions button:nth-child(2)", "commits": True},
                {"click": "button:text-is('확인')"},
            ],
            "check": {
                "open": [{"click": "#tab-log"}],
                "car": ".hero__plate",
                "applied": ".log-item:not(.is-off)",
                "ours": "{username}",
            },
        }

    def routes(self) -> dict[str, Route]:
        return {
            "/": self.view("login", Stage.PUBLIC),
            "/svc/auth": Route(Stage.LOGIN, self._login),
            "/counter": self.view("counter"),
            "/svc/findCars": Route(Stage.SEARCH, self._search),
            "/svc/carInfo": Route(Stage.CAR, lambda r: self.with_car(self.field(r, "inSeq"), self._car)),
            "/svc/procTicket": Route(Stage.WRITE, self._write),
        }

    def session_expired(self, request: Request) -> Response:
        if request.method == "GET":
            return Response.redirect("/")
        return _envelope(code="9401", message="세션이 만료되었어요.")

    def _login(self, request: Request) -> Response:
        login = self.log_in(
            self.field(request, "storeId"), self.field(request, "storePw"), request.get("force")
        )
        if login.token:
            return _envelope().with_cookie(self.cookie_name, login.token)
        code = "1002" if login.state == "take_over" else "1001"
        return _envelope(code=code, message=self.login_problem(login, "아이디나 비밀번호가 일치하지 않아요."))

    def _summary(self, car: Visit) -> dict[str, object]:
        return {"seq": car.id, "carNo": car.plate, "inDtm": f"{car.entered_at:%Y.%m.%d %H:%M}"}

    def _search(self, request: Request) -> Response:
        return _envelope([self._summary(car) for car in self.lot.search(request.get("digits"))])

    def _car(self, car: Visit) -> Response:
        used = [
            {
                "no": row.id,
                "nm": row.label,
                "shop": row.account,
                "dtm": f"{row.at:%Y.%m.%d %H:%M}",
                "off": row.cancelled,
            }
            for row in self.history(car)
        ]
        tickets = [{"cd": coupon.code, "nm": coupon.label, "qty": coupon.stock} for coupon in self.offers()]
        return _envelope(self._summary(car) | {"tickets": tickets, "used": used})

    def _write(self, request: Request) -> Response:
        car = self.lot.visit(self.field(request, "inSeq"))
        if request.get("mode") == "D":
            self.cancel_row(request.get("no"))
        elif request.get("mode") == "X" and car:
            self.lot.delete_discounts(car)
        elif self.on("owner_pin"):
            return _envelope(code="3001", message="점주 PIN이 일치하지 않아요.")
        elif refusal := self.apply(self.field(request, "inSeq"), self.field(request, "tktCd")):
            return _envelope(code="2001", message=refusal)
        return _envelope(message="정상적으로 처리되었습니다")
