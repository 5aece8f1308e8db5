"""The cars that a search lists, and the one that is selected."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from baselines.recorded import Fingerprint
from domain import messages
from domain.plate import plates_in
from domain.stamps import has_stamp, stamps_in
from domain.visits import Visit
from tools.matching.controls import overlap, text_likeness
from tools.matching.dom import Node, View
from tools.matching.fingerprint import Generalize, heading_of, is_heading, label_of, setting_words
from tools.matching.rows import is_marked_row, lists_of, rows_around, way_into

_FOUR_DIGITS = re.compile(r"\d{3}")
_SELECTED = messages.words(
    r"선택|차번|차량 (번호|정보)|현재|\b(selected|current|chosen|detail|plate|vehicle|car)\b"
)
_ASIDE = messages.words(r"최근|즐겨|예시|예\)|\b(recent|favou?rite|example|e\.g)")
_ENTERED = messages.words(r"입차|\b(entry|entered|arriv\w*|since|in at)\b")


@dataclass(frozen=True)
class CarRow:
    row: Node
    plate: str

    @property
    def holder(self) -> Node:
        """The innermost element that shows the plate."""
        inside = [n for n in self.row.subtree() if n.tag and n.visible == self.row.visible and n.tag != "img"]
        return next((n for n in reversed(inside) if self.plate in plates_shown(n)), self.row)

    def visit(self, now: datetime) -> Visit:
        left = any(
            messages.LEFT_STATUS.fullmatch(piece.strip())
            for phrase in self.row.phrases(controls=False)
            for piece in phrase.replace(self.plate, "\x1f").split("\x1f")
        )
        return Visit(self.plate, next(iter(stamps_in(self.row.text, now)), None), left)


def plates_shown(node: Node) -> list[str]:
    if node.is_field:
        return plates_in(node.data)
    phrases = node.phrases()
    found = [plate for phrase in phrases for plate in plates_in(phrase)] or plates_in(" ".join(phrases))
    return list(dict.fromkeys(found))


def plate_holders(view: View) -> dict[Node, str]:
    holders = {}
    for node, text in view.texts:
        if not _FOUR_DIGITS.search(text) or (node.tag == "img" and not plates_in(text)):
            continue
        for each in list(node.ancestors())[:3]:
            if each.end - each.index < 16 and (plates := plates_shown(each)):
                digits = plates[0][-3:]
                if len(plates) == 1 and digits in text:
                    holders[each] = plates[0]
                break
    return holders


def car_rows(rows: Sequence[Node]) -> list[CarRow] | None:
    """A selector's matches as cars. None if they are not one car each."""
    shown = [(row, plates_shown(row)) for row in rows]
    if any(len(plates) > 1 for _, plates in shown):
        return None
    return [CarRow(row, plates[0]) for row, plates in shown if plates]


def find_car_list(view: View, plate: str, before: View, *, hidden: bool = False) -> list[CarRow]:
    """The list that the search brought, by its plates."""
    holders = {node: each for node, each in plate_holders(view).items() if node.in_sight != hidden}
    rows = rows_around(holders, lambda node: _is_choosable(node, holders))
    plates = {row: holders[holder] for holder, row in rows.items()}
    lists = [[CarRow(row, plates[row]) for row in group] for group in lists_of(plates)]
    lists = [cars for cars in lists if _is_list(cars)]

    def merit(cars: list[CarRow]) -> tuple[bool, ...]:
        first = cars[0].row
        return (
            not _ASIDE.search(f"{heading_of(first)} {' '.join(setting_words(first))}"),
            any(car.plate == plate for car in cars),
            all(car.plate[-4:] == plate[-4:] for car in cars),
            not before.showed(first),
            has_stamp(first.text),
            len(cars) > 1,
        )

    return max(lists, key=merit, default=[])


def find_selected_car(
    view: View,
    listed: Sequence[Node],
    before: View | None,
    recorded: Fingerprint | None,
    generalize: Generalize,
) -> Node | None:
    """Where the page names its car. A plate in the list, or one that stood there `before` the pick, proves nothing."""
    holders = [node for node in plate_holders(view) if node.visible]
    holders += [node for node in view.fields if node.visible and _is_display(node) and plates_shown(node)]
    rows = set(listed)
    outside = [node for node in holders if rows.isdisjoint(node.ancestors()) and node.tag != "option"]
    fresh = [node for node in outside if not (before and before.showed(node) and not node.is_field)]

    def merit(node: Node) -> float:
        around = _around(node)
        score = 2.0 * bool(_SELECTED.search(around)) + is_heading(node) - 4 * bool(_ASIDE.search(around))
        score -= 2 * bool(node.closest("nav", "aside") or (node.tag == "td" and _in_data_table(node))) + (
            node.tag == "img"
        )
        if recorded:
            score += 2 * overlap(recorded.hints.split(), setting_words(node)) + 0.5 * (
                node.tag == recorded.tag
            )
            score += text_likeness(recorded.section, generalize(heading_of(node)))
        return score

    ranked = sorted(fresh, key=merit, reverse=True)
    if not ranked or _ASIDE.search(_around(ranked[0])):
        return None
    close = [node for node in ranked if merit(node) > merit(ranked[0]) - 1]
    return ranked[0] if len({plates_shown(node)[0] for node in close}) == 1 else None


def visit_on_page(car: Node, now: datetime) -> Visit:
    """For a search that lands straight on the car."""
    for box in list(car.ancestors())[:5]:
        if box.end - box.index > 80:
            break
        if found := _ENTERED.search(text := box.prose):
            stamps = stamps_in(text[found.end() : found.end() + 45], now)
            return Visit(plates_shown(car)[0], next(iter(stamps), None))
    return Visit(plates_shown(car)[0])


def _around(node: Node) -> str:
    return f"{label_of(node)} {heading_of(node)} {' '.join(setting_words(node)[:6])} {node.text}"


def _is_choosable(node: Node, holders: dict[Node, str]) -> bool:
    holder = next((each for each in node.subtree() if each in holders), node)
    return node.tag == "option" or (
        way_into(node, holder) is not None and (node is not holder or not is_marked_row(node.parent or node))
    )


def _is_list(cars: list[CarRow]) -> bool:
    """A car's own page shows a plate too, but not as something to choose."""
    row, holder = cars[0].row, cars[0].holder
    if is_heading(holder) and not row.clickable and len(cars) == 1 and row.end - row.index > 40:
        return False
    if row.closest("nav") or "breadcrumb" in " ".join(setting_words(row)):
        return False
    return (
        len(cars) > 1
        or row.tag == "option"
        or way_into(row, holder) is not None
        or (row.tag == "tr" and _in_data_table(holder))
    )


def _in_data_table(node: Node) -> bool:
    row = node.closest("tr")
    return row is not None and len(row.elements) > 1 and not any(cell.tag == "th" for cell in row.elements)


def _is_display(field: Node) -> bool:
    return "readonly" in field.attrs or field.disabled
