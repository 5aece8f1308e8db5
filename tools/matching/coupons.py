"""The coupon on offer that has exactly the ticket's name. A near one is never taken."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from domain import messages
from domain.labels import PIECE, Showing, showing, tidy, without_stock
from domain.plate import plates_in
from tools.matching.dom import Node, View
from tools.matching.fingerprint import heading_of, name_of, setting_words
from tools.matching.purpose import HISTORY, OPENS_ROW, SAYS, Purpose
from tools.matching.rows import holders_of, is_harmless, lists_of, rows_around, way_into

_BOTH = re.compile(r"(등록|적용|apply|add)\s*([/·,&]|및|and|or)", re.IGNORECASE)
_FREE = {"무료", "free"}
_SAME_MARK = {"paid": "유료", "유상": "유료"}
_SOLD_OUT = re.compile(
    r"품절|소진|sold out|out of stock|[(\[]0[)\]]|(?<![\d,])0\s?([매장개]|left|remaining)|(잔여|재고|stock)\W*0(?!\d)",
    re.I,
)


@dataclass(frozen=True)
class Offer:
    row: Node
    holder: Node
    shown: Showing

    @property
    def marks(self) -> frozenset[str]:
        """What would make it another coupon of the same name."""
        marks = set(self.shown.marks)
        group = self.row.closest("optgroup")
        above = group.attr("label") if group else heading_of(self.row)
        if re.search(r"유료|\bpaid\b", above, re.I) and not re.search(r"무료|\bfree\b", above, re.I):
            marks.add("유료")
        return frozenset(_SAME_MARK.get(mark, mark) for mark in marks)

    def undoes(self, usual_section: str) -> bool:
        """The same names can stand again under "Replace all discounts with". "Apply / cancel" heads the usual ones."""
        heading = heading_of(self.row)
        return messages.takes_back(heading) and not (
            messages.takes_back(usual_section) or _BOTH.search(heading)
        )

    @property
    def is_under_a_warning(self) -> bool:
        """By the first line of its box. That can be mere advice, so it only tells two offers apart."""
        boxes = list(self.row.ancestors())[1:3]
        leads = (next((each for each in box.children if each.text), box) for box in boxes)
        return any(
            not each.holds(self.row) and not each.clickable and messages.takes_back(each.text)
            for each in leads
        )

    @property
    def sold_out(self) -> bool:
        return bool(_SOLD_OUT.search(self.row.text))


def offer_in(row: Node, label: str) -> Offer | None:
    """The row as an offer of this label, or of a longer one that holds it."""
    inside = [node for node in row.subtree() if node.tag and showing(node.phrases(), label)]
    if not inside or row.tag == "select":
        return None
    holder = inside[-1]
    phrases = row.phrases()
    # Words on the row's other buttons, such as 추가, do not describe the coupon.
    for control in row.subtree():
        if control.tag and control.is_button and not control.holds(holder) and (text := control.text):
            phrases = [PIECE.join(p for p in phrase.split(PIECE) if p.strip() != text) for phrase in phrases]
    shown = showing(phrases, label)
    return Offer(row, holder, shown) if shown else None


def exact_offers(offers: Sequence[Offer], recorded: Sequence[str] | None) -> list[Offer]:
    """`recorded` are the words that stood beside this coupon on the healthy site."""
    known = set(recorded or ())
    whole = [offer for offer in offers if offer.shown.attached <= known]
    if recorded is None:
        plain = [offer for offer in whole if offer.marks <= _FREE]
        return plain or whole
    same = [offer for offer in whole if offer.marks - _FREE <= known]
    return [offer for offer in same if offer.marks == known - offer.shown.attached] or same


def find_offers(view: View, label: str, other_labels: Sequence[str], history: Sequence[Node]) -> list[Offer]:
    """By what the page holds, hidden ones too. A list of discounts already given is no offer."""
    rows = _coupon_rows(view, [*other_labels, label])
    given = set(history)
    offers = []
    for holder in holders_of(view, label):
        row = rows[holder]
        if (
            given.isdisjoint(holder.ancestors())
            and is_on_offer(row, holder)
            and (offer := offer_in(row, label))
        ):
            offers.append(offer)
    return list({offer.row: offer for offer in offers}.values())


def fellow_rows(view: View, row: Node | None, labels: Sequence[str]) -> list[Node]:
    """The list that holds this row, or else the longest list of known coupons that is on offer."""
    rows = _coupon_rows(view, labels)
    lists = lists_of(each for holder, each in rows.items() if each is row or is_on_offer(each, holder))
    if row:
        return next((rows for rows in lists if row in rows), [row])
    shown = [rows for rows in lists if rows[0].visible or rows[0].tag == "option"]
    longest = max(shown, key=len, default=[])
    parents = {each.parent for each in longest}
    return [each for parent in parents if parent for each in parent.elements if each.tag == longest[0].tag]


def is_on_offer(row: Node, holder: Node) -> bool:
    if row.tag == "option":
        return True
    if HISTORY.search(heading_of(row)) and HISTORY.search(" ".join(setting_words(row))):
        return False
    if row.closest("nav") or plates_in(row.text):
        return False
    controls = [node for node in row.subtree() if node.tag and node.is_button and not node.holds(holder)]
    if controls and not any(map(is_harmless, controls)):
        return False
    # A handler on the list serves rows that have none of their own.
    return way_into(row, holder) is not None or _is_delegated(row)


def name_on(row: Node) -> str:
    """A coupon's name as a reviewer would read it."""
    pieces = [tidy(piece) for phrase in row.phrases() for piece in phrase.split(PIECE)]
    buttons = {name_of(node) for node in row.subtree() if node.tag and node is not row and node.is_button}
    verbs = {
        name
        for name in buttons
        if len(name) < 7 and (SAYS[Purpose.APPLY].match(name) or OPENS_ROW.match(name))
    }
    return without_stock(" ".join(piece for piece in pieces if piece not in verbs and not piece.isdigit()))[
        :60
    ]


def _coupon_rows(view: View, labels: Sequence[str]) -> Mapping[Node, Node]:
    holders = {node: label for label in sorted(labels, key=len) for node in holders_of(view, label)}

    def is_complete(node: Node) -> bool:
        holder = next((each for each in node.subtree() if each in holders), node)
        return node.tag == "option" or way_into(node, holder) is not None

    return rows_around(holders, is_complete)


def _is_delegated(row: Node) -> bool:
    above = list(row.ancestors())[1:4]
    marked = any(name.startswith("data-") or name == "tabindex" for name in row.attrs)
    return (marked or any(node.clickable for node in above)) and not HISTORY.search(heading_of(row))
