"""Names the cause."""

from langgraph.runtime import Runtime

from agents.context import Context
from agents.state import State, Update
from agents.steps.compare import differences_of
from domain.diagnosis import Diagnosis, Kind
from domain.outcome import Reason

_BY_WEIGHT = (Kind.POLICY_CHANGED, Kind.PAGE_CHANGED, Kind.API_CHANGED)


async def analyze(state: State, *, runtime: Runtime[Context]) -> Update:
    job, verdict = runtime.context.job, state.verdict
    job.step = "analyze"
    differences = differences_of(job)
    reason = (verdict.cause or verdict.reason) if verdict else Reason.AGENT_FAULT
    kinds = [kind for kind in _BY_WEIGHT if any(each.kind is kind for each in differences)]
    if kinds and reason.suggests not in (Kind.AGENT_FAULT, Kind.TRANSIENT, Kind.ACCOUNT_PROBLEM):
        summary = "; ".join(f"{each.step}: {each.what}" for each in differences)
        diagnosis = Diagnosis(kind=kinds[0], confidence=0.95, summary=summary)
    else:
        diagnosis = Diagnosis(
            kind=reason.suggests, confidence=0.85, summary=verdict.message if verdict else ""
        )
    return {"differences": differences, "diagnosis": diagnosis, "analyses": state.analyses + 1}
