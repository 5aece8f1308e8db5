"""Finds a list by what it holds, whether it is a table, cards or a row of buttons."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from urllib.parse import parse_qsl, urlsplit

from domain.labels import squeeze, whole
from tools.calls import words_of
from tools.matching.dom import Node, View
from tools.matching.fingerprint import is_heading, name_of, words_on
from tools.matching.purpose import HARMFUL, ONE_MORE, OPENS_ROW, SAYS, Purpose, says_only

_ROW_TAGS = ("tr", "li", "option", "article")
_ROW_ROLES = ("row", "listitem", "option", "radio", "menuitem")
_ROW_CLASSES = {"card", "item", "row", "entry", "tile", "record", "line", "chip"}
_NEVER_ROWS = ("body", "html", "main", "tbody", "ul", "ol", "select")
_MAX_ROW_NODES = 120


def holders_of(view: View, label: str) -> list[Node]:
    """The innermost elements that show the label as a word of its own. Hidden ones too."""
    letters, pattern, found = squeeze(label), whole(label), []
    for node, text in view.texts:
        piece = "".join(text.casefold().split())
        if letters in piece:
            found += [node] if pattern.search(text) else []
        elif piece and letters.startswith(piece):
            spelled = (each for each in list(node.ancestors())[:3] if each.end - each.index < 30)
            found += [each for each in spelled if pattern.search(each.text)][:1]
    return list(dict.fromkeys(found))


def rows_around(holders: Mapping[Node, str], is_complete: Callable[[Node], bool]) -> dict[Node, Node]:
    """The row of each holder. A holder's value tells it from a second mention in the same row."""
    # For each element: through which of its children a holder is reached, and by what path.
    reached: dict[Node, dict[str, set[Node]]] = defaultdict(lambda: defaultdict(set))
    values: dict[Node, set[str]] = defaultdict(set)
    for holder, value in holders.items():
        for node, path in _paths(holder):
            values[node].add(value)
            if node.parent:
                reached[node.parent][path].add(node)

    def row_of(holder: Node) -> Node:
        chain: list[Node] = []
        repeated = False
        for node, path in _paths(holder):
            if chain and (len(values[node]) > 1 or not _can_be_row(node, holder)):
                break
            chain.append(node)
            if repeated := bool(node.parent and len(reached[node.parent][path]) > 1 and node.tag != "td"):
                break
        complete = [node for node in chain if is_complete(node)]
        in_order = (
            [node for node in complete if is_marked_row(node)],
            chain[-1:] if repeated else [],
            [node for node in complete if _is_item(node)],
            complete,
            [node for node in chain if is_marked_row(node)],
        )
        return next((nodes[0] for nodes in in_order if nodes), holder)

    return {holder: row_of(holder) for holder in holders}


def lists_of(rows: Iterable[Node]) -> list[list[Node]]:
    """Rows that stand together."""
    lists: dict[object, list[Node]] = defaultdict(list)
    for row in dict.fromkeys(rows):
        above = list(row.ancestors())[1:]
        boxes = (n for n in above if n.tag in ("table", "ul", "ol", "select") or n.attr("id"))
        holder = next((box for box in boxes if not _is_a_row_itself(box)), row.parent)
        lists[holder, row.tag, len(above)].append(row)
    return list(lists.values())


def is_marked_row(node: Node) -> bool:
    return node.tag in _ROW_TAGS or node.attr("role") in _ROW_ROLES


def innermost(nodes: list[Node]) -> list[Node]:
    """A selector such as `tr` also matches the rows of the layout around the list."""
    outer = {ancestor for node in nodes for ancestor in list(node.ancestors())[1:]}
    return [node for node in nodes if node not in outer]


def is_harmless(control: Node) -> bool:
    return not HARMFUL.search(words_on(control))


def way_into(row: Node, holder: Node) -> Node | None:
    """What to press to choose this row: None if nothing in it looks as if it would."""
    around = [node for node in holder.ancestors() if row.holds(node)]
    if own := next((node for node in around if node.is_control or node.tag == "label"), None):
        return own
    every = innermost_controls(row, holder)
    # An admin product calls the link to a row's own page "change".
    controls = [node for node in every if is_harmless(node) or (node.tag == "a" and name_of(node) == "변경")]
    # A box to tick marks a row for a bulk action, if the row has any other way in.
    controls = [node for node in controls if node.type != "checkbox"] or controls
    for pattern in (None, SAYS[Purpose.APPLY], OPENS_ROW, ONE_MORE):
        for node in controls:
            if says_only(name_of(node), pattern) if pattern else node.type == "radio":
                return node
    # Words that we do not know are pressed only where the row has nothing else to press.
    unknown = (
        controls[0] if len(controls) == 1 and (len(every) == 1 or len(name_of(controls[0])) < 6) else None
    )
    return next((node for node in around if node.clickable), unknown)


