"""What stands around a list and says that it is not whole: a pager, a fold, a filter, a count or a note."""

import re
from collections.abc import Sequence
from itertools import takewhile

from domain import messages
from domain.labels import whole
from domain.plate import plates_in
from domain.stamps import stamps_in
from tools.matching.dom import CHECKED, Node
from tools.matching.fingerprint import is_heading, label_of, name_of
from tools.matching.history import Sought, holds_more_than_a_list, is_an_entry
from tools.matching.openers import is_open
from tools.matching.purpose import CLOSE, COUPON_GROUP, HARMFUL, HISTORY, NEXT_PAGE
from tools.matching.rows import innermost

_SHOWS_MORE = messages.words(
    rf"{HISTORY.pattern}|{NEXT_PAGE.pattern}|{COUPON_GROUP.pattern}|조회|불러|새로 고침|갱신|보기|자세히|펼치|적용분|포함"
    r"|[↻⟳▸▶►⌄]|^\+?\d+$|^(전체|all)$|\b(load|reload|refresh|show|view|expand|more|include)\b"
)
_EVERYTHING = messages.words(r"전체|모두|\ball\b")
_NARROWS = messages.words(r"만 (보기|표시)|숨기|제외|\b(only|hide|exclude)\b")
_ORDER = messages.words(r"순$|정렬|\b(sort|newest|oldest|latest|recent)\b|^\W*(\d|$)")
_CANCELLED_ONES = messages.words(r"취소|cancel|void")
_COUNT = re.compile(r"(\d+)\s?(?:건|records?|items?|entries)|^\d\s?/\s?(\d)$")
_IN_BRACKETS = re.compile(r"[(\[](\d+)[)\]]")
_TOTAL = messages.words(
    r"(할인 (합계|총액|금액)|총 할인 (금액|시간)?|total discounts?|discount total)\W{0,4}(?P<figure>\d[\d,]*)"
)
_NOT_SHOWN_HERE = messages.words(
    r"권한|(익일|다음 날|내일).{0,15}(표시|반영)|(?<!여기)(?<!이곳)에(서|서만)? (표시|반영)|(제공|표시|조회|반영)[하되]지 않|만 (표시|조회)"
    r"|\b(permission|not authori[sz]ed|not (shown|listed|included))\b"
)
# A banner can say these of anything, so they count only where it speaks of the history.
_GONE = messages.words(
    rf"{_NOT_SHOWN_HERE.pattern}|앱에서|종료되|중단|이[전동](되|했|하였)|옮[겨겼]|(?<!여기)(?<!이곳)에서만? (확인|조회)"
    r"|\b(in the app|tomorrow|no longer|moved)\b"
)
_OF_CARS = messages.words(r"입차|출차|차량|검색|오늘|\b(cars?|vehicles?|today)\b")
_APART = re.compile(r"banner|promo|advert|footer|toast|ticker", re.IGNORECASE)
_OF_HISTORY = messages.words(r"내역|이력|(적용|등록)된 할인|\bhistory\b|applied discounts")
_HEADING_REACH, _BEFORE, _AFTER = 40, 8, 16  # In nodes.


