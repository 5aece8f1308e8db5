"""The hand-off queue, and what an operator decides there."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from sqlalchemy import Connection
from starlette.responses import Response

from app.console.case import cases_of, find_case
from app.console.visit import Refusal, Visit, go_to, link
from app.store import decisions, overview
from app.store.leases import lock_ticket
from app.store.tickets import Conflict

PAGE = 20
MAX_NOTE = 500
_PATIENCE_SECONDS = 15
_RETRIED_AT_ONCE = 100  # Workers get the database between two such transactions.
_DECISIONS: dict[str, Callable[..., object]] = {
    "retry": decisions.retry,
    "send_again": partial(decisions.retry, send_again=True),
    "resolve_by_hand": decisions.resolve_by_hand,
    "give_up": decisions.give_up,
    "reviewed": decisions.mark_reviewed,
}


async def queue(visit: Visit) -> Response:
    reason, start, read = visit.query.get("reason"), visit.number("start"), visit.database.read
    tickets = await read(overview.oldest_hand_offs, reason, limit=PAGE + 1, offset=start)
    return await visit.page(
        "queue",
        cases=await read(cases_of, tickets[:PAGE]),
        reason=reason,
        reasons=await visit.console.count(overview.hand_offs_by_reason),
        to_review=await read(overview.count_to_review),
        more=len(tickets) > PAGE and link("queue", reason=reason, start=start + PAGE),
        back=start and link("queue", reason=reason),
    )


async def ask(visit: Visit) -> Response:
    case = await visit.database.read(find_case, visit.query.get("id", ""))
    if visit.query.get("action") not in case.choices:
        return go_to(link("ticket", id=case.ticket.ticket_id))
    return await visit.page("decide", case=case, action=visit.query["action"], max_note=MAX_NOTE)


async def decide(visit: Visit) -> Response:
    form = await visit.form()
    # A worker keeps looking at an unproven write. It lets go soon, and gives no signal when it does.
    for _ in range(_PATIENCE_SECONDS * 2):
        with suppress(Conflict):
            await visit.database.write(_decide, form, visit.operator)
            visit.console.changed()
            return go_to(form.get("next") or link("queue"), form["action"])
        await asyncio.sleep(0.5)
    raise Refusal(
        409,
        "parkmend is at this ticket right now, so nothing was changed. Look again in a moment.",
        "지금 자동 처리가 진행 중인 건이라 반영하지 않았습니다. 잠시 후 다시 확인해 주세요.",
    )


async def retry_all(visit: Visit) -> Response:
    """A retry never repeats an unproven write, so it is safe for any number of tickets."""
    reason = (await visit.form()).get("reason", "")
    ids = await visit.database.read(overview.hand_offs_not_due, reason, visit.now)
    for start in range(0, len(ids), _RETRIED_AT_ONCE):
        await visit.database.write(_retry_each, ids[start : start + _RETRIED_AT_ONCE], visit.operator)
    visit.console.changed()
    return go_to(link("queue", reason=reason), "retry")


def _decide(connection: Connection, form: dict[str, str], operator: str) -> None:
    ticket_id, action = form.get("id", ""), form.get("action", "")
    lock_ticket(connection, ticket_id)
    case = find_case(connection, ticket_id)
    if action not in case.choices or form.get("seen") != case.seen:
        raise Refusal(
            409,
            "The ticket changed after you opened that page, so nothing was done. Look at it again.",
            "화면을 연 뒤에 이 건의 상태가 바뀌어 반영하지 않았습니다. 현재 상태를 다시 확인해 주세요.",
        )
    if action == "send_again" and not form.get("checked"):
        raise Refusal(
            422,
            "First confirm that the portal does not show the discount.",
            "포털에 할인이 없는 것을 먼저 확인해 주세요.",
        )
    _DECISIONS[action](connection, ticket_id, actor=operator, note=form.get("note", "").strip()[:MAX_NOTE])


def _retry_each(connection: Connection, ticket_ids: list[str], operator: str) -> None:
    for ticket_id in ticket_ids:
        with suppress(Conflict):
            decisions.retry(connection, ticket_id, actor=operator)
