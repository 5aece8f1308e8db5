"""How an attempt ends, and the result that callers get."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Self

from pydantic import BaseModel

from domain.diagnosis import Diagnosis, Kind


class Outcome(StrEnum):
    APPLIED = "applied"
    ALREADY_APPLIED = "already_applied"
    WAITING = "waiting"
    REFUSED = "refused"
    NEEDS_PERSON = "needs_person"
    EXPIRED = "expired"
    CANCELLED = "cancelled"

    @property
    def final(self) -> bool:
        return self not in (Outcome.WAITING, Outcome.NEEDS_PERSON)

    @property
    def succeeded(self) -> bool:
        return self in (Outcome.APPLIED, Outcome.ALREADY_APPLIED)


class Reason(StrEnum):
    """A result's `reason_code`, with the outcome that it means and the diagnosis that it suggests."""

    outcome: Outcome
    suggests: Kind

    def __new__(cls, code: str, outcome: Outcome, suggests: Kind) -> Self:
        reason = str.__new__(cls, code)
        reason._value_ = code
        reason.outcome = outcome
        reason.suggests = suggests
        return reason

    @classmethod
    def of(cls, code: str) -> "Reason":
        return cls[code.upper()]

    VERIFIED = "verified", Outcome.APPLIED, Kind.NO_CHANGE
    RESOLVED_BY_HAND = "resolved_by_hand", Outcome.ALREADY_APPLIED, Kind.NO_CHANGE
    MEMO_ROW = "memo_row", Outcome.ALREADY_APPLIED, Kind.NO_CHANGE
    EXPECTED_TOTAL = "expected_total", Outcome.ALREADY_APPLIED, Kind.NO_CHANGE
    UNATTRIBUTED_ROW = "unattributed_row", Outcome.ALREADY_APPLIED, Kind.NO_CHANGE

    CAR_NOT_FOUND = "car_not_found", Outcome.WAITING, Kind.BUSINESS_RULE
    CAR_BLOCKED = "car_blocked", Outcome.WAITING, Kind.TRANSIENT
    SITE_BLOCKED = "site_blocked", Outcome.WAITING, Kind.TRANSIENT
    SITE_DOWN = "site_down", Outcome.WAITING, Kind.TRANSIENT
    SESSION_LOST = "session_lost", Outcome.WAITING, Kind.TRANSIENT
    HISTORY_UNREADABLE = "history_unreadable", Outcome.WAITING, Kind.TRANSIENT
    COOLDOWN = "cooldown", Outcome.WAITING, Kind.TRANSIENT
    PAUSED = "paused", Outcome.WAITING, Kind.NO_CHANGE
    DRY_RUN = "dry_run", Outcome.WAITING, Kind.NO_CHANGE
    SHADOW_MODE = "shadow_mode", Outcome.WAITING, Kind.NO_CHANGE
    QUIET_PERIOD = "quiet_period", Outcome.WAITING, Kind.NO_CHANGE
    SELLER_SILENT = "seller_silent", Outcome.WAITING, Kind.TRANSIENT
    INTERRUPTED = "interrupted", Outcome.WAITING, Kind.AGENT_FAULT

    OUT_OF_STOCK = "out_of_stock", Outcome.REFUSED, Kind.BUSINESS_RULE
    OVER_LIMIT = "over_limit", Outcome.REFUSED, Kind.BUSINESS_RULE
    CAR_LEFT = "car_left", Outcome.REFUSED, Kind.BUSINESS_RULE

    UNPROVEN_WRITE = "unproven_write", Outcome.NEEDS_PERSON, Kind.TRANSIENT
    SURPLUS_ROWS = "surplus_rows", Outcome.NEEDS_PERSON, Kind.BATCH_FAULT
    PARTIAL_QUANTITY = "partial_quantity", Outcome.NEEDS_PERSON, Kind.BUSINESS_RULE
    SITE_DECLINED = "site_declined", Outcome.NEEDS_PERSON, Kind.BUSINESS_RULE
    NEAR_PLATE = "near_plate", Outcome.NEEDS_PERSON, Kind.BUSINESS_RULE
    UNCLEAR_VISIT = "unclear_visit", Outcome.NEEDS_PERSON, Kind.BUSINESS_RULE
    UNCLEAR_HISTORY = "unclear_history", Outcome.NEEDS_PERSON, Kind.TRANSIENT
    QUESTION_DECLINED = "question_declined", Outcome.NEEDS_PERSON, Kind.BUSINESS_RULE
    COUPON_DISABLED = "coupon_disabled", Outcome.NEEDS_PERSON, Kind.BUSINESS_RULE
    COUPON_MISSING = "coupon_missing", Outcome.NEEDS_PERSON, Kind.POLICY_CHANGED
    PAGE_CHANGED = "page_changed", Outcome.NEEDS_PERSON, Kind.PAGE_CHANGED
    API_CHANGED = "api_changed", Outcome.NEEDS_PERSON, Kind.API_CHANGED
    HOST_MOVED = "host_moved", Outcome.NEEDS_PERSON, Kind.PAGE_CHANGED
    LOGIN_REJECTED = "login_rejected", Outcome.NEEDS_PERSON, Kind.ACCOUNT_PROBLEM
    ACCOUNT_STOPPED = "account_stopped", Outcome.NEEDS_PERSON, Kind.ACCOUNT_PROBLEM
    ACCOUNT_IN_USE = "account_in_use", Outcome.NEEDS_PERSON, Kind.ACCOUNT_PROBLEM
    LOGIN_CHALLENGE = "login_challenge", Outcome.NEEDS_PERSON, Kind.ACCOUNT_PROBLEM
    NO_ACCOUNT = "no_account", Outcome.NEEDS_PERSON, Kind.ACCOUNT_PROBLEM
    UNKNOWN_VENDOR = "unknown_vendor", Outcome.NEEDS_PERSON, Kind.BATCH_FAULT
    BROKEN_BASELINE = "broken_baseline", Outcome.NEEDS_PERSON, Kind.AGENT_FAULT
    UNKNOWN_SITE = "unknown_site", Outcome.NEEDS_PERSON, Kind.BATCH_FAULT
    UNKNOWN_COUPON = "unknown_coupon", Outcome.NEEDS_PERSON, Kind.BATCH_FAULT
    UNKNOWN_PLATE_FORM = "unknown_plate_form", Outcome.NEEDS_PERSON, Kind.BATCH_FAULT
    QUANTITY_CAP = "quantity_cap", Outcome.NEEDS_PERSON, Kind.BUSINESS_RULE
    DAILY_CAP = "daily_cap", Outcome.NEEDS_PERSON, Kind.BUSINESS_RULE
    AGENT_FAULT = "agent_fault", Outcome.NEEDS_PERSON, Kind.AGENT_FAULT

    DEADLINE_PASSED = "deadline_passed", Outcome.EXPIRED, Kind.NO_CHANGE
    WITHDRAWN = "withdrawn", Outcome.CANCELLED, Kind.NO_CHANGE
    GIVEN_UP = "given_up", Outcome.CANCELLED, Kind.NO_CHANGE
    NOT_OWED = "not_owed", Outcome.CANCELLED, Kind.NO_CHANGE


@dataclass(frozen=True)
class Verdict:
    reason: Reason
    message: str
    applied_quantity: int = 0
    # What stopped the work, where a send or a part of the quantity overrides it as the reason.
    cause: Reason | None = None

    @property
    def outcome(self) -> Outcome:
        return self.reason.outcome


class Result(BaseModel):
    ticket_id: str
    outcome: Outcome | None = None
    final: bool = False
    reason_code: str | None = None
    reason: str | None = None
    applied_quantity: int = 0
    next_attempt_at: datetime | None = None
    diagnosis: Diagnosis | None = None
    proposal: str | None = None
    model_calls: int = 0
    cost_usd: float = 0.0
    seconds: float = 0.0
