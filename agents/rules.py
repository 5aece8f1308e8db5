"""Names the cause from what the walk saw. It needs no model."""

from collections import Counter

from agents.batch_error import diagnose_healthy
from baselines.change import Change
from domain.diagnosis import CONFIDENT, STEPS, Diagnosis, Kind, weightiest
from domain.outcome import Reason, Verdict
from tools.job import Job

# While one of these holds, a page that looks different proves nothing.
_CLOUDING = (Kind.AGENT_FAULT, Kind.TRANSIENT, Kind.ACCOUNT_PROBLEM)
# The site said or showed something that the rules cannot read.
_UNCLEAR = (Reason.SITE_DECLINED, Reason.QUESTION_DECLINED, Reason.COUPON_DISABLED, Reason.UNCLEAR_HISTORY)
_UNLISTED = (Reason.CAR_LEFT, Reason.CAR_NOT_FOUND)


def diagnose(job: Job, verdict: Verdict, change: Change) -> Diagnosis:
    reason = verdict.cause or verdict.reason
    if verdict.reason is Reason.UNPROVEN_WRITE and reason in _UNLISTED:
        reason = verdict.reason
    # A write that went to an address which is gone is unproven because of the change.
    explained = reason is Reason.UNPROVEN_WRITE and any(
        each.difference.step == "discount" for each in change.losses
    )
    if change and (reason.suggests not in _CLOUDING or explained):
        return describe(change)
    if reason.suggests is Kind.NO_CHANGE:
        return diagnose_healthy(job.ticket.error, verdict.outcome, _site_paths(job))
    doubtful = reason in _UNCLEAR or reason.suggests.is_change  # A change needs a difference.
    return Diagnosis(
        kind=reason.suggests, confidence=CONFIDENT if doubtful else 0.85, summary=verdict.message
    )


def describe(change: Change) -> Diagnosis:
    """In our own words alone, so that the summary is safe wherever it is shown."""
    differences = change.differences
    parts = []
    for step in STEPS:
        whats = Counter(each.what for each in differences if each.step == step)
        counted = [f"{what} ({count} times)" if count > 1 else what for what, count in whats.items()]
        parts += [f"{step}: {', '.join(counted)}"] if whats else []
    if not change.repairs and not change.losses:
        lead = "The site works as the baseline describes, and the batch still makes calls that it has left behind"
    else:
        lead = "The site departs from the baseline"
    confidence = 0.85 if change.unrepaired else 0.95
    return Diagnosis(
        kind=weightiest(differences), confidence=confidence, summary=f"{lead}. In {'; in '.join(parts)}."
    )


def _site_paths(job: Job) -> set[str]:
    recordings = [job.baseline.script(job.ticket.site, step).recording for step in STEPS]
    return {call.path for each in (*recordings, *job.baseline.recorded_api.values()) for call in each.calls}
