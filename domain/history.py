"""Which of a car's discounts belong to which ticket, and how many are still owed."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from domain.labels import token
from domain.outcome import Reason
from domain.stamps import Stamp
from domain.ticket import Ticket

# With no time on the row or the visit, only age tells one visit's credit from the next one's.
UNDATED_CREDIT_LIFE = timedelta(hours=24)
# The site's clock and the seller's differ.
CLOCK_SKEW = timedelta(seconds=30)


@dataclass(frozen=True)
class Row:
    """One unit of this coupon that our account gave this car, and that is not cancelled."""

    text: str  # What else the row shows. A memo is in here.
    stamp: Stamp | None = None

    @property
    def key(self) -> str:
        return self.stamp.clock if self.stamp else ""


@dataclass(frozen=True)
class Credit:
    """A row that the ledger has given to a ticket."""

    ticket_id: str
    visit: str
    row_key: str
    at: datetime


@dataclass(frozen=True)
class Claim:
    """The rows that count for a ticket before anything more is sent."""

    rows: list[Row]
    owed: int
    reason: Reason


def claim_rows(
    ticket: Ticket, rows: Sequence[Row], credits: Sequence[Credit], *, visit: str, now: datetime
) -> Claim:
    """The ticket's own earlier rows are among them. `credits` are other tickets', for this car and coupon."""
    by_memo = [row for row in rows if names_ticket(row, ticket.ticket_id)]
    if len(by_memo) >= ticket.quantity:
        return Claim(by_memo[: ticket.quantity], 0, Reason.MEMO_ROW)
    free = _uncredited([row for row in rows if row not in by_memo], credits, visit, now)
    free = [row for row in free if not names_another(row, ticket.ticket_id)]
    if ticket.sold_at:
        free = [row for row in free if not row.stamp or row.stamp.end + CLOCK_SKEW > ticket.sold_at]
    if ticket.expected_total is None:
        counted = (by_memo + free)[: ticket.quantity]
        return Claim(counted, ticket.quantity - len(counted), Reason.UNATTRIBUTED_ROW)
    owed = min(max(ticket.expected_total - len(rows), 0), ticket.quantity - len(by_memo))
    counted = (by_memo + free[::-1])[: ticket.quantity - owed]
    if len(counted) + owed < ticket.quantity:
        # The total is reached only by counting rows that are other tickets', so the batch and we disagree.
        return Claim(counted, 0, Reason.UNCLEAR_HISTORY)
    return Claim(counted, owed, Reason.EXPECTED_TOTAL)


def added_rows(rows: Sequence[Row], keys_before: Sequence[str]) -> list[Row]:
    """As many rows as the list grew by, choosing those whose times are new."""
    unmatched = Counter(keys_before)
    new = []
    for row in rows:
        unmatched[row.key] -= 1
        if unmatched[row.key] < 0:
            new.append(row)
    return new[: max(len(rows) - len(keys_before), 0)]


def names_ticket(row: Row, ticket_id: str) -> bool:
    # A short number could as well be the row's own number, or a price.
    telling = not ticket_id.isdigit() or len(ticket_id) > 5
    return telling and token(ticket_id).search(row.text) is not None


def names_another(row: Row, ticket_id: str) -> bool:
    """Does the memo hold an id of the same make as ours?"""
    make = re.match(r"[A-Za-z]+(?:[-_]|(?=\d{3}))", ticket_id)
    if not make or names_ticket(row, ticket_id):
        return False
    rest = r"\w" if make[0][-1] in "-_" else r"\d{3}"
    others = re.findall(rf"(?<![\w-]){re.escape(make[0])}{rest}[\w-]*", row.text)
    return any(_looks_alike(other, ticket_id) and not other.startswith(f"{ticket_id}-") for other in others)


def _looks_alike(other: str, ticket_id: str) -> bool:
    """`P-2` and `P-mart` are a floor and a store. Taking them for tickets would hide the batch's own row."""
    numbered = [any(map(str.isdigit, each)) for each in (other, ticket_id)]
    return len(other) >= len(ticket_id) - 2 and numbered[0] >= numbered[1]


def _uncredited(rows: list[Row], credits: Sequence[Credit], visit: str, now: datetime) -> list[Row]:
    by_memo = {c.ticket_id for c in credits if any(names_ticket(row, c.ticket_id) for row in rows)}
    free = [row for row in rows if not any(names_ticket(row, ticket_id) for ticket_id in by_memo)]
    for credit in credits:
        if credit.ticket_id in by_memo or (credit.visit and visit and credit.visit != visit):
            continue
        same_visit = bool(credit.visit and visit) or now - credit.at < UNDATED_CREDIT_LIFE
        for row in free:
            if row.key == credit.row_key if row.key and credit.row_key else same_visit:
                free.remove(row)
                break
    return free
