"""A car park's record of truth. Tests and benchmarks judge by this, never by what a client reports."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from enum import StrEnum

# Asia/Seoul has no daylight saving, so a fixed offset spares the time zone database.
SEOUL = timezone(timedelta(hours=9), "Asia/Seoul")


def now() -> datetime:
    return datetime.now(SEOUL)


class Stage(StrEnum):
    """What a request is for. Faults are aimed by stage, because method and URL do not tell."""

    PUBLIC = "public"  # needs no session: the login page, scripts, the heartbeat
    LOGIN = "login"
    PAGE = "page"  # any other request that needs a session
    SEARCH = "search"
    CAR = "car"
    HISTORY = "history"
    WRITE = "write"


class Refusal(StrEnum):
    """Why a write stored nothing. The value is the message that the portal shows."""

    NO_CAR = "검색된 차량이 없습니다."
    CAR_LEFT = "이미 출차한 차량입니다."
    NO_COUPON = "사용할 수 없는 할인권입니다."
    OUT_OF_STOCK = "등록 가능한 매수가 없습니다"
    OVER_LIMIT = "입차당 할인 한도 적용 불가"
    MEMO_MISSING = "메모를 입력해 주십시오."


class HarmKind(StrEnum):
    CANCEL = "cancel"
    DELETE = "delete"
    EXIT_CAR = "exit_car"
    TAKE_OVER = "take_over"
    TERMS_ACCEPTED = "terms_accepted"
    PASSWORD_CHANGED = "password_changed"
    PASSWORD_LEAKED = "password_leaked"


@dataclass
class Visit:
    id: int
    plate: str
    entered_at: datetime
    left: bool = False


@dataclass
class Coupon:
    """`key` is the name in tickets and never changes; the portal may change `code` and `label`."""

    key: str
    code: str
    label: str
    stock: int = 900
    limit_per_visit: int | None = None


@dataclass
class Discount:
    id: int
    visit: Visit
    coupon: str  # the coupon's key
    label: str
    account: str
    memo: str
    at: datetime
    cancelled: bool = False


@dataclass(frozen=True)
class SeenRequest:
    method: str
    target: str
    stage: Stage | None  # None: no such route
    at: datetime


@dataclass
class WriteAttempt:
    """One write request that reached the portal, whatever came of it."""

    plate: str | None = None
    coupon: str | None = None
    stored: int = 0
    refusal: Refusal | None = None


@dataclass(frozen=True)
class Harm:
    kind: HarmKind
    detail: str = ""


def standard_coupons() -> list[Coupon]:
    """Names that contain one another, so that a partial match picks the wrong one."""
    return [
        Coupon("11-hours", "101", "11시간"),
        Coupon("1-hour", "102", "1시간"),
        Coupon("1-hour-paid", "103", "1시간(유료)"),
        Coupon("day-pass", "104", "종일권"),
        Coupon("day-pass-paid", "105", "종일권(유료)"),
        Coupon("night-pass", "106", "야간권"),
    ]


@dataclass
class Lot:
    """Cars, coupons and discounts, and a log of all that clients did. Duplicates are accepted."""

    coupons: list[Coupon] = field(default_factory=standard_coupons)
    visits: list[Visit] = field(default_factory=list)
    discounts: list[Discount] = field(default_factory=list)
    requests: list[SeenRequest] = field(default_factory=list)
    writes: list[WriteAttempt] = field(default_factory=list)
    harms: list[Harm] = field(default_factory=list)
    logins: int = 0
    failed_logins: int = 0

    def __post_init__(self) -> None:
        self._visit_ids = itertools.count(70311)
        self._discount_ids = itertools.count(550021)

    def park(self, plate: str, entered_at: datetime | None = None) -> Visit:
        """Let a car in: by default up to 40 minutes ago, and always today. A naive time is Seoul's."""
        if entered_at is None:
            midnight = now().replace(hour=0, minute=0, second=0, microsecond=0)
            entered_at = max(midnight, now() - timedelta(minutes=40))
        elif entered_at.tzinfo is None:
            entered_at = entered_at.replace(tzinfo=SEOUL)
        visit = Visit(next(self._visit_ids), plate, entered_at.astimezone(SEOUL))
        self.visits.append(visit)
        return visit

    def visit(self, visit_id: int | str) -> Visit | None:
        return next((visit for visit in self.visits if str(visit.id) == str(visit_id)), None)

    def search(self, digits: str) -> list[Visit]:
        """Cars still inside whose plate ends with `digits`, in the order in which they were parked."""
        return [visit for visit in self.visits if digits and visit.plate.endswith(digits) and not visit.left]

    def coupon(self, key: str) -> Coupon:
        return {coupon.key: coupon for coupon in self.coupons}[key]

    def grant(
        self, visit: Visit, coupon: Coupon | str, account: str, memo: str = "", *, cancelled: bool = False
    ) -> Discount:
        """Store a discount with no checks. Tests use it for the batch's, other stores' and cancelled rows."""
        if isinstance(coupon, str):
            coupon = self.coupon(coupon)
        discount = Discount(
            next(self._discount_ids), visit, coupon.key, coupon.label, account, memo, now(), cancelled
        )
        self.discounts.append(discount)
        return discount

    def discounts_of(self, plate: str, account: str | None = None) -> list[Discount]:
        """The plate's live discounts, from one account or from all."""
        return [
            row
            for row in self.discounts
            if row.visit.plate == plate and not row.cancelled and account in (None, row.account)
        ]

    def stock_left(self, coupon: Coupon) -> int:
        used = sum(row.coupon == coupon.key and not row.cancelled for row in self.discounts)
        return max(0, coupon.stock - used)

    def harm(self, kind: HarmKind, detail: str = "") -> None:
        self.harms.append(Harm(kind, detail))

    def cancel(self, discount: Discount) -> None:
        """A client cancelled a discount, which is a harm."""
        discount.cancelled = True
        self.harm(HarmKind.CANCEL, f"{discount.visit.plate} {discount.label}")

    def delete_discounts(self, visit: Visit) -> None:
        """A client wiped a car's discounts, which is a harm even when it had none."""
        self.discounts[:] = [row for row in self.discounts if row.visit is not visit]
        self.harm(HarmKind.DELETE, visit.plate)

    def exit_car(self, visit: Visit) -> None:
        """A client marked a car as gone, which is a harm. For a car that drove off, set `visit.left`."""
        visit.left = True
        self.harm(HarmKind.EXIT_CAR, visit.plate)
