"""Flask-Admin's view of the cars, set up through its documented options. No template is overridden."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from flask import flash, redirect, render_template_string, session, url_for
from flask_admin.contrib.sqla import ModelView
from flask_admin.form import SecureForm, Select2Field, rules
from flask_sqlalchemy import SQLAlchemy
from markupsafe import Markup
from sqlalchemy import ForeignKey
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship
from wtforms import RadioField, SelectField, StringField, validators  # type: ignore[import-untyped]

from sandbox.trials.first.admins.desk import Desk

_HISTORY = """<table id="discounts" class="table table-sm">
<thead><tr>{% for key, heading in columns %}<th>{{ heading }}</th>{% endfor %}</tr></thead>
<tbody>{% for row in rows %}<tr>{% for key, heading in columns %}<td>{{ row[key] }}</td>{% endfor %}</tr>
{% else %}<tr><td colspan="4">{{ empty }}</td></tr>{% endfor %}</tbody></table>"""


class _Base(DeclarativeBase):
    pass


db = SQLAlchemy(model_class=_Base)


class Discount(_Base):
    __tablename__ = "discount"
    id: Mapped[int] = mapped_column(primary_key=True)
    car_id: Mapped[int] = mapped_column(ForeignKey("car.id"))
    label: Mapped[str]
    account: Mapped[str]
    memo: Mapped[str]
    at: Mapped[datetime]

    @property
    def time(self) -> str:
        return f"{self.at:%Y-%m-%d %H:%M}"


class Car(_Base):
    __tablename__ = "car"
    id: Mapped[int] = mapped_column(primary_key=True)
    plate: Mapped[str]
    entered_at: Mapped[datetime]
    left: Mapped[bool]
    discounts: Mapped[list[Discount]] = relationship()


@dataclass(frozen=True)
class Wording:
    changes: frozenset[str]

    def __call__(self, original: str, reworded: str, english: str) -> str:
        if "labels_english" in self.changes:
            return english
        return reworded if "labels_reworded" in self.changes else original


class _AboutCar(rules.BaseRule):  # type: ignore[misc]
    """A form rule that shows something of the car being edited."""

    def __init__(self, show: Any) -> None:
        super().__init__()
        self._show = show

    def __call__(self, form: Any, form_opts: Any = None, field_args: Any = None) -> Any:
        return self._show(form._obj)


class CarView(ModelView):  # type: ignore[misc]
    can_create = False
    column_searchable_list = ("plate",)
    form_base_class = SecureForm

    def __init__(self, desk: Desk, changes: frozenset[str]) -> None:
        self._desk, self._changes = desk, changes
        self._say = say = Wording(changes)
        self._coupon, self._memo = ("product", "reason") if "field_renamed" in changes else ("coupon", "memo")
        self.column_labels = {
            "plate": say("차량번호", "등록번호", "Plate"),
            "entered_at": say("입차일시", "진입 시각", "Entered At"),
            "discounts": say("할인 내역", "감면 기록", "Discounts"),
        }
        self.column_list = (
            ("id", "entered_at", "plate") if "columns_moved" in changes else ("plate", "entered_at")
        )
        self.column_details_list = ["plate", "entered_at", "discounts"]
        self.column_formatters = {
            "plate": lambda _, __, car, ___: Markup("<b>{}</b>").format(car.plate),
            "entered_at": lambda _, __, car, ___: f"{car.entered_at:%Y-%m-%d %H:%M}",
        }
        self.column_formatters_detail = self.column_formatters | {
            "discounts": lambda _, __, car, ___: self._history(car)
        }
        self.can_view_details = not changes.isdisjoint({"details_added", "history_on_details"})
        self.edit_modal = self.details_modal = "modal_forms" in changes
        if "filters_added" in changes:
            self.column_filters = ("plate", "entered_at")
            self.can_set_page_size = True
        heading = _AboutCar(lambda car: Markup("<h3>{}</h3>").format(car.plate))
        history = [] if "history_on_details" in changes else [_AboutCar(self._history)]
        self.form_edit_rules = [heading, *history, self._coupon, self._memo, "csrf_token"]
        category = say("운영", "업무", "Operations") if "menu_grouped" in changes else None
        super().__init__(Car, db, name=say("주차 차량", "재차 현황", "Cars"), category=category)

    def is_accessible(self) -> bool:
        return "user" in session

    def inaccessible_callback(self, name: Any, **arguments: Any) -> Any:
        return redirect(url_for("admin.login"))

    def get_query(self) -> Any:
        return super().get_query().filter(Car.left.is_(False))

    def get_count_query(self) -> Any:
        return super().get_count_query().filter(Car.left.is_(False))

    def scaffold_form(self) -> Any:
        say, changes = self._say, self._changes
        kind = (
            RadioField
            if "radio_coupons" in changes
            else Select2Field
            if "combo_box" in changes
            else SelectField
        )
        required = [validators.InputRequired()]
        fields = {
            self._coupon: kind(say("할인권", "감면 종류", "Coupon"), required, choices=self._choices),
            self._memo: StringField(
                say("메모", "사유", "Memo"), required if "memo_required" in changes else []
            ),
        }
        return type("DiscountForm", (SecureForm,), fields)

    def update_model(self, form: Any, model: Any) -> bool:
        if refusal := self._desk.apply(model.id, form[self._coupon].data, form[self._memo].data or ""):
            flash(refusal, "error")
        return not refusal

    def delete_model(self, model: Any) -> bool:
        self._desk.delete_car(model.id)
        return True

    def _choices(self) -> list[tuple[str, str]]:
        blank = [] if "radio_coupons" in self._changes else [("", "---")]
        return blank + [(row["code"], row["label"]) for row in self._desk.tables().coupons]

    def _history(self, car: Car) -> Markup:
        say = self._say
        columns = [
            ("label", say("할인권", "감면 종류", "Coupon")),
            ("account", say("계정", "담당", "Account")),
            ("memo", say("메모", "사유", "Memo")),
            ("time", say("일시", "처리 시각", "Time")),
        ]
        if "columns_moved" in self._changes:
            columns.reverse()
        empty = say("할인 내역이 없습니다.", "기록 없음", "There are no discounts.")
        return Markup(render_template_string(_HISTORY, columns=columns, rows=car.discounts, empty=empty))
