"""The car's discounts as the page lists them, and the proof that an empty list is empty."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

from baselines.recorded import Fingerprint
from domain import messages
from domain.errors import Stop
from domain.history import Row
from domain.labels import PIECE, qualifies, showing, squeeze, tidy, token, whole
from domain.outcome import Reason
from domain.plate import plates_in
from domain.stamps import has_stamp, stamps_in, without_stamps
from tools.matching.controls import overlap, text_likeness
from tools.matching.coupons import is_on_offer
from tools.matching.dom import STRUCK, Node, View
from tools.matching.fingerprint import Generalize, heading_of, is_heading, label_of, list_print, setting_words
from tools.matching.openers import openers
from tools.matching.purpose import COUPONS, HISTORY, SAYS, Purpose
from tools.matching.rows import holders_of, lists_of, rows_around

_CANCELLED_MARK = re.compile(
    r"(?<![a-z])(cancel(l?ed)?|void(ed)?|deleted|revoked|removed|inactive|struck)(?![a-z])", re.I
)
_SEPARATOR = re.compile(r"\s[-–—/]\s|[·•|,;]|(?<!\d):|\b[A-Za-z]{1,10}[-_][\w-]*\d[\w-]*")
_FILLER = re.compile(r"\d+원?|원|할인|할인권|쿠폰|정상|완료|사용|메모|by|at|on|memo|active|ok|[a-z]+\d+|\+")
EARLIER = messages.words(
    r"지난|이전|과거|취소|최근|다른 차량|전체|오늘|\b(previous|past|earlier|recent|other|today)"
)
ON_HAND = messages.words(
    r"유료|무료|가능|보유|잔여|남은|선택|담[은긴]|즐겨|\b(available|left|selected|cart|basket)\b"
)
_BARE_NO_HISTORY = messages.words(
    r"(아직 )?((적용|등록|사용|지급|발급|발행|부여|지원|감면)[된한]? )?(내역|이력|기록)[이은]? (아직 )?없\w*\.?|no (history|activity)( yet)?\.?"
)
_OTHER_RECORDS = messages.words(r"(결제|입출차|출입|단속|충전|구매) (내역|이력|기록)|\bpayments?\b")
_GIVER = messages.words(r"등록자|처리자|발급자|점포|매장|업체|입주사|계정|\b(store|shop|by|account|user)\b")
_GIVEN = messages.words(rf"{COUPONS.pattern}|항목|권종")
_BOXES = ("div", "section", "ul", "ol", "dl", "table")
_SMALL_BOX = 40  # In nodes.
LOADING = messages.words(r"불러오는 중|로딩|조회 중|처리 중|잠시만|\bloading\b|please wait")


@dataclass(frozen=True)
class Sought:
    """What makes a row one of ours."""

    label: str
    other_labels: Sequence[str]
    ours: str | None
    cancelled: str | None
    plate: str
    known: Sequence[str]  # Values that may stand beside the label: the account's name, the ticket's id.
    usual_words: (
        Sequence[str] | None
    )  # Those that stood in a live row of the healthy site. None while capturing.
    now: datetime

    def is_ours(self, row: Node) -> bool:
        return self.ours is None or any(token(self.ours).search(phrase) for phrase in row.phrases())


def live_rows(rows: Sequence[Node], sought: Sought) -> list[Row]:
    found = []
    for row in rows:
        plates = plates_in(row.text)
        if (plates and sought.plate not in plates) or not sought.is_ours(row) or is_cancelled(row, sought):
            continue
        if shows_coupon(row, sought):
            text = tidy(whole(sought.label).sub(" ", row.prose))
            found.append(Row(text, next(iter(stamps_in(row.text, sought.now)), None)))
    return found


def words_beside(row: Node, sought: Sought) -> set[str]:
    """What `capture` keeps of a live row, so that the same words never count against one."""
    shown = showing(_fields(row, sought), sought.label, known=sought.known)
    return {*(shown.extras if shown else ()), *_status_words(row)}


def is_an_entry(row: Node) -> bool:
    """As against the list's header, or its word that there is none."""
    is_header = bool(row.elements) and all(cell.tag == "th" for cell in row.elements)
    return not (is_header or (messages.NOTHING_HERE.search(row.text) and not has_stamp(row.text)))


def is_loading(place: Node) -> bool:
    return len(place.text) < 40 and bool(LOADING.search(place.text))


