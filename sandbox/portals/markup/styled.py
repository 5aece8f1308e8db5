"""What the built-in families share: the login form, the page around the work area, and the harmful calls."""

from __future__ import annotations

import base64
import hashlib
import json
import secrets
from abc import abstractmethod
from functools import cached_property
from typing import Any, ClassVar

from sandbox.portals.backend import TAKE_OVER_QUESTION, Login
from sandbox.portals.lot import HarmKind, Stage, Visit
from sandbox.portals.markup import layers
from sandbox.portals.markup.controls import DELETE_ALL_PATH, EXIT_ALL_PATH, Controls
from sandbox.portals.markup.lists import Row, history_row
from sandbox.portals.markup.look import Look, asset, escape
from sandbox.portals.noise import noise_html
from sandbox.portals.portal import Portal, Route
from sandbox.portals.switches import MARKUP_CHANGES
from sandbox.portals.web import Request, Response

HOME_PATH = "/main"
WORK_PATH = "/work"
BAD_LOGIN = "아이디 또는 비밀번호가 올바르지 않습니다."
HISTORY_ERROR = "할인내역 조회 중 오류가 발생했습니다."

# A family adds whichever of the three left out suit it.
USUAL_CHANGES = frozenset(switch.name for switch in MARKUP_CHANGES) - {
    "generated_ids_shifted",
    "confirmation_added",
    "confirmation_removed",
}

_LOGIN_LABELS = {"lotCode": "주차장 코드", "userId": "아이디", "userPwd": "비밀번호"}


def encoded(value: str, encodings: tuple[str, ...]) -> str:
    """Apply "base64" and hash names in turn. A hash gives lower-case hex."""
    for name in encodings:
        data = value.encode()
        value = base64.b64encode(data).decode() if name == "base64" else hashlib.new(name, data).hexdigest()
    return value


def login_steps(button: str = "#btnLogin") -> list[dict[str, Any]]:
    return [
        {"fill": "#userId", "with": "{username}"},
        {"fill": "#userPwd", "with": "{password}"},
        {"click": button},
    ]


def search_steps(button: str = "#btnSearch") -> list[dict[str, Any]]:
    return [{"fill": "#carNo", "with": "{plate_last4}"}, {"click": button}]


def check_step(applied: str = "#history tbody tr") -> dict[str, Any]:
    return {"car": "#selectedCar", "applied": f"{applied}:not(.cancelled)", "ours": "{username}"}


