"""Takes values and rows out of a reply, as a baseline's sources say."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import unquote

import jmespath
from jmespath.exceptions import JMESPathError
from selectolax.lexbor import LexborHTMLParser, LexborNode

from baselines.api_reading import Condition, Rows, Source
from domain.labels import tidy
from tools.calls import Reply, leaves

_LINE_END = re.compile(r"(?=<br\b|</(?:td|th|p|div|li|dd|dt|h\d|option|label|button)>)", re.IGNORECASE)
_NOT_JSON = object()


class Unreadable(Exception):
    """The reply lacks something that the baseline names. The message says what, and holds no value."""


@dataclass(frozen=True)
class Page:
    """A reply, with the headers of the redirects that led to it and the session's cookies."""

    reply: Reply
    cookies: Mapping[str, str] = field(default_factory=dict)
    charset: str = "utf-8"
    call: str = ""  # The shape of the request, for messages.

    @cached_property
    def document(self) -> Any:
        """Unlike `Reply.json`, also a bare `true` or a number."""
        if self.reply.json is not None:
            return self.reply.json
        with suppress(ValueError, RecursionError):
            return json.loads(self.reply.text)
        return _NOT_JSON

    @cached_property
    def element(self) -> LexborNode | None:
        tree = LexborHTMLParser(_LINE_END.sub("\n", self.reply.text))
        tree.strip_tags(["script", "style", "template", "noscript"])
        return tree.root

    @property
    def text(self) -> str:
        return self.reply.text

    @property
    def lines(self) -> list[str]:
        """What a person would read, outside a JSON reply's lists."""
        if self.document is not _NOT_JSON or not self.element:
            return [self.reply.said]
        return [tidy(line) for line in self.element.text().splitlines() if line.strip()]


@dataclass(frozen=True)
class Item:
    """A row of a list: a JSON value or an HTML element."""

    page: Page
    document: Any = _NOT_JSON
    element: LexborNode | None = None

    @property
    def text(self) -> str:
        return _shown(self.element) if self.element else " | ".join(self.cells)

    @property
    def cells(self) -> list[str]:
        """Each text by itself, less the captions of controls."""
        if not self.element:
            return [value for _, value in leaves(self.document)]
        texts = (node for node in self.element.traverse(include_text=True) if node.tag == "-text")
        return [tidy(n.text()) for n in texts if n.parent and n.parent.tag not in ("a", "button")]


def find(source: Source | None, scope: Page | Item) -> str | None:
    if source is None:
        return None
    page = scope.page if isinstance(scope, Item) else scope
    value: str | None
    if source.json_:
        value = _as_text(_search(source.json_, scope))
    elif source.css or source.attribute:
        value = _from_element(source, scope.element)
    elif source.header:
        value = page.reply.headers.get(source.header.lower())
    else:
        value = page.cookies.get(source.cookie) if source.cookie else scope.text
    if value and source.decode:
        value = unquote(value, "utf-8" if "�" not in unquote(value) else page.charset)
    if value is not None and source.match:
        found = re.search(source.match, value)
        return found[1 if found.re.groups else 0] if found else None
    return value


def need(source: Source, scope: Page | Item, what: str) -> str:
    if value := find(source, scope):
        return value
    raise Unreadable(f"its reply has no {what}")


def kept(keep: Mapping[str, Source], scope: Page | Item) -> dict[str, str]:
    return {name: need(source, scope, f'"{name}"') for name, source in keep.items()}


def holds(condition: Condition | None, scope: Page | Item) -> bool:
    page = scope.page if isinstance(scope, Item) else scope
    if condition is None or condition.status not in (None, page.reply.status):
        return False
    value = find(condition, scope)
    if value is not None and condition.is_ is not None:
        return value.strip() == _as_text(condition.is_)
    if condition.json_ and not condition.match:
        return value not in (None, "", "false", "0", "[]", "{}")
    return bool(value) if condition.cookie else value is not None


def items(rows: Rows, page: Page, what: str) -> list[Item]:
    """No rows is an answer only from a JSON list, or beside the site's own sign of an empty one."""
    if rows.css:
        nodes = page.element.css(rows.css) if page.element else []
        found = [Item(page, element=node) for node in nodes if node.tag != "tr" or node.css_first("td")]
    elif isinstance(listed := _search(str(rows.json_), page), list):
        return [Item(page, document) for document in listed]
    else:
        found = []
    if not found and not holds(rows.empty, page):
        raise Unreadable(f"its reply has no list of {what}")
    return found


def _search(path: str, scope: Page | Item) -> Any:
    with suppress(JMESPathError, TypeError, RecursionError):
        return None if scope.document is _NOT_JSON else jmespath.search(path, scope.document)
    return None


def _as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _from_element(source: Source, element: LexborNode | None) -> str | None:
    if element and source.css:
        element = element.css_first(source.css)
    if element is None or not source.attribute:
        return _shown(element) if element else None
    attributes = element.attributes
    return attributes[source.attribute] or "" if source.attribute in attributes else None


def _shown(element: LexborNode) -> str:
    return element.attributes.get("value") or "" if element.tag == "input" else tidy(element.text())
