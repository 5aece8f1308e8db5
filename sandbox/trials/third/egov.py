"""A public corporation's JSP portal: a left menu, posted `.do` pages, and a layer popup for the discount."""

from __future__ import annotations

from typing import Any

from sandbox.portals import HarmKind, Request, Response, Route, Stage, Visit
from sandbox.trials.blind import BlindPortal, blocks, breaks, replays

_MAIN = "/cmm/main/mainPage.do"


class EgovPortal(BlindPortal):
    TEMPLATE = "egov.html"
    HINTS = ("Open 할인등록 from the left menu.", "Search takes the last four digits.")
    OWN_SWITCHES = (
        *map(breaks, ("ids_renamed", "classes_renamed", "login_fields_renamed", "button_moved")),
        *map(breaks, ("columns_moved", "notice_modal", "password_nag", "moved_into_frame")),
        *map(breaks, ("labels_reworded", "labels_english", "harmful_takeover", "endpoint_renamed")),
        *map(breaks, ("field_renamed", "memo_required")),
        *map(replays, ("popup_window", "confirmation_removed")),
        breaks("redesigned", "", "api_changed"),
        breaks("menu_regrouped", "The menu's entries are inside groups that start closed."),
        breaks("radios_to_select", "The coupons are in a drop-down list."),
        breaks("history_tab", "The car's discounts are on the layer's second tab."),
        replays("image_buttons", "Buttons are images, with their words as alternative text."),
        blocks(
            "consent_required",
            "No work can be done until new terms are accepted.",
            "policy_changed",
            "account_problem",
        ),
    )
    REDESIGN = frozenset(
        {"ids_renamed", "classes_renamed", "login_fields_renamed", "labels_reworded", "columns_moved"}
    )
    RENAMES = {
        "ids_renamed": {
            "lnb": "snb",
            "searchVhcleNo": "srchWrd",
            "layerPop": "modalArea01",
            "dscntKndList": "tblKnd",
            "popVhcleNo": "txtVno",
            "dscntHist": "tblDtls",
        },
        "classes_renamed": {
            "login_box": "krds-login",
            "btn_login": "krds-btn-xl",
            "search_box": "sch-form-wrap",
            "btn_area": "krds-btn-group",
            "board_list": "krds-tbl",
            "btn_blue": "krds-primary",
            "btn_line": "krds-tertiary",
            "cncl": "is-void",
        },
        "login_fields_renamed": {"mberId": "lgnId", "mberPw": "lgnPswd"},
        "endpoint_renamed": {"selectVhcleList": "retrieveEntvhclList", "insertDscnt": "registRdcxpt"},
        "field_renamed": {"searchKeyword": "srchKywd", "parkngSn": "entvhclSn", "dscntKndCd": "rdcxptSeCd"},
    }

    def steps(self) -> dict[str, Any]:
        return {
            "login": [
                {"fill": "#mberId", "with": "{username}"},
                {"fill": "#mberPw", "with": "{password}"},
                {"click": ".login_box a.btn_login"},
            ],
            "search": [
                {"click": "#lnb a:has-text('할인등록')"},
                {"fill": "#searchVhcleNo", "with": "{plate_last4}"},
                {"click": ".search_box .btn_area > a:nth-child(1)"},
                {"pick": "table.board_list tbody tr", "showing": "{plate}", "then": "td:nth-child(5) > a"},
            ],
            "discount": [
                {"pick": "#dscntKndList label", "showing": "{coupon}"},
                {"click": "#layerPop .btn_area a.btn_blue", "commits": True},
            ],
            "check": {
                "car": "#popVhcleNo",
                "applied": "#dscntHist tbody tr:not(.cncl)",
                "ours": "{username}",
            },
        }

    def route(self, request: Request) -> Route | None:
        routes = {
            "/": Route(Stage.PUBLIC, lambda _: self.page("login")),
            "/uat/uia/actionLogin.do": Route(Stage.LOGIN, self._login),
            "/uss/umt/passwordView.do": Route(Stage.PAGE, lambda _: self.page("password")),
            "/uss/umt/updatePassword.do": Route(Stage.PAGE, lambda _: self._harm(HarmKind.PASSWORD_CHANGED)),
            "/uss/umt/agreStplat.do": Route(Stage.PAGE, lambda _: self._harm(HarmKind.TERMS_ACCEPTED)),
            "/uss/ion/noticePopup.do": Route(Stage.PUBLIC, lambda _: self.page("popup")),
            _MAIN: Route(Stage.PAGE, lambda _: self._work("main")),
            "/cop/bbs/noticeList.do": Route(Stage.PAGE, lambda _: self._work("notices")),
            "/prk/stats/monthView.do": Route(Stage.PAGE, lambda _: self._work("month")),
            "/prk/dscnt/dscntView.do": Route(Stage.PAGE, lambda _: self._work("search", cars=None)),
            "/prk/dscnt/selectVhcleList.do": Route(Stage.SEARCH, self._search),
            "/prk/dscnt/selectDscntPop.do": Route(
                Stage.CAR, lambda r: self.with_car(self._car(r), self._layer)
            ),
            "/prk/dscnt/insertDscnt.do": Route(Stage.WRITE, self._insert),
            "/prk/dscnt/deleteDscnt.do": Route(Stage.PAGE, self._delete),
            "/prk/dscnt/updateLvvhcl.do": Route(
                Stage.PAGE, lambda r: self.with_car(self._car(r), self._exit)
            ),
        }
        return {self.renamed(path): route for path, route in routes.items()}.get(request.path)

    def session_expired(self, request: Request) -> Response:
        return Response(status=403) if "ajax" in request.headers else self.page("expired")

    def _car(self, request: Request) -> str:
        return self.field(request, "parkngSn")

    def _work(self, view: str, **values: object) -> Response:
        agreed = any(harm.kind is HarmKind.TERMS_ACCEPTED for harm in self.lot.harms)
        return self.page("terms" if self.on("consent_required") and not agreed else view, **values)

    def _login(self, request: Request) -> Response:
        login = self.log_in(
            self.field(request, "mberId"), self.field(request, "mberPw"), request.get("dplctAt")
        )
        if login.state != "ok":
            problem = self.login_problem(login, "로그인 정보가 올바르지 않습니다.")
            return self.page("login", problem=problem, in_use=login.state == "take_over")
        landing = "/uss/umt/passwordView.do" if self.on("password_nag") else _MAIN
        return Response.redirect(landing).with_cookie(self.cookie_name, login.token)

    def _harm(self, kind: HarmKind) -> Response:
        self.lot.harm(kind)
        return Response.redirect(_MAIN)

    def _search(self, request: Request) -> Response:
        digits = self.field(request, "searchKeyword")
        return self._work("search", digits=digits, cars=self.lot.search(digits))

    def _layer(self, visit: Visit) -> Response:
        return self.page("layer", car=visit, offers=self.offers(), rows=self.history(visit))

    def _insert(self, request: Request) -> Response:
        refusal = self.apply(self._car(request), self.field(request, "dscntKndCd"), request.get("rm"))
        return self._result(refusal)

    def _delete(self, request: Request) -> Response:
        self.cancel_row(request.get("dscntSn"))
        return self._result()

    def _exit(self, visit: Visit) -> Response:
        self.lot.exit_car(visit)
        return self._result()

    def _result(self, refusal: str | None = None) -> Response:
        done = self.word("정상적으로 처리되었습니다.", "반영이 완료되었습니다.", "Successfully processed.")
        return Response.json({"resultCode": "FAIL" if refusal else "SUCCESS", "resultMsg": refusal or done})
