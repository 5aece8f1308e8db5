"""Turns what a person typed into the name of a value. No typed text is ever kept."""

import re

from baselines.actions import TICKET_VALUES
from domain.plate import is_plate, normalize
from tools.calls import words_of
from tools.matching.purpose import SAYS, Purpose

# Stands where a draft could not tell. It matches nothing, and `baseline check` names it.
TODO = "TODO"
COUPON_LIKE = re.compile(r"\d\s*(시간|분|일|원|%|hour|min)|[가-힣]권|무료|\bpass\b", re.IGNORECASE)
_DATE = re.compile(r"20\d\d([-./]?)[01]\d\1[0-3]\d")
_COUNT = re.compile(r"\d{1,3}( ?(?:[매장개건]|ea)|)", re.IGNORECASE)
_LOT = re.compile(r"\b(lot|site|park\w*|company|corp|branch|code|cd)\b|주차장|현장|회사|코드")


def plate_value(text: str) -> str | None:
    if re.fullmatch(r"[0-9]{4}", text.strip()):
        return "{plate_last4}"
    return "{plate}" if is_plate(normalize(text)) else None


def date_value(text: str) -> str | None:
    if not (found := _DATE.fullmatch(text.strip())):
        return None
    return "{entry_date}" if found[1] == "-" else f"{{entry_date:%Y{found[1]}%m{found[1]}%d}}"


def is_called(purpose: Purpose, about: str) -> bool:
    """`about` is what a field is called, in words or as `dcCnt`."""
    return bool(SAYS[purpose].search(" ".join(words_of(about))))


def work_value(text: str, about: str) -> str | None:
    """For a field after login. `about` is what the field is called. None if only the account can give it."""
    if is_called(Purpose.MEMO, about):
        return "{ticket_id}"
    if text.strip().isdecimal() and is_called(Purpose.QUANTITY, about):
        return "{quantity}"
    return date_value(text)


def fixed_choice(text: str, about: str) -> str:
    """A drop-down's choice, which every ticket repeats. A quantity is one, since each unit is a write of its own."""
    count = _COUNT.fullmatch(text.strip())
    return f"1{count[1]}" if count and is_called(Purpose.QUANTITY, about) else text


def login_values(abouts: list[str]) -> list[str]:
    """For the login's fields other than the password, in their order."""

    def merit(index: int) -> tuple[bool, bool, int]:
        said = " ".join(words_of(abouts[index]))
        return not _LOT.search(said), bool(SAYS[Purpose.USERNAME].search(said)), index

    user = max(range(len(abouts)), key=merit, default=None)
    values: list[str] = []
    for index, about in enumerate(abouts):
        value = "{username}" if index == user else account_value(about)
        values.append(value if value not in values else f"{value[:-1]}_{index + 1}}}")
    return values


def account_value(about: str) -> str:
    """`lotCode` gives `{lot_code}`. Only the first part of `about` that has Latin letters is used."""
    parts = ([word for word in words_of(part) if word.isascii()] for part in about.split())
    name = "_".join(next(filter(None, parts), ["lot_code" if _LOT.search(about) else "field"])[:4])[:40]
    return f"{{{name}_2}}" if name in {*TICKET_VALUES, "username", "password"} else f"{{{name}}}"
