"""Finds among a person's gestures the car, the coupon, the write, and the list that shows the discount."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from domain import messages
from domain.labels import PIECE, is_label, tidy, whole, without_stock
from domain.plate import plates_in
from tools.call_purpose import seems_read, seems_write
from tools.matching.cars import find_car_list, find_selected_car, plate_holders, plates_shown
from tools.matching.coupons import name_on
from tools.matching.dom import Node, View
from tools.matching.fingerprint import is_heading
from tools.matching.history import Sought, find_rows
from tools.matching.purpose import CLOSE, NO, OPENS_ROW, SAYS, YES, Purpose
from tools.matching.rows import is_marked_row
from tools.recording.gestures import Gesture
from tools.recording.values import COUPON_LIKE

_MAX_ROW_NODES = 80
_VERBS = (SAYS[Purpose.APPLY], SAYS[Purpose.SEARCH], OPENS_ROW, YES, NO, CLOSE)


@dataclass(frozen=True)
class Pick:
    gesture: Gesture
    row: Node
    rows: list[Node]
    shown: str  # The plate, or the coupon's label.


@dataclass(frozen=True)
class History:
    after: Gesture  # The first after which the new discount was on the screen.
    view: View
    rows: list[Node]


def car_pick(gesture: Gesture, digits: str) -> Pick | None:
    if gesture.kind not in ("click", "select"):
        return None
    around = (node for node in gesture.node.ancestors() if node.end - node.index < _MAX_ROW_NODES)
    plates = next(filter(None, map(plates_shown, around)), [])
    if len(plates) != 1 or not plates[0].endswith(digits):
        return None
    cars = find_car_list(gesture.view, plates[0], View([]), hidden=gesture.kind == "select")
    row = next((car.row for car in cars if car.row.holds(gesture.node)), None)
    if row is None or (len(cars) == 1 and _is_cars_page(row, gesture.node)):
        return None
    return Pick(gesture, row, [car.row for car in cars], plates[0])


def shows_car(view: View, digits: str) -> bool:
    return any(node.visible and plate.endswith(digits) for node, plate in plate_holders(view).items())


def selected_car(view: View, digits: str, pick: Pick | None) -> Node | None:
    listed = [again for row in (pick.rows if pick else ()) if (again := view.again(row))]
    if pick and not listed and len(cars := find_car_list(view, pick.shown, View([]))) == len(pick.rows) > 1:
        listed = [car.row for car in cars]
    car = find_selected_car(view, listed, None, None, str)
    return car if car and plates_shown(car)[0].endswith(digits) else None


def coupon_pick(
    gestures: Sequence[Gesture], digits: str, username: str, label: str | None
) -> tuple[Pick, History | None] | None:
    """The choice whose name then came up in the car's discounts, or else the last that looks like a coupon."""
    likely, car_shown = None, False
    for index, gesture in enumerate(gestures):
        car_shown = car_shown or shows_car(gesture.view, digits)
        for box, name in _named_around(gesture) if car_shown else ():
            if label and not is_label(name, label):
                continue
            pick = Pick(gesture, *_list_around(box), name)
            if history := _history_after(gestures[index:], name, digits, username):
                return pick, history
            if label or (COUPON_LIKE.search(name) and len(pick.rows) > 1):
                likely = pick
                break
    return (likely, None) if likely else None


def choice_like(coupon: Pick, gesture: Gesture) -> Pick | None:
    """The gesture as a choice from the same list of coupons."""
    if gesture is coupon.gesture:
        return coupon
    labels = {coupon.shown, *other_labels(coupon)}
    for box, name in _named_around(gesture):
        row, rows = _list_around(box)
        if name in labels and (_make(row), len(rows)) == (_make(coupon.row), len(coupon.rows)):
            return Pick(gesture, row, rows, name)
    return None


def committing(gestures: Sequence[Gesture]) -> Gesture:
    """Of those from the coupon's choice on, the one that wrote."""
    presses = []
    for gesture in gestures:
        presses += [] if gesture.is_typing else [gesture]
        if gesture.calls and _reports_success(gesture):
            break
    calls = [(each, call) for each in presses for call in each.calls]
    writes = [each for each, call in calls if seems_write(call) and not _opens_a_page(call.method, each)]
    posts = [each for each, call in calls if call.method != "GET" and not seems_read(call)]
    return next(reversed([each for each in presses if each in writes + posts]), None) or (
        calls[-1][0] if calls else presses[-1]
    )


