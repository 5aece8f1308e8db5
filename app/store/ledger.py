"""The intent ledger, for one leased ticket."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

from sqlalchemy import Connection, insert, select, update
from sqlalchemy import Row as StoredRow

from app.store.database import Database
from app.store.leases import NO_LEASE
from app.store.tables import credits, intents, tickets
from domain.errors import Requeue, Stop
from domain.history import Credit, Row
from domain.intent import Intent, IntentState, Standing
from domain.outcome import Outcome, Reason, Verdict

RETRY_AFTER = timedelta(minutes=1)
Value = TypeVar("Value")


def standing_of(connection: Connection, ticket: StoredRow[Any], label: str) -> Standing:
    sent = connection.execute(
        select(intents).where(intents.c.ticket_id == ticket.ticket_id, intents.c.state == IntentState.SENT)
    ).first()
    given = connection.execute(select(credits).where(credits.c.car == ticket.car)).all()
    own = [credit for credit in given if credit.ticket_id == ticket.ticket_id]
    return Standing(
        received_at=ticket.received_at,
        unproven=Intent(sent.id, sent.units, sent.visit, sent.keys_before) if sent else None,
        credited=len(own),
        verified=sum(credit.sent for credit in own),
        others=[
            Credit(c.ticket_id, c.visit, c.row_key, c.at) for c in given if c not in own and c.label == label
        ],
    )


def refuse_if_barred(connection: Connection, ticket: StoredRow[Any]) -> None:
    """Everything that forbids a new send for this ticket."""
    if ticket.cancel_requested:
        raise Stop(Reason.WITHDRAWN, "The ticket was withdrawn.")
    if ticket.deadline <= datetime.now(UTC):
        raise Stop(Reason.DEADLINE_PASSED, "The deadline passed.")
    unresolved = intents.c.state.in_((IntentState.OPEN, IntentState.SENT))
    blocker = connection.scalar(
        select(intents.c.ticket_id).where(
            intents.c.car == ticket.car, unresolved, intents.c.ticket_id != ticket.ticket_id
        )
    )
    if blocker:
        raise Stop(Reason.CAR_BLOCKED, f"The write of ticket {blocker} for this car is not proven yet.")


class StoredLedger:
    def __init__(self, database: Database, ticket: StoredRow[Any], label: str, standing: Standing) -> None:
        self._database = database
        self._ticket = ticket
        self._label = label
        self._open: Intent | None = None
        self._settled: dict[int, IntentState] = {}
        self._credits: list[dict[str, object]] = []
        self.standing = standing
        self.concluded = False

    async def open_intent(self, *, units: int, visit: str, keys_before: list[str]) -> None:
        def store(connection: Connection, ticket: StoredRow[Any]) -> int:
            _refuse_if_stale(ticket)
            refuse_if_barred(connection, ticket)
            values = {
                "ticket_id": ticket.ticket_id,
                "car": ticket.car,
                "unit": self.standing.credited,
                "units": units,
                "visit": visit,
                "keys_before": keys_before,
                "state": IntentState.OPEN,
                "opened_at": datetime.now(UTC),
            }
            return int(connection.execute(insert(intents).returning(intents.c.id), values).scalar_one())

        self._open = Intent(await self._change(store), units, visit, keys_before)

    async def mark_sent(self) -> None:
        intent = self._open

        def store(connection: Connection, ticket: StoredRow[Any]) -> None:
            _refuse_if_stale(ticket)
            refuse_if_barred(connection, ticket)
            is_open = (intents.c.id == (intent and intent.id)) & (intents.c.state == IntentState.OPEN)
            mark = update(intents).where(is_open).values(state=IntentState.SENT, sent_at=datetime.now(UTC))
            if not connection.execute(mark).rowcount:
                raise Stop(Reason.INTERRUPTED, "No intent is open for this write.")

        await self._change(store)
        self._open, self.standing = None, replace(self.standing, unproven=intent)

    def settle(self, state: IntentState) -> None:
        if intent := self._open or self.standing.unproven:
            self._settled[intent.id] = state
        self._open, self.standing = None, replace(self.standing, unproven=None)

    def credit(self, rows: Sequence[Row], *, visit: str, sent: bool) -> None:
        shared = {
            "ticket_id": self._ticket.ticket_id,
            "car": self._ticket.car,
            "label": self._label,
            "visit": visit,
        }
        self._credits += [
            {**shared, "row_key": row.key, "sent": sent, "at": datetime.now(UTC)} for row in rows
        ]
        self.standing = self.standing.with_credit(len(rows), sent=sent)

    async def conclude(self, verdict: Verdict) -> None:
        await self._change(lambda connection, ticket: store_verdict(connection, ticket, verdict))
        self.concluded = True

    async def _change(self, work: Callable[[Connection, StoredRow[Any]], Value]) -> Value:
        """One transaction, under the ticket's row lock and only while the lease is ours."""

        def fenced(connection: Connection) -> Value:
            held = (tickets.c.ticket_id == self._ticket.ticket_id) & (tickets.c.lease == self._ticket.lease)
            ticket = connection.execute(select(tickets).where(held).with_for_update()).first()
            if ticket is None:
                raise Requeue
            for intent_id, state in self._settled.items():
                connection.execute(update(intents).where(intents.c.id == intent_id).values(state=state))
            if self._credits:
                connection.execute(insert(credits), self._credits)
            return work(connection, ticket)

        value = await self._database.write(fenced)
        self._settled, self._credits = {}, []
        return value


def store_verdict(connection: Connection, ticket: StoredRow[Any], verdict: Verdict) -> None:
    now = datetime.now(UTC)
    connection.execute(
        update(tickets).where(tickets.c.ticket_id == ticket.ticket_id),
        {
            **NO_LEASE,
            "attempts": ticket.attempts + 1,
            "outcome": verdict.outcome,
            "final": verdict.outcome.final,
            "reason_code": verdict.reason,
            "reason": verdict.message,
            "applied_quantity": verdict.applied_quantity,
            "concluded_at": now,
            "next_attempt_at": now + RETRY_AFTER if verdict.outcome is Outcome.WAITING else None,
        },
    )


def _refuse_if_stale(ticket: StoredRow[Any]) -> None:
    if ticket.lease_until <= datetime.now(UTC):
        raise Stop(Reason.INTERRUPTED, "The worker's hold on the ticket ran out.")
