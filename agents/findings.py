"""What a walk saw of a change. Code computes all of it, and it holds no values."""

from collections.abc import Iterator

from baselines.change import Change, Loss, Outdated, Repair, api_base_of, base_of
from baselines.diff import call_difference, current_calls, moved_calls, script_differences
from baselines.recorded import CallShape, Recording, Script
from domain.diagnosis import STEPS, Difference, Kind, Step
from domain.labels import is_label
from domain.outcome import Reason, Verdict
from domain.plate import plates_in
from tools.job import Job, Mode


def change_of(job: Job, verdict: Verdict | None = None) -> Change:
    written = verdict is not None and verdict.reason is Reason.VERIFIED
    site = job.ticket.site
    change = Change(seen_at=[site], outdated=list(_outdated(job)))
    change.repairs = [*_browser_repairs(job, written), *_api_repairs(job, written)]
    mended = {repair.step for repair in change.repairs if repair.script and repair.finished}
    losses = {each.subject: _discreet(each, job) for each in (*job.missing, *_other_lost_coupons(job))}
    for loss in losses.values():
        # What one way missed, a later one may have found.
        found_later = loss.kind is not Kind.API_CHANGED and loss.step in (
            mended
            if loss.kind is Kind.PAGE_CHANGED
            else job.finished
            if loss.before == job.coupon.label
            else ()
        )
        if not found_later:
            change.losses.append(Loss(difference=loss, sites=[site]))
    return change


def _script(job: Job, step: Step) -> Script | None:
    """A step that did not run, such as login in a kept session, stands as the site's overlay has it."""
    return job.walked.get(step) or (None if step in job.walked_api else job.overlays.get(step))


def _browser_repairs(job: Job, written: bool) -> Iterator[Repair]:
    site = job.ticket.site
    for step in STEPS:
        script, known = _script(job, step), job.baseline.script(site, step)
        if script and step == "discount" and step in job.walked and job.mode is Mode.RECOVER and not written:
            script = _without_aftermath(script, known)
        if script and (differences := script_differences(step, known, script)):
            kept = step not in job.walked  # An overlay has led to a verified result.
            if _is_private(script.model_dump_json(), job):
                job.note("repair_withheld", f"The repair of {step} holds a plate or a secret.")
                continue
            yield Repair(
                step=step,
                sites=[site],
                base=base_of(job.baseline, site, step),
                differences=differences,
                script=script,
                moves=moved_calls(known.recording.calls, script.recording.calls),
                finished=kept or (step in job.finished and (step != "discount" or job.mode is Mode.RECOVER)),
                written=kept or written,
            )


def _without_aftermath(script: Script, known: Script) -> Script:
    """After a write that failed or was refused, a page makes other calls, and added presses prove nothing."""
    calls = [c for c in known.recording.calls if not c.writes] + [
        c for c in script.recording.calls if c.writes
    ]
    only_added = all(each in script.actions for each in known.actions)
    actions = known.actions if only_added else script.actions
    return Script(actions=actions, recording=script.recording.model_copy(update={"calls": calls}))


def _api_repairs(job: Job, written: bool) -> Iterator[Repair]:
    """Where an API baseline's calls broke, the browser has seen which ones the site makes now."""
    broke = any(each.kind is Kind.API_CHANGED for each in job.missing)
    recorded = [call for recording in job.baseline.recorded_api.values() for call in recording.calls]
    # A page spreads its calls over the steps in its own way.
    by_browser = moved_calls(_distinct(recorded), _distinct(_browser_calls(job))) if broke else []
    for step, recording in job.baseline.recorded_api.items():
        own = [] if broke else moved_calls(recording.calls, job.walked_api.get(step, Recording()).calls)
        if moves := own or [move for move in by_browser if any(map(move[0].is_same, recording.calls))]:
            yield Repair(
                step=step,
                sites=[job.ticket.site],
                base=api_base_of(job.baseline, step),
                differences=[call_difference(step, *move) for move in moves],
                moves=moves,
                finished=bool(own),
                written=written,
            )


def _outdated(job: Job) -> Iterator[Outdated]:
    if not job.baseline.batch:
        return
    steps: dict[str, Step] = {}
    calls: list[CallShape] = []
    for step in STEPS:
        recorded, script = job.baseline.script(job.ticket.site, step).recording, _script(job, step)
        current = current_calls(recorded.calls, script.recording.calls if script else [])
        if not current:
            recorded, seen = (
                each.get(step, Recording()) for each in (job.baseline.recorded_api, job.walked_api)
            )
            current = current_calls(recorded.calls, seen.calls)
        calls += current
        steps = {str(call): step for call in current} | steps
    for old, new in job.baseline.batch.outdated(calls):
        difference = Difference(
            kind=Kind.API_CHANGED,
            step=steps[str(new)],
            what="the batch's call is outdated",
            before=str(old).strip(),
            after=str(new),
        )
        yield Outdated(difference=difference, move=(old, new))


def _other_lost_coupons(job: Job) -> Iterator[Difference]:
    """A ticket is about one coupon. A patrol is about all that the site sells and `capture` saw on offer."""
    if job.mode is not Mode.REHEARSE:
        return
    site, walked = job.ticket.site, job.walked.get("discount")
    seen = walked.recording if walked else job.walked_api.get("discount", Recording())
    recorded = job.baseline.recorded_api.get("discount") or job.baseline.script(site, "discount").recording
    for coupon in job.baseline.coupons_of(site).values():
        offered, was_offered = (
            any(is_label(each, coupon.label) for each in r.labels) for r in (seen, recorded)
        )
        if seen.labels and was_offered and not offered:
            yield Difference(
                kind=Kind.POLICY_CHANGED,
                step="discount",
                what="coupon missing",
                before=coupon.label,
                after=" | ".join(seen.labels),
            )


def _browser_calls(job: Job) -> list[CallShape]:
    return [call for script in job.walked.values() for call in script.recording.calls]


def _distinct(calls: list[CallShape]) -> list[CallShape]:
    return list({(str(call), call.writes): call for call in calls}.values())


def _is_private(text: str, job: Job) -> bool:
    return job.redact.holds_password(text) or bool(plates_in(text))


def _discreet(loss: Difference, job: Job) -> Difference:
    return loss.model_copy(update={"after": loss.after and job.redact(loss.after)})
