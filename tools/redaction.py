"""Keeps secrets and plates out of everything that is stored, shown or sent elsewhere."""

import base64
import hashlib
import html
import json
import re
from functools import lru_cache
from urllib.parse import quote, quote_plus, unquote

from domain.account import Account
from domain.labels import token
from domain.plate import plain, replace_plates

HIDDEN = "[secret]"
# Shorter cookie values, such as `Y` or a lot's number, are settings, not tokens.
MIN_TOKEN_LENGTH = 8
SECRET_FIELD = re.compile(r"pass|pw|secret|pin|token|key", re.IGNORECASE)
_ESCAPED_TEXT = re.compile(
    r"(?:%[89a-f][0-9a-f]){2,}|(?:\\u(?:a[c-f]|[bc][0-9a-f]|d[0-7])[0-9a-f]{2})+", re.IGNORECASE
)
_SESSION_IN_URL = re.compile(r"([;?&]\w*(?:sess\w*|sid|token)=)[^;?&#\s\"']+", re.IGNORECASE)


@lru_cache(maxsize=16_384)
def disguises(secret: str) -> frozenset[str]:
    """The secret as it may travel: plain, escaped, Base64, hashed, and those escaped again."""
    raw = secret.encode()
    forms = {
        secret,
        plain(secret),
        repr(secret)[1:-1],
        html.escape(secret),
        base64.b64encode(raw).decode().rstrip("="),
    }
    forms.add(base64.urlsafe_b64encode(raw).decode().rstrip("="))
    for name in ("md5", "sha1", "sha256", "sha512"):
        digest = hashlib.new(name, raw).digest()
        forms |= {digest.hex(), digest.hex().upper()}
        forms |= {base64.b64encode(each).decode().rstrip("=") for each in (digest, digest.hex().encode())}
    for form in list(forms):
        forms |= {
            quote(form),
            quote(form, safe=""),
            quote(form, safe="!*'()"),
            quote_plus(form),
            quote_plus(form, safe="*"),
        }
        forms |= {json.dumps(form)[1:-1], json.dumps(form, ensure_ascii=False)[1:-1]}
        forms.add(quote_plus(form, encoding="cp949", errors="replace"))
    return frozenset(forms - {""})


class Redactor:
    def __init__(self, account: Account | None = None) -> None:
        self._passwords: set[str] = set()
        self._secrets: set[str] = set()
        self._names: dict[str, str] = {}
        fields = account.fields if account else {}
        if "username" in fields and "password" in fields:
            self._passwords |= disguises("{username}:{password}".format_map(fields))  # HTTP Basic.
        for name, value in fields.items():
            if SECRET_FIELD.search(name):
                self._passwords |= disguises(value)
            elif len(value) > 2:
                self._names[value] = name
                self._secrets |= {form for form in disguises(value) if len(form) >= 6 and value not in form}
        self._secrets |= self._passwords

    def add_token(self, value: str) -> None:
        """A cookie or a header value that a login earned."""
        value = value.removeprefix("Bearer ")
        if len(value) >= MIN_TOKEN_LENGTH:
            self._secrets |= {value, unquote(value), quote(value, safe="")}

    def holds_password(self, text: str) -> bool:
        return any(form in text for form in self._passwords)

    def without_secrets(self, text: str) -> str:
        """Plates stay. The account's name becomes `{username}`."""
        for secret in sorted((form for form in self._secrets if form in text), key=len, reverse=True):
            text = text.replace(secret, HIDDEN)
        for value, name in self._names.items():
            if value.casefold() in text.casefold():
                text = token(value).sub(f"{{{name}}}", text)
        return _SESSION_IN_URL.sub(rf"\1{HIDDEN}", text)

    def __call__(self, text: str, *, keep_plate: str | None = None) -> str:
        text = _ESCAPED_TEXT.sub(lambda found: _unescaped(found[0]), self.without_secrets(text))
        return replace_plates(text, keep=keep_plate)


def _unescaped(text: str) -> str:
    """Hangul as an address or JSON carries it, so that a plate in it can be seen."""
    if not text.startswith("%"):
        return text.lower().encode().decode("unicode_escape")
    return unquote(text, "utf-8" if _is_wide(unquote(text)) else "cp949")


def _is_wide(text: str) -> bool:
    """Two bytes of EUC-KR can happen to be valid UTF-8, but never for a letter of three bytes."""
    return all(letter >= "\u0800" and letter != "\ufffd" for letter in text)
