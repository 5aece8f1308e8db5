"""The process that runs Django for one portal. It answers over a pipe and ends when the pipe closes."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

import django
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler

from sandbox.trials.first.admins import wsgi

_APP = "sandbox.trials.first.admins.parking"
_JAZZMIN_FORMS = {
    "theme_jazzmin_single": "single",
    "theme_jazzmin_accordion": "collapsible",
    "theme_jazzmin": "horizontal_tabs",
}


class _RemoteDesk:
    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe

    def __getattr__(self, method: str) -> Callable[..., Any]:
        if method.startswith("_"):
            raise AttributeError(method)
        return partial(self._call, method)

    def _call(self, method: str, *arguments: object) -> Any:
        self._pipe.send((method, arguments))
        return self._pipe.recv()


def _settings(changes: frozenset[str], options: dict[str, str]) -> dict[str, Any]:
    forms = next((layout for name, layout in _JAZZMIN_FORMS.items() if name in changes), None)
    theme = ["grappelli"] if "theme_grappelli" in changes else ["jazzmin"] if forms else []
    contrib = ("admin", "auth", "contenttypes", "messages", "staticfiles")
    processors = [
        "django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
    ]
    return {
        # The same key after a restart keeps sessions alive across a change of theme.
        "SECRET_KEY": f"practice-{options['cookie']}",
        "ALLOWED_HOSTS": ["127.0.0.1"],
        "INSTALLED_APPS": [*theme, *(f"django.contrib.{name}" for name in contrib), _APP],
        "MIDDLEWARE": [
            "django.contrib.sessions.middleware.SessionMiddleware",
            f"{_APP}.auth.expiry_middleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        "TEMPLATES": [
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {"context_processors": processors},
            }
        ],
        "DATABASES": {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
        "ROOT_URLCONF": f"{_APP}.urls",
        "STATIC_URL": "/static/",
        "LANGUAGE_CODE": "en-us" if "labels_english" in changes else "ko",
        "TIME_ZONE": "Asia/Seoul",
        "USE_TZ": False,
        "AUTHENTICATION_BACKENDS": [f"{_APP}.auth.DeskBackend"],
        "PASSWORD_HASHERS": ["django.contrib.auth.hashers.MD5PasswordHasher"],  # for a quick start
        # The kit's replies carry one cookie, so everything lives in the session.
        "SESSION_ENGINE": "django.contrib.sessions.backends.signed_cookies",
        "SESSION_COOKIE_NAME": options["cookie"],
        "CSRF_USE_SESSIONS": True,
        "MESSAGE_STORAGE": "django.contrib.messages.storage.session.SessionStorage",
        "LOGIN_REDIRECT_URL": options["root"],
        "LOGGING": {
            "version": 1,
            "handlers": {"errors": {"class": "logging.StreamHandler", "level": "ERROR"}},
            "root": {"handlers": ["errors"]},
        },
        "JAZZMIN_SETTINGS": {"changeform_format": forms, "use_google_fonts_cdn": False},
        "PORTAL_CHANGES": changes,
        "PORTAL_ROOT": options["root"],
    }


def main(pipe: Connection) -> None:
    changes, options = pipe.recv()
    settings.configure(PORTAL_DESK=_RemoteDesk(pipe), **_settings(changes, options))
    django.setup()
    from sandbox.trials.first.admins.parking import database  # models load only after setup

    database.create(options["username"], options["password"])
    application = WSGIHandler()
    pipe.send("ready")
    copied = None
    while True:
        request, signed_in, tables = pipe.recv()
        if tables and tables != copied:
            database.copy(tables)
            copied = tables
        request.headers["x-signed-in"] = "yes" if signed_in else ""
        pipe.send(wsgi.call(application, request))


if __name__ == "__main__":
    with contextlib.suppress(EOFError, ConnectionError, KeyboardInterrupt):
        main(Connection(int(sys.argv[1])))