def is_one_each(rows: Sequence[Node], label: str) -> bool:
    """False where a selector now matches the whole list."""
    return all(len(whole(label).findall(row.prose)) < 2 or row.tag in ("tr", "li") for row in rows)


def is_of_something_else(heading: str) -> bool:
    return bool(_OTHER_RECORDS.search(heading)) and not COUPONS.search(heading)


def seems_history(node: Node, recorded: Fingerprint | None, generalize: Generalize) -> bool:
    seen = list_print(node, generalize)
    is_as_recorded = recorded is not None and seen.section == recorded.section
    if (EARLIER.search(seen.section) or is_of_something_else(seen.section)) and not is_as_recorded:
        return False
    if HISTORY.search(f"{seen.section} {seen.hints}") or _heads_history(seen.label):
        return True
    return recorded is not None and (
        (text_likeness(recorded.section, seen.section) > 0.7 and not COUPONS.fullmatch(seen.section))
        or text_likeness(recorded.label, seen.label) > 0.7
        or (bool(recorded.label) and overlap(recorded.label.split(), seen.label.split()) > 0.6)
    )


def find_rows(
    view: View, sought: Sought, is_history: set[Node] | None = None, *, hidden: bool = False
) -> list[list[Node]]:
    """Lists of rows that tell of a discount given, rather than offer one. The likeliest first."""
    labels = sorted([*sought.other_labels, sought.label], key=len)
    holders = {node: label for label in labels for node in holders_of(view, label) if node.visible != hidden}

    def is_complete(node: Node) -> bool:
        return has_stamp(node.text) or (sought.ours is not None and sought.is_ours(node))

    def tells_of_one(row: Node, holder: Node) -> bool:
        if (
            row.tag == "option"
            or EARLIER.search(heading_of(row))
            or set(plates_in(row.text)) - {sought.plate}
        ):
            return False
        if is_history and not is_history.isdisjoint(row.ancestors()):
            return True
        timed = any(stamp.clock for stamp in stamps_in(row.text, sought.now))
        if timed or (sought.ours is not None and sought.is_ours(row)):
            return not holder.is_control
        return bool(HISTORY.search(f"{heading_of(row)} {' '.join(setting_words(row))}")) and not is_on_offer(
            row, holder
        )

    rows = rows_around(holders, is_complete)
    lists = lists_of(row for holder, row in rows.items() if tells_of_one(row, holder))

    def merit(rows: list[Node]) -> tuple[bool, bool, bool, int]:
        named = HISTORY.search(f"{heading_of(rows[0])} {' '.join(setting_words(rows[0]))}")
        return any(map(sought.is_ours, rows)), bool(named), has_stamp(rows[0].text), len(rows)

    return sorted(lists, key=merit, reverse=True)


def find_empty_list(view: View, recorded: Fingerprint | None, generalize: Generalize) -> Node | None:
    """The site's word that there is no discount, or else its list of them."""
    for box, text in view.texts:
        if box.visible and messages.NOTHING_HERE.search(text) and len(text) < 80 and not box.is_button:
            node = _place_of(text, box)
            about = f"{text} {heading_of(node) if len(text) >= 8 else label_of(node)}"
            # "No coupons" alone could be said of another list, while the history waits behind its tab.
            is_sure = HISTORY.search(about) or not openers(view, HISTORY, None, ())
            names_it = (
                COUPONS.search(about) and is_sure and not EARLIER.search(about) and not ON_HAND.search(text)
            )
            if (
                names_it
                or _BARE_NO_HISTORY.fullmatch(text.strip())
                or seems_history(node, recorded, generalize)
            ):
                return node
    for node in view.elements:
        is_list = node.tag in ("table", "ul", "ol") or node.attr("role") in ("list", "grid", "table")
        named = not node.clickable and node.tag in ("div", "section") and not node.elements and not node.text
        if node.visible and (is_list or named) and not node.closest("nav") and not _holds_other_work(node):
            own = " ".join(setting_words(node)[:3]) if named else ""
            if HISTORY.search(own) if named else seems_history(node, recorded, generalize):
                return node
    return find_blank_section(
        view, recorded, lambda text: HISTORY.search(text) and not is_of_something_else(text)
    )


