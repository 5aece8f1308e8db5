"""What to press to bring a control onto the screen: its tab, its section's header, or the menu's link."""

import re
from collections.abc import Collection
from itertools import count

from domain.plate import plates_in
from tools.calls import words_of
from tools.matching.dom import CHECKED, Node, View
from tools.matching.fingerprint import is_heading, label_of, markup_words, name_of
from tools.matching.purpose import CLOSE, COUPON_GROUP, NEXT_PAGE, SAYS, YES, Purpose, says_only
from tools.matching.rows import is_harmless

_TOGGLE_WORD = re.compile(
    r"tabs?|toggler?|accordion|collapse|collapsed|expand(er)?|fold|more|menu|dropdown|combo(box)?|caret"
)
_SAYS_OPEN = re.compile(
    r"펼치|열기|더\s?보기|보기|선택|메뉴|[▾▼▸▶☰+]|\b(show|open|expand|more|menu|choose|select)\b",
    re.IGNORECASE,
)
_TOGGLE_MARKS = {"aria-expanded", "aria-haspopup", "data-toggle", "data-bs-toggle", "data-tab"}
_WIDGET = re.compile(r"select|chosen|choices|combo|dropdown|ts-wrapper", re.IGNORECASE)
_PRESSES_ON = re.compile(r"적용|등록|저장|발급|지급|\b(apply|save|submit)\b", re.IGNORECASE)
_ENOUGH = 2
_PAGER_REACH = 80  # In nodes.
# As a topic: every tab is worth a try, and nothing else is.
ANY_TAB = re.compile(rf"{NEXT_PAGE.pattern}|^\W*2\W*$|{COUPON_GROUP.pattern}", re.IGNORECASE)


def openers(
    view: View, topic: re.Pattern[str], hidden: Node | None, tried: Collection[tuple[str, int]]
) -> list[Node]:
    """Best first. `hidden` is the wanted element, where the page already holds it out of sight."""
    found = _ranked(view, topic, _hidden_root(hidden) if hidden else None, tried)
    if found or hidden:
        return found
    # The way on can be an entry of a closed menu.
    entries = (
        n for n in view.controls if not n.visible and n.tag == "a" and topic.search(n.text) and is_harmless(n)
    )
    entry = next(entries, None)
    return _ranked(view, topic, _hidden_root(entry), tried)[:2] if entry else []


def _ranked(
    view: View, topic: re.Pattern[str], root: Node | None, tried: Collection[tuple[str, int]]
) -> list[Node]:
    pool = view.controls + [node for node in view.elements if node.clickable and is_heading(node)]
    if root and root.parent:
        pool += [node for node in root.parent.elements if node.end <= root.index][-1:]
    if root and root.tag == "select" and (widget := widget_of(root)):
        pool += [] if any(map(widget.holds, pool)) else [widget]
    usable = [
        node for node in dict.fromkeys(pool) if node.visible and node.key not in tried and _may_open(node)
    ]
    scored = [(_merit(node, topic, root), node) for node in usable]
    return [
        node for merit, node in sorted(scored, key=lambda each: -each[0]) if merit >= _ENOUGH and node.drawn
    ]


def next_page_of(view: View, last_row: Node) -> Node | None:
    """The pager's way on: "next", "more", or else the number after the present page's."""
    after = [
        node
        for node in view.controls
        if node.visible and node.pane is last_row.pane and 0 <= node.index - last_row.end < _PAGER_REACH
    ]
    usable = [node for node in after if not any(each.disabled for each in list(node.ancestors())[:2])]
    if onward := next((node for node in usable if NEXT_PAGE.search(name_of(node))), None):
        return onward
    numbers = {int(node.text): node for node in usable if node.text.isdecimal() and not _is_current(node)}
    present = next(number for number in count(1) if number not in numbers)
    return numbers.get(present + 1)


def _is_current(page: Node) -> bool:
    return any(
        "aria-current" in each.attrs or {"active", "on", "current"} & {*each.classes}
        for each in list(page.ancestors())[:2]
    )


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


