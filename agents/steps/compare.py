"""Computes how the walk departed from the baseline."""

from langgraph.runtime import Runtime

from agents.context import Context
from agents.findings import change_of
from agents.rules import diagnose
from agents.state import State, Update
from tools.job import Mode


async def compare(state: State, *, runtime: Runtime[Context]) -> Update:
    job = runtime.context.job
    assert state.verdict
    job.step = "compare"
    with job.span("step", "compare"):
        change = change_of(job, state.verdict)
    if change and job.mode is not Mode.CAPTURE:
        return {"differences": change.differences}
    return {"diagnosis": diagnose(job, state.verdict, change)}
