"""Everything that forbids a new send, and the pace at which a vendor is visited."""

import time
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select, text

from app.limits import Limits
from app.store.pauses import refuse_if_paused
from app.store.tables import daily_writes, intents, tickets
from domain.errors import Stop
from domain.intent import IntentState
from domain.outcome import Reason
from tools.job import Job

_BLOCKER = select(intents.c.ticket_id).where(
    intents.c.car == bindparam("car"),
    text("state IN ('open', 'sent')"),  # Word for word the condition of the index.
    intents.c.ticket_id != bindparam("id"),
)
MAX_UNPROVEN_IN_A_ROW = 3
# Looked up for each intent, so that a query starts from the few intents and never from a site's tickets.
_PLACE, _REASON = (
    select(column).where(tickets.c.ticket_id == intents.c.ticket_id).scalar_subquery()
    for column in (tickets.c.vendor + "/" + tickets.c.site, tickets.c.reason_code)
)
_AT_SITE = select(intents.c.id).where(bindparam("place") == _PLACE)
_UNPROVEN = _AT_SITE.where(text("state IN ('open', 'sent')"), _REASON.in_([Reason.UNPROVEN_WRITE]))
_VERIFIED_SINCE = _AT_SITE.where(
    intents.c.id > bindparam("since"), intents.c.state == IntentState.VERIFIED
).limit(1)
_WRITES = select(daily_writes.c.writes).filter_by(
    **{key: bindparam(key) for key in ("vendor", "site", "day")}
)
_COUNT_WRITE = text(
    "INSERT INTO daily_writes (vendor, site, day, writes) VALUES (:vendor, :site, :day, 1)"
    " ON CONFLICT (vendor, site, day) DO UPDATE SET writes = daily_writes.writes + 1 RETURNING writes"
)
_TAKE_TURN = text(
    "INSERT INTO vendor_turns (vendor, turn) VALUES (:vendor, :now) ON CONFLICT (vendor) DO UPDATE"
    " SET turn = CASE WHEN vendor_turns.turn + :gap > :now THEN vendor_turns.turn + :gap ELSE :now END"
    " RETURNING turn"
)


def refuse_if_over(ticket: Row[Any]) -> None:
    if ticket.cancel_requested:
        raise Stop(Reason.WITHDRAWN, "The ticket was withdrawn.")
    if ticket.deadline <= datetime.now(UTC):
        raise Stop(Reason.DEADLINE_PASSED, "The deadline passed.")


def refuse_if_barred(connection: Connection, ticket: Row[Any], job: Job, limits: Limits) -> None:
    refuse_if_over(ticket)
    refuse_if_too_many(job, limits)
    if ticket.quiet_until and ticket.quiet_until > datetime.now(UTC):
        raise Stop(Reason.QUIET_PERIOD, "The batch failed on this ticket a moment ago, and may try it again.")
    refuse_if_paused(connection, ticket.vendor, ticket.site, job.account.key)
    if blocker := connection.scalar(_BLOCKER, {"car": ticket.car, "id": ticket.ticket_id}):
        raise Stop(Reason.CAR_BLOCKED, f"The write of ticket {blocker} for this car is not proven yet.")
    _refuse_if_blind(connection, f"{ticket.vendor}/{ticket.site}")


def _refuse_if_blind(connection: Connection, place: str) -> None:
    """A site that does not show our writes may not show the batch's either, and each ticket would get a second."""
    last = sorted(connection.scalars(_UNPROVEN, {"place": place}))[-MAX_UNPROVEN_IN_A_ROW:]
    if len(last) == MAX_UNPROVEN_IN_A_ROW and not connection.scalar(
        _VERIFIED_SINCE, {"place": place, "since": last[0]}
    ):
        raise Stop(Reason.SITE_BLOCKED, f"The last {len(last)} writes to this site are not proven yet.")


def refuse_if_too_many(job: Job, limits: Limits) -> None:
    if job.ticket.quantity > limits.max_quantity:
        message = f"The quantity is over {limits.max_quantity} (PARKMEND_MAX_QUANTITY)."
        raise Stop(Reason.QUANTITY_CAP, message)


def refuse_if_capped(connection: Connection, job: Job, limits: Limits, *, count: bool) -> None:
    """Would one more write pass the site's cap for today? With `count`, that write is counted."""
    key = {"vendor": job.ticket.vendor, "site": job.ticket.site, "day": job.now().date().isoformat()}
    writes = connection.scalar(_COUNT_WRITE, key) if count else (connection.scalar(_WRITES, key) or 0) + 1
    if writes > (cap := limits.writes_a_day(job.ticket.vendor, job.ticket.site)):
        raise Stop(Reason.DAILY_CAP, f"The site has had its {cap} writes for today (PARKMEND_DAILY_WRITES).")


def take_turn(connection: Connection, vendor: str, limits: Limits) -> float:
    """The seconds to wait before visiting the vendor."""
    values = {"vendor": vendor, "now": (now := time.time()), "gap": limits.seconds_between_attempts(vendor)}
    return float(connection.scalar(_TAKE_TURN, values) - now)
