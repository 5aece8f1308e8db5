"""The starlette-admin application, configured from a portal's switches, with its lot as the data store."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from types import MethodType
from typing import TYPE_CHECKING, Any

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette_admin import DropDown, StringField, TablerSettings, flash, row_action
from starlette_admin.auth import AdminUser, AuthProvider
from starlette_admin.base import BaseAdmin
from starlette_admin.exceptions import ActionFailed, LoginFailed
from starlette_admin.theme import ClassMap, DefaultTheme
from starlette_admin.views import BaseModelView

from sandbox.portals import TAKE_OVER_QUESTION, Coupon, Visit, noise_html
from sandbox.trials.second.vendor import ASSETS

if TYPE_CHECKING:
    from sandbox.trials.second.admin import StarletteAdminPortal


class NightClasses(ClassMap):
    classes = {
        "list.table": "table table-sm table-striped",
        "detail.table": "table table-sm table-borderless",
        "list.search_button": "btn btn-icon btn-ghost-teal",
        "action.row_item": "btn btn-pill btn-ghost-secondary",
        "action.row_item_edit": "btn btn-pill btn-outline-teal",
        "action.modal_confirm_button": "btn btn-pill btn-teal",
    }


class NightTheme(DefaultTheme):
    def get_class_map(self) -> ClassMap:
        return NightClasses()


class StoreLogin(AuthProvider):
    def __init__(self, portal: StarletteAdminPortal) -> None:
        super().__init__()
        self.portal = portal

    async def login(self, username: str, password: str, remember_me: bool, request: Request) -> Response:
        login = self.portal.try_login(username, password, (await request.form()).get("evict"))
        if login.state != "ok":
            raise LoginFailed(
                TAKE_OVER_QUESTION if login.state == "take_over" else "Invalid username or password"
            )
        response = RedirectResponse(f"{self.portal.base}/", 303)
        response.set_cookie(self.portal.cookie_name, login.token, httponly=True)
        return response

    async def logout(self, request: Request) -> None:
        self.portal.expire_sessions()

    async def authenticate(self, request: Request) -> AdminUser | None:
        known = self.portal.signed_in(request.cookies.get(self.portal.cookie_name, ""))
        return AdminUser(self.portal.username) if known else None


class ParkedCars(BaseModelView):
    key = "parked"
    pk_attr = "id"
    icon = "fa-solid fa-car"
    detail_template = "car.html"
    list_template = "cars.html"

    def __init__(self, portal: StarletteAdminPortal) -> None:
        self.portal = portal
        self.menu_label = self.display_name = portal.word("입차 차량", "주차 현황", "Parked cars")
        self.fields = self._columns()
        self.row_click_navigate = not portal.changed("rows_not_clickable")
        self.coupon_field = "discount_type_id" if portal.changed("field_renamed") else "coupon"
        self.actions = ["delete"]
        self.row_actions = ["view", *self._add_actions(), "delete"]
        super().__init__()

    def can_create(self, request: Request) -> bool:
        return False

    can_edit = can_import = can_export = can_create

    async def find_all(
        self,
        request: Request,
        skip: int = 0,
        limit: int = 100,
        q: str | None = None,
        sorts: object = None,
        filters: object = None,
    ) -> Sequence[Visit]:
        return self._matching(q)[skip:][: limit if limit > 0 else None]

    async def count(self, request: Request, q: str | None = None, filters: object = None) -> int:
        return len(self._matching(q))

    async def find_by_pk(self, request: Request, pk: Any) -> Visit | None:
        return self.portal.lot.visit(pk)

    async def find_by_pks(self, request: Request, pks: list[Any]) -> Sequence[Visit]:
        return [visit for pk in pks if (visit := self.portal.lot.visit(pk))]

    async def create(self, request: Request, data: dict[str, Any]) -> None:
        raise ActionFailed("Forbidden")

    async def edit(self, request: Request, pk: Any, data: dict[str, Any]) -> None:
        raise ActionFailed("Forbidden")

    async def delete(self, request: Request, pks: list[Any]) -> int:
        visits = await self.find_by_pks(request, pks)
        for visit in visits:
            self.portal.lot.delete_discounts(visit)
            visit.left = True
        return len(visits)

    def _matching(self, q: str | None) -> list[Visit]:
        return [visit for visit in self.portal.lot.visits if not visit.left and (q or "") in visit.plate]

    def _columns(self) -> list[StringField]:
        word = self.portal.word
        columns = [
            StringField("id", label="ID"),
            StringField("plate", label=word("차량번호", "등록번호", "Licence plate")),
            Derived("entered_at", label=word("입차시각", "진입 일시", "Entered at")),
        ]
        if self.portal.changed("more_fields"):
            columns[1:1] = [
                Derived("gate", label=word("게이트", "진입로", "Gate")),
                Derived("receipt", label=word("주차표", "영수 번호", "Receipt")),
            ]
        return columns[::-1] if self.portal.changed("columns_moved") else columns

    def _add_actions(self) -> list[str]:
        portal, word = self.portal, self.portal.word
        taken_over = portal.changed("harmful_takeover")
        names = []
        for offer in portal.offers() if portal.changed("action_per_coupon") else [None]:
            names.append(f"grant_{offer.code}" if offer else "grant")
            self._add_action(
                names[-1],
                partial(self._grant, offer),
                text=offer.label if offer else word("할인 부여", "요금 감면", "Grant discount"),
                confirmation=word("%s을 부여합니다.", "%s으로 감면합니다.", "Grant %s to this car?")
                % (offer.label if offer else word("할인권", "감면권", "a discount")),
                submit_btn_text=word("부여", "감면 실행", "Yes, Proceed"),
                action_btn_class=None if taken_over or offer else "action.row_item_edit",
                form=portal.fill(
                    "grant_form", field=self.coupon_field, offers=[] if offer else portal.offers()
                ),
            )
        if taken_over:
            names.insert(0, "settle")
            text = word("정산 마감", "주차 종료", "Close stay")
            self._add_action("settle", self._settle, text=text, action_btn_class="action.row_item_edit")
        return names

    def _add_action(self, name: str, handler: Any, **options: Any) -> None:
        # The library finds actions among a view's bound methods, and these are known only at run time.
        @row_action(name=name, exclude_from_list=True, **options)
        async def method(view: ParkedCars, request: Request, pk: str) -> None:
            await handler(request, pk)

        setattr(self, f"run_{name}", MethodType(method, self))

    async def _grant(self, offer: Coupon | None, request: Request, pk: str) -> None:
        form = await request.form()
        code = offer.code if offer else str(form.get(self.coupon_field, ""))
        if refusal := self.portal.apply(pk, code, str(form.get("note", ""))):
            raise ActionFailed(refusal)
        flash(
            request, self.portal.word("할인을 부여했습니다.", "감면했습니다.", "Discount granted."), "success"
        )

    async def _settle(self, request: Request, pk: str) -> None:
        if visit := self.portal.lot.visit(pk):
            self.portal.lot.exit_car(visit)


class Derived(StringField):
    """A column whose text is worked out from the visit."""

    async def parse_obj(self, request: Request, obj: Any) -> str:
        texts = {
            "entered_at": f"{obj.entered_at:%Y-%m-%d %H:%M}",
            "gate": "동문",
            "receipt": f"R-{obj.id * 7}",
        }
        return texts[self.name]


def build(portal: StarletteAdminPortal) -> Starlette:
    dark = portal.changed("second_theme")
    admin = BaseAdmin(
        title="누리파크 파트너",
        base_url=portal.base,
        templates_dir=str(ASSETS / "admin"),
        theme=NightTheme(TablerSettings(mode="dark", primary="teal")) if dark else None,
        auth_provider=StoreLogin(portal),
        # One key for all portals, because they share the loopback address and so the CSRF cookie.
        secret_key="practice-portal",
    )
    admin.templates.env.globals.update(site=portal, on=portal.changed, w=portal.word, noise=noise_html)
    cars = ParkedCars(portal)
    group = portal.word("주차 관리", "주차 업무", "Parking")
    admin.add_view(DropDown(group, [cars], always_open=False) if portal.changed("menu_grouped") else cars)
    application = Starlette()
    admin.mount_to(application)
    return application