def widget_of(select: Node) -> Node | None:
    """What a script has drawn in place of a drop-down."""
    siblings = select.parent.elements if select.parent else []
    place = siblings.index(select)
    beside = [node for node in siblings[max(place - 1, 0) : place + 2] if node is not select and node.visible]
    return next(
        (node for node in beside if _WIDGET.search(f"{node.attr('class')} {node.attr('role')}")), None
    )


def _merit(node: Node, topic: re.Pattern[str], root: Node | None) -> float:
    name, row = name_of(node), node.closest("tr", "li")
    if row and _is_one_of_several_cars(row) and not (root and row.holds(root)):
        return 0  # It belongs to one car of a list, which may not be ours.
    toggles, says_open = (
        _toggles(node) or (topic is ANY_TAB and _is_one_of_a_few(node)),
        bool(_SAYS_OPEN.search(name)),
    )
    leads = node.tag == "a" or node.closest("nav") is not None
    if not (toggles or leads or says_open or root) and SAYS[Purpose.APPLY].fullmatch(name):
        return 0  # A plain button that says "apply" does apply.
    merit = 2 * bool(topic.search(name)) + bool(topic.search(" ".join(markup_words(node))))
    merit += toggles * (2 if root or topic is ANY_TAB else 1) + (says_open and bool(root or toggles))
    return merit + (_tie(node, root) if root and root.pane is node.pane else 0)


def _is_one_of_several_cars(row: Node) -> bool:
    """A row of the page's layout can show the selected plate too."""
    if not row.parent or row.end - row.index > 120 or not (own := plates_in(row.text)):
        return False
    return any(
        set(plates_in(each.text)) - set(own)
        for each in row.parent.elements[:20]
        if each.end - each.index < 120 and len(each.elements) > 1
    )


def _toggles(node: Node) -> bool:
    if node.tag == "summary" or node.attr("role") in ("tab", "combobox") or _TOGGLE_MARKS & node.attrs.keys():
        return True
    around = " ".join(f"{each.attr('class')} {each.attr('id')}" for each in list(node.ancestors())[:3])
    return _stays_here(node) and (any(map(_TOGGLE_WORD.fullmatch, words_of(around))) or _is_segment(node))


def _stays_here(node: Node) -> bool:
    return node.attr("href").startswith(("#", "javascript")) or not node.attr("href")


def _button_row(node: Node) -> list[Node]:
    """The few like buttons of which this is one, if it is."""
    fellows = node.parent.elements if node.parent else []
    alike = 1 < len(fellows) < 7 and all(each.tag == node.tag and each.is_button for each in fellows)
    return fellows if alike else []


def _is_one_of_a_few(node: Node) -> bool:
    """Groups of coupons are chosen by radio buttons too, or by a row of plain ones."""
    name = label_of(node) if node.type == "radio" else node.text
    is_a_name = 1 < len(name) < 12 and not (_PRESSES_ON.search(name) or YES.search(name) or plates_in(name))
    return (
        is_a_name
        and _stays_here(node)
        and (bool(_button_row(node)) or (node.type == "radio" and not node.flags & CHECKED))
    )


def _is_segment(node: Node) -> bool:
    """One of a few like buttons, of which another is marked as the chosen one."""
    fellows = _button_row(node)
    chosen = [each for each in fellows if set(each.classes) > set(node.classes)]
    return len(chosen) == 1 and not any(
        YES.search(each.text) or says_only(each.text, _PRESSES_ON) for each in fellows
    )


def _tie(node: Node, root: Node) -> int:
    """How plainly the markup ties the control to the hidden part."""
    if root.tag == "select":
        widget = widget_of(root)
        return 6 * bool(widget and widget.holds(node))
    names = {each.attr("id") for each in (root, *root.elements)} - {""}
    pointed = {
        word for key, value in node.attrs.items() if key != "id" for word in re.split(r"[^\w-]+", value)
    }
    beside = root.parent is not None and root.parent.holds(node) and 0 <= root.index - node.end < 12
    return 5 * bool(names & pointed) + beside * (2 * node.clickable + 3 * (node.tag == "summary"))
