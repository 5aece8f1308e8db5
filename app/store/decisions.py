"""What a person can decide about a ticket. Each decision is kept, with who and when.

All raise `UnknownTicket`, or `Conflict` where the ticket's state forbids the decision.
"""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, func, insert, select, update

from app.store.leases import UPDATE_TICKET, drop_lease, is_held, lock_ticket
from app.store.tables import credits, intents
from app.store.tickets import Conflict, UnknownTicket, result_of
from app.store.timeline import add_decision
from app.store.verdicts import store_verdict, was_sent
from domain.intent import IntentState
from domain.outcome import Outcome, Reason, Result, Verdict


def cancel(connection: Connection, ticket_id: str, *, actor: str, note: str = "") -> Result:
    """Nothing is sent after this. A ticket in a worker's hands ends when the worker next looks."""
    ticket = _locked(connection, ticket_id)
    if ticket.outcome == Outcome.CANCELLED:
        return result_of(ticket)
    _refuse_if_ended(ticket)
    if was_sent(connection, ticket_id):
        raise Conflict("A discount was already sent for this ticket. Resolve it by hand, or give it up.")
    add_decision(connection, ticket_id, "cancel", actor, note)
    ticket = connection.execute(UPDATE_TICKET, {"id": ticket_id, "cancel_requested": True}).one()
    if is_held(ticket):
        return result_of(ticket)
    _take_over(connection, ticket)
    return result_of(
        store_verdict(connection, ticket, Verdict(Reason.WITHDRAWN, f"{actor} withdrew the ticket."))
    )


def retry(
    connection: Connection, ticket_id: str, *, actor: str, note: str = "", send_again: bool = False
) -> Result:
    """After an unproven write a retry only reads, unless `send_again` declares that the write did not land."""
    ticket = _locked(connection, ticket_id)
    _take_over(connection, ticket)
    if send_again:
        if ticket.deadline <= datetime.now(UTC):
            raise Conflict(
                "The deadline has passed, so nothing can be sent. Resolve it by hand, or give it up."
            )
        _settle_unproven(connection, ticket_id, IntentState.RELEASED)
    add_decision(connection, ticket_id, "send_again" if send_again else "retry", actor, note)
    due = {"id": ticket_id, "next_attempt_at": datetime.now(UTC)}
    return result_of(connection.execute(UPDATE_TICKET, due).one())


def resolve_by_hand(connection: Connection, ticket_id: str, *, actor: str, note: str = "") -> Result:
    """The car has its discount, says a person. Its rows are credited, so that no other ticket claims them."""
    ticket = _locked(connection, ticket_id)
    _take_over(connection, ticket)
    _settle_unproven(connection, ticket_id, IntentState.VERIFIED)
    quantity = ticket.details.get("quantity", 1)
    own = select(func.count()).select_from(credits).filter_by(car=ticket.car, ticket_id=ticket_id)
    credit = {"ticket_id": ticket_id, "car": ticket.car, "coupon": ticket.coupon, "at": datetime.now(UTC)}
    credit |= {"label": "", "visit": "", "row_key": "", "sent": False}
    if (missing := quantity - connection.scalar(own)) > 0:
        connection.execute(insert(credits), [credit] * missing)
    add_decision(connection, ticket_id, "resolve_by_hand", actor, note)
    verdict = Verdict(Reason.RESOLVED_BY_HAND, f"{actor} says that the car has its discount.", quantity)
    return result_of(store_verdict(connection, ticket, verdict))


def give_up(connection: Connection, ticket_id: str, *, actor: str, note: str = "") -> Result:
    """Ends the ticket without its discount, whatever was sent, and frees its car for other tickets."""
    ticket = _locked(connection, ticket_id)
    _take_over(connection, ticket)
    _settle_unproven(connection, ticket_id, IntentState.RELEASED)
    add_decision(connection, ticket_id, "give_up", actor, note)
    verdict = Verdict(Reason.GIVEN_UP, f"{actor} gave the ticket up.", ticket.applied_quantity)
    return result_of(store_verdict(connection, ticket, verdict))


def mark_reviewed(connection: Connection, ticket_id: str, *, actor: str, note: str = "") -> Result:
    """Takes an ended ticket off the list for review."""
    if not _locked(connection, ticket_id).review:
        raise Conflict("This ticket is not listed for review.")
    add_decision(connection, ticket_id, "reviewed", actor, note)
    return result_of(connection.execute(UPDATE_TICKET, {"id": ticket_id, "review": None}).one())


def _locked(connection: Connection, ticket_id: str) -> Row[Any]:
    if ticket := lock_ticket(connection, ticket_id):
        return ticket
    raise UnknownTicket(ticket_id)


def _refuse_if_ended(ticket: Row[Any]) -> None:
    if ticket.final:
        raise Conflict(f"This ticket has ended, as {ticket.outcome}.")


def _take_over(connection: Connection, ticket: Row[Any]) -> None:
    _refuse_if_ended(ticket)
    if is_held(ticket):
        raise Conflict("A worker is at this ticket now. Look again in a moment.")
    if ticket.lease:
        drop_lease(connection, ticket.ticket_id, ticket.lease)


def _settle_unproven(connection: Connection, ticket_id: str, state: IntentState) -> None:
    connection.execute(
        update(intents).filter_by(ticket_id=ticket_id, state=IntentState.SENT).values(state=state)
    )