class Surroundings:
    def __init__(self, place: Node, rows: Sequence[Node]) -> None:
        self.rows = rows
        table, own = place.closest("table", "ul", "ol"), rows[0].parent if rows else None
        self.box = box = table if table and not holds_more_than_a_list(table) else own or place
        start = _start_of_section(box)
        section = [node for node in box.pane.nodes[start : box.end] if node.visible]
        self._title = next((node for node in section if is_heading(node) and HISTORY.search(node.text)), None)
        after = takewhile(_continues_section, box.pane.nodes[box.end : box.end + _AFTER])
        listed = {row for row in rows if row.prose}
        self._nodes = [
            node for node in (*section, *after) if node.visible and listed.isdisjoint(node.ancestors())
        ]
        self._texts = [node for node in self._nodes if not node.tag and node.text]

    @property
    def rows_shown(self) -> int:
        """Also those that the baseline's selector passes over, such as other stores'."""
        lines = [node for node in self.box.subtree() if node.visible and node.tag in ("tr", "li")]
        return max(
            sum(bool(row.prose) and is_an_entry(row) for row in each)
            for each in (self.rows, innermost(lines))
        )

    def openers(self) -> list[Node]:
        """Harmless controls that may bring more of the list."""
        controls = [node for node in self._nodes if node.is_button and not node.is_choice]
        # A number before the list is no pager, nor is one of a keypad.
        numbers = [node for node in controls if name_of(node).removeprefix("+").isdecimal()]
        is_keypad = any(name_of(node) == "0" for node in numbers)
        others = {node for node in numbers if is_keypad or node.index < self.box.index}
        return [node for node in innermost(controls) if node not in others and _may_show_more(node)]

    def filter(self, sought: Sought) -> Node | None:
        """One that is set to leave something out."""
        fields = (node for node in self._nodes if node.tag == "input" and not self.box.holds(node))
        days = {
            node: stamp for node in fields for stamp in stamps_in(node.data, sought.now) if not stamp.clock
        }
        if days and all(stamp.start.date() < sought.now.date() for stamp in days.values()):
            return next(iter(days))
        return next(
            (node for node in self._nodes if _hides_some(node) or self._selects_some(node, sought)), None
        )

    def count(self) -> int | None:
        """The most rows, or pages, that it says there are."""
        counts = [
            found
            for node in self._texts
            if (found := _COUNT.search(node.text)) and not _OF_CARS.search(node.text)
        ]
        counts += _IN_BRACKETS.finditer(self._title.text if self._title else "")
        return max((int(found[found.lastindex or 0]) for found in counts), default=None)

    def note(self, lines: Sequence[str]) -> str | None:
        """Words, here or among the page's `lines`, that the history is elsewhere, later, or not for us."""
        near = [node.text for node in self._texts if node.parent and not node.parent.is_button]
        near += [
            row.text for row in self.rows if len(self.rows) <= 2 and messages.NOTHING_HERE.search(row.text)
        ]
        anywhere = (line for line in lines if _OF_HISTORY.search(line) and _GONE.search(line))
        return next(filter(_NOT_SHOWN_HERE.search, near), None) or next(anywhere, None)

    def _selects_some(self, node: Node, sought: Sought) -> bool:
        """A drop-down under the list's own heading is a filter. Elsewhere, only one that offers "all" is."""
        if node.tag != "select" or _EVERYTHING.match(node.caption) or _ORDER.search(node.caption):
            return False
        options = [each.text for each in node.subtree() if each.tag == "option"]
        offers_coupon = any(map(whole(sought.label).search, options))
        is_above = (
            self._title is not None and self._title.index < node.index < self.box.end and not offers_coupon
        )
        return is_above or any(map(_EVERYTHING.match, options))


def total_in(lines: Sequence[str]) -> int | None:
    """The amount or the minutes that the page says have been taken off."""
    totals = (int(found["figure"].replace(",", "")) for found in map(_TOTAL.search, lines) if found)
    return max(totals, default=None)


def _start_of_section(box: Node) -> int:
    """The index of the list's own heading, or else of a place just before the list."""
    earlier = box.pane.nodes[max(box.index - _HEADING_REACH, 0) : box.index]
    heading = next((each for each in reversed(earlier) if each.visible and is_heading(each)), None)
    if heading and (HISTORY.search(heading.text) or box.index - heading.index <= _BEFORE):
        return heading.index
    return max(box.index - _BEFORE, 0)


def _continues_section(node: Node) -> bool:
    is_apart = node.tag in ("form", "footer", "aside") or _APART.search(
        f"{node.attr('class')} {node.attr('id')}"
    )
    return not (is_apart or is_heading(node))


def _may_show_more(control: Node) -> bool:
    name = name_of(control)
    is_current = is_open(control) or "true" in (control.attr("aria-selected"), control.attr("aria-pressed"))
    is_idle = is_current or any(each.disabled for each in list(control.ancestors())[:2])
    is_other = (
        HARMFUL.search(_EVERYTHING.sub("", name))
        or (CLOSE.search(name) and "포함" not in name)
        or plates_in(name)
    )
    says_so = _SHOWS_MORE.search(name) or control.attr("aria-expanded") == "false"
    return bool(says_so) and not (is_idle or is_other or control.closest("th", "thead"))


def _hides_some(node: Node) -> bool:
    if not (node.type == "checkbox" and node.flags & CHECKED):
        return False
    return bool(_NARROWS.search(label := label_of(node))) and not _CANCELLED_ONES.search(label)
