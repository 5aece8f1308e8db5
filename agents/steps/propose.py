"""Looks at a change a second time, with no write, and proposes what it sees again."""

import re

from langgraph.runtime import Runtime

from agents.context import Context
from agents.evidence import evidence_of
from agents.findings import change_of
from agents.looking import replay_api_repairs, seen_twice
from agents.proposer import Proposer
from agents.rules import describe
from agents.state import State, Update
from baselines.batch_patch import apply_diff, patch_batch
from baselines.change import Change
from baselines.patch import is_noted
from domain.diagnosis import CONFIDENT, Diagnosis, Kind
from domain.outcome import Verdict
from tools.redaction import HIDDEN

_ASSIGNED_SECRET = re.compile(
    r"""((?:pass|pw|secret|token|key)\w*["']?\s*[:=]\s*["'])[^"'\n]+""", re.IGNORECASE
)


async def propose(state: State, *, runtime: Runtime[Context]) -> Update:
    assert state.verdict and state.diagnosis
    job = runtime.context.job
    job.step = "propose"
    with job.span("step", "propose"):
        try:
            diagnosis, link = await confirm_and_propose(runtime.context, state.verdict)
        except Exception as error:
            # The ticket's outcome is stored, and the next ticket that meets the change tries again.
            job.note("own_fault", f"No proposal was made. {type(error).__name__}: {error}")
            return {}
    return {"diagnosis": diagnosis, "proposal": link}


async def confirm_and_propose(context: Context, verdict: Verdict) -> tuple[Diagnosis, str | None]:
    """The diagnosis as the second look leaves it, and the proposal's link."""
    job, proposer = context.job, context.proposer
    first = change_of(job, verdict)
    if not proposer:
        return describe(first), None
    link = await proposer.covering(job, first)
    if link or _needs_only_a_person(first, context):
        return describe(first), link
    await context.route.close()  # Whoever has the turn needs a browser.
    async with proposer.turn(job):
        if link := await proposer.covering(job, first):
            return describe(first), link
        return await _confirm(context, proposer, verdict, first)


async def _confirm(
    context: Context, proposer: Proposer, verdict: Verdict, first: Change
) -> tuple[Diagnosis, str | None]:
    job = context.job
    again = await seen_twice(job, context.route, first)
    change = again or Change()
    unconfirmed = first.without(change)
    # Beyond the choice of a coupon no look may follow, so there a second ticket is the second sight.
    needs_a_write = bool(unconfirmed) and all(each.step == "discount" for each in unconfirmed.differences)
    if needs_a_write and await proposer.seen_before(job, unconfirmed):
        change.add(unconfirmed)
    if not change:
        job.note("not_seen_again")
        return _seen_once(first, needs_a_write or (again is None and verdict.outcome.succeeded)), None
    await replay_api_repairs(job, change)
    return describe(change), await _with_the_models_help(context, proposer, verdict, change)


def _needs_only_a_person(change: Change, context: Context) -> bool:
    """The baseline carries the note already."""
    noted = all(is_noted(loss.difference, context.job.baseline) for loss in change.losses)
    return noted and not change.repairs and not change.outdated


def _seen_once(change: Change, undenied: bool) -> Diagnosis:
    seen = describe(change)
    if undenied or all(each.what == "action added" for each in change.differences):
        return Diagnosis(
            kind=seen.kind, confidence=CONFIDENT, summary=f"{seen.summary} It was seen only once."
        )
    summary = "The site departed from the baseline once, and a second look did not confirm it."
    return Diagnosis(kind=Kind.TRANSIENT, confidence=0.75, summary=summary)


async def _with_the_models_help(
    context: Context, proposer: Proposer, verdict: Verdict, change: Change
) -> str:
    job, consultant = context.job, context.consultant
    explanation = diff = None
    if consultant:
        # A model is asked once for a change, and only about what code could not settle.
        if change.unrepaired:
            explanation = await consultant.explain(
                change.differences, evidence_of(job, verdict, change.differences)
            )
        files = await proposer.batch_files(job)
        patch = patch_batch(files, change)
        if files and (left := [each for each in patch.left if each.kind is not Kind.POLICY_CHANGED]):
            files = {**files, **patch.files}
            shown = {
                name: _ASSIGNED_SECRET.sub(rf"\1{HIDDEN}", job.redact(text)) for name, text in files.items()
            }
            diff = await consultant.patch(left, shown)
            if diff and apply_diff(files, diff) is None:
                job.note("patch_refused", "The model's diff names another file, or does not apply cleanly.")
                diff = None
    return await proposer.propose(
        job, change, explanation=explanation and job.redact(explanation), batch_diff=diff
    )