def other_labels(pick: Pick) -> list[str]:
    rows = [row for row in pick.rows if row is not pick.row and row.attrs.get("value", "x")]
    place = _names(pick.row).index(pick.shown) if pick.shown in _names(pick.row) else 0
    names = [name for row in rows for name in _names(row)[place : place + 1]]
    return [name for name in dict.fromkeys(names) if name != pick.shown]


def _opens_a_page(method: str, gesture: Gesture) -> bool:
    return method == "GET" and bool(CLOSE.search(gesture.node.text))


def _reports_success(gesture: Gesture) -> bool:
    before = set(gesture.view.lines)
    lines = [line for view in gesture.after.values() for line in view.lines if line not in before]
    said = [text for text in (*gesture.alerts, *lines) if not messages.QUESTION.search(text)]
    return any(map(messages.SUCCESS.search, said))


def _history_after(gestures: Sequence[Gesture], label: str, digits: str, username: str) -> History | None:
    def listed(view: View) -> list[Node]:
        plate = next((each for line in view.lines for each in plates_in(line) if each.endswith(digits)), "")
        car = find_selected_car(view, [], None, None, str)
        plate = plates_shown(car)[0] if car else plate
        sought = Sought(label, [], username or None, None, plate, [username], None, datetime.now(UTC))
        lists = find_rows(view, sought)
        return next((rows for rows in lists if all(_is_record(row, label) for row in rows)), [])

    had = len(listed(gestures[0].view))
    called = False
    for gesture in gestures:
        called |= bool(gesture.calls)
        for view in gesture.after.values() if called else ():
            if len(rows := listed(view)) > had:
                return History(gesture, view, rows)
    return None


def _is_record(row: Node, label: str) -> bool:
    """A question or a result names the coupon too, and so does a form beside a clock."""
    if messages.QUESTION.search(row.prose) or "습니다" in row.prose:
        return False
    return is_marked_row(row) or (
        bool(whole(label).search(row.prose)) and not any(n.is_field for n in row.subtree())
    )


def _named_around(gesture: Gesture) -> Iterator[tuple[Node, str]]:
    """The nearest words that say more than "apply"."""
    if gesture.kind in ("click", "select"):
        for box in gesture.node.ancestors():
            if box.end - box.index > _MAX_ROW_NODES or plates_in(box.text):
                return
            if names := _names(box):
                yield from ((box, name) for name in names)
                return


def _names(box: Node) -> list[str]:
    phrases = [phrase.replace(PIECE, " ") for phrase in box.phrases()]
    pieces = [piece for phrase in box.phrases() for piece in phrase.split(PIECE)]
    texts = [name_on(box), *phrases, *pieces] if len(phrases) == 1 else [*phrases, *pieces, name_on(box)]
    names = dict.fromkeys(without_stock(tidy(text)) for text in texts)
    return [name for name in names if re.search(r"[^\W\d]", name) and len(name) <= 60 and not is_verb(name)]


def is_verb(name: str) -> bool:
    return any(verb.fullmatch(name.removesuffix("하기")) for verb in _VERBS)


def _is_cars_page(box: Node, clicked: Node) -> bool:
    """It shows one plate too, but more than a row does."""
    if plates_shown(clicked):
        return False
    inside = box.subtree()
    titled = not is_marked_row(box) and any(is_heading(node) and plates_shown(node) for node in inside)
    crowded = sum(node.is_control for node in inside) > 3 or any(node.is_field for node in inside)
    return crowded or (titled and not box.clickable and not OPENS_ROW.search(clicked.text))


def _list_around(box: Node) -> tuple[Node, list[Node]]:
    """The nearest element that stands among others of its make, and those."""
    for row in list(box.ancestors())[:5]:
        alike = [each for each in (row.parent.elements if row.parent else []) if _make(each) == _make(row)]
        alike = [each for each in alike if _names(each)]
        if len(alike) > 1 and (row.tag != "td" or row.clickable or row.elements):
            if row.tag == "td" and (table := row.closest("table")):
                alike = [each for each in table.subtree() if _make(each) == _make(row) and _names(each)]
            return row, alike
        if row.tag in ("tr", "li") and row.end - row.index < 20:
            return row, [row]
    return box, [box]


def _make(node: Node) -> tuple[str, ...]:
    return (
        node.tag,
        node.type,
        *(() if node.tag in ("tr", "li") else (each.tag for each in node.elements[:1])),
    )
