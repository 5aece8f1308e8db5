"""Names the cause: by rules, and by the model where they are in doubt."""

import asyncio
from contextlib import suppress
from time import monotonic

from langgraph.runtime import Runtime

from agents.context import Context
from agents.evidence import evidence_of
from agents.findings import change_of
from agents.rules import diagnose
from agents.state import State, Update
from domain.diagnosis import CONFIDENT

# Three of these are the graph's three minutes.
ANSWER_SECONDS = 60


async def analyze(state: State, *, runtime: Runtime[Context]) -> Update:
    job, consultant, began = runtime.context.job, runtime.context.consultant, monotonic()
    assert state.verdict
    job.step = "analyze"
    with job.span("step", "analyze"):
        change = change_of(job, state.verdict)
        by_rules = diagnose(job, state.verdict, change)
        diagnosis = state.diagnosis or by_rules
        gave_no_answer = state.diagnosis == by_rules
        if consultant and diagnosis.confidence <= CONFIDENT and not gave_no_answer:
            evidence, answer = evidence_of(job, state.verdict, change.differences), None
            with suppress(TimeoutError):
                async with asyncio.timeout(ANSWER_SECONDS):
                    answer = await consultant.diagnose(evidence, [diagnosis])
            if answer and answer.kind.is_change and not change:
                job.note("diagnosis_unfounded", "The model names a change, and code found no difference.")
                answer = answer.model_copy(update={"confidence": min(answer.confidence, CONFIDENT)})
            diagnosis = (
                answer.model_copy(update={"summary": job.redact(answer.summary)}) if answer else diagnosis
            )
    return {
        "differences": change.differences,
        "diagnosis": diagnosis,
        "analyses": state.analyses + 1,
        "analysis_seconds": state.analysis_seconds + monotonic() - began,
    }
