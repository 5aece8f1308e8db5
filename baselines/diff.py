"""Differences between a step as the baseline has it and as it was walked."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from baselines.recorded import CallShape, Script
from domain.diagnosis import Difference, Kind, Step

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
    gone = [old for old in recorded if not any(old.is_same(call) for call in seen)]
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

    differences = []
    old, new = [str(action) for action in baseline.actions], [str(action) for action in walked.actions]
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            before, after = old[old_start:old_end], new[new_start:new_end]
            shared = min(len(before), len(after))
            differences += [changed("action changed", *pair) for pair in zip(before, after, strict=False)]
            differences += [changed("action removed", action, None) for action in before[shared:]]
            differences += [changed("action added", None, action) for action in after[shared:]]
    if baseline.check and walked.check:
        for part in ("car", "applied", "frame"):
            if (was := getattr(baseline.check, part)) != (now := getattr(walked.check, part)):
                differences.append(changed(f"check.{part} changed", was, now))
    return differences + call_differences(step, baseline.recording.calls, walked.recording.calls)


def _end(shape: CallShape) -> str:
    parts = [part for part in shape.path.split("/") if part and part != "{id}"]
    return re.sub(r"([_-]?v?\d+)?(\.\w+)?$", "", parts[-1].casefold(), count=1) if parts else ""
