"""What a moved call renames: its path, and which field became which."""

import re
from collections.abc import Callable, Mapping

from baselines.recorded import CallShape

# A call as it was, and as it is.
Move = tuple[CallShape, CallShape]

# The first that fits a name is its meaning.
_MEANINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"pass|pw|secret",
        r"user|member|account|login",
        r"memo|remark|note|comment",
        r"date|day|ymd",
        r"qty|quantity|cnt|(?<!dis)count|amount",
        r"coupon|cpn|voucher|discount|^dc",
        r"(car|vehicle)_?(no|num)|plate",
        r"^lot|branch|site|store",
    )
]


def renamed_fields(old: CallShape, new: CallShape) -> dict[str, str]:
    """Only pairs that are beyond doubt. The others are left for a person."""
    gone = [name for name in old.fields if name not in new.fields]
    added = [name for name in new.fields if name not in old.fields]
    names: dict[str, str] = {}
    readings: list[Callable[[CallShape, str], object]] = [_role, _spelling, _meaning]
    for reading in readings:
        for name in list(gone):
            sense = reading(old, name)
            rivals = [each for each in gone if reading(old, each) == sense]
            heirs = [each for each in added if reading(new, each) == sense]
            if sense and len(rivals) == len(heirs) == 1:
                names[name] = heirs[0]
                gone.remove(name)
                added.remove(heirs[0])
    # The last pair is a rename, unless the two plainly mean different things.
    if len(gone) == len(added) == 1 and not (_meaning(old, gone[0]) and _meaning(new, added[0])):
        names[gone[0]] = added[0]
    return names


def follow_paths(text: str, paths: Mapping[str, str], used: dict[str, str]) -> str:
    """Replaces whole paths in a text, and notes in `used` those that it found."""

    def pattern(path: str) -> str:
        return re.escape(path).replace(re.escape("{id}"), r"([^/\s?\"'`]+)")

    def follow(found: re.Match[str]) -> str:
        for old, new in paths.items():
            if parts := re.fullmatch(pattern(old), found["path"]):
                used[old] = new
                return found["host"] + new.replace("{id}", "{}").format(*parts.groups())
        return found[0]

    if not paths:
        return text
    # After a host, or where a string or a placeholder has just ended: never the tail of a longer path.
    either = "|".join(map(pattern, sorted(paths, key=len, reverse=True)))
    return re.sub(rf"(?P<host>://[^/\s\"']+|(?<![\w/.-])|%s)(?P<path>{either})(?![\w/-]|\.\w)", follow, text)


def _role(call: CallShape, name: str) -> str | None:
    return {call.car_field: "car", call.coupon_field: "coupon"}.get(name)


def _spelling(_: CallShape, name: str) -> str:
    return re.sub(r"[_-]", "", name).casefold()


def _meaning(_: CallShape, name: str) -> re.Pattern[str] | None:
    return next((meaning for meaning in _MEANINGS if meaning.search(name)), None)
