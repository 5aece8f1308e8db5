"""Replays a repair with no write, and proposes it."""

from contextlib import suppress
from dataclasses import replace

from langgraph.runtime import Runtime

from agents.context import Context
from agents.state import State, Update
from agents.steps.compare import differences_of
from domain.diagnosis import Difference
from domain.errors import Stop


async def propose(state: State, *, runtime: Runtime[Context]) -> Update:
    context = runtime.context
    job, proposer = context.job, context.proposer
    job.step = "propose"
    if not proposer or not state.diagnosis or not state.differences:
        return {}
    with job.span("step", "propose"):
        if link := await proposer.covering(job, state.differences):
            return {"proposal": link}
        confirmed = await _seen_again(context, state.differences)
        if not confirmed:
            job.note("not_seen_again")
            return {}
        return {"proposal": await proposer.propose(job, state.diagnosis, confirmed)}


async def _seen_again(context: Context, differences: list[Difference]) -> list[Difference]:
    """What only a write can show was seen by the write, and again by the read that verified it."""
    job = context.job
    first = replace(job, walked=dict(job.walked), missing=list(job.missing))
    job.overlays = {**job.overlays, **{step: job.walked[step] for step in job.finished if step in job.walked}}
    job.missing = []
    portal = await context.route.portal()
    with suppress(Stop):
        await portal.login(again=any(each.step == "login" for each in differences))
        await portal.search()
        await portal.read()
        await portal.find_coupon()
    again = differences_of(job)
    job.walked, job.missing = first.walked, first.missing
    return [
        each
        for each in differences
        if each in again or (each.step == "discount" and "discount" in job.finished)
    ]
