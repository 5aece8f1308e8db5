"""Walks that only look: they find the car and the coupon, and never click it."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

from agents.findings import change_of
from agents.route import Route
from baselines.change import Change
from baselines.patch import with_change
from baselines.schema import Baseline
from domain.errors import Lost, Requeue, SessionExpired, Stop
from domain.outcome import Reason
from tools.api.sessions import ApiSessions
from tools.job import Job, Mode

LOOK_SECONDS = 120
_MAX_RESTARTS = 4
_SEEN = (
    "mode",
    "overlays",
    "siblings",
    "walked",
    "walked_api",
    "finished",
    "failed_overlays",
    "missing",
    "step",
)


async def look(job: Job, route: Route, *, log_in: bool, coupon: bool = True) -> Stop | None:
    """What stopped it, if anything did. What it saw is in the job."""
    for _ in range(_MAX_RESTARTS):
        try:
            portal = await route.portal()
            job.step = "login"
            await portal.login(again=log_in)
            job.step = "search"
            await portal.search()
            await portal.read()
            if coupon:
                job.step = "discount"
                await portal.find_coupon()
            return None
        except SessionExpired:
            log_in = True
        except Stop as stop:
            if not isinstance(stop, Lost) or not await route.advance():
                return stop
    return SessionExpired()


async def seen_twice(job: Job, route: Route, first: Change) -> Change | None:
    """The parts of a change that a new walk from the baseline shows again. The route must be closed.

    None if that walk failed, and so neither confirms nor denies anything.
    """
    # What only a write can show was seen by the write, and again by the read that verified it.
    confirmed = Change(
        seen_at=first.seen_at,
        repairs=[each.model_copy() for each in first.repairs if each.step == "discount" and each.written],
    )
    rest = first.without(confirmed)
    if not rest:
        return confirmed
    first_steps = {each.step for each in first.repairs}
    second = await _look_again(job, route, rest)
    if not second.seen_at and not confirmed:
        return None
    confirmed.add(second.within(first))
    confirmed.add(first.within(second))
    # The step broke both times, and was mended in two ways. The first is taken if it replays as it stands.
    unsettled = {each.step for each in second.repairs} - {each.step for each in confirmed.repairs}
    if disputed := Change(repairs=[each for each in rest.repairs if each.step in unsettled]):
        confirmed.add(disputed.within(await _look_again(job, route, disputed, replay=True)))
    # A kept session hid the login from the first walk.
    new = Change(repairs=[each for each in second.repairs if each.step not in job.finished | first_steps])
    if confirmed and new:
        confirmed.add(new.within(await _look_again(job, route, new)))
    return confirmed


async def replay_api_repairs(job: Job, change: Change) -> None:
    """Marks moved API calls as finished if the patched baseline gets as far as the write."""
    untried = [each for each in change.repairs if each.script is None and not each.finished]
    if not untried:
        return
    hoped = Change(repairs=[each.model_copy(update={"finished": True}) for each in untried])
    document = job.baseline.model_dump(mode="json", exclude_defaults=True)
    baseline = Baseline.model_validate(with_change(document, job.baseline, hoped))
    trial = Job(
        job.ticket, baseline, job.account, job.coupon, Mode.REHEARSE, span=job.span, events=job.events
    )
    async with _api_route(trial) as route:
        stop = await _bounded_look(trial, route, log_in=True, coupon=True)
    if "login" in trial.finished and (stop is None or stop.reason.suggests == "business_rule"):
        for repair in untried:
            repair.finished = True


async def _look_again(job: Job, route: Route, sought: Change, *, replay: bool = False) -> Change:
    differences = sought.differences
    # A layer that we closed comes back only in a new session. Otherwise the password is not sent twice.
    log_in = "login" not in job.finished or any(
        d.step == "login" or d.what == "action added" for d in differences
    )
    coupon = any(each.step == "discount" for each in differences)
    api_given_up = job.baseline.system_type == "api" and bool(job.walked)
    with _afresh(job, replay):
        if api_given_up:
            async with _api_route(job) as api:
                await _bounded_look(job, api, log_in=True, coupon=coupon)
        stop = await _bounded_look(job, route, log_in=log_in, coupon=coupon)
        await route.close()
        seen = Change() if stop and stop.reason.suggests in ("transient", "agent_fault") else change_of(job)
        healthy = {step: job.walked[step] for step in job.finished & job.walked.keys() if seen.seen_at}
    # A step that works as the baseline has it must not become, or stay, an overlay.
    for step in healthy.keys() - {each.step for each in seen.repairs}:
        job.walked[step] = healthy[step]
        job.finished.add(step)
    return seen


async def _bounded_look(job: Job, route: Route, *, log_in: bool, coupon: bool) -> Stop | None:
    stop: Stop | None = Stop(Reason.SITE_DOWN, "The second look did not come to an end.")
    with suppress(TimeoutError, Requeue):
        await route.portal()  # The wait for a browser, behind other tickets, is not the site's time.
        async with asyncio.timeout(LOOK_SECONDS):
            stop = await look(job, route, log_in=log_in, coupon=coupon)
    job.note("looked_again", stop.reason.value if stop else "")
    return stop


@contextmanager
def _afresh(job: Job, replay: bool) -> Iterator[None]:
    """The route is tied to this job, so the job forgets its walk for a while.

    Except in a replay, the baseline is tried first. The walk's repairs come next, which spares the model.
    """
    kept = {name: getattr(job, name) for name in _SEEN}
    blank = Job(
        job.ticket, job.baseline, job.account, job.coupon, Mode.REHEARSE, siblings=job.overlays | job.walked
    )
    blank.overlays = blank.siblings if replay else {}
    for name in kept:
        setattr(job, name, getattr(blank, name))
    try:
        yield
    finally:
        for name, value in kept.items():
            setattr(job, name, value)


@asynccontextmanager
async def _api_route(job: Job) -> AsyncIterator[Route]:
    sessions = ApiSessions()
    route = Route(job, [sessions.open])
    try:
        yield route
    finally:
        await route.close()
        await sessions.close()
