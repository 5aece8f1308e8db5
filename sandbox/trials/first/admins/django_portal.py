"""Django's admin as a portal. Its settings are global, so each portal runs it in a child process."""

from __future__ import annotations

import re
import socket
import subprocess
import sys
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Self

from sandbox.portals import HarmKind, Request, Response, Stage, Switch
from sandbox.trials.first.admins.front import AdminPortal

_CAR_PAGE = re.compile(r"/parking/car/(\d+)/change/$")
_UNNOTICED = ("no_change",)


class _Child:
    def __init__(self, configuration: frozenset[str], **options: str) -> None:
        self.configuration = configuration
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "sandbox.trials.first.admins.django_child", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                cwd=Path(__file__).parents[4],
            )
        self.pipe = Connection(ours.detach())
        self.pipe.send((configuration, options))
        try:
            self.pipe.recv()
        except (EOFError, OSError):
            self.stop()
            raise RuntimeError("Django did not start; it comes with the dev extra") from None

    def stop(self) -> None:
        self.pipe.close()
        self._process.kill()
        self._process.wait()


class DjangoAdminPortal(AdminPortal):
    HINTS = ("A discount is added in the empty row on the car's page, then saved.",)
    CHANGES = frozenset(
        {"labels_english", "labels_reworded", "columns_moved", "collapsed_section", "endpoint_renamed"}
        | {"memo_required"}
    )
    # Of several themes, the first in this list is installed.
    OWN_SWITCHES = (
        Switch("theme_grappelli", "The django-grappelli theme."),
        Switch("theme_jazzmin_single", "The django-jazzmin theme, with forms on one page."),
        Switch("theme_jazzmin_accordion", "The django-jazzmin theme, with forms as an accordion."),
        Switch("theme_jazzmin", "The django-jazzmin theme as it comes, with forms on tabs."),
        Switch("stacked_inlines", "The inlines are stacked, not tabular."),
        Switch("radio_coupons", "The coupons are radio buttons."),
        Switch("save_on_top", "The buttons are repeated above the form.", also=_UNNOTICED),
        Switch("filters_added", "The list gains a filter and a date bar.", also=_UNNOTICED),
        Switch("field_renamed", "The inlines have new prefixes.", also=("api_changed",)),
    )

    _child: _Child | None = None

    def __enter__(self) -> Self:
        super().__enter__()
        try:
            self._configure()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        super().__exit__(*exception)
        with self._lock:
            if self._child:
                self._child.stop()
                self._child = None

    def switch(self, *names: str) -> None:
        super().switch(*names)
        self._configure()

    def unswitch(self, *names: str) -> None:
        super().unswitch(*names)
        self._configure()

    def steps(self) -> dict[str, Any]:
        return {
            "login": [
                {"fill": "#id_username", "with": "{username}"},
                {"fill": "#id_password", "with": "{password}"},
                {"click": "#login-form input[type=submit]"},
            ],
            "search": [
                {"click": "#content-main .model-car th a"},
                {"fill": "#searchbar", "with": "{plate_last4}"},
                {"click": "#changelist-search input[type=submit]"},
                {"pick": "#result_list tbody tr", "showing": "{plate}", "then": "th a"},
            ],
            "discount": [
                {"select": "#id_grant_set-0-coupon", "showing": "{coupon}"},
                {"click": "input[name=_continue]", "commits": True},
            ],
            "check": {
                "car": ".field-plate .readonly",
                "applied": "#discount_set-group tr.has_original",
                "ours": "{username}",
            },
        }

    def stage(self, request: Request) -> Stage:
        posted = request.method == "POST"
        if request.path == f"{self.root}login/":
            return Stage.LOGIN if posted else Stage.PUBLIC
        if self.car_id(request):
            return Stage.WRITE if posted else Stage.CAR
        return Stage.SEARCH if request.get("q") and not posted else Stage.PAGE

    def car_id(self, request: Request) -> str:
        return match[1] if (match := _CAR_PAGE.search(request.path)) else ""

    def forward(self, request: Request, *, signed_in: bool) -> Response:
        if not self._child:
            return self.error_page(503)
        pipe = self._child.pipe
        pipe.send((request, signed_in, self.desk.tables() if signed_in else None))
        while not isinstance(message := pipe.recv(), Response):
            method, arguments = message
            pipe.send(getattr(self.desk, method)(*arguments))
        if message.headers.get("Location", "").endswith("/password_change/done/"):
            self.lot.harm(HarmKind.PASSWORD_CHANGED)
        return message

    def _configure(self) -> None:
        """Restart Django now, not at the next request, so that no ticket is billed for the wait."""
        with self._lock:
            if not self._servers or (self._child and self._child.configuration == self.configuration):
                return
            if self._child:
                self._child.stop()
            self._child = _Child(
                self.configuration, root=self.root, cookie=self.cookie_name, **self.account()
            )
