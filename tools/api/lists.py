"""The cars, coupons and discounts in a reply."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from baselines.api_reading import Car, Cars, Coupons, History, Rows, Source
from domain.errors import Stop
from domain.givers import may_be_account
from domain.history import Row
from domain.labels import is_label, squeeze
from domain.messages import CANCELLED_STATUS, NOTHING_HERE
from domain.outcome import Reason
from domain.plate import normalize, plates_in
from domain.stamps import Stamp, stamps_in
from domain.visits import Visit
from tools.api.reading import Item, Page, Unreadable, find, holds, items, need
from tools.job import Job

MAX_ROWS = 5000
_EPOCH = re.compile(r"([12]\d{9})(?:\d{3})?")


@dataclass(frozen=True)
class Offer:
    label: str
    item: Item
    stock: int | None
    disabled: bool


def visit_in(car: Car, scope: Page | Item, job: Job) -> Visit:
    text = find(car.plate, scope)
    if text is None:
        raise Unreadable("its reply has no plate")
    plates = set(plates_in(text))
    if not plates and isinstance(scope, Item) and job.ticket.plate in plates_in(scope.text):
        raise Unreadable("the plate has moved within its row")
    # What a camera could not read is listed as it came.
    plate = plates.pop() if len(plates) == 1 else normalize(text)
    entered = _stamp(car.entered, scope, job, "entry time") if plate == job.ticket.plate else None
    return Visit(plate, entered, holds(car.left, scope))


def listed_cars(cars: Cars, page: Page, job: Job) -> list[tuple[Visit, Item]]:
    rows = _rows(cars, page, "cars")
    # A car that the camera missed has no plate. If none has one, the list has changed.
    with_plate = [item for item in rows if find(cars.plate, item) is not None]
    return [(visit_in(cars, item, job), item) for item in with_plate or rows]


def listed_offers(coupons: Coupons, page: Page) -> list[Offer]:
    offers = [
        Offer(label, item, _number(find(coupons.stock, item)), holds(coupons.disabled, item))
        for item in _rows(coupons, page, "coupons")
        if (label := find(coupons.label, item))
    ]
    if not offers and items(coupons, page, "coupons") and not holds(coupons.empty, page):
        raise Unreadable("its coupons have no label")
    return offers


def listed_discounts(history: History, page: Page) -> list[Item]:
    return _rows(history, page, "discounts")


def our_rows(history: History, listed: list[Item], job: Job, account: str) -> list[Row]:
    rows = []
    for item in listed:
        if (
            _is_our_coupon(history, item, job)
            and _is_ours(history, item, account)
            and _is_live(history, item)
        ):
            count = _number(find(history.count, item)) if history.count else 1
            if count is None or count > MAX_ROWS:
                raise Unreadable("a discount has no count")
            text = find(history.memo, item) or "" if history.memo else item.text
            rows += [Row(text, _stamp(history.at, item, job, "time on a discount"))] * count
    if not rows and any(_may_be_ours(history, item, job, account) for item in listed):
        raise Stop(
            Reason.UNCLEAR_HISTORY, "A row may be this discount, with its coupon or account written anew."
        )
    return rows


def _rows(rows: Rows, page: Page, what: str) -> list[Item]:
    found = items(rows, page, what)
    if len(found) > MAX_ROWS:
        raise Unreadable(f"it lists more than {MAX_ROWS} {what}")
    if len(found) == 1 and _is_empty_message(found[0], rows):
        found = []
    if rows.total and (total := _number(need(rows.total, page, "total"))) != len(found):
        raise Unreadable(f"it lists {len(found)} of {total} {what}")
    return found


def _is_empty_message(item: Item, rows: Rows) -> bool:
    """One cell that says so. A real row can hold such words too, in its memo."""
    if not item.element or sum(map(bool, item.cells)) > 1 or not holds(rows.empty, item.page):
        return False
    own_words = rows.empty.match or rows.empty.is_ if rows.empty else None
    return bool(NOTHING_HERE.search(item.text) or (own_words and re.search(str(own_words), item.text)))


def _is_our_coupon(history: History, item: Item, job: Job) -> bool:
    ours, label = job.coupon.history or job.coupon.label, need(history.label, item, "label on a discount")
    if is_label(label, ours):
        return True
    # Columns that have moved would hide our rows, and the discount would be sent again.
    elsewhere = item.element and squeeze(ours) not in squeeze(label) and _in_a_cell(ours, item)
    if elsewhere and not any(is_label(label, other) for other in job.other_labels):
        raise Unreadable("the label has moved within a discount's row")
    return False


def _is_ours(history: History, item: Item, account: str) -> bool:
    if history.account is None:
        return True
    shown = find(history.account, item)
    if shown is not None and squeeze(shown) == squeeze(account):
        return True
    if shown is None or (item.element and _in_a_cell(account, item)):
        raise Unreadable("a discount's account is not where it was")
    return False


def _may_be_ours(history: History, item: Item, job: Job, account: str) -> bool:
    """Our coupon from what may be our account, or from our account a coupon that `capture` never saw."""
    giver = find(history.account, item) or "" if history.account else ""
    if holds(history.cancelled, item) or (history.account and not may_be_account(giver, account)):
        return False
    if _is_our_coupon(history, item, job):
        return True
    offered = [label for each in job.baseline.recorded_api.values() for label in each.labels]
    mapped = [each.history or each.label for each in job.baseline.coupons_of(job.ticket.site).values()]
    label = need(history.label, item, "label on a discount")
    return bool(history.account and offered) and not any(
        is_label(label, each) for each in (*offered, *mapped)
    )


def _is_live(history: History, item: Item) -> bool:
    if holds(history.cancelled, item):
        return False
    if history.cancelled is None and any(map(CANCELLED_STATUS.fullmatch, item.cells)):
        message = 'One of our discounts looks cancelled, and the baseline\'s history has no "cancelled".'
        raise Stop(Reason.UNCLEAR_HISTORY, message)
    return True


def _in_a_cell(value: str, item: Item) -> bool:
    return squeeze(value) in map(squeeze, item.cells)


def _stamp(source: Source | None, scope: Page | Item, job: Job, what: str) -> Stamp | None:
    if source is None:
        return None
    text, now = need(source, scope, what), job.now()
    if epoch := _EPOCH.fullmatch(text):
        return Stamp(datetime.fromtimestamp(int(epoch[1]), now.tzinfo), timedelta(seconds=1), dated=True)
    if stamps := stamps_in(text, now):
        return stamps[0]
    raise Unreadable(f"its reply has no readable {what}")


def _number(text: str | None) -> int | None:
    """None also for a negative one, by which portals say "unlimited"."""
    found = re.search(r"-?\d{1,9}", (text or "").replace(",", ""))
    return int(found[0]) if found and not found[0].startswith("-") else None
