"""What these families share: widget libraries from installed packages, and the take-over question."""

from __future__ import annotations

import mimetypes
import secrets
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from sandbox.portals import Login, Request, Response, Route, Stage
from sandbox.trials.routed import RoutedPortal

_FLASK_ADMIN = ("flask-admin", "flask_admin/static")
_JAZZMIN = ("django-jazzmin", "jazzmin/static/vendor")
_LIBRARIES = {
    "/lib/jquery.js": (*_FLASK_ADMIN, "vendor/jquery.min.js"),
    "/lib/popper.js": (*_FLASK_ADMIN, "bootstrap/bootstrap4/js/popper.min.js"),
    "/lib/bootstrap4.js": (*_FLASK_ADMIN, "bootstrap/bootstrap4/js/bootstrap.min.js"),
    "/lib/bootstrap4.css": (*_FLASK_ADMIN, "bootstrap/bootstrap4/css/bootstrap.min.css"),
    "/lib/tom-select.js": (*_JAZZMIN, "tom-select/tom-select.complete.min.js"),
    "/lib/bootstrap5.js": (*_JAZZMIN, "bootstrap/js/bootstrap.bundle.min.js"),
    "/lib/bootstrap5.css": (*_JAZZMIN, "adminlte/css/adminlte.min.css"),
    "/lib/flatpickr.js": (*_JAZZMIN, "flatpickr/flatpickr.min.js"),
    "/lib/flatpickr.css": (*_JAZZMIN, "flatpickr/flatpickr.min.css"),
}


@cache
def _library(path: str) -> bytes:
    package, folder, name = _LIBRARIES[path]
    return Path(str(distribution(package).locate_file(f"{folder}/{name}"))).read_bytes()


def _serve_library(request: Request) -> Response:
    kind = mimetypes.guess_type(request.path)[0]
    headers = {"Content-Type": f"{kind}; charset=utf-8", "Cache-Control": "max-age=3600"}
    return Response(_library(request.path), headers=headers)


class VendorPortal(RoutedPortal):
    _pending = ""

    def route(self, request: Request) -> Route | None:
        return Route(Stage.PUBLIC, _serve_library) if request.path in _LIBRARIES else super().route(request)

    def hold_login(self) -> str:
        """A key with which a page answers the take-over question without sending the password again."""
        self._pending = secrets.token_hex(8)
        return self._pending

    def resume_login(self, key: str) -> Login:
        pending, self._pending = self._pending, ""
        return self.sign_in(bool(key) and key == pending, take_over=True)
