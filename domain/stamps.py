"""Dates and times as portals print them."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
_CLOCK = (
    r"(?P<lead>오전|오후|[ap]m)?\s?(?<!\d)(?P<hour>[01]?\d|2[0-3])(?::|시\s?)(?P<minute>[0-5]\d)분?"
    r"(?:(?::|\s(?=\d\d초))(?P<second>[0-5]\d)초?(?:\.\d+)?)?(?!\d)(?:\s?(?P<trail>[ap])\.?m\b\.?)?"
    # Without seconds, `09:30-11:00` is a stay and not an offset.
    r"(?P<offset>z\b|(?(second)[+-]|\+)(?:0\d|1[0-4]):?(?:00|30|45)(?![\d:]))?"
)
_THEN_CLOCK = rf"(?:\s?\(\w{{1,3}}\))?(?:[\s,t]{{0,3}}{_CLOCK})?"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        r"(?<!\d)(?P<year>20\d\d)[-./년]\s?(?P<month>\d\d?)[-./월]\s?(?P<day>\d\d?)[일.]?" + _THEN_CLOCK,
        r"(?<![\w-])(?P<year>20\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)"
        r"(?:\s?(?P<hour>[0-2]\d):?(?P<minute>[0-5]\d)(?::?(?P<second>[0-5]\d))?)?(?![\w-])",
        rf"\b(?P<month>{_MONTH})\s(?P<day>\d\d?),?\s(?P<year>20\d\d)" + _THEN_CLOCK,
        rf"\b(?P<day>\d\d?)\s(?P<month>{_MONTH}),?\s(?P<year>20\d\d)" + _THEN_CLOCK,
        r"(?<!\d)(?P<either>\d\d?[-./]\d\d?)[-./](?P<year>20\d\d)" + _THEN_CLOCK,
        r"(?<!\d)(?P<year>[2-4]\d)[-./]\s?(?P<month>\d\d?)[-./]\s?(?P<day>\d\d?)(?!\d)\.?" + _THEN_CLOCK,
        r"(?<!\d)(?P<month>\d\d?)(?:[-./]|월\s?)(?P<day>\d\d?)[일.]?(?:\s?\(\w{1,3}\))?\s" + _CLOCK,
        _CLOCK,
    )
]


@dataclass(frozen=True)
class Stamp:
    """The stretch of time that a printed value stands for: a second, a minute or a day."""

    start: datetime
    length: timedelta
    dated: bool

    @property
    def end(self) -> datetime:
        return self.start + self.length

    @property
    def clock(self) -> str:
        """The time of day, which survives a change of date format."""
        return "" if self.length >= timedelta(days=1) else f"{self.start:%H:%M}"

    def distance(self, moment: datetime) -> timedelta:
        return max(self.start - moment, moment - self.end, timedelta(0))


def without_stamps(text: str) -> str:
    for form in _FORMS:
        text = form.sub(" ", text)
    return text


def has_stamp(text: str) -> bool:
    return any(form.search(text) for form in _FORMS)


def stamps_in(text: str, now: datetime) -> list[Stamp]:
    """Earliest first. A missing year or date is the latest one that is not in the future."""
    stamps = []
    for form in _FORMS:
        stamps += [stamp for found in form.finditer(text) if (stamp := _read(found.groupdict(), now))]
        text = form.sub(" ", text)
    return sorted(stamps, key=lambda stamp: stamp.start)


def _read(parts: dict[str, str | None], now: datetime) -> Stamp | None:
    hour, half = int(parts["hour"] or 0), (parts.get("lead") or parts.get("trail") or "").lower()
    if half:
        hour = hour % 12 + (12 if half in ("오후", "pm", "p") else 0)
    length = timedelta(seconds=1 if parts["second"] else 60 if parts["minute"] else 86_400)
    readings = []
    for year, month, day in _days(parts, now):
        try:
            text = f"{year}-{month:02}-{day:02}T{hour:02}:{parts['minute'] or '00'}:{parts['second'] or '00'}"
            moment = datetime.fromisoformat(text + (parts.get("offset") or "").upper())
        except ValueError:
            continue
        readings.append(moment.astimezone(now.tzinfo) if moment.tzinfo else moment.replace(tzinfo=now.tzinfo))
    if not readings:
        return None
    # A portal's clock can run a little ahead of ours.
    past = [moment for moment in readings if moment <= now + timedelta(hours=1)]
    return Stamp(max(past) if past else min(readings), length, bool(parts.get("day") or parts.get("either")))


def _days(parts: dict[str, str | None], now: datetime) -> list[tuple[int, int, int]]:
    printed_year, month, day = parts.get("year"), parts.get("month"), parts.get("day")
    years = [2000 + int(printed_year) % 100] if printed_year else [now.year, now.year - 1]
    if either := parts.get("either"):
        first, second = (int(number) for number in re.split("[-./]", either))
        return [(years[0], first, second), (years[0], second, first)]
    if month and day:
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3].casefold()) + 1
        return [(year, number, int(day)) for year in years]
    return [(each.year, each.month, each.day) for each in (now, now - timedelta(days=1))]
