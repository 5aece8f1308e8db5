"""A snapshot's text as a model may see it: nothing private, and no longer than the step needs."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from tools.redaction import HIDDEN, Redactor

MAX_CHARACTERS = 16_000
_MAX_LINE = 400
_NEAR = 6
_LONG_LIST = 40
# Addresses carry session ids, and plates in any encoding.
_ADDRESS = re.compile(r"^ *- /(url|baseURI):.*\n?", re.MULTILINE)
# A value follows its field, or the field's placeholder.
_TYPED = re.compile(
    r"^( *- '?(?:textbox|searchbox|spinbutton)\b.*?\[ref=\w+\][^:\n]*| *- /placeholder:.*\n *- text):.+$",
    re.M,
)
_TOKEN_LIKE = re.compile(r"(?<![\w+/=.-])(?=[\w+/=.-]*\d)(?=[\w+/=.-]*[a-z])[\w+/=.-]{20,}", re.ASCII | re.I)
_WORKED_WITH = re.compile(
    r" *- '?(textbox|searchbox|spinbutton|combobox|dialog|alertdialog|heading|iframe)\b"
)
_PRESSED = re.compile(r" *- '?(button|link|tab|radio|checkbox)\b|.*\[cursor=pointer\]")


def without_typed_values(tree: str) -> str:
    """A snapshot shows a typed password in clear, and a field may have cut it too short to be recognised."""
    return _TYPED.sub(r"\1: (filled)", tree)


def discreet(tree: str, redact: Redactor, plate: str, coupon: str, other_plates: Iterable[str]) -> str:
    text = redact(_ADDRESS.sub("", tree), keep_plate=plate)
    text = _TOKEN_LIKE.sub(lambda found: found[0] if found[0] in coupon else HIDDEN, text)
    # A plate that is drawn in parts stands on several lines, where it does not look like one.
    for head in {other[:-4] for other in other_plates} - {plate[:-4]}:
        text = re.sub(rf"(?<!\d){r' ?'.join(map(re.escape, head))}", "***", text)
    return text


def cut_down(tree: str, needed: Sequence[str]) -> tuple[str, int]:
    """What fits, and how many lines are left out. Lines that show a `needed` value, or stand near one, go last."""
    lines = [_shortened(line) for line in tree.splitlines()]
    if sum(map(len, lines)) <= MAX_CHARACTERS:
        return "\n".join(lines), 0
    parents = _parents(lines)
    ranks = [_rank(line, needed, repeats) for line, repeats in zip(lines, _repeating(parents), strict=True)]
    for index in [index for index, rank in enumerate(ranks) if rank < 2]:
        for near in range(max(index - _NEAR, 0), min(index + _NEAR + 1, len(lines))):
            ranks[near] = min(ranks[near], 2)
    kept, room = set[int](), MAX_CHARACTERS
    for index in sorted(range(len(lines)), key=ranks.__getitem__):
        while room > 0 and index >= 0 and index not in kept:
            kept.add(index)
            room -= len(lines[index])
            index = parents[index]
    shown: list[str] = []
    for index, line in enumerate(lines):
        if index in kept:
            shown.append(line)
        elif index - 1 in kept or index == 0:
            shown.append("…")
    return "\n".join(shown), len(lines) - len(kept)


def _shortened(line: str) -> str:
    """The ref stands at the end of a name."""
    return line if len(line) <= _MAX_LINE else f"{line[: _MAX_LINE - 80]} …(cut)… {line[-60:]}"


def _rank(line: str, needed: Sequence[str], repeats: bool) -> int:
    squeezed = line.replace(" ", "")
    if any(value.replace(" ", "") in squeezed for value in needed):
        return 0
    if repeats:
        return 5
    return 1 if _WORKED_WITH.match(line) else 3 if _PRESSED.match(line) else 4


def _repeating(parents: Sequence[int]) -> list[bool]:
    """For each line: is it in the tail of a long list?"""
    sizes, seen = Counter(parents), Counter[int]()
    tails: list[bool] = []
    for parent in parents:
        seen[parent] += 1
        tails.append(parent >= 0 and (tails[parent] or (sizes[parent] > _LONG_LIST and seen[parent] > _NEAR)))
    return tails


def _parents(lines: Sequence[str]) -> list[int]:
    parents: list[int] = []
    above: list[tuple[int, int]] = []
    for index, line in enumerate(lines):
        depth = len(line) - len(line.lstrip())
        while above and above[-1][0] >= depth:
            above.pop()
        parents.append(above[-1][1] if above else -1)
        above.append((depth, index))
    return parents
