"""The console's counts. Each is answered from an index, or from the few tickets that are still open."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from statistics import median
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, bindparam, func, select, text

from app.store.listing import TicketView, views_of
from app.store.tables import decisions, intents, tickets
from domain.outcome import Outcome, Reason

QUEUED = "queued"
RECOVERY_SAMPLE = 1000
_OUTCOMES = (None, *Outcome)
_HAND_OFFS = [reason for reason in Reason if reason.outcome is Outcome.NEEDS_PERSON]
_COUNT = select(func.count()).select_from(tickets)
_TO_REVIEW = tickets.c.review.is_not(None)


@dataclass(frozen=True)
class Overview:
    today: Counter[str]  # Received today, by outcome.
    open: Counter[str]  # Not ended, whenever received.
    vendors: dict[str, Counter[str]]  # Today's ended tickets, and all the open ones.
    recovery_seconds: float | None
    cost_usd: float


def overview_of(connection: Connection, vendors: Sequence[str], midnight: datetime) -> Overview:
    today = tickets.c.received_at >= midnight
    by_vendor: dict[str, Counter[str]] = defaultdict(Counter)
    still_open: Counter[str] = Counter()
    for outcome in (None, Outcome.WAITING, Outcome.NEEDS_PERSON):
        of_outcome = select(tickets.c.vendor).filter_by(outcome=outcome).subquery()
        for vendor, count in connection.execute(
            select(of_outcome, func.count()).group_by(of_outcome.c.vendor)
        ):
            by_vendor[vendor][outcome or QUEUED] = count
            still_open[outcome or QUEUED] += count
    ended = select(tickets.c.outcome, func.count()).group_by(tickets.c.outcome)
    ended = ended.where(today, tickets.c.outcome.in_([outcome for outcome in Outcome if outcome.final]))
    for vendor in vendors:
        for outcome, count in connection.execute(ended.where(tickets.c.vendor == vendor)):
            by_vendor[vendor][outcome] = count
    newest = (
        select(tickets.c.received_at, tickets.c.concluded_at).filter_by(outcome=Outcome.APPLIED).where(today)
    )
    waits = connection.execute(newest.order_by(tickets.c.received_at.desc()).limit(RECOVERY_SAMPLE)).all()
    return Overview(
        today=Counter(
            {
                outcome or QUEUED: connection.scalar(_COUNT.filter_by(outcome=outcome).where(today)) or 0
                for outcome in _OUTCOMES
            }
        ),
        open=still_open,
        vendors=dict(by_vendor),
        recovery_seconds=median((end - start).total_seconds() for start, end in waits) if waits else None,
        cost_usd=connection.scalar(select(func.sum(tickets.c.cost_usd)).where(today, text("cost_usd > 0")))
        or 0,
    )


def arrivals_between(connection: Connection, edges: Sequence[datetime]) -> list[Counter[str]]:
    """For each span between two edges, the tickets received in it, by their outcome now."""
    within = _COUNT.where(
        tickets.c.received_at >= bindparam("start"), tickets.c.received_at < bindparam("end")
    )
    counts = select(*(within.filter_by(outcome=outcome).scalar_subquery() for outcome in _OUTCOMES))
    rows = (connection.execute(counts, {"start": start, "end": end}).one() for start, end in pairwise(edges))
    return [
        Counter({outcome or QUEUED: count for outcome, count in zip(_OUTCOMES, row, strict=True)})
        for row in rows
    ]


def count_hand_offs(connection: Connection) -> int:
    return connection.scalar(_COUNT.filter_by(outcome=Outcome.NEEDS_PERSON)) or 0


def count_to_review(connection: Connection) -> int:
    return connection.scalar(_COUNT.where(_TO_REVIEW)) or 0


def hand_offs_by_reason(connection: Connection) -> dict[str, int]:
    """Unproven writes come first."""
    query = select(tickets.c.reason_code, func.count()).where(tickets.c.reason_code.in_(_HAND_OFFS))
    counts = dict(connection.execute(query.group_by(tickets.c.reason_code)).all())
    return {reason: counts[reason] for reason in _HAND_OFFS if reason in counts}


def oldest_hand_offs(
    connection: Connection, reason: str | None, *, limit: int, offset: int
) -> list[TicketView]:
    """The reason `review` stands for ended tickets that are worth a look."""
    wanted: ColumnElement[bool] = tickets.c.outcome == Outcome.NEEDS_PERSON
    if reason:
        wanted = _TO_REVIEW if reason == "review" else tickets.c.reason_code == reason
    query = select(tickets).where(wanted).order_by(tickets.c.received_at, tickets.c.ticket_id)
    return views_of(connection, connection.execute(query.limit(limit).offset(offset)).all())


def hand_offs_not_due(connection: Connection, reason: str, now: datetime) -> list[str]:
    not_due = tickets.c.next_attempt_at.is_(None) | (tickets.c.next_attempt_at > now)
    return list(
        connection.scalars(
            select(tickets.c.ticket_id).filter_by(reason_code=reason).where(not_due, ~tickets.c.final)
        )
    )


def sends_of(connection: Connection, ticket_ids: Sequence[str]) -> dict[str, list[Row[Any]]]:
    """Every write that left, whatever came of it."""
    query = select(intents).where(intents.c.ticket_id.in_(ticket_ids), intents.c.sent_at.is_not(None))
    sends: dict[str, list[Row[Any]]] = {ticket_id: [] for ticket_id in ticket_ids}
    for intent in connection.execute(query.order_by(intents.c.id)):
        sends[intent.ticket_id].append(intent)
    return sends


def views_by_id(connection: Connection, ticket_ids: Sequence[str]) -> list[TicketView]:
    rows = {
        row.ticket_id: row
        for row in connection.execute(select(tickets).where(tickets.c.ticket_id.in_(ticket_ids)))
    }
    return views_of(connection, [rows[each] for each in ticket_ids if each in rows])


def recent_pauses(connection: Connection) -> Sequence[Row[Any]]:
    query = select(decisions).filter_by(ticket_id=None).where(decisions.c.action.in_(("pause", "resume")))
    return connection.execute(query.order_by(decisions.c.id.desc()).limit(10)).all()
