"""Keeps an imported file's secrets and plates out of the baseline."""

import re
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from domain.errors import BadInput
from domain.labels import token
from domain.plate import plates_in
from tools.recording.values import TODO
from tools.redaction import SECRET_FIELD, disguises

_MIN_LENGTH = 3
_SESSION_NAME = re.compile(r"sess|sid$|auth|sign|cred|jwt|nonce|csrf|xsrf", re.IGNORECASE)


class Secrets:
    """What was typed or sent at login."""

    def __init__(self) -> None:
        self._values: set[str] = set()

    def add(self, *values: str) -> None:
        self._values |= {
            value.encode(errors="replace").decode() for value in values if len(value) >= _MIN_LENGTH
        }

    def are_in(self, text: str) -> bool:
        disguised = any(form in text for value in self._values for form in disguises(value) if len(form) > 7)
        return disguised or bool(plates_in(text)) or any(token(value).search(text) for value in self._values)

    def without(self, text: str) -> str:
        return TODO if self.are_in(text) else text


def seems_secret(name: str, value: str) -> bool:
    return bool(SECRET_FIELD.search(name) or _SESSION_NAME.search(name)) or is_opaque(value)


def is_opaque(value: str) -> bool:
    """Too long or too random to be a word of the protocol."""
    runs = re.findall(r"[A-Za-z0-9+=]{12,}", value)
    return len(value) > 60 or any(len(run) > 30 or len(re.findall(r"\d", run)) > 1 for run in runs)


def plain_address(url: str, secrets: Secrets) -> str:
    """Without a login, a session or anything else that looks secret."""
    try:
        parts = urlsplit(url)
    except ValueError:
        raise BadInput("holds a malformed address") from None

    def is_private(name: str, value: str) -> bool:
        return seems_secret(name, value) or secrets.are_in(f"{name} {value}") or is_opaque(name)

    segments = re.sub(r";[^/]*", "", parts.path).split("/")
    path = "/".join(TODO if is_private("", unquote(each)) else each for each in segments)
    query = urlencode([pair for pair in parse_qsl(parts.query) if not is_private(*pair)])
    route = (
        parts.fragment
        if re.fullmatch(r"[/!][\w/-]*", parts.fragment) and not is_private("", parts.fragment)
        else ""
    )
    return parts._replace(
        netloc=parts.netloc.rpartition("@")[2], path=path, query=query, fragment=route
    ).geturl()
