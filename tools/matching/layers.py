"""Dialogs that a page draws itself: where they are, what they ask, and how to say no."""

import re

from domain import messages
from tools.calls import words_of
from tools.matching.dom import FLOATS, ON_TOP, REACTS, Node, View
from tools.matching.purpose import CLOSE, HARMFUL, NO, NOT_AGAIN, UNDERSTOOD

_LAYER_WORD = re.compile(
    r"modal|pop|dialog|layer|overlay|alert|confirm|notice|sheet|offcanvas|drawer", re.IGNORECASE
)
_CONSENT = messages.words(r"동의|\bagree|consent|\baccept")
_CROSS = re.compile(r"(?<![a-z])x(-lg|-circle)?(\s|\.|$)")
_MAX_PROMPT_NODES = 150
_MIDDLE = (640, 450)


def is_dialog(node: Node) -> bool:
    return (
        node.tag == "dialog" or node.attr("role") in ("dialog", "alertdialog") or "aria-modal" in node.attrs
    )


def prompt_around(control: Node) -> Node | None:
    """The box whose words a press of this control would answer, if there is one."""
    for node in list(control.ancestors())[1:]:
        if node.end - node.index > _MAX_PROMPT_NODES:
            break
        layered = is_dialog(node) or (node.flags & FLOATS and not _holds_work(node))
        if layered and node.prose:
            return node
        may_ask = any(map(node.holds, control.pane.questions))
        if may_ask and len(node.prose) < 300 and asks(node.prose) and not _holds_work(node):
            return node
    return None


def asks(text: str) -> bool:
    return bool(messages.QUESTION.search(text))


def open_layers(view: View) -> list[Node]:
    """Those with something to press, the topmost last."""
    layers = [node for node in view.elements if _is_layer(node) and pressables(node, view)]
    outer = [node for node in layers if not any(other is not node and other.holds(node) for other in layers)]
    return sorted(outer, key=lambda node: bool(node.flags & ON_TOP))


def layer_of_cover(cover: Node, target: Node, view: View) -> Node | None:
    """A backdrop is often an empty element beside its dialog. None for one that only asks us to wait."""
    around = [n for n in cover.ancestors() if (n.flags & FLOATS or is_dialog(n)) and not n.holds(target)]
    layer = around[-1] if around else cover
    if not layer.holds(target) and pressables(layer, view):
        return layer
    return next((each for each in reversed(open_layers(view)) if not each.holds(target)), None)


def pressables(box: Node, view: View) -> list[Node]:
    """Its controls, those of its frames too, and words that a handler further up may answer."""
    nodes = box.subtree() + [
        n for pane in view.panes if pane.host and box.holds(pane.host) for n in pane.nodes
    ]
    found = [node for node in nodes if node.tag and node.visible and (node.is_control or node.is_button)]
    for node in nodes:
        plain = (
            not node.tag and node.visible and node.parent and len(node.text) < 8 and CLOSE.search(node.text)
        )
        if plain and node.parent and not any(control.holds(node) for control in found):
            found.append(node.parent)
    return [
        node
        for node in found
        if not node.disabled and not node.is_choice and node.drawn and not is_backdrop(node)
    ]


def declining(control: Node) -> int:
    """How surely a press only closes or says no: 0 if it might say yes."""
    said = control.text if re.search(r"\w", control.text) else ""
    said = said or control.attr("aria-label") or control.attr("title") or control.text
    if NOT_AGAIN.search(said):
        return 2
    if CLOSE.search(said) and not re.search(
        r"동의|지금|\bagree|\baccept|삭제|delete|로그인 유지", said, re.IGNORECASE
    ):
        return 4
    marked = " ".join(
        f"{each.attr('class')} {each.attr('id')} {each.attr('src')}" for each in control.subtree()[:4]
    )
    is_icon = not re.search(r"\w\w|[가-힣]", said)
    if is_icon and ({"close", "dismiss", "times", "xmark"} & set(words_of(marked)) or _CROSS.search(marked)):
        return 3
    return 1 if NO.search(said) else 0


def is_mere_notice(box: Node) -> bool:
    """Would its OK button agree to nothing?"""
    prose = box.prose
    has_fields = any(node.is_field and node.visible for node in box.subtree())
    grave = messages.TAKE_OVER.search(prose) or _CONSENT.search(prose)
    return not (has_fields or grave or asks(prose))


def closers(box: Node, view: View) -> list[Node]:
    """Best first."""
    controls = pressables(box, view)
    found = sorted((node for node in controls if declining(node)), key=declining, reverse=True)
    if is_mere_notice(box):
        agreeable = [node for node in controls if UNDERSTOOD.search(node.text)]
        lone = controls if len(controls) == 1 and controls[0].tag != "a" else []
        found += [node for node in agreeable or lone if not HARMFUL.search(node.text) and node not in found]
    # A press beside a dialog closes many, and agrees to nothing.
    return (
        found
        + [
            node
            for node in (box, *box.elements, *(box.parent.elements if box.parent else ()))
            if is_backdrop(node)
        ][:1]
    )


def is_backdrop(node: Node) -> bool:
    return node.visible and bool(node.flags & FLOATS and node.flags & REACTS) and min(node.box[2:]) > 800


def _is_layer(node: Node) -> bool:
    if not node.visible or not (node.flags & FLOATS or is_dialog(node)):
        return False
    x, y, width, height = node.box
    central = x <= _MIDDLE[0] <= x + width and y <= _MIDDLE[1] <= y + height and not _holds_work(node)
    return is_dialog(node) or central or bool(_LAYER_WORD.search(f"{node.attr('class')} {node.attr('id')}"))


def _holds_work(node: Node) -> bool:
    """An application's whole shell can float too."""
    inside = node.subtree()
    if len(inside) > _MAX_PROMPT_NODES:
        return True
    controls = sum(each.is_control and each.visible for each in inside)
    return controls > 5 or any(each.tag in ("nav", "main", "thead") for each in inside)
