"""What a model is told of an attempt: step-tagged, redacted, and structure without values."""

from collections.abc import Sequence

from domain.diagnosis import Difference
from domain.outcome import Verdict
from tools.job import Job

MAX_LINES = 60


def evidence_of(job: Job, verdict: Verdict, differences: Sequence[Difference]) -> str:
    lines = [
        f"[outcome] {verdict.outcome} ({verdict.cause or verdict.reason}): {verdict.message}",
        f"[batch] {job.ticket.error or 'no message'}",
        *(f"[hint] {hint}" for hint in job.baseline.hints),
        *(f"[{d.step}] difference, {d.what}: {d.before} -> {d.after}" for d in differences[:MAX_LINES]),
        *(f"[{event.step}] {event.action} {event.detail}" for event in job.events[-MAX_LINES:]),
    ]
    if left_out := max(len(differences) - MAX_LINES, 0) + max(len(job.events) - MAX_LINES, 0):
        lines.append(f"[note] {left_out} more differences and earlier events are left out")
    # One line each, so that a vendor's text cannot pose as a tag.
    return "\n".join(" ".join(job.redact(line).split()) for line in lines)
