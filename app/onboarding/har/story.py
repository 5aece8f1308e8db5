"""Finds the login, the search, the coupons, the write and the history, by following values from call to call."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from app.onboarding.har.entries import Exchange, Row
from domain.errors import BadInput
from domain.labels import is_label, without_stock
from domain.plate import plates_in
from domain.stamps import has_stamp
from tools.call_purpose import destroys, seems_read, seems_write
from tools.calls import words_of
from tools.matching.purpose import SAYS, Purpose
from tools.recording.values import COUPON_LIKE, is_called, plate_value

PASSWORD_NAME = re.compile(r"pass(?!port)|pwd?$|pswd", re.IGNORECASE)
_LABEL_NAME = re.compile(r"name|label|title|nm\b|desc|text", re.IGNORECASE)
_ID_WORDS = {"id", "no", "seq", "idx", "key", "code", "cd", "type", "uuid"}
_ONLY_JSON = "; only calls that answer in JSON can be imported, so try `parkmend baseline record`"


@dataclass(eq=False)
class Listing:
    call: Exchange
    path: str
    rows: list[Row]

    @cached_property
    def owners(self) -> dict[str, list[tuple[int, str]]]:
        """Each value that tells one row from the others, with that row's number and its key."""
        counts = Counter(pair for row in self.rows for pair in row.items())
        owners: dict[str, list[tuple[int, str]]] = {}
        for number, row in enumerate(self.rows):
            for key, value in row.items():
                if counts[key, value] == 1 and value not in ("", "true", "false"):
                    owners.setdefault(value, []).append((number, key))
        return owners

    def kinship(self, name: str, key: str) -> float:
        """How surely a request's field of this name carries that key of a row."""
        asked, given = set(words_of(name)), set(words_of(key))
        topic = {word.removesuffix("s") for word in words_of(f"{self.path} {self.call.shape.path}")}
        named = {word.removesuffix("s") for word in asked - _ID_WORDS}
        return (
            3 * (asked == given)
            + 2 * bool(named & (topic | given))
            + bool(given & _ID_WORDS)
            + 0.5 * bool(asked & given)
        )

    def chosen_in(self, call: Exchange, other: "Chosen | None" = None) -> "Chosen | None":
        """The row that a later call names. Small ids collide, so the `other` list keeps what fits it better."""
        found = [
            (merit, number)
            for name, value in call.sent
            if not is_count(name)
            for number, key in self.owners.get(value, ())[:20]
            if (merit := self.kinship(name, key)) > (other.key_for(name, value)[0] if other else 0)
        ]
        return Chosen(self, self.rows[max(found)[1]]) if found else None


@dataclass(frozen=True)
class Chosen:
    listing: Listing
    row: Row

    def key_for(self, name: str, value: str) -> tuple[float, str]:
        keys = [key for key, each in self.row.items() if each == value]
        return max(((self.listing.kinship(name, key), key) for key in keys), default=(0, ""))


@dataclass(frozen=True)
class Story:
    login: Exchange
    car: Chosen
    plate_key: str
    coupon: Chosen
    label_key: str
    carrying: list[Exchange]  # The calls that send the coupon. The last is the write.
    history: Chosen | None

    @property
    def label(self) -> str:
        return without_stock(self.coupon.row[self.label_key])


def is_count(name: str) -> bool:
    return is_called(Purpose.QUANTITY, name)


def story_of(calls: list[Exchange], label: str | None) -> Story:
    calls = [call for call in calls if 200 <= call.status < 400]
    searches = list(filter(None, map(_search, calls)))
    logins = [
        call for call in calls if any(PASSWORD_NAME.search(name) and value for name, value in call.fields)
    ]
    if not logins:
        raise BadInput(
            "found no call that sends a password; start at the login page, or if calls are encrypted, use `parkmend baseline record`"
        )
    if not (searches := [each for each in searches if each[0].call.number > logins[0].number]):
        raise BadInput(f"found no search for a plate that lists cars{_ONLY_JSON}")
    ends = [cars.call.number for cars, _ in searches[1:]] + [calls[-1].number + 1]
    for (cars, plate_key), end in zip(searches, ends, strict=True):
        later = [call for call in calls if cars.call.number < call.number < end]
        if found := _discount(cars, calls, later, label):
            car, coupon, label_key, carrying = found
            login = [call for call in logins if call.number < cars.call.number][-1]
            history = _history(calls, carrying[-1], coupon, without_stock(coupon.row[label_key]))
            return Story(login, car, plate_key, coupon, label_key, carrying, history)
    raise BadInput(f"found no call that sends a listed car and a listed coupon{_ONLY_JSON}")


