"""An on-screen keypad, known by its ten digits."""

from collections.abc import Iterable

from tools.matching.dom import Node, View
from tools.matching.fingerprint import name_of

_DIGITS = set("0123456789")


def keys_of(nodes: Iterable[Node]) -> dict[str, Node]:
    return {name: node for node in nodes if len(name := name_of(node)) == 1}


def find_keypad(view: View, *, hidden: bool = False) -> dict[str, Node]:
    """Page numbers have no zero, so the keypad is the smallest box around a zero that has every digit."""
    digits = [node for node, text in view.texts if text.strip() in _DIGITS and node.visible != hidden]
    keys = [next((each for each in list(node.ancestors())[:3] if each.clickable), node) for node in digits]
    for zero in (key for key in keys if name_of(key) == "0"):
        for box in list(zero.ancestors())[1:5]:
            found = keys_of(key for key in keys if box.holds(key) and key.tag == zero.tag)
            if found.keys() >= _DIGITS:
                return found
    return {}
