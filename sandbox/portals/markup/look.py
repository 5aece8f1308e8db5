"""The names and words that a portal uses under its current switches.

Markup and scripts are written once, with markers that `Look.resolve` replaces:
`[[#id]]`, `[[.class]]`, `[[/call]]`, `[[$field]]` and `[[검색]]` (a key of `WORDS`).
"""

from __future__ import annotations

import html
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

from sandbox.portals.markup.wording import FIELD_NAMES, LOGIN_NAMES, WORDS

_MARKER = re.compile(r"\[\[([#.$]?)([^\[\]]+)\]\]")
_PART_OF_REDESIGN = frozenset(
    {
        "ids_renamed",
        "classes_renamed",
        "login_fields_renamed",
        "labels_reworded",
        "table_to_cards",
        "button_moved",
    }
)
_FIRST_GENERATED_ID = 30


@cache
def asset(name: str) -> str:
    return (Path(__file__).parent / "assets" / name).read_text(encoding="utf-8")


def escape(value: object) -> str:
    """Text that is safe in HTML and cannot be taken for a marker."""
    return html.escape(str(value)).replace("[", "&#91;")


def _scramble(prefix: str, name: str) -> str:
    # A build tool's name: nothing of the old one survives for a string comparison to find.
    return f"{prefix}{zlib.crc32((prefix + name).encode()) & 0xFFFFFF:06x}"


@dataclass(frozen=True)
class Look:
    switched: Callable[[str], bool]
    generated_ids: tuple[str, ...] = ()  # controls that are numbered in this order instead of named

    def on(self, name: str) -> bool:
        return self.switched(name) or (name in _PART_OF_REDESIGN and self.switched("redesigned"))

    def id(self, name: str) -> str:
        if self.on("ids_renamed"):
            return _scramble("el", name)
        if name in self.generated_ids:
            shift = self.on("generated_ids_shifted")
            return f"wq_uuid_{_FIRST_GENERATED_ID + self.generated_ids.index(name) + shift}"
        return name

    def css_class(self, name: str) -> str:
        return _scramble("s", name) if self.on("classes_renamed") else name

    def word(self, text: str) -> str:
        reworded, english = WORDS[text]
        if self.on("labels_english"):
            return english
        return reworded if self.on("labels_reworded") else text

    def call(self, path: str) -> str:
        return f"/v2{path}" if self.on("endpoint_renamed") else path

    def field(self, name: str) -> str:
        return FIELD_NAMES[name] if self.on("field_renamed") else name

    def login_field(self, name: str) -> str:
        return LOGIN_NAMES[name] if self.on("login_fields_renamed") else name

    def date(self, moment: datetime) -> str:
        return f"{moment:%Y.%m.%d}" if self.on("date_format_changed") else f"{moment:%Y-%m-%d}"

    def time(self, moment: datetime) -> str:
        return f"{self.date(moment)} {moment:%H:%M:%S}"

    def resolve(self, markup: str) -> str:
        def replacement(marker: re.Match[str]) -> str:
            sign, name = marker.groups()
            if sign:
                return {"#": self.id, ".": self.css_class, "$": self.field}[sign](name)
            return self.call(name) if name.startswith("/") else self.word(name)

        return _MARKER.sub(replacement, markup)
