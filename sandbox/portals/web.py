"""A small threaded HTTP/1.1 server on loopback that can also misbehave at the socket level."""

from __future__ import annotations

import contextlib
import json
import socket
import socketserver
import struct
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    target: str
    headers: dict[str, str]  # names in lower case
    body: bytes = b""
    charset: str = "utf-8"

    @property
    def path(self) -> str:
        return urlsplit(self.target).path

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The query string and the form or JSON body, merged."""
        fields: dict[str, Any] = dict(self._pairs(urlsplit(self.target).query))
        text = self.body.decode(self.charset, "replace")
        if "json" not in self.headers.get("content-type", ""):
            return fields | dict(self._pairs(text))
        with contextlib.suppress(ValueError, TypeError):
            fields.update(json.loads(text))
        return fields

    def get(self, name: str) -> str:
        value = self.fields.get(name)
        return "" if value is None else str(value)

    def cookie(self, name: str) -> str:
        pairs = (part.strip().partition("=") for part in self.headers.get("cookie", "").split(";"))
        return next((value for key, _, value in pairs if key == name), "")

    def _pairs(self, text: str) -> list[tuple[str, str]]:
        return parse_qsl(text, keep_blank_values=True, encoding=self.charset)


@dataclass
class Response:
    body: bytes = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def html(cls, text: str, status: int = 200, charset: str = "utf-8") -> Response:
        content_type = f"text/html; charset={charset}"
        return cls(text.encode(charset, "xmlcharrefreplace"), status, {"Content-Type": content_type})

    @classmethod
    def json(cls, value: object, status: int = 200) -> Response:
        body = json.dumps(value, ensure_ascii=False).encode()
        return cls(body, status, {"Content-Type": "application/json; charset=utf-8"})

    @classmethod
    def redirect(cls, location: str) -> Response:
        return cls(status=302, headers={"Location": location})

    def with_cookie(self, name: str, value: str) -> Response:
        self.headers["Set-Cookie"] = f"{name}={value}; Path=/; HttpOnly"
        return self


class DropConnectionError(Exception):
    """Raised by an application to end the connection with no reply: closed, or with `reset` a TCP RST."""

    def __init__(self, *, reset: bool = False) -> None:
        super().__init__()
        self.reset = reset


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1  # headers and body leave in one packet
    server: Server

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        with contextlib.suppress(OSError):  # clients may vanish at any point
            super().handle()
        self.server.connections.discard(self.connection)

    def finish(self) -> None:
        with contextlib.suppress(OSError):
            super().finish()

    def do_GET(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length") or 0))
        try:
            response = self.server.application(Request(self.command, self.path, headers, body))
        except DropConnectionError as drop:
            self.close_connection = True
            if drop.reset:
                self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                self.connection.close()
            return
        self.send_response_only(response.status)
        for name, value in ({"Cache-Control": "no-store"} | response.headers).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(response.body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(response.body)

    do_POST = do_PUT = do_DELETE = do_HEAD = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """Stay quiet: the lot keeps the log."""


class Server(socketserver.ThreadingTCPServer):
    """Serves `application` on 127.0.0.1 from construction until `stop`."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, application: Callable[[Request], Response], port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.application = application
        self.connections: set[socket.socket] = set()
        self.port: int = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}/"
        self._stopping = False
        self._thread = threading.Thread(target=self._accept, name=f"portal-{self.port}", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        # Waking the loop with a connection avoids serve_forever's polling and its half-second shutdown.
        socket.create_connection(("127.0.0.1", self.port)).close()
        self._thread.join()
        self.server_close()
        for connection in list(self.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _accept(self) -> None:
        while not self._stopping:
            self.handle_request()
