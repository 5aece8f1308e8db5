"""Playwright's locators as selectors."""

import json
import re
from dataclasses import dataclass, replace

from app.onboarding.codegen.chains import Chain, Link, Pattern, Value
from tools.recording.draft import Json
from tools.recording.values import TODO

_ATTRIBUTES = {"get_by_placeholder": "placeholder", "get_by_alt_text": "alt", "get_by_title": "title"}
_BY_TEXT = ("get_by_text", "get_by_label", *_ATTRIBUTES)
_ENDS = {"first": 0, "last": -1}
_PLACES = (*_ENDS, "nth")
LOCATING = (
    "locator",
    "get_by_role",
    "get_by_test_id",
    "filter",
    "frame_locator",
    "content_frame",
    *_BY_TEXT,
    *_PLACES,
)


@dataclass(frozen=True)
class Locator:
    links: Chain
    frames: tuple[str, ...] = ()

    @classmethod
    def of(cls, chain: Chain) -> "Locator":
        links: list[Link] = []
        frames = []
        for link in (each for each in chain if each.name in LOCATING):
            links += [] if link.name == "content_frame" else [link]
            if link.name in ("content_frame", "frame_locator"):
                frames.append(_joined(tuple(links)))
                links = []
        return cls(tuple(links), tuple(frames))

    @property
    def selector(self) -> str:
        return _joined(self.links)

    @property
    def frame(self) -> Json:
        # A frame's selector is sought in every frame, so the innermost is enough.
        return {"frame": self.frames[-1]} if self.frames else {}

    @property
    def said(self) -> str:
        """The words by which it finds its element."""
        return " ".join(filter(None, map(text_of, self.links)))

    @property
    def about(self) -> str:
        """What its element is called, in words or in markup."""
        last = [link for link in self.links if link.name not in _PLACES][-1:]
        named = " ".join(
            text_of(link) or (link.first if isinstance(link.first, str) else "") for link in last
        )
        return re.sub(r"^(input|textbox)\W*(name|id)?\b", "", named)

    @property
    def is_by_place(self) -> bool:
        return any(link.name in _PLACES for link in self.links)

    def as_pick(self, at: int, like: str) -> Json:
        """The rows that the link `at` chose one of. `like` is a pattern that the texts of such rows fit."""
        link, inner = self.links[at], [each for each in self.links[at + 1 :] if each.name not in _PLACES]
        if link.name == "get_by_role":
            role = "row" if link.first in ("cell", "gridcell") else link.first
            wide: Chain = (Link(link.name, (role,), {"name": Pattern(like)}),)
        elif link.name == "locator":
            wide = (replace(link, options={}),)
        else:
            wide = () if link.name in ("filter", *_PLACES) else (Link(link.name, (Pattern(like),)),)
        then = {"then": _joined(tuple(inner))} if inner else {}
        return {"pick": _joined((*self.links[:at], *wide))} | then


def text_of(link: Link) -> str:
    text = link.first if link.name in _BY_TEXT else link.options.get("name") or link.options.get("has_text")
    if isinstance(text, Pattern):
        return re.sub(r"\\(?=\W)", "", text.source.removeprefix("^").removesuffix("$"))[:300]
    return text[:300] if isinstance(text, str) else ""


def _joined(links: Chain) -> str:
    parts = [part for link in links for part in _parts(link)]
    return TODO if not parts or any(TODO in part for part in parts) else " >> ".join(parts)


def _parts(link: Link) -> list[str]:
    first, exact = link.first, bool(link.options.get("exact"))
    having = (
        [f"internal:has-text={_flagged(link.options['has_text'], False)}"]
        if "has_text" in link.options
        else []
    )
    if link.options.keys() & {"has", "has_not", "has_not_text"}:
        return [TODO]
    if link.name in _PLACES:
        return [f"nth={_ENDS.get(link.name, first if isinstance(first, int) else TODO)}"]
    if link.name == "filter":
        return having
    if link.name in ("locator", "frame_locator"):
        return [first if isinstance(first, str) else TODO, *having]
    if link.name == "get_by_role":
        name = _attribute("name", link.options["name"], exact) if "name" in link.options else ""
        return [f"role={first if isinstance(first, str) and first.isalpha() else TODO}{name}"]
    if link.name == "get_by_test_id":
        return [_attribute("data-testid", first, True)]
    if link.name in _ATTRIBUTES:
        name = _ATTRIBUTES[link.name]
        return [
            f"internal:attr=[{name}={_quoted(first)}]"
            if isinstance(first, Pattern)
            else _attribute(name, first, exact)
        ]
    if link.name == "get_by_label":
        return [f"internal:label={_flagged(first, exact)}"]
    if isinstance(first, str) and not exact:
        return [
            f"text={first}" if re.fullmatch(r"\w[\w ]*", first) else f"internal:text={_flagged(first, False)}"
        ]
    return [f"text={_quoted(first)}"]


def _attribute(name: str, value: Value, exact: bool) -> str:
    return f"[{name}{'' if exact or isinstance(value, Pattern) else '*'}={_quoted(value)}]"


def _flagged(value: Value, exact: bool) -> str:
    return _quoted(value) + (("s" if exact else "i") if isinstance(value, str) else "")


def _quoted(value: Value) -> str:
    if isinstance(value, Pattern):
        return "/" + re.sub(r"""(?<!\\)([/>"'`])""", r"\\\1", value.source) + "/"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else TODO
