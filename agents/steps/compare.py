"""Computes how the walk departed from the baseline."""

from langgraph.runtime import Runtime

from agents.context import Context
from agents.state import State, Update
from baselines.diff import call_differences, script_differences
from baselines.recorded import Recording
from domain.diagnosis import STEPS, Diagnosis, Difference, Kind
from tools.job import Job


def differences_of(job: Job) -> list[Difference]:
    """A step that did not run, such as login in a kept session, stands as the site's overlay has it."""
    differences = list(job.missing)
    for step in STEPS:
        if walked := job.walked.get(step) or job.overlays.get(step):
            differences += script_differences(step, job.baseline.script(job.ticket.site, step), walked)
        if seen := job.walked_api.get(step):
            differences += call_differences(
                step, job.baseline.recorded_api.get(step, Recording()).calls, seen.calls
            )
    return list(dict.fromkeys(differences))


async def compare(state: State, *, runtime: Runtime[Context]) -> Update:
    job = runtime.context.job
    job.step = "compare"
    with job.span("step", "compare"):
        if differences := differences_of(job):
            return {"differences": differences}
    summary = "The site works as the baseline describes."
    return {"diagnosis": Diagnosis(kind=Kind.NO_CHANGE, confidence=0.95, summary=summary)}
