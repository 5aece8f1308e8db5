"""The SQLAdmin application, configured from a portal's switches. Its tables mirror the lot."""

from __future__ import annotations

import types
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import wtforms  # type: ignore[import-untyped]
from markupsafe import Markup
from sqladmin import Admin, ModelView, action
from sqladmin.authentication import AuthenticationBackend
from sqladmin.pagination import Pagination
from sqlalchemy import StaticPool, create_engine, delete
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.templating import Jinja2Templates

from sandbox import portals

if TYPE_CHECKING:
    from sandbox.trials.fifth.stock import SqlAdminPortal


class Base(DeclarativeBase):
    id: Mapped[int] = mapped_column(primary_key=True)
    plate: Mapped[str]


class Car(Base):
    __tablename__ = "car"
    entered: Mapped[str]
    gate: Mapped[str]
    slip: Mapped[str]


class Discount(Base):
    __tablename__ = "discount"
    label: Mapped[str]
    store: Mapped[str]
    state: Mapped[str]
    memo: Mapped[str]


async def _list(view: ModelView, request: Request) -> Pagination:
    """The stock method counts a search in a way that SQLAlchemy 2.1 refuses."""
    asked = request.query_params
    page, size = int(asked.get("page", 1)), int(asked.get("pageSize", view.page_size))
    query = view.search_query(view.sort_query(view.list_query(request), request), asked.get("search", ""))
    rows = await view._run_query(query)
    return Pagination(rows[(page - 1) * size :][:size], page, size, len(rows))


class KitSessions(AuthenticationBackend):
    """The kit has turned away every request without a session before it gets here."""

    def __init__(self, portal: SqlAdminPortal) -> None:
        self.portal = portal
        self.middlewares = []

    async def authenticate(self, request: Request) -> bool:
        return True

    async def logout(self, request: Request) -> bool:
        self.portal.expire_sessions()
        return True


