"""The intent ledger, for one leased ticket."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

from sqlalchemy import Connection, bindparam, insert, select, update
from sqlalchemy import Row as StoredRow

from app.limits import Limits
from app.store.accounts import stop_account
from app.store.bars import refuse_if_barred, refuse_if_capped
from app.store.database import UNAVAILABLE, Database
from app.store.leases import lock_ticket
from app.store.tables import credits, intents
from app.store.verdicts import store_verdict
from domain.errors import Requeue, Stop
from domain.history import Credit, Row
from domain.intent import Intent, IntentState, Standing
from domain.outcome import Reason, Verdict
from tools.job import Job

Value = TypeVar("Value")
Change = Callable[[Connection, StoredRow[Any]], Value]
Commit = Callable[[Callable[[Connection], Value]], Awaitable[Value]]
_SENT = select(intents).filter_by(ticket_id=bindparam("id"), state=IntentState.SENT)
_CREDITS = select(credits).filter_by(car=bindparam("car"))
_ADD_INTENT = insert(intents).returning(intents.c.id)
_ADD_CREDIT = insert(credits)
_UPDATE_INTENT = update(intents).filter_by(id=bindparam("intent"))
_UPDATE_INTENT_IN_STATE = _UPDATE_INTENT.filter_by(state=bindparam("was"))


def standing_of(connection: Connection, ticket: StoredRow[Any], label: str) -> Standing:
    sent = connection.execute(_SENT, {"id": ticket.ticket_id}).first()
    given = connection.execute(_CREDITS, {"car": ticket.car}).all()
    own = [credit for credit in given if credit.ticket_id == ticket.ticket_id]
    return Standing(
        received_at=ticket.received_at,
        unproven=Intent(sent.id, sent.units, sent.visit, sent.keys_before) if sent else None,
        credited=len(own),
        verified=sum(credit.sent for credit in own),
        others=credits_of_others(given, ticket.ticket_id, ticket.coupon, label),
    )


def credits_of_others(
    given: Sequence[StoredRow[Any]], ticket_id: str, coupon: str, label: str
) -> list[Credit]:
    return [
        Credit(each.ticket_id, each.visit, each.row_key, each.at)
        for each in given
        if each.ticket_id != ticket_id and (each.label == label or each.coupon == coupon)
    ]


class StoredLedger:
    def __init__(
        self, database: Database, ticket: StoredRow[Any], job: Job, limits: Limits, standing: Standing
    ) -> None:
        self._database = database
        self._ticket = ticket
        self._job = job
        self._limits = limits
        self._open: Intent | None = None
        self._settled: dict[int, IntentState] = {}
        self._credits: list[dict[str, object]] = []
        self._in_doubt = False
        self.standing = standing
        self.concluded = False

    async def open_intent(self, *, units: int, visit: str, keys_before: list[str]) -> None:
        def store(connection: Connection, ticket: StoredRow[Any]) -> int:
            refuse_if_capped(connection, self._job, self._limits, count=False)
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
            return int(connection.execute(_ADD_INTENT, values).scalar_one())

        self._open = Intent(await self._toward_send(store, self._database.jot), units, visit, keys_before)

    async def mark_sent(self) -> None:
        intent = self._open
        if intent is None:
            raise Stop(Reason.INTERRUPTED, "No intent is open for this write.")

        def store(connection: Connection, ticket: StoredRow[Any]) -> StoredRow[Any]:
            refuse_if_capped(connection, self._job, self._limits, count=True)
            mark = {"intent": intent.id, "was": IntentState.OPEN, "state": IntentState.SENT}
            if not connection.execute(
                _UPDATE_INTENT_IN_STATE, {**mark, "sent_at": datetime.now(UTC)}
            ).rowcount:
                raise Stop(Reason.INTERRUPTED, "No intent is open for this write.")
            return ticket

        if _is_stale(await self._toward_send(store, self._database.write)):
            # Frozen between the commit and here. Only we know that nothing left, so we say so, lease or not.
            unsent = {"intent": intent.id, "was": IntentState.SENT, "state": IntentState.RELEASED}
            await self._database.write(lambda connection: connection.execute(_UPDATE_INTENT_IN_STATE, unsent))
            raise _lease_ran_out()
        self._open, self.standing = None, replace(self.standing, unproven=intent)

    def settle(self, state: IntentState) -> None:
        if intent := self._open or self.standing.unproven:
            self._settled[intent.id] = state
        self._open, self.standing = None, replace(self.standing, unproven=None)

    def credit(self, rows: Sequence[Row], *, visit: str, sent: bool) -> None:
        shared = {
            "ticket_id": self._ticket.ticket_id,
            "car": self._ticket.car,
            "coupon": self._ticket.coupon,
            "label": self._job.coupon.label,
            "visit": visit,
        }
        self._credits += [
            {**shared, "row_key": row.key, "sent": sent, "at": datetime.now(UTC)} for row in rows
        ]
        self.standing = self.standing.with_credit(len(rows), sent=sent)

    async def conclude(self, verdict: Verdict) -> None:
        if verdict.reason is Reason.DRY_RUN:
            verdict = replace(verdict, reason=Reason.SHADOW_MODE)

        def store(connection: Connection, ticket: StoredRow[Any]) -> None:
            # Before the account is let go of, or another worker would try the password again.
            if Reason.LOGIN_REJECTED in (verdict.reason, verdict.cause):
                stop_account(connection, self._job.account)
            later = timedelta(seconds=self._limits.recheck_seconds)
            store_verdict(connection, ticket, verdict, recheck_after=later)

        await self._change(store, self._database.write)
        self.concluded = True

    async def _toward_send(self, work: Change[Value], commit: Commit[Value]) -> Value:
        def checked(connection: Connection, ticket: StoredRow[Any]) -> Value:
            if _is_stale(ticket):
                raise _lease_ran_out()
            refuse_if_barred(connection, ticket, self._job, self._limits)
            return work(connection, ticket)

        try:
            return await self._change(checked, commit)
        except UNAVAILABLE as error:
            raise Stop(Reason.INTERRUPTED, "The database could not store the intent.") from error

    async def _change(self, work: Change[Value], commit: Commit[Value]) -> Value:
        """One transaction, under the ticket's row lock and only while the lease is ours."""

        def fenced(connection: Connection) -> Value:
            ticket = lock_ticket(connection, self._ticket.ticket_id)
            if ticket is None or ticket.lease != self._ticket.lease:
                raise Requeue
            for intent_id, state in self._settled.items():
                connection.execute(_UPDATE_INTENT, {"intent": intent_id, "state": state})
            if self._credits:
                connection.execute(_ADD_CREDIT, self._credits)
            return work(connection, ticket)

        if self._in_doubt:
            raise Requeue
        try:
            value = await commit(fenced)
        except (*UNAVAILABLE, asyncio.CancelledError):
            # The commit may have gone through, and credits stored twice would count twice. Start afresh.
            self._in_doubt = bool(self._credits)
            raise
        self._settled, self._credits = {}, []
        return value


def _is_stale(ticket: StoredRow[Any]) -> bool:
    return bool(ticket.lease_until <= datetime.now(UTC))


def _lease_ran_out() -> Stop:
    return Stop(Reason.INTERRUPTED, "The worker's hold on the ticket ran out.")
