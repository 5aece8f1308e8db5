"""Edits to the batch's own files. They are text here, and nothing runs them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from baselines.change import Change
from baselines.renames import Move, follow_paths, renamed_fields
from domain.diagnosis import Difference

_SELECTOR_KEYS = ("fill", "click", "press", "select", "keypad", "pick", "then", "frame")
# A vendor chooses the new names. These characters cannot end a string or run code in one, in any language.
_HARMLESS_NAME = re.compile(r"[\w./-]+(\{id\}[\w./-]*)*")
_HARMLESS_SELECTOR = re.compile(r"(?!.*\$)[\w .#>:=*^~+,()\[\]\"'-]+")


@dataclass(frozen=True)
class BatchPatch:
    files: dict[str, str]  # Only those that changed.
    replaced: list[tuple[str, str]]
    left: list[Difference]  # What no replacement covers.


def patch_batch(files: Mapping[str, str], change: Change) -> BatchPatch:
    """By exact replacement. A name with two successors, or that another call still needs, is left."""
    moves = change.moves
    paths = _agreed((old.path, new.path) for old, new in moves if _can_follow(old.path, new.path))
    fields = _agreed(pair for move in moves for pair in _field_pairs(move))
    selectors = _agreed(pair for each in change.differences for pair in _selector_pairs(each))
    used: dict[str, str] = {}
    patched = {
        name: _with_selectors(_with_fields(follow_paths(text, paths, used), fields, used), selectors, used)
        for name, text in files.items()
    }

    def is_covered(difference: Difference) -> bool:
        if pairs := _selector_pairs(difference):
            return all(old in used for old, _ in pairs)
        for old, new in moves:
            if str(old).strip() == difference.before:
                followed = old.path == new.path or old.path in used
                return followed and all(name in used for name in old.fields if name not in new.fields)
        return False

    left = [each for each in change.differences if not is_covered(each)]
    return BatchPatch({n: text for n, text in patched.items() if text != files[n]}, list(used.items()), left)


def apply_diff(files: Mapping[str, str], diff: str) -> dict[str, str] | None:
    """The files that a unified diff changes. None unless it names only these files, and applies cleanly."""
    import whatthepatch

    changed: dict[str, str] = {}
    try:
        for part in whatthepatch.parse_patch(diff):
            names = (part.header.old_path, part.header.new_path) if part.header else ("", "")
            old, new = (name if name in files else re.sub(r"^[ab]/", "", name) for name in names)
            if old != new or old not in files or old in changed or not part.changes:
                return None
            newline = "\r\n" if "\r\n" in files[old] else "\n"
            changed[old] = newline.join(whatthepatch.apply_diff(part, files[old].split(newline)))
    except (whatthepatch.exceptions.WhatThePatchException, ValueError, IndexError):
        return None
    return changed or None


def _agreed(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    successors = defaultdict(set)
    for old, new in pairs:
        successors[old].add(new)
    return {old: new.pop() for old, new in successors.items() if len(new) == 1 and old not in new}


def _can_follow(old: str, new: str) -> bool:
    return len(old) > 1 and old.count("{id}") == new.count("{id}") and bool(_HARMLESS_NAME.fullmatch(new))


def _field_pairs(move: Move) -> list[tuple[str, str]]:
    names = {old: new for old, new in renamed_fields(*move).items() if _HARMLESS_NAME.fullmatch(new)}
    return [(name, names.get(name, name)) for name in move[0].fields]


def _selector_pairs(difference: Difference) -> list[tuple[str, str]]:
    """Empty unless selectors are all that changed."""
    if not difference.before or not difference.after:
        return []
    if difference.what.startswith("check."):
        return [(difference.before, difference.after)]
    if difference.what != "action changed":
        return []
    old, new = json.loads(difference.before), json.loads(difference.after)
    keys = [key for key in old if old[key] != new.get(key)]
    plain = old.keys() == new.keys() and all(key in _SELECTOR_KEYS for key in keys)
    return [(old[key], new[key]) for key in keys] if plain else []


def _with_fields(text: str, fields: Mapping[str, str], used: dict[str, str]) -> str:
    """Where a name is sent: as a quoted key, or in a query. Where it is read from a reply, it stays."""

    def follow(found: re.Match[str]) -> str:
        lead, name = found[1] or found[3], found[2] or found[4]
        return lead + used.setdefault(name, fields[name])

    either = "|".join(map(re.escape, fields))
    key = rf"([{{,\[\n][ \t]*[\"'])({either})(?=[\"'][ \t]*(?::[ \t]*\S|=>))"
    return re.sub(rf"{key}|([?&])({either})(?==)", follow, text) if fields else text


def _with_selectors(text: str, selectors: Mapping[str, str], used: dict[str, str]) -> str:
    """Whole string literals only."""

    def follow(found: re.Match[str]) -> str:
        quote, new = found[1], selectors[found[2]]
        if not _HARMLESS_SELECTOR.fullmatch(new):
            return found[0]
        used[found[2]] = new
        return quote + new.replace(quote, f"\\{quote}") + quote

    either = "|".join(map(re.escape, selectors))
    return re.sub(rf"([\"'])({either})\1", follow, text) if selectors else text
