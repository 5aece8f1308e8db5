"""A building's PHP bulletin board turned discount desk: one long page, with the discounts as its comments."""

from __future__ import annotations

from typing import Any

from sandbox.portals import Request, Response, Route, Stage, Visit
from sandbox.trials.blind import BlindPortal, blocks, breaks, replays

_BOARD = "/bbs/board.php?bo_table=parking"


class BoardPortal(BlindPortal):
    TEMPLATE = "board.html"
    HINTS = ("Search takes the last four digits.", "The car, its form and its discounts are below the list.")
    OWN_SWITCHES = (
        *map(breaks, ("ids_renamed", "classes_renamed", "login_fields_renamed", "table_to_cards")),
        *map(breaks, ("notice_modal", "collapsed_section", "enter_only", "harmful_takeover")),
        *map(breaks, ("endpoint_renamed", "memo_required", "moved_into_frame", "redesigned")),
        *map(breaks, ("confirmation_added", "field_renamed")),
        *map(replays, ("columns_moved", "labels_reworded", "labels_english")),
        replays("date_format_changed", "Dates are shown in a new format."),
        breaks(
            "site_search_added", "A search of the whole site, with the same field name, is in the header."
        ),
        breaks("select_to_buttons", "Each coupon has a submit button of its own."),
        breaks("login_behind_link", "The address shows a home page, with a link to the login form."),
        breaks("plate_checkbox", "A box that says the plate was checked must be ticked."),
        replays("digits_highlighted", "The digits searched for are marked up inside each plate."),
        blocks("captcha_added", "The form asks for the digits in a picture.", "policy_changed"),
    )
    REDESIGN = frozenset({"ids_renamed", "classes_renamed", "table_to_cards", "labels_reworded"})
    RENAMES = {
        "ids_renamed": {
            "login_fs": "mbskin_box",
            "bo_list": "pk_index",
            "bo_v_title": "pk_subject",
            "bo_vc": "pk_reply",
            "dc_kind": "sel01",
            "btn_submit": "act_ok",
        },
        "classes_renamed": {
            "tbl_head01": "list-wrap",
            "td_subject": "wr-subject",
            "sch_btn": "btn-color",
            "btn_login": "btn-block",
            "cmt_del": "is-blind",
        },
        "login_fields_renamed": {"mb_id": "user_login", "mb_password": "user_pass"},
        "endpoint_renamed": {"write_comment_update": "parking_dc_update"},
        "field_renamed": {"stx": "car4", "wr_1": "dc_code"},
    }

    def steps(self) -> dict[str, Any]:
        return {
            "login": [
                {"fill": "input[name=mb_id]", "with": "{username}"},
                {"fill": "input[name=mb_password]", "with": "{password}"},
                {"click": "#login_fs .btn_login"},
            ],
            "search": [
                {"fill": "input[name=stx]", "with": "{plate_last4}"},
                {"click": ".sch_btn"},
                {"pick": "#bo_list .tbl_head01 tbody tr", "showing": "{plate}", "then": ".td_subject a"},
            ],
            "discount": [
                {"select": "#dc_kind", "showing": "{coupon}"},
                {"click": "#btn_submit", "commits": True},
            ],
            "check": {"car": "#bo_v_title", "applied": "#bo_vc article:not(.cmt_del)", "ours": "{username}"},
        }

    def route(self, request: Request) -> Route | None:
        stage = Stage.SEARCH if self.field(request, "stx") else Stage.PAGE
        return {
            "/": Route(
                Stage.PUBLIC, lambda _: self.page("home" if self.on("login_behind_link") else "login")
            ),
            "/bbs/login.php": Route(Stage.PUBLIC, lambda _: self.page("login")),
            "/bbs/login_check.php": Route(Stage.LOGIN, self._login),
            "/bbs/content.php": Route(Stage.PAGE, lambda _: self.page("frame")),
            "/bbs/search.php": Route(Stage.PAGE, lambda _: self.page("site_search")),
            "/bbs/board.php": Route(Stage.CAR if request.get("wr_id") else stage, self._board),
            self.renamed("/bbs/write_comment_update.php"): Route(Stage.WRITE, self._write),
            "/bbs/delete_comment.php": Route(Stage.PAGE, self._delete),
            "/bbs/car_out.php": Route(Stage.PAGE, lambda r: self.with_car(r.get("wr_id"), self._exit)),
        }.get(request.path)

    def session_expired(self, request: Request) -> Response:
        return self.page(
            "alert",
            text="회원만 이용하실 수 있습니다. 로그인 후 이용해 보십시오.",
            to="/bbs/login.php",
            top=True,
        )

    def _login(self, request: Request) -> Response:
        login = self.log_in(
            self.field(request, "mb_id"), self.field(request, "mb_password"), request.get("kick")
        )
        if login.state == "ok":
            landing = "/bbs/content.php?co_id=parking" if self.on("moved_into_frame") else _BOARD
            return Response.redirect(landing).with_cookie(self.cookie_name, login.token)
        problem = self.login_problem(login, "가입된 회원아이디가 아니거나 비밀번호가 틀립니다.")
        if login.state == "take_over":
            return self.page("login", question=problem)
        return self.page("alert", text=problem, to="/bbs/login.php")

    def _board(self, request: Request) -> Response:
        digits, car = self.field(request, "stx"), self.lot.visit(request.get("wr_id"))
        rows = self.history(car) if car else []
        cars = self.lot.search(digits)
        return self.page("board", digits=digits, cars=cars, car=car, offers=self.offers(), rows=rows)

    def _back_to(self, visit: Visit | None, text: str) -> Response:
        to = f"{_BOARD}&wr_id={visit.id}&stx={visit.plate[-4:]}" if visit else _BOARD
        return self.page("alert", text=text, to=self.renamed(to))

    def _write(self, request: Request) -> Response:
        visit = self.lot.visit(request.get("wr_id"))
        if self.on("captcha_added") and request.get("captcha_key") != "471":
            return self._back_to(visit, "자동등록방지 숫자가 틀렸습니다.")
        refusal = self.apply(request.get("wr_id"), self.field(request, "wr_1"), request.get("wr_content"))
        return self._back_to(visit, refusal or self.word("등록되었습니다.", "지급 완료되었습니다.", "Saved."))

    def _delete(self, request: Request) -> Response:
        self.cancel_row(request.get("comment_id"))
        return self._back_to(self.lot.visit(request.get("wr_id")), "삭제되었습니다.")

    def _exit(self, visit: Visit) -> Response:
        self.lot.exit_car(visit)
        return self._back_to(None, "처리되었습니다.")
