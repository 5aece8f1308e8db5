"""A page as plain data: every frame of every window, read in one go."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from domain.labels import PIECE, tidy
from domain.messages import QUESTION
from domain.plate import plain

# The flags of tools/browser/page/snapshot.js.
VISIBLE, BLOCK, REACTS, POINTER, FLOATS, ON_TOP, STRUCK, DISABLED, CHECKED = (1 << bit for bit in range(9))
_BUTTON_TYPES = ("button", "submit", "image", "reset")
_NOT_TYPED = (*_BUTTON_TYPES, "radio", "checkbox", "hidden", "file", "range", "color")
_CONTROL_ROLES = (
    "button",
    "link",
    "tab",
    "menuitem",
    "menuitemcheckbox",
    "menuitemradio",
    "option",
    "radio",
    "checkbox",
    "combobox",
    "switch",
)
_BUTTON_CLASS = re.compile(r"(^|[\s_-])(btn|button)($|\s|[_-](?!group|area|wrap|box|row|bar|list|set))")
_BREAK = "\x1e"
_SPACES = re.compile(r"[^\S\x1e\x1f]+")
_PIECES = re.compile(r"(?: ?\x1f)+")
# Old portals widen a short word by spacing its syllables, as in 삭 제.
_WIDENED = re.compile(r"(?<!\w)(?<!\w )[가-힣](?: [가-힣])+(?! ?\w)")


def _narrowed(text: str) -> str:
    return _WIDENED.sub(lambda found: found[0].replace(" ", ""), text)


class Node:
    """An element, or a run of text, whose tag is then empty."""

    __slots__ = ("attrs", "box", "children", "data", "end", "flags", "id", "index", "pane", "parent", "tag")

    def __init__(self, pane: "Pane", index: int, parent: "Node | None", entry: list[Any]) -> None:
        self.pane, self.index, self.end, self.parent = pane, index, index + 1, parent
        self.children: list[Node] = []
        self.tag: str
        self.id: int
        self.attrs: dict[str, str]
        self.flags: int
        self.box: list[int]
        self.data: str  # The text, or a field's value.
        if len(entry) == 2 and parent:
            self.tag, self.id, self.attrs, self.box, self.data = "", 0, {}, parent.box, plain(entry[1])
            self.flags = parent.flags & VISIBLE
        else:
            _, self.tag, self.id, self.attrs, self.flags, self.box, self.data = entry

    def __repr__(self) -> str:
        return f"<{self.tag} {self.attrs.get('id', '')} {self.text[:30]!r}>"

    @property
    def key(self) -> tuple[str, int]:
        """The same for as long as the element stays in its page."""
        return self.pane.document, self.id

    def attr(self, name: str) -> str:
        return self.attrs.get(name, "")

    @property
    def classes(self) -> list[str]:
        return self.attr("class").split()

    @property
    def type(self) -> str:
        return self.attr("type").casefold() or ("text" if self.tag == "input" else "")

    @property
    def visible(self) -> bool:
        return bool(self.flags & VISIBLE) and self.pane.visible

    @property
    def in_sight(self) -> bool:
        """Visible, or an option of a drop-down that is."""
        return (self.closest("select") or self).visible

    @property
    def drawn(self) -> bool:
        """Visible, and taking up room."""
        return self.visible and any(node.box[2] > 0 and node.box[3] > 0 for node in self.subtree())

    @property
    def disabled(self) -> bool:
        marked = self.attr("aria-disabled") == "true" or "disabled" in self.classes
        return bool(self.flags & DISABLED) or marked

    @property
    def is_field(self) -> bool:
        typed = self.tag == "input" and self.type not in _NOT_TYPED
        return typed or self.tag == "textarea" or self.attrs.get("contenteditable") in ("", "true")

    @property
    def is_choice(self) -> bool:
        return self.tag == "input" and self.type in ("radio", "checkbox")

    @property
    def is_control(self) -> bool:
        """A button, a link or their like, by its markup."""
        if self.tag == "input":
            return self.type in _BUTTON_TYPES or self.is_choice
        return (
            self.tag in ("a", "button", "summary", "area")
            or self.attr("role") in _CONTROL_ROLES
            or bool(_BUTTON_CLASS.search(self.attr("class")) and len(self.children) < 4)
        )

    @property
    def clickable(self) -> bool:
        if self.is_field or self.tag in ("", "html", "body", "form", "select"):
            return False
        own_pointer = self.flags & POINTER and not (self.parent and self.parent.flags & POINTER)
        return bool(self.flags & REACTS or own_pointer) or self.is_control

    def ancestors(self) -> Iterator["Node"]:
        """Nearest first, beginning with the node itself."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def closest(self, *tags: str) -> "Node | None":
        return next((node for node in self.ancestors() if node.tag in tags), None)

    def subtree(self) -> list["Node"]:
        return self.pane.nodes[self.index : self.end]

    def holds(self, other: "Node") -> bool:
        return other.pane is self.pane and self.index <= other.index < self.end

    @property
    def elements(self) -> list["Node"]:
        return [child for child in self.children if child.tag]

    def phrases(self, *, controls: bool = True) -> list[str]:
        """The lines and cells that it shows. A hidden node gives what it would show."""
        known = self.pane.phrases
        if (key := (self.index, controls)) not in known:
            known[key] = self._read_phrases(controls)
        return known[key]

    def _read_phrases(self, controls: bool) -> list[str]:
        parts: list[str] = []
        stack: list[Node | str] = [self]
        while stack:
            node = stack.pop()
            if isinstance(node, str):
                parts.append(node)
            elif not node.tag:
                parts.append(node.data if node.flags & VISIBLE or not self.flags & VISIBLE else "")
            elif node is self or controls or not node.is_button:
                edge = _BREAK if node.flags & BLOCK or node.tag == "br" else PIECE
                shown = node.flags & VISIBLE or not self.flags & VISIBLE
                parts.append(edge + (node.caption if shown else ""))
                stack += [edge, *(reversed(node.children) if node.tag != "select" else ())]
        text = _narrowed(_PIECES.sub(PIECE, _SPACES.sub(" ", "".join(parts))))
        return [phrase for line in text.split(_BREAK) if (phrase := line.strip())]

    @property
    def is_button(self) -> bool:
        """A control that is no more than its label, unlike a card or a row that can be clicked."""
        return self.clickable and self.tag not in ("tr", "li") and self.end - self.index <= 8

    @property
    def caption(self) -> str:
        """What an element shows other than by its text."""
        if self.tag == "input" and self.type in _BUTTON_TYPES:
            return plain(self.attr("alt") or self.data)
        if self.tag == "select":
            return " ".join(option.text for option in self.subtree() if option.flags & CHECKED)
        return plain(self.attr("alt")) if self.tag in ("img", "area") else ""

    @property
    def text(self) -> str:
        return tidy(" ".join(self.phrases())) if self.tag else _narrowed(tidy(self.data))

    @property
    def prose(self) -> str:
        """Its text without the labels of its buttons."""
        return tidy(" ".join(self.phrases(controls=False)))


