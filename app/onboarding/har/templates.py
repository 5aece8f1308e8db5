"""Writes a call with names in place of its values. A value of unknown origin is kept only if it is a plain word."""

import base64
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote, unquote

from app.onboarding.har.entries import MAX_FIELDS, Exchange
from app.onboarding.har.story import PASSWORD_NAME, Story, is_count
from app.onboarding.secrecy import Secrets, is_opaque, seems_secret
from domain.errors import BadInput
from tools.call_purpose import seems_read
from tools.calls import MAX_JSON_DEPTH, origin_of
from tools.recording.draft import Json
from tools.recording.values import TODO, account_value, login_values, plate_value, work_value

_BROWSERS_OWN = re.compile(
    r":.*|sec-.*|accept.*|content-.*|if-.*|proxy-.*|cookie|host|origin|referer|user-agent|connection|pragma|priority"
    r"|cache-control|dnt|te|upgrade-.*|traceparent|tracestate|baggage|sentry-.*|x-(datadog|request-id|b3).*",
    re.IGNORECASE,
)
_PROTOCOL = re.compile(r".*(type|mode|action|cmd|channel|lang|locale|version|yn|remember\w*)", re.IGNORECASE)
_TOKEN_NAME = re.compile(r"auth|(?<![cx]srf.)token", re.IGNORECASE)
_USUAL_TOKEN_PLACES = "accessToken || access_token || token || data.accessToken || data.token"
_HASHES = {32: "md5", 40: "sha1", 64: "sha256", 128: "sha512"}


