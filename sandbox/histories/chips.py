"""A script-driven page with JSON calls. The check takes chips by their state class; none is a paragraph."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from sandbox.histories.base import REJECTION, HistoryPortal
from sandbox.portals import Request, Response, Route, Stage, Visit
from sandbox.trials.blind import blocks, breaks, replays


class ChipsPortal(HistoryPortal):
    TEMPLATE = "chips.html"
    OWN_SWITCHES = (
        replays("restyled", "The chips are square, with one more class."),
        replays("reworded", "The heading and the words for none are new."),
        replays("owner_first", "A chip starts with its account."),
        replays("time_added", "A chip gives its time."),
        replays("section_first", "The discounts stand above the coupons."),
        replays("count_in_heading", "The heading counts the discounts."),
        breaks("state_renamed", "The class of a live chip has a new name."),
        breaks(
            "late_call", "Discounts come from a later call; the page says none until then.", "api_changed"
        ),
        breaks("on_scroll", "The section is far down and is filled when scrolled to.", "api_changed"),
        breaks("overflow", "Other stores' chips come first, and the rest are behind a +N button."),
        breaks("folded", "The section is folded, and its chips are made when it opens."),
        breaks("owner_as_me", "Our chips say 'my store' in place of the account."),
        breaks("pending_apart", "Until the car leaves, a discount is in a section of reserved ones."),
        breaks("paid_filter", "A filter of paid and free discounts starts on paid."),
        breaks("in_tooltip", "A badge by the plate counts ours and names them on hover; chips are others'."),
        breaks("web_component", "A chip is a custom element that draws itself in a shadow root."),
        breaks("counted_chips", "A chip is one run of text: the coupon, a count and the account."),
        blocks(
            "forbidden", "Discounts are refused; a warning stands above the words for none.", "api_changed"
        ),
    )

    def steps(self) -> dict[str, Any]:
        return {
            "login": [
                {"fill": "#account", "with": "{username}"},
                {"fill": "#secret", "with": "{password}"},
                {"click": "#enter"},
            ],
            "search": [
                {"fill": "#digits", "with": "{plate_last4}"},
                {"click": "#find"},
                {"pick": "#cars button", "showing": "{plate}"},
            ],
            "discount": [
                {"pick": "#coupons label", "showing": "{coupon}"},
                {"click": "#give", "commits": True},
            ],
            "check": {"car": "#plate", "applied": ".applied .chip.is-active", "ours": "{username}"},
        }

    def routes(self) -> dict[str, Route]:
        return {
            "/": self.view("login", Stage.PUBLIC),
            "/app": self.view("app"),
            "/api/login": Route(Stage.LOGIN, self._login),
            "/api/cars": Route(Stage.SEARCH, self._search),
            "/api/car": Route(Stage.CAR, lambda r: self.with_car(r.get("id"), self._car)),
            "/api/discounts": Route(Stage.HISTORY, lambda r: self.with_car(r.get("id"), self._discounts)),
            "/api/give": Route(Stage.WRITE, self._write),
        }

    def session_expired(self, request: Request) -> Response:
        if request.path == "/app":
            return Response.redirect("/")
        return Response.json({"message": "로그인이 필요합니다."}, 401)

    def _login(self, request: Request) -> Response:
        login = self.log_in(request.get("account"), request.get("secret"), "")
        if login.token:
            return Response.json({"ok": True}).with_cookie(self.cookie_name, login.token)
        return Response.json({"message": self.login_problem(login, REJECTION)}, 400)

    def _search(self, request: Request) -> Response:
        cars = self.lot.search(self.field(request, "digits"))
        return Response.json([{"id": car.id, "plate": car.plate} for car in cars])

    def _car(self, car: Visit) -> Response:
        coupons = [{"code": offer.code, "label": offer.label} for offer in self.offers()]
        discounts = {} if self.on("late_call", "on_scroll", "forbidden") else {"discounts": self._chips(car)}
        return Response.json({"id": car.id, "plate": car.plate, "coupons": coupons, **discounts})

    def _discounts(self, car: Visit) -> Response:
        if self.on("forbidden"):
            return Response.json({"message": "할인 내역 조회 권한이 없어요."}, 403)
        return Response.json(self._chips(car))

    def _chips(self, car: Visit) -> list[dict[str, Any]]:
        return [asdict(line) for line in self.lines(car, with_neighbours=self.on("overflow"))]

    def _write(self, request: Request) -> Response:
        if refusal := self.apply(request.get("id"), request.get("code")):
            return Response.json({"message": refusal}, 409)
        return Response.json({"ok": True})
