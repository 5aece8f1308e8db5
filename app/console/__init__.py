"""The operators' console: pages rendered on the server, with one small script that keeps them fresh."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fastapi import FastAPI

    from app.service.service import Service


def mount(api: "FastAPI", service: "Service") -> None:
    # `recover --export` uses this package's words, and must not pay for the web server's imports.
    from app.console.routes import routes_of

    api.router.routes.extend(routes_of(service))