def _listings(call: Exchange) -> Iterator[Listing]:
    return (Listing(call, path, rows) for path, rows in list(call.lists.items())[:20])


def _search(call: Exchange) -> tuple[Listing, str] | None:
    digits = tuple(value.strip()[-4:] for _, value in call.sent if len(value) < 20 and plate_value(value))
    for listing in _listings(call) if digits else ():
        for key, value in listing.rows[0].items():
            if any(plate.endswith(digits) for plate in plates_in(value)) and not _names_a_coupon(listing):
                return listing, key
    return None


def _names_a_coupon(listing: Listing) -> bool:
    """A history that is asked for by plate is no list of cars."""
    return any(
        re.search("coupon|discount", key, re.I) and COUPON_LIKE.search(v)
        for key, v in listing.rows[0].items()
    )


def _discount(
    cars: Listing, calls: list[Exchange], later: list[Exchange], label: str | None
) -> tuple[Chosen, Chosen, str, list[Exchange]] | None:
    offers = [
        each for call in calls for each in _listings(call) if call is not cars.call and _is_offer(each, label)
    ]
    found = []
    for call in later:
        if destroys(call.shape) or not (car := cars.chosen_in(call)):
            continue
        for offer in [each for each in offers if each.call.number < call.number][:-4:-1]:
            if (coupon := offer.chosen_in(call, car)) and (key := _label_key(coupon.row, label)):
                found.append((car, coupon, key, call))
                break
    if not found:
        return None
    writes = [each for each in found if seems_write(each[3].shape)] or [
        each for each in found if not seems_read(each[3].shape)
    ]
    car, coupon, key, write = (writes or found)[-1]
    same = {
        str(c.shape): c for _, other, _, c in found if other.row == coupon.row and c.number <= write.number
    }
    same.pop(str(write.shape))
    return car, coupon, key, [*same.values(), write]


def _is_offer(listing: Listing, label: str | None) -> bool:
    first = listing.rows[0]
    timed = any(has_stamp(value) and ":" in value for value in first.values())
    given = timed and bool(
        re.search("hist|used|usage|applied|log", f"{listing.path} {listing.call.shape.path}", re.I)
    )
    names = (row[key] for row in listing.rows[:200] if (key := _label_key(row, label)))
    return not given and any(label or COUPON_LIKE.search(name) for name in names)


def _label_key(row: Row, label: str | None) -> str | None:
    if label:
        return next((key for key, value in row.items() if is_label(value[:200], label)), None)
    texts = [key for key, value in row.items() if len(value) < 80 and re.search(r"[^\W\d]", value)]
    merits = {key: (bool(COUPON_LIKE.search(row[key])), bool(_LABEL_NAME.search(key))) for key in texts}
    return max((key for key in texts if any(merits[key])), key=merits.__getitem__, default=None)


def _history(calls: list[Exchange], write: Exchange, coupon: Chosen, label: str) -> Chosen | None:
    offered = str(coupon.listing.call.shape), coupon.listing.path
    for call in calls:
        for listing in _listings(call) if call.number > write.number else ():
            rows = [row for row in listing.rows if _label_key(row, label)]
            if rows and (str(call.shape), listing.path) != offered:
                typed = {value for name, value in write.fields if SAYS[Purpose.MEMO].search(name) and value}
                return Chosen(listing, max(reversed(rows), key=lambda row: bool(typed & {*row.values()})))
    return None