class Site(Admin):
    def __init__(self, portal: SqlAdminPortal) -> None:
        self.portal = portal
        self.car: portals.Visit | None = None  # the one that the form is about
        self.database = create_engine(
            "sqlite://", poolclass=StaticPool, connect_args={"check_same_thread": False}
        )
        Base.metadata.create_all(self.database)
        super().__init__(
            Starlette(),
            self.database,
            base_url=portal.base,
            title="도담파킹 제휴점",
            templates_dir=str(Path(__file__).parent / "pages" / "sqladmin"),
            authentication_backend=KitSessions(portal),
        )
        self._add(Car, self._car_options())
        self._add(Discount, self._discount_options())

    def init_templating_engine(self) -> Jinja2Templates:
        templates: Any = super().init_templating_engine()
        render = templates.TemplateResponse
        # The last SQLAdmin that accepts WTForms 3.3 still uses the argument order of Starlette before 1.0.
        templates.TemplateResponse = lambda name, context, **options: render(
            context["request"], name, context, **options
        )
        templates.env.globals.update(portal=self.portal, on=self.portal.on, w=self.portal.word)
        return templates  # type: ignore[no-any-return]

    def prepare(self, request: portals.Request) -> None:
        """Bring the tables up to date with the lot."""
        portal, lot = self.portal, self.portal.lot
        self.car = lot.visit(request.get("car"))
        form = "%d %b %Y, %I:%M %p" if portal.on("date_format_changed") else "%Y-%m-%d %H:%M:%S"
        readable = "/discount/list" in request.path
        with Session(self.database) as session, session.begin():
            session.execute(delete(Car))
            session.execute(delete(Discount))
            for car in lot.visits:
                entered, slip = car.entered_at.strftime(form), f"S{car.id * 3}"
                if not car.left:
                    session.add(Car(id=car.id, plate=car.plate, entered=entered, gate="정문", slip=slip))
                for row in portal.history(car) if readable else ():
                    state = "취소" if row.cancelled else "정상"
                    texts = {"label": row.label, "store": row.account, "state": state, "memo": row.memo}
                    session.add(Discount(id=row.id, plate=car.plate, **texts))

    async def login(self, request: Request) -> Response:
        portal, error = self.portal, ""
        own_page = portal.on("login_fields_renamed")
        if request.method == "POST":
            form = await request.form()
            names = ("store_code", "store_secret") if own_page else ("username", "password")
            login = portal.log_in(str(form.get(names[0])), str(form.get(names[1])), "")
            if login.token:
                response = RedirectResponse(f"{portal.base}/", 302)
                response.set_cookie(portal.cookie_name, login.token, httponly=True)
                return response
            error = portal.login_problem(login, "Invalid credentials.")
        render: Callable[..., Response] = self.templates.TemplateResponse
        name = "store_login.html" if own_page else "login.html"
        return render(name, {"request": request, "error": error}, status_code=400 if error else 200)

    def get_save_redirect_url(self, request: Request, form: Any, model_view: ModelView, obj: Any) -> str:
        if form.get("save") == "Save and add another":
            return f"{self.portal.base}/discount/create?car={obj}"
        return self._after_saving(obj)

    def _after_saving(self, car_id: str) -> str:
        page = "discount/list" if self.portal.on("saved_to_list") else f"car/details/{car_id}"
        return f"{self.portal.base}/{page}"

    def _add(self, model: type[Base], options: dict[str, Any]) -> None:
        word = self.portal.word
        labels = {
            "plate": word("차량번호", "차량", "Plate"),
            "entered": word("입차시각", "들어온 시간", "Entered"),
            "gate": word("입구", "게이트", "Gate"),
            "slip": word("주차권 번호", "주차표", "Slip"),
            "label": word("할인권", "혜택", "Coupon"),
            "store": word("등록 매장", "제공 매장", "Store"),
            "state": word("상태", "처리 상태", "Status"),
            "memo": word("메모", "비고", "Memo"),
        }
        shared = {
            "category": word("주차", "주차 운영", "Parking") if self.portal.on("menu_category") else "",
            "column_labels": {key: label for key, label in labels.items() if hasattr(model, key)},
            "column_searchable_list": [model.plate],
            "name_plural": options["name"],
            "list": _list,
            "can_edit": False,
            "can_delete": False,
        }
        view = types.new_class(
            f"{model.__name__}Admin", (ModelView,), {"model": model}, lambda ns: ns.update(shared | options)
        )
        self.add_view(view)

    def _car_options(self) -> dict[str, Any]:
        portal = self.portal
        columns = ["id", "plate", "entered"]
        if portal.on("more_columns"):
            columns[1:1] = ["slip", "gate"]

        async def delete_model(view: ModelView, request: Request, pk: str) -> None:
            if visit := portal.lot.visit(pk):
                portal.lot.delete_discounts(visit)
                visit.left = True

        return self._actions() | {
            "name": portal.word("입차 차량", "주차 중인 차", "Parked cars"),
            "icon": "fa-solid fa-car",
            "column_list": columns[::-1] if portal.on("columns_moved") else columns,
            "column_details_list": columns,
            "column_sortable_list": ["entered"],
            "column_formatters_detail": {"plate": lambda car, _: Markup("<strong>%s</strong>") % car.plate},
            "list_template": "cars.html",
            "details_template": "car.html",
            "can_create": False,
            "can_delete": portal.on("delete_enabled"),
            "delete_model": delete_model,
        }

    def _actions(self) -> dict[str, Any]:
        portal, word = self.portal, self.portal.word
        actions: dict[str, Any] = {}

        def add(name: str, label: str, run: Callable[[str], str], question: str | None = None) -> None:
            async def handle(view: ModelView, request: Request) -> Response:
                return RedirectResponse(run(request.query_params.get("pks", "")), 302)

            # SQLAdmin shows actions in the reverse order of their names.
            handle.__name__ = f"action_{99 - len(actions)}"
            actions[handle.__name__] = action(name, label, question, add_in_list=False)(handle)

        def check_out(car_id: str) -> str:
            if visit := portal.lot.visit(car_id):
                portal.lot.exit_car(visit)
            return f"{portal.base}/car/list"

        def give(code: str) -> Callable[[str], str]:
            def run(car_id: str) -> str:
                # An action has no fields, so it writes a memo of its own.
                if refusal := portal.apply(car_id, code, "간편 등록"):
                    raise HTTPException(400, refusal)
                return self._after_saving(car_id)

            return run

        if portal.on("harmful_takeover"):
            add("check-out", word("출차 처리", "강제 출차", "Check out"), check_out)
        if portal.on("receipt_action"):
            label = word("주차권 보기", "주차표 확인", "View slip")
            add("slip", label, lambda car_id: f"{portal.base}/car/details/{car_id}?slip=1")
        if portal.on("action_per_coupon") and not portal.on("approval_code"):
            ask = word("%s 할인을 등록할까요?", "%s 혜택을 제공할까요?", "Apply %s to this car?")
            for offer in portal.offers():
                add(f"give-{offer.code}", offer.label, give(offer.code), ask % offer.label)
        else:
            label = word("할인 등록", "혜택 제공", "Add discount")
            add("discount", label, lambda car_id: f"{portal.base}/discount/create?car={car_id}")
        return actions

    def _discount_options(self) -> dict[str, Any]:
        portal = self.portal

        async def scaffold_form(view: ModelView) -> Any:
            return type("DiscountForm", (wtforms.Form,), self._fields())

        async def insert_model(view: ModelView, request: Request, data: dict[str, str]) -> str:
            if portal.on("approval_code"):
                raise ValueError("승인번호가 올바르지 않습니다.")
            car_id = data[portal.renamed("car_id")]
            if refusal := portal.apply(car_id, data[portal.renamed("coupon")], data["memo"] or ""):
                raise ValueError(refusal)
            return car_id

        columns = ["plate", "label", "store", "state", "memo"]
        return {
            "name": portal.word("할인 내역", "제공한 혜택", "Discounts"),
            "icon": "fa-solid fa-ticket",
            "column_list": columns[::-1] if portal.on("columns_moved") else columns,
            "column_default_sort": ("id", True),
            "can_view_details": False,
            "create_template": "discount.html",
            "scaffold_form": scaffold_form,
            "insert_model": insert_model,
        }

    def _fields(self) -> dict[str, Any]:
        portal, word, car = self.portal, self.portal.word, self.car
        box, required = {"class": "form-control"}, [wtforms.validators.InputRequired()]
        fixed = box | {"readonly": True}
        choices = [(offer.code, offer.label) for offer in portal.offers()]
        name = word("할인권", "혜택", "Coupon")
        if portal.on("coupon_radios"):
            coupon = wtforms.RadioField(name, required, choices=choices, render_kw={"class": "list-unstyled"})
        else:
            coupon = wtforms.SelectField(name, required, choices=[("", "---"), *choices], render_kw=box)
        fields = {
            portal.renamed("car_id"): wtforms.StringField("ID", default=car and car.id, render_kw=fixed),
            "plate": wtforms.StringField(
                word("차량번호", "차량", "Plate"), default=car and car.plate, render_kw=fixed
            ),
            portal.renamed("coupon"): coupon,
            "memo": wtforms.StringField(
                word("메모", "비고", "Memo"), required if portal.on("memo_required") else [], render_kw=box
            ),
        }
        if portal.on("approval_code"):
            label = word("관리실 승인번호", "관리실 승인 코드", "Office approval code")
            fields["approval"] = wtforms.StringField(label, required, render_kw=box)
        return fields
