"""Writes the selector that a careful person would: short, unique, and free of values and generated names."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from domain.labels import squeeze, tidy
from domain.plate import plates_in
from tools.matching.dom import Node

_NAME = re.compile(r"[A-Za-z][A-Za-z_-]*(\d{1,2}[A-Za-z_-]*)?")
_GENERATED = re.compile(
    r"uuid|^(ext-|ember|mui-|react-|radix-|css-|sc-|jsx-|ng-|el-id|gen|ctl\d|j_id)|[a-z]\d+[a-z]|[a-f]{3}\d\d$",
    re.I,
)
_STATE = re.compile(
    r"(^|[-_])(active|selected|on|odd|even|hover|focus(ed)?|current|checked|open|show|first|last|new|disabled|mine|cancell?ed)$"
    r"|^row\d$",
    re.IGNORECASE,
)
# These say how an element looks, and go with the next restyling.
_UTILITY = re.compile(
    r"(text|bg|font|rounded|border|shadow|flex|grid|items|justify|gap|space|cursor|col|d|w|h|[mp][trblxyse]?|min|max"
    r"|overflow|align|float|relative|absolute|fixed|block|inline|hidden|transition|truncate|clearfix|pull)(-.*)?"
)
_TEST_IDS = ("data-testid", "data-test", "data-cy")
_DESCRIBING = ("aria-label", "placeholder", "title", "alt", "data-action", "data-role")


@dataclass(frozen=True)
class _Part:
    text: str
    fits: Callable[[Node], bool]


class Selectors:
    def __init__(self, is_private: Callable[[str], bool]) -> None:
        """`is_private` tells a text that holds the account's name or a token."""
        self._is_private = is_private

    def of(self, node: Node) -> str:
        """Matches this element and no other in its frame."""
        everything = list(node.pane.by_id.values())
        if own := self._unique(node, everything):
            return own
        for anchor, scope in self._anchors(node):
            if inner := self._unique(node, scope.subtree()[1:]):
                return f"{anchor} {inner}"
        if worded := self._by_text(node, everything):
            return worded
        return self.by_place(node)

    def by_place(self, node: Node) -> str:
        if not node.parent or node.tag == "body":
            return node.tag
        kin = [each for each in node.parent.elements if each.tag == node.tag]
        place = f":nth-of-type({kin.index(node) + 1})" if len(kin) > 1 else ""
        return f"{self.of(node.parent)} > {node.tag}{place}"

    def of_rows(self, rows: Sequence[Node]) -> str:
        """Matches these rows and their like, however many the next car has."""
        first = rows[0]
        holder = next(each for each in list(first.ancestors())[1:] if all(each.holds(row) for row in rows))
        if holder.tag == "tr" or (len(holder.elements) == 1 and holder.tag in ("td", "li")):
            holder = holder.closest("table", "ul", "ol") or holder
        path = [each.tag for each in first.ancestors() if holder.holds(each) and each is not holder][::-1]
        if (
            holder.tag == "tbody"
            and holder.parent
            and not self._unique(holder, list(holder.pane.by_id.values()))
        ):
            holder, path = holder.parent, ["tbody", *path]
        shared = [name for name in self._classes(first) if all(name in row.classes for row in rows)]
        # A lone row's class can be its state, unless its neighbours show that it tells rows from the rest.
        others = [each for each in (first.parent.elements if first.parent else []) if each not in rows]
        telling = [
            name for name in shared if any(o.tag == first.tag and name not in o.classes for o in others)
        ]
        mark = f".{telling[0]}" if telling and first.tag not in ("tr", "li") else ""
        return f"{self.of(holder)} > {' > '.join(path)}{mark}"

    def inside(self, row: Node, node: Node) -> str:
        """For `then`. It must fit every row, so it uses nothing that is one row's own."""
        others = row.subtree()[1:]
        parts = [_Part(node.tag, lambda each: each.tag == node.tag), *self._shared_parts(node)]
        unique = next((part.text for part in parts if sum(map(part.fits, others)) == 1), None)
        if unique := unique or self._by_text(node, others):
            return unique
        chain = [each for each in node.ancestors() if row.holds(each) and each is not row][::-1]
        return " > ".join(
            f"{each.tag}:nth-child({each.parent.elements.index(each) + 1})" for each in chain if each.parent
        )

    def _anchors(self, node: Node) -> Iterator[tuple[str, Node]]:
        everything = list(node.pane.by_id.values())
        for ancestor in list(node.ancestors())[1:8]:
            if ancestor.tag not in ("body", "html") and (anchor := self._unique(ancestor, everything)):
                yield anchor, ancestor

    def _unique(self, node: Node, among: Sequence[Node]) -> str | None:
        same_tag = [each for each in among if each.tag == node.tag]
        if self._is_name(node.attr("id")) and sum(each.attr("id") == node.attr("id") for each in among) == 1:
            return f"#{node.attr('id')}"
        parts = [*self._attribute_parts(node, (*_TEST_IDS, "name")), *self._shared_parts(node)]
        if node.tag not in ("div", "span", "a", "p", "td", "tr", "li", "b", "strong", "tbody", "ul", "table"):
            parts.append(_Part(node.tag, lambda each: True))
        return next((part.text for part in parts if sum(map(part.fits, same_tag)) == 1), None)

    def _shared_parts(self, node: Node) -> Iterator[_Part]:
        yield from self._attribute_parts(node, _DESCRIBING)
        for name in self._classes(node)[:6]:
            yield _Part(f"{node.tag}.{name}", _having_class(node.tag, name))
        yield from self._attribute_parts(node, ("role", "type", *(("value",) if node.caption else ())))

    def _attribute_parts(self, node: Node, names: Sequence[str]) -> Iterator[_Part]:
        for name in names:
            if self._is_wording(value := node.attr(name)):
                quoted = json.dumps(value, ensure_ascii=False)
                yield _Part(f"{node.tag}[{name}={quoted}]", _having(node.tag, name, value))

    def _by_text(self, node: Node, among: Sequence[Node]) -> str | None:
        pieces = [each for each in node.subtree() if not each.tag and each.text]
        if (
            not (node.is_control or node.is_button)
            or len(pieces) != 1
            or not self._is_wording(text := tidy(pieces[0].data))
        ):
            return None
        # A div's ancestors are divs that have its text too, so there the text must be its own.
        is_own = pieces[0].parent is node
        kind = "text-is" if is_own and node.tag not in ("a", "button") else "has-text"
        same = [each for each in among if each.tag == node.tag and squeeze(text) in squeeze(each.text)]
        if kind == "text-is":
            same = [
                each
                for each in same
                if any(tidy(child.data) == text for child in each.children if not child.tag)
            ]
        selector = f"{node.tag}:{kind}({json.dumps(text, ensure_ascii=False)})"
        if len(same) == 1:
            return selector
        return f"{selector}:visible" if [each for each in same if each.visible] == [node] else None

    def _classes(self, node: Node) -> list[str]:
        """Longer names say more."""
        names = [
            name
            for name in node.classes
            if self._is_name(name) and not (_STATE.search(name) or _UTILITY.fullmatch(name))
        ]
        return sorted(names, key=lambda name: (bool(re.search(r"\d", name)), -len(name)))

    def _is_name(self, name: str) -> bool:
        return bool(_NAME.fullmatch(name)) and not _GENERATED.search(name) and not self._is_private(name)

    def _is_wording(self, text: str) -> bool:
        varies = re.search(r"\d\d|[a-z]\d+[a-z]|[{}\\\x00-\x1f]|>>", text) or plates_in(text)
        return 0 < len(text) <= 40 and not varies and not self._is_private(text)


def _having(tag: str, name: str, value: str) -> Callable[[Node], bool]:
    return lambda node: node.tag == tag and node.attr(name) == value


def _having_class(tag: str, name: str) -> Callable[[Node], bool]:
    return lambda node: node.tag == tag and name in node.classes
