"""Makes a request of a baseline's call. A value stays one value wherever it is put."""

import base64
import hashlib
import json
import re
import string
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from urllib.parse import quote, urlencode, urljoin

from pydantic import JsonValue

from baselines.actions import PLACEHOLDER
from baselines.api import HASHES, ApiCall, names_in
from tools.api.reading import Unreadable
from tools.calls import Call
from tools.job import Job
from tools.redaction import SECRET_FIELD


@dataclass(frozen=True)
class Values:
    """What calls kept and the site's own values, then the ticket's and the account's."""

    job: Job
    known: Mapping[str, str]
    charset: str
    made: Collection[str] = ()  # The names of a call's `let`, which often hold the password.

    def fill(self, template: str, escape: Callable[[str], str] = str) -> str:
        return PLACEHOLDER.sub(lambda found: escape(self._value(found[1], found[2])), template)

    def fill_json(self, template: JsonValue) -> JsonValue:
        if isinstance(template, dict):
            return {key: self.fill_json(each) for key, each in template.items()}
        if isinstance(template, list):
            return [self.fill_json(each) for each in template]
        if not isinstance(template, str):
            return template
        text = self.fill(template)
        if not (PLACEHOLDER.fullmatch(template) and template.endswith((":number}", ",number}"))):
            return text
        if not re.fullmatch(r"-?[0-9]{1,30}", text):
            raise Unreadable(f"{template} is not a whole number")
        return int(text)

    def headers(self, templates: Mapping[str, str]) -> dict[str, str]:
        def escape(value: str) -> str:
            return quote(value, safe=string.punctuation + " ").strip()

        return {name.lower(): self.fill(template, escape) for name, template in templates.items()}

    def can_fill(self, template: str) -> bool:
        return all(name in self.known or name in self.job.account.fields for name in names_in(template))

    def in_address(self, value: str) -> str:
        if value in (".", ".."):
            raise Unreadable("a value would change the address")
        return quote(self.encode(value), safe="")

    def encode(self, text: str) -> bytes:
        return text.encode(self.charset, "xmlcharrefreplace")

    def _value(self, name: str, form: str | None) -> str:
        if name == "entry_date":
            return self.job.value(name, form)
        value = self.known[name] if name in self.known else self.job.value(name)
        if not form:
            return value
        data = self.encode(value)
        try:
            for transform in form.split(","):
                data = _transformed(data, transform)
            value = data.decode(self.charset)
        except ValueError:
            raise Unreadable(f"{{{name}:{form}}} gives no text") from None
        if SECRET_FIELD.search(name) or name in self.made:
            self.job.redact.add_token(value)
        return value


def build(call: ApiCall, values: Values, shared_headers: Mapping[str, str]) -> tuple[Call, dict[str, str]]:
    made = dict(values.known)
    values = Values(values.job, made, values.charset, call.let)
    for name, template in call.let.items():
        made[name] = values.fill(template)
        values.job.redact.add_token(made[name])
    # An address that is one kept value is a link that the site gave.
    is_link = PLACEHOLDER.fullmatch(call.address) and names_in(call.address) <= made.keys()
    try:
        url = urljoin(values.job.site.url, values.fill(call.address, str if is_link else values.in_address))
    except ValueError:
        raise Unreadable("the site gave a link that is no address") from None
    if call.query:
        url += ("&" if "?" in url else "?") + _form(call.query, values)
    body, content_type = b"", ""
    if call.form is not None:
        body, content_type = _form(call.form, values).encode(), "application/x-www-form-urlencoded"
    elif call.json_ is not None:
        body, content_type = json.dumps(values.fill_json(call.json_)).encode(), "application/json"
    ready = {name: template for name, template in shared_headers.items() if values.can_fill(template)}
    headers = values.headers(ready) | values.headers(call.headers)
    return Call(call.method, url, body, headers.pop("content-type", content_type)), headers


def _form(fields: Mapping[str, str], values: Values) -> str:
    return urlencode({values.encode(name): values.encode(values.fill(each)) for name, each in fields.items()})


def _transformed(data: bytes, transform: str) -> bytes:
    if transform in HASHES:
        return hashlib.new(transform, data).hexdigest().encode()
    match transform:
        case "bytes":
            return bytes.fromhex(data.decode())
        case "base64":
            return base64.b64encode(data)
        case "upper":
            return data.upper()
        case "url":
            return quote(data, safe="").encode()
    return data
