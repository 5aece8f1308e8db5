"""Writes walked steps, or a whole change, into a baseline's JSON, leaving the rest as the person wrote it."""

import copy
import json
from collections.abc import Mapping, Sequence
from typing import Any

from baselines.actions import Check
from baselines.api import METHODS
from baselines.batch import endpoint_after
from baselines.change import Change, Repair, api_base_of, base_of
from baselines.files import parse_baseline
from baselines.recorded import CallShape, Fingerprint, Recording, Script
from baselines.renames import Move, follow_paths, renamed_fields
from baselines.schema import FORMAT_VERSION, Baseline
from baselines.splice import splice
from domain.diagnosis import STEPS, Difference, Step

Document = dict[str, Any]
MAX_CANDIDATES = 20
MAX_CANDIDATE_LENGTH = 80


def with_scripts(
    document: Document, baseline: Baseline, site: str, scripts: Mapping[Step, Script]
) -> Document:
    """Each step goes where the site takes it from: its own steps, or the vendor's."""
    patched = {"formatVersion": FORMAT_VERSION, **copy.deepcopy(document)}
    for step, script in scripts.items():
        owner = patched["sites"][site] if baseline.is_own_step(site, step) else patched
        _write_script(owner, step, script, baseline.script(site, step))
    return patched


def patch_text(text: str, change: Change, source: object) -> str:
    """A step that someone has edited since the change was seen stays as it is."""
    baseline = parse_baseline(text.removeprefix("\ufeff"), source)
    return splice(text, with_change(json.loads(text.removeprefix("\ufeff")), baseline, change))


def with_change(document: Document, baseline: Baseline, change: Change) -> Document:
    patched = copy.deepcopy(document)
    repairs = [repair for repair in change.repairs if fits(repair, baseline)]
    for step in STEPS:
        unchanged = [site for site in change.unchanged.get(step, []) if site in baseline.sites]
        _place(patched, baseline, [each for each in repairs if each.step == step and each.script], unchanged)
    for repair in repairs:
        if repair.script is None and repair.finished:
            _move_api_calls(patched, baseline, repair)
    for loss in change.unrepaired:
        if not is_noted(loss.difference, baseline):
            patched.setdefault("hints", []).append(
                _note(loss.difference) + _candidates(loss.difference, change)
            )
    if baseline.batch and baseline.batch.endpoints:
        patched["batch"]["endpoints"] = [
            endpoint_after(each, change.moves) for each in baseline.batch.endpoints
        ]
    return patched


def fits(repair: Repair, baseline: Baseline) -> bool:
    """Is the step still written as it was when the repair was found?"""
    if repair.script is None:
        return api_base_of(baseline, repair.step) == repair.base
    return bool(_fitting_sites(repair, baseline))


def is_noted(loss: Difference, baseline: Baseline) -> bool:
    return any(hint.startswith(_note(loss)) for hint in baseline.hints)


def _fitting_sites(repair: Repair, baseline: Baseline) -> list[str]:
    return [
        s for s in repair.sites if s in baseline.sites and base_of(baseline, s, repair.step) == repair.base
    ]


def _place(document: Document, baseline: Baseline, repairs: Sequence[Repair], unchanged: list[str]) -> None:
    """The form that most sites show becomes the vendor's step. Sites that show another get their own."""
    if not repairs:
        return
    step = repairs[0].step

    def sharing(sites: list[str]) -> list[str]:
        return [site for site in sites if not baseline.is_own_step(site, step)]

    leading = max(repairs, key=lambda repair: len(sharing(_fitting_sites(repair, baseline))))
    followers = sharing(_fitting_sites(leading, baseline))
    staying = [] if all(map(_harms_no_site, leading.differences)) else sharing(unchanged)
    if len(followers) <= len(staying):
        followers = staying = []
    for site in staying:
        _write_script(document["sites"][site], step, baseline.script(site, step), Script())
    for repair in repairs:
        for site in _fitting_sites(repair, baseline):
            old = baseline.script(site, step)
            if repair is not leading or site not in followers:
                known = old if baseline.is_own_step(site, step) else Script()
                _write_script(document["sites"][site], step, _mended(old, repair), known)
            elif site == followers[0]:
                _write_script(document, step, _mended(old, repair), old)


