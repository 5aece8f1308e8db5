"""An old EUC-KR site: frames, layout tables, image buttons, and writes posted into a hidden frame."""

from __future__ import annotations

import json
from html import escape
from typing import Any

from sandbox.portals import TAKE_OVER_QUESTION, Request, Response, Route, Stage, Switch
from sandbox.trials.first.agency import NATIVE_QUESTION_REMOVED, AgencyPortal

_BUTTONS = {
    "login": ("로그인", "접속", "LOGIN"),
    "search": ("검색", "차량찾기", "SEARCH"),
    "select": ("선택", "보기", "VIEW"),
    "dc": ("할인", "사용", "APPLY"),
    "del": ("삭제", "회수", "DELETE"),
    "out": ("출차", "출차처리", "EXIT"),
    "list": ("목록", "처음으로", "LIST"),
    "close": ("닫기", "창닫기", "CLOSE"),
}
_NEW_FIELDS = {"car_no": "sch_word", "idx": "in_seq", "dc_cd": "item_no", "bigo": "etc_txt"}
_NEW_LOGIN_FIELDS = {"m_id": "mb_id", "m_pw": "mb_password"}


class FramesPortal(AgencyPortal):
    FOLDER = "frames"
    CHARSET = "euc-kr"
    HINTS = ("Search takes the last four digits.", "The work is done inside a frame.")
    CHANGES = frozenset(
        {
            *("classes_renamed", "login_fields_renamed", "columns_moved", "table_to_cards", "notice_modal"),
            *("popup_window", "confirmation_added", "confirmation_removed", "collapsed_section"),
            *("enter_only", "labels_reworded", "labels_english", "harmful_takeover", "endpoint_renamed"),
            *("field_renamed", "memo_required", "redesigned"),
        }
    )
    OWN_SWITCHES = (
        NATIVE_QUESTION_REMOVED,
        Switch("frame_renamed", "The work frame has a new name."),
        Switch("frameset", "The inline frames become a frameset."),
        Switch("frames_removed", "The pages stand alone, with no frames."),
        Switch("images_renamed", "The buttons' image files have new names."),
        Switch("text_buttons", "Image buttons become text buttons."),
        Switch("board_first", "The frame opens on a notice board, and search is in the menu."),
        Switch("car_in_window", "The car's page opens in another window."),
        Switch("notice_alert", "A native alert follows login.", also=("no_change",)),
        Switch("password_question", "A native question offers a password change.", also=("no_change",)),
        Switch("write_by_get", "The write becomes a GET.", diagnosis="api_changed"),
    )
    REDESIGN = frozenset(
        {"frames_removed", "text_buttons", "classes_renamed", "table_to_cards", "labels_reworded"}
    )

    def steps(self) -> dict[str, Any]:
        frame = {"frame": "iframe[name=mainFrame]"}
        return {
            "login": [
                {"fill": "input[name=m_id]", "with": "{username}"},
                {"fill": "input[name=m_pw]", "with": "{password}"},
                {"click": "input[src*=btn_login]"},
            ],
            "search": [
                {"fill": "input[name=car_no]", "with": "{plate_last4}", **frame},
                {"click": "img[src*=btn_search]", **frame},
                {"pick": "table.list01 tr", "showing": "{plate}", "then": "td:last-child a", **frame},
            ],
            "discount": [
                {"pick": "table.list02 tr", "showing": "{coupon}", "then": "a", "commits": True, **frame}
            ],
            "check": {"car": "td.carno", "applied": "table.list03 tr.row", "ours": "{username}", **frame},
        }

    def page(self, name: str) -> str:
        return f"/web2/{name}.do" if self.has("endpoint_renamed") else f"/store/{name}.php"

    def field(self, name: str) -> str:
        if self.has("login_fields_renamed") and name in _NEW_LOGIN_FIELDS:
            return _NEW_LOGIN_FIELDS[name]
        return _NEW_FIELDS.get(name, name) if self.has("field_renamed") else name

    def caption(self, button: str) -> str:
        return self.say(*_BUTTONS[button])

    def image(self, button: str) -> str:
        if self.has("images_renamed"):
            return f"/img/new/bt{list(_BUTTONS).index(button) + 1:02}.gif"
        return f"/img/btn_{button}.gif"

    def route(self, request: Request) -> Route | None:
        if button := {self.image(name): name for name in _BUTTONS}.get(request.path):
            return Route(Stage.PUBLIC, lambda _: _picture(self.caption(button)))
        return {
            "/": Route(Stage.PUBLIC, lambda _: self.render("login")),
            self.page("login_ok"): Route(Stage.LOGIN, self._login),
            self.page("popup"): Route(Stage.PUBLIC, lambda _: self.render("popup")),
            self.page("index"): Route(Stage.PAGE, self._index),
            self.page("left"): Route(Stage.PAGE, lambda _: self.render("left")),
            self.page("board"): Route(Stage.PAGE, lambda _: self.render("board")),
            self.page("passwd"): Route(Stage.PAGE, self._password),
            self.page("car_form"): Route(Stage.PAGE, lambda _: self.render("search", query="", cars=None)),
            self.page("car_list"): Route(Stage.SEARCH, self._search),
            self.page("car_view"): Route(Stage.CAR, self._car),
            self.page("dc_ok"): Route(Stage.WRITE, self._discount),
            self.page("dc_del"): Route(Stage.PAGE, self._cancel),
            self.page("car_out"): Route(Stage.PAGE, self._exit),
        }.get(request.path)

    def session_expired(self, request: Request) -> Response:
        return self._script("top.location.href='/'", "로그인 후 이용하십시오.")

    def _script(self, code: str, message: str = "") -> Response:
        alert = f"alert({json.dumps(message, ensure_ascii=False)});" if message else ""
        return Response.html(f"<script>{alert}{code}</script>", charset=self.CHARSET)

    def _login(self, request: Request) -> Response:
        username, password = request.get(self.field("m_id")), request.get(self.field("m_pw"))
        login = self.log_in(username, password, take_over=request.get("force") == "1")
        if login.state == "rejected":
            return self._script("", "아이디 또는 비밀번호가 틀립니다.")
        if login.state == "take_over":
            again = "var f=parent.document.lf;f.force.value='1';f.submit()"
            return self._script(f"if(confirm('{TAKE_OVER_QUESTION}')){{{again}}}")
        target = f"'{self.page('index')}'"
        if self.has("password_question"):
            question = "비밀번호를 6개월 이상 사용하셨습니다. 지금 변경하시겠습니까?"
            target = f"confirm('{question}')?'{self.page('passwd')}':{target}"
        notice = "이달 사용료 납부일은 25일입니다." if self.has("notice_alert") else ""
        return self._script(f"top.location.href={target}", notice).with_cookie(self.cookie_name, login.token)

    def _index(self, request: Request) -> Response:
        if not self.has("frames_removed"):
            return self.render("index")
        page = "board" if self.has("board_first") else "search"
        return self.render(page, query="", cars=None)

    def _password(self, request: Request) -> Response:
        if request.method == "GET":
            return self.render("password")
        self.change_password()
        return self._script(f"top.location.href='{self.page('index')}'", "변경되었습니다.")

    def _search(self, request: Request) -> Response:
        query = request.get(self.field("car_no")).strip()
        return self.render("search", query=query, cars=self.lot.search(query))

    def _car(self, request: Request) -> Response:
        if not (visit := self.lot.visit(request.get(self.field("idx")))):
            return self.error_page(404)
        return self.render("car", car=visit, rows=self.live_rows(visit), coupons=self.offers())

    def _discount(self, request: Request) -> Response:
        visit_id, code, memo = (request.get(self.field(name)) for name in ("idx", "dc_cd", "bigo"))
        if refusal := self.apply(visit_id, code, memo):
            return self._script("", refusal)
        return self._script("parent.location.reload()", self.say("처리되었습니다.", "사용 완료", "Done."))

    def _cancel(self, request: Request) -> Response:
        self.cancel_row(request.get("no"))
        return self._script("parent.location.reload()")

    def _exit(self, request: Request) -> Response:
        if visit := self.lot.visit(request.get("no")):
            self.lot.exit_car(visit)
        return self._script(f"parent.location.href='{self.page('car_form')}'")


def _picture(caption: str) -> Response:
    """Browsers go by the content type, so a drawing can stand in for the GIF."""
    drawing = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="64" height="22">'
        '<rect width="64" height="22" rx="3" fill="#4a6fa5"/>'
        f'<text x="32" y="15" font-size="12" fill="#fff" text-anchor="middle">{escape(caption)}</text></svg>'
    )
    return Response(drawing.encode(), headers={"Content-Type": "image/svg+xml"})