def find_blank_section(
    view: View, recorded: Fingerprint | None, is_title: Callable[[str], object]
) -> Node | None:
    """The list's heading over an empty box. Over nothing at all, it counts only if the healthy site had no box."""
    for heading in view.elements:
        if not (heading.visible and is_heading(heading) and heading.parent and is_title(heading.text)):
            continue
        later = [
            each for each in heading.parent.children if each.index > heading.index and (each.tag or each.text)
        ]
        below = [
            each for each in takewhile(lambda each: not is_heading(each), later) if each.type != "hidden"
        ]
        folds = any(each.clickable for each in heading.subtree()) or EARLIER.search(heading.text)
        is_blank = all(
            each.visible and not each.text and len(each.subtree()) < 4 and each.tag in _BOXES
            for each in below
        )
        has_box = below or heading.parent.tag == "fieldset"
        if is_blank and not folds and (has_box or (recorded and recorded.beside_heading)):
            return below[0] if below else heading
    return None


def holds_more_than_a_list(box: Node) -> bool:
    return bool(plates_in(box.text)) or any(node.is_field or node.tag == "select" for node in box.subtree())


def _place_of(text: str, box: Node) -> Node:
    """Words that stand loose in a large box speak of the element before them."""
    said = next((child for child in box.children if child.data == text and not child.tag), box)
    earlier = [each for each in box.elements if each.index < said.index]
    return earlier[-1] if earlier and box.end - box.index > _SMALL_BOX else box


def _heads_history(columns: str) -> bool:
    """A coupon, and who gave it. A list of offers has a stock instead, and one of all cars has their plates."""
    is_other = SAYS[Purpose.PLATE].search(columns) or ON_HAND.search(columns)
    return bool(_GIVEN.search(columns) and _GIVER.search(columns)) and not is_other


def _holds_other_work(node: Node) -> bool:
    inside = node.subtree()[1:]
    menu = node.tag != "table" and any(each.tag == "a" or each.attr("role") == "tab" for each in inside)
    return menu or any(each.is_field or each.tag == "table" for each in inside)


def _fields(row: Node, sought: Sought) -> list[str]:
    """One line can hold the coupon, the store and the time. Here they come apart."""
    fields = []
    for phrase in row.phrases():
        kept = whole(sought.label).sub("\0", phrase)
        for value in sought.known:
            kept = token(value).sub("|", kept)
        parts = _SEPARATOR.split(without_stamps(kept).replace("  ", "|"))
        fields += [part.replace("\0", sought.label) for part in parts if part.strip()]
    return fields


def shows_coupon(row: Node, sought: Sought) -> bool:
    shown = showing(_fields(row, sought), sought.label, known=sought.known)
    if shown is None:
        return False
    letters = squeeze(sought.label)
    longer = [
        other for other in sought.other_labels if letters in squeeze(other) and letters != squeeze(other)
    ]
    if any(whole(other).search(row.text) for other in longer):
        return False
    if sought.usual_words is None:
        return not any(map(qualifies, shown.attached))
    strange = {word for word in shown.attached - {*sought.usual_words} if not _FILLER.fullmatch(word)}
    if any(map(qualifies, strange - {"무료", "free"})):
        return False
    paid = shown.marks & {"유료", "유상", "paid"} and not {"유료", "유상", "paid"} & {*sought.usual_words}
    if strange - {"무료", "free"}:
        raise Stop(
            Reason.UNCLEAR_HISTORY,
            f"The car has a discount whose name is near {sought.label}, and is not it.",
        )
    return not paid


def is_cancelled(row: Node, sought: Sought) -> bool:
    if sought.cancelled and showing(row.phrases(controls=False), sought.cancelled):
        return True
    marks = " ".join(
        value for name, value in row.attrs.items() if name in ("class", "data-status", "data-state")
    )
    struck = any(node.flags & STRUCK and whole(sought.label).search(node.text) for node in row.subtree())
    return struck or bool(_CANCELLED_MARK.search(marks) or _status_words(row) - {*(sought.usual_words or ())})


def _status_words(row: Node) -> set[str]:
    pieces = (
        piece.strip() for phrase in row.phrases(controls=False) for piece in re.split(f"[{PIECE}·|/]", phrase)
    )
    found = {piece for piece in pieces if messages.CANCELLED_STATUS.fullmatch(piece)}
    return found | set(re.findall(r"취소됨|취소 ?완료|삭제됨|[(\[]취소[)\]]|\b[Cc]ancell?ed\b", row.prose))
