"""Calls a WSGI application with one of the kit's requests."""

from __future__ import annotations

import io
import sys
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, urlsplit

from sandbox.portals import Request, Response


def call(application: Callable[..., Any], request: Request) -> Response:
    headers = {name.upper().replace("-", "_"): value for name, value in request.headers.items()}
    environ = {f"HTTP_{name}": value for name, value in headers.items()} | {
        "REQUEST_METHOD": request.method,
        "PATH_INFO": unquote(request.path, "latin-1"),
        "QUERY_STRING": urlsplit(request.target).query,
        "CONTENT_TYPE": headers.get("CONTENT_TYPE", ""),
        "CONTENT_LENGTH": str(len(request.body)),
        "SERVER_NAME": "127.0.0.1",
        "SERVER_PORT": "80",  # the Host header, which has the true one, takes precedence
        "SERVER_PROTOCOL": "HTTP/1.1",
        "wsgi.url_scheme": "http",
        "wsgi.input": io.BytesIO(request.body),
        "wsgi.errors": sys.stderr,
    }
    response = Response()

    def start_response(status: str, fields: list[tuple[str, str]], error: object = None) -> None:
        response.status = int(status.split()[0])
        response.headers = {name: value.strip() for name, value in fields if name != "Content-Length"}

    chunks = application(environ, start_response)
    try:
        response.body = b"".join(chunks)
    finally:
        if hasattr(chunks, "close"):
            chunks.close()
    return response
