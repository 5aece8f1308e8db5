"""One Flask-Admin application, with the login page that Flask-Admin leaves to its users."""

from __future__ import annotations

from typing import Any

from flask import Flask, current_app, flash, redirect, request, session, url_for
from flask_admin import Admin, AdminIndexView, expose
from flask_admin.form import SecureForm
from flask_admin.menu import MenuLink
from flask_admin.theme import Bootstrap4Theme
from flask_babel import Babel  # type: ignore[import-untyped]
from wtforms import PasswordField, StringField  # type: ignore[import-untyped]

from sandbox.portals import Request, Response
from sandbox.trials.first.admins import wsgi
from sandbox.trials.first.admins.desk import Desk, Tables
from sandbox.trials.first.admins.flask_cars import Car, CarView, Discount, Wording, db

_LOGIN = """{% extends 'admin/master.html' %}{% import 'admin/lib.html' as lib with context %}
{% block body %}{% call lib.form_tag(form) %}{{ lib.render_form_fields(form) }}
<input type="submit" class="btn btn-primary" value="{{ label }}">{% endcall %}{% endblock %}"""


class _Home(AdminIndexView):  # type: ignore[misc]
    def __init__(self, desk: Desk, say: Wording, root: str) -> None:
        super().__init__(url=root.rstrip("/"))
        self._desk, self._say = desk, say

    @expose("/")  # type: ignore[untyped-decorator]
    def index(self) -> Any:
        return super().index() if "user" in session else redirect(url_for(".login"))

    @expose("/login/", methods=("GET", "POST"))  # type: ignore[untyped-decorator]
    def login(self) -> Any:
        say = self._say

        class LoginForm(SecureForm):  # type: ignore[misc]
            username = StringField(say("아이디", "계정", "Login"))
            password = PasswordField(say("비밀번호", "암호", "Password"))

        form = LoginForm(request.form)
        if request.method == "POST" and form.validate():
            if self._desk.sign_in(form.username.data, form.password.data):
                session["user"] = form.username.data
                return redirect(url_for(".index"))
            flash(say("로그인에 실패했습니다.", "계정 또는 암호가 틀렸습니다.", "Invalid password."), "error")
        page: Any = current_app.jinja_env.from_string(_LOGIN)
        return self.render(page, form=form, label=say("로그인", "들어가기", "Log in"))

    @expose("/logout/")  # type: ignore[untyped-decorator]
    def logout(self) -> Any:
        session.pop("user", None)
        return redirect(url_for(".login"))


class _MemberLink(MenuLink):  # type: ignore[misc]
    def is_accessible(self) -> bool:
        return "user" in session


class Site:
    def __init__(self, desk: Desk, changes: frozenset[str], root: str, cookie: str) -> None:
        self.changes = changes
        self._desk = desk
        self._signed_in = False
        self._copied: Tables | None = None
        self._app = app = Flask(__name__)
        app.config.update(
            SECRET_KEY=f"practice-{cookie}", SESSION_COOKIE_NAME=cookie, SQLALCHEMY_DATABASE_URI="sqlite://"
        )
        app.before_request(self._end_expired_session)
        Babel(app, default_locale="en" if "labels_english" in changes else "ko")
        db.init_app(app)
        # These swatches import no web fonts.
        swatch = next((name for name in ("slate", "cerulean") if f"swatch_{name}" in changes), "default")
        say = Wording(changes)
        with app.app_context():
            db.create_all()
            admin = Admin(
                app,
                name=say("새솔 주차", "새솔 파킹", "Saesol Parking"),
                theme=Bootstrap4Theme(swatch=swatch, fluid=swatch == "slate"),
                index_view=_Home(desk, say, root),
            )
            admin.add_view(CarView(desk, changes))
            admin.add_link(_MemberLink(say("로그아웃", "나가기", "Log out"), endpoint="admin.logout"))

    def answer(self, request: Request, *, signed_in: bool) -> Response:
        self._signed_in = signed_in
        if signed_in and (tables := self._desk.tables()) != self._copied:
            self._copy(tables)
        return wsgi.call(self._app, request)

    def close(self) -> None:
        with self._app.app_context():
            db.engine.dispose()

    def _end_expired_session(self) -> None:
        # Static files are left alone: a reply that rewrote the cookie would end a live session.
        if not self._signed_in and "/static/" not in request.path:
            session.pop("user", None)

    def _copy(self, tables: Tables) -> None:
        with self._app.app_context():
            for model, rows in ((Car, tables.cars), (Discount, tables.discounts)):
                db.session.execute(db.delete(model))
                db.session.add_all(model(**row) for row in rows)
            db.session.commit()
        self._copied = tables
