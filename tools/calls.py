"""A request to a portal, its reply, and its shape without values."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from email import message_from_bytes
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from baselines.recorded import CallShape
from domain import messages

_VERB_FIELD = re.compile(
    r"\w*(mode|action|cmd|command|method|gubun|flag)|act|op|job|task|type|gb|do|proc|cancel|delete|step"
    r"|(proc|work|act|job|req|op|save|tr|svc)_?(type|gb|cd|id|kind)|(cancel|del)_?yn|operation\w*",
    re.IGNORECASE,
)
_VERB_VALUE = re.compile(r"[A-Za-z_.]{1,24}")
_CACHE_BUSTER = re.compile(r"_|_?(ts|t|dc|rnd|rand|nocache|timestamp)|\d+(\.\d+)?", re.IGNORECASE)
_FIXED_SEGMENT = re.compile(
    r"[A-Za-z_.\-]{0,32}|[vV]\d{1,2}|[A-Za-z_\-]{3,}\d{0,2}\.[a-z]{2,6}|[A-Za-z_\-]+[vV]\d"
)
_VERSIONED_ROOT = re.compile(r"(api|rest|svc|gw|ws|web|app|service)\d", re.IGNORECASE)
_PASSWORD_FIELD = re.compile(r"type\s*=\s*[\"']?password", re.IGNORECASE)
MAX_JSON_DEPTH = 12


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    port = parts.port or {"http": 80, "https": 443}.get(parts.scheme)
    return f"{parts.scheme}://{parts.hostname}:{port}"


def words_of(text: str) -> list[str]:
    """`btnSaveDiscount_2` gives btn, save and discount."""
    return [word.casefold() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[가-힣]+", text)]


@dataclass(frozen=True)
class Call:
    method: str
    url: str
    body: bytes = b""
    content_type: str = ""

    @cached_property
    def segments(self) -> list[str]:
        return [
            _text(unquote(part.split(";")[0], "latin-1")) for part in urlsplit(self.url).path.split("/")[1:]
        ]

    @cached_property
    def fields(self) -> dict[str, list[str]]:
        """The query and the body together. Nested JSON keys are joined by dots."""
        fields: dict[str, list[str]] = {}
        for name, value in (*_form(urlsplit(self.url).query), *self._body_fields()):
            if not _CACHE_BUSTER.fullmatch(name) or (len(value) < 10 and name != "_" and name.isalpha()):
                fields.setdefault(name, []).append(value)
        return fields

    @cached_property
    def values(self) -> dict[str, list[str]]:
        """The fields, and the path's segments counted from its end, since a prefix may be added."""
        return {**self.fields, **{f"/{i}": [part] for i, part in enumerate(reversed(self.segments))}}

    def shape(self, *, site_url: str, ids: Collection[str] = ()) -> CallShape:
        """`ids` are values that name a car, a coupon or the account, though they look like plain words."""
        folder = urlsplit(site_url).path.split("/")[1:-1]
        inside = self.segments[: len(folder)] == folder
        path = "/".join(
            part
            if (_FIXED_SEGMENT.fullmatch(part) or _VERSIONED_ROOT.fullmatch(part)) and part not in ids
            else "{id}"
            for part in self.segments[len(folder) if inside else 0 :]
        )
        return CallShape(
            method=self.method,
            path=path if inside and folder else f"/{path}",
            fields=sorted({field_name(name, ids) for name in self.fields}),
            verbs={
                name: values[0]
                for name, values in self.fields.items()
                if _VERB_FIELD.fullmatch(name.rsplit(".")[-1])
                and _VERB_VALUE.fullmatch(values[0])
                and values[0] not in ids
            },
        )

    def _body_fields(self) -> list[tuple[str, str]]:
        text = self.body.decode("latin-1")
        if self.content_type.startswith("multipart/"):
            parts = message_from_bytes(f"Content-Type: {self.content_type}\n\n".encode() + self.body).walk()
            return [
                (str(name), _text(payload.decode("latin-1")))
                for part in parts
                if (name := part.get_param("name", header="content-disposition"))
                and isinstance(payload := part.get_payload(decode=True), bytes)
            ]
        if (document := parse_json(_text(text))) is not None:
            return list(leaves(document))
        if re.match(r"[\w.\[\]%$:-]{1,80}=(?!=*$)|\w{1,30}=$", text):
            return list(_form(text))
        return [("(body)", _text(text))] if text else []


@dataclass(frozen=True)
class Reply:
    status: int  # 0 when nothing came back.
    text: str = ""
    headers: dict[str, str] = field(default_factory=dict)

    @cached_property
    def json(self) -> Any:
        return parse_json(self.text)

    @property
    def keys(self) -> list[str]:
        """The outermost keys, with `[]` after those that hold a list at any depth."""
        if isinstance(self.json, dict):
            names = {
                field_name(key) + ("[]" if _holds_list(value) else "") for key, value in self.json.items()
            }
            return sorted(names)[:20]
        return ["[]"] if isinstance(self.json, list) else []

    @property
    def is_outage(self) -> bool:
        return self.status in (0, 408, 429) or self.status >= 500

    @property
    def asks_for_login(self) -> bool:
        if self.status in (401, 419, 440) or re.search(
            "log-?in|sign-?in", self.headers.get("location", ""), re.I
        ):
            return True
        if self.json is None:
            return self.status < 500 and bool(_PASSWORD_FIELD.search(self.text))
        return bool(messages.SESSION_ENDED.search(self.said))

    @property
    def said(self) -> str:
        """The texts of a short reply, where a message would be."""
        if self.json is None:
            return self.text if len(self.text) < 500 else ""
        return " ".join(value for name, value in leaves(self.json) if "[]" not in name)[:500]

    @property
    def is_error(self) -> bool:
        """Also an error that comes with status 200."""
        if self.status == 0 or self.status >= 400:
            return True
        outer = (
            {key.casefold(): value for key, value in self.json.items()} if isinstance(self.json, dict) else {}
        )
        return (
            any(outer.get(flag) is False for flag in ("ok", "success", "result"))
            or outer.get("error") not in (None, False, "", "0", "N")
            or any(
                str(outer.get(key)).casefold() in ("error", "fail", "failed") for key in ("status", "result")
            )
        )


def field_name(name: str, ids: Collection[str] = ()) -> str:
    if name in ids or not name.isascii() or len(name) > 60:
        return "{id}"
    return re.sub(r"\d+", "#", name)


def parse_json(text: str) -> Any:
    """None unless the text is a JSON object or list."""
    if text.lstrip()[:1] in ("{", "["):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return None


def leaves(value: Any, name: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    if depth > MAX_JSON_DEPTH:
        return
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, f"{name}.{key}" if name else key, depth + 1)
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, f"{name}[]", depth + 1)
    else:
        yield name, value if isinstance(value, str) else "" if value is None else json.dumps(value)


def _holds_list(value: Any, depth: int = 0) -> bool:
    if isinstance(value, dict) and depth < MAX_JSON_DEPTH:
        return any(_holds_list(item, depth + 1) for item in value.values())
    return isinstance(value, list)


def _form(text: str) -> Iterator[tuple[str, str]]:
    for name, value in parse_qsl(text, keep_blank_values=True, encoding="latin-1"):
        yield _text(name), _text(value)


def _text(latin: str) -> str:
    """A request does not say whether it is UTF-8 or EUC-KR, and one page can send both."""
    raw = latin.encode("latin-1", "replace") if max(latin, default="a") <= "\xff" else latin.encode()
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("cp949", "replace")
