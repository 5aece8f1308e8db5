"""Dates as people type them. Unlike a portal's stamps, one that can be read two ways is never guessed."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache

from dateutil import parser

from app.spreadsheets.faults import BadCell, Problem
from domain.plate import plain

_EXCEL_EPOCH = datetime.fromisoformat("1899-12-30")
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_CLOCK = re.compile(
    r"(?:(?P<lead>오전|오후|[AP]M) ?)?(?<![\d:])(?P<hour>\d\d?)"
    r"(?:(?::|시 ?)(?P<minute>\d\d?)분?(?:(?::| )(?P<second>\d\d?)초?(?P<fraction>\.\d+)?)?|시|(?= ?[AP]\.?M))"
    r" ?(?P<trail>오전|오후|[AP]\.?M\.?)? ?(?P<zone>Z|UTC|GMT|KST|(?:UTC|GMT)?[+-]\d\d(?::?\d\d)?)?$"
)
_ZONES = {"Z": "+00:00", "UTC": "+00:00", "GMT": "+00:00", "KST": "+09:00"}
_WEEKDAY = re.compile(r"\(\w{1,3}\)|[월화수목금토일]요일")
# A year of two digits is told from a day by being near the present one.
_NEAR_YEARS = 3


def as_moment(cell: object) -> datetime:
    if isinstance(cell, datetime):
        # Excel's fractions of a day fall just short of the second that it shows.
        return (cell + timedelta(milliseconds=500)).replace(microsecond=0)
    if isinstance(cell, date):
        return datetime.combine(cell, time())
    text = str(cell).strip()
    with suppress(ValueError, ArithmeticError):
        if _ISO.match(text):
            with suppress(ValueError):
                return datetime.fromisoformat(text)
        if len(text) < 80:
            return _spelt(" ".join(plain(text).upper().split()))
    raise BadCell(Problem.NOT_A_TIME, text)


def _spelt(text: str) -> datetime:
    if number := re.fullmatch(
        r"(\d{5})(\.\d+)?|(1\d{9}|1\d{12}|20\d{6}(?:[ T]?\d{4}(?:\d\d)?)?)(?:\.0)?", text
    ):
        if number[1]:
            return _EXCEL_EPOCH + timedelta(seconds=round(float(text) * 86_400))
        digits = re.sub(r"\D", "", number[3])
        if digits.startswith("1"):
            return datetime.fromtimestamp(int(digits[:10]), UTC)
        return datetime.fromisoformat(f"{digits[:8]}T{digits[8:] or '00'}")
    clock = _CLOCK.search(text)
    day = _day(text[: clock.start() if clock else None].removesuffix("T").removesuffix(" AT ").strip(" ,"))
    return datetime.combine(day, _time_of_day(clock) if clock else time())


def _time_of_day(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if (half := clock["lead"] or clock["trail"]) and hour <= 12:
        hour = hour % 12 + (12 if half.startswith(("오후", "P")) else 0)
    zone = _ZONES.get(clock["zone"]) or (clock["zone"] or "").lstrip("UTCGM")
    minute, second = int(clock["minute"] or 0), int(clock["second"] or 0)
    return time.fromisoformat(f"{hour:02}:{minute:02}:{second:02}{clock['fraction'] or ''}{zone}")


@lru_cache(maxsize=4096)
def _day(text: str) -> date:
    words = re.sub(r"[년월일./,\s-]+", " ", _WEEKDAY.sub(" ", text)).strip()
    if re.fullmatch(r"\d+ \d+ \d+", words):
        readings = _numeric_readings(words.split(), year_first="년" in text)
    else:
        # What the text leaves out comes from the default, so two defaults show whether it is whole.
        defaults = (datetime.fromisoformat(each) for each in ("2001-01-01", "2004-03-03"))
        readings = {parser.parse(words, default=each, ignoretz=True).date() for each in defaults}
        readings = readings if len(readings) == 1 else set()
    if len(readings) > 1:
        raise BadCell(Problem.AMBIGUOUS_DATE, text)
    if not readings:
        raise ValueError(text)
    return readings.pop()


def _numeric_readings(parts: list[str], *, year_first: bool) -> set[date]:
    first, second, third = parts
    orders = [(first, second, third), (third, first, second), (third, second, first)]
    readings = set()
    for year, month, day in orders[:1] if year_first else orders:
        near = len(year) == 2 and abs(2000 + int(year) - datetime.now(UTC).year) <= _NEAR_YEARS
        if len(year) == 4 or near:
            with suppress(ValueError):
                readings.add(date(int(year) + 2000 * near, int(month), int(day)))
    return readings
