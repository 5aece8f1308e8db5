"""Rows and lines that are not plainly ours, and not plainly anything else. One may be our discount, newly written."""

import re
from collections.abc import Iterator, Sequence

from domain import messages
from domain.givers import may_be_account
from domain.labels import PIECE, is_label, squeeze, token, whole
from domain.plate import plates_in
from domain.stamps import has_stamp, without_stamps
from tools.matching.coupons import is_on_offer
from tools.matching.dom import Node, View
from tools.matching.fingerprint import heading_of
from tools.matching.history import EARLIER, ON_HAND, Sought, is_an_entry, is_cancelled, shows_coupon
from tools.matching.purpose import COUPONS

_NAMES_NOBODY = messages.words(
    r"\d+[원매장개건분]?|할인권?|쿠폰|주차권?|정상|(적용|등록|사용)?(완료|됨|중)?|무료|웹|관리|active|applied|free|ok|x\d*"
)
_DURATION = re.compile(r"[1-9][\d,]*\s?(분|시간|min|hour)")
_OUR_MARK = re.compile(r"(?<![a-z])(mine|own|ours)(?![a-z])")
_GIVEN = re.compile(r"(?<!0[매장개건])(?<!0[매장개건] )(?<!미)(적용|사용)\s?(중|됨)(?![가-힣])")
_LINE = 16  # In nodes.


def doubtful_rows(rows: Sequence[Node], sought: Sought, view: View) -> Iterator[Node]:
    """Of a list with no live row of ours: those that name neither another coupon nor another giver."""
    for row in rows:
        said = _all_said(row)
        if not is_an_entry(row) or _is_elsewhere(row, sought):
            continue
        is_by_us = sought.ours is not None and _may_be_by_us(row, said, sought, view)
        holds_label = squeeze(sought.label) in squeeze(said)
        tells_of_one = holds_label or has_stamp(said) or _DURATION.search(said)
        is_unsigned = tells_of_one and (sought.ours is None or not _other_words(row, sought))
        is_joined = squeeze(f"{sought.label}{sought.ours}") in squeeze(said)
        runs_together = is_joined and not whole(sought.label).search(said)
        if (is_by_us or is_unsigned or runs_together) and not _is_another_coupon(row, said, sought):
            yield row


def stray_mentions(view: View, box: Node, rows: Sequence[Node], sought: Sought) -> Iterator[Node]:
    """Our coupon outside the rows: elsewhere in the list, or anywhere, even hidden, together with our account."""
    letters, listed = squeeze(sought.label), set(rows)
    for holder, text in view.texts:
        if letters not in "".join(text.casefold().split()) or not listed.isdisjoint(holder.ancestors()):
            continue
        line = [holder, *(each for each in holder.ancestors() if each.end - each.index <= _LINE)][-1]
        if holder.visible and not rows and _is_marked_as_given(holder, sought):
            yield holder
        is_signed = sought.ours is not None and may_be_account(line.text, sought.ours)
        if (is_signed or (holder.visible and holder.tag != "option" and box.holds(holder))) and not (
            _is_elsewhere(line, sought)
            or holder.closest("label")
            or (is_on_offer(line, holder) and not has_stamp(line.text))
            or ON_HAND.search(line.text)
            or _is_another_coupon(holder, text, sought)
        ):
            yield line


def _is_marked_as_given(offer: Node, sought: Sought) -> bool:
    row = offer.closest("tr", "li") or offer.closest("label") or offer
    is_marked = row.end - row.index <= _LINE and _GIVEN.search(row.text) and not _is_elsewhere(row, sought)
    return bool(is_marked) and is_label(offer.text, sought.label)


def _all_said(row: Node) -> str:
    """Also in its fields and tooltips, and in attributes that a style can draw."""
    parts = [row.text]
    for node in row.subtree():
        parts += [node.data] if node.is_field else []
        shown = ("title", "aria-label") if node.text else ("title", "aria-label", "data-")
        parts += [
            value for name, value in node.attrs.items() if name.startswith(shown) and not node.is_control
        ]
    return " ".join(parts)


def _is_elsewhere(row: Node, sought: Sought) -> bool:
    """Another car's, an earlier visit's, or taken back."""
    plates = plates_in(row.text)
    is_earlier = not row.visible and EARLIER.search(heading_of(row))
    return bool((plates and sought.plate not in plates) or is_earlier or is_cancelled(row, sought))


def _may_be_by_us(row: Node, said: str, sought: Sought, view: View) -> bool:
    assert sought.ours
    if may_be_account(said, sought.ours) or _OUR_MARK.search(row.attr("class")):
        return True
    return not _other_words(row, sought).isdisjoint(_names_in_header(view, sought.ours))


def _other_words(row: Node, sought: Sought) -> set[str]:
    """What is left of a row without our coupon, times and numbers. A giver's name would be here."""
    rest = without_stamps(whole(sought.label).sub(" ", row.prose)).casefold()
    words = set(re.findall(r"[^\W_]+", rest)) - {*(sought.usual_words or ())}
    return {word for word in words if not _NAMES_NOBODY.fullmatch(word)}


def _names_in_header(view: View, account: str) -> set[str]:
    """Where a page says who is logged in, it may give the store's name, which a list can show for the account."""
    beside = [
        node for node, text in view.texts if token(account).search(text) and not node.closest("tr", "li")
    ]
    lines = [node.parent if node.parent and len(node.parent.text) < 40 else node for node in beside]
    lines += [node for node in view.elements if node.tag == "header" and len(node.prose) < 80]
    words = re.findall(r"[^\W_]{3,}", " ".join(line.prose for line in lines if not has_stamp(line.prose)))
    return {word.casefold() for word in words if not COUPONS.search(word)}


def _is_another_coupon(row: Node, said: str, sought: Sought) -> bool:
    if whole(sought.label).search(row.text):
        return not shows_coupon(row, sought)
    # An offer's recorded name can hold its price too, which a row leaves out.
    cells = {squeeze(cell) for phrase in row.phrases(controls=False) for cell in phrase.split(PIECE)}
    names = [
        cell for cell in cells if len(cell) > 2 and not cell.isdecimal() and cell not in squeeze(sought.label)
    ]
    return any(
        whole(label).search(said) or squeeze(label).startswith(tuple(names)) for label in sought.other_labels
    )
