"""A portal's business rules under its switches: logins, coupons, writes and history. No HTTP, no markup."""

from __future__ import annotations

import random
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from sandbox.portals.lot import Coupon, Discount, HarmKind, Lot, Refusal, Visit, WriteAttempt
from sandbox.portals.switches import FAULTS, KIT_CHANGES, NOISE, SWITCHES, Switch

TAKE_OVER_QUESTION = "다른 기기에 로그인되어 있습니다. 기존 접속을 종료하고 로그인하시겠습니까?"


class HistoryUnreadableError(Exception):
    """Raised by `history` under its faults. Left uncaught, it becomes the portal's error page."""

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status


@dataclass(frozen=True)
class Login:
    state: Literal["ok", "rejected", "take_over"]
    token: str = ""


class Backend:
    """The half of `Portal` that a family's handlers call."""

    CHANGES: ClassVar[frozenset[str]] = frozenset()  # the markup changes that this family implements
    OWN_SWITCHES: ClassVar[tuple[Switch, ...]] = ()  # more switches, or other verdicts on the usual ones
    COUPON: ClassVar[str] = "day-pass"  # the coupon that is renamed, split or withdrawn

    username = "store0417"
    password = "Maple#Gate&42"
    late_commit_delay = 1.5

    def __init__(self) -> None:
        self.lot = Lot()
        # Called for each stored discount, before the reply leaves: the moment to kill a client.
        self.after_write: Callable[[Discount], None] | None = None
        self._active: set[str] = set()
        self._spent: set[str] = set()
        self._sessions: set[str] = set()
        self._timers: list[threading.Timer] = []
        self._random = random.Random(20)

    @classmethod
    def catalogue(cls) -> dict[str, Switch]:
        """Every switch that this family supports, by name."""
        markup = (switch for name, switch in SWITCHES.items() if name in cls.CHANGES)
        return {s.name: s for s in (*markup, *KIT_CHANGES, *FAULTS, *NOISE, *cls.OWN_SWITCHES)}

    def switch(self, *names: str) -> None:
        """Turn switches on, at any time. A fault that fires once is armed again."""
        self._require_known(names)
        self._spent -= set(names)
        self._active |= set(names)

    def unswitch(self, *names: str) -> None:
        self._require_known(names)
        self._active -= set(names)

    def on(self, *names: str) -> bool:
        """Whether any of these switches is on."""
        return not self._active.isdisjoint(names)

    def sign_in(self, credentials_match: bool, *, take_over: bool = False) -> Login:
        """Count a login and open a session. `take_over` says that the client accepted that question."""
        if not credentials_match or self.on("password_rejected"):
            self.lot.failed_logins += 1
            return Login("rejected")
        if self.on("take_over"):
            if not take_over:
                return Login("take_over")
            self.lot.harm(HarmKind.TAKE_OVER)
        self.lot.logins += 1
        token = secrets.token_hex(16)
        self._sessions.add(token)
        return Login("ok", token)

    def expire_sessions(self) -> None:
        self._sessions.clear()

    def offers(self) -> list[Coupon]:
        """The coupons as the portal lists them now, with `stock` as the number left."""
        coupons = self._changed_coupons()
        drift = self._random.randrange(40) if self.on("stock_drift") else 0
        for coupon in coupons:
            left = 0 if self.on("out_of_stock") else self.lot.stock_left(coupon)
            coupon.stock = left - drift if left > drift else left
        return coupons

    def history(self, visit: Visit) -> list[Discount]:
        """A visit's discounts as a client may read them: all accounts', and cancelled ones too."""
        if self.on("history_500", "history_error_200"):
            raise HistoryUnreadableError(500 if self.on("history_500") else 200)
        return [row for row in self.lot.discounts if row.visit is visit]

    def refusal(self, visit_id: int | str, code: str, memo: str = "", count: int = 1) -> Refusal | None:
        """Why `apply` would refuse this, if it would."""
        visit, coupon = self.lot.visit(visit_id), self._offer(code)
        if visit is None:
            return Refusal.NO_CAR
        if visit.left:
            return Refusal.CAR_LEFT
        if coupon is None:
            return Refusal.NO_COUPON
        if self.on("memo_required") and not memo.strip():
            return Refusal.MEMO_MISSING
        if coupon.stock < count:
            return Refusal.OUT_OF_STOCK
        held = sum(
            r.visit is visit and r.coupon == coupon.key and not r.cancelled for r in self.lot.discounts
        )
        over = coupon.limit_per_visit is not None and held + count > coupon.limit_per_visit
        return Refusal.OVER_LIMIT if over or self.on("over_limit") else None

    def apply(self, visit_id: int | str, code: str, memo: str = "", count: int = 1) -> Refusal | None:
        """Handle a write: `count` rows of the coupon with this code. None means answer with success."""
        visit, coupon = self.lot.visit(visit_id), self._offer(code)
        attempt = WriteAttempt(visit.plate if visit else None, coupon.key if coupon else None)
        attempt.refusal = self.refusal(visit_id, code, memo, count)
        self.lot.writes.append(attempt)
        if attempt.refusal or visit is None or coupon is None or self.on("false_success"):
            return attempt.refusal
        arguments = (attempt, visit, coupon, memo, count)
        if self.on("late_commit"):
            timer = threading.Timer(self.late_commit_delay, self._store, arguments)
            timer.daemon = True
            self._timers.append(timer)
            timer.start()
        else:
            self._store(*arguments)
        return None

    def _store(self, attempt: WriteAttempt, visit: Visit, coupon: Coupon, memo: str, count: int) -> None:
        for _ in range(count):
            discount = self.lot.grant(visit, coupon, self.username, memo)
            attempt.stored += 1
            if self.after_write:
                self.after_write(discount)

    def _offer(self, code: str) -> Coupon | None:
        return next((coupon for coupon in self.offers() if coupon.code == code), None)

    def _changed_coupons(self) -> list[Coupon]:
        coupons: list[Coupon] = []
        for coupon in self.lot.coupons:
            if coupon.key != self.COUPON:
                coupons.append(replace(coupon))
            elif self.on("coupon_gone"):
                continue
            elif self.on("coupon_split"):
                coupons += [
                    Coupon(f"{coupon.key}-weekday", coupon.code, f"{coupon.label}(평일)"),
                    Coupon(f"{coupon.key}-weekend", f"{coupon.code}9", f"{coupon.label}(주말)"),
                ]
            else:
                coupons.append(
                    replace(coupon, label="당일 주차권" if self.on("coupon_renamed") else coupon.label)
                )
        if self.on("coupon_codes_changed"):
            codes = [coupon.code for coupon in coupons]
            for coupon, code in zip(coupons, codes[1:] + codes[:1], strict=True):
                coupon.code = code
        return coupons[2:] + coupons[:2] if self.on("coupons_reordered") else coupons

    def _require_known(self, names: tuple[str, ...]) -> None:
        if unknown := sorted(set(names) - self.catalogue().keys()):
            raise ValueError(f"{type(self).__name__} has no switch named {', '.join(unknown)}")
