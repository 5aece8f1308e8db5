"""Differences between a step as the baseline has it and as it was walked."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest

from baselines.actions import Action
from baselines.recorded import CallShape, Script
from domain.diagnosis import Difference, Kind, Step
from domain.messages import asks_to_apply

SAME_CALL = 0.45


def likeness(one: CallShape, other: CallShape) -> float:
    """From 0 to 1. A moved call keeps its fields, or the end of its path."""
    names, other_names = set(one.fields), set(other.fields)
    fields = len(names & other_names) / len(names | other_names) if names | other_names else 0.5
    same_verbs = set(one.verbs.values()) == set(other.verbs.values())
    path = 1.0 if _end(one) == _end(other) else SequenceMatcher(None, one.path, other.path).ratio() * 0.6
    return (0.5 * path + 0.4 * fields + 0.1 * (one.method == other.method)) * (1 if same_verbs else 0.7)


def moved_calls(
    recorded: Sequence[CallShape], seen: Sequence[CallShape]
) -> list[tuple[CallShape, CallShape]]:
    """Recorded calls that were not made, each with the new call that took its place."""
    gone = [old for old in recorded if not any(_is_made_by(old, call) for call in seen)]
    new = [call for call in seen if not any(call.is_same(old) for old in recorded)]
    pairs = [(old, call) for old in gone for call in new if old.writes == call.writes]
    moves = []
    for old, call in sorted(pairs, key=lambda pair: likeness(*pair), reverse=True):
        alone = len(pairs) == 1 and old.method == call.method != "GET"
        if old in gone and call in new and (old.writes or alone or likeness(old, call) >= SAME_CALL):
            moves.append((old, call))
            gone.remove(old)
            new.remove(call)
    return moves


def current_calls(recorded: Sequence[CallShape], seen: Sequence[CallShape]) -> list[CallShape]:
    """The record brought up to date. A call that this walk had no need of stays."""
    moves = {str(old): new for old, new in moved_calls(recorded, seen)}
    calls = {(str(call), call.writes): call for call in (moves.get(str(old), old) for old in recorded)}
    for call in seen:
        calls.setdefault((str(call), call.writes), call)
    return list(calls.values())


def call_difference(step: Step, old: CallShape, new: CallShape) -> Difference:
    return Difference(kind=Kind.API_CHANGED, step=step, what="call moved", before=str(old), after=str(new))


def call_differences(
    step: Step, recorded: Sequence[CallShape], current: Sequence[CallShape]
) -> list[Difference]:
    return [call_difference(step, *move) for move in moved_calls(recorded, current)]


def script_differences(step: Step, baseline: Script, walked: Script) -> list[Difference]:
    def changed(what: str, before: object, after: object) -> Difference:
        texts = [None if each is None else str(each) for each in (before, after)]
        return Difference(kind=Kind.PAGE_CHANGED, step=step, what=what, before=texts[0], after=texts[1])

    differences = [
        changed("action changed" if old and new else "action removed" if old else "action added", old, new)
        for old, new in _departures(baseline.actions, walked.actions)
    ]
    # One script declines a native question that it does not expect, and another waits for one that has gone.
    # The wording varies, so only whether there is one counts.
    known, now_asked = baseline.recording.questions, walked.recording.questions
    asked = [each for each in now_asked if asks_to_apply(each, repeat_is_meant=False)]
    if asked and baseline.recording.calls and not known and all(each.before for each in differences):
        differences.append(changed("confirmation added", None, asked[0]))
    if known and not now_asked and not differences:
        differences.append(changed("confirmation removed", known[0], None))
    if baseline.check and walked.check:
        for part in ("car", "applied", "frame"):
            if (was := getattr(baseline.check, part)) != (now := getattr(walked.check, part)):
                differences.append(changed(f"check.{part} changed", was, now))
    return differences + call_differences(step, baseline.recording.calls, walked.recording.calls)


def _is_made_by(old: CallShape, call: CallShape) -> bool:
    """A page's address gains and loses parameters, such as a page number or a result, without having moved."""
    fields, other_fields = set(old.fields), set(call.fields)
    if (old.method, old.path, old.verbs) != (call.method, call.path, call.verbs):
        return False
    lost, gained = fields - other_fields, other_fields - fields
    same_page = old.method == "GET" and not (lost and gained) and not old.writes and not call.writes
    # A form repeats numbered fields for the car's rows, and a name that one of them also holds as a value is masked.
    same_form = len(lost) <= ("{id}" in gained) and all("#" in name or name == "{id}" for name in gained)
    return same_page or same_form


def _departures(
    old: Sequence[Action], new: Sequence[Action]
) -> Iterator[tuple[Action | None, Action | None]]:
    """Each action that differs, beside the one that does its work."""

    def work(action: Action) -> tuple[object, ...]:
        return action.verb, action.template, action.optional, action.commits

    for tag, before, after in _aligned(old, new, str):
        if tag != "equal":
            for _, was, now in _aligned(before, after, work):
                yield from zip_longest(was, now)


def _aligned(
    old: Sequence[Action], new: Sequence[Action], key: Callable[[Action], Hashable]
) -> Iterator[tuple[str, Sequence[Action], Sequence[Action]]]:
    matcher = SequenceMatcher(None, list(map(key, old)), list(map(key, new)))
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        yield tag, old[old_start:old_end], new[new_start:new_end]


def _end(shape: CallShape) -> str:
    parts = [part for part in shape.path.split("/") if part and part != "{id}"]
    return re.sub(r"([_-]?v?\d+)?(\.\w+)?$", "", parts[-1].casefold(), count=1) if parts else ""