def menu_entry(controls: list[Node]) -> Node | None:
    """Of a row's open menu, the entry that leads to its discounts."""
    entries = [node for node in controls if is_harmless(node) and _in_menu(node)]
    fitting = (
        n for pattern in (SAYS[Purpose.APPLY], OPENS_ROW) for n in entries if says_only(name_of(n), pattern)
    )
    return next(fitting, None)


def innermost_controls(row: Node, holder: Node) -> list[Node]:
    inside = [
        node for node in row.subtree() if node.tag and node.visible == row.visible and not node.holds(holder)
    ]
    marked = [node for node in inside if node.is_control]
    loose = [
        node for node in inside if node.is_button and not any(n.holds(node) or node.holds(n) for n in marked)
    ]
    return sorted(innermost(marked) + innermost(loose), key=lambda node: node.index)


def way_by_selector(
    row: Node, holder: Node, matched: list[Node], was_named: Callable[[Node], bool | None]
) -> Node | None:
    """A row's `then` is checked like any selector: another button may have taken its place.

    `was_named` tells whether a control has the recorded name. It gives None where there is no record.
    """
    if not matched or matched[0] is row:
        return next(iter(matched), None)
    if was_named(matched[0]) is None:
        return next(filter(is_harmless, matched), None)
    same = [
        node for node in (*matched, *innermost_controls(row, holder)) if was_named(node) and is_harmless(node)
    ]
    if same:
        return same[0]
    best = way_into(row, holder)
    return next(
        (node for node in matched if best and (node.holds(best) or best.holds(node)) and best is not row),
        best,
    )


def ids_in(row: Node) -> Iterator[tuple[str, str]]:
    """The portal's own names for what the row stands for, each with where it stood."""
    for node in row.subtree():
        for name, value in node.attrs.items():
            if name.startswith("data-") or (name == "value" and not node.caption and not node.is_field):
                yield f"{name}:{node.attr('name')}", value
            elif name in ("href", "action") and not value.startswith("javascript"):
                address = urlsplit(value.replace("[", "").replace("]", ""))
                yield from ((f"query:{key}", each) for key, each in parse_qsl(address.query))
                yield from ((f"path:{i}", part) for i, part in enumerate(address.path.split("/")))
            elif name.startswith("on") or name == "href":
                arguments = re.findall(r"""'([^']*)'|"([^"]*)"|(?<=[(,\s])(\d+)(?=[),\s])""", value)
                yield from ((f"argument:{i}", "".join(each)) for i, each in enumerate(arguments))


def _is_a_row_itself(box: Node) -> bool:
    """Some grids draw each row as a table of its own."""
    if box.tag != "table" or not box.classes or box.parent is None or box.end - box.index > _MAX_ROW_NODES:
        return False
    like = sum(
        each.tag == "table" and each.classes[:1] == box.classes[:1] for each in box.parent.elements[:3]
    )
    return like > 1 and sum(node.tag == "tr" for node in box.subtree()) == 1


def _in_menu(node: Node) -> bool:
    around = " ".join(f"{each.attr('role')} {each.attr('class')}" for each in list(node.ancestors())[:3])
    return bool({"menu", "menuitem", "dropdown"} & set(words_of(around)))


def _paths(holder: Node) -> Iterator[tuple[Node, str]]:
    path = ""
    for node in holder.ancestors():
        path += f"/{node.tag}"
        yield node, path


def _can_be_row(node: Node, holder: Node) -> bool:
    if node.tag in _NEVER_ROWS or node.end - node.index > _MAX_ROW_NODES:
        return False
    if is_marked_row(node) and node.tag != "article":
        return True
    # A heading before the holder belongs to the list, unless it is the card's own.
    titled = any(is_heading(each) and each.end <= holder.index for each in node.subtree())
    return not titled or _is_item(node)


def _is_item(node: Node) -> bool:
    last_words = {words[-1] for name in node.classes if (words := words_of(name))}
    return node.clickable or node.tag == "label" or bool(last_words & _ROW_CLASSES)
