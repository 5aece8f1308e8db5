"""Does a row show this whole value? `1시간` is neither `11시간` nor `1시간(유료)`.

A row is a list of phrases: runs of text that read as one line or cell. Inside a phrase, `PIECE` marks where
one element ends and the next begins.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from domain.plate import plain, replace_plates
from domain.stamps import without_stamps

PIECE = "\x1f"

_COUNT = r"(?:\d[\d,]*(?:\s?/\s?\d[\d,]*)?|무제한|unlimited|∞)"
_STOCK_WORD = (
    r"(?:잔여\s?(?:수량|매수)?|남은\s?(?:수량|매수)?|재고|보유|수량|잔량|in stock|stock|remaining|qty|left)"
)
_STOCK = re.compile(
    rf"[(\[]\s*{_COUNT}\s*[)\]]|{_STOCK_WORD}[\s:\x1f]*{_COUNT}[\s\x1f]*[매장개]?"
    rf"|{_COUNT}[\s\x1f]*(?:[매장개](?![가-힣])\s?(?:남음|보유)?|[매장개]?\s?남음|left|remaining|in stock|available)"
    r"|(?<!\w)[x×]\s?\d+(?!\w)|품절|소진|sold out|무제한",
    re.IGNORECASE,
)
_NEUTRAL = re.compile(r"(적용|등록|선택)(하기|됨|완료)?|apply|applied|select|add|choose")
# Words that make another coupon of the same name, wherever in the row they stand.
_QUALIFIER = re.compile(
    r"유료|유상|무료|야간|심야|주간|주말|평일|휴일|추가|연장|직원|임직원|장애|경차|정기|vip|구형|종료|테스트"
    r"|\b(?:paid|free|night|weekend|weekday|holiday|extra|staff|premium|legacy)\b",
    re.IGNORECASE,
)
_DURATION = re.compile(r"\d+(분|시간|일|min|mins|h)")


@dataclass(frozen=True)
class Showing:
    """The words around a value that might make it another value."""

    attached: frozenset[str]  # In the same text as the value.
    marks: frozenset[str]  # Qualifiers elsewhere in the row.

    @property
    def extras(self) -> frozenset[str]:
        return self.attached | self.marks


def squeeze(text: str) -> str:
    return "".join(plain(text).casefold().split())


def tidy(text: str) -> str:
    return " ".join(text.split())


def without_stock(text: str) -> str:
    return tidy(re.sub(r"[(\[]\s*[)\]]", " ", _STOCK.sub(" ", plain(text))))


def qualifies(word: str) -> bool:
    return bool(_QUALIFIER.search(word) or _DURATION.fullmatch(word))


@lru_cache(maxsize=4096)
def whole(value: str) -> re.Pattern[str]:
    """Matches the value under any spacing, and never as a part of a longer word or number."""
    letters = squeeze(value)
    body = r"\s*".join(map(re.escape, letters))
    before = r"(?<!\d[.,])" if letters[:1].isdigit() else ""
    after = r"(?![.,]\d)" if letters[-1:].isdigit() else ""
    return re.compile(rf"(?<!\w){before}{body}(?!\w){after}", re.IGNORECASE)


@lru_cache(maxsize=4096)
def token(value: str) -> re.Pattern[str]:
    """Like `whole`, for account names and ticket ids, which hyphens and dots can lengthen."""
    return re.compile(rf"(?<!\w)(?<!\w[-.@]){re.escape(plain(value))}(?![-.@]?\w)", re.IGNORECASE)


def showing(phrases: Sequence[str], value: str, *, known: Iterable[str] = ()) -> Showing | None:
    """None if the row does not show the value. `known` values, such as our account's name, are no extras."""
    known = tuple(known)
    readings = []
    for index, phrase in enumerate(phrases):
        for found in whole(value).finditer(phrase):
            *earlier, left = phrase[: found.start()].split(PIECE)
            right, *later = phrase[found.end() :].split(PIECE)
            attached = _words(f"{left} {right}", known)
            for neighbour in (*earlier[-1:], *later[:1]):
                bracketed = neighbour.lstrip().startswith(("(", "[", "+"))
                attached |= {w for w in _words(neighbour, known) if bracketed or _DURATION.fullmatch(w)}
            elsewhere = " ".join([*earlier, *later, *phrases[:index], *phrases[index + 1 :]])
            marks = {mark.casefold() for mark in _QUALIFIER.findall(whole(value).sub(" ", elsewhere))}
            readings.append(Showing(frozenset(attached), frozenset(marks)))
    return min(readings, key=lambda reading: len(reading.attached), default=None)


def is_label(text: str, label: str) -> bool:
    """For a bare name, such as a field of an API's reply."""
    reading = showing([plain(text)], label)
    return reading is not None and not reading.extras


def _words(text: str, known: Sequence[str]) -> set[str]:
    for value in known:
        text = token(value).sub(" ", text)
    text = _STOCK.sub(" ", without_stamps(replace_plates(text, by=" ")))
    return {word for word in re.findall(r"\w+|[+%]", text.casefold()) if not _NEUTRAL.fullmatch(word)}
