"""Decides what became of a write, by a fresh read and nothing else."""

import asyncio

from agents.context import Context
from agents.state import State, Update
from agents.steps.ending import step
from agents.steps.search import fresh_read
from domain.errors import Stop
from domain.history import Row, added_rows, names_another
from domain.intent import Intent, IntentState
from domain.outcome import Reason
from tools.portal import Answer

# Before each read, in read pauses. A write can land late.
_WAITS = (0.0, 1 / 3, 2 / 3, 1.0)
_PASSING = (Reason.SITE_DOWN, Reason.HISTORY_UNREADABLE)
MAX_RESENDS = 1


@step("check")
async def check(state: State, context: Context) -> Update:
    job, ledger = context.job, context.ledger
    intent, answer = ledger.standing.unproven, state.answer or Answer()
    if intent is None:
        raise Stop(Reason.AGENT_FAULT, "The discount step ended with no write and no reason.")
    state, added = await _await_rows(state, context, intent, answer)
    read = {"rows": state.rows, "visit": state.visit, "rows_are_fresh": True, "answer": None}

    if added and len(added) != intent.units:
        reason = Reason.SURPLUS_ROWS if len(added) > intent.units else Reason.PARTIAL_QUANTITY
        message = f"We sent {intent.units}, and the car gained {len(added)}."
        raise Stop(reason, message, landed=min(len(added), intent.units))
    if added:
        ledger.credit(added, visit=state.visit, sent=True)
        ledger.settle(IntentState.VERIFIED)
        if ledger.standing.credited < job.ticket.quantity:
            return read
        raise Stop(Reason.VERIFIED, "The discount was sent, and a fresh read of the site shows it.")

    if not answer.refusal and not answer.logged_out:
        raise Stop(Reason.UNPROVEN_WRITE, "Fresh reads of the site do not show it.")
    ledger.settle(IntentState.REFUSED)
    if answer.refusal and (not answer.mendable or state.resends >= MAX_RESENDS):
        raise Stop(answer.refusal, f"The site refused: {answer.said}")
    if state.resends >= MAX_RESENDS:
        raise Stop(Reason.SESSION_LOST, "The site ends the session at each write, and stores nothing.")
    why = answer.said if answer.refusal else "The session had ended."
    job.note("write_turned_away", f"{why} A fresh read shows nothing new.")
    return {**read, "resends": state.resends + 1}


def _reads_to_believe(answer: Answer) -> int:
    """The plainer the site's no, the fewer reads it takes."""
    if answer.asks_first:
        return 2
    if answer.refusal:
        return 1
    return 3 if answer.logged_out else len(_WAITS)


async def _await_rows(
    state: State, context: Context, intent: Intent, answer: Answer
) -> tuple[State, list[Row]]:
    waits = _WAITS[: _reads_to_believe(answer)]
    added: list[Row] = []
    for wait in waits:
        try:
            if wait or not state.rows_are_fresh:
                await asyncio.sleep(wait * context.read_pause.total_seconds())
                state = state.model_copy(update=await fresh_read(context))
        except Stop as stop:
            if stop.reason not in _PASSING or wait == waits[-1]:
                raise
            context.job.note("read_retried", str(stop))
            continue
        if intent.visit and state.visit and intent.visit != state.visit:
            raise Stop(Reason.UNCLEAR_VISIT, "The car is on another visit now.")
        rows = [row for row in state.rows if not names_another(row, context.job.ticket.ticket_id)]
        if len(added := added_rows(rows, intent.keys_before)) >= intent.units:
            break
    return state, added
