"""Lets the portal decide who logs in and when a session ends."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User


class DeskBackend(ModelBackend):  # type: ignore[misc]
    def authenticate(self, request: Any, username: str, password: str) -> Any:
        return User.objects.get() if settings.PORTAL_DESK.sign_in(username, password) else None


def expiry_middleware(respond: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def middleware(request: Any) -> Any:
        # Static files are left alone: a reply that rewrote the cookie would end a live session.
        if not request.headers.get("x-signed-in") and not request.path.startswith(settings.STATIC_URL):
            request.session.pop(SESSION_KEY, None)
        return respond(request)

    return middleware