def _adopt_loose_labels(box: Node) -> None:
    """Loose words after each radio button are its label. Not where the words could as well come before it."""
    parts = [child for child in box.children if child.tag or child.data.strip()]
    places = [place for place, part in enumerate(parts) if part.type == "radio"]
    if len(places) < 2 or places[-1] + 1 == len(parts) or any(parts[place + 1].tag for place in places):
        return
    lead = parts[places[0] - 1]
    if places[0] and not lead.tag and not lead.data.strip().endswith(":"):
        return
    for place in places:
        radio, words = parts[place : place + 2]
        if words.index == radio.index + 1:
            box.children.remove(words)
            radio.children, words.parent = [words], radio


@dataclass(eq=False)
class Pane:
    """One frame."""

    document: str
    url: str
    window: int = 0  # 0 is the session's own; later ones are its popups.
    host: Node | None = None  # The iframe that holds it.
    nodes: list[Node] = field(default_factory=list)
    phrases: dict[tuple[int, bool], list[str]] = field(default_factory=dict)  # Those already read.

    def load(self, entries: list[list[Any]]) -> "Pane":
        nodes = self.nodes
        for index, entry in enumerate(entries):
            parent = nodes[entry[0]] if entry[0] >= 0 else None
            nodes.append(node := Node(self, index, parent, entry))
            if parent:
                parent.children.append(node)
        for box in {node.parent for node in nodes if node.tag == "input" and node.parent}:
            _adopt_loose_labels(box)
        for node in reversed(nodes):
            if node.children:
                node.end = node.children[-1].end
        return self

    @cached_property
    def visible(self) -> bool:
        return self.host is None or (self.host.visible and min(self.host.box[2:]) > 5)

    @cached_property
    def by_id(self) -> dict[int, Node]:
        return {node.id: node for node in self.nodes if node.tag}

    @cached_property
    def by_name(self) -> dict[str, Node]:
        """By the `id` attribute."""
        return {node.attrs["id"]: node for node in reversed(self.nodes) if "id" in node.attrs}

    @cached_property
    def questions(self) -> list[Node]:
        return [
            node
            for node in self.nodes
            if not node.tag and node.flags & VISIBLE and QUESTION.search(node.data)
        ]

    @cached_property
    def labels(self) -> dict[str, Node]:
        return {node.attrs["for"]: node for node in self.nodes if node.tag == "label" and "for" in node.attrs}


@dataclass(eq=False)
class View:
    panes: list[Pane]

    @cached_property
    def elements(self) -> list[Node]:
        return [node for pane in self.panes for node in pane.by_id.values()]

    @cached_property
    def fields(self) -> list[Node]:
        return [node for node in self.elements if node.tag in ("input", "textarea", "div") and node.is_field]

    @cached_property
    def controls(self) -> list[Node]:
        """What can be pressed for its own sake, rather than for what is in it."""
        return [node for node in self.elements if node.is_control or node.is_button]

    @cached_property
    def texts(self) -> list[tuple[Node, str]]:
        """Each element that shows text of its own, with that text."""
        texts = []
        for pane in self.panes:
            for node in pane.nodes:
                if not node.tag and node.parent and node.data != " ":
                    texts.append((node.parent, node.data))
                elif node.tag in ("input", "img") and node.caption:
                    texts.append((node, node.caption))
        return texts

    @cached_property
    def lines(self) -> list[str]:
        """Everything that is said on the screen, less the labels of buttons."""
        roots = [pane.nodes[0] for pane in self.panes if pane.nodes and pane.visible]
        return [tidy(phrase) for root in roots for phrase in root.phrases(controls=False)]

    def again(self, node: Node) -> Node | None:
        """The same element, in this later view."""
        pane = next((pane for pane in self.panes if pane.document == node.pane.document), None)
        return pane.by_id.get(node.id) if pane else None

    def all_again(self, nodes: Iterable[Node]) -> list[Node]:
        return [again for node in nodes if (again := self.again(node))]

    def showed(self, node: Node) -> bool:
        """Was the node on the screen, saying the same, in this earlier view?"""
        earlier = self.again(node)
        return earlier is not None and earlier.visible and earlier.text == node.text
