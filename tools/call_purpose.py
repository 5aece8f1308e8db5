"""What a call that is not on record seems to be for, going by its words."""

import re

from baselines.recorded import CallShape
from tools.calls import words_of

_DESTROYS = re.compile(
    r"delete|del|remove|cancel|cncl|revoke|void|reset|purge|exit|checkout|withdraw|refund|purchase|buy|agree"
    r"|consent|takeover|force|kick|unapply|replace|swap|overwrite|transfer|undo|clear"
)
_WRITES = re.compile(
    r"save|apply|regist\w*|reg|insert|ins|add|create|commit|submit|issue|grant|use|set|update|give"
)
_READS = re.compile(
    r"list|search|sr?ch|find|detail|view|get|query|select|validate|check|preview|review|confirm|verify|quote|calc\w*|history|info|load"
)
_IDLES = re.compile(
    r"heartbeat|hb|ping|keepalive|alive|poll\w*|longpoll|signalr|socket|beacon|track\w*|analytics|collect|log"
    r"|telemetry|metrics?|banners?|notices?|notifications?|favicon|clock"
)


def _says(pattern: re.Pattern[str], shape: CallShape) -> bool:
    flags = [name for name, value in shape.verbs.items() if value.casefold() in ("y", "yes", "true")]
    return any(map(pattern.fullmatch, words_of(" ".join([shape.path, *shape.verbs.values(), *flags]))))


def destroys(shape: CallShape) -> bool:
    # After an action's name, a lone D or C is the trade's shorthand for delete or cancel.
    coded = any(value in ("D", "C") and name.casefold() != "type" for name, value in shape.verbs.items())
    return shape.method == "DELETE" or (coded and not _names_a_read(shape)) or _says(_DESTROYS, shape)


def _names_a_read(shape: CallShape) -> bool:
    return any(_READS.fullmatch(value.casefold()) for value in shape.verbs.values())


def seems_write(shape: CallShape) -> bool:
    return _says(_WRITES, shape)


def seems_read(shape: CallShape) -> bool:
    return _says(_READS, shape) and not seems_write(shape)


def is_idle_traffic(shape: CallShape) -> bool:
    return _says(_IDLES, shape) and not seems_write(shape)
