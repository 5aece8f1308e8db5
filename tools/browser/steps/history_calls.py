"""What the page's own calls say about the car's discounts, however it draws them."""

import re
from collections.abc import Iterator
from typing import Any

from baselines.recorded import CallShape
from domain.labels import is_label, squeeze
from domain.plate import plates_in
from domain.stamps import stamps_in
from tools.browser.stage import Stage
from tools.calls import MAX_JSON_DEPTH, words_of
from tools.matching.history import Sought
from tools.matching.purpose import HISTORY

_TAKEN_BACK = re.compile(r"cancel|cncl|void|delet|revok|remov|refund|취소|삭제", re.IGNORECASE)
_OFF_KEYS = {"off", "del", "inactive", "hidden"}
_ON_KEYS = {"active", "live", "valid", "use", "mine", "own", "ours"}
_STATE_KEYS = {"status", "state", "stat", "st"}
_ABILITY_KEYS = {"can", "able", "cancelable", "cancellable", "deletable", "removable", "allow"}
_UNSET = ("", "none", "false", "0", "n", "no")
_LIVE_STATE = re.compile(r"[ay1]|ok|activ|appl|live|norm|pend|done|정상|적용|완료|대기", re.IGNORECASE)
_ELSEWHERE = re.compile(r"prev|past|recent|earlier", re.IGNORECASE)


def rows_sent(stage: Stage, sought: Sought) -> int:
    """The most records of our coupon and our account that one JSON reply held."""
    latest = {str(each.shape): each.reply for each in stage.calls_since(stage.search_began) if each.reply}
    counts = (sum(_is_ours(each, sought) for each in _records(reply.json)) for reply in latest.values())
    return max(counts, default=0)


def is_history_call_missing(stage: Stage) -> bool:
    """The call or the key that brought the list on the healthy site has not come, nor anything in its place."""
    recorded = [call for step in ("search", "check") for call in stage.script(step).recording.calls]
    known = {str(call): call for call in recorded}
    heard = {str(e.shape): set(e.reply.keys) for e in stage.calls_since(stage.search_began) if e.reply}
    if any(name not in known or keys - set(known[name].reply) for name, keys in heard.items()):
        return False
    return any(_lacks_history(call, heard.get(name)) for name, call in known.items())


def _lacks_history(call: CallShape, keys: set[str] | None) -> bool:
    lists = [key for key in call.reply if "[]" in key]
    if keys is None:
        names = [call.path.rstrip("/").removesuffix("/{id}").rsplit("/", 1)[-1]] if lists else []
    else:
        names = [key for key in lists if key not in keys]
    return any(HISTORY.search(said) or "discounts" in said for said in (" ".join(words_of(n)) for n in names))


def _records(value: Any, depth: int = 0) -> Iterator[dict[str, str]]:
    """Objects in lists. One that names a plate is a search result or a log's line, which may be of another visit."""
    if depth > MAX_JSON_DEPTH:
        return
    if isinstance(value, dict):
        for key, item in value.items():
            yield from () if _ELSEWHERE.search(key) else _records(item, depth + 1)
    for item in value if isinstance(value, list) else ():
        if isinstance(item, dict):
            plain = {key: str(each) for key, each in item.items() if not isinstance(each, dict | list)}
            if not plates_in(" ".join(plain.values())):
                yield plain
                yield from _records(item, depth + 1)


def _is_ours(record: dict[str, str], sought: Sought) -> bool:
    if not any(is_label(value, sought.label) for value in record.values()):
        return False
    # With no account to go by, a time of day tells a discount that was given from one on offer.
    is_timed = any(stamp.clock for value in record.values() for stamp in stamps_in(value, sought.now))
    is_by_us = squeeze(sought.ours) in map(squeeze, record.values()) if sought.ours else is_timed
    return is_by_us and not any(_rules_out(key, value) for key, value in record.items())


def _rules_out(key: str, value: str) -> bool:
    """A healthy page hides rows that are cancelled or not ours, by marks that each vendor spells in its own way."""
    words, is_unset = set(words_of(key)), value.casefold() in _UNSET
    if words & _ABILITY_KEYS:
        return False
    if words & _OFF_KEYS or _TAKEN_BACK.search(key):
        return not is_unset
    if words & _STATE_KEYS:
        return not _LIVE_STATE.match(value)
    return is_unset if words & _ON_KEYS else bool(_TAKEN_BACK.search(value))
