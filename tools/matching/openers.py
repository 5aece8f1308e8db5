"""What to press to bring a control onto the screen: its tab, its section's header, or the menu's link."""

import re
from collections.abc import Collection

from tools.calls import words_of
from tools.matching.dom import Node, View
from tools.matching.fingerprint import is_heading, markup_words, name_of
from tools.matching.purpose import CLOSE, SAYS, Purpose
from tools.matching.rows import is_harmless

_TOGGLE_WORD = re.compile(
    r"tabs?|toggler?|accordion|collapse|collapsed|expand(er)?|fold|more|menu|dropdown|combo(box)?|caret"
)
_SAYS_OPEN = re.compile(
    r"펼치|열기|더\s?보기|보기|선택|메뉴|[▾▼▸▶☰+]|\b(show|open|expand|more|menu|choose|select)\b",
    re.IGNORECASE,
)
_ENOUGH = 2


def openers(
    view: View, topic: re.Pattern[str], hidden: Node | None, tried: Collection[tuple[str, int]]
) -> list[Node]:
    """Best first. `hidden` is the wanted element, where the page already holds it out of sight."""
    root = _hidden_root(hidden) if hidden else None
    pool = view.controls + [node for node in view.elements if node.clickable and is_heading(node)]
    if root and root.parent:
        pool += [node for node in root.parent.elements if node.end <= root.index][-1:]
    usable = [
        node for node in dict.fromkeys(pool) if node.visible and node.key not in tried and _may_open(node)
    ]
    scored = [(_merit(node, topic, root), node) for node in usable]
    return [
        node for merit, node in sorted(scored, key=lambda each: -each[0]) if merit >= _ENOUGH and node.drawn
    ]


def is_open(node: Node) -> bool:
    """A second press would fold it again."""
    unfolded = node.tag == "summary" and node.parent is not None and "open" in node.parent.attrs
    return unfolded or node.attr("aria-expanded") == "true"


def _hidden_root(node: Node) -> Node:
    while not node.pane.visible and node.pane.host:
        node = node.pane.host
    return [node, *(each for each in node.ancestors() if not each.visible)][-1]


def _may_open(node: Node) -> bool:
    submits = node.type in ("submit", "image") or (
        node.tag == "button" and not node.type and node.closest("form")
    )
    name = name_of(node)
    current = is_open(node) or node.attr("aria-selected") == "true"
    return (
        not (submits or current or node.disabled or node.type == "checkbox" or CLOSE.search(name))
        and len(name) < 40
        and is_harmless(node)
    )


def _merit(node: Node, topic: re.Pattern[str], root: Node | None) -> float:
    name = name_of(node)
    around = [
        word
        for each in list(node.ancestors())[:3]
        for word in words_of(f"{each.attr('class')} {each.attr('id')}")
    ]
    toggles = (
        node.tag == "summary"
        or node.attr("role") in ("tab", "combobox")
        or any(
            key in node.attrs
            for key in ("aria-expanded", "aria-haspopup", "data-toggle", "data-bs-toggle", "data-tab")
        )
        or any(map(_TOGGLE_WORD.fullmatch, around))
    )
    leads = node.tag == "a" or node.closest("nav") is not None
    on_topic = bool(topic.search(name)) + 0.5 * bool(topic.search(" ".join(markup_words(node))))
    # A plain button that says "apply" does apply.
    if not (toggles or leads or _SAYS_OPEN.search(name) or root) and SAYS[Purpose.APPLY].fullmatch(name):
        return 0
    merit = (
        2 * on_topic
        + toggles * (2 if root else 1)
        + bool(_SAYS_OPEN.search(name)) * (1 if root or toggles else 0)
    )
    if root and root.pane is node.pane:
        names = {each for each in (root.attr("id"), *(child.attr("id") for child in root.elements)) if each}
        pointed = {
            word for key, value in node.attrs.items() if key != "id" for word in re.split(r"[^\w-]+", value)
        }
        beside = root.parent is not None and root.parent.holds(node) and 0 <= root.index - node.end < 12
        merit += (
            5 * bool(names & pointed) + 2 * beside * node.clickable + 3 * (beside and node.tag == "summary")
        )
    return merit
