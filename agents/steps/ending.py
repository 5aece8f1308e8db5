"""Turns whatever ends a step into a restart or a verdict, and stores the verdict at once."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Protocol

from langgraph.runtime import Runtime

from agents.context import Context
from agents.state import State, Update
from domain.diagnosis import Step
from domain.errors import Lost, Requeue, SessionExpired, Stop
from domain.intent import IntentState
from domain.outcome import Outcome, Reason, Verdict

MAX_RESTARTS = 5
Work = Callable[[State, Context], Awaitable[Update]]


class Node(Protocol):
    def __call__(self, state: State, *, runtime: Runtime[Context]) -> Awaitable[Update]: ...


def step(name: Step) -> Callable[[Work], Node]:
    def wrap(work: Work) -> Node:
        async def node(state: State, *, runtime: Runtime[Context]) -> Update:
            context = runtime.context
            context.job.step = name
            with context.job.span("step", name):
                try:
                    return await _within_limits(work, state, context)
                except Stop as stop:
                    return await _after_stop(stop, state, context)

        return node

    return wrap


async def _within_limits(work: Work, state: State, context: Context) -> Update:
    try:
        async with asyncio.timeout(context.deadline - monotonic()):
            return await work(state, context)
    except (Stop, Requeue):
        raise
    except TimeoutError:
        raise Stop(Reason.SITE_DOWN, "The attempt ran out of time.") from None
    except Exception as error:
        context.job.note("own_fault", f"{type(error).__name__}: {error}")
        raise Stop(Reason.AGENT_FAULT, f"parkmend itself failed ({type(error).__name__}).") from error


async def _after_stop(stop: Stop, state: State, context: Context) -> Update:
    job, ledger = context.job, context.ledger
    if ledger.standing.unproven is None:
        ledger.settle(IntentState.RELEASED)
    if state.restarts < MAX_RESTARTS:
        expired = isinstance(stop, SessionExpired)
        if expired or (isinstance(stop, Lost) and await context.route.advance()):
            job.note("session_expired" if expired else "next_way", "" if expired else str(stop))
            return {
                "restart": True,
                "logged_out": expired,
                "unlisted": state.unlisted or stop.reason is Reason.CAR_NOT_FOUND,
                "restarts": state.restarts + 1,
            }
    if state.unlisted and stop.reason is Reason.AGENT_FAULT:
        stop = Stop(Reason.CAR_NOT_FOUND, "The site does not list this car, and no browser could confirm it.")
    verdict = _verdict(stop, state, context)
    job.note(verdict.reason.value, verdict.message)
    await ledger.conclude(verdict)
    return {"verdict": verdict}


def _verdict(stop: Stop, state: State, context: Context) -> Verdict:
    """Once something is sent, or a part is applied, no other reason may say that nothing happened."""
    job, standing = context.job, context.ledger.standing
    message = job.redact(str(stop))
    if stop.reason.outcome.succeeded:
        return Verdict(stop.reason, message, standing.credited)
    unlisted = stop.reason in (Reason.CAR_LEFT, Reason.CAR_NOT_FOUND)
    if standing.unproven and unlisted and state.answer and state.answer.refusal is Reason.CAR_LEFT:
        context.ledger.settle(IntentState.REFUSED)
        return _verdict(Stop(Reason.CAR_LEFT, "The site says that the car has left."), state, context)
    if stop.landed:
        return Verdict(stop.reason, message, standing.credited + stop.landed)
    if standing.unproven:
        message = f"The discount was sent, and nothing proves whether it was stored. {message}"
        return Verdict(Reason.UNPROVEN_WRITE, message, standing.credited, stop.reason)
    if standing.verified or (standing.credited and stop.reason.outcome is not Outcome.WAITING):
        message = f"Only {standing.credited} of {job.ticket.quantity} are applied. {message}"
        return Verdict(Reason.PARTIAL_QUANTITY, message, standing.credited, stop.reason)
    return Verdict(stop.reason, message)