class Templates:
    def __init__(self, story: Story, calls: list[Exchange]) -> None:
        self.story, self._calls = story, calls
        self.keeps: dict[object, Json] = defaultdict(dict)  # By the call or the listing that gives them.
        self.notes: list[str] = []
        self.secrets = Secrets()
        self.account: dict[str, str] = {}  # From each value that the login sent, to its name.
        self._names: dict[str, tuple[object, Json]] = {}
        self._read_login()

    def request(self, call: Exchange) -> Json:
        if len(call.fields) + len(call.segments) + len(call.headers) > MAX_FIELDS:
            raise BadInput(f"a call has more than {MAX_FIELDS} fields")
        if "multipart/" in str(call.headers) or (
            call.body and call.json is None and "=" not in call.body.rstrip("=")
        ):
            raise BadInput("a call's body is neither a form nor JSON; try `parkmend baseline record`")

        def value(name: str, text: str) -> str:
            return self._value(call, name, text)

        def fields(given: dict[str, str]) -> Json:
            lasting = {n: v for n, v in given.items() if n != "_" and not re.fullmatch(r"1\d{12}", v)}
            return {self._plain_name(name): value(name, text) for name, text in lasting.items()}

        origin = "" if origin_of(call.url) == origin_of(self.story.login.url) else origin_of(call.url)
        parts = zip(["", *call.segments], call.segments, strict=False)
        request: Json = {
            call.method.lower(): origin + "".join(f"/{self._segment(call, *each)}" for each in parts) or "/"
        }
        request |= {"query": fields(call.query)} if fields(call.query) else {}
        if call.json is not None:
            request["json"] = self._document(call.json, "", value, 0)
        elif call.form:
            request["form"] = fields(call.form)
        return request | ({"headers": headers} if (headers := self._headers(call)) else {})

    def keep(self, owner: object, wish: str, source: Json) -> str:
        name = account_value(wish)[1:-1]
        while (
            self._names.setdefault(name, (owner, source)) != (owner, source)
            or f"{{{name}}}" in self.account.values()
        ):
            name += "_x"
        self.keeps[owner][name] = source
        return f"{{{name}}}"

    def _read_login(self) -> None:
        login = self.story.login
        given = [(name, value) for name, value in login.fields if value and not _is_constant(name, value)]
        password = next((each for each in given if PASSWORD_NAME.search(each[0])), ("", ""))
        others = [each for each in given if each != password and not self._source(login, *each)][:20]
        for (_, value), name in zip(others, login_values([name for name, _ in others]), strict=True):
            plain = _from_base64(value).decode("latin-1")
            encoded = len(plain) > 2 and any(f'"{plain}"' in call.reply_text for call in self._calls)
            self.account |= {value: f"{name[:-1]}:base64}}", plain: name} if encoded else {value: name}
        self._password = password
        self.secrets.add(password[1], *self.account)

    def _value(self, call: Exchange, name: str, text: str) -> str:
        story = self.story
        if call is story.login and (name, text) == self._password:
            if form := _hash_form(text):
                self.notes.append(
                    f"The password looks like {form}. If the page salts it, see `let` in docs/api-baselines.md."
                )
            return f"{{password:{form}}}" if form else "{password}"
        known = work_value(text, name) if call is not story.login else None
        if known == "{ticket_id}" or (known and is_count(name)):
            return known if call in story.carrying else "" if known == "{ticket_id}" else text
        if listed := self._listed(call, name, text):
            return listed
        if text in self.account and (call is story.login or len(text) > 2):
            return self.account[text]
        if (
            len(text) < 20
            and (plate := plate_value(text))
            and text.strip()[-4:] in story.car.row[story.plate_key]
        ):
            return plate
        if kept := known or self._kept(call, name, text):
            return kept
        if not text or _is_constant(name, text) or not self._is_private(name, text):
            return text
        if not story.login.reply_text and call.number > story.login.number and _TOKEN_NAME.search(name):
            # A browser forgets a reply once the page has moved on, as it does after a login.
            self.notes.append(
                'The file lacks the reply to the login, so the place of its token is a guess. Check "keep".'
            )
            return self.keep(story.login, "token", {"json": _USUAL_TOKEN_PLACES})
        self.notes.append(
            f"Nothing shows where {self._plain_name(name)} comes from, so it is left to the account."
        )
        return account_value(self._plain_name(name))

    def _segment(self, call: Exchange, name: str, text: str) -> str:
        if re.fullmatch(r"[A-Za-z_.-]{0,30}|v\d", text) and not self.secrets.are_in(text):
            return self._listed(call, name, text, least=2) or text
        value = self._value(call, name, text)
        return quote(value) if value == text else value

    def _listed(self, call: Exchange, name: str, text: str, least: float = 0) -> str | None:
        story, found = self.story, []
        if call.number > story.car.listing.call.number:
            found.append((*story.car.key_for(name, text), "car", story.car))
        if call in story.carrying:
            found.append((*story.coupon.key_for(name, text), "coupon", story.coupon))
        merit, key, noun, chosen = max(
            found, key=lambda each: (each[0], bool(each[1])), default=(0, "", "", None)
        )
        if not (text and key and chosen) or merit < least or (merit == 0 and len(text) < 4):
            return None
        return self.keep(chosen.listing, f"{noun}_{key}".replace(" ", "_"), {"json": key})

    def _kept(self, call: Exchange, name: str, text: str) -> str | None:
        if not (found := self._source(call, name, text)):
            return None
        giver, source = found
        return self.keep(giver, str(source.get("json", name)).rsplit(".")[-1], source)

    def _source(self, call: Exchange, name: str, text: str) -> tuple[Exchange, Json] | None:
        """The first reply that gave this value, of those that are safe to ask for again."""
        story = self.story
        for giver in self._calls[: min(call.number, story.carrying[-1].number)] if len(text) > 0 else ():
            wanted = (
                giver is story.login
                or giver in story.carrying
                or giver.method == "GET"
                or seems_read(giver.shape)
            )
            if not wanted or text not in giver.reply_text + unquote(str(giver.reply_headers)) + str(
                giver.reply
            ):
                continue
            for key, value, source in _given_by(giver):
                is_echo = any(each == text for _, each in giver.fields)
                if value == text and not is_echo and (len(text) > 7 or key.rsplit(".")[-1] == name):
                    return giver, source
        return None

    def _headers(self, call: Exchange) -> Json:
        headers = {}
        for name, text in call.headers.items():
            scheme, _, credential = text.strip().rpartition(" ")
            if _BROWSERS_OWN.fullmatch(name) or not re.fullmatch(r"[A-Za-z0-9_-]+", name):
                continue
            if name.lower() == "authorization" and scheme.isalpha():
                if credential not in ("null", "undefined"):
                    headers[name] = f"{scheme} {self._value(call, 'authorization', credential)}"
            elif text.strip() not in ("", "Bearer", "null", "undefined"):
                headers[self._plain_name(name)] = self._value(call, name, text.strip())
        return headers

    def _document(self, part: Any, name: str, value: Callable[[str, str], str], depth: int) -> Any:
        if depth > MAX_JSON_DEPTH:
            raise BadInput("a call's body is nested too deeply")
        if isinstance(part, dict):
            return {
                self._plain_name(k): self._document(v, k[:100], value, depth + 1) for k, v in part.items()
            }
        if isinstance(part, list):
            return [self._document(each, name, value, depth + 1) for each in part]
        if isinstance(part, bool) or part is None:
            return part
        written = value(name, str(part))
        if isinstance(part, str) or written == str(part):
            return written if isinstance(part, str) else part
        return written if ":" in written or not written else f"{written[:-1]}:number}}"

    def _plain_name(self, name: str) -> str:
        return TODO if is_opaque(name) or (not name.isalpha() and self.secrets.are_in(name)) else name

    def _is_private(self, name: str, text: str) -> bool:
        is_word = re.fullmatch(r"[\w.,:/ -]*", text) and not re.search(r"\d{6}|\d-\d{4}", text)
        return not is_word or seems_secret(name, text) or self.secrets.are_in(text)


