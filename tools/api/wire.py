"""An API session's requests: its cookies, and its replies as text."""

import codecs
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import httpx

from tools.calls import Call, Reply
from tools.forwarding import NoReply, send_once

MAX_REPLY_BYTES = 5_000_000
_HEADERS = {"user-agent": "Mozilla/5.0 (compatible; parkmend)", "accept": "*/*"}
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1a]")
_MAX_STRAY_CONTROLS = 8


@dataclass
class Session:
    """What a login earned."""

    jar: httpx.Cookies = field(default_factory=httpx.Cookies)
    values: dict[str, str] = field(default_factory=dict)
    logged_in: bool = False

    @property
    def cookies(self) -> dict[str, str]:
        return {cookie.name: cookie.value or "" for cookie in self.jar.jar}

    def forget(self) -> None:
        self.jar.clear()
        self.values.clear()
        self.logged_in = False


def codec_of(charset: str) -> str:
    """As in a browser, EUC-KR means its superset."""
    name = codecs.lookup(charset).name
    return "cp949" if name == "euc_kr" else name


@dataclass(frozen=True)
class Wire:
    transport: httpx.AsyncBaseTransport
    session: Session
    charset: str
    timeout_seconds: float

    async def send(self, call: Call, headers: Mapping[str, str]) -> Reply:
        """With no usable reply, the status is 0 and the text says why."""
        typed = {"content-type": call.content_type} if call.content_type else {}
        try:
            request = httpx.Request(
                call.method, call.url, headers={**_HEADERS, **typed, **headers}, content=call.body
            )
            self.session.jar.set_cookie_header(request)
            response, body = await send_once(self.transport, request, self.timeout_seconds, MAX_REPLY_BYTES)
        except NoReply as silence:
            return Reply(0, str(silence))
        except httpx.InvalidURL:
            return Reply(0, "no reply (InvalidURL)")
        self.session.jar.extract_cookies(response)
        text = self._decode(body, response.charset_encoding).removeprefix("\ufeff")
        if len(_BINARY.findall(text, 0, 2000)) > _MAX_STRAY_CONTROLS:
            return Reply(0, "a reply that is not text")
        return Reply(response.status_code, text, dict(response.headers))

    def _decode(self, body: bytes, declared: str | None) -> str:
        # Java servers declare Latin-1 when nobody told them better, and no Korean page is in it.
        with suppress(LookupError, ValueError):
            codec = codec_of(declared or "utf-8")
            return body.decode("utf-8" if codec == "iso8859-1" else codec)
        return body.decode(self.charset, "replace")