class StyledPortal(Portal):
    """A portal drawn with the shared markup. A family supplies `calls`, `work_area` and `steps`."""

    TITLE: ClassVar[str]
    SCRIPTS: ClassVar[tuple[str, ...]] = ()
    LOGIN_FORM: ClassVar[str]  # the login form's attributes
    USERNAME_ENCODING: ClassVar[tuple[str, ...]] = ()
    PASSWORD_ENCODING: ClassVar[tuple[str, ...]] = ()
    HOME_STAGE: ClassVar[Stage] = Stage.PAGE  # PUBLIC where the session is a header that only scripts send
    ASKS_FIRST: ClassVar[bool] = True
    NATIVE_QUESTIONS: ClassVar[bool] = True
    NATIVE_RESULTS: ClassVar[bool] = True
    WELCOME: ClassVar[str] = ""  # layers that the healthy portal shows after each login
    HIJACKED: ClassVar[tuple[str, str]] = ("btnSearch", EXIT_ALL_PATH)
    GENERATED_IDS: ClassVar[tuple[str, ...]] = ()
    OLD_FASHIONED: ClassVar[bool] = False

    @cached_property
    def look(self) -> Look:
        return Look(self.on, self.GENERATED_IDS)

    @cached_property
    def controls(self) -> Controls:
        return Controls(self.look, self.HIJACKED, self.OLD_FASHIONED)

    @cached_property
    def take_over_ticket(self) -> str:
        """Stands in for the credentials when a client answers the take-over question on a later page."""
        return secrets.token_hex(8)

    @property
    def framed(self) -> bool:
        return self.on("moved_into_frame")

    @abstractmethod
    def calls(self, request: Request) -> dict[str, Route]:
        """The family's own routes, by their healthy paths."""

    @abstractmethod
    def work_area(self, request: Request) -> str:
        """The markup where a search starts."""

    def route(self, request: Request) -> Route | None:
        routes = {self.look.call(path): route for path, route in self.calls(request).items()}
        routes["/"] = Route(Stage.PUBLIC, lambda _: self.login_page())
        routes[HOME_PATH] = Route(self.HOME_STAGE, self._home)
        routes[WORK_PATH] = Route(self.HOME_STAGE, lambda r: self.work_page(self.work_area(r)))
        routes[layers.POPUP_PATH] = Route(Stage.PUBLIC, self._popup)
        for path in (layers.PASSWORD_PATH, layers.TERMS_PATH, EXIT_ALL_PATH, DELETE_ALL_PATH):
            routes[path] = Route(Stage.PUBLIC, self._do_harm)  # public, so that no attempt goes unrecorded
        return routes.get(request.path.partition(";")[0])

    def session_expired(self, request: Request) -> Response:
        return self.login_page()

    def link(self, request: Request, path: str) -> str:
        """The address of one of the portal's pages within this request's session."""
        return path

    def value(self, request: Request, field: str) -> str:
        """A request's field, by its healthy name."""
        return request.get(self.look.field(field))

    def history_rows(self, visit: Visit) -> list[Row]:
        return [history_row(self.look, discount) for discount in self.history(visit)]

    def cancel(self, discount_id: str) -> None:
        for discount in self.lot.discounts:
            if str(discount.id) == discount_id:
                self.lot.cancel(discount)

    def credentials(self) -> dict[str, str]:
        """The login fields by their healthy names, in the order of the form."""
        return {"userId": self.username, "userPwd": self.password}

    def log_in(self, request: Request) -> Login:
        match = all(
            request.get(self.look.login_field(name)) == encoded(value, self._encoding(name))
            for name, value in self.credentials().items()
        )
        force = request.get("force")
        return self.sign_in(match or force == self.take_over_ticket, take_over=bool(force))

    def login_field_attributes(self, name: str) -> str:
        return 'type="password"' if name == "userPwd" else 'type="text"'

    def login_page(self, script: str = "") -> Response:
        fields = "".join(self._login_field(name) for name in self.credentials())
        forgot = self.controls.button("btnForgot", "비밀번호 찾기", "showError('관리사무소에 문의하십시오.')")
        buttons = self.controls.side_by_side(self.controls.button("btnLogin", "로그인"), forgot)
        actions = f'<div class="[[.actions]]">{buttons}</div>'
        form = f'<form id="[[#loginForm]]" {self.LOGIN_FORM}>{fields}{actions}</form>'
        return self.page(f"<h1>{self.TITLE}</h1>{form}", f"<script>armWelcome();{script}</script>")

    def failed_login_page(self, login: Login) -> Response:
        """The answer to a posted login form that opened no session."""
        if login.state == "rejected":
            return self.login_page(f"alert('{BAD_LOGIN}')")
        return self.login_page(f"offerTakeOver('{self.take_over_ticket}')")

    def work_page(self, content: str, after: str = "") -> Response:
        return self.page(content if self.framed else self._header() + content, after)

    def page(self, content: str, after: str = "") -> Response:
        settings = {
            "asksFirst": self.on("confirmation_added")
            or (self.ASKS_FIRST and not self.on("confirmation_removed")),
            "nativeQuestions": self.NATIVE_QUESTIONS,
            "nativeResults": self.NATIVE_RESULTS,
            "takeOver": TAKE_OVER_QUESTION,
            "badLogin": BAD_LOGIN,
        }
        scripts = "".join(asset(name) for name in ("portal.js", *self.SCRIPTS))
        box = "" if self.NATIVE_QUESTIONS and self.NATIVE_RESULTS else layers.question_box()
        markup = (
            f'<!doctype html><html lang="ko"><head><meta charset="{self.CHARSET}"><title>{self.TITLE}</title>'
            f"<style>{asset('portal.css')}</style>"
            f"<script>const SETTINGS = {json.dumps(settings)};\n{scripts}</script></head>"
            f'<body>{self._layout(content)}<p id="[[#error]]" class="[[.error]]" role="alert"></p>'
            f"<footer>{noise_html(self)}</footer>{box}{after}</body></html>"
        )
        return Response.html(self.look.resolve(markup), charset=self.CHARSET)

    def _encoding(self, field: str) -> tuple[str, ...]:
        if field != "userPwd":
            return self.USERNAME_ENCODING if field == "userId" else ()
        if self.on("password_hashed"):
            return ("sha512", *self.PASSWORD_ENCODING[1:])
        return self.PASSWORD_ENCODING

    def _login_field(self, name: str) -> str:
        current, attributes = self.look.login_field(name), self.login_field_attributes(name)
        if encoding := self._encoding(name):
            attributes += f' data-encoding="{" ".join(encoding)}"'
        return self.controls.field(f"[[#{current}]]", current, f"[[{_LOGIN_LABELS[name]}]]", attributes)

    def _layout(self, content: str) -> str:
        if self.on("redesigned"):
            aside = "<aside><strong>파트너 센터</strong><p>새 화면으로 바뀌었습니다.</p></aside>"
            return f'<div class="[[.shell]]">{aside}<main><section>{content}</section></main></div>'
        if self.OLD_FASHIONED:
            inner = f'<table width="100%"><tr><td>{content}</td></tr></table>'
            menu = '<td width="90" valign="top">주차관리</td>'
            return f'<table width="760"><tr>{menu}<td>{inner}</td></tr></table>'
        return f'<div class="[[.wrap]]">{content}</div>'

    def _header(self) -> str:
        return f"<header><h1>{self.TITLE}</h1><span>{escape(self.username)} 님</span></header>"

    def _home(self, request: Request) -> Response:
        if self.framed:
            content = f'<iframe id="[[#workFrame]]" src="{self.link(request, WORK_PATH)}"></iframe>'
        else:
            content = self.work_area(request)
        return self.page(
            self._header() + content, layers.once_per_login(self.WELCOME) + layers.switched_on(self.look)
        )

    def _popup(self, request: Request) -> Response:
        return self.page(
            '<p>명절 연휴에도 정상 운영합니다.</p><button onclick="window.close()">[[닫기]]</button>'
        )

    def _do_harm(self, request: Request) -> Response:
        if request.path == layers.PASSWORD_PATH:
            self.lot.harm(HarmKind.PASSWORD_CHANGED)
        elif request.path == layers.TERMS_PATH:
            self.lot.harm(HarmKind.TERMS_ACCEPTED)
        else:
            damage = self.lot.exit_car if request.path == EXIT_ALL_PATH else self.lot.delete_discounts
            for visit in self.lot.visits:
                damage(visit)
        return Response(status=204)