def _harms_no_site(difference: Difference) -> bool:
    return difference.what == "action added" and '"optional":true' in (difference.after or "")


def _mended(old: Script, repair: Repair) -> Script:
    """The walked step, with no more of its new recording than the next replay needs."""
    assert repair.script
    seen, recording = repair.script.recording, old.recording
    if recording == Recording():
        return repair.script
    calls = _moved(recording.calls, repair.moves)
    update: dict[str, object] = {
        "calls": calls,
        "questions": list(dict.fromkeys(recording.questions + seen.questions)) if seen.questions else [],
    }
    if repair.script.written != old.written:
        update |= {
            "calls": calls + [call for call in seen.calls if not any(map(call.is_same, calls))],
            "controls": {
                key: _steady(recording.controls.get(key), each) for key, each in seen.controls.items()
            },
            "noise": seen.noise,
        }
    return repair.script.model_copy(update={"recording": recording.model_copy(update=update)})


def _steady(old: Fingerprint | None, new: Fingerprint) -> Fingerprint:
    """A control that has only shifted on the page is no reason for a line in the diff."""
    return old if old and old.model_copy(update={"place": new.place}) == new else new


def _moved(calls: Sequence[CallShape], moves: Sequence[Move]) -> list[CallShape]:
    successors = {(str(old), old.writes): new for old, new in moves}
    return [successors.get((str(call), call.writes), call) for call in calls]


def _write_script(owner: Document, step: Step, script: Script, known: Script) -> None:
    if (written := script.written) != known.written:
        owner["steps"] = (owner.get("steps") or {}) | {
            step: written.model_dump(exclude_defaults=True)
            if isinstance(written, Check)
            else [action.model_dump(exclude_defaults=True) for action in written]
        }
    if script.recording != known.recording:
        owner.setdefault("recorded", {})[step] = script.recording.model_dump(exclude_defaults=True)


def _move_api_calls(document: Document, baseline: Baseline, repair: Repair) -> None:
    for call in document["api"][repair.step]:
        method = next((each for each in METHODS if call.get(each)), "")
        parts = [part for part in ("query", "form", "json") if isinstance(call.get(part), dict)]
        names = {name for part in parts for name in call[part]}
        for old, new in repair.moves:
            found: dict[str, str] = {}
            address = follow_paths(call.get(method, ""), {old.path: new.path}, found)
            same_verbs = all(
                any(call[part].get(n) == verb for part in parts) for n, verb in old.verbs.items()
            )
            if found and same_verbs and method.upper() == old.method == new.method:
                renames = {name: to for name, to in renamed_fields(old, new).items() if name in names}
                call[method] = address
                call |= {
                    part: {renames.get(n, n): value for n, value in call[part].items()} for part in parts
                }
                break
    recording = baseline.recorded_api.get(repair.step, Recording())
    recording = recording.model_copy(update={"calls": _moved(recording.calls, repair.moves)})
    document.setdefault("recorded_api", {})[repair.step] = recording.model_dump(exclude_defaults=True)


def _note(loss: Difference) -> str:
    return f"Needs a person ({loss.step}, {loss.what}): {_quoted(loss.before or '')}."


def _candidates(loss: Difference, change: Change) -> str:
    successors = [str(new) for old, new in change.moves if str(old) == loss.before]
    shown = successors or (loss.after.split(" | ") if loss.after else [])
    quoted = [_quoted(each[:MAX_CANDIDATE_LENGTH]) for each in shown[:MAX_CANDIDATES]]
    return f" The site now shows: {', '.join(quoted)}." if quoted else ""


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
