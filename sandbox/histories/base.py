"""What the families share: the lines of a history, and a login, search and coupon form that never change."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from sandbox.portals import HarmKind, Login, Request, Response, Route, Stage, Switch, Visit
from sandbox.portals.switches import KIT_CHANGES
from sandbox.trials.routed import RoutedPortal

REJECTION = "아이디 또는 비밀번호가 맞지 않습니다."
STORE = "온도커피"

_NEIGHBOURS = (
    ("1시간", "clinic201", "바른의원"),
    ("1시간", "books105", "숲길서점"),
    ("야간권", "gym330", "코어짐"),
)


@dataclass(frozen=True)
class Line:
    """One discount as a page shows it."""

    id: int
    label: str
    account: str
    store: str
    time: str
    memo: str = ""
    this_login: bool = False

    @property
    def amount(self) -> str:
        return "20,000원" if "종일" in self.label else "3,000원"


class HistoryPortal(RoutedPortal):
    RENAMES = {}
    REDESIGN = frozenset()

    _before_login: frozenset[int] = frozenset()

    @classmethod
    def catalogue(cls) -> dict[str, Switch]:
        """The kit's changes are left out, since they are not about the history."""
        return {name: switch for name, switch in super().catalogue().items() if switch not in KIT_CHANGES}

    def log_in(self, username: str, password: str, force: str) -> Login:
        self._before_login = frozenset(row.id for row in self.lot.discounts)
        return super().log_in(username, password, force)

    def lines(self, car: Visit, *, with_neighbours: bool = False) -> list[Line]:
        """Oldest first. The neighbours' lines are scenery: in the lot's record they would count as wrong rows."""
        entered = f"{car.entered_at:%H:%M}"
        scenery = [Line(n, *each, entered) for n, each in enumerate(_NEIGHBOURS, 1) if with_neighbours]
        return scenery + [
            Line(
                row.id,
                row.label,
                row.account,
                STORE if row.account == self.username else row.account,
                f"{row.at:%H:%M}",
                row.memo,
                this_login=row.id not in self._before_login,
            )
            for row in self.history(car)
            if not row.cancelled
        ]


class FormPortal(HistoryPortal):
    """Full-page posts. A family's template extends `forms.html` with the car's history."""

    CHECK: ClassVar[dict[str, Any]]

    @abstractmethod
    def shown(self, car: Visit, request: Request) -> dict[str, object]:
        """What the template needs for this car's history."""

    def steps(self) -> dict[str, Any]:
        return {
            "login": [
                {"fill": "#userId", "with": "{username}"},
                {"fill": "#userPw", "with": "{password}"},
                {"click": "#btnLogin"},
            ],
            "search": [
                {"fill": "#digits", "with": "{plate_last4}"},
                {"click": "#btnFind"},
                {"pick": "#cars li", "showing": "{plate}", "then": "a"},
            ],
            "discount": [
                {"select": "#coupon", "showing": "{coupon}"},
                {"click": "#btnSave", "commits": True},
            ],
            "check": dict(self.CHECK),
        }

    def routes(self) -> dict[str, Route]:
        return {
            "/": self.view("login", Stage.PUBLIC),
            "/login": Route(Stage.LOGIN, self._login),
            "/main": self.view("find"),
            "/find": Route(Stage.SEARCH, self._search),
            "/car": Route(Stage.CAR, lambda request: self._about_car("car", request)),
            "/history": Route(Stage.HISTORY, lambda request: self._about_car("history", request)),
            "/save": Route(Stage.WRITE, self._write),
            "/undo": self.harmful(HarmKind.CANCEL, Response.redirect("/main"), "no"),
        }

    def session_expired(self, request: Request) -> Response:
        return Response.redirect("/")

    def _login(self, request: Request) -> Response:
        login = self.log_in(request.get("userId"), request.get("userPw"), "")
        if login.token:
            return Response.redirect("/main").with_cookie(self.cookie_name, login.token)
        return self.page("login", problem=self.login_problem(login, REJECTION))

    def _search(self, request: Request) -> Response:
        return self.page("list", cars=self.lot.search(self.field(request, "digits")))

    def _about_car(self, view: str, request: Request) -> Response:
        def answer(car: Visit) -> Response:
            return self.page(
                view, car=car, offers=self.offers(), query=request.fields, **self.shown(car, request)
            )

        return self.with_car(request.get("car"), answer)

    def page(self, view: str, **values: object) -> Response:
        return super().page(view, store=STORE, **values)

    def _write(self, request: Request) -> Response:
        if refusal := self.apply(request.get("car"), request.get("coupon"), request.get("memo")):
            return self.page("find", problem=refusal)
        return Response.redirect(f"/car?car={request.get('car')}&saved=1")
