"""Rewrites only the changed values of a JSON text, so that a person's layout survives a patch."""

import json
import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any

from baselines.files import render

_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[\s,:\ufeff]*")


@dataclass(frozen=True)
class _Member:
    key: str | None
    value: Any
    start: int  # Of its key, if it has one.
    value_start: int
    end: int


def splice(text: str, document: Any) -> str:
    """The text, changed to hold the document. Keys keep their order, and new ones come last."""
    if "\r\n" in text:
        return splice(text.replace("\r\n", "\n"), document).replace("\n", "\r\n")
    root = _member(text, _skip(text, 0), keyed=False)
    return text[: root.start] + _rewritten(text, root, document) + text[root.end :]


def _rewritten(text: str, old: _Member, new: Any) -> str:
    if old.value == new:
        return text[old.start : old.end]
    key = text[old.start : old.value_start]
    if not (old.value and new and isinstance(new, dict | list) and type(old.value) is type(new)):
        return key + _fresh(new, _indent_at(text, old.start))
    members = _members(text, old)
    opening, closing = text[old.value_start : members[0].start], text[members[-1].end : old.end]
    usual_gap = "," + (opening[1:] if "\n" in opening else " ")
    gaps = {after.start: text[before.end : after.start] for before, after in pairwise(members)}
    body = ""
    for member, name, value in _paired(members, new):
        if body:
            body += gaps.get(member.start, usual_gap) if member else usual_gap
        if member:
            body += _rewritten(text, member, value)
        else:
            body += "" if name is None else f"{json.dumps(name, ensure_ascii=False)}: "
            body += _fresh(value, _indent_at(text, members[0].start)) if "\n" in opening else _flat(value)
    return key + opening + body + closing


def _paired(members: list[_Member], new: Any) -> list[tuple[_Member | None, str | None, Any]]:
    """Each new value, with the member whose text it takes over."""
    if isinstance(new, dict):
        known = {member.key for member in members}
        return [(member, member.key, new[member.key]) for member in members if member.key in new] + [
            (None, name, value) for name, value in new.items() if name not in known
        ]
    before, after = (
        [json.dumps(v, sort_keys=True) for v in side] for side in ([m.value for m in members], new)
    )
    pairs: list[tuple[_Member | None, str | None, Any]] = []
    for _, start, end, new_start, new_end in SequenceMatcher(
        None, before, after, autojunk=False
    ).get_opcodes():
        replaced = iter(members[start:end])
        pairs += [(next(replaced, None), None, value) for value in new[new_start:new_end]]
    return pairs


def _members(text: str, container: _Member) -> list[_Member]:
    members: list[_Member] = []
    position = container.value_start + 1
    for _ in container.value:
        members.append(_member(text, _skip(text, position), keyed=isinstance(container.value, dict)))
        position = members[-1].end
    return members


def _member(text: str, start: int, *, keyed: bool) -> _Member:
    key, after_key = _DECODER.raw_decode(text, start) if keyed else (None, start)
    value_start = _skip(text, after_key)
    value, end = _DECODER.raw_decode(text, value_start)
    return _Member(key, value, start, value_start, end)


def _skip(text: str, position: int) -> int:
    found = _BETWEEN.match(text, position)
    return found.end() if found else position


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip())]


def _flat(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _fresh(value: Any, indent: str) -> str:
    is_record = isinstance(value, dict) and not any(isinstance(each, dict | list) for each in value.values())
    return _flat(value) if is_record else render(value).rstrip().replace("\n", "\n" + indent)
