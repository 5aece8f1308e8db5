"""The calls in a HAR file, with their replies."""

import base64
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from pydantic import BaseModel, ValidationError

from baselines.recorded import CallShape
from domain.errors import BadInput, explain
from tools.calls import MAX_JSON_DEPTH, Call, leaves, origin_of, parse_json

MAX_CALLS = 500
MAX_FIELDS = 200
MAX_ROWS = 5000
_ASSET = re.compile(r"image|font|css|javascript|audio|video|wasm")


class _Pair(BaseModel):
    name: str
    value: str | None = ""


class _Body(BaseModel):
    mimeType: str | None = ""
    text: str | None = ""
    encoding: str | None = ""
    params: list[_Pair] = []


class _Request(BaseModel):
    method: str
    url: str
    headers: list[_Pair] = []
    postData: _Body | None = None


class _Response(BaseModel):
    status: int = 0
    headers: list[_Pair] = []
    content: _Body = _Body()


class _Entry(BaseModel):
    request: _Request
    response: _Response = _Response()


class _Log(BaseModel):
    entries: list[_Entry]


class _Har(BaseModel):
    log: _Log


Row = dict[str, str]  # By JMESPath.


@dataclass(eq=False)
class Exchange:
    number: int
    method: str
    url: str = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    body: str = field(repr=False)
    status: int
    reply_headers: list[tuple[str, str]] = field(repr=False)
    reply_text: str = field(repr=False)

    @cached_property
    def reply(self) -> Any:
        return parse_json(self.reply_text)

    @cached_property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.url).query, keep_blank_values=True))

    @cached_property
    def json(self) -> Any:
        return parse_json(self.body)

    @cached_property
    def form(self) -> dict[str, str]:
        return dict(parse_qsl(self.body, keep_blank_values=True)) if self.json is None else {}

    @cached_property
    def segments(self) -> list[str]:
        return [unquote(part.split(";")[0]) for part in urlsplit(self.url).path.split("/")[1:]]

    @cached_property
    def fields(self) -> list[tuple[str, str]]:
        body = leaves(self.json) if self.json is not None else self.form.items()
        return [(name.rsplit(".")[-1][:100], value) for name, value in (*self.query.items(), *body)]

    @cached_property
    def sent(self) -> list[tuple[str, str]]:
        """A part of the path is named by the part before it."""
        return [*self.fields, *zip(["", *self.segments], self.segments, strict=False)][:MAX_FIELDS]

    @cached_property
    def shape(self) -> CallShape:
        return Call(self.method, self.url, self.body.encode(errors="replace")).shape(site_url="/")

    @cached_property
    def lists(self) -> dict[str, list[Row]]:
        return {path: rows for path, rows in _lists(self.reply, "", 0) if rows}

    @cached_property
    def values(self) -> Row:
        """Those of the reply that are in no list."""
        return dict(_scalars(self.reply, "", 0))


def exchanges_in(text: str) -> list[Exchange]:
    try:
        entries = _Har.model_validate_json(text.encode(errors="replace")).log.entries
    except ValidationError as error:
        raise BadInput(f"not a HAR file ({explain(error)[:200]})") from None
    calls = [entry for entry in entries if _is_call(entry)]
    if len(calls) > MAX_CALLS:
        raise BadInput(f"more than {MAX_CALLS} calls; record only the login and one discount")
    return [_exchange(number, entry) for number, entry in enumerate(calls)]


def _is_call(entry: _Entry) -> bool:
    request, content = entry.request, entry.response.content
    try:
        is_web = origin_of(request.url).startswith(("http://", "https://"))
    except ValueError:
        return False
    is_asset = _ASSET.search(content.mimeType or "") and parse_json(content.text or "") is None
    return is_web and request.method in ("GET", "POST", "PUT", "PATCH") and not is_asset


def _exchange(number: int, entry: _Entry) -> Exchange:
    request, response, sent = entry.request, entry.response, entry.request.postData or _Body()
    return Exchange(
        number,
        request.method,
        request.url,
        {pair.name: pair.value or "" for pair in request.headers},
        sent.text or urlencode([(pair.name, pair.value or "") for pair in sent.params]),
        response.status,
        [(pair.name.lower(), pair.value or "") for pair in response.headers],
        _decoded(response.content),
    )


def _decoded(content: _Body) -> str:
    if content.encoding != "base64":
        return content.text or ""
    try:
        raw = base64.b64decode(content.text or "")
    except ValueError:
        return ""
    return raw.decode(
        "cp949" if re.search("euc-kr|949", content.mimeType or "", re.I) else "utf-8", "replace"
    )


def _inside(path: str, key: str) -> str:
    name = key if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", key) else json.dumps(key, ensure_ascii=False)
    return f"{path}.{name}" if path else name


def _lists(value: Any, path: str, depth: int) -> Iterator[tuple[str, list[Row]]]:
    if isinstance(value, list):
        yield (
            path or "@",
            [dict(_scalars(row, "", depth)) for row in value[:MAX_ROWS] if isinstance(row, dict)],
        )
    elif isinstance(value, dict) and depth < MAX_JSON_DEPTH:
        for key, inner in list(value.items())[:MAX_FIELDS]:
            yield from _lists(inner, _inside(path, key), depth + 1)


def _scalars(value: Any, path: str, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in list(value.items())[:MAX_FIELDS] if depth < MAX_JSON_DEPTH else ():
            yield from _scalars(inner, _inside(path, key[:100]), depth + 1)
    elif path and not isinstance(value, list):
        yield path, value[:4000] if isinstance(value, str) else "" if value is None else json.dumps(value)
