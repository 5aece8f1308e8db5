"""Writes a gesture as a baseline's action."""

from domain.labels import token
from tools.matching.dom import Node
from tools.matching.fingerprint import label_of, name_of
from tools.matching.keypad import find_keypad
from tools.matching.layers import closers, declining, open_layers
from tools.matching.selectors import Selectors
from tools.recording.draft import Json
from tools.recording.gestures import Gesture
from tools.recording.landmarks import Pick
from tools.recording.values import account_value, fixed_choice, work_value


class Writer:
    def __init__(self, typed_at_login: list[str]) -> None:
        private = [token(text) for text in typed_at_login if len(text) > 2]
        self.selectors = Selectors(lambda text: any(each.search(text) for each in private))

    def action(self, gesture: Gesture, value: str | None = None) -> Json:
        node = gesture.node
        if gesture.is_typing:
            known = None if gesture.kind == "password" else work_value(gesture.text, about(node))
            return self._at(node, "fill", {"with": value or known or account_value(about(node))})
        if gesture.kind == "enter":
            return self._at(node, "press", {"with": "Enter"})
        if select := node.closest("select"):
            return self._at(select, "select", {"showing": fixed_choice(node.text, about(select))})
        return self._at(pressed(node) or node, "click", {"optional": True} if dismisses(gesture) else {})

    def keypad(self, gesture: Gesture, value: str) -> Json:
        keys = list(find_keypad(gesture.view).values())
        return {"keypad": self.selectors.of_rows(keys), "with": value} | self.frame(gesture.node)

    def pick(self, pick: Pick, value: str) -> Json:
        row, node = pick.row, pick.gesture.node
        if select := row.closest("select"):
            return self._at(select, "select", {"showing": value})
        target = pressed(node) or node
        inner = row.holds(target) and target is not row and (target.clickable or target.tag == "label")
        then = {"then": self.selectors.inside(row, target)} if inner else {}
        return {"pick": self.selectors.of_rows(pick.rows), "showing": value} | then | self.frame(row)

    def frame(self, node: Node) -> Json:
        return {"frame": self.selectors.of(node.pane.host)} if node.pane.host else {}

    def _at(self, node: Node, verb: str, more: Json) -> Json:
        return {verb: self.selectors.of(node)} | more | self.frame(node)


def about(field: Node) -> str:
    """What a field is called, by its author first."""
    own = (field.attr("name"), field.attr("id"), name_of(field), label_of(field))
    return " ".join(own) + " memo" * (field.tag == "textarea")


def pressed(node: Node) -> Node | None:
    """The control that a click on this element reaches."""
    around = list(node.ancestors())[:8]
    return next((each for each in around if each.is_control or each.clickable or _ticks(each)), None)


def is_key(gesture: Gesture) -> bool:
    keys = find_keypad(gesture.view).values() if gesture.kind == "click" else ()
    return any(key.holds(gesture.node) for key in keys)


def dismisses(gesture: Gesture) -> bool:
    """Does it only close a notice, which may not be there the next time?"""
    node = pressed(gesture.node) or gesture.node
    layer = next((each for each in open_layers(gesture.view) if each.holds(node)), None)
    if gesture.kind != "click" or layer is None:
        return gesture.kind == "click" and declining(node) > 1
    return node.is_choice or _ticks(node) or node in closers(layer, gesture.view)


def is_idle(gesture: Gesture) -> bool:
    """A click that only put the cursor somewhere."""
    node = gesture.node
    in_field = node.closest("select") or (node.is_field and "readonly" not in node.attrs)
    return gesture.kind == "click" and bool(in_field or not (pressed(node) or gesture.calls))


def _ticks(node: Node) -> bool:
    if node.tag != "label":
        return False
    tied = node.pane.by_name.get(node.attr("for"))
    return any(each.is_choice for each in (*node.subtree(), *filter(None, [tied])))
