"""The record that makes a send happen at most once."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum

from domain.history import Credit


class IntentState(StrEnum):
    OPEN = "open"  # The discount step has begun, and nothing has left yet.
    SENT = "sent"  # The write may have reached the site. Only reading is allowed.
    VERIFIED = "verified"
    REFUSED = "refused"  # The site said no, and a fresh read agrees.
    RELEASED = "released"  # Never sent, or a person decided that it did not land.


@dataclass(frozen=True)
class Intent:
    id: int
    units: int
    visit: str
    keys_before: list[str]  # One for each of our rows that the read before the send showed.


@dataclass(frozen=True)
class Standing:
    """What the ledger knows of a ticket and its car when an attempt begins."""

    received_at: datetime
    unproven: Intent | None = None
    credited: int = 0  # Units that count for this ticket already.
    verified: int = 0  # Those of them that we sent.
    others: list[Credit] = field(default_factory=list)

    def with_credit(self, units: int, *, sent: bool) -> "Standing":
        return replace(self, credited=self.credited + units, verified=self.verified + units * sent)