def _is_constant(name: str, value: str) -> bool:
    is_word = re.fullmatch(r"[A-Za-z_-]{1,20}|\d", value) and _PROTOCOL.fullmatch(name)
    return value in ("true", "false", "Y", "N", "on") or bool(is_word)


def _given_by(call: Exchange) -> Iterator[tuple[str, str, Json]]:
    yield from ((key, value, {"json": key}) for key, value in call.values.items())
    for name, value in call.reply_headers:
        if name == "set-cookie":
            cookie, _, text = value.split(";")[0].partition("=")
            yield cookie, unquote(text), {"cookie": cookie, "decode": True}
        else:
            yield name, value, {"header": name}
    if call.reply is None:
        from selectolax.lexbor import LexborHTMLParser

        for node in LexborHTMLParser(call.reply_text[:500_000]).css("meta[name], input[type=hidden][name]"):
            if re.fullmatch(r"[\w-]+", name := node.attributes["name"] or ""):
                place = "content" if node.tag == "meta" else "value"
                yield (
                    name,
                    node.attributes.get(place) or "",
                    {"css": f'{node.tag}[name="{name}"]', "attribute": place},
                )


def _hash_form(sent: str) -> str:
    """The transforms that give a text of this shape."""
    if re.fullmatch("[0-9a-f]+|[0-9A-F]+", sent) and len(sent) in _HASHES:
        return _HASHES[len(sent)] + ",upper" * sent.isupper()
    raw = _from_base64(sent)
    if re.fullmatch(b"[0-9a-f]+|[0-9A-F]+", raw) and len(raw) in _HASHES:
        return f"{_hash_form(raw.decode())},base64"
    if 2 * len(raw) in _HASHES and sent.endswith("="):
        return f"{_HASHES[2 * len(raw)]},bytes,base64"
    return "base64" if re.fullmatch(b"[!-~]{6,}", raw) else ""


def _from_base64(text: str) -> bytes:
    try:
        return base64.b64decode(text, validate=True)
    except ValueError:
        return b""
