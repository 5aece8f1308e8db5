"""Works out what is still owed, and sends one write for it."""

import asyncio
from datetime import UTC, datetime, timedelta

from agents.context import Context
from agents.state import State, Update
from agents.steps.ending import step
from agents.steps.search import fresh_read
from domain.errors import Stop
from domain.history import claim_rows, names_another
from domain.messages import words
from domain.outcome import Reason
from tools.job import Mode

_MAY_STILL_LAND = words(
    r"time d? out|타임아웃|시간 초과|응답 없|응답이 없|\b504\b|reset|no (response|reply)|disconnected|aborted"
)
# By this age of a ticket, the batch's write has had its pause.
_SETTLED = timedelta(seconds=30)
_WHY = {
    Reason.MEMO_ROW: "The site shows this discount already, with the ticket's id in its memo.",
    Reason.EXPECTED_TOTAL: "The car already has as many of this coupon as the batch expects.",
    Reason.UNATTRIBUTED_ROW: "The site shows this discount from our account, and no other ticket accounts for it.",
    Reason.UNCLEAR_HISTORY: "The car has the expected total only by rows that belong to other tickets.",
}


@step("discount")
async def discount(state: State, context: Context) -> Update:
    job, ledger = context.job, context.ledger
    if ledger.standing.unproven:
        return {}  # After a send, only reading is allowed.
    if job.mode is Mode.RECOVER and _batch_may_still_write(state, context):
        state = await _read_again(state, context)
    if job.mode is not Mode.CAPTURE:
        _count_existing_rows(state, context)

    portal = await context.route.portal()
    owed = job.ticket.quantity - ledger.standing.credited
    if job.mode is Mode.REHEARSE:
        await portal.find_coupon()
        raise Stop(
            Reason.DRY_RUN, f"Found the car and the coupon, and would apply {owed} × {job.coupon.label}."
        )

    job.units = owed if portal.takes_quantity else 1
    keys = [row.key for row in state.rows if not names_another(row, job.ticket.ticket_id)]
    await ledger.open_intent(units=job.units, visit=state.visit, keys_before=keys)
    try:
        answer = await portal.discount(ledger.mark_sent, repeat=bool(state.rows))
    except Exception as error:
        if not ledger.standing.unproven:
            raise
        job.note("failed_after_send", str(error))
        answer = None
    return {"answer": answer, "rows_are_fresh": False}


def _batch_may_still_write(state: State, context: Context) -> bool:
    first_send = not context.ledger.standing.credited and not state.resends
    return first_send and bool(_MAY_STILL_LAND.search(context.job.ticket.error or ""))


async def _read_again(state: State, context: Context) -> State:
    if datetime.now(UTC) - context.ledger.standing.received_at < _SETTLED:
        await asyncio.sleep(context.read_pause.total_seconds())
    context.job.note("second_read", "The batch's own write timed out, and may have landed since.")
    return state.model_copy(update=await fresh_read(context))


def _count_existing_rows(state: State, context: Context) -> None:
    job, ledger = context.job, context.ledger
    claim = claim_rows(job.ticket, state.rows, ledger.standing.others, visit=state.visit, now=job.now())
    if claim.reason is not Reason.UNCLEAR_HISTORY:
        ledger.credit(claim.rows[ledger.standing.credited :], visit=state.visit, sent=False)
    if ledger.standing.verified and ledger.standing.credited >= job.ticket.quantity:
        raise Stop(Reason.VERIFIED, "We sent a part, and a fresh read of the site shows the rest too.")
    if not claim.owed or ledger.standing.credited >= job.ticket.quantity:
        raise Stop(claim.reason, _WHY[claim.reason])
